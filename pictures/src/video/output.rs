//! An ffmpeg that writes the temporary file, and its own account of what it wrote.

use std::{
    path::{Path, PathBuf},
    process::ChildStdin,
    sync::mpsc,
};

use super::{
    VideoError,
    formats::Format,
    options::UserOptions,
    process::{Process, Program, Tools},
    report::Report,
};

/// The file that is being made.
pub struct Output<'a> {
    pub tools: &'a Tools,
    /// The name that it will have in the end.
    pub path: &'a Path,
    /// The name that it has until then. Trials are written there too.
    pub staged: &'a Path,
    pub format: &'static Format,
    pub user: &'a UserOptions,
}

/// A running ffmpeg. It is killed if it is dropped.
pub struct Writer {
    process: Process,
    messages: mpsc::Receiver<Message>,
    path: PathBuf,
    staged: PathBuf,
}

/// What ffmpeg says that it wrote.
#[derive(Clone, Copy, Default)]
pub struct Account {
    pub frames: usize,
    pub bytes: u64,
}

/// A line of ffmpeg's stderr that bears on the file.
enum Message {
    Frames(usize),
    Bytes(u64),
    /// An error that names the file. ffmpeg 5.1 exits with 0 when it can't write a file's end, and only this tells.
    Failure,
}

impl Output<'_> {
    /// Ends a command line with the file and then with `later_outputs`, and starts it.
    pub fn start(&self, mut ffmpeg: Program, later_outputs: &str) -> Result<Writer, VideoError> {
        // Left to guess, ffmpeg would take a path with `%d` in it for a sequence of pictures.
        ffmpeg.arguments(["-f", self.muxer()]);
        // The caller may have asked for more of a log, in which the file would be named for other reasons.
        ffmpeg.words("-y -loglevel error -nostats -progress pipe:2");
        ffmpeg.file(self.staged);
        ffmpeg.words(later_outputs);

        let (sender, messages) = mpsc::channel();
        let staged_name = file_name(self.staged);
        let process = ffmpeg.start_with_listener(move |line| {
            let progress = parse_progress(line);
            let message = match progress {
                Some(("frame", count)) => count.parse().ok().map(Message::Frames),
                Some(("total_size", count)) => count.parse().ok().map(Message::Bytes),
                _ => line.contains(&staged_name).then_some(Message::Failure),
            };
            if let Some(message) = message {
                // This fails only once the writer has been dropped.
                _ = sender.send(message);
            }
            progress.is_some()
        })?;
        Ok(Writer { process, messages, path: self.path.into(), staged: self.staged.into() })
    }

    /// Runs a short command, to learn what this ffmpeg can put in this format. Gives the streams that can be read back.
    pub fn trial(&self, ffmpeg: Program) -> Result<Report, VideoError> {
        self.start(ffmpeg, "")?.finish()?;
        self.read_back("-show_streams")
    }

    /// What ffprobe says of the file, when asked with these options. A file that it can't read has no streams.
    pub fn read_back(&self, options: &str) -> Result<Report, VideoError> {
        // A transport stream has no header, and one of a few packets is taken for something else.
        let format = if self.muxer() == "mpegts" { "-f mpegts" } else { "" };
        match Report::of(self.tools, self.staged, &format!("{format} {options}")) {
            Err(VideoError::Probe { .. }) => Ok(Report::default()),
            other => other,
        }
    }

    fn muxer(&self) -> &str {
        self.user.value("f").unwrap_or(self.format.muxer)
    }
}

impl Writer {
    pub fn take_stdin(&mut self) -> ChildStdin {
        self.process.take_stdin()
    }

    pub fn finish(self) -> Result<Account, VideoError> {
        let exit = self.process.wait();
        let mut succeeded = exit.succeeded;
        let mut account = Account::default();
        for message in self.messages.try_iter() {
            match message {
                Message::Frames(frames) => account.frames = frames,
                Message::Bytes(bytes) => account.bytes = bytes,
                Message::Failure => succeeded = false,
            }
        }
        if !succeeded {
            let staged = format!("file:{}", self.staged.display());
            let complaints = exit.complaints.replace(&staged, &self.path.to_string_lossy());
            return Err(VideoError::Encode { path: self.path, complaints });
        }
        Ok(account)
    }
}

/// The key and the value of a line that `-progress` printed, such as `total_size=4096`.
fn parse_progress(line: &str) -> Option<(&str, &str)> {
    line.split_once('=').filter(|(key, _)| key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
