//! A graph as operations on single numbers, with every socket's value in reach, for evolving it.

mod flatten;
mod wgsl;

use std::ops::Range;

pub use self::wgsl::noise_wgsl;
pub use crate::native::Native;
use crate::{Graph, NodeId, Problem, Type, lower::trace};

/// A step's index, which also names its result.
pub type Register = u32;

/// A register for each component of a value, and then zeros.
type Components = [Register; 4];

/// What a step does. The first four take no operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// The pixel's U or V, which are the first two steps.
    Place,
    /// These bits.
    Constant(u32),
    /// One of [`Flat::numbers`].
    Number(u32),
    /// What only a whole picture can give: a texture's colour, or a slope.
    Outside,
    /// One operation of the node table's.
    Native(Native),
    /// The helper `value_noise`, at a point.
    ValueNoise,
    /// The helper `gradient_noise`, at a point.
    GradientNoise,
    /// One component of the helper `cells`, for a point and a scatter.
    Cells(u8),
}

impl Code {
    /// How many it takes.
    pub fn operands(self) -> usize {
        match self {
            Self::Native(native) => native.signature().takes.len(),
            Self::ValueNoise | Self::GradientNoise => 2,
            Self::Cells(_) => 3,
            Self::Place | Self::Constant(_) | Self::Number(_) | Self::Outside => 0,
        }
    }
}

/// One operation.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// What it does.
    pub code: Code,
    /// Those that it doesn't take are 0.
    pub operands: [Register; 3],
    /// Whether it can put a hard edge into the picture.
    pub jumps: bool,
}

/// The value at a socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// For an input, the type that the node takes it at.
    pub ty: Type,
    components: Components,
}

impl Slot {
    /// One for each component.
    pub fn registers(&self) -> &[Register] {
        &self.components[..self.ty.width()]
    }
}

/// The floats of an input that has no wire.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Whose input it is.
    pub node: NodeId,
    /// Its index among the node's inputs.
    pub input: usize,
    /// Its part of [`Flat::numbers`]. A value of one number stays one, however wide the socket is.
    pub numbers: Range<usize>,
}

/// Every node of a graph, whether the output reaches it or not, as it is on a flat quad at time 0.
#[derive(Clone, Debug, Default)]
pub struct Flat {
    /// Each comes after its operands.
    pub steps: Vec<Step>,
    /// The values that can change without flattening again.
    pub numbers: Vec<f32>,
    /// Where in the graph they are.
    pub settings: Vec<Setting>,
    /// Every node, after all that it reads.
    pub order: Vec<NodeId>,
    /// What would keep the graph from compiling with some of the [`Flat::numbers`] that it may be given.
    pub mistake: Option<Problem>,
    /// For each node of `order`, its part of `slots`.
    sockets: Vec<NodeSockets>,
    slots: Vec<Slot>,
}

#[derive(Clone, Debug)]
struct NodeSockets {
    inputs: Range<usize>,
    outputs: Range<usize>,
}

impl Flat {
    /// It fails beyond the limits of [`Graph::compile`].
    pub fn new(graph: &Graph) -> Result<Self, Problem> {
        Ok(flatten::flatten(graph, &trace(graph)?))
    }

    /// A node's inputs, as it takes them.
    pub fn inputs(&self, node: NodeId) -> &[Slot] {
        &self.slots[self.sockets_of(node).inputs.clone()]
    }

    /// Its outputs.
    pub fn outputs(&self, node: NodeId) -> &[Slot] {
        &self.slots[self.sockets_of(node).outputs.clone()]
    }

    fn sockets_of(&self, node: NodeId) -> &NodeSockets {
        let index = self.order.iter().position(|&other| other == node).expect("it is a node of the graph");
        &self.sockets[index]
    }
}
