//! Scene files as people write them, and their mistakes.

use crate::{
    STAGE, draw, flat_graph,
    support::{Folder, assert_says, opaque},
};

#[test]
fn a_byte_order_mark_crlf_and_either_spelling_change_nothing() {
    let folder = Folder::new();
    let lines = "[[object]]\nshape = 'box'\nmaterial = { colour = [1, 0.2, 0] }\n";
    let clean = draw(&folder, lines);
    let text = format!("\u{feff}{STAGE}{lines}")
        .replace('\n', "\r\n")
        .replace("colour", "color")
        .replace("[1, 0.2, 0]", "'#F30'");
    folder.write("My Scene.TOML", text);
    folder.run("render My~Scene.TOML --size 64x64 --out other.png");
    assert_eq!(folder.picture("other.png").pixels, clean.pixels);
}

#[test]
fn every_mistake_names_its_place_and_its_cause() {
    let folder = Folder::new();
    folder.write("flat.json", flat_graph("UnlitOutput", [1.0; 3]));
    folder.write("screen.json", flat_graph("ScreenOutput", [1.0; 3]));
    let object = |lines: &str| format!("{STAGE}[[object]]\n{lines}");
    let material = |keys: &str| object(&format!("shape = 'box'\nmaterial = {{ {keys} }}"));
    for (text, words) in [
        (String::new(), &["version = 2"][..]),
        ("version = 3\nnew = 1".into(), &["version 3", "newer"]),
        ("version = 1\n[camera".into(), &["line 2"]),
        (object("shape = 'ball'"), &["line 6", "ball", "sphere"]),
        (object("shape = 'box'\npositon = 1"), &["line 7", "positon"]),
        (object("shape = 'box'\nposition = [0,5, 1, 2]"), &["line 7", "three numbers"]),
        (object("shape = 'box'\nscale = nan"), &["line 7"]),
        (object("shape = 'box'\nmaterial = 'oak'"), &["scene.toml:5", "oak"]),
        (object("shape = 'box'\nrepeat = { count = 4000000000 }"), &["at most 1000000"]),
        (object("size = 1"), &["scene.toml:5", "shape or a model"]),
        (object("model = \"models\\tree.glb\""), &["line 6", "backslash"]),
        (object("model = 'gone.glb'"), &["scene.toml:5", "gone.glb"]),
        (material("colour = [255, 128, 0]"), &["line 7", "0 to 1"]),
        (material("texture = 'gone.png'"), &["scene.toml:5", "gone.png"]),
        (material("graph = 'screen.json'"), &["screen.json", "[[post]]"]),
        (material("graph = 'flat.json', parameters = { tnit = 1 }"), &["tnit", "\"tint\""]),
        (material("graph = 'flat.json', parameters = { tint = [1, 2] }"), &["tint", "2 numbers"]),
        (format!("{STAGE}[[post]]\ngraph = 'flat.json'"), &["scene.toml:5", "ScreenOutput"]),
        (format!("{STAGE}[[post]]\nstyle = 'inky'"), &["scene.toml:5", "inky", "pencil"]),
        (format!("{STAGE}[[post]]\nstyle = 'ink'\nscale = 9"), &["line 7", "0.5 to 8"]),
        (format!("{STAGE}[[post]]\nstyle = 'identity'\nscale = 'auto'"), &["scene.toml:5", "height"]),
        (format!("{STAGE}[[post]]\nstyle = 'ink'\nmask = 'gone.png'"), &["scene.toml:5", "gone.png"]),
        (format!("{STAGE}[[post]]\nstyle = 'ink'\nloop = 2"), &["scene.toml:5", "keys"]),
        (format!("{STAGE}[[post]]\ngraph = 'screen.json'\nboil = 2"), &["scene.toml:5", "either a graph"]),
        ("version = 1\ncamera.keys = [{ time = 1 }, { time = 1 }]".into(), &["two camera keys"]),
    ] {
        folder.write("scene.toml", text);
        folder.fails("render scene.toml --out out.png", &[&["scene.toml"], words].concat());
    }
    folder.fails("render flat.json --out out.png", &["flat.json", ".toml"]);
    assert!(!folder.path("out.png").exists());
}

#[test]
fn a_ray_marched_scenes_errors_point_into_its_own_files() {
    let folder = Folder::new();
    let scene = "fn scene(o: vec3f, d: vec3f, t: f32) -> SceneSample { return SceneSample(COLOUR, 1.0); }";
    folder.write("part.wgsl", "\nconst COLOUR = nothing;");
    for (text, words) in [
        (format!("#include \"part.wgsl\"\n{scene}"), &["part.wgsl:2", "nothing"][..]),
        ("fn main() {}".into(), &["mine.wgsl", "fn scene(origin"]),
        (format!("@group(3) @binding(0) var<uniform> COLOUR: vec3f;\n{scene}"), &["mine.wgsl", "can't run"]),
    ] {
        folder.write("mine.wgsl", text);
        folder.fails("render mine.wgsl --out out.png", words);
    }
}

#[test]
fn a_scenes_own_texture_is_never_overwritten() {
    let folder = Folder::new();
    folder.save("wood.png", &opaque([4, 4], 0));
    folder.write("scene.toml", format!("{STAGE}[[object]]\nshape = 'box'\nmaterial.texture = 'wood.png'"));
    folder.fails("render scene.toml --out wood.png", &["is an input"]);
}

#[test]
fn without_a_display_the_demo_points_to_render() {
    let folder = Folder::new();
    let output = folder.exits(1, folder.command("demo").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    assert_says(&output.stderr, &["no display", "scumble render"]);
}
