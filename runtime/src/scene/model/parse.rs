//! From a glTF file's bytes to a checked document.
//!
//! The library refuses some valid files over parts that Scumble never reads, so those parts are taken out first.

use gltf::{Document, Glb};
use serde_json::{Value, json};

use super::damaged;

const SUPPORTED: [&str; 4] =
    ["KHR_materials_emissive_strength", "KHR_materials_unlit", "KHR_mesh_quantization", "KHR_texture_transform"];
/// A model draws without these, even if it says that it needs them.
const DISPENSABLE: [&str; 2] = ["KHR_animation_pointer", "KHR_lights_punctual"];

pub(super) struct Parsed {
    pub document: Document,
    pub blob: Option<Vec<u8>>,
    pub warning: Option<String>,
}

/// The objects of one of an object's lists.
fn each<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter(|item| item.is_object())
}

fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}

pub(super) fn parse(bytes: &[u8]) -> Result<Parsed, String> {
    let glb = bytes.starts_with(b"glTF").then(|| Glb::from_slice(bytes)).transpose().map_err(damaged)?;
    let text = glb.as_ref().map_or(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), |glb| &glb.json);
    let mut root: Value = serde_json::from_slice(text).map_err(damaged)?;

    let mut unknown = |key, known: &[&str]| {
        let names = remove(&mut root, key)?;
        let names: Vec<_> =
            names.as_array()?.iter().filter_map(Value::as_str).filter(|name| !known.contains(name)).collect();
        (!names.is_empty()).then(|| names.join(", "))
    };
    if let Some(names) = unknown("extensionsRequired", &[&SUPPORTED[..], &DISPENSABLE].concat()) {
        return Err(format!("the model needs {names}, which Scumble does not support; export it without"));
    }
    let warning =
        unknown("extensionsUsed", &SUPPORTED).map(|names| format!("{names} is not supported, and is ignored"));

    let accessors = root["accessors"].as_array().map_or(0, Vec::len) as u64;
    _ = (remove(&mut root, "animations"), remove(&mut root, "cameras"));
    each(&mut root, "nodes").for_each(|node| _ = remove(node, "camera"));
    each(&mut root, "scenes").filter(|scene| scene["nodes"].is_null()).for_each(|scene| scene["nodes"] = json!([]));
    for primitives in each(&mut root, "meshes").filter_map(|mesh| mesh["primitives"].as_array_mut()) {
        primitives.retain(|primitive| !primitive["attributes"]["POSITION"].is_null());
        for primitive in primitives {
            // The library's own check of this panics.
            if let Some(missing) = primitive["attributes"]["POSITION"].as_u64().filter(|&index| index >= accessors) {
                return Err(damaged(format!("there is no accessor {missing}")));
            }
            remove(primitive, "targets");
            primitive["attributes"]
                .as_object_mut()
                .into_iter()
                .for_each(|all| all.retain(|name, _| !name.starts_with('_')));
        }
    }
    let document = Document::from_json(serde_json::from_value(root).map_err(damaged)?).map_err(damaged)?;
    Ok(Parsed { document, blob: glb.and_then(|glb| glb.bin).map(Vec::from), warning })
}
