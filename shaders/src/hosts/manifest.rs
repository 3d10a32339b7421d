//! A folder of fragment shaders, with a `manifest.json` of their order, inputs and formats.

use std::path::Path;

use serde_json::{Value, json};

use super::draws::Drawing;
use crate::{BakeOptions, BakedFile, bake::MARK, emit::levels::SizeRule};

pub(crate) const FILE: &str = "manifest.json";

/// One flavour of a language, which gets its own copy of every shader.
pub(super) struct Dialect {
    /// Its key in the manifest.
    pub name: &'static str,
    /// What follows the stem in the name of its vertex shader.
    pub vertex_ending: &'static str,
    /// The same for its fragment shaders.
    pub fragment_ending: &'static str,
    /// The first lines of each of its files.
    pub first_lines: &'static str,
}

/// The vertex shader and each draw in every dialect, and then the manifest.
pub(super) fn folder(drawing: &Drawing, vertex_shader: &str, dialects: &[Dialect]) -> Vec<BakedFile> {
    let style = &drawing.surround.style;
    let options = drawing.surround.options;
    let mut files = Vec::new();
    let mut add = |dialect: &Dialect, name: String, text: &str| {
        files.push(BakedFile { name: name.clone(), text: format!("{}{MARK}\n{text}", dialect.first_lines) });
        Value::from(name)
    };

    let mut vertex_files = json!({});
    for dialect in dialects {
        vertex_files[dialect.name] = add(dialect, format!("vertex{}", dialect.vertex_ending), vertex_shader);
    }
    // Version 2 adds each pass's size, the guide, and what options need. Any other look has no use for it.
    let plan = style.network().plan();
    let has_options = options != BakeOptions::default();
    let version = if plan.halvings() > 0 || style.uses_guide() || has_options { 2 } else { 1 };
    let mut passes = Vec::new();
    for (index, draw) in drawing.draws.iter().enumerate() {
        let shader = drawing.shader(draw);
        let mut pass_files = json!({});
        for dialect in dialects {
            pass_files[dialect.name] = add(dialect, format!("pass_{index}{}", dialect.fragment_ending), &shader);
        }
        let mut pass = json!({
            "files": pass_files,
            "inputs": draw.inputs,
            "output": draw.outputs.first().map_or("result", String::as_str),
            "format": drawing.format(draw),
        });
        if let [_, further @ ..] = &draw.outputs[..]
            && !further.is_empty()
        {
            pass["further_outputs"] = further.into();
        }
        if version > 1 {
            let SizeRule { add, divide } = drawing.size_rule(draw);
            pass["size"] = json!({ "add": add, "divide": divide });
        }
        passes.push(pass);
    }
    let mut manifest =
        json!({ "version": version, "uses_depth": style.uses_depth(), "vertex": vertex_files, "passes": passes });
    if style.uses_guide() {
        manifest["uses_guide"] = true.into();
    }
    if has_options {
        manifest["with"] = options.names().into();
        manifest["learned_height"] = style.notes.learned_height.into();
    }
    files.push(BakedFile { name: FILE.into(), text: format!("{manifest:#}\n") });
    files
}

/// What a file with the manifest's name turns out to be.
#[derive(PartialEq)]
pub(crate) enum Found {
    /// Or something that no program could read.
    Nothing,
    /// With the names of the files beside it that it lists.
    Ours { shaders: Vec<String> },
    /// A web app's, for instance.
    Foreign,
}

pub(crate) fn read(text: &str) -> Found {
    let Ok(Value::Object(manifest)) = serde_json::from_str(text.trim_start_matches('\u{feff}')) else {
        return Found::Nothing;
    };
    let Some((vertex_files, Value::Array(passes))) = manifest.get("vertex").zip(manifest.get("passes")) else {
        return if manifest.is_empty() { Found::Nothing } else { Found::Foreign };
    };
    let lists = passes.iter().map(|pass| &pass["files"]).chain([vertex_files]);
    let names = lists.filter_map(Value::as_object).flat_map(|files| files.values().filter_map(Value::as_str));
    let is_beside_it = |name: &&str| Path::new(name).file_name().is_some_and(|last| last == *name);
    Found::Ours { shaders: names.filter(is_beside_it).map(String::from).collect() }
}
