//! What differs between the targets. `native.rs` spells the arithmetic, and `frames/` holds the longer fixed text.
//!
//! Each piece of that text is a file of its own, so one that is missing or misnamed stops the build.

use crate::Type;

/// A shading language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// WebGPU's.
    Wgsl,
    /// Shader model 5, with SparkEngine's bindings.
    Hlsl,
    /// Version 4.50, for OpenGL and Vulkan.
    Glsl,
}

impl Target {
    pub(crate) const COUNT: usize = 3;

    pub(super) fn syntax(self) -> &'static Syntax {
        match self {
            Self::Wgsl => &WGSL,
            Self::Hlsl => &HLSL,
            Self::Glsl => &GLSL,
        }
    }

    /// What it calls a type.
    pub(crate) fn type_name(self, ty: Type) -> &'static str {
        let names = &self.syntax().types;
        match ty {
            Type::Float => names.float,
            Type::Vec2 => names.vec2,
            Type::Vec3 => names.vec3,
            Type::Vec4 => names.vec4,
            Type::Bool => names.bool,
            Type::Int => names.int,
            Type::Uint => names.uint,
        }
    }
}

/// Fields with `$` in them are [patterns](super::pattern).
pub(super) struct Syntax {
    types: TypeNames,
    pub int_suffix: &'static str,
    /// A vector of the scalar `$0`, repeated.
    pub splat: &'static str,
    /// The first line of the function `$0`, whose arguments are `$1`.
    pub function: &'static str,
    pub argument: &'static str,
    /// The declaration of a variable, up to its value.
    pub variable: &'static str,
    /// The declaration of a member of the parameter buffer.
    pub member: &'static str,
    /// A read of that member.
    pub uniform: &'static str,
    /// The last statement of the pixel stage, up to its value.
    pub result: &'static str,
    pub uv: &'static str,
    pub position: &'static str,
    pub normal: &'static str,
    pub camera: &'static str,
    pub time: &'static str,
    pub derivative_x: &'static str,
    pub derivative_y: &'static str,
    /// A filtered read of the texture in slot `$0`, at the UV `$1`.
    pub sample: &'static str,
    /// A read of its pixel `$1`.
    pub load: &'static str,

    /// A line that must come before all else.
    pub version: Option<&'static str>,
    /// What both stages read: the camera and the time.
    pub uniforms: &'static str,
    pub sampler: &'static str,
    /// The declaration of the texture in slot `$0`, whose binding is `$1`.
    pub texture: &'static str,
    /// The declaration of the parameter buffer, whose members are `$0`.
    pub parameters: &'static str,
    pub mesh: Stages,
    pub screen: Stages,
    pub files: Files,
}

struct TypeNames {
    float: &'static str,
    vec2: &'static str,
    vec3: &'static str,
    vec4: &'static str,
    bool: &'static str,
    int: &'static str,
    uint: &'static str,
}

/// The fixed text of the two stages, for one way of drawing.
pub(super) struct Stages {
    /// The structure that one stage passes to the other, if they need one.
    pub varyings: Option<&'static str>,
    pub vertex: &'static str,
    /// Up to where the graph's statements go. For the screen it defines `size` and `uv`.
    pub pixel: &'static str,
}

