//! Masks and fades on the command line.

use scumble_model::{Frame, Pixels};

use crate::support::{Folder, assert_says, assert_within, opaque};

const SIZE: [usize; 2] = [33, 8];

/// A folder with `in.png`, and what `ink` and `toon` make of it.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.save("in.png", &opaque(SIZE, 1));
    for style in ["ink", "toon"] {
        folder.run(&format!("apply {style} in.png --out {style}.png"));
    }
    folder
}

/// From the first picture at the left to the second at the right, as far as `most`.
fn ramp_between(folder: &Folder, names: [&str; 2], most: f32) -> Pixels {
    let [from, to] = names.map(|name| folder.picture(name).pixels);
    from.alike((0..SIZE[0] * SIZE[1]).map(|index| {
        let share = most * f32::from(level(index % SIZE[0])) / 255.0;
        [0, 1, 2, 3].map(|c| from.unit(index)[c] + share * (to.unit(index)[c] - from.unit(index)[c]))
    }))
}

fn level(x: usize) -> u8 {
    (255 * x / (SIZE[0] - 1)) as u8
}

#[test]
fn a_mask_sets_the_strength_however_it_was_saved() {
    let folder = folder();
    let [width, height] = SIZE.map(|side| side as u32);
    image::GrayImage::from_fn(width, height, |x, _| [level(x as usize)].into()).save(folder.path("grey.png")).unwrap();
    folder.save("layer.png", &Frame::from_fn(SIZE[0], SIZE[1], |x, _| [255, 255, 255, level(x)]));
    let float = |x: u32, _| [f32::from(level(x as usize)) / 255.0; 3].into();
    image::Rgb32FImage::from_fn(width, height, float).save(folder.path("float.exr")).unwrap();
    let expected = ramp_between(&folder, ["in.png", "ink.png"], 0.8);
    for (mask, path) in [("grey.png", "cpu"), ("layer.png", "cpu"), ("float.exr", "cpu"), ("grey.png", "fragment")] {
        folder.run(&format!("apply ink in.png --mask {mask} --strength 0.8 --path {path} --out out.png"));
        assert_within(1.5, &folder.picture("out.png").pixels, &expected, mask);
    }
}

#[test]
fn two_looks_fade_as_a_blend_of_their_results() {
    let folder = folder();
    folder.save("mask.png", &Frame::from_fn(SIZE[0], SIZE[1], |x, _| [level(x), level(x), level(x), 255]));
    folder.run("apply toon in.png --fade-from ink --mask mask.png --out out.png");
    assert_within(
        1.5,
        &folder.picture("out.png").pixels,
        &ramp_between(&folder, ["ink.png", "toon.png"], 1.0),
        "a fade",
    );
    folder.run("apply toon in.png --fade-from ink --strength 0 --out out.png");
    assert!(folder.picture("out.png") == folder.picture("ink.png"));
}

#[test]
fn a_wrong_mask_is_named() {
    let folder = folder();
    folder.save("small.png", &opaque([5, 4], 0));
    folder.fails("apply ink in.png --mask small.png --out out.png", &["in.png", "small.png is 5x4", "33x8"]);
    folder.fails("apply ink in.png --mask gone.png --out out.png", &["gone.png"]);
    folder.fails("apply ink in.png --mask toon.png --out toon.png", &["is an input"]);
    assert!(!folder.path("out.png").exists());
    folder.save("strokes.png", &Frame::from_fn(SIZE[0], SIZE[1], |x, _| [0, 0, 0, level(x)]));
    assert_says(&folder.run("apply ink in.png --mask strokes.png --out out.png").stderr, &["paint white"]);
}
