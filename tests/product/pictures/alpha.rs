//! The rule for alpha.

use scumble_model::{Frame, Network};
use scumble_pictures::codecs;

use super::assert_first_pixel;
use crate::support::{Folder, assert_says, assert_within, map, opaque, tint};

const SIZE: [usize; 2] = [48, 32];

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

/// A picture of which a rectangle is visible, with `hidden`'s colours round it.
fn sprite(hidden: &Frame) -> Frame {
    let visible = opaque(SIZE, 0);
    Frame::from_fn(SIZE[0], SIZE[1], |x, y| {
        let index = y * SIZE[0] + x;
        let [red, green, blue, _] = hidden.pixels.eight(index);
        if (8..40).contains(&x) && (6..26).contains(&y) { visible.pixels.eight(index) } else { [red, green, blue, 0] }
    })
}

fn filled(colour: [u8; 4]) -> Frame {
    Frame::from_fn(SIZE[0], SIZE[1], |_, _| colour)
}

#[test]
fn colour_under_alpha_0_is_in_no_output() {
    let folder = Folder::new();
    folder.style("look", Network::classic());
    folder.save("black.png", &sprite(&filled([0; 4])));
    folder.save("other.webp", &sprite(&opaque(SIZE, 7)));
    for extension in ["png", "jpg", "exr"] {
        folder.run(&format!("apply look black.png --out one.{extension} --path cpu"));
        folder.run(&format!("apply look other.webp --out two.{extension} --path cpu"));
        assert!(folder.bytes(&format!("one.{extension}")) == folder.bytes(&format!("two.{extension}")), "{extension}");
    }
    folder.save("sprite.jpg", &Frame::from_fn(32, 16, |x, _| [200, 0, 0, if x < 16 { 0 } else { 255 }]));
    assert_first_pixel(&folder.picture("sprite.jpg"), [255; 4], "the ground of a JPEG");
}

#[test]
fn colour_under_alpha_0_is_not_learned_from_an_input_whose_target_was_flattened() {
    let folder = Folder::new();
    let flattened = map(&tint(&sprite(&filled([0; 4]))), |pixel| if pixel[3] == 0 { [255; 4] } else { pixel });
    folder.save("after.png", &flattened);
    let learned = [filled([0; 4]), opaque(SIZE, 7)].map(|hidden| {
        folder.save("before.png", &sprite(&hidden));
        let line = "train --input before.png --target after.png --out look --steps 5 --preset classic --device cpu";
        assert_says(&folder.run(line).stderr, &["before.png is transparent where", "--ignore-alpha"]);
        folder.text("look/effect.wgsl")
    });
    assert!(learned[0] == learned[1]);
}

#[test]
fn a_screenshot_whose_alpha_is_zero_or_junk_trains_as_its_opaque_twin() {
    let folder = Folder::new();
    let clean = opaque(SIZE, 0);
    folder.save("after.png", &tint(&clean));
    let train = |before: &Frame, flags: &str| {
        folder.save("before.png", before);
        let line = "train --input before.png --target after.png --out look --steps 5 --preset classic --device cpu";
        let stderr = folder.run(&format!("{line} {flags}")).stderr;
        assert_eq!(stderr.contains("before.png has"), flags.is_empty() && !before.is_opaque(), "{stderr}");
        folder.text("look/effect.wgsl")
    };
    let expected = train(&clean, "");
    assert!(train(&map(&clean, |[r, g, b, _]| [r, g, b, 0]), "") == expected);
    assert!(train(&map(&clean, |[r, g, b, _]| [r, g, b, (r % 2) * 255]), "") == expected);
    assert!(train(&map(&clean, |[r, g, b, _]| [r, g, b, g | 1]), "--ignore-alpha") == expected);
}

#[test]
fn junk_in_an_inputs_alpha_leaves_a_partly_painted_target_as_it_is() {
    let folder = Folder::new();
    folder.save("after.png", &sprite(&filled([0; 4])));
    for junk in [0, 255] {
        folder.save("before.png", &map(&opaque(SIZE, 0), |[r, g, b, _]| [r, g, b, (r % 2) * junk]));
        for flag in ["", "--ignore-alpha"] {
            let scores = folder.json(&format!("eval identity --input before.png --target after.png {flag}"));
            assert_eq!(scores["psnr"], 100.0, "{junk} {flag}");
        }
    }
}

#[test]
fn different_junk_in_both_alphas_is_ignored_when_asked() {
    let folder = Folder::new();
    let train = |junk: fn(u8) -> u8| {
        let before = opaque(SIZE, 0);
        folder.save("before.png", &map(&before, |[r, g, b, _]| [r, g, b, junk(g)]));
        folder.save("after.png", &map(&tint(&before), |[r, g, b, _]| [r, g, b, junk(r)]));
        folder.run("train --input before.png --target after.png --out look --steps 5 --device cpu --ignore-alpha");
        folder.text("look/effect.wgsl")
    };
    assert!(train(|level| level | 1) == train(|_| 255));
}

#[test]
fn an_empty_frame_stays_empty() {
    let folder = Folder::new();
    folder.save("a.png", &filled([255, 255, 255, 0]));
    assert_eq!(folder.run("apply identity a.png --out out.png --path cpu").stderr, "");
    assert_eq!(folder.picture("out.png"), filled([0; 4]));
}

#[test]
fn a_texture_keeps_what_is_under_alpha_0() {
    let folder = Folder::new();
    let packed = sprite(&opaque(SIZE, 7));
    folder.save("a.png", &packed);
    assert_within(0.0, &codecs::read_texture(&folder.path("a.png")).unwrap().pixels, &packed.pixels, "a texture");
}

/// A 32-bit TGA of two pixels, each blue first, with an extension area if it is given an attributes type.
fn tga(alpha_bits: u8, pixels: [[u8; 4]; 2], attributes_type: Option<u8>) -> Vec<u8> {
    let mut bytes = vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, 0x20 | alpha_bits];
    bytes.extend(pixels.as_flattened());
    if let Some(attributes_type) = attributes_type {
        let offset = bytes.len() as u32;
        bytes.extend(495_u16.to_le_bytes());
        bytes.extend([0; 492]);
        bytes.push(attributes_type);
        bytes.extend(offset.to_le_bytes());
        bytes.extend(b"\0\0\0\0TRUEVISION-XFILE.\0");
    }
    bytes
}

#[test]
fn a_tgas_fourth_byte_is_what_the_file_says() {
    let folder = Folder::new();
    let half = [[0, 64, 128, 128], [9, 9, 9, 255]];
    for (bytes, expected, warns) in [
        (tga(0, [[0, 64, 128, 0]; 2], None), [128, 64, 0, 255], false),
        (tga(0, half, None), [128, 64, 0, 128], true),
        (tga(8, half, None), [128, 64, 0, 128], false),
        (tga(8, half, Some(1)), [128, 64, 0, 255], false),
        (tga(0, half, Some(3)), [128, 64, 0, 128], false),
        (tga(8, half, Some(4)), [255, 128, 0, 128], false),
    ] {
        folder.write("a.tga", bytes);
        let stderr = folder.run("apply identity a.tga --out out.png --path cpu").stderr;
        assert_first_pixel(&folder.picture("out.png"), expected, "a TGA");
        assert_eq!(stderr.contains("--ignore-alpha"), warns, "{stderr}");
    }
}
