//! Kinds of file, and their names.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt};

use super::{GREEN_PICTURE, PICTURE, apply, assert_green, entries, ffmpeg, picture_entries};
use crate::support::{Folder, assert_says};

#[test]
fn older_formats_get_the_rate_and_the_colours_that_players_assume() {
    let folder = Folder::new();
    let tags = "-vf scale=out_range=pc:out_color_matrix=bt709 -color_range pc -colorspace bt709";
    ffmpeg(&folder, &format!("{GREEN_PICTURE} {tags} -pix_fmt yuv420p in.mp4"));
    for out in ["a.avi", "a.mpg", "a.ts", "a.y4m", "a.gif"] {
        apply(&folder, &format!("in.mp4 --out {out}"));
        assert_eq!(picture_entries(&folder, out, "r_frame_rate"), "25/1");
        assert_green(&folder, out);
    }
}

#[test]
fn each_format_is_written_with_its_sound_and_read_again() {
    let folder = Folder::new();
    // Theora has no packet for a frame that hardly changes, so these change much.
    ffmpeg(&folder, &format!("{PICTURE} -f lavfi -i sine=d=0.4 -vf hue=h=900*t a.mp4"));
    // Each is the input of the next.
    for names in ["a.mp4", "a.vob", "a.MTS", "a.mxf", "a.ogv", "a.3gp", "a.flv", "a.wmv", "a.m4v"].windows(2) {
        apply(&folder, &format!("{} --out {}", names[0], names[1]));
    }
    assert_eq!(entries(&folder, "a.m4v", "a", "channels"), ["1"]);
    // A format with one rate repeats the first frame while it waits out the start of the sound.
    let frames: usize = picture_entries(&folder, "a.m4v", "nb_read_packets").parse().unwrap();
    assert!((10..=13).contains(&frames), "{frames}");

    // Theora stores a picture that doesn't move as one packet.
    ffmpeg(&folder, &format!("{GREEN_PICTURE} still.mp4"));
    apply(&folder, "still.mp4 --out still.ogv");
}

#[test]
fn a_camcorders_dv_and_a_bare_stream_are_videos() {
    let folder = Folder::new();
    let tape = "-f lavfi -i color=s=720x480:r=30000/1001:d=0.1 -f lavfi -i sine=d=0.2 -target ntsc-dv";
    ffmpeg(&folder, &format!("{tape} tape.dv"));
    apply(&folder, "tape.dv --out tape.mp4");
    let entries = picture_entries(&folder, "tape.mp4", "pix_fmt,nb_read_packets,r_frame_rate");
    assert_eq!(entries, "yuv420p,3,30000/1001");

    ffmpeg(&folder, &format!("{PICTURE} bare.h264"));
    apply(&folder, "bare.h264 --out bare.mp4");
    assert_eq!(picture_entries(&folder, "bare.mp4", "nb_read_packets,duration"), "10,0.400000");
    folder.fails("apply identity bare.h264 --out out/", &["bare.h264", "can be written", ".mp4"]);
}

#[test]
fn rgb_and_grey_get_a_pixel_format_that_players_take() {
    let folder = Folder::new();
    let odd = "-f lavfi -i color=0x20c040:s=66x50:d=0.4,format=rgb24,crop=65:49";
    ffmpeg(&folder, &format!("{odd} -c:v png odd.mov"));
    ffmpeg(&folder, &format!("{odd},split[a][b];[a]palettegen[p];[b][p]paletteuse odd.gif"));
    for input in ["odd.mov", "odd.gif"] {
        assert_says(&apply(&folder, &format!("{input} --out a.mp4")), &["padded to 66x50", ".webm"]);
        assert_eq!(picture_entries(&folder, "a.mp4", "pix_fmt,width,height"), "yuv420p,66,50");
        assert_green(&folder, "a.mp4");
        apply(&folder, &format!("{input} --out a.webm"));
        assert_eq!(picture_entries(&folder, "a.webm", "pix_fmt,width,height"), "yuv420p,65,49");
        assert_green(&folder, "a.webm");
    }

    // A look may give colour to a video that had none.
    ffmpeg(&folder, &format!("{PICTURE} -c:v ffv1 -pix_fmt gray grey.mkv"));
    apply(&folder, "grey.mkv --out grey.mp4");
    assert_eq!(picture_entries(&folder, "grey.mp4", "pix_fmt"), "yuv420p");
}

#[test]
fn no_name_is_taken_for_an_option_a_protocol_or_a_pattern() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} a.gif"));
    let gif = folder.bytes("a.gif");
    for stem in [&b"-y"[..], b"pipe:1", b"100%d", b"caf\xe9"] {
        let name = [stem, b".gif"].concat();
        fs::write(folder.path("").join(OsStr::from_bytes(&name)), &gif).unwrap();
        let input = [b"./", &name[..]].concat();
        let out = [stem, b"/", &name].concat();
        let flag = [b"--out=", &out[..]].concat();
        let mut command = folder.command("apply identity --path cpu");
        command.args([OsStr::from_bytes(&input), OsStr::from_bytes(&flag)]);
        assert_says(&folder.exits(0, &mut command).stdout, &["10 frames"]);
        assert!(fs::read(folder.path("").join(OsStr::from_bytes(&out))).unwrap().starts_with(b"GIF89a"));
    }
}
