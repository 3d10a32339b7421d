//! The small language in which nodes and custom expressions are written.

mod expression;
mod items;
mod tokens;

use std::sync::Arc;

pub(crate) use self::{expression::custom, items::definitions};
use crate::{Graph, Type, ir::Op, native::Family, types::Value};

/// One step of a stack machine that builds a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    Literal(Type, u32),
    /// A parameter or a local, by its place.
    Get(usize),
    Set(usize),
    /// A definition of the library, with so many arguments.
    Call(usize, usize),
    Native(Family, usize),
    Builtin(Builtin, usize),
    /// A vector of this type, from the components of so many values.
    Vector(Type, usize),
    Swizzle(Type, [u8; 4]),
}

/// Operations that are not worked a component at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Builtin {
    /// One of the pixel's attributes, which a preview may work out itself.
    Attribute(usize),
    /// An operation with a result of this type.
    Read(Op, Type),
    Sample,
    Slope(Op),
    Dot,
    /// Whether a value is known while compiling to be floats that are not 0.
    IsSafeDivisor,
}

/// What a socket takes or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// The type that the node works at.
    Shared,
    /// Floats of whatever width it is given.
    Free,
    Fixed(Type),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Default {
    Value(Value),
    /// The result of a definition with no parameters.
    Call(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Socket {
    pub name: String,
    pub rule: Rule,
    pub default: Default,
    /// Whether it refuses wires.
    pub is_constant: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Body {
    /// With the inputs in the first locals, it leaves the outputs on the stack.
    Code { steps: Vec<Step>, locals: usize },
    /// With the nodes that it comes to when written out, and how deep it uses others.
    Subgraph { graph: Arc<Graph>, size: usize, depth: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Node,
    Inline,
    /// A function of the shader.
    Function,
    /// The same, with vectors going through it a component at a time.
    Each,
}

/// A kind of node, or a helper.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Definition {
    pub name: &'static str,
    pub form: Form,
    pub section: &'static str,
    pub help: String,
    /// SparkEngine's number for it.
    pub number: Option<u32>,
    pub inputs: Vec<Socket>,
    pub outputs: Vec<Socket>,
    /// What its shared sockets can be. The first is the usual one.
    pub types: Vec<Type>,
    pub has_text: bool,
    pub is_output: bool,
    /// Whether custom expressions can't use it.
    pub is_hidden: bool,
    pub reads_scene: bool,
    pub body: Body,
}

impl Definition {
    /// The types that a node of it can be told to work at.
    pub fn choices(&self) -> &[Type] {
        match self.name {
            "Parameter" | "SubgraphInput" => &Type::ALL[..4],
            _ if self.inputs.iter().any(|input| input.rule == Rule::Shared) => &self.types,
            _ => &[],
        }
    }

    /// The type that it works at in an expression, given those of its shared arguments.
    pub fn infer(types: impl Iterator<Item = Type> + Clone, allows: impl Fn(Type) -> bool) -> Type {
        let (floats, whole) = (Type::narrowest(types.clone()), types.clone().max().unwrap_or(Type::Float));
        let wanted = if types.clone().any(Type::is_float) { floats } else { whole };
        [wanted, floats, whole].into_iter().find(|&ty| allows(ty)).unwrap_or(Type::Int)
    }
}

/// A name without what differs between ways of writing it: `SmoothStep`, `smooth_step` and `Smooth Step` are one.
pub(crate) fn folded(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a == b || folded(a).eq(folded(b))
}
