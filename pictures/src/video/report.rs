//! ffprobe's JSON, under its own names. What it leaves out is empty or 0.

use std::path::Path;

use serde::Deserialize;

use super::{VideoError, pixel_format::PixelFormat, process::Tools};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Report {
    pub streams: Vec<Stream>,
    pub packets: Vec<Packet>,
    pub frames: Vec<DecodedFrame>,
    pub format: Container,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Container {
    pub format_name: String,
    /// In seconds.
    pub duration: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Stream {
    pub index: u64,
    pub codec_type: String,
    pub codec_name: Option<String>,
    pub codec_tag_string: String,
    /// With `-count_packets`.
    nb_read_packets: String,

    width: usize,
    height: usize,
    sample_aspect_ratio: String,
    /// Missing if ffmpeg can't decode the picture.
    pix_fmt: Option<String>,
    pub field_order: String,
    pub avg_frame_rate: String,
    pub r_frame_rate: String,
    pub time_base: Option<String>,
    pub nb_frames: String,
    pub color_range: String,
    pub color_space: String,
    pub color_primaries: String,
    pub color_transfer: String,

    /// Missing if ffmpeg can't decode the sound.
    sample_fmt: Option<String>,
    sample_rate: String,
    pub channels: usize,

    disposition: Disposition,
    side_data_list: Vec<SideData>,
    tags: Tags,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Packet {
    /// In seconds.
    pub duration_time: String,
}

/// Each field is 0 or 1.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DecodedFrame {
    pub interlaced_frame: u8,
    pub top_field_first: u8,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Disposition {
    /// 1 for cover art.
    attached_pic: u8,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct SideData {
    /// In degrees.
    rotation: f64,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Tags {
    /// `1` where Matroska holds alpha beside the picture. A file that has been remuxed may have both spellings.
    alpha_mode: String,
    #[serde(rename = "ALPHA_MODE")]
    copied_alpha_mode: String,
}

impl Report {
    /// What ffprobe says of a file, when asked with these options.
    pub fn of(tools: &Tools, path: &Path, options: &str) -> Result<Self, VideoError> {
        let mut ffprobe = tools.ffprobe();
        ffprobe.words(&format!("-of json {options}"));
        ffprobe.file(path);
        let (exit, json) = ffprobe.run()?;
        let unreadable = |complaints| VideoError::Probe { path: path.into(), complaints };
        if !exit.succeeded {
            return Err(unreadable(exit.complaints));
        }
        serde_json::from_str(&String::from_utf8_lossy(&json)).map_err(|error| unreadable(error.to_string()))
    }

    /// The first stream of video that is not cover art.
    pub fn picture(&self) -> Option<&Stream> {
        self.streams_of("video").find(|stream| stream.disposition.attached_pic != 1)
    }

    pub fn streams_of(&self, codec_type: &str) -> impl Iterator<Item = &Stream> {
        self.streams.iter().filter(move |stream| stream.codec_type == codec_type)
    }
}

impl Stream {
    pub fn packets(&self) -> usize {
        self.nb_read_packets.parse().unwrap_or(0)
    }

    pub fn pixel_format(&self) -> Option<PixelFormat> {
        self.pix_fmt.as_ref().map(PixelFormat::new)
    }

    /// The decoder to ask for, if the stream has alpha that ffmpeg's usual one would pass over.
    pub fn alpha_decoder(&self) -> Option<&'static str> {
        let has_alpha = self.tags.alpha_mode == "1" || self.tags.copied_alpha_mode == "1";
        match self.codec_name.as_deref() {
            Some("vp8") if has_alpha => Some("libvpx"),
            Some("vp9") if has_alpha => Some("libvpx-vp9"),
            _ => None,
        }
    }

    pub fn has_alpha(&self) -> bool {
        self.alpha_decoder().is_some() || self.pixel_format().is_some_and(|format| format.has_alpha())
    }

    pub fn is_decodable_sound(&self) -> bool {
        let has_rate = self.sample_rate.parse::<u32>().is_ok_and(|rate| rate > 0);
        self.sample_fmt.is_some() && self.channels > 0 && has_rate
    }

    /// Whether it is stored a quarter turn from upright, as a phone's often is.
    fn is_sideways(&self) -> bool {
        self.side_data_list.iter().any(|data| data.rotation.rem_euclid(180.0) == 90.0)
    }

    pub fn upright_size(&self) -> [usize; 2] {
        if self.is_sideways() { [self.height, self.width] } else { [self.width, self.height] }
    }

    /// A pixel's width over its height as `a/b`, if that is stated.
    pub fn upright_pixel_aspect(&self) -> Option<String> {
        match self.sample_aspect_ratio.split_once(':')? {
            ("0", _) | (_, "0") => None,
            (width, height) if self.is_sideways() => Some(format!("{height}/{width}")),
            (width, height) => Some(format!("{width}/{height}")),
        }
    }
}
