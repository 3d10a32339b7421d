//! What can go wrong with video files.

use std::{io, path::PathBuf};

use super::probe::MOST_FRAME_PIXELS;
use crate::files::{OutputError, WriteError};

/// Why a video can't be read or written. `complaints` are the first few lines that ffmpeg or ffprobe printed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum VideoError {
    #[error("video needs {program}, which can't be run ({cause}); install ffmpeg 5.1 or later")]
    NoProgram { program: &'static str, cause: io::Error },
    #[error("cannot tell a video format from the name {}; end it in .mp4, .mkv, .mov or .webm", .0.display())]
    Extension(PathBuf),
    #[error("cannot read {} as a video: {complaints}", path.display())]
    Probe { path: PathBuf, complaints: String },
    #[error("{} holds no video that ffmpeg can decode; check that it plays", .0.display())]
    NoStream(PathBuf),
    #[error("{} is {width}x{height}, but a video's frame has from 1 to {MOST_FRAME_PIXELS} pixels", path.display())]
    Size { path: PathBuf, width: usize, height: usize },
    #[error("{} has no frames that can be decoded ({complaints}); check that it plays", path.display())]
    NoFrames { path: PathBuf, complaints: String },
    #[error("cannot decode {}: {complaints}", path.display())]
    Decode { path: PathBuf, complaints: String },
    #[error("ffmpeg cannot write {}: {complaints}", path.display())]
    Encode { path: PathBuf, complaints: String },
    #[error("stopped, so {} was not written", .0.display())]
    Stopped(PathBuf),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Write(#[from] WriteError),
}
