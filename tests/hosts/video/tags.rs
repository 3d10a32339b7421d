//! What tells a player how to show a video: colour tags, the shape of pixels, and the order of fields.

use super::{PICTURE, apply, ffmpeg, frame, picture_entries};
use crate::{
    support::{Folder, assert_says, assert_within},
    tool,
};

const TAGS: &str = "color_primaries,color_transfer,color_space,color_range,sample_aspect_ratio";

/// Whether the first frame is interlaced, and whether its top field is first, such as `1,0`.
fn fields(folder: &Folder, name: &str) -> String {
    let options = "-of default=nw=1:nk=1 -select_streams v -show_entries frame=interlaced_frame,top_field_first";
    let flags = tool(folder, &format!("ffprobe -v error {options} {name}"));
    flags.lines().take(2).collect::<Vec<_>>().join(",")
}

#[test]
fn colour_tags_and_the_pixel_aspect_are_kept_or_the_warnings_advice_keeps_them() {
    let folder = Folder::new();
    let tags =
        "crop=48:48,setsar=4/3,setparams=color_primaries=bt2020:color_trc=arib-std-b67:colorspace=bt2020nc:range=tv";
    ffmpeg(&folder, &format!("{PICTURE} -vf {tags} -pix_fmt yuv420p10le in.mp4"));
    for out in ["a.mp4", "a.mkv", "a.mov", "a.webm", "a.ts"] {
        let stderr = apply(&folder, &format!("in.mp4 --out {out}"));
        assert!(stderr.contains("HDR") && !stderr.contains("record"), "{stderr}");
        assert_eq!(picture_entries(&folder, out, TAGS), "bt2020,arib-std-b67,bt2020nc,tv,4:3", "{out}");
    }
    let stderr = apply(&folder, "in.mp4 --out a.flv");
    assert_says(&stderr, &["colour primaries", "transfer curve", "pixel aspect", "end --out in .mkv"]);
}

#[test]
fn the_order_of_fields_is_kept_or_there_is_a_warning() {
    let folder = Folder::new();
    for (order, expected) in [("tff", "1,1"), ("bff", "1,0")] {
        ffmpeg(&folder, &format!("{PICTURE} -vf setfield={order} -flags +ildct+ilme -c:v mpeg2video in.ts"));
        for out in ["a.mp4", "a.mkv", "a.mpg"] {
            assert_eq!(apply(&folder, &format!("in.ts --out {out}")), "");
            assert_eq!(fields(&folder, out), expected, "{order} in {out}");
        }
    }
    assert_says(&apply(&folder, "in.ts --out a.flv"), &["interlaced", "end --out in .mkv"]);
    assert_eq!(apply(&folder, "in.ts --out progressive.mp4 -- -vf yadif"), "");
    assert_eq!(picture_entries(&folder, "progressive.mp4", "field_order"), "progressive");

    // H.264 can't code fields of this height, but Matroska can still say that they are there.
    ffmpeg(&folder, &format!("{PICTURE} -vf crop=64:46,setfield=tff -c:v ffv1 short.mkv"));
    assert_eq!(apply(&folder, "short.mkv --out a.mkv"), "");
    assert!(picture_entries(&folder, "a.mkv", "field_order").starts_with('t'));
}

#[test]
fn the_colours_of_two_fields_are_not_mixed() {
    let folder = Folder::new();
    // In interlaced 4:2:0, rows of chroma belong to the two fields in turn.
    let fields = r"geq=lum=128:cb=128:cr=if(mod(Y\,2)\,200\,56),setfield=tff";
    ffmpeg(&folder, &format!("{PICTURE} -vf {fields} -c:v ffv1 in.mkv"));
    apply(&folder, "in.mkv --out a.mkv -- -c:v ffv1");
    let decoded = |name| {
        ffmpeg(&folder, &format!("-i {name} -vf extractplanes=v,setfield=prog -c:v ffv1 chroma.mkv"));
        frame(&folder, "chroma.mkv", "chroma.png").pixels
    };
    assert_within(3.0, &decoded("a.mkv"), &decoded("in.mkv"), "chroma");
}
