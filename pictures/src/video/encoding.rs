//! Choosing the codec and the pixel format of the output's picture.

use super::{
    VideoError,
    formats::{Codec, Kind},
    output::Output,
    pixel_format::PixelFormat,
    probe::Video,
    report::Report,
};

/// Parts of the names of codecs that are meant for players, which take only some of their pixel formats.
const DELIVERY_CODECS: [&str; 12] =
    ["264", "265", "av1", "flv", "hevc", "mpeg", "theora", "vp8", "vp9", "vpx", "wmv", "wrapped_avframe"];

/// One frame that is half transparent.
const TRIAL_PICTURE: &str = "color=color=red@0.5:size=256x128:duration=0.04,format=rgba";

/// How the picture is stored.
pub struct Encoding {
    /// What follows `-c:v`, or none for ffmpeg's own choice.
    pub codec: Option<String>,
    /// Options that ask for good quality.
    pub quality: &'static str,
    /// What is asked for. An encoder that lacks it takes the nearest that it has.
    pub pixel_format: PixelFormat,
    /// What the file will then have.
    pub stored_format: PixelFormat,
    pub keeps_alpha: bool,
}

impl Encoding {
    /// For a picture without transparency.
    pub fn opaque(output: &Output, video: &Video) -> Self {
        let mut encoding = Self::new(output, output.format.codec, |codec| opaque_format(output, video, codec));
        encoding.try_users_choice(output);
        encoding
    }

    /// For a picture with transparency, if the format and the caller's options allow that.
    pub fn transparent(output: &Output, video: &Video) -> Option<Self> {
        let usual_codec = output.format.alpha_codec.unwrap_or(output.format.codec);
        let mut encoding = Self::new(output, usual_codec, |codec| transparent_format(video, codec));
        encoding.keeps_alpha = output.format.alpha_codec.is_some();
        encoding.try_users_choice(output);
        encoding.keeps_alpha.then_some(encoding)
    }

    fn new(output: &Output, usual_codec: Codec, usual_format: impl Fn(&str) -> PixelFormat) -> Self {
        let codec = output.user.value("c").or(usual_codec.name);
        let pixel_format = match output.user.pixel_format() {
            Some(name) => PixelFormat::new(name),
            None => usual_format(codec.unwrap_or("theora")),
        };
        Self {
            codec: codec.map(String::from),
            quality: usual_codec.quality,
            stored_format: pixel_format.clone(),
            pixel_format,
            keeps_alpha: false,
        }
    }

    /// If the caller has a say in the encoding, finds out what it stores by writing one frame. An encoder's list of
    /// pixel formats wouldn't tell: VP9 keeps alpha in Matroska alone, and ProRes in two of its profiles.
    fn try_users_choice(&mut self, output: &Output) {
        let user = output.user;
        let has_a_say = user.value("c").is_some() || user.pixel_format().is_some() || user.value("profile").is_some();
        if !has_a_say || output.format.kind == Kind::Gif {
            return;
        }
        self.keeps_alpha = false;
        // A failure may be the small picture's fault. If it isn't, the real run will report it.
        let Ok(report) = self.trial(output) else { return };
        let Some(stream) = report.picture() else { return };
        self.keeps_alpha = stream.has_alpha() && self.pixel_format.has_alpha();
        if let Some(stored_format) = stream.pixel_format() {
            self.stored_format = stored_format;
        }
    }

    fn trial(&self, output: &Output) -> Result<Report, VideoError> {
        let mut ffmpeg = output.tools.ffmpeg();
        ffmpeg.words(&format!("-f lavfi -i {TRIAL_PICTURE} {}", self.options()));
        for name in ["profile", "format", "strict"] {
            if let Some(value) = output.user.value(name) {
                ffmpeg.arguments([&format!("-{name}:v"), value]);
            }
        }
        output.trial(ffmpeg)
    }

    /// Options that name the codec and the pixel format, and set the encoder's speed.
    pub fn options(&self) -> String {
        let pixel_format = format!("-pix_fmt {}", self.pixel_format);
        let Some(codec) = &self.codec else { return pixel_format };
        let tuning = match codec.as_str() {
            "h264" | "hevc" | "libx264" | "libx264rgb" | "libx265" => "-preset veryfast",
            "av1" | "libaom-av1" | "libvpx-vp9" | "vp9" => "-cpu-used 4 -row-mt 1",
            // VP8 refuses alpha together with the hidden frames that it would otherwise make.
            "libvpx" | "vp8" => "-cpu-used 4 -auto-alt-ref 0",
            _ => "",
        };
        format!("-c:v {codec} {tuning} {pixel_format}")
    }

    /// Whether the encoder refuses an odd width or height.
    pub fn needs_even_size(&self) -> bool {
        self.pixel_format.is_subsampled() && self.codec.as_deref().is_some_and(subsamples_only_even_sizes)
    }

    /// Whether the encoder is to code each frame as two fields. Some that can't refuse to be asked.
    pub fn codes_fields(&self, output: &Output, video: &Video) -> bool {
        // H.264 needs a whole number of rows of chroma in each field.
        let row_multiple = if self.pixel_format.has_half_the_rows_of_chroma() { 4 } else { 2 };
        let has_whole_fields = video.size[1].is_multiple_of(row_multiple) && !output.user.may_resize();
        let is_able = match self.codec.as_deref() {
            Some("h264" | "libx264") => has_whole_fields,
            Some("mpeg2video" | "mpeg4" | "dnxhd" | "prores" | "prores_ks") => true,
            _ => false,
        };
        is_able && video.field_order.is_some() && !output.user.filters_deinterlace()
    }
}

fn opaque_format(output: &Output, video: &Video, codec: &str) -> PixelFormat {
    let own = video.pixel_format.without_alpha_plane();
    let [width, height] = video.size;
    let is_odd = width % 2 == 1 || height % 2 == 1;
    let keeps_own = output.format.kind == Kind::Faithful || !is_for_delivery(codec);
    let name = match codec {
        "gif" => "pal8",
        // ffmpeg can't read back the animated PNGs that it writes in 16 bits.
        "apng" | "libx264rgb" => "rgb24",
        _ if own.is_usual_yuv() && keeps_own => {
            return if is_odd && subsamples_only_even_sizes(codec) { own.with_full_chroma() } else { own };
        }
        _ if !is_for_delivery(codec) && own.is_deep() => "rgb48be",
        _ if !is_for_delivery(codec) => "rgb24",
        _ if video.is_hdr() && keeps_own => "yuv420p10le",
        _ => "yuv420p",
    };
    PixelFormat::new(name)
}

fn transparent_format(video: &Video, codec: &str) -> PixelFormat {
    let own = &video.pixel_format;
    let name = match codec {
        "gif" => "pal8",
        "apng" => "rgba",
        "prores" | "prores_ks" => "yuva444p10le",
        _ if is_for_delivery(codec) => "yuva420p",
        _ if own.is_yuv() && own.has_alpha() => return own.clone(),
        _ if own.is_deep() => "rgba64be",
        _ => "rgba",
    };
    PixelFormat::new(name)
}

fn is_for_delivery(codec: &str) -> bool {
    DELIVERY_CODECS.iter().any(|part| codec.contains(part))
}

fn subsamples_only_even_sizes(codec: &str) -> bool {
    ["264", "265", "hevc", "svtav1"].iter().any(|part| codec.contains(part))
}
