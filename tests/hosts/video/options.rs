//! The user's own options for ffmpeg.

use super::{GREEN_PICTURE, PICTURE, apply, assert_green, ffmpeg, frame, picture_entries};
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
    folder.fails("apply identity in.mp4 --out a.mp4 -- -an in.mp4", &["'in.mp4'", "neither an option"]);
    assert_eq!(folder.bytes("in.mp4"), original);
    assert!(!folder.path("a.mp4").exists());
}
