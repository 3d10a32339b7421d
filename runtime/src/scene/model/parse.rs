//! From a glTF file's bytes to a checked document.
//!
//! The library refuses some valid files over parts that Scumble never reads, so those parts are taken out first.

use std::borrow::Cow;

use gltf::{
    Document, Glb,
    json::{
        Path, Root,
        validation::{self, Validate},
    },
};
use serde_json::{Value, json};

use super::{
    error::{InvalidGltf, ModelError, Warning},
    uvs::MaterialUvs,
};

const SUPPORTED_EXTENSIONS: [&str; 4] =
    ["KHR_materials_emissive_strength", "KHR_materials_unlit", "KHR_mesh_quantization", "KHR_texture_transform"];
/// A model draws without these, even if it says that it needs them.
const DISPENSABLE_EXTENSIONS: [&str; 2] = ["KHR_animation_pointer", "KHR_lights_punctual"];

const GLB_MAGIC: &[u8] = b"glTF";
/// Its last four bytes are the length of the whole file.
const GLB_HEADER_BYTES: u32 = 12;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Parsed<'a> {
    pub document: Document,
    /// A `.glb` file's binary chunk.
    pub blob: Option<Cow<'a, [u8]>>,
    /// By material index.
    pub material_uvs: Vec<MaterialUvs>,
}

pub(super) fn parse<'a>(bytes: &'a [u8], warnings: &mut Vec<Warning>) -> Result<Parsed<'a>, ModelError> {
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
    write_whole_numbers_as_integers(&mut json);
    let material_uvs = list(&json, "materials").iter().map(MaterialUvs::of).collect::<Result<_, _>>()?;
    Ok(Parsed { document: validate(json)?, blob, material_uvs })
}

/// What a `.gltf` or a `.glb` file holds.
struct Container<'a> {
    json: Value,
    blob: Option<Cow<'a, [u8]>>,
}

impl<'a> Container<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, InvalidGltf> {
        if bytes.starts_with(GLB_MAGIC) {
            // The library takes the header from this length without a check.
            let length = bytes.get(8..).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
            if length.is_some_and(|length| length < GLB_HEADER_BYTES) {
                return Err(InvalidGltf::GlbLength);
            }
            let glb = Glb::from_slice(bytes)?;
            return Ok(Self { json: serde_json::from_slice(&glb.json)?, blob: glb.bin });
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

/// glTF lets an index or a count be written as `3.0` or `3e0`, and the library doesn't.
fn write_whole_numbers_as_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(write_whole_numbers_as_integers),
        Value::Object(fields) => fields.values_mut().for_each(write_whole_numbers_as_integers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|&float| float == float as u64 as f64) {
                *value = Value::from(whole as u64);
            }
        }
        _ => {}
    }
}

fn validate(root: Value) -> Result<Document, InvalidGltf> {
    check_position_accessors(&root)?;
    let root: Root = serde_json::from_value(root)?;
    let mut first_fault = None;
    root.validate(&root, Path::new, &mut |path, error| {
        if first_fault.is_none() && !is_harmless(&path(), error) {
            first_fault = Some((path(), error));
        }
    });
    match first_fault {
        Some(fault) => Err(gltf::Error::Validation(vec![fault]).into()),
        None => Ok(Document::from_json_without_validation(root)),
    }
}

/// The library demands an accessor's buffer view, though one without is all zeros, and bounds that are never read.
fn is_harmless(path: &Path, error: validation::Error) -> bool {
    let field = path.as_str().rsplit('.').next();
    error == validation::Error::Missing && matches!(field, Some("bufferView" | "min" | "max"))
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
