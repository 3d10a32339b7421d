//! Direct3D's shader model 5.

use scumble_model::Style;

use super::{
    Host, Layout,
    draws::{Drawing, Wrapping},
    manifest::{self, Dialect},
};
use crate::{
    BakeOptions, BakedFile,
    emit::{surround::Room, syntax::HLSL},
};

pub(crate) const HOST: Host = Host {
    name: "hlsl",
    label: "HLSL",
    summary: "Passes for shader model 5, with a manifest, into a folder",
    layout: Layout::Folder {
        numbered: &["pass_N.hlsl"],
        are_optional: false,
        fixed: &["vertex.hlsl"],
        has_manifest: true,
    },
    offers: BakeOptions { mrt: true, ..BakeOptions::SURROUND },
    bake: |style, options| Ok(bake(style, options)),
    caveat: |_, _| None,
};

const DIALECT: Dialect = Dialect { name: "hlsl", vertex_ending: ".hlsl", fragment_ending: ".hlsl", first_lines: "" };

const VERTEX_SHADER: &str = "\
// Draw three vertices, with no buffers. They run clockwise.
float4 main(uint index : SV_VertexID) : SV_Position {
    return float4(4.0 * float2(index >> 1, index & 1) - 1.0, 0.0, 1.0);
}
";

const HEAD: &str = "\
// Strength, depth scale, 0 and marks seed.
cbuffer Controls : register(b0) { float4 cnn_controls; };

";

pub(super) fn main(further: &[String]) -> String {
    let mut parameters = String::from("float4 position : SV_Position");
    let mut body = String::from("    float4 result = cnn_draw(int2(position.xy));\n");
    for (target, value) in (1..).zip(further) {
        parameters += &format!(", out float4 result{target} : SV_Target{target}");
        put!(body, "    result{target} = {value};");
    }
    format!("float4 main({parameters}) : SV_Target {{\n{body}    return result;\n}}\n")
}

const WRAPPING: Wrapping = Wrapping {
    syntax: &HLSL,
    texture: |name, index| format!("Texture2D<float4> {name} : register(t{index});\n"),
    load: |name, at| format!("{name}.Load(int3({at}, 0))"),
    load_colour: |_| "cnn_colour.Load(int3(at, 0))".into(),
    size: |name| {
        vec![
            "uint width, height;".into(),
            format!("{name}.GetDimensions(width, height);"),
            "return int2(width, height);".into(),
        ]
    },
    head: HEAD,
    view: |_| "cbuffer View : register(b1) { float4 cnn_view; };\n".into(),
    main,
    may_be_flipped: false,
    has_alpha: true,
    room: Room::Any,
};

/// Fragment passes for shader model 5, with a `manifest.json` of their order, inputs and formats.
pub fn bake_hlsl(style: &Style) -> Vec<BakedFile> {
    bake(style, BakeOptions::default())
}

fn bake(style: &Style, options: BakeOptions) -> Vec<BakedFile> {
    manifest::folder(&Drawing::new(style, options, &WRAPPING), VERTEX_SHADER, &[DIALECT])
}
