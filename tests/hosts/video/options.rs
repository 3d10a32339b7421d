//! The user's own options for ffmpeg.

use std::collections::BTreeSet;

use super::{GREEN_PICTURE, PICTURE, apply, assert_green, entries, ffmpeg, frame, picture_entries, probe};
use crate::support::{Folder, assert_within};

#[test]
fn filters_are_joined_to_the_conversion_of_colours() {
    let folder = Folder::new();
    let tags = "setsar=4/3,scale=out_color_matrix=bt709,format=yuv420p,setparams=colorspace=bt709";
    ffmpeg(&folder, &format!("{GREEN_PICTURE} -vf {tags} in.mp4"));
    for (options, width) in [
        ("-vf crop=32:48", 32),
        // `eq` works on YUV, so ffmpeg puts a conversion of its own before it.
        ("-filter:v eq,~crop=16:48", 16),
        ("-vf [in]split[a][b];[a][b]hstack[out]", 128),
    ] {
        apply(&folder, &format!("in.mp4 --out a.mp4 -- {options}"));
        let entries = picture_entries(&folder, "a.mp4", "width,sample_aspect_ratio,color_space,pix_fmt");
        assert_eq!(entries, format!("{width},4:3,bt709,yuv420p"));
        assert_green(&folder, "a.mp4");
    }
    apply(&folder, "in.mp4 --out a.gif -- -vf crop=32:48");
    assert_eq!(picture_entries(&folder, "a.gif", "width"), "32");
    assert_green(&folder, "a.gif");
}

#[test]
fn a_video_flickers_as_its_frames_do() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -c:v png -pix_fmt rgb24 in.mov"));
    std::fs::create_dir(folder.path("frames")).unwrap();
    ffmpeg(&folder, "-i in.mov frames/%d.png");
    let figures = folder.json("eval toon --sequence in.mov");
    assert!(figures["flicker"].as_f64().unwrap() > 0.0);
    assert_eq!(figures, folder.json("eval toon --sequence frames"));
}

#[test]
fn options_that_change_the_number_of_frames_are_obeyed() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -f lavfi -i sine=d=0.4 -c:a pcm_s16le in.avi"));
    for (out, options, frames) in [
        ("a.mov", "-t 0.2", "5"),
        ("a.mov", "-frames:v 3 -v verbose", "3"),
        ("a.mov", "-r 100 -t 0.2", "20"),
        ("a.mkv", "-vf fps=60", "24"),
        ("a.gif", "-vf fps=10", "4"),
        ("a.avi", "-vf fps=10", "4"),
    ] {
        apply(&folder, &format!("in.avi --out {out} -- {options}"));
        assert_eq!(picture_entries(&folder, out, "nb_read_packets"), frames, "{out} {options}");
    }
}

#[test]
fn a_lossless_codec_keeps_rgb_exactly_and_others_get_their_own_range() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -c:v png -pix_fmt rgb24 in.mov"));
    apply(&folder, "in.mov --out a.mkv -- -c:v ffv1");
    assert_within(0.0, &frame(&folder, "a.mkv", "a.png").pixels, &frame(&folder, "in.mov", "in.png").pixels, "FFV1");

    ffmpeg(&folder, &format!("{GREEN_PICTURE} -pix_fmt yuv420p green.mp4"));
    for codec in ["mjpeg", "png", "prores_ks", "libx265"] {
        apply(&folder, &format!("green.mp4 --out {codec}.mov -- -c:v {codec}"));
        assert_green(&folder, &format!("{codec}.mov"));
    }
}

#[test]
fn options_that_cant_work_are_refused() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} in.mp4"));
    let original = folder.bytes("in.mp4");
    for option in ["-filter_complex", "-lavfi"] {
        folder.fails(&format!("apply identity in.mp4 --out a.mp4 -- {option} hflip"), &[option, "use -vf"]);
    }
    for switch in ["-an", "-stats", "-nostats", "-bitexact", "-copyts", "-hide_banner"] {
        let line = format!("apply identity in.mp4 --out a.mp4 -- {switch} in.mp4");
        folder.fails(&line, &["'in.mp4'", "neither an option"]);
    }
    assert_eq!(folder.bytes("in.mp4"), original);
    assert!(!folder.path("a.mp4").exists());
}

#[test]
fn a_file_that_a_filter_reads_is_an_input() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} in.mp4"));
    ffmpeg(&folder, &format!("{GREEN_PICTURE} logo.gif"));
    let logo = folder.bytes("logo.gif");
    let line = "apply identity in.mp4 --out logo.gif -- -vf movie=logo.gif[logo];[in][logo]overlay";
    folder.fails(line, &["logo.gif is an input"]);
    assert_eq!(folder.bytes("logo.gif"), logo);
}

#[test]
fn a_graph_of_the_sound_alone_is_passed_on() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -f lavfi -i sine=d=0.4 in.mp4"));
    apply(&folder, "in.mp4 --out a.mp4 -- -c:a aac -filter_complex [1:a]volume=2[loud] -map [loud]");
    assert_eq!(entries(&folder, "a.mp4", "a", "codec_name"), ["aac", "aac"]);
}

#[test]
fn fields_that_become_frames_get_times_of_their_own() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} in.avi"));
    apply(&folder, "in.avi --out a.mkv -- -vf yadif=1");
    let times = probe(&folder, "a.mkv", "packet=pts_time");
    let distinct: BTreeSet<_> = times.lines().filter(|line| line.contains("pts_time")).collect();
    assert_eq!(distinct.len(), 20, "{times}");
}

#[test]
fn an_untagged_video_that_is_resized_is_tagged_with_its_matrix() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{GREEN_PICTURE} -vf format=yuv420p,setparams=colorspace=unknown in.mp4"));
    assert_eq!(picture_entries(&folder, "in.mp4", "color_space"), "null");
    apply(&folder, "in.mp4 --out a.mp4 -- -vf scale=1280:16");
    assert_eq!(picture_entries(&folder, "a.mp4", "color_space"), "smpte170m");
    assert_green(&folder, "a.mp4");
}
