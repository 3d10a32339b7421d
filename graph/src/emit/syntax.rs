//! What differs between the languages. `native.rs` spells the arithmetic, and `access.rs` what is read from outside.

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
    /// Godot 4's, in which Godot does the lighting.
    Godot,
}

impl Target {
    pub(crate) const COUNT: usize = 4;

    pub(super) fn syntax(self) -> &'static Syntax {
        match self {
            Self::Wgsl => &WGSL,
            Self::Hlsl => &HLSL,
            Self::Glsl => &GLSL,
            Self::Godot => &GODOT,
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
    /// What the names of a helper's arguments start with.
    pub argument_prefix: &'static str,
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
    argument_prefix: "",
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
    argument_prefix: "",
};

const GLSL_SYNTAX: Syntax = Syntax {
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
    argument_prefix: "",
};

static GLSL: Syntax = GLSL_SYNTAX;

/// Godot refuses an argument that has a uniform's name.
static GODOT: Syntax = Syntax { argument_prefix: "in_", ..GLSL_SYNTAX };
