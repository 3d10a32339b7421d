//! The ffmpeg that writes a video. Its input 0 is the changed frames, on its stdin, and its input 1 is the original
//! file, for all else.

use std::{
    io::{self, Write},
    ops::ControlFlow,
    process::ChildStdin,
    vec,
};

use super::{
    Notice, TimedFrame, VideoError,
    encoding::Encoding,
    filters,
    formats::{Kind, extension},
    matroska,
    output::{Output, Writer},
    probe::Video,
    sound::Sound,
    timing,
};
use crate::Pixels;

/// All that is settled before the first frame is changed.
pub struct Plan {
    pub encoding: Encoding,
    pub sound: Sound,
    copies_subtitles: bool,
}

/// Where an encoder's frames go. Dropping it tells the encoder that they have ended.
pub struct FrameSink {
    stdin: ChildStdin,
    /// The stream's header, until it has been sent with the first frame.
    header: Option<Vec<u8>>,
    /// In an animation, how long each frame yet to come is shown.
    delays: vec::IntoIter<u64>,
}

impl Plan {
    pub fn new(
        output: &Output,
        video: &Video,
        encoding: Encoding,
        notify: &mut impl FnMut(Notice),
    ) -> Result<Self, VideoError> {
        if let Some([width, height]) = filters::padded_size(output, video, &encoding) {
            notify(Notice::Padded { width, height });
        }
        let can_loop = matches!(output.format.kind, Kind::Gif | Kind::Apng);
        if !can_loop && video.animation.as_ref().is_some_and(|animation| animation.loops()) {
            notify(Notice::LoopsLost);
        }
        let copies_subtitles = extension(output.path) == extension(&video.path);
        if video.has_subtitles && !copies_subtitles {
            notify(Notice::SubtitlesLeftOut);
        }
        Ok(Self { encoding, sound: Sound::plan(output, video, notify)?, copies_subtitles })
    }

    /// Starts the encoder. The first frame will have the time `first_time`, in nanoseconds.
    pub fn start(&self, output: &Output, video: &Video, first_time: u64) -> Result<(Writer, FrameSink), VideoError> {
        let mut ffmpeg = output.tools.ffmpeg();
        ffmpeg.words(&format!("-itsoffset {}us -f matroska -i - -i", first_time / 1000));
        ffmpeg.file(&video.path);

        ffmpeg.words("-map 0:v");
        ffmpeg.arguments(["-vf", &filters::graph(output, video, &self.encoding)]);
        ffmpeg.words(&self.encoding.options());
        if !output.user.sets_quality() {
            ffmpeg.words(self.encoding.quality);
        }
        if self.encoding.codes_fields(output, video) {
            ffmpeg.words("-flags:v +ildct+ilme");
        }
        ffmpeg.words(&timing::options(output, video));

        ffmpeg.words(&self.sound.options);
        if self.copies_subtitles {
            // Attachments hold the subtitles' fonts.
            ffmpeg.words("-map 1:s? -map 1:t? -c:s copy");
        }
        ffmpeg.words("-map_metadata 1 -map_chapters 1");
        ffmpeg.arguments(output.user.words());

        let mut writer = output.start(ffmpeg, &video.null_output(1))?;
        let delays = video.animation.as_ref().map(|animation| animation.delays.clone());
        let sink = FrameSink {
            stdin: writer.take_stdin(),
            header: Some(matroska::stream_header(video.size, video.rate, video.pixel_format.is_deep())),
            delays: delays.unwrap_or_default().into_iter(),
        };
        Ok((writer, sink))
    }
}

impl FrameSink {
    /// Breaks if the encoder has ended. Whether that is a failure is for [`Writer::finish`] to say.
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
        self.stdin.write_all(&matroska::frame_header(timed.time, self.delays.next(), bytes.len()))?;
        self.stdin.write_all(bytes)
    }
}
