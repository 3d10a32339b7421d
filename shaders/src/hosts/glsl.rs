//! OpenGL 3.3 and WebGL 2.

use scumble_model::Style;

use super::{
    Host, Layout,
    draws::{Drawing, Wrapping},
    manifest::{self, Dialect},
};
use crate::{
    BakeError, BakeOptions, BakedFile,
    emit::{surround::Room, syntax::GLSL},
};

pub(crate) const HOST: Host = Host {
    name: "glsl",
    label: "GLSL",
    summary: "Passes for OpenGL 3.3 and WebGL 2, with a manifest, into a folder",
    layout: Layout::Folder {
        numbered: &["pass_N.frag", "pass_N.es.frag"],
        are_optional: false,
        fixed: &["vertex.vert", "vertex.es.vert"],
        has_manifest: true,
    },
    offers: BakeOptions { mrt: true, ..BakeOptions::SURROUND },
    bake,
    caveat: |_, _| None,
};

const DIALECTS: [Dialect; 2] = [
    Dialect { name: "opengl", vertex_ending: ".vert", fragment_ending: ".frag", first_lines: "#version 330 core\n" },
    Dialect {
        name: "webgl2",
        vertex_ending: ".es.vert",
        fragment_ending: ".es.frag",
        first_lines: "#version 300 es\nprecision highp float;\nprecision highp int;\nprecision highp sampler2D;\n",
    },
];

const VERTEX_SHADER: &str = "\
// Draw three vertices, with no buffers.
void main() {
    gl_Position = vec4(4.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0, 0.0, 1.0);
}
";

const HEAD: &str = "\
// Strength; depth scale; 1 if the textures' first row is the bottom one, as in what OpenGL has drawn; marks seed.
uniform vec4 cnn_controls;

// Looks count rows from the top. This turns a pixel of the host's textures over, or back.
ivec2 cnn_upright(ivec2 at, ivec2 size) { return cnn_controls.z > 0.5 ? ivec2(at.x, size.y - 1 - at.y) : at; }

";

fn main(further: &[String]) -> String {
    let mut text = String::from("layout(location = 0) out vec4 cnn_result;\n");
    let mut body = String::from("    cnn_result = cnn_draw(ivec2(gl_FragCoord.xy));\n");
    for (target, value) in (1..).zip(further) {
        put!(text, "layout(location = {target}) out vec4 cnn_result{target};");
        put!(body, "    cnn_result{target} = {value};");
    }
    format!("{text}\nvoid main() {{\n{body}}}\n")
}

pub(super) const WRAPPING: Wrapping = Wrapping {
    syntax: &GLSL,
    texture: |name, _| format!("uniform sampler2D {name};\n"),
    load: |name, at| format!("texelFetch({name}, {at}, 0)"),
    load_colour: |_| "texelFetch(cnn_colour, at, 0)".into(),
    size: |name| vec![format!("return textureSize({name}, 0);")],
    head: HEAD,
    view: |_| "uniform vec4 cnn_view;\n".into(),
    main,
    may_be_flipped: true,
    has_alpha: true,
    room: Room::Any,
};

/// Fragment passes for OpenGL 3.3 and WebGL 2, with a `manifest.json` of their order, inputs and formats.
pub fn bake_glsl(style: &Style) -> Result<Vec<BakedFile>, BakeError> {
    bake(style, BakeOptions::default())
}

fn bake(style: &Style, options: BakeOptions) -> Result<Vec<BakedFile>, BakeError> {
    Ok(manifest::folder(&Drawing::new(style, options, &WRAPPING).limited()?, VERTEX_SHADER, &DIALECTS))
}
