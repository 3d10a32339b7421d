//! Running ffmpeg and ffprobe.

use std::{
    ffi::{OsStr, OsString},
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread::{self, JoinHandle},
};

use anyhow::{Result, anyhow};

/// How many lines of complaint are kept.
const LINES: usize = 4;

/// A path that ffmpeg can't take for an option or a protocol.
pub fn url(path: &Path) -> OsString {
    [OsStr::new("file:"), path.as_os_str()].into_iter().collect()
}

pub struct Tool(Command);

/// It is killed if it is dropped.
pub struct Running {
    pub child: Child,
    complaints: Option<JoinHandle<String>>,
}

impl Tool {
    pub fn new(name: &str) -> Self {
        let mut command = Command::new(name);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self(command).words("-loglevel error")
    }

    /// Arguments with spaces between them.
    pub fn words(self, words: &str) -> Self {
        words.split_whitespace().fold(self, Self::arg)
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.0.arg(argument);
        self
    }

    /// `take` sees each line of its stderr, and says whether that was data and not a complaint.
    pub fn start(mut self, mut take: impl FnMut(&str) -> bool + Send + 'static) -> Result<Running> {
        let name = self.0.get_program().display().to_string();
        let mut child = self.0.spawn().map_err(|error| {
            anyhow!("video needs {name}, which can't be run ({error}); install ffmpeg 5.1 or later")
        })?;
        let lines = BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n').map_while(Result::ok);
        let complaints = thread::spawn(move || {
            let mut lines =
                lines.map(|line| String::from_utf8_lossy(&line).trim().to_owned()).filter(|line| !take(line));
            let first: Vec<_> = lines.by_ref().take(LINES).collect();
            lines.for_each(drop);
            first.join("; ")
        });
        Ok(Running { child, complaints: Some(complaints) })
    }

    /// The outer error is that it can't be run, and the inner that it failed.
    pub fn output(self) -> Result<Result<Vec<u8>>> {
        let (mut running, mut bytes) = (self.start(|_| false)?, Vec::new());
        drop(running.child.stdin.take());
        std::io::copy(running.child.stdout.as_mut().expect("it is piped"), &mut bytes)?;
        Ok(running.finish().map(|_| bytes))
    }
}

impl Running {
    /// Waits for it, and gives its complaints.
    pub fn finish(mut self) -> Result<String> {
        let status = self.child.wait()?;
        let said = self.complaints.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        if status.success() {
            Ok(said)
        } else {
            Err(anyhow!("{}", if said.is_empty() { status.to_string() } else { said }))
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}
