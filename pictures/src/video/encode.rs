//! The ffmpeg that writes a video, and its options for each kind of file. Its input 0 is the changed frames, on its
//! stdin, and its input 1 is the original file, for all else.

use std::{
    io::{self, Write},
    ops::ControlFlow,
    path::{Path, PathBuf},
    process::ChildStdin,
};

use super::{
    Event, Job, Notice, SCALER_FLAGS, TimedFrame, VideoError, extension, matroska,
    probe::Video,
    process::{Process, Program},
};
use crate::Pixels;

/// A GIF counts time in hundredths of a second, and gets a palette for each frame.
const GIF_OPTIONS: &str = "-fps_mode passthrough -enc_time_base:v 1/100 \
    -vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1";

/// The running ffmpeg. It is killed if it is dropped.
pub struct Encoder {
    process: Process,
    /// The name that the video will have in the end, for errors.
    output: PathBuf,
}

/// Where an encoder's frames go. Dropping it tells the encoder that they have ended.
pub struct FrameSink {
    stdin: ChildStdin,
    /// The stream's header, until it has been sent with the first frame.
    header: Option<Vec<u8>>,
}

impl Encoder {
    /// Starts writing the file `staged`. The first frame will have the time `first_time`, in nanoseconds.
    pub fn start(
        job: &Job,
        video: &Video,
        staged: &Path,
        first_time: u64,
        report: &mut impl FnMut(Event),
    ) -> Result<(Self, FrameSink), VideoError> {
        let format = extension(&job.output);
        let mut notify = |notice| report(Event::Notice(notice));

        let mut ffmpeg = Program::ffmpeg();
        ffmpeg.words(&format!("-y -itsoffset {}us -f matroska -i - -i", first_time / 1000));
        ffmpeg.file(&job.input);
        ffmpeg.words("-map 0:v");
        ffmpeg.words(&picture_options(video, &format));
        ffmpeg.words("-map_metadata 1 -map_chapters 1");
        if video.has_sound {
            if format == "gif" || format == "y4m" {
                notify(Notice::SoundLeftOut);
            } else if can_copy_sound(&job.input, staged)? {
                ffmpeg.words("-map 1:a -c:a copy");
            } else {
                notify(Notice::SoundEncodedAgain);
                ffmpeg.words("-map 1:a");
            }
        }
        if format == extension(&job.input) {
            // Attachments hold the subtitles' fonts.
            ffmpeg.words("-map 1:s? -map 1:t? -c:s copy");
        } else if video.has_subtitles {
            notify(Notice::SubtitlesLeftOut);
        }
        if video.has_alpha && format != "gif" {
            notify(Notice::AlphaNeedsCodec);
        }
        ffmpeg.arguments(&job.encoder_options);
        ffmpeg.file(staged);
        ffmpeg.words(&video.null_output(1));

        let mut process = ffmpeg.start()?;
        let header = matroska::stream_header(video.size, video.rate, video.is_deep());
        let sink = FrameSink { stdin: process.take_stdin(), header: Some(header) };
        Ok((Self { process, output: job.output.clone() }, sink))
    }

    /// Waits for it, once its sink has been dropped.
    pub fn finish(self) -> Result<(), VideoError> {
        let exit = self.process.wait();
        if !exit.succeeded {
            return Err(VideoError::Encode { path: self.output, complaints: exit.complaints });
        }
        Ok(())
    }
}

impl FrameSink {
    /// Breaks if the encoder has ended. Whether that is a failure is for [`Encoder::finish`] to say.
    pub fn send(&mut self, timed: &TimedFrame) -> ControlFlow<()> {
        if self.write(timed).is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn write(&mut self, timed: &TimedFrame) -> io::Result<()> {
        if let Some(header) = self.header.take() {
            self.stdin.write_all(&header)?;
        }
        let bytes: &[u8] = match &timed.frame.pixels {
            Pixels::Eight(pixels) => pixels.as_flattened(),
            Pixels::Sixteen(pixels) => bytemuck::cast_slice(pixels),
        };
        self.stdin.write_all(&matroska::frame_header(timed.time, bytes.len()))?;
        self.stdin.write_all(bytes)
    }
}

/// Finds out by trying, which leaves a file of no length at `staged`.
fn can_copy_sound(input: &Path, staged: &Path) -> Result<bool, VideoError> {
    let mut ffmpeg = Program::ffmpeg();
    ffmpeg.words("-nostdin -y -i");
    ffmpeg.file(input);
    ffmpeg.words("-map 0:a -c copy -t 0");
    ffmpeg.file(staged);
    let (exit, _) = ffmpeg.run()?;
    Ok(exit.succeeded)
}

/// Options for the picture, in a file with the extension `format`.
fn picture_options(video: &Video, format: &str) -> String {
    match format {
        "mp4" | "mkv" | "mov" | "m4v" => faithful_options(video, "-crf 17 -preset veryfast", &h264_pixel_format(video)),
        "ts" | "mts" | "m2ts" | "3gp" => {
            faithful_options(video, "-c:v libx264 -crf 17 -preset veryfast", &h264_pixel_format(video))
        }
        "webm" => faithful_options(video, "-crf 24 -b:v 0 -cpu-used 4 -row-mt 1", &video.pixel_format),
        "gif" => GIF_OPTIONS.into(),
        _ => untagged_options(video),
    }
}

/// For formats in which frames keep their own times, and colours their tags.
fn faithful_options(video: &Video, codec_options: &str, pixel_format: &str) -> String {
    let mut options = vec![
        codec_options.to_owned(),
        format!("-fps_mode passthrough -enc_time_base:v {}", video.time_base),
        format!("-pix_fmt {pixel_format}"),
        yuv_filters(video, video.matrix(), video.range()),
    ];
    if let Some(range) = &video.colour.range {
        options.push(format!("-color_range {range}"));
    }
    if let Some(matrix) = &video.colour.matrix {
        options.push(format!("-colorspace {matrix}"));
    }
    if let Some(primaries) = &video.colour.primaries {
        options.push(format!("-color_primaries {primaries}"));
    }
    if let Some(transfer) = &video.colour.transfer {
        options.push(format!("-color_trc {}", transfer_option(transfer)));
    }
    options.join(" ")
}

/// For formats with one frame rate and no tags, which get the colours that players assume.
fn untagged_options(video: &Video) -> String {
    let filters = yuv_filters(video, video.assumed_matrix(), "tv");
    format!("-q:v 2 -fps_mode cfr -r {} -pix_fmt yuv420p {filters}", video.rate)
}

fn yuv_filters(video: &Video, matrix: &str, range: &str) -> String {
    let aspect = &video.pixel_aspect;
    format!("-vf setsar={aspect}:65535,scale=out_color_matrix={matrix}:out_range={range}:{SCALER_FLAGS}")
}

/// The video's own pixel format, but with full chroma at an odd size, where H.264 can't subsample it.
fn h264_pixel_format(video: &Video) -> String {
    let [width, height] = video.size;
    if width % 2 == 1 || height % 2 == 1 {
        video.pixel_format.replace("420", "444").replace("422", "444")
    } else {
        video.pixel_format.clone()
    }
}

/// ffmpeg's name for a transfer curve, given ffprobe's.
fn transfer_option(probed: &str) -> &str {
    match probed {
        "bt470m" => "gamma22",
        "bt470bg" => "gamma28",
        same => same,
    }
}
