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
        assert_eq!((&report["success"], &report["textureSlotCount"]), (&json!(true), &json!(2)));
    }
    assert_says(&folder.text("out/vertex.hlsl"), &["main("]);
    folder.write("bad.json", ours(json!([{ "id": 4, "kind": "Teapot" }])));
    for (file, count) in [("bad.json", 2), ("none.json", 1)] {
        let output = folder.exits(1, &mut folder.command(&format!("graph compile {file} --to wgsl --out no --json")));
        let report: Value = serde_json::from_str(&output.stdout).unwrap();
        assert!(
            report["success"] == false
                && report["errors"].as_array().unwrap().len() == count
                && !folder.path("no").exists()
        );
        assert_says(&output.stderr, &[file]);
    }
}

#[test]
fn preview_samples_pixel_centres_from_the_top_left_with_or_without_an_adapter() {
    let folder = folder();
    folder.write("uv.json", ours(json!([{ "id": 1, "kind": "UVCoords" }, { "id": 2, "kind": "SurfaceOutput" }])));
    for drivers in ["VK_DRIVER_FILES", "UNUSED"] {
        let run = |line: &str| {
            folder.exits(0, folder.command(line).env(drivers, "/none").env("__EGL_VENDOR_LIBRARY_FILENAMES", "/none"))
        };
        run("graph preview uv.json --node 1 --size 4x2 --out uv.png");
        assert_eq!(
            [0, 7].map(|index| folder.picture("uv.png").pixels.eight(index)),
            [[32, 64, 0, 255], [223, 191, 0, 255]]
        );
        run(&format!("graph preview graphs/marble.json --size 32x32 --out {drivers}.png"));
        run("graph preview graphs/outline.json --size 16x9 --out outline.png");
    }
    assert_within(
        2.0,
        &folder.picture("UNUSED.png").pixels,
        &folder.picture("VK_DRIVER_FILES.png").pixels,
        "the CPU's picture",
    );
    folder.fails("graph preview uv.json --node 9 --out uv.png", &["uv.json", "node 9"]);
}

#[test]
fn convert_loses_nothing_either_way() {
    let folder = folder();
    folder.run("graph convert graphs/brick.json --out brick.pb");
    folder.run("graph convert brick.pb --out brick.JSON");
    assert_eq!(folder.text("brick.JSON"), folder.text("graphs/brick.json"));
    folder.fails("graph convert brick.pb --out brick.pb", &["is an input"]);
}

#[test]
fn the_node_reference_is_up_to_date() {
    let stale = "run `scumble graph nodes > docs/nodes.md`";
    assert!(Folder::new().run("graph nodes").stdout == include_str!("../../docs/nodes.md"), "{stale}");
}
