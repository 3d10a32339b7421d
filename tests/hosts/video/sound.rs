//! Sound that can't simply be copied.

use super::{PICTURE, apply, entries, ffmpeg, picture_entries};
use crate::{
    support::{Folder, assert_says},
    tool,
};

/// Makes a video with a PCM track for each layout, and a tone in every channel. `unknown` has ten channels.
fn with_tracks(folder: &Folder, name: &str, layouts: &[&str]) {
    let mut arguments = PICTURE.to_owned();
    for layout in layouts {
        let tone = "sin(2000*t)/4";
        let channels = if *layout == "unknown" { [tone; 10].join("|") } else { format!("{tone}:c={layout}") };
        arguments += &format!(" -f lavfi -i aevalsrc={channels}:d=0.4:s=48000");
    }
    for input in 0..=layouts.len() {
        arguments += &format!(" -map {input}");
    }
    ffmpeg(folder, &format!("{arguments} -c:a pcm_s16le {name}"));
}

/// Checks that the last track of a file is as loud as a tone.
#[track_caller]
fn assert_audible(folder: &Folder, name: &str) {
    let last = entries(folder, name, "a", "index").pop().unwrap();
    ffmpeg(folder, &format!("-i {name} -map 0:{last} -af pan=mono|c0=c0 -f s16le samples"));
    let samples: Vec<i16> = bytemuck::pod_collect_to_vec(&folder.bytes("samples"));
    assert!(samples.iter().any(|&sample| sample > 4000), "{name} is mute");
}

#[test]
fn sound_that_a_format_cant_hold_is_encoded_again() {
    let folder = Folder::new();
    with_tracks(&folder, "pcm.mov", &["stereo"]);
    for (out, codec) in [("a.ts", "aac"), ("a.m2ts", "ac3"), ("a.mpg", "mp2")] {
        assert_says(&apply(&folder, &format!("pcm.mov --out {out}")), &["encoded again"]);
        assert_eq!(entries(&folder, out, "a", "codec_name,channels"), [format!("{codec},2")]);
        assert_audible(&folder, out);
    }
    folder.fails("apply identity pcm.mov --out b.ts -- -c:a copy", &["b.ts", "mute"]);
    assert_says(&apply(&folder, "pcm.mov --out a.gif"), &["holds no sound"]);
}

#[test]
fn sound_that_starts_with_silence_is_kept() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -f lavfi -i aevalsrc=sin(2000*t)/4:d=0.4,adelay=1000 in.mp4"));
    for out in ["a.ts", "a.m2ts", "a.mpg", "a.mkv", "a.webm", "a.avi", "a.flv"] {
        apply(&folder, &format!("in.mp4 --out {out}"));
        assert_audible(&folder, out);
    }
}

#[test]
fn every_layout_keeps_its_channels_or_is_mixed_down_with_a_warning() {
    let folder = Folder::new();
    with_tracks(&folder, "many.mov", &["5.1(side)", "4.0", "unknown"]);
    let stderr = apply(&folder, "many.mov --out a.webm");
    assert_says(&stderr, &["encoded again", "track 3 is mixed down from 10 channels", ".mov"]);
    assert_eq!(entries(&folder, "a.webm", "a", "codec_name"), ["opus"; 3]);
    assert_eq!(entries(&folder, "a.webm", "a", "channels")[..2], ["6", "4"]);
    assert_audible(&folder, "a.webm");

    assert_eq!(apply(&folder, "many.mov --out a.mov"), "");
    assert_eq!(entries(&folder, "a.mov", "a", "channels"), ["6", "4", "10"]);

    assert_says(&apply(&folder, "many.mov --out a.flv"), &["holds one sound track", ".mkv"]);
    assert_audible(&folder, "a.flv");
}

#[test]
fn only_the_tracks_that_need_it_are_encoded_again() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -f lavfi -i sine=d=0.4 -map 0 -map 1 -map 1 -c:a:0 flac -c:a:1 ac3 in.mkv"));
    apply(&folder, "in.mkv --out a.ts");
    assert_eq!(entries(&folder, "a.ts", "a", "codec_name"), ["aac", "ac3"]);
    let checksum = |name| tool(&folder, &format!("ffmpeg -v error -i {name} -map 0:a:1 -c copy -f md5 -"));
    assert_eq!(checksum("a.ts"), checksum("in.mkv"));
}

#[test]
fn sound_that_ends_early_doesnt_cut_an_mxf_short() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -f lavfi -i sine=d=0.1:r=48000 -c:a pcm_s24le in.mov"));
    assert_eq!(apply(&folder, "in.mov --out a.mxf"), "");
    assert_eq!(picture_entries(&folder, "a.mxf", "nb_read_packets"), "10");
    assert_eq!(entries(&folder, "a.mxf", "a", "codec_name"), ["pcm_s24le"]);
}

#[test]
fn a_track_that_ffmpeg_cant_decode_is_left_out() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -f lavfi -i sine=d=0.4 -map 0 -map 1 -map 1 plain.mp4"));
    // Give the second track the tag of an iPhone's spatial sound, and hide the box that says that it is AAC.
    let mut bytes = folder.bytes("plain.mp4");
    for (old, new) in [(b"mp4a", b"apac"), (b"esds", b"free")] {
        let start = bytes.windows(4).rposition(|word| word == old).unwrap();
        bytes[start..][..4].copy_from_slice(new);
    }
    folder.write("phone.mov", bytes);
    for out in ["a.mov", "a.webm"] {
        assert_says(&apply(&folder, &format!("phone.mov --out {out}")), &["track 2", "apac", "left out"]);
        assert_eq!(entries(&folder, out, "a", "channels"), ["1"]);
    }
}

#[test]
fn the_users_options_for_sound_are_obeyed() {
    let folder = Folder::new();
    with_tracks(&folder, "in.mov", &["5.1(side)"]);
    for (options, expected) in
        [("-an", &[][..]), ("-ac 2", &["flac,2"]), ("-af volume=2", &["flac,6"]), ("-c:a libopus", &["opus,6"])]
    {
        assert_eq!(apply(&folder, &format!("in.mov --out a.mkv -- {options}")), "");
        assert_eq!(entries(&folder, "a.mkv", "a", "codec_name,channels"), expected, "{options}");
    }
}
