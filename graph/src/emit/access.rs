//! How a graph's statements spell what they read from outside, in each place where they can stand.

/// Fields with `$` in them are [patterns](super::pattern).
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub uv: &'static str,
    pub position: &'static str,
    pub normal: &'static str,
    pub color: &'static str,
    pub camera: &'static str,
    pub time: &'static str,
    pub size: &'static str,
    pub to_sun: &'static str,
    pub sunlight: &'static str,
    /// At the point `$0`, whose normal is `$1`.
    pub shadow: &'static str,
    /// Row `$0` of the view-projection.
    pub view_row: &'static str,
    /// The uniform called `$0`.
    pub uniform: &'static str,
    pub derivative_x: &'static str,
    pub derivative_y: &'static str,
    /// A filtered read of the texture in slot `$0`, at the UV `$1`.
    pub sample: &'static str,
    /// The same without mipmaps.
    pub sample_full_size: &'static str,
    /// A read of its pixel `$1`.
    pub load: &'static str,
}

impl Access {
    /// A vertex has no neighbours to take slopes from, and is placed before shadows are drawn.
    pub fn for_vertices(self) -> Self {
        let no_slope = "(0.0 * ($0))";
        Self { derivative_x: no_slope, derivative_y: no_slope, sample: self.sample_full_size, ..self.unshadowed() }
    }

    pub fn unshadowed(self) -> Self {
        Self { shadow: "1.0", ..self }
    }
}

pub(crate) const WGSL: Access = Access {
    uv: "input.uv",
    position: "input.position",
    normal: "input.normal",
    color: "input.colour",
    camera: "frame.camera_position",
    time: "frame.time",
    size: "size",
    to_sun: "sun.direction",
    sunlight: "sun.light",
    shadow: "sun_shadow($0, $1)",
    view_row: "transpose(frame.view_projection)[$0]",
    uniform: "parameters.$0",
    derivative_x: "dpdxFine($0)",
    derivative_y: "dpdyFine($0)",
    sample: "textureSample(tex$0, linear_sampler, $1)",
    sample_full_size: "textureSampleLevel(tex$0, linear_sampler, $1, 0.0)",
    load: "textureLoad(tex$0, vec2i($1), 0)",
};

pub(super) const HLSL: Access = Access {
    camera: "CameraPos",
    time: "Time",
    to_sun: "ToSun",
    sunlight: "Sunlight",
    view_row: "transpose(ViewProjection)[$0]",
    uniform: "$0",
    derivative_x: "ddx_fine($0)",
    derivative_y: "ddy_fine($0)",
    sample: "tex$0.Sample(linearSampler, $1)",
    sample_full_size: "tex$0.SampleLevel(linearSampler, $1, 0.0)",
    load: "tex$0.Load(int3(int2($1), 0))",
    ..WGSL
};

pub(super) const GLSL: Access = Access {
    uv: "uv",
    position: "position",
    normal: "normal",
    color: "mesh_color",
    derivative_x: "dFdxFine($0)",
    derivative_y: "dFdyFine($0)",
    sample: "texture(SAMPLED(tex$0), $1)",
    sample_full_size: "textureLod(SAMPLED(tex$0), $1, 0.0)",
    load: "texelFetch(SAMPLED(tex$0), ivec2($1), 0)",
    ..HLSL
};

// A function reads only its arguments, and keeps to what old versions of its language have.

pub(super) const GLSL_FUNCTION: Access = Access {
    uv: "in_uv",
    position: "in_position",
    normal: "in_normal",
    color: "in_color",
    camera: "in_camera",
    time: "in_time",
    size: "in_size",
    to_sun: "in_to_sun",
    sunlight: "in_sunlight",
    shadow: "in_shadow",
    view_row: "transpose(in_view_projection)[$0]",
    uniform: "$0",
    derivative_x: "dFdx($0)",
    derivative_y: "dFdy($0)",
    sample: "texture(in_texture$0, $1)",
    sample_full_size: "textureLod(in_texture$0, $1, 0.0)",
    load: "texelFetch(in_texture$0, ivec2($1), 0)",
};

pub(super) const WGSL_FUNCTION: Access = Access {
    derivative_x: "dpdx($0)",
    derivative_y: "dpdy($0)",
    sample: "textureSample(in_texture$0, in_texture$0_sampler, $1)",
    sample_full_size: "textureSampleLevel(in_texture$0, in_texture$0_sampler, $1, 0.0)",
    load: "textureLoad(in_texture$0, vec2i($1), 0)",
    ..GLSL_FUNCTION
};

/// `frames/hlsl/function.hlsl` defines these macros.
pub(super) const HLSL_FUNCTION: Access = Access {
    uv: "SG_UV(in_uv)",
    view_row: "SG_ROW(in_view_projection, $0)",
    derivative_x: "ddx($0)",
    derivative_y: "ddy($0)",
    sample: "SG_IMAGE(in_texture$0).Sample(SG_SAMPLER(in_texture$0), SG_UV($1))",
    sample_full_size: "SG_IMAGE(in_texture$0).SampleLevel(SG_SAMPLER(in_texture$0), SG_UV($1), 0.0)",
    load: "SG_IMAGE(in_texture$0).Load(int3(int2(SG_UV((($1) + 0.5) / in_size) * in_size), 0))",
    ..GLSL_FUNCTION
};
