//! Filtering a video file: its frames come out of one ffmpeg, are changed, and go into another.
//!
//! It needs `ffmpeg` and `ffprobe` 5.1 or later on the path. Every frame keeps its time, and the sound, the colour tags
//! and the bit depth are kept as far as the new format allows.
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

mod decode;
mod encode;
mod error;
mod matroska;
mod probe;
mod process;

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

pub use self::error::VideoError;
use self::{decode::Decoder, encode::Encoder, probe::Video};
use crate::{Frame, files::Inputs, overlap::overlap};

const EXTENSIONS: [&str; 19] = [
    "mp4", "mkv", "mov", "webm", "3gp", "avi", "flv", "gif", "m2ts", "m4v", "mpeg", "mpg", "mts", "mxf", "nut", "ogv",
    "ts", "wmv", "y4m",
];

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
    /// Options for the ffmpeg that encodes, such as `-c:v` and `libx265`. They override the usual ones.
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

/// What [`filter`] tells its caller as it goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Another frame is about to be changed.
    Progress {
        /// Frames that have been changed.
        done: usize,
        /// An estimate of all the frames, and always more than `done`.
        total: usize,
    },
    /// The result will differ from the input in more than its colours.
    Notice(Notice),
}

/// Something that a user would want to know of the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// The input is HDR, and its frames are handed over without tone mapping.
    Hdr,
    /// The output's format holds no sound.
    SoundLeftOut,
    /// The output's format can't hold the sound as it is.
    SoundEncodedAgain,
    /// Subtitles are copied only into a file with the input's extension.
    SubtitlesLeftOut,
    /// The input has alpha, which the usual codecs drop.
    AlphaNeedsCodec,
    /// Frames may be missing, since the decoder made these complaints.
    Damaged(String),
}

/// Whether a path names a video, going by its extension.
pub fn is_video(path: &Path) -> bool {
    !path.is_dir() && EXTENSIONS.contains(&extension(path).as_str())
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
    let mut inputs = job.other_inputs.clone();
    inputs.add(&job.input);
    inputs.check_outputs([&job.output]).map_err(VideoError::Output)?;
    if !is_video(&job.output) {
        return Err(VideoError::Extension(job.output.clone()).into());
    }
    let video = Video::probe(&job.input)?;
    if video.is_hdr() {
        report(Event::Notice(Notice::Hdr));
    }

    let mut batch = inputs.batch();
    let staged = batch.reserve(&job.output).map_err(VideoError::Write)?;
    let frames = transcode(job, &video, &staged, stop, change, &mut report)?;
    batch.commit().map_err(VideoError::Write)?;
    Ok(frames)
}

/// Decodes, changes and encodes frames into the file `staged`, until they end or `stop` is set.
fn transcode<E: From<VideoError>>(
    job: &Job,
    video: &Video,
    staged: &Path,
    stop: &AtomicBool,
    mut change: impl FnMut(&mut Frame) -> Result<(), E>,
    report: &mut impl FnMut(Event),
) -> Result<usize, E> {
    let (decoder, frames) = Decoder::start(video, &job.input)?;
    let mut frames = frames.peekable();
    let Some(first_time) = frames.peek().map(|first| first.time) else {
        return Err(decoder.explain_no_frames().into());
    };
    let (encoder, mut sink) = Encoder::start(job, video, staged, first_time, report)?;

    let mut done = 0;
    let ending = overlap::<_, _, E>(
        frames.take_while(|_| !stop.load(Ordering::Relaxed)),
        |mut timed| {
            report(Event::Progress { done, total: video.frames.max(done + 1) });
            done += 1;
            change(&mut timed.frame)?;
            Ok(timed)
        },
        move |timed| sink.send(&timed),
    )?;
    if stop.load(Ordering::Relaxed) {
        return Err(VideoError::Stopped(job.output.clone()).into());
    }
    // An encoder may end first, by failing or because its options told it to. The decoder is then killed unheard.
    if ending.is_continue()
        && let Some(complaints) = decoder.finish()?
    {
        report(Event::Notice(Notice::Damaged(complaints)));
    }
    encoder.finish()?;
    Ok(done)
}

/// A frame, and when it is shown.
struct TimedFrame {
    /// In nanoseconds from the file's start.
    time: u64,
    frame: Frame,
}

/// In lower case, and empty if there is none.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
