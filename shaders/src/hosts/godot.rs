//! An add-on for Godot 4: a compositor effect with the fused kernel, and a node that draws with canvas shaders.

use scumble_model::{Style, plan::tokens};

use super::{
    Host, Layout,
    draws::{Draw, Drawing, Wrapping},
    glsl, package,
};
use crate::{
    BakeError, BakeOptions, BakedFile,
    emit::{compute_glsl, list, syntax::GODOT},
};

pub(crate) const HOST: Host = Host {
    name: "godot",
    label: "Godot",
    summary: "A Godot 4 add-on, into a folder such as addons/my_look",
    layout: Layout::Package {
        numbered: &["pass_N.gdshader"],
        fixed: &[
            "README.md",
            "plugin.cfg",
            "plugin.gd",
            "look_effect.tres",
            "look_effect.gd",
            "compute.gd",
            "frame_shaders.gd",
            "tone_mapping.gd",
            "look_layer.gd",
            "look.gd",
            "draws.gd",
        ],
    },
    offers: BakeOptions::STEERING,
    bake,
    caveat,
};

const FIXED: [(&str, &str); 9] = [
    ("README.md", include_str!("../../engines/godot/README.md")),
    ("plugin.cfg", include_str!("../../engines/godot/plugin.cfg")),
    ("plugin.gd", include_str!("../../engines/godot/plugin.gd")),
    ("look_effect.tres", include_str!("../../engines/godot/look_effect.tres")),
    ("look_effect.gd", include_str!("../../engines/godot/look_effect.gd")),
    ("compute.gd", include_str!("../../engines/godot/compute.gd")),
    ("frame_shaders.gd", include_str!("../../engines/godot/frame_shaders.gd")),
    ("tone_mapping.gd", include_str!("../../engines/godot/tone_mapping.gd")),
    ("look_layer.gd", include_str!("../../engines/godot/look_layer.gd")),
];

const SHADER_START: &str = "shader_type canvas_item;\nrender_mode blend_disabled, unshaded;\n\n";

const WRAPPING: Wrapping = Wrapping {
    syntax: &GODOT,
    texture: |name, _| format!("uniform highp sampler2D {name} : filter_nearest, repeat_disable;\n"),
    load: |name, at| format!("fetch({name}, {at}, {name}_is_split)"),
    load_colour: |_| "from_viewport(texelFetch(cnn_colour, at, 0))".into(),
    head: include_str!("../../engines/godot/head.gdshader"),
    // It differs from pass to pass.
    main: |_| String::new(),
    may_be_flipped: false,
    ..glsl::WRAPPING
};

fn caveat(style: &Style, _: BakeOptions) -> Option<&'static str> {
    (style.uses_depth() || style.uses_guide()).then_some(
        "Godot gives depth and normals only to the compositor effect, in Forward+; the node needs them as textures of yours",
    )
}

fn bake(style: &Style, _: BakeOptions) -> Result<Vec<BakedFile>, BakeError> {
    let drawing = Drawing::new(style, BakeOptions::STEERING, &WRAPPING).limited()?;
    let mut files = Vec::from(FIXED.map(|(name, text)| package::file(name, text)));

    // Scripts hold the data, since an exported game leaves out files that are not resources.
    let kernels = serde_json::Value::from(package::kernels(style, false, compute_glsl::translate));
    let facts = package::facts(style);
    files.push(package::file("look.gd", &format!("const FACTS = {facts}\nconst KERNELS = {kernels}\n")));

    let names = Vec::from_iter((0..drawing.draws.len()).map(|index| format!("pass_{index}.gdshader")));
    let draws = list(drawing.draws.iter().map(|draw| package::draw(&drawing, draw)));
    let shaders = list(names.iter().map(|name| format!("preload(\"{name}\")")));
    files.push(package::file("draws.gd", &format!("const DRAWS = [{draws}]\nconst SHADERS = [{shaders}]\n")));
    files.extend(names.iter().zip(&drawing.draws).map(|(name, draw)| package::file(name, &shader(&drawing, draw))));
    Ok(files)
}

fn shader(drawing: &Drawing, draw: &Draw) -> String {
    let is_split = |draw: &Draw| drawing.format(draw) == "rgba32f";
    let mut text = SHADER_START.to_owned();
    for name in &draw.inputs {
        let is_split = drawing.draws.iter().any(|writer| writer.outputs.contains(name) && is_split(writer));
        put!(text, "const bool {name}_is_split = {is_split};");
    }
    let colour = if is_split(draw) {
        "to_split(cnn_draw(ivec2(fract(UV * vec2(2.0, 1.0)) * target_size)), UV.x > 0.5)"
    } else if draw.outputs.is_empty() {
        "to_viewport(cnn_draw(ivec2(UV * target_size)))"
    } else {
        "to_half(cnn_draw(ivec2(UV * target_size)))"
    };
    text + &with_phase_as_parameter(&format!("{}void fragment() {{\n    COLOR = {colour};\n}}\n", drawing.shader(draw)))
}

/// Godot's language has no global variables, so every function of ours hands the grid's phase on.
fn with_phase_as_parameter(shader: &str) -> String {
    const GLOBAL: &str = "ivec2 cnn_phase;\n";
    if !shader.contains(GLOBAL) {
        return shader.into();
    }
    let mut text = String::new();
    for line in shader.split_inclusive('\n').filter(|&line| line != GLOBAL) {
        let words = tokens(line);
        for (index, word) in words.iter().enumerate() {
            text += word;
            if *word == "(" && index > 0 && words[index - 1].starts_with("cnn_") {
                // A definition is `TYPE NAME(` at the start of a line.
                let is_definition = index == 3 && words[0] != " ";
                text += if is_definition { "inout ivec2 cnn_phase" } else { "cnn_phase" };
                text += if words[index + 1] == ")" { "" } else { ", " };
            }
        }
        if line.starts_with("void fragment") {
            put!(text, "    ivec2 cnn_phase = ivec2(0);");
        }
    }
    text
}
