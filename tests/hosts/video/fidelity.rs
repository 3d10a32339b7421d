//! An ordinary video keeps its times, its colours and its sound.

use scumble_model::score;

use super::{SOURCES, frame, probe};
use crate::{
    support::{Folder, assert_says},
    tool,
};

/// The time in microseconds of each frame of the picture (`v`) or the sound (`a`).
fn stream_times(folder: &Folder, name: &str, stream: &str) -> Vec<i64> {
    let options = format!("-of default=nw=1:nk=1 -select_streams {stream} -show_entries frame=pts_time");
    let seconds = tool(folder, &format!("ffprobe -v error {options} file:{name}"));
    seconds.lines().map(|line| (1e6 * line.parse::<f64>().unwrap()).round() as i64).collect()
}

/// Each frame's time in microseconds, from the first of the sound.
fn times(folder: &Folder, name: &str) -> Vec<i64> {
    let sound_start = stream_times(folder, name, "a")[0];
    stream_times(folder, name, "v").iter().map(|time| time - sound_start).collect()
}

fn sound_checksum(folder: &Folder, name: &str) -> String {
    tool(folder, &format!("ffmpeg -v error -i file:{name} -map 0:a -c copy -f md5 -"))
}

fn sound_duration(folder: &Folder, name: &str) -> String {
    tool(folder, &format!("ffprobe -v error -select_streams a -show_entries stream=duration {name}"))
}

#[test]
fn every_frame_keeps_its_time_and_colours_and_the_sound_is_untouched() {
    let folder = Folder::new();
    let colours = |range, matrix| {
        format!("-vf scale=out_range={range}:out_color_matrix={matrix} -color_range {range} -colorspace {matrix}")
    };
    for (name, options) in [
        ("limited.mp4", colours("tv", "bt709") + " -color_primaries bt709 -color_trc bt709"),
        ("full:1.MKV", colours("pc", "smpte170m")),
        ("deep.mov", colours("tv", "bt709") + " -pix_fmt yuv420p10le"),
        (
            "uneven.mp4",
            r"-vf setpts=PTS+(0.1+N*N/900)/TB,setsar=4/3 -fps_mode passthrough -enc_time_base 1/9000".into(),
        ),
        ("odd.webm", "-vf scale=97:55,setsar=1 -c:a libvorbis".into()),
    ] {
        tool(&folder, &format!("{SOURCES} {options} file:{name}"));
        let out = format!("out-{name}");
        assert_says(&folder.run(&format!("apply grade {name} --out {out}")).stdout, &["30 frames"]);
        let tags = "stream=width,height,sample_aspect_ratio,r_frame_rate,pix_fmt,\
            color_range,color_space,color_transfer,color_primaries";
        assert_eq!(probe(&folder, &out, tags), probe(&folder, name, tags));
        assert_eq!(times(&folder, &out), times(&folder, name), "{name}");
        assert_eq!(sound_checksum(&folder, &out), sound_checksum(&folder, name));

        let before = frame(&folder, name, "before.png");
        let after = frame(&folder, &out, "after.png");
        folder.run("apply grade before.png --out expected.png");
        let expected = folder.picture("expected.png");
        let styled = score::psnr(&after, &expected);
        let unstyled = score::psnr(&before, &expected);
        assert!(styled > 33.0 && unstyled < 27.0, "{name} scores {styled} dB, and {unstyled} unstyled");
    }
}

#[test]
fn a_broadcast_stream_stays_in_step_with_its_sound() {
    let folder = Folder::new();
    let sources = "-itsoffset 0.4 -f lavfi -i testsrc2=s=64x48:d=0.6 -f lavfi -i sine=d=1";
    tool(&folder, &format!("ffmpeg -v error {sources} -c:v libx264 -c:a aac -fps_mode passthrough late.ts"));
    folder.write("twice.ts", folder.bytes("late.ts").repeat(2));
    folder.run("apply identity twice.ts --out out.mp4");
    tool(&folder, "ffmpeg -v error -i twice.ts -fps_mode passthrough -c:a copy plain.mp4");
    let ours = times(&folder, "out.mp4");
    let plain = times(&folder, "plain.mp4");
    assert_eq!(ours.len(), 30);
    assert!(ours[0] > 350_000, "{ours:?}");
    assert!(ours.iter().zip(&plain).all(|(a, b)| a.abs_diff(*b) < 30_000), "{ours:?} {plain:?}");
    assert_eq!(sound_duration(&folder, "out.mp4"), sound_duration(&folder, "plain.mp4"));
}

#[test]
fn a_phones_video_comes_out_upright_and_sound_is_converted_where_it_must_be() {
    let folder = Folder::new();
    tool(&folder, &format!("{SOURCES} flat.mp4"));
    // ffmpeg's versions set a rotation in different ways, so write the track's matrix.
    let mut bytes = folder.bytes("flat.mp4");
    let matrix_start = bytes.windows(4).position(|word| word == b"tkhd").unwrap() + 44;
    let fixed_point_one = 0x10000_i32;
    let quarter_turn = [0, fixed_point_one, 0, -fixed_point_one, 0].map(i32::to_be_bytes);
    bytes[matrix_start..][..20].copy_from_slice(quarter_turn.as_flattened());
    folder.write("phone.mp4", bytes);
    assert_says(&folder.run("apply identity phone.mp4 --out out.webm").stderr, &["encoded again"]);
    let before = frame(&folder, "phone.mp4", "frame.png");
    let after = frame(&folder, "out.webm", "frame.png");
    assert_eq!(after.size(), [96, 160]);
    assert!(score::psnr(&before, &after) > 33.0);
    assert_says(&tool(&folder, "ffprobe -v error -show_streams out.webm"), &["codec_type=audio"]);
}
