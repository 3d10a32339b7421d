//! One effect file for ReShade and vkBasalt.

use std::collections::BTreeMap;

use scumble_model::Style;

use super::{
    Host, Layout,
    draws::{self, Draw, Drawing, Wrapping},
    hlsl, package,
};
use crate::{
    BakeError, BakeOptions, BakedFile,
    emit::{levels::SizeRule, substitute, surround::Room, syntax::HLSL},
};

const EFFECT: &str = "Scumble.fx";

/// Nothing tells an effect how the camera moves, so its marks can't follow.
const BUILT_IN: BakeOptions = BakeOptions { scale: true, mask: true, mrt: true, ..BakeOptions::NONE };

pub(crate) const HOST: Host = Host {
    name: "reshade",
    label: "ReShade",
    summary: "One .fx file with sliders, for ReShade and vkBasalt, into a folder",
    layout: Layout::Package { numbered: &[], fixed: &[EFFECT, "README.md"] },
    offers: BUILT_IN,
    bake,
    caveat,
};

const WRAPPING: Wrapping = Wrapping {
    syntax: &HLSL,
    // The file declares each texture once, for all passes.
    texture: |_, _| String::new(),
    load: |name, at| match name {
        draws::DEPTH => format!("near_over_z({at})"),
        draws::MASK => format!("mask_at({at})"),
        _ => format!("fetch({name}, {at})"),
    },
    load_colour: |_| "fetch(cnn_colour, at)".into(),
    size: |_| vec!["return int2(BUFFER_WIDTH, BUFFER_HEIGHT);".into()],
    head: "",
    view: |_| String::new(),
    main: hlsl::main,
    may_be_flipped: false,
    has_alpha: false,
    room: Room::Frame,
};

fn caveat(style: &Style, _: BakeOptions) -> Option<&'static str> {
    style.uses_guide().then_some("a game gives ReShade no guide, so the effect makes normals from its depth")
}

fn bake(style: &Style, _: BakeOptions) -> Result<Vec<BakedFile>, BakeError> {
    let drawing = Drawing::new(style, BUILT_IN, &WRAPPING).limited()?;
    let mut functions = String::new();
    let mut passes = String::new();
    for (index, draw) in drawing.draws.iter().enumerate() {
        put!(functions, "namespace pass{index} {{\n\n{}\n}}\n", drawing.shader(draw));
        passes += &pass(index, draw);
    }
    let flag = |is_set: bool| u8::from(is_set).to_string();
    let words = [
        ("NAMESPACE", format!("Scumble{:08x}", fingerprint(&functions))),
        ("USES_DEPTH", flag(style.uses_depth())),
        ("USES_GUIDE", flag(style.uses_guide())),
        ("MAKES_MARKS", flag(style.network().makes_marks())),
        ("LEARNED_HEIGHT", style.notes.learned_height.unwrap_or(0).to_string()),
        ("TEXTURES", textures(&drawing)),
        ("FUNCTIONS", functions),
        ("PASSES", passes),
    ];
    let words = Vec::from_iter(words.iter().map(|(word, text)| (*word, text.trim_end())));
    Ok(vec![
        package::file(EFFECT, &substitute(include_str!("../../engines/reshade/effect.fx"), &words)),
        package::file("README.md", include_str!("../../engines/reshade/README.md")),
    ])
}

/// ReShade shares textures of the same name among effects, so each look needs names of its own.
fn fingerprint(text: &str) -> u32 {
    text.bytes().fold(0, |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

fn textures(drawing: &Drawing) -> String {
    let outputs = drawing.draws.iter().flat_map(|draw| draw.outputs.iter().map(move |name| (name, draw)));
    let mut text = String::new();
    for (name, draw) in BTreeMap::from_iter(outputs) {
        let SizeRule { add, divide } = drawing.size_rule(draw);
        let size = format!("Width = (BUFFER_WIDTH + {add}) / {divide}; Height = (BUFFER_HEIGHT + {add}) / {divide};");
        put!(text, "texture {name}_texture {{ {size} Format = {}; }};", drawing.format(draw).to_uppercase());
        put!(text, "sampler {name} {{ Texture = {name}_texture; SCUMBLE_UNFILTERED }};");
    }
    text
}

fn pass(index: usize, draw: &Draw) -> String {
    let targets =
        draw.outputs.iter().enumerate().map(|(target, name)| format!(" RenderTarget{target} = {name}_texture;"));
    format!("    pass {{ VertexShader = cover; PixelShader = pass{index}::main;{} }}\n", String::from_iter(targets))
}
