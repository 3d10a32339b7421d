//! Running ffmpeg and ffprobe.

use std::{
    ffi::{OsStr, OsString},
    io::{BufRead, BufReader, Read},
    path::Path,
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio},
    thread::{self, JoinHandle},
};

use super::VideoError;

/// How many lines of complaint are kept.
const MOST_COMPLAINTS: usize = 4;

/// A command line that is being put together. All three of the program's streams are piped.
pub struct Program {
    name: &'static str,
    command: Command,
}

/// A running program. It is killed if it is dropped.
pub struct Process {
    child: Child,
    /// The thread that reads its stderr, until it is joined.
    complaints: Option<JoinHandle<String>>,
}

/// How a program ended.
pub struct Exit {
    pub succeeded: bool,
    /// Its first few errors. This is never empty after a failure.
    pub complaints: String,
}

impl Program {
    pub fn ffmpeg() -> Self {
        Self::new("ffmpeg")
    }

    pub fn ffprobe() -> Self {
        Self::new("ffprobe")
    }

    fn new(name: &'static str) -> Self {
        let mut command = Command::new(name);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.args(["-loglevel", "error"]);
        Self { name, command }
    }

    /// Adds arguments that have spaces between them and none within.
    pub fn words(&mut self, words: &str) {
        self.command.args(words.split_whitespace());
    }

    /// Adds arguments as they are.
    pub fn arguments(&mut self, arguments: &[String]) {
        self.command.args(arguments);
    }

    /// Adds a path, in a form that can't be taken for an option or a protocol.
    pub fn file(&mut self, path: &Path) {
        self.command.arg(OsString::from_iter([OsStr::new("file:"), path.as_os_str()]));
    }

    /// Starts it, taking all that it writes to stderr for complaints.
    pub fn start(self) -> Result<Process, VideoError> {
        self.start_with_listener(|_| false)
    }

    /// Starts it. `take_data` sees each line of its stderr, and says whether that was data and not a complaint.
    pub fn start_with_listener(
        mut self,
        take_data: impl FnMut(&str) -> bool + Send + 'static,
    ) -> Result<Process, VideoError> {
        let mut child = self.command.spawn().map_err(|cause| VideoError::NoProgram { program: self.name, cause })?;
        let stderr = child.stderr.take().expect("it is piped");
        let complaints = thread::spawn(move || collect_complaints(stderr, take_data));
        Ok(Process { child, complaints: Some(complaints) })
    }

    /// Runs it to its end, with no input. Gives how it ended, and its stdout.
    pub fn run(self) -> Result<(Exit, Vec<u8>), VideoError> {
        let mut process = self.start()?;
        drop(process.take_stdin());
        let mut stdout = Vec::new();
        let exit = match process.take_stdout().read_to_end(&mut stdout) {
            Ok(_) => process.wait(),
            Err(error) => Exit::failure(error),
        };
        Ok((exit, stdout))
    }
}

/// Reads to the end, even past the lines that are kept, since a program waits when its pipe is full.
fn collect_complaints(stderr: ChildStderr, mut take_data: impl FnMut(&str) -> bool) -> String {
    let mut complaints = Vec::new();
    for bytes in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim();
        let was_data = take_data(line);
        if !was_data && complaints.len() < MOST_COMPLAINTS {
            complaints.push(line.to_owned());
        }
    }
    complaints.join("; ")
}

impl Process {
    pub fn take_stdin(&mut self) -> ChildStdin {
        self.child.stdin.take().expect("it is piped, and taken once")
    }

    pub fn take_stdout(&mut self) -> ChildStdout {
        self.child.stdout.take().expect("it is piped, and taken once")
    }

    pub fn wait(mut self) -> Exit {
        let status = match self.child.wait() {
            Ok(status) => status,
            Err(error) => return Exit::failure(error),
        };
        let complaints = self.complaints.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        if !status.success() && complaints.is_empty() {
            return Exit::failure(status);
        }
        Exit { succeeded: status.success(), complaints }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It has usually ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Exit {
    fn failure(cause: impl ToString) -> Self {
        Self { succeeded: false, complaints: cause.to_string() }
    }
}
