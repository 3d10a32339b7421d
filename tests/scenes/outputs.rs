//! What `render` and `pairs` refuse to write, and the command that `pairs` prints.

use std::{
    ffi::OsStr,
    fs,
    os::unix::{ffi::OsStrExt, fs::symlink},
    process::Command,
};

use scumble_model::Network;
use serde_json::json;

use crate::{
    STAGE, WALL, flat_graph,
    quad::Quad,
    support::{Folder, assert_says, opaque},
};

/// Writes a scene that reads one file of every kind, and gives their names.
fn scene_of_every_kind(folder: &Folder) -> [&'static str; 12] {
    for picture in ["model.png", "wall.png", "graph.png"] {
        folder.save(picture, &opaque([2, 2], 0));
    }
    let mut quad = Quad::new();
    quad.material()["normalTexture"] = quad.texture("model.png", json!({}));
    quad.save(folder);
    let nodes = json!([
        {"id": 1, "kind": "TextureSample", "text": "graph.png"},
        {"id": 2, "kind": "UnlitOutput", "inputs": [{"socket": "Color", "from": 1}]},
    ]);
    folder.write("material.json", json!({"version": 1, "nodes": nodes}).to_string());
    folder.write("screen.json", flat_graph("ScreenOutput", [1.0; 3]));
    folder.write("march.wgsl", "#include \"part.wgsl\"");
    folder.write("part.wgsl", "fn scene(o: vec3f, d: vec3f, t: f32) -> SceneSample { return SceneSample(d, 0.0); }");
    folder.style("look", Network::classic());
    let objects = format!("{WALL}material.texture = 'wall.png'\n{WALL}material.graph = 'material.json'\n");
    let post = "post = [{ style = 'look' }, { graph = 'screen.json' }]";
    folder
        .write("scene.toml", format!("{STAGE}march = 'march.wgsl'\n{post}\n{objects}[[object]]\nmodel = 'quad.gltf'"));
    folder.write("given.json", flat_graph("ScreenOutput", [0.5; 3]));
    [
        "scene.toml",
        "quad.gltf",
        "quad.bin",
        "model.png",
        "wall.png",
        "material.json",
        "graph.png",
        "screen.json",
        "march.wgsl",
        "part.wgsl",
        "look/style.json",
        "given.json",
    ]
}

/// Checks that a command is refused before it opens an adapter, while one of its outputs is a link to `target`.
#[track_caller]
fn assert_refused_first(folder: &Folder, line: &str, output: &str, target: &str, cause: &str) {
    let link = folder.path(output);
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    symlink(folder.path(target), &link).unwrap();
    let refusal = folder.exits(1, folder.command(line).env("WGPU_ADAPTER_NAME", "no such adapter"));
    assert_says(&refusal.stderr, &[output, cause, "--out"]);
    fs::remove_file(link).unwrap();
}

const RENDER: &str = "render scene.toml --frames 3 --out out";
const PAIRS: &str = "pairs scene.toml --look given.json --count 3 --force --out out";

#[test]
fn no_output_replaces_anything_that_the_scene_read() {
    let folder = Folder::new();
    for input in scene_of_every_kind(&folder) {
        for output in ["out/before/train/002.png", "out/before/train/002.depth.png", "out/after/val/001.png"] {
            assert_refused_first(&folder, PAIRS, output, input, "is an input");
        }
        if input != "given.json" {
            assert_refused_first(&folder, RENDER, "out/frame-0002.png", input, "is an input");
            assert_refused_first(&folder, RENDER, "out/frame-0002.depth.png", input, "is an input");
        }
    }
    folder.style("other", Network::classic());
    let styled = "render scene.toml --style other --out styled.png";
    assert_refused_first(&folder, styled, "styled.png", "other/style.json", "is an input");
}

#[test]
fn no_output_replaces_another() {
    let folder = Folder::new();
    scene_of_every_kind(&folder);
    assert_refused_first(&folder, "render scene.toml --out a.png", "a.depth.png", "a.png", "one file");
    assert_refused_first(&folder, RENDER, "out/frame-0002.png", "out/frame-0000.depth.png", "one file");
    assert_refused_first(&folder, PAIRS, "out/after/train/000.png", "out/before/train/000.png", "one file");
}

#[test]
fn the_printed_command_trains_whatever_the_folder_is_called() {
    let folder = Folder::new();
    folder.write("scene.toml", format!("{STAGE}{WALL}"));
    folder.write("look.json", flat_graph("ScreenOutput", [0.5; 3]));
    let names: [&[u8]; 3] = [b"-p", b"-- it's \"my\" $HOME *!", b"~caf\xe9 \\n"];
    for (index, name) in names.into_iter().enumerate() {
        let mut pairs = folder.command("pairs scene.toml --look look.json --count 2 --size 16x16");
        let stderr = folder.exits(0, pairs.arg(OsStr::from_bytes(&[&b"--out="[..], name].concat()))).stderr;
        let printed = stderr.lines().find(|line| line.contains("scumble train")).unwrap();

        let script = format!(
            "scumble() {{ \"$0\" \"$@\"; }}; {printed} --preset classic --steps 2 --device cpu --out look{index}"
        );
        folder.exits(
            0,
            Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_scumble")]).current_dir(folder.path("")),
        );
        assert!(folder.path(&format!("look{index}/style.json")).exists());
    }
}

#[test]
fn numbered_frames_keep_a_name_that_is_not_utf_8() {
    let folder = Folder::new();
    folder.write("scene.toml", STAGE);
    let mut render = folder.command("render scene.toml --frames 1 --size 4x4 --out");
    folder.exits(0, render.arg(OsStr::from_bytes(b"caf\xe9.png")));
    assert!(folder.path("").join(OsStr::from_bytes(b"caf\xe9-0000.png")).exists());
}
