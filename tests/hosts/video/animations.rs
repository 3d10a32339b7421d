//! GIFs and animated PNGs: each frame's delay, and loops.

use image::{
    Delay, Rgba, RgbaImage,
    codecs::gif::{GifEncoder, Repeat},
};

use super::{apply, ffmpeg, picture_entries};
use crate::{
    support::{Folder, assert_says},
    tool,
};

/// In milliseconds.
const DELAYS: [u32; 4] = [100, 50, 100, 2000];

/// Writes `in.gif`, whose first frame is black.
fn write_gif(folder: &Folder, repeat: Option<Repeat>) {
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new(&mut bytes);
    if let Some(repeat) = repeat {
        encoder.set_repeat(repeat).unwrap();
    }
    for (index, delay) in (0..).zip(DELAYS) {
        let pixels = RgbaImage::from_pixel(32, 32, Rgba([60 * index, 0, 0, 255]));
        encoder.encode_frame(image::Frame::from_parts(pixels, 0, 0, Delay::from_numer_denom_ms(delay, 1))).unwrap();
    }
    drop(encoder);
    folder.write("in.gif", bytes);
}

/// In milliseconds.
fn delays(folder: &Folder, name: &str) -> Vec<u32> {
    let seconds =
        tool(folder, &format!("ffprobe -v error -of default=nw=1:nk=1 -show_entries packet=duration_time {name}"));
    seconds.lines().map(|line| (1e3 * line.parse::<f64>().unwrap()).round() as u32).collect()
}

/// The count in a GIF's extension for loops, where 0 is for ever.
fn repeats(folder: &Folder, name: &str) -> Option<u16> {
    let bytes = folder.bytes(name);
    let block = bytes.windows(15).find(|block| block.starts_with(b"NETSCAPE2.0"))?;
    Some(u16::from_le_bytes([block[13], block[14]]))
}

#[test]
fn delays_and_loops_are_kept_from_gif_to_apng_and_back() {
    let folder = Folder::new();
    for (repeat, expected) in [(None, None), (Some(Repeat::Finite(2)), Some(2)), (Some(Repeat::Infinite), Some(0))] {
        write_gif(&folder, repeat);
        assert_eq!(apply(&folder, "in.gif --out a.apng"), "");
        assert_eq!(apply(&folder, "a.apng --out a.gif"), "");
        assert_eq!(delays(&folder, "a.gif"), DELAYS);
        assert_eq!(repeats(&folder, "a.gif"), expected);
    }
    apply(&folder, "in.gif --out flipped.gif -- -vf hflip -loop 5");
    assert_eq!(delays(&folder, "flipped.gif"), DELAYS);
    assert_eq!(repeats(&folder, "flipped.gif"), Some(5));
}

#[test]
fn a_video_made_from_a_gif_lasts_as_long_and_a_warning_says_that_it_wont_loop() {
    let folder = Folder::new();
    write_gif(&folder, Some(Repeat::Infinite));
    for (out, options) in [("a.mp4", ""), ("a.webm", ""), ("a.avi", ""), ("even.mp4", "-r 20")] {
        assert_says(&apply(&folder, &format!("in.gif --out {out} -- {options}")), &["loops", ".gif or .apng"]);
        let seconds = tool(&folder, &format!("ffprobe -v error -of csv=p=0 -show_entries format=duration {out}"));
        assert_eq!(seconds.trim(), "2.250000", "{out}");
    }
    assert_eq!(picture_entries(&folder, "a.mp4", "nb_read_packets"), "4");
}

#[test]
fn a_gif_of_a_fast_video_has_no_delay_that_browsers_would_lengthen() {
    let folder = Folder::new();
    ffmpeg(&folder, "-f lavfi -i testsrc2=s=64x48:r=60:d=0.5 in.mp4");
    apply(&folder, "in.mp4 --out a.gif");
    let delays = delays(&folder, "a.gif");
    assert!(delays.iter().all(|&delay| delay == 20) && (25..=27).contains(&delays.len()), "{delays:?}");
}

#[test]
fn a_gif_is_a_picture_if_the_output_is() {
    let folder = Folder::new();
    write_gif(&folder, None);
    apply(&folder, "in.gif --out first.PNG");
    assert_eq!(folder.picture("first.PNG").pixels.eight(0), [0, 0, 0, 255]);
}
