//! The ffmpeg that writes a video, and its options for each kind of file.

use std::path::Path;

use anyhow::Result;

use super::{
    SCALER, extension,
    probe::Video,
    tool::{Running, Tool, url},
};

/// Options for the picture.
fn picture(video: &Video, extension: &str) -> String {
    // Frames keep their own times, and colours their tags.
    let kept = |codec: &str, format: &str| {
        let mut options =
            format!("{codec} -fps_mode passthrough -enc_time_base:v {} -pix_fmt {format} ", video.time_base);
        options += &convert(video, video.matrix(), video.range());
        for (option, tag) in
            [("color_range", "color_range"), ("colorspace", "color_space"), ("color_primaries", "color_primaries")]
        {
            options.extend(video.tag(tag).map(|name| format!(" -{option} {name}")));
        }
        // ffprobe and ffmpeg name two transfer curves differently.
        let curve =
            video.tag("color_transfer").map(|name| name.replace("bt470m", "gamma22").replace("bt470bg", "gamma28"));
        options + &curve.map_or(String::new(), |curve| format!(" -color_trc {curve}"))
    };
    // H.264 has no halved colour at an odd size.
    let (format, is_odd) = (&video.pixel_format, video.size.iter().any(|side| side % 2 == 1));
    let for_h264 = if is_odd { &format.replace("420", "444").replace("422", "444") } else { format };
    match extension {
        "mp4" | "mkv" | "mov" | "m4v" => kept("-crf 17 -preset veryfast", for_h264),
        "ts" | "mts" | "m2ts" | "3gp" => kept("-c:v libx264 -crf 17 -preset veryfast", for_h264),
        "webm" => kept("-crf 24 -b:v 0 -cpu-used 4 -row-mt 1", format),
        "gif" => "-fps_mode passthrough -enc_time_base:v 1/100 -vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1".into(),
        // These have one frame rate and no tags, so they get what players assume.
        _ => format!("-q:v 2 -fps_mode cfr -r {} -pix_fmt yuv420p {}", video.rate, convert(video, video.usual_matrix(), "tv")),
    }
}

fn convert(video: &Video, matrix: &str, range: &str) -> String {
    format!("-vf setsar={}:65535,scale=out_color_matrix={matrix}:out_range={range}:{SCALER}", video.aspect)
}

/// Options for the sound and all else, with a notice of what is lost. `out` is written to, as a trial.
fn rest(video: &Video, input: &Path, out: &Path) -> Result<String> {
    let trial =
        || Tool::new("ffmpeg").words("-nostdin -y -i").arg(url(input)).words("-map 0:a -c copy -t 0").arg(url(out));
    let mut options = String::from("-map_metadata 1 -map_chapters 1");
    match video.has("audio") {
        true if ["gif", "y4m"].contains(&&*extension(out)) => note!("warning: that format holds no sound"),
        true if trial().output()?.is_ok() => options += " -map 1:a -c:a copy",
        true => {
            note!("that format can't hold the sound as it is, so it is encoded again");
            options += " -map 1:a";
        }
        false => {}
    }
    if extension(input) == extension(out) {
        options += " -map 1:s? -map 1:t? -c:s copy";
    } else if video.has("subtitle") {
        note!("warning: subtitles are left out; to keep them, give --out the input's extension");
    }
    if video.has_alpha() && extension(out) != "gif" {
        note!("warning: transparency is kept only by a codec that has it, such as -- -c:v prores_ks");
    }
    Ok(options)
}

/// It reads frames from its stdin, of which the first is so many nanoseconds in, and all else from `input`.
pub fn start(video: &Video, input: &Path, out: &Path, first: u64, extra: &[String]) -> Result<Running> {
    let inputs =
        Tool::new("ffmpeg").words(&format!("-y -itsoffset {}us -f matroska -i - -i", first / 1000)).arg(url(input));
    let options = format!("-map 0:v {} {}", picture(video, &extension(out)), rest(video, input, out)?);
    extra.iter().fold(inputs.words(&options), Tool::arg).arg(url(out)).words(&video.timeline(1)).start(|_| false)
}
