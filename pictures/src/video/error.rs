//! What can go wrong with video files.

use std::{io, path::PathBuf};

use super::probe::MOST_FRAME_PIXELS;
use crate::files::{OutputError, WriteError};

/// Why a video can't be read or written. `complaints` are a few of the lines that ffmpeg or ffprobe printed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum VideoError {
    #[error("video needs {program}, which can't be run ({cause}); install ffmpeg 5.1 or later")]
    NoProgram { program: &'static str, cause: io::Error },
    #[error("{} names no video format that can be written; end it in .mp4, .mkv, .mov or .webm", .0.display())]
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
    #[error("stopped before the end of {}", .0.display())]
    StoppedReading(PathBuf),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("{} is a pipe or a device, and a video is read more than once; save it as a file first", .0.display())]
    NotAFile(PathBuf),
    #[error(
        "ffmpeg's option {0} can't be joined to the filters that convert the colours; use -vf, with its filter \
        movie=FILE for a second input"
    )]
    RefusedOption(String),
    #[error("'{0}' is neither an option for ffmpeg nor the value of one; remove it, or put its option before it")]
    StrayWord(String),
    #[error("{} would be mute with the sound's codec set to {codec}; name another codec, or none", path.display())]
    MuteSound { path: PathBuf, codec: String },
    #[error("cannot write {}: ffmpeg's result {flaw}; check the free space, and ffmpeg's options", path.display())]
    Flawed { path: PathBuf, flaw: Flaw },
}

/// What is wrong with a file that ffmpeg claims to have written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Flaw {
    #[error("can't be saved ({0})")]
    NotSaved(io::Error),
    #[error("has {found} of its {expected} bytes")]
    Bytes { found: u64, expected: u64 },
    #[error("has no frames that can be read")]
    NoPicture,
    #[error("has {found} of its {expected} frames")]
    Frames { found: usize, expected: usize },
    #[error("has {found} of its {expected} tracks of sound")]
    Tracks { found: usize, expected: usize },
}
