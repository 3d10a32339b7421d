//! The rule for colour. The expected values come from the colour spaces' published matrices and curves.

use std::fs::File;

use image::{
    DynamicImage, ImageEncoder, Rgb, RgbImage,
    codecs::{jpeg::JpegEncoder, png::PngEncoder, tiff::TiffEncoder, webp::WebPEncoder},
};
use moxcms::ColorProfile;
use png::chunk::{self, ChunkType};
use scumble_pictures::codecs;

use super::{assert_first_pixel, tiff::convert};
use crate::support::{Folder, assert_says, assert_within, opaque};

const GREEN: [u8; 3] = [110, 170, 80];

/// What [`GREEN`] in each space is in sRGB.
const ADOBE_GREEN: [u8; 4] = [67, 171, 71, 255];
const P3_GREEN: [u8; 4] = [89, 172, 65, 255];

fn green() -> DynamicImage {
    RgbImage::from_pixel(16, 16, Rgb(GREEN)).into()
}

fn save_with_profile(folder: &Folder, name: &str, picture: &DynamicImage, profile: Vec<u8>) {
    fn write(picture: &DynamicImage, mut encoder: impl ImageEncoder, profile: Vec<u8>) {
        encoder.set_icc_profile(profile).unwrap();
        picture.write_with_encoder(encoder).unwrap();
    }
    let file = File::create(folder.path(name)).unwrap();
    match name.rsplit_once('.').unwrap().1 {
        "png" => write(picture, PngEncoder::new(file), profile),
        "jpg" => write(picture, JpegEncoder::new_with_quality(file, 100), profile),
        "webp" => write(picture, WebPEncoder::new_lossless(file), profile),
        _ => write(picture, TiffEncoder::new(file), profile),
    }
}

/// A PNG of one pixel, with these chunks before it.
fn save_with_chunks(folder: &Folder, colour: [u8; 3], chunks: &[(ChunkType, Vec<u8>)]) {
    let mut encoder = png::Encoder::new(File::create(folder.path("a.png")).unwrap(), 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    for (name, data) in chunks {
        writer.write_chunk(*name, data).unwrap();
    }
    writer.write_image_data(&colour).unwrap();
}

/// Numbers as `gAMA` and `cHRM` store them.
fn fixed_point(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| ((number * 1e5).round() as u32).to_be_bytes()).collect()
}

#[test]
fn a_profile_is_converted_in_every_format_that_has_one() {
    let folder = Folder::new();
    let adobe = ColorProfile::new_adobe_rgb().encode().unwrap();
    for name in ["a.png", "a.jpg", "a.webp", "a.tiff"] {
        save_with_profile(&folder, name, &green(), adobe.clone());
        assert_eq!(folder.run(&format!("apply identity {name} --out out.png --path cpu")).stderr, "");
        let found = folder.picture("out.png").pixels.eight(0);
        // JPEG is a step off, which the conversion makes three.
        let bound = if name == "a.jpg" { 4 } else { 1 };
        assert!(found.iter().zip(ADOBE_GREEN).all(|(a, b)| a.abs_diff(b) <= bound), "{name}: {found:?}");
    }
    let sixteen_bits = green().into_rgb16().into();
    save_with_profile(&folder, "a.png", &sixteen_bits, ColorProfile::new_display_p3().encode().unwrap());
    assert_first_pixel(&folder.picture("a.png"), P3_GREEN, "Display P3");
    assert_first_pixel(&codecs::read_texture(&folder.path("a.png")).unwrap(), [110, 170, 80, 255], "a texture");

    let grey = image::GrayImage::from_pixel(1, 1, [55].into()).into();
    save_with_profile(&folder, "a.png", &grey, ColorProfile::new_gray_with_gamma(1.0).encode().unwrap());
    assert_first_pixel(&folder.picture("a.png"), [128, 128, 128, 255], "linear grey");
}

#[test]
fn a_tiffs_chromaticities_are_converted() {
    let folder = Folder::new();
    let arguments = "-size 2x2 xc:rgb(110,170,80) -type truecolor -white-point 0.3127,0.329 \
        -red-primary 0.68,0.32 -green-primary 0.265,0.69 -blue-primary 0.15,0.06 -depth 8 a.tiff";
    convert(&folder, arguments);
    assert_first_pixel(&folder.picture("a.tiff"), P3_GREEN, "Display P3");
}

