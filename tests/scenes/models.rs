//! glTF files, written here.

use bytemuck::bytes_of;
use scumble_model::Frame;
use scumble_runtime::scene::Scene;
use serde_json::{Value, json};

use crate::{
    colour, draw,
    quad::{FLOAT, UNSIGNED_BYTE},
    support::{Folder, assert_says},
};

/// The 152 bytes that [`square`]'s accessors read.
fn square_buffer() -> Vec<u8> {
    let positions: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    // It moves up by 1.
    let inverse_bind: [[f32; 4]; 4] =
        [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 1.0, 0.0, 1.0]];
    let uvs: [[u8; 2]; 4] = [[0, 255], [255, 255], [0, 0], [255, 0]];
    let joints: [[u8; 4]; 4] = [[0; 4]; 4];
    let weights: [[u8; 4]; 4] = [[255, 0, 0, 0]; 4];
    [bytes_of(&positions), bytes_of(&inverse_bind), bytes_of(&uvs), bytes_of(&joints), bytes_of(&weights)].concat()
}

fn byte_accessor(offset: usize, kind: &str, normalized: bool) -> Value {
    json!({
        "bufferView": 0, "byteOffset": offset, "componentType": UNSIGNED_BYTE, "count": 4, "type": kind,
        "normalized": normalized,
    })
}

/// A square from (0, 0) to (1, 1), unlit, whose texture is red on the left and green on the right.
///
/// Node 1 shows it, as the child of node 0. Node 2 is outside the scene.
fn square(folder: &Folder) -> Value {
    folder.write("square.bin", square_buffer());
    folder.save("two tone.png", &Frame::from_fn(8, 8, |x, _| if x < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }));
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
            {"bufferView": 0, "componentType": FLOAT, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 48, "componentType": FLOAT, "count": 1, "type": "MAT4"},
            byte_accessor(112, "VEC2", true),
            byte_accessor(120, "VEC4", false),
            byte_accessor(136, "VEC4", true),
        ],
    })
}

/// Gives the square a skin whose only joint is node 2.
fn add_skin(model: &mut Value) {
    model["skins"] = json!([{"joints": [2], "inverseBindMatrices": 1}]);
    model["nodes"][1]["skin"] = json!(0);
}

/// Checks that the square's red and green halves are at these points, and that nothing else is drawn.
#[track_caller]
fn shows(folder: &Folder, model: &Value, red: [f32; 2], green: [f32; 2]) {
    folder.write("model.gltf", model.to_string());
    let frame = draw(folder, "[[object]]\nmodel = 'model.gltf'");
    assert_eq!(colour(&frame, red[0], red[1]), [255, 0, 0]);
    assert_eq!(colour(&frame, green[0], green[1]), [0, 255, 0]);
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
    add_skin(&mut model);
    model["nodes"][2] = json!({"translation": [0.5, -2.5, 0]});
    shows(&folder, &model, [0.75, -1.0], [1.25, -1.0]);
    model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": {"offset": [0.5, 0]}});
    shows(&folder, &model, [1.25, -1.0], [0.75, -1.0]);
}

#[test]
fn a_fan_with_indices_and_sparse_positions_is_drawn() {
    let folder = Folder::new();
    let mut model = square(&folder);
    let fan: [u8; 4] = [0, 1, 3, 2];
    let replaced: [u8; 4] = [0, 1, 2, 3];
    let moved_left: [[f32; 3]; 4] = [[-1.0, 0.0, 0.0], [0.0, 0.0, 0.0], [-1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    folder.write("square.bin", [&square_buffer()[..], &fan, &replaced, bytes_of(&moved_left)].concat());
    model["buffers"][0]["byteLength"] = json!(208);
    model["bufferViews"][0]["byteLength"] = json!(208);

    model["accessors"].as_array_mut().unwrap().push(byte_accessor(152, "SCALAR", false));
    model["meshes"][0]["primitives"][0]["indices"] = json!(5);
    model["meshes"][0]["primitives"][0]["mode"] = json!(6);
    shows(&folder, &model, [0.25, 0.5], [0.75, 0.5]);

    model["accessors"][0]["sparse"] = json!({
        "count": 4,
        "indices": {"bufferView": 0, "byteOffset": 156, "componentType": UNSIGNED_BYTE},
        "values": {"bufferView": 0, "byteOffset": 160},
    });
    shows(&folder, &model, [-0.75, 0.5], [-0.25, 0.5]);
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
fn integers_may_be_written_as_decimals() {
    let folder = Folder::new();
    let mut model = square(&folder);
    model["accessors"][0]["count"] = json!(4.0);
    model["accessors"][0]["componentType"] = json!(5126.0);
    model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = json!(0.0);
    shows(&folder, &model, [0.25, 0.5], [0.75, 0.5]);
}

#[test]
fn a_bare_model_is_framed_whatever_its_size() {
    let folder = Folder::new();
    let mut model = square(&folder);
    let mut pixels_covered = |scale: f64| {
        model["nodes"][1] = json!({"mesh": 0, "scale": [scale, scale, scale], "translation": [9.0 * scale, 0, 0]});
        folder.write("model.gltf", model.to_string());
        folder.run("render model.gltf --size 64x64 --out out.png");
        let frame = folder.picture("out.png");
        (0..frame.area()).filter(|&index| frame.pixels.eight(index)[2] == 0).count()
    };
    let small = pixels_covered(0.001);
    let large = pixels_covered(1000.0);
    assert!((1000..2500).contains(&small) && small.abs_diff(large) < 10, "{small} and {large} pixels");
}

#[test]
fn missing_textures_and_unsupported_extensions_are_named() {
    let folder = Folder::new();
    let mut model = square(&folder);
    model["images"][0]["uri"] = json!("lost.png");
    model["extensionsUsed"] = json!(["KHR_materials_sheen"]);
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
    add_skin(&mut model);
    let text = model.to_string();
    let mut refused = 0;
    for (place, digit) in text.match_indices(|letter: char| letter.is_ascii_digit()) {
        for other in ["0", "1", "7", "99999999999"] {
            let changed = [&text[..place], other, &text[place + digit.len()..]].concat();
            std::fs::write(folder.path("model.gltf"), changed).unwrap();
            if Scene::load(folder.path("model.gltf")).is_err() {
                refused += 1;
            }
        }
    }
    assert!(refused > 100);
    folder.write("short.glb", b"glTF\x02\0\0\0\x04\0\0\0");
    folder.fails("render short.glb --out out.png", &["short.glb", "cut short"]);
}
