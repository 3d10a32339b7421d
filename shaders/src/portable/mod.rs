//! A style as fragment passes for GLSL, HLSL and mpv: one generator, and a table of syntax for each.

mod body;
mod syntax;

use std::ops::Range;

use scumble_model::Style;
use serde_json::{Value, json};

use self::syntax::{GLSL, HLSL, MPV, Syntax};
use crate::BakedFile;

const COLOUR: &str = "cnn_colour";
const DEPTH: &str = "cnn_depth";
/// The textures that a pass can read in mpv, and at the least in OpenGL 3.3 and WebGL 2.
const MAX_INPUTS: usize = 16;

/// Why a style can't run in a host.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum BakeError {
    #[error("the style learned from depth, and video has none; train it again with --no-depth")]
    NeedsDepth,
    #[error(
        "a pass would read {0} textures, and this host has {MAX_INPUTS}; train with narrower layers before the 3x3 ones"
    )]
    Inputs(usize),
}

/// One draw. Only a 3×3 layer needs its input in a texture, so it takes the 1×1 layers after it along.
struct Pass {
    layers: Range<usize>,
    /// Which four outputs of its last layer it writes.
    group: usize,
    /// The picture's textures that it reads, and then the layer before.
    inputs: Vec<String>,
    /// `None` is the result.
    output: Option<String>,
}

fn passes(style: &Style) -> Vec<Pass> {
    let layers = style.network().layers();
    let starts: Vec<_> = (0..layers.len()).filter(|&index| index == 0 || layers[index].dilation > 0).collect();
    let (mut passes, mut before) = (Vec::new(), Vec::new());
    for (stage, &start) in starts.iter().enumerate() {
        let end = starts.get(stage + 1).copied().unwrap_or(layers.len());
        let reads_input = start == 0 || layers[start..end].iter().any(|layer| layer.reads_input);
        let picture = [COLOUR].into_iter().chain((reads_input && style.uses_depth()).then_some(DEPTH));
        let inputs: Vec<_> = picture.map(String::from).chain(before).collect();
        before =
            (0..layers[end - 1].width / 4).map(|group| format!("cnn_{}{group}", ["even", "odd"][stage % 2])).collect();
        passes.extend(before.iter().enumerate().map(|(group, name)| Pass {
            layers: start..end,
            group,
            inputs: inputs.clone(),
            output: (end < layers.len()).then(|| name.clone()),
        }));
    }
    passes
}

fn limited(passes: Vec<Pass>) -> Result<Vec<Pass>, BakeError> {
    let most = passes.iter().map(|pass| pass.inputs.len()).max().unwrap_or(0);
    if most > MAX_INPUTS { Err(BakeError::Inputs(most)) } else { Ok(passes) }
}

/// A file for each pass and dialect, a vertex shader, and `manifest.json`.
fn folder(style: &Style, passes: &[Pass], syntax: &Syntax) -> Vec<BakedFile> {
    let mut files = Vec::new();
    let mut add = |stem: &str, extension: &str, text: &str| -> Value {
        let each = syntax.dialects.iter().map(|&(dialect, infix, head)| {
            let name = format!("{stem}{infix}.{extension}");
            files.push(BakedFile { name: name.clone(), text: format!("{head}{}\n{text}", crate::bake::MARK) });
            (dialect, name)
        });
        each.collect()
    };
    let hidden = if style.notes.half_precision { "rgba16f" } else { "rgba32f" };
    let vertex = add("vertex", syntax.extensions[0], syntax.part("vertex"));
    let describe = |(index, pass): (usize, &Pass)| {
        json!({
            "files": add(&format!("pass_{index}"), syntax.extensions[1], &body::shader(style, pass, syntax)),
            "inputs": pass.inputs,
            "output": pass.output.as_deref().unwrap_or("result"),
            "format": if pass.output.is_some() { hidden } else { "rgba8" },
        })
    };
    let passes: Vec<_> = passes.iter().enumerate().map(describe).collect();
    let manifest = json!({ "version": 1, "uses_depth": style.uses_depth(), "vertex": vertex, "passes": passes });
    files.push(BakedFile { name: "manifest.json".into(), text: format!("{manifest:#}\n") });
    files
}

/// Fragment passes for OpenGL 3.3 and WebGL 2, with a `manifest.json` of their order, inputs and formats.
pub fn bake_glsl(style: &Style) -> Result<Vec<BakedFile>, BakeError> {
    Ok(folder(style, &limited(passes(style))?, &GLSL))
}

/// The same for shader model 5.
pub fn bake_hlsl(style: &Style) -> Vec<BakedFile> {
    folder(style, &passes(style), &HLSL)
}

/// A user shader for mpv and libplacebo.
pub fn bake_mpv(style: &Style) -> Result<String, BakeError> {
    if style.uses_depth() {
        return Err(BakeError::NeedsDepth);
    }
    let (passes, mut text) = (limited(passes(style))?, format!("{}\n", crate::bake::MARK));
    for (index, pass) in passes.iter().enumerate() {
        put!(text, "\n//!DESC Scumble {}/{}\n//!HOOK MAIN", index + 1, passes.len());
        pass.inputs.iter().for_each(|input| put!(text, "//!BIND {}", MPV.name(input)));
        // The last pass saves nothing, and so replaces the picture.
        pass.output.iter().for_each(|output| put!(text, "//!SAVE {output}\n//!COMPONENTS 4"));
        text += &body::shader(style, pass, &MPV);
    }
    Ok(text)
}
