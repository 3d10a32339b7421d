//! Depth pictures, and the warnings about them, whose advice is followed.

use image::{Rgba, Rgba32FImage};
use scumble_model::{Controls, DepthCurve, Frame, Network, Pixels, reference, testing};

use crate::support::{Folder, assert_says, assert_within, opaque, tint};

const WIDTH: usize = 48;
const HEIGHT: usize = 32;

const APPLY: &str = "apply depth a.png --out out.png --path cpu";
const TRAIN: &str = "train --input a.png --target b.png --out look --steps 1 --preset classic --device cpu";

#[test]
fn depth_is_asked_for_converted_and_checked() {
    let folder = Folder::new();
    let mut style = folder.style("look", Network::classic().with_depth(Some(DepthCurve::Log)));
    style.notes.depth_range = Some([0.1, 1.0]);
    folder.write("look/style.json", style.to_json());
    let mut frame = testing::frame(12, 9, 0);
    frame.replace_hidden_colour();
    folder.save("a.png", &frame.with_pixels(frame.pixels.clone()));
    folder.fails("apply look a.png --out out.png", &["a.depth.png", "--depth"]);

    let expected = reference::apply(&style, &frame, Controls::default());
    // The flags for each kind of depth, and how that kind stores near/z.
    let cases: [(_, fn(_) -> _); 4] = [
        ("", |depth| depth),
        ("--depth-scale 50", |depth| depth / 50.0),
        ("--depth-kind linear --near 2", |depth| 2.0 / depth),
        ("--depth-kind standard --near 2 --far 100", |depth| (1.0 - depth) / 0.98),
    ];
    for (flags, encode) in cases {
        let value = |x: u32, y: u32| encode(frame.depth.as_ref().unwrap()[(y * 12 + x) as usize]);
        Rgba32FImage::from_fn(12, 9, |x, y| Rgba([value(x, y); 4])).save(folder.path("z.exr")).unwrap();
        let stderr = folder.run(&format!("apply look a.png --depth z.exr --out out.png --path cpu {flags}")).stderr;
        assert_within(1.0, &folder.picture("out.png").pixels, &expected, flags);
        assert_eq!(stderr, "");
    }
    let stderr = folder.run("apply look a.png --depth z.exr --out out.png --depth-scale 0.02").stderr;
    assert_says(&stderr, &["warning", "--depth-scale"]);
}

/// A pair without depth.
fn folder() -> Folder {
    let folder = Folder::new();
    let before = opaque([WIDTH, HEIGHT], 0);
    folder.save("a.png", &before);
    folder.save("b.png", &tint(&before));
    folder
}

/// A floor that recedes from 3 units at the bottom.
fn distance(y: usize) -> f32 {
    3.0 + 0.7 * (HEIGHT - 1 - y) as f32
}

fn save_floats(folder: &Folder, value: impl Fn(usize) -> f32) {
    let picture = Rgba32FImage::from_fn(WIDTH as u32, HEIGHT as u32, |_, y| Rgba([value(y as usize); 4]));
    picture.save(folder.path("a.depth.exr")).unwrap();
}

#[track_caller]
fn assert_warns(folder: &Folder, flags: &str, words: &[&str]) {
    for command in [APPLY, TRAIN] {
        let stderr = folder.run(&format!("{command} {flags}")).stderr;
        assert_says(&stderr, words);
        assert_eq!(stderr.matches("warning").count(), 1, "{stderr}");
    }
}

#[track_caller]
fn assert_trains_quietly(folder: &Folder, flags: &str) {
    let stderr = folder.run(&format!("{TRAIN} {flags}")).stderr;
    assert!(!stderr.contains("warning"), "{stderr}");
}

#[test]
fn depth_of_another_kind_gets_advice_that_works() {
    let folder = folder();
    save_floats(&folder, |y| if y < 4 { 1e10 } else { distance(y) });
    assert_warns(&folder, "", &["a.depth.exr", "distances", "--depth-kind linear"]);
    assert_trains_quietly(&folder, "--depth-kind linear");

    save_floats(&folder, |y| 1.0 - 0.1 / distance(y));
    assert_warns(&folder, "", &["a.depth.exr", "--depth-kind standard"]);
    assert_trains_quietly(&folder, "--depth-kind standard");

    save_floats(&folder, |y| 0.1 / distance(y));
    assert_warns(&folder, "--depth-kind standard", &["a.depth.exr", "--depth-kind reversed"]);
    assert_trains_quietly(&folder, "--depth-kind reversed");

    save_floats(&folder, |_| 1.0);
    assert_warns(&folder, "", &["a.depth.exr", "the same everywhere"]);
}

#[test]
fn the_scale_that_is_advised_is_accepted_and_enough_however_small_or_large() {
    let folder = folder();
    for (near, flags) in [(1e-7, ""), (1.0, "--depth-kind linear --near 1e6")] {
        save_floats(&folder, |y| if flags.is_empty() { near / distance(y) } else { distance(y) });
        let stderr = folder.run(&format!("{APPLY} {flags}")).stderr;
        let (_, advice) = stderr.split_once("try ").unwrap();
        let (scale, _) = advice.split_once(',').unwrap();
        assert_eq!(folder.run(&format!("{APPLY} {flags} {scale}")).stderr, "", "{scale}");
    }
}

#[test]
fn packed_depth_is_noticed_and_unpacked_in_either_order() {
    let flags = "--depth-kind linear --near 2 --far 1000";
    let plain = folder();
    save_floats(&plain, |y| distance(y) / 1000.0);
    plain.run(&format!("{APPLY} {flags}"));

    for order in ["rgb", "bgr"] {
        let folder = folder();
        let packed = Frame::from_fn(WIDTH, HEIGHT, |_, y| {
            let [low, middle, high, _] = ((distance(y) / 1000.0 * 16_777_215.0) as u32).to_le_bytes();
            if order == "rgb" { [high, middle, low, 255] } else { [low, middle, high, 255] }
        });
        folder.save("a.depth.png", &packed);
        let advice = format!("--depth-packing {order}");
        assert_warns(&folder, flags, &["a.depth.png", &advice]);
        assert_trains_quietly(&folder, &format!("{flags} {advice}"));
        folder.run(&format!("{APPLY} {flags} {advice}"));
        assert_within(1.0, &folder.picture("out.png").pixels, &plain.picture("out.png").pixels, order);
    }
}

#[test]
fn depth_in_red_alone_is_depth_and_a_colour_picture_is_not() {
    let folder = folder();
    let red = |index: usize| (65_535.0 * 2.0 / distance(index / WIDTH)) as u16;
    let save = |pixel: &dyn Fn(usize) -> [u16; 4]| {
        let pixels = Pixels::Sixteen((0..WIDTH * HEIGHT).map(pixel).collect());
        folder.save("a.depth.png", &folder.picture("a.png").with_pixels(pixels));
    };
    save(&|index| [red(index), 0, 0, u16::MAX]);
    assert_trains_quietly(&folder, "");
    save(&|index| [red(index), index as u16 * 40, index as u16 * 9, u16::MAX]);
    assert_warns(&folder, "", &["a.depth.png", "colour picture"]);
}
