//! The kinds of video file, and how each is written.

use std::path::Path;

/// Extensions of videos that are read but not written.
const ONLY_READ: [&str; 30] = [
    "264", "265", "amv", "bik", "dif", "divx", "dv", "dvr-ms", "evo", "h264", "h265", "hevc", "insv", "ivf", "lrv",
    "m1v", "m2v", "mj2", "mjpeg", "mjpg", "mk3d", "mod", "mpv", "ogg", "ogm", "rm", "rmvb", "tod", "vro", "wtv",
];

/// A kind of file that can be written.
pub struct Format {
    extensions: &'static [&'static str],
    /// By ffmpeg's name.
    pub muxer: &'static str,
    pub kind: Kind,
    pub codec: Codec,
    /// The codec for a video with transparency, if the format has one that players know.
    pub alpha_codec: Option<Codec>,
    pub tracks: Tracks,
    /// For sound that can't be copied, where ffmpeg's own choice is a poor one.
    pub sound_codec: Option<&'static str>,
    /// Whether each frame is stored with its sound, so that ffmpeg writes neither without the other.
    pub ties_sound_to_frames: bool,
}

/// How a format treats time and colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Frames keep their own times, and colours their matrix, range and bit depth.
    Faithful,
    /// One frame rate, and the colours that players assume of a file without tags.
    ConstantRate,
    /// Frames have delays in hundredths of a second, and a palette each.
    Gif,
    /// Frames have delays, and are RGB.
    Apng,
}

/// How many tracks of sound a format holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tracks {
    None,
    One,
    Many,
}

/// A way to encode the picture.
#[derive(Clone, Copy)]
pub struct Codec {
    /// What follows `-c:v`. Without it, ffmpeg picks from the encoders that it was built with.
    pub name: Option<&'static str>,
    /// Options that ask for good quality.
    pub quality: &'static str,
}

const H264: Codec = Codec { name: Some("h264"), quality: "-crf 17" };
const VP9: Codec = Codec { name: Some("vp9"), quality: "-crf 24 -b:v 0" };
const MPEG2: Codec = Codec { name: Some("mpeg2video"), quality: "-q:v 2" };

/// `prores_ks` picks the profile 4444 when it is given alpha.
const PRORES: Codec = Codec { name: Some("prores_ks"), quality: "" };

/// Theora goes by the first option, and VP8 by the others.
const THEORA_OR_VP8: Codec = Codec { name: None, quality: "-q:v 8 -crf 10 -b:v 20M" };

const fn older(name: &'static str) -> Codec {
    Codec { name: Some(name), quality: "-q:v 2" }
}

const fn fixed_quality(name: &'static str) -> Codec {
    Codec { name: Some(name), quality: "" }
}

const fn faithful(extensions: &'static [&'static str], muxer: &'static str) -> Format {
    Format {
        extensions,
        muxer,
        kind: Kind::Faithful,
        codec: H264,
        alpha_codec: None,
        tracks: Tracks::Many,
        sound_codec: Some("aac"),
        ties_sound_to_frames: false,
    }
}

const fn constant_rate(extensions: &'static [&'static str], muxer: &'static str, codec: Codec) -> Format {
    Format { kind: Kind::ConstantRate, codec, sound_codec: None, ..faithful(extensions, muxer) }
}

const fn animation(extensions: &'static [&'static str], name: &'static str, kind: Kind) -> Format {
    let codec = fixed_quality(name);
    Format { kind, codec, alpha_codec: Some(codec), tracks: Tracks::None, ..faithful(extensions, name) }
}

static FORMATS: [Format; 21] = [
    faithful(&["mp4"], "mp4"),
    faithful(&["m4v"], "ipod"),
    faithful(&["3gp"], "3gp"),
    faithful(&["3g2"], "3g2"),
    faithful(&["f4v"], "f4v"),
    faithful(&["ts", "m2t"], "mpegts"),
    // Blu-ray and AVCHD have no AAC.
    Format { sound_codec: Some("ac3"), ..faithful(&["m2ts", "mts"], "mpegts") },
    Format { alpha_codec: Some(PRORES), ..faithful(&["mov", "qt"], "mov") },
    Format { alpha_codec: Some(VP9), sound_codec: Some("flac"), ..faithful(&["mkv"], "matroska") },
    Format { codec: VP9, alpha_codec: Some(VP9), sound_codec: None, ..faithful(&["webm"], "webm") },
    animation(&["gif"], "gif", Kind::Gif),
    animation(&["apng"], "apng", Kind::Apng),
    constant_rate(&["avi"], "avi", older("mpeg4")),
    constant_rate(&["nut"], "nut", older("mpeg4")),
    constant_rate(&["wmv", "asf"], "asf", older("msmpeg4v3")),
    constant_rate(&["ogv"], "ogv", THEORA_OR_VP8),
    constant_rate(&["mpg", "mpeg", "mpe", "m2p"], "mpeg", MPEG2),
    Format { sound_codec: Some("ac3"), ..constant_rate(&["vob"], "vob", MPEG2) },
    Format { ties_sound_to_frames: true, ..constant_rate(&["mxf"], "mxf", MPEG2) },
    Format { tracks: Tracks::One, ..constant_rate(&["flv"], "flv", older("flv1")) },
    Format { tracks: Tracks::None, ..constant_rate(&["y4m"], "yuv4mpegpipe", fixed_quality("wrapped_avframe")) },
];

impl Format {
    /// The format in which a file of this name is written.
    pub fn of(path: &Path) -> Option<&'static Self> {
        let extension = extension(path);
        FORMATS.iter().find(|format| format.extensions.contains(&extension.as_str()))
    }
}

/// Whether a path names a video, going by its extension.
pub fn is_video(path: &Path) -> bool {
    let is_known = Format::of(path).is_some() || ONLY_READ.contains(&extension(path).as_str());
    is_known && !path.is_dir()
}

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
