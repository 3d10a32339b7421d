//! The ffmpeg that reads a video. It writes raw frames to its stdout, and the time of each to its stderr.

use std::{io::Read, path::PathBuf, process::ChildStdout, sync::mpsc};

use super::{
    SCALER_FLAGS, TimedFrame, VideoError,
    probe::Video,
    process::{Process, Tools},
};
use crate::{Frame, Pixels};

/// Filters that print each frame's time in nanoseconds. `metadata=print` passes over a frame with no metadata, so each
/// is given a mark first.
const PRINT_TIMES: &str = r"settb=1/1000000000,metadata=add:scumble:1,metadata=print:scumble:file=pipe\\:2:direct=1";

/// The line in which that mark is printed.
const MARK_LINE: &str = "scumble=1";

/// ffmpeg makes 16 bits of alpha from 10 or 12 by a shift, so that opaque falls short of 65,535.
const LEAST_OPAQUE_ALPHA: u16 = 1023 << 6;

/// The running ffmpeg. It is killed if it is dropped.
pub(super) struct Decoder {
    process: Process,
    path: PathBuf,
}

/// A decoder's frames, which end when it does, whether or not it has failed.
pub(super) struct Frames {
    stdout: ChildStdout,
    times: mpsc::Receiver<u64>,
    size: [usize; 2],
    is_deep: bool,
}

impl Decoder {
    pub fn start(tools: &Tools, video: &Video) -> Result<(Self, Frames), VideoError> {
        let mut ffmpeg = tools.ffmpeg();
        if let Some(decoder) = video.alpha_decoder {
            ffmpeg.words(&format!("-c:{} {decoder}", video.index));
        }
        ffmpeg.words("-i");
        ffmpeg.file(&video.path);
        ffmpeg.words(&format!("-map 0:{} -vf {},{PRINT_TIMES}", video.index, rgba_filters(video)));
        ffmpeg.words(&format!("-fps_mode passthrough -enc_time_base {} -f rawvideo -", video.time_base));
        ffmpeg.words(&video.null_output(0));

        let (sender, times) = mpsc::channel();
        let mut listener = TimeListener { sender, frame_duration: 1e9 / video.rate, next_time: 0.0 };
        let mut process = ffmpeg.start_with_listener(move |line| listener.take_data(line))?;
        let is_deep = video.pixel_format.is_deep();
        let frames = Frames { stdout: process.take_stdout(), times, size: video.size, is_deep };
        Ok((Self { process, path: video.path.clone() }, frames))
    }

    /// Waits for it, once its frames have ended. Gives its complaints, if it made any and yet succeeded.
    pub fn finish(self) -> Result<Option<String>, VideoError> {
        let exit = self.process.wait();
        if !exit.succeeded {
            return Err(VideoError::Decode { path: self.path, complaints: exit.complaints });
        }
        Ok(Some(exit.complaints).filter(|complaints| !complaints.is_empty()))
    }

    /// The error for a decoder whose frames ended before the first.
    pub fn explain_no_frames(self) -> VideoError {
        VideoError::NoFrames { path: self.path, complaints: self.process.wait().complaints }
    }
}

/// Filters that give RGBA of the stream's first size, even if that changes later on.
fn rgba_filters(video: &Video) -> String {
    let [width, height] = video.size;
    let matrix = video.matrix();
    let range = video.range();
    let format = if video.pixel_format.is_deep() { "rgba64le" } else { "rgba" };
    let fields = u8::from(video.field_order.is_some());
    format!(
        "scale={width}:{height}:in_color_matrix={matrix}:in_range={range}:interl={fields}:{SCALER_FLAGS},format={format}"
    )
}

impl Iterator for Frames {
    type Item = TimedFrame;

    fn next(&mut self) -> Option<TimedFrame> {
        let [width, height] = self.size;
        let pixels = if self.is_deep {
            let mut pixels = read_pixels(&mut self.stdout, width * height)?;
            for pixel in pixels.iter_mut().filter(|pixel| pixel[3] >= LEAST_OPAQUE_ALPHA) {
                pixel[3] = u16::MAX;
            }
            Pixels::Sixteen(pixels)
        } else {
            Pixels::Eight(read_pixels(&mut self.stdout, width * height)?)
        };
        let time = self.times.recv().ok()?;
        Some(TimedFrame { time, frame: Frame { width, height, pixels, depth: None } })
    }
}

fn read_pixels<T: bytemuck::Pod>(stdout: &mut ChildStdout, count: usize) -> Option<Vec<[T; 4]>> {
    let mut pixels = vec![[T::zeroed(); 4]; count];
    stdout.read_exact(bytemuck::cast_slice_mut(&mut pixels)).ok()?;
    Some(pixels)
}

/// Picks frames' times out of the decoder's stderr. All times are in nanoseconds.
struct TimeListener {
    sender: mpsc::Sender<u64>,
    frame_duration: f64,
    /// The time to give the next frame if it has none of its own.
    next_time: f64,
}

impl TimeListener {
    /// Whether [`PRINT_TIMES`] printed this line. A frame's looks like `frame:1 pts:40000000 pts_time:0.04`.
    fn take_data(&mut self, line: &str) -> bool {
        if !line.starts_with("frame:") {
            return line == MARK_LINE;
        }
        if let Some((_, after_label)) = line.split_once("pts:") {
            let stated_time = after_label.split(' ').next().and_then(|number| number.parse().ok());
            let time = stated_time.unwrap_or(self.next_time).max(0.0);
            self.next_time = time + self.frame_duration;
            // This fails only once no more frames are wanted.
            _ = self.sender.send(time as u64);
        }
        true
    }
}