/// How the stages are divided between files, and what those are called.
#[derive(Clone, Copy)]
pub(super) enum Files {
    Module(&'static str),
    Separate { vertex: &'static str, pixel: &'static str },
}

static WGSL: Syntax = Syntax {
    types: TypeNames {
        float: "f32",
        vec2: "vec2f",
        vec3: "vec3f",
        vec4: "vec4f",
        bool: "bool",
        int: "i32",
        uint: "u32",
    },
    int_suffix: "i",
    splat: "$T($0)",
    function: "fn $0($1) -> $T {\n",
    argument: "$0: $T",
    variable: "    let $0 = ",
    member: "    $0: $T,",
    uniform: "parameters.$0",
    result: "    return ",
    uv: "input.uv",
    position: "input.position",
    normal: "input.normal",
    camera: "frame.camera_position",
    time: "frame.time",
    derivative_x: "dpdxFine($0)",
    derivative_y: "dpdyFine($0)",
    sample: "textureSample(tex$0, linear_sampler, $1)",
    load: "textureLoad(tex$0, vec2i($1), 0)",
    version: None,
    uniforms: include_str!("../../frames/wgsl/uniforms.wgsl"),
    sampler: include_str!("../../frames/wgsl/sampler.wgsl"),
    texture: include_str!("../../frames/wgsl/texture.wgsl"),
    parameters: include_str!("../../frames/wgsl/parameters.wgsl"),
    mesh: Stages {
        varyings: Some(include_str!("../../frames/wgsl/mesh_varyings.wgsl")),
        vertex: include_str!("../../frames/wgsl/mesh_vertex.wgsl"),
        pixel: include_str!("../../frames/wgsl/mesh_pixel.wgsl"),
    },
    screen: Stages {
        varyings: None,
        vertex: include_str!("../../frames/wgsl/screen_vertex.wgsl"),
        pixel: include_str!("../../frames/wgsl/screen_pixel.wgsl"),
    },
    files: Files::Module("material.wgsl"),
};

static HLSL: Syntax = Syntax {
    types: TypeNames {
        float: "float",
        vec2: "float2",
        vec3: "float3",
        vec4: "float4",
        bool: "bool",
        int: "int",
        uint: "uint",
    },
    int_suffix: "",
    splat: "(($T)($0))",
    function: "$T $0($1) {\n",
    argument: "$T $0",
    variable: "    $T $0 = ",
    member: "    $T $0;",
    uniform: "$0",
    result: "    return ",
    uv: "input.uv",
    position: "input.position",
    normal: "input.normal",
    camera: "CameraPos",
    time: "Time",
    derivative_x: "ddx_fine($0)",
    derivative_y: "ddy_fine($0)",
    sample: "tex$0.Sample(linearSampler, $1)",
    load: "tex$0.Load(int3(int2($1), 0))",
    version: None,
    uniforms: include_str!("../../frames/hlsl/uniforms.hlsl"),
    sampler: include_str!("../../frames/hlsl/sampler.hlsl"),
    texture: include_str!("../../frames/hlsl/texture.hlsl"),
    parameters: include_str!("../../frames/hlsl/parameters.hlsl"),
    mesh: Stages {
        varyings: Some(include_str!("../../frames/hlsl/mesh_varyings.hlsl")),
        vertex: include_str!("../../frames/hlsl/mesh_vertex.hlsl"),
        pixel: include_str!("../../frames/hlsl/mesh_pixel.hlsl"),
    },
    screen: Stages {
        varyings: None,
        vertex: include_str!("../../frames/hlsl/screen_vertex.hlsl"),
        pixel: include_str!("../../frames/hlsl/screen_pixel.hlsl"),
    },
    files: Files::Separate { vertex: "vertex.hlsl", pixel: "pixel.hlsl" },
};

static GLSL: Syntax = Syntax {
    types: TypeNames {
        float: "float",
        vec2: "vec2",
        vec3: "vec3",
        vec4: "vec4",
        bool: "bool",
        int: "int",
        uint: "uint",
    },
    int_suffix: "",
    splat: "$T($0)",
    function: "$T $0($1) {\n",
    argument: "$T $0",
    variable: "    $T $0 = ",
    member: "    $T $0;",
    uniform: "$0",
    result: "    color = ",
    uv: "uv",
    position: "position",
    normal: "normal",
    camera: "CameraPos",
    time: "Time",
    derivative_x: "dFdxFine($0)",
    derivative_y: "dFdyFine($0)",
    sample: "texture(SAMPLED(tex$0), $1)",
    load: "texelFetch(SAMPLED(tex$0), ivec2($1), 0)",
    version: Some("#version 450\n"),
    uniforms: include_str!("../../frames/glsl/uniforms.glsl"),
    sampler: include_str!("../../frames/glsl/sampler.glsl"),
    texture: include_str!("../../frames/glsl/texture.glsl"),
    parameters: include_str!("../../frames/glsl/parameters.glsl"),
    mesh: Stages {
        varyings: None,
        vertex: include_str!("../../frames/glsl/mesh_vertex.glsl"),
        pixel: include_str!("../../frames/glsl/mesh_pixel.glsl"),
    },
    screen: Stages {
        varyings: None,
        vertex: include_str!("../../frames/glsl/screen_vertex.glsl"),
        pixel: include_str!("../../frames/glsl/screen_pixel.glsl"),
    },
    files: Files::Separate { vertex: "vertex.glsl", pixel: "pixel.glsl" },
};
