//! What ffprobe says of a video.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::tool::{Tool, url};

pub struct Video {
    /// Among the file's streams.
    pub index: u64,
    /// Once it is turned upright.
    pub size: [usize; 2],
    /// A pixel's width over its height, as `a/b`.
    pub aspect: String,
    pub pixel_format: String,
    /// Frames a second.
    pub rate: f64,
    /// The unit of its timestamps in seconds, as `a/b`.
    pub time_base: String,
    /// An estimate.
    pub frames: usize,
    kinds: Vec<Value>,
    stream: Value,
}

fn ratio(text: &Value) -> Option<f64> {
    let (above, below) = text.as_str()?.split_once('/')?;
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|ratio| ratio.is_normal())
}

impl Video {
    pub fn probe(path: &Path) -> Result<Self> {
        let output = Tool::new("ffprobe").words("-of json -show_streams -show_format").arg(url(path)).output()?;
        let report: Value =
            serde_json::from_slice(&output.with_context(|| format!("cannot read {} as a video", path.display()))?)?;
        let streams = report["streams"].as_array().map_or(&[][..], Vec::as_slice);
        let is_video = |stream: &&Value| stream["codec_type"] == "video" && stream["disposition"]["attached_pic"] != 1;
        let Some((stream, pixel_format)) =
            streams.iter().find(is_video).and_then(|it| Some((it, it["pix_fmt"].as_str()?)))
        else {
            bail!("{} holds no video that ffmpeg can decode; check that it plays", path.display());
        };
        let number = |value: &Value| value.as_str().and_then(|text| text.parse::<f64>().ok());
        let mut size = ["width", "height"].map(|side| stream[side].as_u64().unwrap_or(0) as usize);
        let mut aspect: Vec<_> = stream["sample_aspect_ratio"].as_str().unwrap_or("0:1").split(':').collect();
        let mut turns =
            stream["side_data_list"].as_array().into_iter().flatten().filter_map(|data| data["rotation"].as_i64());
        if turns.any(|degrees| degrees.rem_euclid(180) == 90) {
            size.reverse();
            aspect.reverse();
        }
        if size.contains(&0) || size[0] * size[1] > 1 << 26 {
            bail!(
                "{} is {}x{}, but a video's frame has from 1 to {} pixels",
                path.display(),
                size[0],
                size[1],
                1 << 26
            );
        }
        let mean = ratio(&stream["avg_frame_rate"]);
        let rate = mean.or(ratio(&stream["r_frame_rate"])).unwrap_or(25.0);
        Ok(Self {
            index: stream["index"].as_u64().unwrap_or(0),
            size,
            aspect: if aspect.contains(&"0") { "0".into() } else { aspect.join("/") },
            pixel_format: pixel_format.into(),
            rate,
            time_base: stream["time_base"].as_str().unwrap_or("1/90000").into(),
            frames: number(&stream["nb_frames"])
                .or(number(&report["format"]["duration"]).map(|it| it * rate))
                .unwrap_or(0.0)
                .round() as usize,
            kinds: streams.iter().map(|stream| stream["codec_type"].clone()).collect(),
            stream: stream.clone(),
        })
    }

    /// One of its colour tags, if it is set.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.stream[name].as_str().filter(|value| !["unknown", "reserved", "gbr"].contains(value))
    }

    /// Whether it has more than 8 bits a channel. Only such formats have a byte order.
    pub fn is_deep(&self) -> bool {
        self.pixel_format.ends_with("le") || self.pixel_format.ends_with("be")
    }

    pub fn has_alpha(&self) -> bool {
        ["yuva", "gbrap"].iter().any(|start| self.pixel_format.starts_with(start))
            || self.stream["tags"]["alpha_mode"] == "1"
    }

    /// Whether the file has a stream of this kind.
    pub fn has(&self, kind: &str) -> bool {
        self.kinds.iter().any(|other| other == kind)
    }

    pub fn range(&self) -> &'static str {
        if self.tag("color_range") == Some("pc") || self.pixel_format.starts_with("yuvj") { "pc" } else { "tv" }
    }

    /// Its matrix, by the name that ffmpeg's scaler knows.
    pub fn matrix(&self) -> &str {
        match self.tag("color_space") {
            Some("bt2020nc" | "bt2020c") => "bt2020",
            Some(name @ ("bt709" | "smpte170m" | "smpte240m" | "fcc")) => name,
            Some(_) => "bt601",
            None => self.usual_matrix(),
        }
    }

    /// What players take an untagged video of this size to have.
    pub fn usual_matrix(&self) -> &'static str {
        if self.size[0] >= 1280 || self.size[1] > 576 { "bt709" } else { "bt601" }
    }

    /// An output that goes nowhere. ffmpeg times a broadcast stream by the parts of it that are in use, so decoder and
    /// encoder agree only if both use the picture and the sound.
    pub fn timeline(&self, input: usize) -> String {
        format!("-map {input}:{} -map {input}:a? -c copy -f null -", self.index)
    }
}
