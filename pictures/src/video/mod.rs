//! Filtering a video file: its frames come out of one ffmpeg, are changed, and go into another.
//!
//! It needs `ffmpeg` and `ffprobe` 5.1 or later on the path. Every frame keeps its time, and the sound, the tags, alpha
//! and the bit depth are kept as far as the new format allows. The result is read back before it replaces anything.
//!
//! ```no_run
//! use std::sync::atomic::AtomicBool;
//!
//! use scumble_pictures::video::{self, Job, VideoError};
//!
//! let job = Job::new("clip.mp4", "clip.webm");
//! let unchanged = |_frame: &mut _| Ok::<_, VideoError>(());
//! let frames = video::filter(&job, &AtomicBool::new(false), unchanged, |event| println!("{event:?}"))?;
//! # Ok::<(), VideoError>(())
//! ```

mod alpha;
mod animation;
mod check;
mod decode;
mod encode;
mod encoding;
mod error;
mod filters;
mod formats;
mod matroska;
mod notice;
mod options;
mod output;
mod pixel_format;
mod probe;
mod process;
mod report;
mod sound;
mod timing;
mod transcode;

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use self::{
    decode::Decoder, formats::Format, options::UserOptions, output::Output, probe::Video, process::Tools,
    transcode::transcode,
};
pub use self::{
    error::{Flaw, VideoError},
    formats::is_video,
    notice::{Event, Notice, Tag},
};
use crate::{Frame, files::Inputs};

/// Without these, ffmpeg's conversions darken a picture and smear its colours.
const SCALER_FLAGS: &str = "flags=bicubic+accurate_rnd+full_chroma_int+full_chroma_inp";

/// A video, and where its result goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// What is read.
    pub input: PathBuf,
    /// What is written, whole or not at all, in the format that its name gives.
    pub output: PathBuf,
    /// Options for the ffmpeg that encodes, such as `-c:v` and `libx265`. They override the usual ones, except
    /// that `-vf` is joined to the filters that convert the colours.
    pub encoder_options: Vec<String>,
    /// Files besides the video that the output must not replace.
    pub other_inputs: Inputs,
}

impl Job {
    /// A job with the usual options.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self {
            input: input.into(),
            output: output.into(),
            encoder_options: Vec::new(),
            other_inputs: Inputs::default(),
        }
    }
}

/// Writes a video with every frame changed, and gives the number of frames.
///
/// `change` must keep a frame's size and bit depth. It and `report` are called on this thread, while other threads
/// decode and encode. Setting `stop` ends the work with [`VideoError::Stopped`]. After any error, what was at the
/// output's path is still there.
pub fn filter<E: From<VideoError>>(
    job: &Job,
    stop: &AtomicBool,
    change: impl FnMut(&mut Frame) -> Result<(), E>,
    mut report: impl FnMut(Event),
) -> Result<usize, E> {
    let user = UserOptions::parse(&job.encoder_options)?;
    let mut inputs = job.other_inputs.clone();
    inputs.add(&job.input);
    inputs.extend(user.possible_paths());
    inputs.check_outputs([&job.output]).map_err(VideoError::Output)?;
    let format = Format::of(&job.output).ok_or_else(|| VideoError::Extension(job.output.clone()))?;
    if job.input.exists() && !job.input.is_file() {
        return Err(VideoError::NotAFile(job.input.clone()).into());
    }

    // Once the programs have been killed, what seems to be wrong with the video is not.
    let is_stopped = || stop.load(Ordering::Relaxed);
    let mut report_unless_stopped = |event| {
        if !is_stopped() {
            report(event);
        }
    };
    let mut batch = inputs.batch();
    let outcome = Tools::supervise(stop, |tools| {
        let video = Video::probe(tools, &job.input)?;
        let staged = batch.reserve(&job.output).map_err(VideoError::Write)?;
        tools.remove_if_stopped(&staged);
        let output = Output { tools, path: &job.output, staged: &staged, format, user: &user };
        transcode(&video, &output, change, &mut report_unless_stopped)
    });
    if is_stopped() {
        return Err(VideoError::Stopped(job.output.clone()).into());
    }
    let frames = outcome?;
    batch.commit().map_err(VideoError::Write)?;
    Ok(frames)
}

/// Hands each frame of a video to `take`. The only notice that `report` may hear is [`Notice::Damaged`]. Setting `stop`
/// ends the work with [`VideoError::StoppedReading`].
pub fn read<E: From<VideoError>>(
    path: &Path,
    stop: &AtomicBool,
    mut take: impl FnMut(Frame) -> Result<(), E>,
    mut report: impl FnMut(Event),
) -> Result<(), E> {
    if path.exists() && !path.is_file() {
        return Err(VideoError::NotAFile(path.into()).into());
    }
    let outcome = Tools::supervise(stop, |tools| {
        let video = Video::probe(tools, path)?;
        let (decoder, frames) = Decoder::start(tools, &video)?;
        for (done, timed) in frames.enumerate() {
            report(Event::Progress { done, total: video.frames.max(done + 1) });
            take(timed.frame)?;
        }
        if let Some(complaints) = decoder.finish()? {
            report(Event::Notice(Notice::Damaged(complaints)));
        }
        Ok(())
    });
    if stop.load(Ordering::Relaxed) { Err(VideoError::StoppedReading(path.into()).into()) } else { outcome }
}

/// A frame, and when it is shown.
struct TimedFrame {
    /// In nanoseconds from the file's start.
    time: u64,
    frame: Frame,
}
