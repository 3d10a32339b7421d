//! What differs between the targets. `native.rs` spells the arithmetic, and `frames/` holds the fixed text.

use std::sync::LazyLock;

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

/// In a pattern, `$0` is an argument and `$T` a type.
pub(super) struct Syntax {
    pub types: [&'static str; 7],
    pub int_suffix: &'static str,
    pub splat: &'static str,
    pub function: &'static str,
    pub argument: &'static str,
    pub variable: &'static str,
    pub member: &'static str,
    pub uniform: &'static str,
    /// The last statement of the pixel stage, up to its value.
    pub result: &'static str,
    pub attributes: [&'static str; 3],
    pub camera: &'static str,
    pub time: &'static str,
    pub slopes: [&'static str; 2],
    /// From the texture's slot and the place.
    pub sample: &'static str,
    pub load: &'static str,
    frame: &'static str,
}

static SYNTAXES: [Syntax; 3] = [
    Syntax {
        types: ["f32", "vec2f", "vec3f", "vec4f", "bool", "i32", "u32"],
        int_suffix: "i",
        splat: "$T($0)",
        function: "fn $0($1) -> $T {\n",
        argument: "$0: $T",
        variable: "    let $0 = ",
        member: "    $0: $T,",
        uniform: "parameters.$0",
        result: "    return ",
        attributes: ["input.uv", "input.position", "input.normal"],
        camera: "frame.camera_position",
        time: "frame.time",
        slopes: ["dpdxFine($0)", "dpdyFine($0)"],
        sample: "textureSample(tex$0, linear_sampler, $1)",
        load: "textureLoad(tex$0, vec2i($1), 0)",
        frame: include_str!("../../frames/frame.wgsl"),
    },
    Syntax {
        types: ["float", "float2", "float3", "float4", "bool", "int", "uint"],
        int_suffix: "",
        splat: "(($T)($0))",
        function: "$T $0($1) {\n",
        argument: "$T $0",
        variable: "    $T $0 = ",
        member: "    $T $0;",
        uniform: "$0",
        result: "    return ",
        attributes: ["input.uv", "input.position", "input.normal"],
        camera: "CameraPos",
        time: "Time",
        slopes: ["ddx_fine($0)", "ddy_fine($0)"],
        sample: "tex$0.Sample(linearSampler, $1)",
        load: "tex$0.Load(int3(int2($1), 0))",
        frame: include_str!("../../frames/frame.hlsl"),
    },
    Syntax {
        types: ["float", "vec2", "vec3", "vec4", "bool", "int", "uint"],
        int_suffix: "",
        splat: "$T($0)",
        function: "$T $0($1) {\n",
        argument: "$T $0",
        variable: "    $T $0 = ",
        member: "    $T $0;",
        uniform: "$0",
        result: "    color = ",
        attributes: ["uv", "position", "normal"],
        camera: "CameraPos",
        time: "Time",
        slopes: ["dFdxFine($0)", "dFdyFine($0)"],
        sample: "texture(SAMPLED(tex$0), $1)",
        load: "texelFetch(SAMPLED(tex$0), ivec2($1), 0)",
        frame: include_str!("../../frames/frame.glsl"),
    },
];

/// The parts of a file in `frames/`, each of which starts with `//: name`. For each pair, a mesh's comes first.
pub(super) struct Frame {
    pub version: &'static str,
    pub uniforms: &'static str,
    pub varyings: [&'static str; 2],
    pub vertex: [&'static str; 2],
    pub pixel: [&'static str; 2],
    pub sampler: &'static str,
    pub texture: &'static str,
    pub parameters: &'static str,
}

static FRAMES: LazyLock<[Frame; 3]> = LazyLock::new(|| {
    SYNTAXES.each_ref().map(|syntax| {
        let parts = syntax.frame.split("//: ").filter_map(|part| part.split_once('\n'));
        let part = |name: &str| parts.clone().find(|(title, _)| title.trim() == name).map_or("", |(_, text)| text);
        let pair = |name: &str| ["mesh", "screen"].map(|shape| part(&format!("{shape} {name}")));
        Frame {
            version: part("version"),
            uniforms: part("uniforms"),
            varyings: pair("varyings"),
            vertex: pair("vertex"),
            pixel: pair("pixel"),
            sampler: part("sampler"),
            texture: part("texture"),
            parameters: part("parameters"),
        }
    })
});

impl Target {
    pub(super) fn syntax(self) -> &'static Syntax {
        &SYNTAXES[self as usize]
    }

    pub(super) fn frame(self) -> &'static Frame {
        &FRAMES[self as usize]
    }
}
