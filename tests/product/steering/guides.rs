//! Guides on the command line.

use image::{Rgba, Rgba32FImage};
use scumble_model::{Controls, Extras, Frame, Network, Pixels, reference, testing};

use crate::support::{Folder, assert_says, assert_within, map, opaque};

/// A folder with the style `look` and `in.png`. Gives a guide whose fourth channel is often 0, and the right result.
fn folder() -> (Folder, Frame, Pixels) {
    let folder = Folder::new();
    let style = folder.style("look", Network::classic().with_guide(4).unwrap());
    let frame = opaque([33, 8], 1);
    folder.save("in.png", &frame);
    let guide = map(&testing::guide(&frame), |[x, y, z, w]| [x, y, z, if w < 128 { 0 } else { w }]);
    let mut extras = Extras::default();
    extras.guide = Some(&guide);
    let expected = reference::apply_with(&style, &frame, Controls::default(), extras);
    (folder, guide, expected)
}

fn save_floats(folder: &Folder, name: &str, guide: &Frame, stored: impl Fn(f32) -> f32) {
    let pixel = |x: u32, y: u32| {
        let [first, second, third, fourth] = guide.pixels.unit(y as usize * guide.width + x as usize);
        Rgba([stored(first), stored(second), stored(third), fourth])
    };
    Rgba32FImage::from_fn(guide.width as u32, guide.height as u32, pixel).save(folder.path(name)).unwrap();
}

#[test]
fn a_guide_gives_the_same_result_however_it_was_saved() {
    let (folder, guide, expected) = folder();
    folder.save("IN.Guide.png", &guide);
    folder.save(
        "deep.png",
        &guide.with_pixels(Pixels::Sixteen(vec![]).alike((0..guide.area()).map(|index| guide.pixels.unit(index)))),
    );
    save_floats(&folder, "unit.exr", &guide, |value| value);
    save_floats(&folder, "signed.exr", &guide, |value| 2.0 * value - 1.0);
    for flags in ["", "--path fragment", "--guide deep.png", "--guide unit.exr", "--guide signed.exr"] {
        let stderr = folder.run(&format!("apply look in.png {flags} --out out.png")).stderr;
        assert_within(1.0, &folder.picture("out.png").pixels, &expected, flags);
        assert_eq!(stderr.contains("-1..1 is taken as 0..1"), flags.contains("signed"), "{stderr}");
    }
    assert_eq!(
        folder.json("eval look --input in.png --target out.png")["psnr"].as_f64().map(|it| it > 60.0),
        Some(true)
    );
}

#[test]
fn guides_in_a_folder_are_not_taken_for_pictures() {
    let (folder, guide, expected) = folder();
    for name in ["1", "2", "3"] {
        folder.write(&format!("shots/{name}.png"), folder.bytes("in.png"));
        folder.save(&format!("shots/{name}.guide.png"), &guide);
    }
    folder.save("shots/4.guide.png", &guide);
    let output = folder.run("apply look shots --out styled");
    assert_says(&output.stdout, &["3 pictures"]);
    assert_says(&output.stderr, &["4.guide.png is left out"]);
    assert_within(1.0, &folder.picture("styled/2.png").pixels, &expected, "a picture in a folder");
    assert_eq!(folder.json("eval look --sequence shots")["flicker"], 0.0);
    assert!(!folder.run("eval ink --sequence shots").stderr.contains("breaks the run"));
    for stray in ["7", "cover"] {
        folder.write(&format!("shots/{stray}.png"), folder.bytes("in.png"));
        assert_says(&folder.run("eval ink --sequence shots").stderr, &[&format!("{stray}.png breaks the run")]);
    }
}

#[test]
fn a_missing_or_wrong_guide_is_named() {
    let (folder, guide, _) = folder();
    folder.fails("apply look in.png --out out.png", &["in.guide.png", "--guide FILE"]);
    folder.fails("apply ink in.png --fade-from look --out out.png", &["in.guide.png"]);
    folder.fails("eval look --input in.png --target in.png", &["in.guide.png"]);
    folder.fails("bake look --to mpv --out look.glsl", &["video has none"]);
    save_floats(&folder, "ids.exr", &guide, |_| 17.0);
    folder.fails("apply look in.png --guide ids.exr --out out.png", &["ids.exr holds 17", "0..1"]);
    folder.save("in.guide.png", &opaque([5, 4], 0));
    for flags in ["", "--guide in.guide.png"] {
        folder.fails(&format!("apply look in.png {flags} --out out.png"), &["in.guide.png is 5x4", "33x8"]);
    }
    folder.fails("apply look in.png --out in.guide.png", &["is an input"]);
    assert!(!folder.path("out.png").exists());
    assert_says(&folder.run("apply ink in.png --guide gone.png --out out.png").stderr, &["--guide is ignored"]);
}
