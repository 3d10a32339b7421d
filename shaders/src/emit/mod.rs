//! The emitter: the text of one pass of a plan. It knows operations, and nothing of layers or hosts.
//!
//! A pass takes one of three forms, which differ in what they make small.
//!
//! | form | runs | is made for |
//! | --- | --- | --- |
//! | `pixel` | each pixel by itself, in any language of `syntax` | reading, and hosts without compute |
//! | `strip` | a workgroup down a strip of columns, with the weights as literals | time |
//! | `compact` | the same walk, as calls whose arguments are the packed weights | bytes |
//!
//! Cells have a compact form of their own, which takes a square of pixels at a time and serves both for bytes and for time.
//!
//! `pixel` and `strip` read other levels through the functions of `levels`, and all read the frame through `surround`.

pub(crate) mod compact;
pub(crate) mod compute_glsl;
pub(crate) mod constants;
pub(crate) mod formulas;
pub(crate) mod levels;
mod library;
mod minify;
pub(crate) mod pixel;
mod products;
pub(crate) mod strip;
pub(crate) mod surround;
pub(crate) mod syntax;

use scumble_model::plan::tokens;

/// Shader text with other text in place of some of its names.
pub(crate) fn substitute(original: &str, replacements: &[(&str, &str)]) -> String {
    let mut text = String::new();
    for token in tokens(original) {
        let is_member = text.ends_with('.');
        let replacement = replacements.iter().find(|&&(name, _)| name == token && !is_member);
        text += replacement.map_or(token, |&(_, other)| other);
    }
    text
}

/// Items with commas between them.
pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}

/// Floats with commas between them, each written so that it is read back exactly.
fn float_list(numbers: [f32; 4]) -> String {
    list(numbers.map(|number| format!("{number:e}")))
}
