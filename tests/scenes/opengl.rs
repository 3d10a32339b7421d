//! Drawing through OpenGL, against the same commands through Vulkan.

use scumble_model::{DepthCurve, Frame, Network, Pixels, score, testing};

use crate::{
    STAGE,
    support::{Folder, Output, assert_says},
};

/// Shadows, holes, glass, a mirrored object and a ray-marched floor, each of which treats depth in its own way.
const OBJECTS: &str = "march = 'floor.wgsl'
object = [
    { shape = 'plane', size = 2.5, rotation = [80, 0, 10], position = [0, 0.5, -1] },
    { shape = 'sphere', position = [-0.8, 0.5, 0.5], scale = [-1, 1, 1], repeat = { count = 2, step = [1.6, 0, 0] } },
    { shape = 'box', position = [0, -0.9, 1], rotation = [20, 30, 0], material.texture = 'holes.png' },
    { shape = 'cone', position = [0, 1, 1], material.colour = [1, 0, 0, 0.5] },
]
";

const FLOOR: &str = "fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample {
    return SceneSample(vec3(0.2, 0.5, 0.3), max((-1.5 - origin.y) / direction.y, 0.0));
}";

fn stage() -> Folder {
    let folder = Folder::new();
    folder.link("fog.json", "data/graphs/fog.json");
    folder.write("floor.wgsl", FLOOR);
    folder.save("holes.png", &Frame::from_fn(64, 64, |x, _| [255, 200, 0, if x < 32 { 255 } else { 0 }]));
    folder.write("scene.toml", format!("{STAGE}{OBJECTS}"));
    folder
}

/// Runs a command on one backend, whose name replaces `BACKEND` in it.
#[track_caller]
fn run_on(folder: &Folder, backend: &str, line: &str) -> Output {
    folder.exits(0, folder.command(&line.replace("BACKEND", backend)).env("WGPU_BACKEND", backend))
}

/// Checks that a command gives each of these pictures alike on both backends.
#[track_caller]
fn assert_alike(folder: &Folder, line: &str, pictures: &[&str]) {
    run_on(folder, "vulkan", line);
    run_on(folder, "gl", line);
    for name in pictures {
        let [vulkan, gl] = ["vulkan", "gl"].map(|backend| folder.picture(&name.replace("BACKEND", backend)));
        let psnr = score::psnr(&vulkan, &gl);
        println!("{psnr:.1} dB for {name} of {line}");
        assert!(psnr > 35.0, "{psnr} dB for {name} of {line}");
    }
}

#[test]
fn a_scene_its_depth_and_its_chain_are_drawn_alike() {
    let folder = stage();
    let timed = run_on(&folder, "gl", "render scene.toml --size 8x8 --times --out timed.png");
    assert_says(&timed.stdout, &["(Gl)", "  shadows\n", "  depth sample 4\n"]);

    let render = "render scene.toml --size 96x64 --out BACKEND.png";
    assert_alike(&folder, &format!("{render} --normals"), &["BACKEND.png", "BACKEND.depth.png", "BACKEND.guide.png"]);
    folder.write("scene.toml", format!("{STAGE}{OBJECTS}post = [{{ graph = 'fog.json' }}]"));
    assert_alike(&folder, &format!("{render} --style depth"), &["BACKEND.png"]);
    assert_alike(&folder, &format!("{render} --style ink"), &["BACKEND.png"]);
}

#[test]
fn pairs_and_every_path_of_a_look_with_depth_are_drawn_alike() {
    let folder = stage();
    let pair = ["BACKEND/before/val/001.png", "BACKEND/before/val/001.depth.png", "BACKEND/after/val/001.png"];
    assert_alike(&folder, "pairs scene.toml --look fog.json --count 2 --size 96x64 --out BACKEND", &pair);

    let mut style = testing::style(Network::classic().with_depth(Some(DepthCurve::Log)), 1);
    style.notes.half_precision = false;
    folder.write("look/style.json", style.to_json());
    // Sixteen bits go to and from the device as 32-bit floats.
    let mut deep = testing::frame(48, 32, 0);
    deep.pixels = Pixels::Sixteen(
        (0..deep.area()).map(|index| deep.pixels.eight(index).map(|value| 257 * u16::from(value))).collect(),
    );
    folder.save("deep.png", &deep);
    for path in ["fused", "ping-pong", "fragment"] {
        for picture in ["vulkan/before/val/001.png", "deep.png"] {
            assert_alike(&folder, &format!("apply look {picture} --path {path} --out BACKEND.png"), &["BACKEND.png"]);
        }
    }
}
