//! `scumble graph`.

use serde_json::{Value, json};

use crate::{
    ours,
    support::{Folder, assert_says, assert_within},
};

fn folder() -> Folder {
    let folder = Folder::new();
    folder.link("graphs", "data/graphs");
    folder
}

#[test]
fn compile_writes_each_targets_files_and_reports_in_json_on_failure_too() {
    let folder = folder();
    for (target, name) in [("wgsl", "material"), ("hlsl", "pixel"), ("glsl", "pixel")] {
        let report = folder.json(&format!("graph compile graphs/outline.json --to {target} --out out"));
        assert_eq!(report["pixelShader"], folder.text(&format!("out/{name}.{target}")));
        assert_eq!(report["success"], true);
        assert_eq!(report["textureSlotCount"], 2);
    }
    assert_says(&folder.text("out/vertex.hlsl"), &["main("]);
    folder.write("bad.json", ours(json!([{ "id": 4, "kind": "Teapot" }])));
    for (file, count) in [("bad.json", 2), ("none.json", 1)] {
        let output = folder.exits(1, &mut folder.command(&format!("graph compile {file} --to wgsl --out no --json")));
        let report: Value = serde_json::from_str(&output.stdout).unwrap();
        assert_eq!(report["success"], false);
        assert_eq!(report["errors"].as_array().unwrap().len(), count);
        assert!(!folder.path("no").exists());
        assert_says(&output.stderr, &[file]);
    }
}

#[test]
fn compile_warns_of_parameters_that_share_a_name_and_differ() {
    let folder = Folder::new();
    let parameter = |id: u32, value: f32| {
        let inputs = json!([{ "socket": "Value", "value": [value] }]);
        json!({ "id": id, "kind": "Parameter", "text": "tint", "inputs": inputs })
    };
    let wires = json!([{ "socket": "Color", "from": 1 }, { "socket": "Alpha", "from": 2 }]);
    let output = json!({ "kind": "UnlitOutput", "inputs": wires });
    folder.write("same.json", ours(json!([parameter(1, 0.5), parameter(2, 0.5), output])));
    folder.write("different.json", ours(json!([parameter(1, 0.5), parameter(2, 0.25), output])));
    assert_eq!(folder.run("graph compile same.json --out out").stderr, "");
    assert_says(&folder.run("graph compile different.json --out out").stderr, &["parameters called \"tint\" differ"]);
}

#[test]
fn preview_samples_pixel_centres_from_the_top_left_with_or_without_an_adapter() {
    let folder = folder();
    folder.write("uv.json", ours(json!([{ "id": 1, "kind": "UVCoords" }, { "id": 2, "kind": "SurfaceOutput" }])));
    for (has_adapter, marble) in [(false, "cpu.png"), (true, "gpu.png")] {
        let run = |line: &str| {
            let mut command = folder.command(line);
            command.env("__EGL_VENDOR_LIBRARY_FILENAMES", "/none");
            if !has_adapter {
                command.env("VK_DRIVER_FILES", "/none");
            }
            folder.exits(0, &mut command);
        };
        run("graph preview uv.json --node 1 --size 4x2 --out uv.png");
        let pixels = folder.picture("uv.png").pixels;
        assert_eq!(pixels.eight(0), [32, 64, 0, 255]);
        assert_eq!(pixels.eight(7), [223, 191, 0, 255]);
        let device = if has_adapter { "gpu" } else { "auto" };
        run(&format!("graph preview graphs/marble.json --size 32x32 --device {device} --out {marble}"));
        run("graph preview graphs/outline.json --size 16x9 --out outline.png");
    }
    assert_within(2.0, &folder.picture("gpu.png").pixels, &folder.picture("cpu.png").pixels, "the CPU's picture");
    folder.fails("graph preview uv.json --node 9 --out uv.png", &["uv.json", "node 9"]);
}

#[test]
fn convert_loses_nothing_either_way() {
    let folder = folder();
    folder.run("graph convert graphs/brick.json --out brick.pb");
    folder.run("graph convert brick.pb --out brick.JSON");
    assert_eq!(folder.text("brick.JSON"), folder.text("graphs/brick.json"));
    folder.fails("graph convert brick.pb --out brick.pb", &["is an input"]);
    folder.fails("graph convert brick.pb --out brick.png", &["brick.png would hold a graph"]);
}

#[test]
fn the_node_reference_is_up_to_date() {
    let stale = "run `scumble graph nodes > docs/nodes.md`";
    assert!(Folder::new().run("graph nodes").stdout == include_str!("../../docs/nodes.md"), "{stale}");
}
