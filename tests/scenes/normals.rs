//! A scene's normals, written as a guide and read by its looks.

use scumble_model::{Frame, Network};

use crate::{
    STAGE, WALL, colour,
    support::{Folder, assert_says, assert_within, opaque},
};

/// A ball of radius 1.5 at the origin, as a mesh and ray-marched.
const BALLS: [&str; 2] = ["[[object]]\nshape = 'sphere'\nsize = 3\n", "march = 'ball.wgsl'\n"];
const BALL: &str = "fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample {
    let nearest = -dot(origin, direction);
    let square = nearest * nearest - dot(origin, origin) + 2.25;
    return SceneSample(vec3(0.5), select(0.0, nearest - sqrt(abs(square)), square > 0.0));
}";

fn normals(folder: &Folder, scene: &str) -> Frame {
    folder.write("scene.toml", scene);
    folder.run("render scene.toml --size 64x64 --normals --out out.png");
    folder.picture("out.guide.png")
}

#[test]
fn normals_are_in_the_cameras_space_from_any_side() {
    let folder = Folder::new();
    folder.write("ball.wgsl", BALL);
    for (ball, position) in BALLS.into_iter().flat_map(|ball| [(ball, "[0, 0, 5]"), (ball, "[-4, 3, 0]")]) {
        let guide = normals(&folder, &(STAGE.replace("[0, 0, 5]", position) + ball));
        // The ray through (1, 0) meets the ball where its normal is (0.5, 0, 0.87).
        for (x, y, wanted) in [(0.0, 0.0, [128, 128, 255]), (1.0, 0.0, [192, 128, 238]), (0.0, 1.0, [128, 192, 238])] {
            let found = colour(&guide, x, y);
            assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 6), "{ball} from {position}: {found:?}");
        }
        assert_eq!(guide.pixels.eight(0), [0, 0, 0, 255]);
    }
}

#[test]
fn holes_and_glass_have_no_normals() {
    let folder = Folder::new();
    folder.save("holes.png", &Frame::from_fn(64, 64, |x, _| [255, 200, 0, if x < 32 { 255 } else { 0 }]));
    let holed = normals(&folder, &format!("{STAGE}{WALL}material.texture = 'holes.png'"));
    assert_eq!([colour(&holed, -1.25, 0.0)[2], colour(&holed, -0.75, 0.0)[2]], [255, 0]);
    let glass = normals(&folder, &format!("{STAGE}{WALL}material.colour = [1, 0, 0, 0.5]"));
    assert_eq!(colour(&glass, 0.0, 0.0), [0; 3]);
}

#[test]
fn a_guided_look_reads_the_normals_or_the_picture_that_it_is_given() {
    let folder = Folder::new();
    folder.style("look", Network::classic().with_guide(4).unwrap());
    folder.save("map.png", &opaque([64, 64], 1));
    let scene = format!("{STAGE}{}", BALLS[0]);
    normals(&folder, &scene);
    folder.write("keyed.toml", format!("{scene}[[post]]\nstyle = 'look'\nguide = 'map.png'"));
    for (render, apply) in [
        ("scene.toml --style look", "look"),
        ("scene.toml --style ink --fade-from look --strength 0.3", "ink --fade-from look --strength 0.3"),
        ("scene.toml --style look --guide map.png", "look --guide map.png"),
        ("keyed.toml", "look --guide map.png"),
    ] {
        folder.run(&format!("render {render} --size 64x64 --out drawn.png"));
        folder.run(&format!("apply {apply} out.png --path cpu --out applied.png"));
        assert_within(2.0, &folder.picture("drawn.png").pixels, &folder.picture("applied.png").pixels, render);
    }
}

#[test]
fn pairs_get_guides_only_when_asked_and_stale_ones_are_pointed_out() {
    let folder = Folder::new();
    folder.write("scene.toml", format!("{STAGE}{}", BALLS[0]));
    let pairs = "pairs scene.toml --count 2 --size 32x32 --out pairs";
    folder.run(pairs);
    assert!(!folder.path("pairs/before/val/001.guide.png").exists());
    folder.run(&format!("{pairs} --normals"));
    assert!(folder.picture("pairs/before/val/001.guide.png").pixels.eight(16 * 32 + 16)[2] > 200);
    assert_says(&folder.run(pairs).stderr, &["000.guide.png is from an earlier run"]);
}
