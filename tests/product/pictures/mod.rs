//! Pictures as users bring them.

mod alpha;
mod colour;
mod dds;
mod depth;
mod exr;
mod folders;
mod tiff;

use image::{DynamicImage, ImageBuffer, Luma, Rgba};
use scumble_model::{Controls, Frame, testing};

use crate::support::{Folder, assert_says, assert_within, opaque, tint};

/// Checks a picture's first pixel, to within one 255th.
#[track_caller]
fn assert_first_pixel(frame: &Frame, expected: [u8; 4], what: &str) {
    let found = frame.pixels.eight(0);
    let is_close = found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1);
    assert!(is_close, "{what} is {found:?}, and should be {expected:?}");
}

#[test]
fn every_format_reads_as_its_plain_twin() {
    let folder = Folder::new();
    let mut frame = testing::frame(21, 13, 0);
    frame.replace_hidden_colour();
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

#[test]
fn a_picture_too_long_for_its_format_is_refused_as_that() {
    let folder = Folder::new();
    for (extension, longest) in [("webp", 16_384), ("jpg", 65_535), ("tga", 65_535)] {
        let line = format!("apply identity a.png --out out.{extension} --path cpu");
        folder.save("a.png", &Frame::from_fn(longest, 1, |_, _| [9, 99, 199, 255]));
        folder.run(&line);
        folder.save("a.png", &Frame::from_fn(1, longest + 1, |_, _| [9, 99, 199, 255]));
        let stderr = folder.fails(&line, &[&format!("at most {longest} pixels a side")]);
        assert!(!stderr.contains("free space"));
    }
}

#[test]
fn a_device_is_refused_without_being_read() {
    Folder::new().fails("apply identity /dev/zero --out out.png --path cpu", &["/dev/zero", "a device"]);
}
