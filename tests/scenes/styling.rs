//! What a scene can do with a look over time and across the frame.

use scumble_model::{Frame, Rect, score, testing};

use crate::{
    STAGE, draw, flat_graph,
    support::{Folder, assert_says, assert_within, shrunk},
};

const BALL: &str = "[[object]]\nshape = 'sphere'\nsize = 3\n";

#[test]
fn a_keyed_pass_fades_from_one_look_to_another_within_its_mask() {
    let folder = Folder::new();
    for (name, layers) in [("first", "4:3x3"), ("second", "8,4:3x3")] {
        folder.style(name, layers.parse().unwrap());
    }
    folder.save("mask.png", &Frame::from_fn(64, 64, |x, _| [4 * x as u8, 4 * x as u8, 4 * x as u8, 255]));
    folder.save("plain.png", &draw(&folder, BALL));
    let pass = "[[post]]\nstyle = 'second'\nfade_from = 'first'\nmask = 'mask.png'\nscale = 2\nstrength = 0.8\n\
                keys = [{ time = 1, strength = 0 }, { time = 3, strength = 1 }]\n";
    folder.write("scene.toml", format!("{STAGE}{BALL}{pass}"));
    folder.run("render scene.toml --size 64x64 --frames 3 --fps 0.5 --out frames");
    for (frame, strength) in [0.0, 0.4, 0.8].into_iter().enumerate() {
        let flags = format!("--fade-from first --mask mask.png --scale 2 --strength {strength}");
        folder.run(&format!("apply second plain.png {flags} --path cpu --out expected.png"));
        let [found, expected] =
            [&format!("frames/frame-000{frame}.png"), "expected.png"].map(|name| folder.picture(name));
        assert_within(2.0, &found.pixels, &expected.pixels, &format!("frame {frame}"));
    }
}

#[test]
fn marks_follow_the_camera_and_boil() {
    let folder = Folder::new();
    folder.style("cells", testing::cell_network(4));
    folder.write("flat.json", flat_graph("UnlitOutput", [0.3; 3]));
    // The frame is 4 units high at the target, so the picture moves 3 pixels to the left in each.
    let camera = "[camera]\nfov = 43.602819\nkeys = [\n\
                  { time = 0, position = [0, 0, 5], target = [0, 0, 0] },\n\
                  { time = 16, position = [3, 0, 5], target = [3, 0, 0] }]\n";
    let wall = "[[object]]\nshape = 'box'\nsize = [40, 40, 1]\nmaterial.graph = 'flat.json'\n";
    folder.write("scene.toml", format!("version = 2\n{camera}{wall}"));
    let middles = |flags: &str, step: usize| {
        folder.run(&format!("render scene.toml --style cells --size 64x64 --frames 3 --fps 1 --out frames {flags}"));
        [0, 1, 2].map(|index| {
            let part = Rect { x: 24 - step * index, y: 16, width: 24, height: 24 };
            folder.picture(&format!("frames/frame-000{index}.png")).crop(part).pixels
        })
    };
    let [first, second, third] = middles("--marks-follow", 3);
    assert_within(2.0, &first, &second, "the second frame");
    assert_within(2.0, &first, &third, "the third frame");
    let [first, second, third] = middles("--boil 0.5", 0);
    assert!(first == second && testing::largest_difference(&second, &third) > 10.0);
}

#[test]
fn a_scene_with_an_auto_scale_looks_the_same_at_twice_the_size() {
    let folder = Folder::new();
    folder.link("data", "data");
    let render = |size: &str, flags: &str| {
        let output = folder.run(&format!("render data/scenes/harbour.toml --size {size} --out out.png {flags}"));
        (folder.picture("out.png"), output.stderr)
    };
    let (truth, _) = render("256x256", "--style toon");
    let likeness = |flags| score::psnr(&shrunk(&render("512x512", flags).0, 2), &truth);
    let [unscaled, scaled] = ["--style toon", "--style toon --scale auto"].map(likeness);
    assert!(scaled > unscaled + 2.0, "{scaled:.1} dB against {unscaled:.1}");
    assert_says(&render("8x8", "--scale 2").1, &["for --style"]);
}

#[test]
fn a_scene_of_version_2_draws_as_it_did() {
    let folder = Folder::new();
    folder.link("kept", "tests/formats");
    folder.run("render kept/v2/scene.toml --size 96x64 --time 1.5 --out out.png");
    assert!(score::psnr(&folder.picture("out.png"), &folder.picture("kept/v2/scene.png")) > 38.0);
}
