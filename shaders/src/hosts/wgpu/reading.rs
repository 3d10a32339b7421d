//! How a pass reads the frame and what earlier passes wrote: through the snippets, or with options through the surround.

use scumble_model::{Style, plan::Level};

use super::{DepthTexture, Encodings, Handed, binding};
use crate::{
    BakeOptions,
    compose::generated,
    emit::{
        surround::{Room, Surround},
        syntax::WGSL,
    },
    schedule::Pass,
};

/// It compares bits, since a compiler may assume that floats are never NaN.
const NOT_NEGATIVE: &str = "\
// Negative numbers and NaN become 0.
fn cnn_not_negative(x: vec4f) -> vec4f {
    return select(vec4(0.0), x, bitcast<vec4u>(x) <= vec4(0x7f800000u));
}

";

pub(super) struct Reading<'a> {
    pub surround: Surround<'a>,
    depth: DepthTexture,
}

impl<'a> Reading<'a> {
    pub fn new(style: &'a Style, depth: DepthTexture, options: BakeOptions, encodings: Encodings) -> Self {
        Self { surround: Surround::new(style, options, encodings, Room::Any), depth }
    }

    /// The expression for where a pixel of the network's lies in a texture.
    pub fn texel(&self, pixel: &str) -> String {
        if self.surround.has_phases() { format!("cnn_texel({pixel})") } else { pixel.into() }
    }

    /// The reverse, which also takes up the texel's phase.
    pub fn pixel(&self, texel: &str) -> String {
        if self.surround.has_phases() { format!("cnn_enter({texel})") } else { texel.into() }
    }

    /// The bindings of what a pass is handed, each with its function `NAME_at(pixel, group)`.
    pub fn handed_textures(&self, pass: &Pass) -> String {
        let mut text = String::new();
        for handed in super::handed(pass) {
            let at = match (handed, pass.level) {
                (Handed::Own, Level::Full) if self.surround.options.is_plain() => {
                    text += "#include <hidden>\n\n";
                    continue;
                }
                (Handed::Own, Level::Full) => self.texel("cnn_clamp(pixel)"),
                (Handed::Own, _) => "cnn_level_neighbour(pixel, 0, 0)".into(),
                // The functions that resample clamp their own taps.
                _ => "pixel".into(),
            };
            let name = texture_name(handed);
            put!(text, "@group(0) @binding({}) var {name}: texture_2d_array<f32>;\n", binding::of_level(handed));
            put!(text, "fn {name}_at(pixel: vec2i, group: i32) -> vec4f {{");
            put!(text, "    return textureLoad({name}, {at}, group, 0);\n}}\n");
        }
        text
    }

    /// A whole shader, from the text of a pass and any that is minified. `has_output` says if it calls `cnn_output`.
    pub fn shader(&self, text: &str, minified: &str, has_output: bool) -> String {
        let surround = &self.surround;
        let include =
            |is_needed: bool, name: &str| if is_needed { format!("#include <{name}>\n\n") } else { String::new() };
        let has_guide = surround.style.uses_guide();
        if surround.options.is_plain() {
            let further = include(has_guide, "guide") + &include(has_output, "output");
            return generated(&format!("#include <input>\n\n{further}{text}"), self.depth) + minified;
        }
        let guide = include(has_guide, "generated/guide");
        let own = generated(&format!("#include <controls>\n#include <generated/sources>\n{guide}{text}"), self.depth)
            + minified;
        let functions = surround.library.needed_by(&own, &WGSL);
        format!("{own}\n{}{functions}", frame_textures(surround.options, &functions))
    }
}

fn texture_name(handed: Handed) -> &'static str {
    match handed {
        Handed::Own => "cnn_hidden",
        Handed::Finer => "cnn_finer",
        Handed::Coarser => "cnn_coarser",
    }
}

pub(super) fn load(handed: Handed, texture: usize, at: &str) -> String {
    format!("{}_at({at}, {texture})", texture_name(handed))
}

/// The bindings that these functions of the surround read, and the functions through which they do.
fn frame_textures(options: BakeOptions, functions: &str) -> String {
    let mut text = NOT_NEGATIVE.to_owned();
    if options.has_view() {
        put!(text, "// The scale; 1 to run only at the learned size; the marks' offset, right and down.");
        put!(text, "@group(0) @binding({}) var<uniform> cnn_view: vec4f;\n", binding::VIEW);
    }
    put!(text, "fn cnn_frame_size() -> vec2i {{ return vec2i(textureDimensions(cnn_colour)); }}");
    put!(text, "fn cnn_load_depth(at: vec2i) -> vec4f {{ return cnn_not_negative(textureLoad(cnn_depth, at, 0)); }}\n");
    let textures = [
        ("colour", binding::COLOUR, "cnn_not_negative"),
        ("mask", binding::MASK, "cnn_not_negative"),
        ("guide", binding::GUIDE, "cnn_not_negative"),
        ("under", binding::UNDER, "cnn_not_negative"),
        ("prepared", binding::PREPARED, ""),
        ("change", binding::CHANGE, ""),
    ];
    for (name, index, check) in textures {
        if index == binding::COLOUR || functions.contains(&format!("cnn_load_{name}")) {
            put!(text, "@group(0) @binding({index}) var cnn_{name}: texture_2d<f32>;");
            put!(text, "fn cnn_load_{name}(at: vec2i) -> vec4f {{ return {check}(textureLoad(cnn_{name}, at, 0)); }}");
            put!(text, "fn cnn_{name}_size() -> vec2i {{ return vec2i(textureDimensions(cnn_{name})); }}\n");
        }
    }
    text
}
