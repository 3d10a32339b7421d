//! The fixed text round a graph's statements in a whole shader. `frames/` holds the longer pieces.
//!
//! Each is a file of its own, so one that is missing or misnamed stops the build. Text with `$` in it is a
//! [pattern](super::pattern).

use super::{
    Files, RETURN,
    access::{self, Access},
};

pub(crate) struct Frame {
    pub(super) access: Access,
    pub(super) files: Files,
    /// A line that must come before all else.
    pub(super) version: &'static str,
    /// What both stages read: the camera and the time.
    pub(super) uniforms: &'static str,
    pub(super) sampler: &'static str,
    /// The declaration of the texture in slot `$0`, whose binding is `$1`.
    pub(super) texture: &'static str,
    /// The declaration of the parameter buffer, whose members are `$0`, and that of one member.
    pub(super) parameters: &'static str,
    pub(super) member: &'static str,
    pub(super) sun: &'static str,
    /// It defines `sun_shadow`.
    pub(super) shadow: &'static str,
    pub(super) mesh: Stages,
    pub(super) screen: Stages,
    pub(super) vertex_color: VertexColor,
    /// The first line of the function `vertex_offset`, and the vertex stage's statements that call it.
    pub(super) offset_function: &'static str,
    pub(super) offset_call: &'static str,
    /// The statement that drops a pixel unless `$0` is 1.
    pub discard: &'static str,
    /// The last statement of the pixel stage.
    pub(super) result: &'static str,
}

/// The two stages, for one way of drawing.
pub(super) struct Stages {
    /// What one passes to the other. `$0` is any vertex colour, and `$1` is GLSL's `in` or `out`.
    pub varyings: &'static str,
    /// `$0` and `$1` read and pass on any vertex colour, and `$2` applies any offset.
    pub vertex: &'static str,
    /// Up to where the graph's statements go. For the screen it defines `size` and `uv`.
    pub pixel: &'static str,
}

/// What only a graph that reads the vertices' colours has.
#[derive(Clone, Copy, Default)]
pub(super) struct VertexColor {
    /// `$0` is GLSL's `in` or `out`.
    pub varying: &'static str,
    pub attribute: &'static str,
    pub passing: &'static str,
}

pub(crate) static WGSL: Frame = Frame {
    access: access::WGSL,
    files: Files::Module("material.wgsl"),
    version: "",
    uniforms: include_str!("../../frames/wgsl/uniforms.wgsl"),
    sampler: include_str!("../../frames/wgsl/sampler.wgsl"),
    texture: include_str!("../../frames/wgsl/texture.wgsl"),
    parameters: include_str!("../../frames/wgsl/parameters.wgsl"),
    member: "    $0: $T,",
    sun: include_str!("../../frames/wgsl/sun.wgsl"),
    shadow: include_str!("../../frames/wgsl/shadow.wgsl"),
    mesh: Stages {
        varyings: include_str!("../../frames/wgsl/mesh_varyings.wgsl"),
        vertex: include_str!("../../frames/wgsl/mesh_vertex.wgsl"),
        pixel: include_str!("../../frames/wgsl/mesh_pixel.wgsl"),
    },
    screen: Stages {
        varyings: "",
        vertex: include_str!("../../frames/wgsl/screen_vertex.wgsl"),
        pixel: include_str!("../../frames/wgsl/screen_pixel.wgsl"),
    },
    vertex_color: VertexColor {
        varying: "    @location(3) colour: vec4f,\n",
        attribute: ", @location(3) colour: vec4f",
        passing: ", colour",
    },
    offset_function: "fn vertex_offset(input: Varyings) -> vec3f {\n",
    offset_call: "    output.position += vertex_offset(output);\n    \
        output.pixel = frame.view_projection * vec4(output.position, 1.0);\n",
    discard: "    if ($0) < 0.5 { discard; }\n",
    result: RETURN,
};

pub(super) static HLSL: Frame = Frame {
    access: access::HLSL,
    files: Files::Separate { vertex: "vertex.hlsl", pixel: "pixel.hlsl" },
    version: "",
    uniforms: include_str!("../../frames/hlsl/uniforms.hlsl"),
    sampler: include_str!("../../frames/hlsl/sampler.hlsl"),
    texture: include_str!("../../frames/hlsl/texture.hlsl"),
    parameters: include_str!("../../frames/hlsl/parameters.hlsl"),
    member: "    $T $0;",
    sun: include_str!("../../frames/hlsl/sun.hlsl"),
    shadow: include_str!("../../frames/hlsl/shadow.hlsl"),
    mesh: Stages {
        varyings: include_str!("../../frames/hlsl/mesh_varyings.hlsl"),
        vertex: include_str!("../../frames/hlsl/mesh_vertex.hlsl"),
        pixel: include_str!("../../frames/hlsl/mesh_pixel.hlsl"),
    },
    screen: Stages {
        varyings: "",
        vertex: include_str!("../../frames/hlsl/screen_vertex.hlsl"),
        pixel: include_str!("../../frames/hlsl/screen_pixel.hlsl"),
    },
    vertex_color: VertexColor {
        varying: "    float4 colour : COLOR0;\n",
        attribute: ", float4 colour : COLOR0",
        passing: "    output.colour = colour;\n",
    },
    offset_function: "float3 vertex_offset(Varyings input) {\n",
    offset_call: "    output.position += vertex_offset(output);\n    \
        output.pixel = mul(float4(output.position, 1.0), ViewProjection);\n",
    discard: "    if (($0) < 0.5) discard;\n",
    result: RETURN,
};

pub(super) static GLSL: Frame = Frame {
    access: access::GLSL,
    files: Files::Separate { vertex: "vertex.glsl", pixel: "pixel.glsl" },
    version: "#version 450\n",
    uniforms: include_str!("../../frames/glsl/uniforms.glsl"),
    sampler: include_str!("../../frames/glsl/sampler.glsl"),
    texture: include_str!("../../frames/glsl/texture.glsl"),
    parameters: include_str!("../../frames/glsl/parameters.glsl"),
    member: "    $T $0;",
    sun: include_str!("../../frames/glsl/sun.glsl"),
    shadow: include_str!("../../frames/glsl/shadow.glsl"),
    mesh: Stages {
        varyings: include_str!("../../frames/glsl/mesh_varyings.glsl"),
        vertex: include_str!("../../frames/glsl/mesh_vertex.glsl"),
        pixel: include_str!("../../frames/glsl/mesh_pixel.glsl"),
    },
    screen: Stages {
        varyings: "",
        vertex: include_str!("../../frames/glsl/screen_vertex.glsl"),
        pixel: include_str!("../../frames/glsl/screen_pixel.glsl"),
    },
    vertex_color: VertexColor {
        varying: "layout(location = 3) $0 vec4 mesh_color;\n",
        attribute: "layout(location = 3) in vec4 vertex_color;\n",
        passing: "    mesh_color = vertex_color;\n",
    },
    offset_function: "vec3 vertex_offset() {\n",
    offset_call: "    position += vertex_offset();\n    gl_Position = ViewProjection * vec4(position, 1.0);\n",
    discard: "    if (($0) < 0.5) discard;\n",
    result: "    color = $0;\n",
};
