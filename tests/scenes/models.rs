//! glTF files, written here.

use scumble_model::Frame;
use scumble_runtime::scene::Scene;
use serde_json::{Value, json};

use crate::{
    colour, draw,
    support::{Folder, assert_says},
};

/// A square from (0, 0) to (1, 1), unlit, whose texture is red on the left and green on the right.
fn square(folder: &Folder) -> Value {
    let positions = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let bind = [1.0_f32, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0];
    let (uvs, joints, weights) = ([0, 255, 255, 255, 0, 0, 255, 0], [0; 16], [[255, 0, 0, 0]; 4].concat());
    folder.write(
        "square.bin",
        [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&bind), &uvs[..], &joints, &weights].concat(),
    );
    folder.save("two tone.png", &Frame::from_fn(8, 8, |x, _| if x < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }));
    let bytes = |offset: usize, kind: &str, normalized: bool| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5121, "count": 4, "type": kind, "normalized": normalized});
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1]}, {"mesh": 0}, {"mesh": 0, "translation": [-1.9, 0.9, 0]}],
        "meshes": [{"primitives": [{"mode": 5, "material": 0, "attributes": {"POSITION": 0, "TEXCOORD_0": 2, "JOINTS_0": 3, "WEIGHTS_0": 4}}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "two%20tone.png"}],
        "buffers": [{"uri": "square.bin", "byteLength": 152}],
        "bufferViews": [{"buffer": 0, "byteLength": 152}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 1, "type": "MAT4"},
            bytes(112, "VEC2", true), bytes(120, "VEC4", false), bytes(136, "VEC4", true),
        ],
    })
}

/// Checks that the square's red and green halves are at these points, and that nothing else is drawn.
#[track_caller]
fn shows(folder: &Folder, model: &Value, red: [f32; 2], green: [f32; 2]) {
    folder.write("model.gltf", model.to_string());
    let frame = draw(folder, "[[object]]\nmodel = 'model.gltf'");
    assert_eq!([red, green].map(|[x, y]| colour(&frame, x, y)), [[255, 0, 0], [0, 255, 0]]);
    assert_eq!(frame.depth.unwrap().iter().filter(|&&depth| depth > 0.0).count(), 16 * 16);
}

#[test]
fn nodes_mirrors_skins_and_texture_transforms_move_what_they_should() {
    let folder = Folder::new();
    let mut model = square(&folder);
    shows(&folder, &model, [0.25, 0.5], [0.75, 0.5]);
    model["nodes"][1]["translation"] = json!([0.5, 0, 0]);
    model["nodes"][0]["rotation"] = json!([0, 0, 0.5_f64.sqrt(), 0.5_f64.sqrt()]);
    shows(&folder, &model, [-0.5, 0.75], [-0.5, 1.25]);
    model["nodes"][0] = json!({"children": [1], "scale": [-1, 1, 1]});
    shows(&folder, &model, [-0.75, 0.5], [-1.25, 0.5]);

    // A skin follows its joint and its bind matrix, and not its own node.
    (model["skins"], model["nodes"][1]["skin"]) = (json!([{"joints": [2], "inverseBindMatrices": 1}]), json!(0));
    model["nodes"][2] = json!({"translation": [0.5, -2.5, 0]});
    shows(&folder, &model, [0.75, -1.0], [1.25, -1.0]);
    model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": {"offset": [0.5, 0]}});
    shows(&folder, &model, [1.25, -1.0], [0.75, -1.0]);
}

#[test]
fn parts_that_are_never_drawn_are_no_obstacle() {
    let folder = Folder::new();
    let mut model = square(&folder);
    model["meshes"][0]["primitives"][0]["attributes"]["_BATCHID"] = json!(2);
    model["meshes"][0]["primitives"].as_array_mut().unwrap().push(json!({"attributes": {}}));
    model["scenes"].as_array_mut().unwrap().push(json!({"name": "empty"}));
    model["animations"] = json!([{"channels": [{"target": {"path": "pointer"}}]}]);
    model["extensionsRequired"] = json!(["KHR_lights_punctual"]);
    shows(&folder, &model, [0.25, 0.5], [0.75, 0.5]);
}

#[test]
fn a_bare_model_is_framed_whatever_its_size() {
    let folder = Folder::new();
    let mut model = square(&folder);
    let [small, large] = [0.001, 1000.0].map(|scale| {
        model["nodes"][1] = json!({"mesh": 0, "scale": [scale, scale, scale], "translation": [9.0 * scale, 0, 0]});
        folder.write("model.gltf", model.to_string());
        folder.run("render model.gltf --size 64x64 --out out.png");
        let frame = folder.picture("out.png");
        (0..frame.area()).filter(|&index| frame.pixels.eight(index)[2] == 0).count()
    });
    assert!((1000..2500).contains(&small) && small.abs_diff(large) < 10, "{small} and {large} pixels");
}

#[test]
fn missing_textures_and_unsupported_extensions_are_named() {
    let folder = Folder::new();
    let mut model = square(&folder);
    (model["images"][0]["uri"], model["extensionsUsed"]) = (json!("lost.png"), json!(["KHR_materials_sheen"]));
    folder.write("model.gltf", model.to_string());
    let output = folder.run("render model.gltf --size 8x8 --out out.png");
    assert_says(&output.stderr, &["warning: model.gltf", "lost.png", "KHR_materials_sheen"]);
    model["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    folder.write("model.gltf", model.to_string());
    folder.fails("render model.gltf --out out.png", &["model.gltf", "KHR_draco_mesh_compression"]);
}

#[test]
fn no_number_in_a_model_makes_it_panic() {
    let folder = Folder::new();
    let mut model = square(&folder);
    (model["skins"], model["nodes"][1]["skin"]) = (json!([{"joints": [2], "inverseBindMatrices": 1}]), json!(0));
    let (text, mut refused) = (model.to_string(), 0);
    for (place, digit) in text.match_indices(|letter: char| letter.is_ascii_digit()) {
        for other in ["0", "1", "7", "99999999999"] {
            std::fs::write(folder.path("model.gltf"), [&text[..place], other, &text[place + digit.len()..]].concat())
                .unwrap();
            refused += usize::from(Scene::load(folder.path("model.gltf")).is_err());
        }
    }
    assert!(refused > 100);
    folder.write("short.glb", b"glTF\x02\0\0\0\x04\0\0\0");
    folder.fails("render short.glb --out out.png", &["short.glb", "cut short"]);
}
