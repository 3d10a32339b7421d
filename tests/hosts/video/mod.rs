//! `apply` on video. `scripts/test-newest-ffmpeg` runs these again with the newest ffmpeg.

mod alpha;
mod animations;
mod failures;
mod fidelity;
mod formats;
mod options;
mod sound;
mod tags;

use scumble_model::Frame;

use crate::{
    support::{Folder, assert_within, map},
    tool,
};

/// The start of a command that makes 30 blurred frames with a tone.
const SOURCES: &str =
    "ffmpeg -v error -y -f lavfi -i testsrc2=s=160x96:r=30000/1001:d=1,gblur=sigma=2 -f lavfi -i sine=d=1";

/// Some of ffprobe's entries for a file's picture.
fn probe(folder: &Folder, name: &str, what: &str) -> String {
    tool(folder, &format!("ffprobe -v error -of compact -select_streams v -show_entries {what} file:{name}"))
}

/// The input of a command that makes 10 small frames.
const PICTURE: &str = "-f lavfi -i testsrc2=s=64x48:d=0.4";

/// The same, but all [`GREEN`], which a wrong matrix changes much.
const GREEN_PICTURE: &str = "-f lavfi -i color=0x20c040:s=64x48:d=0.4,format=rgb24";

const GREEN: [u8; 4] = [0x20, 0xc0, 0x40, 255];

#[track_caller]
fn ffmpeg(folder: &Folder, arguments: &str) {
    tool(folder, &format!("ffmpeg -v error -y {arguments}"));
}

/// Applies the style that changes nothing, and gives its stderr without the lines of progress.
#[track_caller]
fn apply(folder: &Folder, arguments: &str) -> String {
    let stderr = folder.run(&format!("apply identity --path cpu {arguments}")).stderr;
    stderr.lines().filter(|line| !line.starts_with("frame ")).collect::<Vec<_>>().join("\n")
}

/// Some of ffprobe's entries for each stream of the picture (`v`) or the sound (`a`), such as `["aac,2", "flac,6"]`.
#[track_caller]
fn entries(folder: &Folder, name: &str, streams: &str, keys: &str) -> Vec<String> {
    let options = format!("-of json -count_packets -select_streams {streams} -show_entries stream={keys}");
    let json = tool(folder, &format!("ffprobe -v error {options} file:{name}"));
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    let describe = |stream: &serde_json::Value| {
        let values: Vec<_> = keys.split(',').map(|key| stream[key].to_string().replace('"', "")).collect();
        values.join(",")
    };
    report["streams"].as_array().unwrap().iter().map(describe).collect()
}

/// Some entries for the picture, such as `64,48`.
#[track_caller]
fn picture_entries(folder: &Folder, name: &str, keys: &str) -> String {
    entries(folder, name, "v", keys).remove(0)
}

#[track_caller]
fn assert_green(folder: &Folder, name: &str) {
    let picture = frame(folder, name, "green.png");
    assert_within(5.0, &picture.pixels, &map(&picture, |_| GREEN).pixels, name);
}

/// A video's sixth frame, which is also saved as the picture `name`.
fn frame(folder: &Folder, video: &str, name: &str) -> Frame {
    let filter = r"select=eq(n\,5),scale=flags=bicubic+accurate_rnd+full_chroma_int,format=rgb24";
    tool(folder, &format!("ffmpeg -v error -y -i file:{video} -vf {filter} -frames:v 1 {name}"));
    folder.picture(name)
}
