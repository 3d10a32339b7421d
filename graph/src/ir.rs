//! What graphs are compiled to: a list of typed operations with no branches, each after those that it reads.

use crate::{
    NodeId, Type,
    library::{HelperId, HelperSet, Library},
    native::Native,
};

/// A screen graph's first two texture slots.
pub(crate) const SCENE_COLOR: u8 = 0;
pub(crate) const SCENE_DEPTH: u8 = 1;
/// These slots lie past any that a graph's pictures can have.
pub(crate) const SHADOW_MAP: u8 = 14;
pub(crate) const SCENE_NORMALS: u8 = 15;

/// An instruction's index in its function, which also names the value that it gives.
pub(crate) type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// Its `arguments` are its components' bits.
    Constant,
    /// A helper's parameter.
    Argument(u8),
    Read(Read),
    Native(Native),
    Dot,
    Call(HelperId),
    /// For each component of the result, which of the operand's it is.
    Swizzle([u8; 4]),
    /// A vector of scalars, or of one scalar repeated.
    Vector,
    /// The change from this pixel to the next.
    Derivative(Axis),
}

/// What a shader reads from outside itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Read {
    Attribute(Attribute),
    Camera,
    Time,
    /// The scene's size in pixels.
    Size,
    /// A `vec4` of the parameter buffer.
    Uniform(u16),
    /// A texture slot, filtered, at the UV that is the operand.
    Sample(u8),
    /// A texture slot, at the pixel that is the operand.
    Load(u8),
    /// A row of the view-projection.
    ViewRow(u8),
    /// The scene's normal in the camera's space, as a guide holds it, at the pixel that is the operand.
    SceneNormal,
    /// A unit vector.
    ToSun,
    /// In linear light.
    Sunlight,
    /// The share of the sun that reaches a point. The operands are that point and its normal.
    Shadow,
}

impl Read {
    /// Whether it is the sun's direction, its light or its shadow.
    pub fn is_of_sun(&self) -> bool {
        matches!(self, Self::ToSun | Self::Sunlight | Self::Shadow)
    }
}

/// What is interpolated over a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Attribute {
    Uv,
    Position,
    Normal,
    Color,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Axis {
    X,
    Y,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instruction {
    pub op: Op,
    /// That of its result.
    pub ty: Type,
    pub operand_count: u8,
    /// Its operands, and then zeros.
    pub arguments: [Id; 4],
}

impl Instruction {
    pub fn new(op: Op, ty: Type, operands: &[Id]) -> Self {
        let mut arguments = [0; 4];
        arguments[..operands.len()].copy_from_slice(operands);
        Self { op, ty, operand_count: operands.len() as u8, arguments }
    }

    pub fn operands(&self) -> &[Id] {
        &self.arguments[..self.operand_count.into()]
    }
}

/// The node that a value was first made for, and which of its outputs it is, if any.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin {
    pub node: Option<NodeId>,
    pub output: Option<u8>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub instructions: Vec<Instruction>,
    /// One for each instruction.
    pub origins: Vec<Origin>,
    pub result: Id,
}

impl Function {
    pub fn instruction(&self, id: Id) -> &Instruction {
        &self.instructions[id as usize]
    }

    pub fn result_type(&self) -> Type {
        self.instruction(self.result).ty
    }

    /// How often each value is read on the way to the result. Those with 0 are dead.
    pub fn uses(&self) -> Vec<u32> {
        self.uses_for([self.result])
    }

    /// The same on the way to other values.
    pub fn uses_for(&self, results: impl IntoIterator<Item = Id>) -> Vec<u32> {
        let mut uses = vec![0; self.instructions.len()];
        for result in results {
            uses[result as usize] += 1;
        }
        for (index, instruction) in self.instructions.iter().enumerate().rev() {
            if uses[index] > 0 {
                for &operand in instruction.operands() {
                    uses[operand as usize] += 1;
                }
            }
        }
        uses
    }

    /// What its live instructions read from outside, with repeats.
    pub fn reads(&self, uses: &[u32]) -> Vec<Read> {
        let live = self.instructions.iter().zip(uses).filter(|(_, uses)| **uses > 0);
        live.filter_map(|(it, _)| if let Op::Read(read) = it.op { Some(read) } else { None }).collect()
    }

    /// The helpers that its live instructions reach.
    pub fn helpers(&self, library: &Library, uses: &[u32]) -> HelperSet {
        let mut reached = HelperSet::EMPTY;
        for (instruction, &uses) in self.instructions.iter().zip(uses) {
            if let Op::Call(helper) = instruction.op
                && uses > 0
            {
                reached = reached.union(library.helper(helper).reaches);
            }
        }
        reached
    }
}
