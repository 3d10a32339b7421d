//! What graphs are compiled to: a list of typed operations with no branches, each after those that it reads.

use crate::{NodeId, Type, library::Library, native::Native};

/// A screen graph's first two texture slots.
pub(crate) const SCENE_COLOR: u8 = 0;
pub(crate) const SCENE_DEPTH: u8 = 1;

/// An instruction's place in its function.
pub(crate) type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// Its `arguments` are its components' bits.
    Constant,
    /// A helper's parameter.
    Argument(u8),
    /// The pixel's UV, position or normal.
    Attribute(u8),
    Camera,
    Time,
    /// The scene's size.
    Size,
    Uniform(u16),
    Native(Native),
    Dot,
    Call(u8),
    Swizzle([u8; 4]),
    /// A vector of scalars, or of one scalar repeated.
    Vector,
    /// The change to the next pixel across (0) or down (1).
    Slope(u8),
    /// A filtered read of a texture slot.
    Sample(u8),
    /// A read of one of its pixels.
    Load(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub count: u8,
    pub arguments: [Id; 4],
}

impl Instruction {
    pub fn operands(&self) -> &[Id] {
        &self.arguments[..self.count.into()]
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
    pub origins: Vec<Origin>,
    pub result: Id,
}

impl Function {
    /// How often each value is read on the way to the result. Those with 0 are dead.
    pub fn uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.instructions.len()];
        uses[self.result as usize] = 1;
        for (index, instruction) in self.instructions.iter().enumerate().rev() {
            if uses[index] > 0 {
                instruction.operands().iter().for_each(|&operand| uses[operand as usize] += 1);
            }
        }
        uses
    }

    /// The helpers that it reaches, as a bit for each.
    pub fn helpers(&self, library: &Library, uses: &[u32]) -> u128 {
        self.instructions.iter().zip(uses).fold(0, |all, (instruction, &uses)| match instruction.op {
            Op::Call(helper) if uses > 0 => all | library.helpers[usize::from(helper)].needs,
            _ => all,
        })
    }
}
