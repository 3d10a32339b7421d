//! Pictures as users bring them.

use image::{DynamicImage, ImageBuffer, Luma, Rgba, Rgba32FImage};
use scumble_model::{Controls, DepthCurve, Frame, Network, Pixels, reference, testing};

use crate::support::{Folder, assert_says, assert_within, map, opaque, tint};

#[test]
fn every_format_reads_as_its_plain_twin() {
    let folder = Folder::new();
    let frame = testing::frame(21, 13, 0);
    let plain = image::RgbaImage::from_fn(21, 13, |x, y| Rgba(frame.pixels.eight((y * 21 + x) as usize)));
    for name in ["a.png", "a.webp", "a.tga", "a.bmp", "a.tiff"] {
        plain.save(folder.path(name)).unwrap();
        folder.run(&format!("apply identity {name} --out out.png --path cpu"));
        assert_eq!(folder.picture("out.png").pixels, frame.pixels, "{name}");
    }
    let smooth = Frame::from_fn(32, 32, |x, y| [4 * x as u8, 4 * y as u8, 90, 255]);
    folder.save("smooth.jpg", &smooth);
    std::fs::copy(folder.path("smooth.jpg"), folder.path("misnamed.png")).unwrap();
    assert_within(8.0, &folder.picture("misnamed.png").pixels, &smooth.pixels, "a JPEG");
}

#[test]
fn sixteen_bits_survive_apply() {
    let folder = Folder::new();
    let grey = ImageBuffer::from_fn(9, 4, |x, y| Luma([(x * 7001 + y) as u16]));
    grey.save(folder.path("grey.png")).unwrap();
    for path in ["cpu", "fused"] {
        folder.run(&format!("apply identity grey.png --out out.png --path {path}"));
        assert_eq!(image::open(folder.path("out.png")).unwrap(), DynamicImage::from(grey.clone()).into_rgb16().into());
    }
}

#[test]
fn exr_is_linear_light_clamped_with_nan_as_black() {
    let folder = Folder::new();
    let values = [0.214_041_14, 7.5, f32::INFINITY, f32::NAN, -1.0];
    Rgba32FImage::from_fn(5, 1, |x, _| Rgba([values[x as usize], 0.0, 1.0, 1.0])).save(folder.path("a.exr")).unwrap();
    folder.run("apply identity a.exr --out out.png");
    let expected = [32_768, 65_535, 65_535, 0, 0].map(|red| [red, 0, 65_535, 65_535]);
    assert_within(0.01, &folder.picture("out.png").pixels, &Pixels::Sixteen(expected.into()), "an EXR");
}

#[test]
fn folders_pair_by_stem_and_the_rest_is_ignored_or_named() {
    let folder = Folder::new();
    let frame = opaque([16, 16], 0);
    for name in [
        "a/Shot 01.PNG",
        "b/shot 01.jpg",
        "a/caf\u{e9}.png",
        "b/CAFE\u{301}.bmp",
        "a/v1.2.png",
        "b/v1.2.png",
        "a/lonely.png",
        "b/spare.png",
    ] {
        folder.save(name, &frame);
    }
    for junk in [".DS_Store", "Thumbs.db", "._Shot 01.png", "notes.txt", "old.png/inner.png"] {
        folder.write(&format!("a/{junk}"), "junk");
    }
    let report = folder.json("eval identity --input a --target b");
    let names: Vec<_> = report["pictures"].as_array().unwrap().iter().map(|picture| &picture["name"]).collect();
    assert_eq!(names, ["café", "Shot 01", "v1.2"]);
    let stderr = folder.run("train --input a --target b --steps 1 --device cpu").stderr;
    assert_says(&stderr, &["lonely.png has no partner", "spare.png has no partner"]);
    assert_eq!(stderr.matches("no partner").count(), 2);

    folder.save("c/other.png", &frame);
    folder.fails("train --input a --target c", &["Shot 01.PNG", "other.png"]);
    folder.save("c/Other.tga", &frame);
    folder.fails("train --input a --target c", &["other.png", "Other.tga"]);
}

#[test]
fn sizes_that_differ_are_refused_before_training() {
    let folder = Folder::new();
    folder.pairs(6, [20, 10], tint);
    folder.save("after/5.png", &opaque([21, 10], 0));
    folder.fails("train --input before --target after --out look", &["before/5.png is 20x10", "after/5.png is 21x10"]);
    folder.save("before/0.depth.png", &opaque([5, 5], 0));
    folder
        .fails("train --input before/0.png --target after/0.png --out look", &["0.png is 20x10", "0.depth.png is 5x5"]);
    folder.fails("train --input before --target after --out look", &["0.png has a depth picture", "--no-depth"]);
    assert!(!folder.path("look").exists());
}

struct Disc {
    x: usize,
    y: usize,
    radius_squared: usize,
    colour: [u8; 4],
}

impl Disc {
    fn random(rng: &mut fastrand::Rng) -> Self {
        Self {
            x: rng.usize(..100),
            y: rng.usize(..100),
            radius_squared: rng.usize(9..200),
            colour: [rng.u8(..), rng.u8(..), rng.u8(..), 255],
        }
    }

