//! The small language in which nodes and custom expressions are written, and what it is read into.

mod doubts;
mod error;
mod expression;
mod items;
mod mistake;
mod names;
mod stops;
mod tokens;

use std::sync::Arc;

pub use self::stops::{Easing, Stop, Stops};
pub(crate) use self::{
    doubts::{Doubt, doubts},
    error::ExpressionError,
    expression::custom,
    items::definitions,
    mistake::Mistake,
    names::{Names, same_name},
    stops::{StopsError, with_stops},
};
use crate::{
    Graph, Type,
    ir::{Attribute, Axis, Read},
    native::Family,
    types::Value,
};

/// One step of a stack machine that builds a value. Each pops its arguments and, but for `Set`, pushes its result.
/// A `Check` does neither.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    Literal {
        ty: Type,
        bits: u32,
    },
    /// A parameter or a local, by its index.
    Get(usize),
    Set(usize),
    /// A definition of the library, by its index.
    Call {
        definition: usize,
        arguments: usize,
    },
    Native {
        family: Family,
        arguments: usize,
    },
    Builtin {
        builtin: Builtin,
        arguments: usize,
    },
    /// A vector of the arguments' components.
    Vector {
        ty: Type,
        arguments: usize,
    },
    Swizzle {
        ty: Type,
        components: [u8; 4],
    },
    /// Looks at the operands of the step that follows it, in a user's code.
    Check(Mistake),
}

/// Operations that are not worked a component at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Builtin {
    /// One of the pixel's attributes, which a preview may work out itself.
    Attribute(Attribute),
    /// With a result of this type.
    Read(Read, Type),
    /// The texture of the node being lowered.
    Sample,
    Derivative(Axis),
    Dot,
    /// Whether a value is known while compiling to be floats that are not 0.
    IsSafeDivisor,
    /// Whether the host of a screen graph gives it the scene's normals.
    HasNormals,
}

/// What type a socket takes or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// The type that the node works at.
    Shared,
    /// Floats of whatever width it is given.
    Free,
    Fixed(Type),
}

impl Rule {
    pub fn fixed(self) -> Option<Type> {
        match self {
            Self::Fixed(ty) => Some(ty),
            Self::Shared | Self::Free => None,
        }
    }
}

/// What an input takes with neither a wire nor a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DefaultValue {
    Value(Value),
    /// The result of a definition with no parameters, by its index.
    Call(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Socket {
    pub name: String,
    pub rule: Rule,
    pub default: DefaultValue,
    /// Whether it refuses wires.
    pub is_constant: bool,
    /// Whether its default stays a constant when values are live, so that a graph which leaves it alone has no uniform for it.
    pub is_optional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Body {
    /// With the inputs in the first locals, it leaves the outputs on the stack.
    Code { steps: Vec<Step>, locals: usize },
    /// With the nodes that it comes to when written out, and how deep it uses others.
    Subgraph { graph: Arc<Graph>, size: usize, depth: usize },
}

impl Body {
    /// Whether its code reads the scene, itself or through one of these definitions.
    fn reads_scene(&self, definitions: &[Definition]) -> bool {
        let Self::Code { steps, .. } = self else { return false };
        steps.iter().any(|step| match *step {
            Step::Builtin { builtin: Builtin::Read(Read::Load(_) | Read::Size, _), .. } => true,
            Step::Call { definition, .. } => definitions.get(definition).is_some_and(|callee| callee.reads_scene),
            _ => false,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Node,
    /// Written out where it is used.
    Inline,
    /// A function of the shader.
    Function,
    /// The same, with vectors going through it a component at a time.
    ComponentFunction,
}

impl Form {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::ComponentFunction)
    }
}

/// What a node's text means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextRole {
    TexturePath,
    Expression,
    ParameterName,
    SubgraphName,
    /// The name of one of a subgraph's inputs.
    InputName,
    /// [`Stops`] of colours.
    Ramp,
    /// [`Stops`] of numbers.
    Curve,
    /// For people alone. Such a node has no output.
    Note,
}

/// A kind of node, or a helper.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Definition {
    pub name: &'static str,
    pub form: Form,
    pub section: &'static str,
    pub help: String,
    /// What other editors call it.
    pub aliases: Vec<String>,
    pub spark_id: Option<u32>,
    pub inputs: Vec<Socket>,
    pub outputs: Vec<Socket>,
    /// What its shared sockets can be. The first is the usual one.
    pub types: Vec<Type>,
    pub text_role: Option<TextRole>,
    pub is_output: bool,
    /// Whether custom expressions can't use it.
    pub is_hidden: bool,
    pub reads_scene: bool,
    pub body: Body,
}

impl Definition {
    /// Whether any input takes the type that it works at.
    pub fn is_generic(&self) -> bool {
        self.inputs.iter().any(|input| input.rule == Rule::Shared)
    }

    /// The inputs that other programs' files can set.
    pub fn foreign_inputs(&self) -> &[Socket] {
        &self.inputs[..self.inputs.partition_point(|input| !input.is_optional)]
    }

    /// The types that a node of it can be told to work at.
    pub fn type_choices(&self) -> &[Type] {
        match self.text_role {
            Some(TextRole::ParameterName | TextRole::InputName) => &Type::FLOATS,
            _ if self.is_generic() => &self.types,
            _ => &[],
        }
    }

    /// The outputs that wires can leave from. An output node or a note has none.
    pub fn wirable_outputs(&self) -> &[Socket] {
        if self.is_output || self.text_role == Some(TextRole::Note) { &[] } else { &self.outputs }
    }
}
