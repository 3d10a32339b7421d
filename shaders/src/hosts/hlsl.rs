//! Direct3D's shader model 5.

use scumble_model::Style;

use super::{
    Host, Layout,
    draws::{self, Wrapping},
    manifest::{self, Dialect},
};
use crate::{BakedFile, emit::syntax::HLSL};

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
    bake: |style| Ok(bake_hlsl(style)),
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

int2 cnn_size() {
    uint width, height;
    cnn_colour.GetDimensions(width, height);
    return int2(width, height);
}

int cnn_down() { return 1; }
float4 cnn_colour_at(int2 at) { return saturate(cnn_colour.Load(int3(at, 0))); }

";

const MAIN: &str = "\
float4 main(float4 position : SV_Position) : SV_Target {
    return cnn_draw(int2(position.xy));
}
";

const WRAPPING: Wrapping = Wrapping {
    syntax: &HLSL,
    texture: |name, index| format!("Texture2D<float4> {name} : register(t{index});\n"),
    load: |name, at| format!("{name}.Load(int3({at}, 0))"),
    head: HEAD,
    main: MAIN,
    has_alpha: true,
};

/// Fragment passes for shader model 5, with a `manifest.json` of their order, inputs and formats.
pub fn bake_hlsl(style: &Style) -> Vec<BakedFile> {
    manifest::folder(style, &draws::draws(style), &WRAPPING, VERTEX_SHADER, &[DIALECT])
}
