//! From a glTF file's bytes to a checked document.
//!
//! The library refuses some valid files over parts that Scumble never reads, so those parts are taken out first.

use gltf::{Document, Glb, Gltf};
use serde_json::{Value, json};

use super::error::{InvalidGltf, ModelError, Warning};

const SUPPORTED_EXTENSIONS: [&str; 4] =
    ["KHR_materials_emissive_strength", "KHR_materials_unlit", "KHR_mesh_quantization", "KHR_texture_transform"];
/// A model draws without these, even if it says that it needs them.
const DISPENSABLE_EXTENSIONS: [&str; 2] = ["KHR_animation_pointer", "KHR_lights_punctual"];

const GLB_MAGIC: &[u8] = b"glTF";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) fn parse(bytes: &[u8], warnings: &mut Vec<Warning>) -> Result<Gltf, ModelError> {
    let Container { mut json, blob } = Container::open(bytes)?;

    let mut required = take_unsupported_extensions(&mut json, "extensionsRequired");
    required.retain(|name| !DISPENSABLE_EXTENSIONS.contains(&name.as_str()));
    if !required.is_empty() {
        return Err(ModelError::RequiredExtensions(required));
    }
    let ignored = take_unsupported_extensions(&mut json, "extensionsUsed");
    if !ignored.is_empty() {
        warnings.push(Warning::Extensions(ignored));
    }

    remove_unread_parts(&mut json);
    Ok(Gltf { document: validate(json)?, blob })
}

/// What a `.gltf` or a `.glb` file holds.
struct Container {
    json: Value,
    /// A `.glb` file's binary chunk.
    blob: Option<Vec<u8>>,
}

impl Container {
    fn open(bytes: &[u8]) -> Result<Self, InvalidGltf> {
        if bytes.starts_with(GLB_MAGIC) {
            let glb = Glb::from_slice(bytes)?;
            return Ok(Self { json: serde_json::from_slice(&glb.json)?, blob: glb.bin.map(Vec::from) });
        }
        let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        Ok(Self { json: serde_json::from_slice(text)?, blob: None })
    }
}

/// Removes a list of extensions, which the library would hold against its own, and gives those that aren't supported.
fn take_unsupported_extensions(root: &mut Value, key: &str) -> Vec<String> {
    let Some(Value::Array(list)) = remove(root, key) else {
        return Vec::new();
    };
    let names = list.iter().filter_map(Value::as_str);
    names.filter(|name| !SUPPORTED_EXTENSIONS.contains(name)).map(String::from).collect()
}

fn remove_unread_parts(root: &mut Value) {
    remove(root, "animations");
    remove(root, "cameras");
    for node in objects_in(root, "nodes") {
        remove(node, "camera");
    }
    for scene in objects_in(root, "scenes") {
        // The library demands this list, though glTF doesn't.
        if scene["nodes"].is_null() {
            scene["nodes"] = json!([]);
        }
    }
    for mesh in objects_in(root, "meshes") {
        let Some(primitives) = mesh["primitives"].as_array_mut() else { continue };
        primitives.retain(|primitive| !primitive["attributes"]["POSITION"].is_null());
        for primitive in primitives {
            remove(primitive, "targets");
            if let Some(attributes) = primitive["attributes"].as_object_mut() {
                // An underscore marks an application's own attribute.
                attributes.retain(|name, _| !name.starts_with('_'));
            }
        }
    }
}

fn validate(root: Value) -> Result<Document, InvalidGltf> {
    check_position_accessors(&root)?;
    Ok(Document::from_json(serde_json::from_value(root)?)?)
}

/// The library's own check of these panics.
fn check_position_accessors(root: &Value) -> Result<(), InvalidGltf> {
    let accessor_count = list(root, "accessors").len() as u64;
    for mesh in list(root, "meshes") {
        for primitive in list(mesh, "primitives") {
            if let Some(accessor) = primitive["attributes"]["POSITION"].as_u64()
                && accessor >= accessor_count
            {
                return Err(InvalidGltf::MissingAccessor(accessor));
            }
        }
    }
    Ok(())
}

/// One of an object's lists, which is empty if it is absent or is not a list.
fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

/// The objects in one of an object's lists. Anything else there is left for validation to refuse.
fn objects_in<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let list = object.get_mut(key).and_then(Value::as_array_mut);
    list.into_iter().flatten().filter(|item| item.is_object())
}

fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}
