//! What ffprobe says of a video.

use std::path::Path;

use serde::Deserialize;

use super::{VideoError, process::Program};

pub const MOST_FRAME_PIXELS: usize = 1 << 26;

/// Frames a second, for a file that states no rate.
const USUAL_RATE: f64 = 25.0;

/// A file's first video stream, and what lies beside it.
pub struct Video {
    /// Among the file's streams.
    pub index: u64,
    /// Once it is turned upright.
    pub size: [usize; 2],
    /// A pixel's width over its height as `a/b`, or `0` if that is unknown.
    pub pixel_aspect: String,
    /// By ffmpeg's name, such as `yuv420p10le`.
    pub pixel_format: String,
    /// Frames a second.
    pub rate: f64,
    /// The unit of its timestamps in seconds, as `a/b`.
    pub time_base: String,
    /// An estimate.
    pub frames: usize,
    pub colour: ColourTags,
    pub has_alpha: bool,
    pub has_sound: bool,
    pub has_subtitles: bool,
}

/// The tags that are set, by ffprobe's names.
pub struct ColourTags {
    pub range: Option<String>,
    pub matrix: Option<String>,
    pub primaries: Option<String>,
    pub transfer: Option<String>,
}

impl Video {
    pub fn probe(path: &Path) -> Result<Self, VideoError> {
        let report = Report::of(path)?;
        let no_stream = || VideoError::NoStream(path.into());
        let stream = report.streams.iter().find(|stream| stream.is_moving_picture()).ok_or_else(no_stream)?;
        let pixel_format = stream.pix_fmt.clone().ok_or_else(no_stream)?;

        let [width, height] = stream.upright_size();
        if !(1..=MOST_FRAME_PIXELS).contains(&width.saturating_mul(height)) {
            return Err(VideoError::Size { path: path.into(), width, height });
        }
        let rate = parse_ratio(&stream.avg_frame_rate).or(parse_ratio(&stream.r_frame_rate)).unwrap_or(USUAL_RATE);
        let stated_frames = stream.nb_frames.parse::<f64>().ok();
        let seconds = report.format.duration.parse::<f64>().unwrap_or(0.0);
        let has_alpha_plane = pixel_format.starts_with("yuva") || pixel_format.starts_with("gbrap");
        Ok(Self {
            index: stream.index,
            size: [width, height],
            pixel_aspect: stream.upright_pixel_aspect(),
            pixel_format,
            rate,
            time_base: stream.time_base.clone().unwrap_or_else(|| "1/90000".into()),
            frames: stated_frames.unwrap_or(seconds * rate).round() as usize,
            colour: ColourTags {
                range: meaningful(&stream.color_range),
                matrix: meaningful(&stream.color_space),
                primaries: meaningful(&stream.color_primaries),
                transfer: meaningful(&stream.color_transfer),
            },
            has_alpha: has_alpha_plane || stream.tags.alpha_mode == "1",
            has_sound: report.has_stream("audio"),
            has_subtitles: report.has_stream("subtitle"),
        })
    }

    /// Whether it has more than 8 bits a channel. Only such formats have a byte order.
    pub fn is_deep(&self) -> bool {
        self.pixel_format.ends_with("le") || self.pixel_format.ends_with("be")
    }

    /// Whether its transfer curve is PQ or HLG.
    pub fn is_hdr(&self) -> bool {
        matches!(self.colour.transfer.as_deref(), Some("smpte2084" | "arib-std-b67"))
    }

    /// `pc` for full range, or `tv` for limited.
    pub fn range(&self) -> &'static str {
        let is_full = self.colour.range.as_deref() == Some("pc") || self.pixel_format.starts_with("yuvj");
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

    /// What players take an untagged video of this size to have.
    pub fn assumed_matrix(&self) -> &'static str {
        let [width, height] = self.size;
        if width >= 1280 || height > 576 { "bt709" } else { "bt601" }
    }

    /// Options for an output that goes nowhere, where this video is ffmpeg's input number `input`. ffmpeg times a
    /// broadcast stream by the parts of it that are in use, so decoder and encoder agree only if both use the picture
    /// and the sound.
    pub fn null_output(&self, input: usize) -> String {
        format!("-map {input}:{} -map {input}:a? -c copy -f null -", self.index)
    }
}

/// The value of `a/b`, unless that is 0 or no number.
fn parse_ratio(text: &str) -> Option<f64> {
    let (numerator, denominator) = text.split_once('/')?;
    let ratio = numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?;
    ratio.is_normal().then_some(ratio)
}

/// A colour tag, unless it says nothing of how to convert from YUV.
fn meaningful(tag: &str) -> Option<String> {
    match tag {
        "" | "unknown" | "reserved" | "gbr" => None,
        _ => Some(tag.into()),
    }
}

/// ffprobe's JSON, under its own names. What it leaves out is empty or 0.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    streams: Vec<Stream>,
    format: Format,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Format {
    /// In seconds.
    duration: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    index: u64,
    codec_type: String,
    width: usize,
    height: usize,
    sample_aspect_ratio: String,
    /// Missing if ffmpeg can't decode the stream.
    pix_fmt: Option<String>,
    avg_frame_rate: String,
    r_frame_rate: String,
    time_base: Option<String>,
    nb_frames: String,
    color_range: String,
    color_space: String,
    color_primaries: String,
    color_transfer: String,
    disposition: Disposition,
    side_data_list: Vec<SideData>,
    tags: Tags,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Disposition {
    /// 1 for cover art.
    attached_pic: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideData {
    /// In degrees.
    rotation: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tags {
    /// `1` where WebM holds alpha beside the picture.
    alpha_mode: String,
}

impl Report {
    fn of(path: &Path) -> Result<Self, VideoError> {
        let mut ffprobe = Program::ffprobe();
        ffprobe.words("-of json -show_streams -show_format");
        ffprobe.file(path);
        let (exit, json) = ffprobe.run()?;
        let unreadable = |complaints| VideoError::Probe { path: path.into(), complaints };
        if !exit.succeeded {
            return Err(unreadable(exit.complaints));
        }
        serde_json::from_slice(&json).map_err(|error| unreadable(error.to_string()))
    }

    fn has_stream(&self, codec_type: &str) -> bool {
        self.streams.iter().any(|stream| stream.codec_type == codec_type)
    }
}

impl Stream {
    fn is_moving_picture(&self) -> bool {
        self.codec_type == "video" && self.disposition.attached_pic != 1
    }

    /// Whether it is stored a quarter turn from upright, as a phone's often is.
    fn is_sideways(&self) -> bool {
        self.side_data_list.iter().any(|data| data.rotation.rem_euclid(180.0) == 90.0)
    }

    fn upright_size(&self) -> [usize; 2] {
        if self.is_sideways() { [self.height, self.width] } else { [self.width, self.height] }
    }

    fn upright_pixel_aspect(&self) -> String {
        match self.sample_aspect_ratio.split_once(':') {
            None | Some(("0", _) | (_, "0")) => "0".into(),
            Some((width, height)) if self.is_sideways() => format!("{height}/{width}"),
            Some((width, height)) => format!("{width}/{height}"),
        }
    }
}