#[test]
fn videos_gamma_is_srgbs_whatever_the_primaries() {
    let folder = Folder::new();
    let bt2020 = fixed_point(&[0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046]);
    save_with_chunks(&folder, [128; 3], &[(chunk::gAMA, fixed_point(&[1.0 / 1.961])), (chunk::cHRM, bt2020)]);
    assert_first_pixel(&folder.picture("a.png"), [128, 128, 128, 255], "grey");
}

#[test]
fn an_srgb_profile_changes_no_value() {
    let folder = Folder::new();
    let frame = opaque([32, 32], 0);
    folder.save("plain.png", &frame);
    let picture = image::open(folder.path("plain.png")).unwrap();
    save_with_profile(&folder, "a.png", &picture, ColorProfile::new_srgb().encode().unwrap());
    assert_within(0.0, &folder.picture("a.png").pixels, &frame.pixels, "sRGB");
}

#[test]
fn a_profile_is_not_taken_for_the_look() {
    let folder = Folder::new();
    save_with_profile(&folder, "before.png", &green(), ColorProfile::new_adobe_rgb().encode().unwrap());
    folder.save("after.png", &scumble_model::Frame::from_fn(16, 16, |_, _| ADOBE_GREEN));
    assert!(folder.json("eval identity --input before.png --target after.png")["psnr"].as_f64().unwrap() > 48.0);
}

#[test]
fn a_profile_that_cannot_be_applied_gets_a_warning() {
    let folder = Folder::new();
    for profile in [b"not a profile".to_vec(), ColorProfile::new_gray_with_gamma(1.0).encode().unwrap()] {
        save_with_profile(&folder, "a.webp", &green(), profile);
        let stderr = folder.run("apply identity a.webp --out out.png --path cpu").stderr;
        assert_says(&stderr, &["warning: a.webp has a colour profile"]);
        assert_first_pixel(&folder.picture("out.png"), [110, 170, 80, 255], "the picture");
    }
}

#[test]
fn a_pngs_gamma_primaries_and_code_points_are_converted() {
    let folder = Folder::new();
    let gamma = |display_gamma: f32| (chunk::gAMA, fixed_point(&[1.0 / display_gamma]));
    let srgb_primaries = (chunk::cHRM, fixed_point(&[0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06]));
    let adobe_primaries = (chunk::cHRM, fixed_point(&[0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06]));
    for (what, colour, chunks, expected) in [
        ("linear", [55, 0, 255], vec![gamma(1.0)], [128, 0, 255, 255]),
        ("sRGB, as ImageMagick states it", [10, 20, 30], vec![gamma(2.2), srgb_primaries], [10, 20, 30, 255]),
        ("sRGB before gamma", [55, 0, 255], vec![gamma(1.0), (chunk::sRGB, vec![0])], [55, 0, 255, 255]),
        ("a frame of video", [10, 20, 30], vec![(chunk::cICP, vec![1, 1, 0, 1]), gamma(1.961)], [10, 20, 30, 255]),
        ("unspecified", [55, 0, 255], vec![(chunk::cICP, vec![2, 2, 0, 1]), gamma(1.0)], [128, 0, 255, 255]),
        ("Adobe RGB", GREEN, vec![gamma(2.2), adobe_primaries], ADOBE_GREEN),
        ("Display P3", GREEN, vec![(chunk::cICP, vec![12, 13, 0, 1])], P3_GREEN),
    ] {
        save_with_chunks(&folder, colour, &chunks);
        assert_first_pixel(&folder.picture("a.png"), expected, what);
    }

    // This signal is 45.5 nits in PQ, which is 0.226 of reference white.
    save_with_chunks(&folder, [110; 3], &[(chunk::cICP, vec![9, 16, 0, 1])]);
    assert_says(&folder.run("apply identity a.png --out out.png --path cpu").stderr, &["a.png is HDR"]);
    assert_first_pixel(&folder.picture("out.png"), [131, 131, 131, 255], "PQ");
}
