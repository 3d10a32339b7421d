//! What a video file holds.

use std::path::{Path, PathBuf};

use super::{
    VideoError,
    animation::Animation,
    pixel_format::PixelFormat,
    process::Tools,
    report::{Report, Stream},
};

pub const MOST_FRAME_PIXELS: usize = 1 << 26;

/// Frames a second, for a file that states no rate.
const USUAL_RATE: f64 = 25.0;

/// A mean rate above this isn't believed. ffprobe gives DV's as 60,000.
const HIGHEST_MEAN_RATE: f64 = 1000.0;

/// A file's first video stream, and what lies beside it.
pub struct Video {
    pub path: PathBuf,
    /// Among the file's streams.
    pub index: u64,
    /// Once it is turned upright.
    pub size: [usize; 2],
    /// A pixel's width over its height as `a/b`.
    pub pixel_aspect: Option<String>,
    pub pixel_format: PixelFormat,
    /// Frames a second.
    pub rate: f64,
    /// The unit of its timestamps in seconds, as `a/b`.
    pub time_base: String,
    /// An estimate.
    pub frames: usize,
    pub colour: ColourTags,
    /// None for progressive video.
    pub field_order: Option<FieldOrder>,
    /// Whether its pixels can be transparent. They may all be opaque even so.
    pub may_have_alpha: bool,
    /// The decoder to ask for, if the usual one would pass over its alpha.
    pub alpha_decoder: Option<&'static str>,
    pub animation: Option<Animation>,
    pub tracks: Vec<Track>,
    pub has_subtitles: bool,
}

/// The tags that are set, by ffprobe's names.
pub struct ColourTags {
    pub range: Option<String>,
    pub matrix: Option<String>,
    pub primaries: Option<String>,
    pub transfer: Option<String>,
}

/// Which of an interlaced frame's two fields is shown first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldOrder {
    TopFirst,
    BottomFirst,
}

/// A stream of sound.
pub struct Track {
    /// Among the file's streams.
    pub index: u64,
    /// By ffmpeg's name, or by the file's own tag if ffmpeg has none.
    pub codec: String,
    pub channels: usize,
    pub is_decodable: bool,
}

impl Video {
    pub fn probe(tools: &Tools, path: &Path) -> Result<Self, VideoError> {
        let report = Report::of(tools, path, "-show_streams -show_format")?;
        let no_stream = || VideoError::NoStream(path.into());
        let stream = report.picture().ok_or_else(no_stream)?;
        let pixel_format = stream.pixel_format().ok_or_else(no_stream)?;
        let [width, height] = stream.upright_size();
        if !(1..=MOST_FRAME_PIXELS).contains(&width.saturating_mul(height)) {
            return Err(VideoError::Size { path: path.into(), width, height });
        }

        let animation = Animation::probe(tools, path, &report.format.format_name)?;
        let mean_rate = parse_ratio(&stream.avg_frame_rate).filter(|&rate| rate <= HIGHEST_MEAN_RATE);
        let stated_rate = mean_rate.or(parse_ratio(&stream.r_frame_rate));
        let rate = animation.as_ref().and_then(Animation::rate).or(stated_rate).unwrap_or(USUAL_RATE);
        let seconds = report.format.duration.parse::<f64>().unwrap_or(0.0);
        let frames = match &animation {
            Some(animation) => animation.delays.len(),
            None => stream.nb_frames.parse().unwrap_or((seconds * rate).round() as usize),
        };
        Ok(Self {
            path: path.into(),
            index: stream.index,
            size: [width, height],
            pixel_aspect: stream.upright_pixel_aspect(),
            rate,
            time_base: stream.time_base.clone().unwrap_or_else(|| "1/90000".into()),
            frames,
            colour: ColourTags::of(stream, &pixel_format),
            field_order: if animation.is_some() { None } else { field_order(tools, path, stream)? },
            may_have_alpha: stream.has_alpha() || pixel_format.has_palette(),
            alpha_decoder: stream.alpha_decoder(),
            pixel_format,
            animation,
            tracks: report.streams_of("audio").map(Track::of).collect(),
            has_subtitles: report.streams_of("subtitle").next().is_some(),
        })
    }

