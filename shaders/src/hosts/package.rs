//! What the engines' packages have in common: fixed files, and the look as data beside them.

use scumble_model::Style;
use serde_json::{Value, json};

use super::draws::{Draw, Drawing};
use crate::{BakeOptions, BakedFile, Effect, bake::MARK_WORDS, emit::levels::SizeRule};

/// A file, under a comment in its own language that says where it comes from.
pub(super) fn file(name: &str, text: &str) -> BakedFile {
    let comment = match name.rsplit('.').next() {
        Some("md") => format!("<!-- {MARK_WORDS} -->"),
        Some("gd") => format!("# {MARK_WORDS}"),
        Some("cfg" | "tres") => format!("; {MARK_WORDS}"),
        _ => format!("// {MARK_WORDS}"),
    };
    BakedFile { name: name.into(), text: format!("{comment}\n{text}") }
}

/// What a host must know of a look, whichever way it runs it.
pub(super) fn facts(style: &Style) -> Value {
    json!({
        "usesDepth": style.uses_depth(),
        "usesGuide": style.uses_guide(),
        "learnedHeight": style.notes.learned_height,
    })
}

/// The fused kernels, from the fastest. A host runs the first that has all that a frame needs, so steering costs
/// nothing until it is used.
pub(super) fn kernels(style: &Style, f16: bool, code: impl Fn(&Effect) -> String) -> Vec<Value> {
    let masked = BakeOptions { mask: true, ..BakeOptions::NONE };
    let kernel = |options: BakeOptions| {
        let effect = Effect::with_options(style, BakeOptions { f16, ..options });
        json!({
            "hasMask": options.mask,
            "hasView": options.has_view(),
            "scratchBytesPerPixel": effect.scratch_bytes_per_pixel,
            "passes": dispatches(&effect),
            "code": code(&effect),
        })
    };
    [BakeOptions::NONE, masked, BakeOptions::STEERING].map(kernel).into()
}

pub(super) fn dispatches(effect: &Effect) -> Value {
    effect.passes.iter().map(|pass| json!({ "entry": pass.entry, "tile": pass.tile })).collect()
}

/// A draw's textures, as a manifest gives them.
pub(super) fn draw(drawing: &Drawing, draw: &Draw) -> Value {
    let SizeRule { add, divide } = drawing.size_rule(draw);
    json!({ "inputs": draw.inputs, "outputs": draw.outputs, "format": drawing.format(draw), "add": add, "divide": divide })
}