    fn covers(&self, x: usize, y: usize) -> bool {
        self.x.abs_diff(x).pow(2) + self.y.abs_diff(y).pow(2) < self.radius_squared
    }
}

/// Always the same discs on grey, seen through a window whose corner is at this column and row.
fn scene(left: usize, top: usize) -> Frame {
    let mut rng = fastrand::Rng::with_seed(0);
    let discs: Vec<_> = (0..60).map(|_| Disc::random(&mut rng)).collect();
    Frame::from_fn(90, 90, |x, y| match discs.iter().find(|disc| disc.covers(left + x, top + y)) {
        Some(disc) => disc.colour,
        None => [90, 90, 90, 255],
    })
}

#[test]
fn a_shifted_pair_gets_a_warning_and_an_aligned_one_does_not() {
    let folder = Folder::new();
    folder.save("before.png", &scene(3, 0));
    folder.save("shifted.png", &tint(&scene(0, 2)));
    folder.save("aligned.png", &tint(&scene(3, 0)));
    let stderr =
        |target| folder.run(&format!("train --input before.png --target {target} --steps 1 --device cpu")).stderr;
    assert_says(&stderr("shifted.png"), &["shifted.png seems shifted by (3, -2)"]);
    assert!(!stderr("aligned.png").contains("shifted"));
}

#[test]
fn depth_is_asked_for_converted_and_checked() {
    let folder = Folder::new();
    let mut style = folder.style("look", Network::classic().with_depth(Some(DepthCurve::Log)));
    style.notes.depth_range = Some([0.1, 1.0]);
    folder.write("look/style.json", style.to_json());
    let frame = testing::frame(12, 9, 0);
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

#[test]
fn odd_sizes_are_right_to_the_last_row() {
    let folder = Folder::new();
    let style = folder.style("look", "4:3x3,4:3x3".parse().unwrap());
    for size in [[1, 1], [3, 5], [1919, 1079]] {
        let mut frame = opaque(size, 0);
        folder.save("a.png", &frame);
        scumble_cpu::apply(&style, &mut frame, Controls::default());
        for path in ["auto", "fused", "ping-pong"] {
            folder.run(&format!("apply look a.png --out out.png --path {path}"));
            assert_within(1.0, &folder.picture("out.png").pixels, &frame.pixels, path);
        }
    }
}

fn alpha_of(frame: &Frame) -> Frame {
    map(frame, |[_, _, _, alpha]| [alpha; 4])
}

#[test]
fn transparency_is_kept_by_a_look_that_was_learned_without_it() {
    let folder = Folder::new();
    folder.pairs(1, [40, 40], tint);
    folder.run("train --input before --target after --out look --steps 30 --preset classic --device cpu");
    let frame = map(&opaque([30, 20], 0), |[r, g, b, _]| [r, g, b, r.wrapping_mul(9)]);
    folder.save("a.png", &frame);
    for path in ["cpu", "fused"] {
        folder.run(&format!("apply look a.png --out out.png --path {path}"));
        assert_eq!(alpha_of(&folder.picture("out.png")), alpha_of(&frame));
    }
}

#[test]
fn broken_pictures_are_named_and_do_not_stop_a_folder() {
    let folder = Folder::new();
    for extension in ["png", "jpg", "webp", "bmp", "tga", "tiff", "exr"] {
        let name = format!("in/cut-{extension}.{extension}");
        folder.save(&name, &opaque([64, 64], 0));
        let bytes = folder.bytes(&name);
        folder.write(&name, &bytes[..bytes.len() * 2 / 3]);
    }
    folder.save("in/good.png", &opaque([4, 4], 0));
    folder.write("in/empty.png", "");
    folder.fails("apply identity in --out out --path cpu", &["cut-jpg.jpg", "cut-exr.exr", "empty.png", "8 of 9"]);
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 1);
}

/// The checksum that ends each chunk of a PNG.
fn crc32(bytes: &[u8]) -> u32 {
    let mut crc = u32::MAX;
    for &byte in bytes {
        crc ^= u32::from(byte);
        for _ in 0..8 {
            crc = if crc & 1 == 1 { (crc >> 1) ^ 0xedb8_8320 } else { crc >> 1 };
        }
    }
    !crc
}

#[test]
fn a_header_that_claims_ten_gigapixels_is_refused() {
    let folder = Folder::new();
    folder.save("a.png", &opaque([4, 4], 0));
    let mut bytes = folder.bytes("a.png");
    // The header chunk runs from byte 12 to its checksum at 29, with the width at 16 and the height at 20.
    bytes[16..20].copy_from_slice(&100_000_u32.to_be_bytes());
    bytes[20..24].copy_from_slice(&100_000_u32.to_be_bytes());
    let crc = crc32(&bytes[12..29]);
    bytes[29..33].copy_from_slice(&crc.to_be_bytes());
    folder.write("a.png", bytes);
    folder.fails("apply identity a.png --out out.png", &["a.png is 100000x100000"]);
}