    /// Whether its transfer curve is PQ or HLG.
    pub fn is_hdr(&self) -> bool {
        matches!(self.colour.transfer.as_deref(), Some("smpte2084" | "arib-std-b67"))
    }

    /// `pc` for YUV of full range, or else `tv`.
    pub fn range(&self) -> &'static str {
        let is_full = self.colour.range.as_deref() == Some("pc") || self.pixel_format.is_full_range();
        if is_full { "pc" } else { "tv" }
    }

    /// Its matrix, by the name that ffmpeg's scaler knows.
    pub fn matrix(&self) -> &str {
        match self.colour.matrix.as_deref() {
            Some("bt2020nc" | "bt2020c") => "bt2020",
            Some(name @ ("bt709" | "smpte170m" | "smpte240m" | "fcc")) => name,
            Some(_) => "bt601",
            None => self.assumed_matrix(),
        }
    }

    /// What players take an untagged video of this size to have. The name serves both for the scaler and as a tag.
    pub fn assumed_matrix(&self) -> &'static str {
        let [width, height] = self.size;
        if width >= 1280 || height > 576 { "bt709" } else { "smpte170m" }
    }

    /// Options for an output that goes nowhere, where this video is ffmpeg's input number `input`. ffmpeg times a
    /// broadcast stream by the parts of it that are in use, so decoder and encoder agree only if both use the picture
    /// and the sound.
    pub fn null_output(&self, input: usize) -> String {
        let mut options = format!("-map {input}:{}", self.index);
        for track in self.tracks.iter().filter(|track| track.is_decodable) {
            options += &format!(" -map {input}:{}", track.index);
        }
        options + " -c copy -f null -"
    }
}

impl ColourTags {
    fn of(stream: &Stream, pixel_format: &PixelFormat) -> Self {
        Self {
            range: stated_tag(&stream.color_range).filter(|_| pixel_format.is_yuv()),
            matrix: stated_tag(&stream.color_space).filter(|_| pixel_format.is_yuv()),
            primaries: stated_tag(&stream.color_primaries),
            transfer: stated_tag(&stream.color_transfer),
        }
    }
}

impl Track {
    fn of(stream: &Stream) -> Self {
        Self {
            index: stream.index,
            codec: stream.codec_name.clone().unwrap_or_else(|| stream.codec_tag_string.clone()),
            channels: stream.channels,
            is_decodable: stream.is_decodable_sound(),
        }
    }
}

/// Gives none for progressive video.
pub fn field_order(tools: &Tools, path: &Path, stream: &Stream) -> Result<Option<FieldOrder>, VideoError> {
    match stream.field_order.as_str() {
        "progressive" => return Ok(None),
        // ffmpeg writes `tb` for frames whose top field is first.
        "tt" | "tb" => return Ok(Some(FieldOrder::TopFirst)),
        "bb" | "bt" => return Ok(Some(FieldOrder::BottomFirst)),
        _ => {}
    }
    // Some codecs, such as DV, say so only in their frames.
    let entries = "frame=interlaced_frame,top_field_first";
    let options = format!("-select_streams {} -read_intervals %+#1 -show_entries {entries}", stream.index);
    let frames = Report::of(tools, path, &options)?.frames;
    let interlaced = frames.first().filter(|frame| frame.interlaced_frame == 1);
    Ok(interlaced.map(|frame| if frame.top_field_first == 1 { FieldOrder::TopFirst } else { FieldOrder::BottomFirst }))
}

/// A colour tag, unless it says nothing of use.
pub fn stated_tag(tag: &str) -> Option<String> {
    match tag {
        "" | "unknown" | "reserved" | "gbr" => None,
        _ => Some(tag.into()),
    }
}

/// The value of `a/b`, unless that is 0 or no number.
fn parse_ratio(text: &str) -> Option<f64> {
    let (numerator, denominator) = text.split_once('/')?;
    let ratio = numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?;
    ratio.is_normal().then_some(ratio)
}
