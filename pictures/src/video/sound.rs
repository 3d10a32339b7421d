//! Which tracks of sound go into the output, and how.
//!
//! What a format can hold depends on ffmpeg's version, and ffmpeg doesn't always refuse what it can't: PCM in a
//! transport stream becomes mute data. So each way is tried on the start of a track, and read back.

use super::{
    Notice, VideoError,
    formats::Tracks,
    output::Output,
    probe::{Track, Video},
};

/// How many packets of a track are tried.
const TRIAL_PACKETS: usize = 16;

/// A picture that MXF can hold.
const TRIAL_PICTURE: &str = "color=size=64x48:rate=25:duration=0.2";

/// How far sound is padded past the picture's estimated end.
const SPARE_SECONDS: f64 = 2.0;

/// The sound of the output.
#[derive(Default)]
pub struct Sound {
    /// For an ffmpeg whose input 1 is the original file.
    pub options: String,
    pub tracks: usize,
}

/// A way to write a track.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    Copy,
    Encode,
    /// At 48 kHz, in the most usual layout for its number of channels.
    EncodeInUsualLayout,
    /// At 48 kHz, in stereo.
    MixDown,
    /// At 48 kHz, with odd channels on the left and even ones on the right. This needs no layout.
    MixDownByNumber,
}

/// A treatment that works.
struct Choice {
    treatment: Treatment,
    /// How many channels it leaves.
    channels: usize,
}

impl Sound {
    pub fn plan(output: &Output, video: &Video, notify: &mut impl FnMut(Notice)) -> Result<Self, VideoError> {
        let mut sound = Self::default();
        if video.tracks.is_empty() || output.user.drops_sound() {
            return Ok(sound);
        }
        if output.format.tracks == Tracks::None {
            notify(Notice::SoundLeftOut);
            return Ok(sound);
        }

        let mut is_encoded_again = false;
        for (number, track) in (1..).zip(&video.tracks) {
            if output.format.tracks == Tracks::One && sound.tracks == 1 {
                notify(Notice::LaterTracksLeftOut);
                break;
            }
            let Some(choice) = choose(output, video, track)? else {
                notify(Notice::UndecodableTrack { track: number, codec: track.codec.clone() });
                continue;
            };
            if choice.channels < track.channels && output.user.value("ac").is_none() {
                notify(Notice::SoundMixedDown { track: number, from: track.channels, to: choice.channels });
            }
            is_encoded_again |= choice.treatment != Treatment::Copy;
            let options = choice.treatment.options(output, video, track, sound.tracks);
            sound.options += &format!(" -map 1:{} {options}", track.index);
            sound.tracks += 1;
        }
        if is_encoded_again && may_copy(output) {
            notify(Notice::SoundEncodedAgain);
        }
        Ok(sound)
    }
}

/// Whether the caller's options allow the sound to be copied.
fn may_copy(output: &Output) -> bool {
    match output.user.value("c:a") {
        Some(codec) => codec == "copy",
        None => !output.user.changes_sound(),
    }
}

/// The treatment that changes a track least. Gives none if no sound can be had from it.
fn choose(output: &Output, video: &Video, track: &Track) -> Result<Option<Choice>, VideoError> {
    use Treatment::{Copy, Encode, EncodeInUsualLayout, MixDown, MixDownByNumber};

    if !track.is_decodable {
        return Ok(None);
    }
    let named_codec = output.user.value("c:a");
    let treatments: &[_] = match named_codec {
        Some("copy") => &[Copy],
        _ if may_copy(output) => &[Copy, Encode, EncodeInUsualLayout, MixDown, MixDownByNumber],
        _ => &[Encode, EncodeInUsualLayout, MixDown, MixDownByNumber],
    };
    let mut last_outcome = Ok(None);
    for &treatment in treatments {
        last_outcome = attempt(output, video, track, treatment);
        if let Ok(Some(_)) = last_outcome {
            break;
        }
    }
    match (last_outcome?, named_codec) {
        (None, Some(codec)) => Err(VideoError::MuteSound { path: output.path.into(), codec: codec.into() }),
        (choice, _) => Ok(choice),
    }
}

/// Gives none if ffmpeg succeeds, and yet what it wrote isn't the sound.
fn attempt(output: &Output, video: &Video, track: &Track, treatment: Treatment) -> Result<Option<Choice>, VideoError> {
    let mut ffmpeg = output.tools.ffmpeg();
    ffmpeg.words("-i");
    ffmpeg.file(&video.path);
    if output.format.ties_sound_to_frames {
        ffmpeg.words(&format!("-f lavfi -i {TRIAL_PICTURE} -map 1:v -t 0.2"));
    } else {
        ffmpeg.words(&format!("-frames:a {TRIAL_PACKETS}"));
    }
    ffmpeg.words(&format!("-map 0:{} {}", track.index, treatment.options(output, video, track, 0)));
    // These change what an encoder or a format accepts.
    for name in ["ac", "ar", "strict"] {
        if let Some(value) = output.user.value(name) {
            ffmpeg.arguments([&format!("-{name}"), value]);
        }
    }

    let report = output.trial(ffmpeg)?;
    let written = report.streams_of("audio").find(|stream| stream.is_decodable_sound());
    // Mute data is sometimes taken for another codec.
    let written =
        written.filter(|stream| treatment != Treatment::Copy || stream.codec_name.as_ref() == Some(&track.codec));
    Ok(written.map(|stream| Choice { treatment, channels: stream.channels }))
}

impl Treatment {
    /// Options for the output's track number `place`, counting from 0.
    fn options(self, output: &Output, video: &Video, track: &Track, place: usize) -> String {
        let codec = output.user.value("c:a").or(output.format.sound_codec);
        let mut encode = codec.map(|codec| format!("-c:a:{place} {codec}")).unwrap_or_default();
        let mut copy = format!("-c:a:{place} copy");
        if output.format.ties_sound_to_frames {
            // Silence follows the sound, or the last frames would be dropped. Such a format holds only PCM, which
            // loses nothing by being encoded as it was.
            let seconds = video.frames as f64 / video.rate + SPARE_SECONDS;
            let pad = format!("-filter:a:{place} apad=whole_dur={seconds}");
            encode = format!("{encode} {pad}");
            copy = format!("-c:a:{place} {} {pad}", track.codec);
        }
        let resample = format!("{encode} -ar:a:{place} 48000");
        match self {
            Self::Copy => copy,
            Self::Encode => encode,
            Self::EncodeInUsualLayout => format!("{resample} -ch_layout:a:{place} {}", usual_layout(track.channels)),
            Self::MixDown => format!("{resample} -ac:a:{place} 2"),
            Self::MixDownByNumber => format!("{resample} -filter:a:{place} {}", pan_filter(track.channels)),
        }
    }
}

/// These are the layouts of Opus and Vorbis.
fn usual_layout(channels: usize) -> &'static str {
    match channels {
        1 => "mono",
        2 => "stereo",
        3 => "3.0",
        4 => "quad",
        5 => "5.0",
        6 => "5.1",
        7 => "6.1",
        _ => "7.1",
    }
}

/// `<` has the filter scale each sum so that it can't clip.
fn pan_filter(channels: usize) -> String {
    let sum_from = |first: usize| {
        let names: Vec<_> = (first.min(channels - 1)..channels).step_by(2).map(|index| format!("c{index}")).collect();
        names.join("+")
    };
    format!("pan=stereo|c0<{}|c1<{}", sum_from(0), sum_from(1))
}
