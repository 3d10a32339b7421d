//! The syntax table of each language.

use super::list;

/// The types that emitted text uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Float,
    Float2,
    Float4,
    Int,
    Int2,
    Uint,
    Uint2,
    Uint4,
}

impl Type {
    const ALL: [Self; 8] =
        [Self::Float, Self::Float2, Self::Float4, Self::Int, Self::Int2, Self::Uint, Self::Uint2, Self::Uint4];

    /// The type that has this name in WGSL, and so in formulas.
    pub fn from_wgsl(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|&kind| WGSL.name(kind) == name)
    }
}

/// How names are declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Declarations {
    /// `var name: type` and `fn name(..) -> type`.
    TypeLast,
    /// `type name` and `type name(..)`.
    TypeFirst,
}

/// What differs between shader languages.
pub(crate) struct Syntax {
    type_name: fn(Type) -> &'static str,
    declarations: Declarations,
    /// A matrix, as four numbers for each input, times a vector of those inputs.
    pub product: fn(numbers: &str, inputs: &str) -> String,
    /// Linear interpolation.
    pub mix: &'static str,
    /// Clamping to 0..1.
    saturate: &'static str,
    /// What a global variable's declaration starts with.
    global: &'static str,
    /// Whether a vector can be made of one number.
    has_splat: bool,
    /// Definitions of whatever above is not built in.
    pub prelude: &'static str,
}

pub(crate) const WGSL: Syntax = Syntax {
    type_name: |kind| match kind {
        Type::Float => "f32",
        Type::Float2 => "vec2f",
        Type::Float4 => "vec4f",
        Type::Int => "i32",
        Type::Int2 => "vec2i",
        Type::Uint => "u32",
        Type::Uint2 => "vec2u",
        Type::Uint4 => "vec4u",
    },
    declarations: Declarations::TypeLast,
    product: |numbers, inputs| format!("mat4x4f({numbers}) * {inputs}"),
    mix: "mix",
    saturate: "saturate",
    global: "var<private> ",
    has_splat: true,
    prelude: "",
};

pub(crate) const GLSL: Syntax = Syntax {
    type_name: |kind| match kind {
        Type::Float => "float",
        Type::Float2 => "vec2",
        Type::Float4 => "vec4",
        Type::Int => "int",
        Type::Int2 => "ivec2",
        Type::Uint => "uint",
        Type::Uint2 => "uvec2",
        Type::Uint4 => "uvec4",
    },
    declarations: Declarations::TypeFirst,
    product: |numbers, inputs| format!("mat4({numbers}) * {inputs}"),
    mix: "mix",
    saturate: "cnn_saturate",
    global: "",
    has_splat: true,
    prelude: "vec4 cnn_saturate(vec4 x) { return clamp(x, 0.0, 1.0); }\n",
};

/// Godot's shading language, which makes a matrix only of vectors.
pub(crate) const GODOT: Syntax = Syntax {
    product: |numbers, inputs| {
        let numbers = Vec::from_iter(numbers.split(", ").map(|number| format!("{number}.0")));
        format!("mat4({}) * {inputs}", list(numbers.chunks(4).map(|column| format!("vec4({})", list(column)))))
    },
    ..GLSL
};

pub(crate) const HLSL: Syntax = Syntax {
    type_name: |kind| match kind {
        Type::Float => "float",
        Type::Float2 => "float2",
        Type::Float4 => "float4",
        Type::Int => "int",
        Type::Int2 => "int2",
        Type::Uint => "uint",
        Type::Uint2 => "uint2",
        Type::Uint4 => "uint4",
    },
    declarations: Declarations::TypeFirst,
    product: |numbers, inputs| format!("mul({inputs}, float4x4({numbers}))"),
    mix: "lerp",
    saturate: "saturate",
    global: "static ",
    has_splat: false,
    prelude: "",
};

impl Syntax {
    pub fn name(&self, kind: Type) -> &'static str {
        (self.type_name)(kind)
    }

    /// This language's word for a function or constructor that a formula calls, if formulas may call it.
    pub fn callee<'a>(&self, wgsl: &'a str) -> Option<&'a str> {
        match wgsl {
            "mix" => Some(self.mix),
            "saturate" => Some(self.saturate),
            "abs" | "cos" | "dot" | "exp" | "floor" | "log2" | "max" | "min" | "sin" | "sqrt" => Some(wgsl),
            _ => Type::from_wgsl(wgsl).map(|kind| self.name(kind)),
        }
    }

    /// The statement that declares a variable with its first value.
    pub fn variable(&self, kind: Type, name: &str, value: &str) -> String {
        let keyword = match self.declarations {
            Declarations::TypeLast => "var ",
            Declarations::TypeFirst => "",
        };
        format!("{keyword}{} = {value};", self.typed(kind, name))
    }

    /// What comes before the `=` that gives a local its first value. `keyword` is WGSL's.
    pub fn local(&self, keyword: &str, kind: Type, name: &str) -> String {
        match self.declarations {
            Declarations::TypeLast => format!("{keyword} {name}"),
            Declarations::TypeFirst => self.typed(kind, name),
        }
    }

    /// The declaration of a variable that each invocation has for itself.
    pub fn global(&self, kind: Type, name: &str) -> String {
        format!("{}{};", self.global, self.typed(kind, name))
    }

    /// A vector with one number throughout.
    pub fn splat(&self, kind: Type, number: &str) -> String {
        let width = if matches!(kind, Type::Float4 | Type::Uint4) { 4 } else { 2 };
        format!("{}({})", self.name(kind), list(vec![number; if self.has_splat { 1 } else { width }]))
    }

    /// What comes before a function's body.
    pub fn signature(&self, name: &str, parameters: &[(Type, &str)], result: Type) -> String {
        let parameters = list(parameters.iter().map(|&(kind, name)| self.typed(kind, name)));
        match self.declarations {
            Declarations::TypeLast => format!("fn {name}({parameters}) -> {}", self.name(result)),
            Declarations::TypeFirst => format!("{} {name}({parameters})", self.name(result)),
        }
    }

    /// A whole function, and a blank line.
    pub fn function(&self, name: &str, parameters: &[(Type, &str)], result: Type, statements: &[String]) -> String {
        let mut text = self.signature(name, parameters, result) + " {\n";
        for statement in statements {
            put!(text, "    {statement}");
        }
        text + "}\n\n"
    }

    fn typed(&self, kind: Type, name: &str) -> String {
        match self.declarations {
            Declarations::TypeLast => format!("{name}: {}", self.name(kind)),
            Declarations::TypeFirst => format!("{} {name}", self.name(kind)),
        }
    }
}
