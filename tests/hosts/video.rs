//! `apply` on video.

use scumble_model::score;

use crate::{
    support::{Folder, assert_says, assert_within, map},
    tool,
};

const SOURCES: &str =
    "ffmpeg -v error -y -f lavfi -i testsrc2=s=160x96:r=30000/1001:d=1,gblur=sigma=2 -f lavfi -i sine=d=1";

fn probe(folder: &Folder, name: &str, what: &str) -> String {
    tool(folder, &format!("ffprobe -v error -of compact -select_streams v -show_entries {what} file:{name}"))
}

/// Each frame's time in microseconds, from the first of the sound.
fn times(folder: &Folder, name: &str) -> Vec<i64> {
    let [video, sound] = ["v", "a"].map(|stream| {
        let listed = tool(folder, &format!("ffprobe -v error -of default=nw=1:nk=1 -select_streams {stream} -show_entries frame=pts_time file:{name}"));
        listed.lines().map(|line| (1e6 * line.parse::<f64>().unwrap()).round() as i64).collect::<Vec<_>>()
    });
    video.iter().map(|time| time - sound[0]).collect()
}

fn frame(folder: &Folder, video: &str, name: &str) -> scumble_model::Frame {
    let filter = r"select=eq(n\,5),scale=flags=bicubic+accurate_rnd+full_chroma_int,format=rgb24";
    tool(folder, &format!("ffmpeg -v error -y -i file:{video} -vf {filter} -frames:v 1 {name}"));
    folder.picture(name)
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
        let tags = "stream=width,height,sample_aspect_ratio,r_frame_rate,color_range,color_space,color_transfer,color_primaries,pix_fmt";
        assert_eq!(probe(&folder, &out, tags), probe(&folder, name, tags));
        assert_eq!(times(&folder, &out), times(&folder, name), "{name}");
        let sound = |name| tool(&folder, &format!("ffmpeg -v error -i file:{name} -map 0:a -c copy -f md5 -"));
        assert_eq!(sound(&*out), sound(name));

        let before = frame(&folder, name, "before.png");
        folder.run("apply grade before.png --out expected.png");
        let [got, unstyled] = [frame(&folder, &out, "after.png"), before]
            .map(|frame| score::psnr(&frame, &folder.picture("expected.png")));
        assert!(got > 33.0 && unstyled < 27.0, "{name} scores {got} dB, and {unstyled} unstyled");
    }
}

#[test]
fn older_formats_get_the_rate_and_the_colours_that_players_assume() {
    let folder = Folder::new();
    let tags = "-vf scale=out_range=pc:out_color_matrix=bt709 -color_range pc -colorspace bt709";
    tool(
        &folder,
        &format!("ffmpeg -v error -f lavfi -i color=0x20c040:s=64x48:d=1,format=rgb24 {tags} -pix_fmt yuv420p in.mp4"),
    );
    for out in ["a.avi", "a.mpg", "a.ts", "a.y4m", "a.gif"] {
        folder.run(&format!("apply identity in.mp4 --out {out}"));
        assert_says(&probe(&folder, out, "stream=r_frame_rate"), &["=25/1"]);
        let picture = frame(&folder, out, "a.png");
        assert_within(3.0, &picture.pixels, &map(&picture, |_| [0x20, 0xc0, 0x40, 255]).pixels, out);
    }
    folder.run("apply identity in.mp4 --out short.mp4 -- -t 0.2");
    assert_says(&probe(&folder, "short.mp4", "stream=nb_frames"), &["=5"]);
}

#[test]
fn a_broadcast_stream_stays_in_step_with_its_sound() {
    let folder = Folder::new();
    let sources = "-itsoffset 0.4 -f lavfi -i testsrc2=s=64x48:d=0.6 -f lavfi -i sine=d=1";
    tool(&folder, &format!("ffmpeg -v error {sources} -c:v libx264 -c:a aac -fps_mode passthrough late.ts"));
    folder.write("twice.ts", folder.bytes("late.ts").repeat(2));
    folder.run("apply identity twice.ts --out out.mp4");
    tool(&folder, "ffmpeg -v error -i twice.ts -fps_mode passthrough -c:a copy plain.mp4");
    let [ours, plain] = ["out.mp4", "plain.mp4"].map(|name| times(&folder, name));
    assert!(
        ours.len() == 30 && ours[0] > 350_000 && ours.iter().zip(&plain).all(|(a, b)| a.abs_diff(*b) < 30_000),
        "{ours:?} {plain:?}"
    );
    let sound =
        |name| tool(&folder, &format!("ffprobe -v error -select_streams a -show_entries stream=duration {name}"));
    assert_eq!(sound("out.mp4"), sound("plain.mp4"));
}

#[test]
fn a_phones_video_comes_out_upright_and_sound_is_converted_where_it_must_be() {
    let folder = Folder::new();
    tool(&folder, &format!("{SOURCES} flat.mp4"));
    // ffmpeg's versions set a rotation in different ways, so write the track's matrix.
    let (mut bytes, one) = (folder.bytes("flat.mp4"), 0x10000_i32);
    let matrix = bytes.windows(4).position(|word| word == b"tkhd").unwrap() + 44;
    bytes[matrix..][..20].copy_from_slice([0, one, 0, -one, 0].map(i32::to_be_bytes).as_flattened());
    folder.write("phone.mp4", bytes);
    assert_says(&folder.run("apply identity phone.mp4 --out out.webm").stderr, &["encoded again"]);
    let [before, after] = ["phone.mp4", "out.webm"].map(|name| frame(&folder, name, "frame.png"));
    assert!(after.size() == [96, 160] && score::psnr(&before, &after) > 33.0);
    assert_says(&tool(&folder, "ffprobe -v error -show_streams out.webm"), &["codec_type=audio"]);
}

#[test]
fn a_failure_says_why_and_leaves_what_was_there() {
    let folder = Folder::new();
    tool(&folder, &format!("{SOURCES} in.mp4"));
    folder.write("cut.mp4", &folder.bytes("in.mp4")[..3000]);
    folder.write("out/kept.mp4", "old");
    folder.fails("apply ink cut.mp4 --out out/kept.mp4", &["cut.mp4", "as a video"]);
    folder.fails("apply depth in.mp4 --out out/kept.mp4", &["learned from depth", "video has none"]);
    folder.fails("apply ink in.mp4 --out out/kept.mp4 -- -c:v nothing", &["kept.mp4", "nothing"]);
    folder.fails("apply ink in.mp4 --out out/a.png", &["a.png", ".mp4"]);
    folder.fails("apply ink in.mp4 --out in.mp4", &["is an input"]);
    let output = folder.exits(1, folder.command("apply ink in.mp4 --out out/kept.mp4").env("PATH", ""));
    assert_says(&output.stderr, &["install ffmpeg"]);
    assert_eq!(
        (folder.text("out/kept.mp4"), std::fs::read_dir(folder.path("out")).unwrap().count()),
        ("old".into(), 1)
    );
}
