//! Running ffmpeg and ffprobe, and ending them when the work is stopped.

use std::{
    collections::VecDeque,
    ffi::{OsStr, OsString},
    fs,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio},
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use super::VideoError;

/// How many of a program's first complaints are kept, and how many of its last.
const COMPLAINTS_AT_EACH_END: usize = 3;

/// How long a request to stop can go unseen.
const STOP_INTERVAL: Duration = Duration::from_millis(20);

/// Starts the programs of one job, and keeps track of them.
#[derive(Default)]
pub struct Tools {
    children: Mutex<Vec<Weak<Mutex<Child>>>>,
    unfinished_file: OnceLock<PathBuf>,
}

/// A command line that is being put together. All three of the program's streams are piped.
pub struct Program<'a> {
    tools: &'a Tools,
    name: &'static str,
    command: Command,
}

/// A running program. It is killed if it is dropped.
pub struct Process {
    child: Arc<Mutex<Child>>,
    /// The thread that reads its stderr, until it is joined.
    complaints: Option<JoinHandle<String>>,
}

/// How a program ended.
pub struct Exit {
    pub succeeded: bool,
    /// Its first and last few errors. This is never empty after a failure.
    pub complaints: String,
}

impl Tools {
    /// Does `work`. As soon as `stop` is set, another thread kills its programs and removes its unfinished file. So
    /// `work` never waits for a slow encoder, and nothing is left if the user then quits in the middle of a frame.
    pub fn supervise<T>(stop: &AtomicBool, work: impl FnOnce(&Self) -> T) -> T {
        let tools = &Self::default();
        thread::scope(|scope| {
            // Nothing is sent. The watcher ends when the sender is dropped, even by a panic.
            let (_working, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(STOP_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if stop.load(Ordering::Relaxed) {
                        tools.clear_away();
                    }
                }
            });
            work(tools)
        })
    }

    /// Names the file that the programs write.
    pub fn remove_if_stopped(&self, path: &Path) {
        self.unfinished_file.get_or_init(|| path.into());
    }

    fn clear_away(&self) {
        for child in lock(&self.children).iter().filter_map(Weak::upgrade) {
            end(&child);
        }
        if let Some(path) = self.unfinished_file.get() {
            // This fails once it has been done.
            _ = fs::remove_file(path);
        }
    }

    pub fn ffmpeg(&self) -> Program<'_> {
        let mut ffmpeg = self.program("ffmpeg");
        ffmpeg.words("-nostdin");
        ffmpeg
    }

    pub fn ffprobe(&self) -> Program<'_> {
        self.program("ffprobe")
    }

    fn program(&self, name: &'static str) -> Program<'_> {
        let mut command = Command::new(name);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.args(["-loglevel", "error"]);
        Program { tools: self, name, command }
    }
}

impl Program<'_> {
    /// Adds arguments that have spaces between them and none within.
    pub fn words(&mut self, words: &str) {
        self.command.args(words.split_whitespace());
    }

    /// Adds arguments as they are.
    pub fn arguments(&mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        self.command.args(arguments);
    }

    /// Adds a path, in a form that can't be taken for an option or a protocol.
    pub fn file(&mut self, path: &Path) {
        self.command.arg(OsString::from_iter([OsStr::new("file:"), path.as_os_str()]));
    }

    /// Starts it. `take_data` sees each line of its stderr, and says whether that was data and not a complaint.
    pub fn start_with_listener(
        mut self,
        take_data: impl FnMut(&str) -> bool + Send + 'static,
    ) -> Result<Process, VideoError> {
        let mut child = self.command.spawn().map_err(|cause| VideoError::NoProgram { program: self.name, cause })?;
        let stderr = child.stderr.take().expect("it is piped");
        let complaints = thread::spawn(move || collect_complaints(stderr, take_data));
        let child = Arc::new(Mutex::new(child));
        lock(&self.tools.children).push(Arc::downgrade(&child));
        Ok(Process { child, complaints: Some(complaints) })
    }

    /// Runs it to its end, with no input. Gives how it ended, and its stdout.
    pub fn run(self) -> Result<(Exit, Vec<u8>), VideoError> {
        let mut process = self.start_with_listener(|_| false)?;
        drop(process.take_stdin());
        let mut stdout = Vec::new();
        let exit = match process.take_stdout().read_to_end(&mut stdout) {
            Ok(_) => process.wait(),
            Err(error) => Exit::failure(error),
        };
        Ok((exit, stdout))
    }
}

/// The cause of a failure is usually in the first lines, but comes last where a damaged input has filled those.
fn collect_complaints(stderr: ChildStderr, mut take_data: impl FnMut(&str) -> bool) -> String {
    let mut first = Vec::new();
    let mut last = VecDeque::new();
    for bytes in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim();
        if take_data(line) || line.is_empty() {
            continue;
        }
        if first.len() < COMPLAINTS_AT_EACH_END {
            first.push(line.to_owned());
            continue;
        }
        if last.len() == COMPLAINTS_AT_EACH_END {
            last.pop_front();
        }
        last.push_back(line.to_owned());
    }
    first.extend(last);
    first.join("; ")
}

impl Process {
    pub fn take_stdin(&mut self) -> ChildStdin {
        lock(&self.child).stdin.take().expect("it is piped, and taken once")
    }

    pub fn take_stdout(&mut self) -> ChildStdout {
        lock(&self.child).stdout.take().expect("it is piped, and taken once")
    }

    pub fn wait(mut self) -> Exit {
        // Its stderr closes as it ends. Waiting for that first leaves the child unlocked, so that it can be killed.
        let complaints = self.complaints.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        let status = match lock(&self.child).wait() {
            Ok(status) => status,
            Err(error) => return Exit::failure(error),
        };
        if !status.success() && complaints.is_empty() {
            return Exit::failure(status);
        }
        Exit { succeeded: status.success(), complaints }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        end(&self.child);
    }
}

impl Exit {
    fn failure(cause: impl ToString) -> Self {
        Self { succeeded: false, complaints: cause.to_string() }
    }
}

/// Kills a program, unless it has ended already, as it usually has.
fn end(child: &Mutex<Child>) {
    let mut child = lock(child);
    _ = child.kill();
    _ = child.wait();
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
