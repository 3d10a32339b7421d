//! Making instructions. Constants are folded and equal values shared as they are made.

mod code;
mod operations;
mod whole;

use rustc_hash::FxHashMap;

use self::whole::WholeNumbers;
use crate::{
    NodeId, Type, interpret,
    ir::{Attribute, Function, Id, Instruction, Op, Origin, Read},
    language::Mistake,
    library::Library,
    types::{Bits, Value},
};

/// Compilers refuse literals beyond the largest float, and its shortest spelling is just beyond it.
const LARGEST_LITERAL: f32 = 3.4e38;

/// A free entry of [`Builder::readers`]. The first instruction can read nothing, so its id is spare.
const NO_READER: Id = 0;

/// Values that stand in for the pixel's attributes, where a graph is not drawn on a mesh.
#[derive(Clone, Copy, Default)]
pub(crate) struct StandIns {
    pub uv: Option<Id>,
    pub position: Option<Id>,
    pub normal: Option<Id>,
    pub color: Option<Id>,
}

pub(crate) struct Builder<'a> {
    library: &'a Library,
    pub function: Function,
    /// For each value, the first instructions whose newest operand it is. Looking there for an equal one stays in the
    /// cache however long the function is.
    readers: Vec<[Id; 2]>,
    /// All other instructions.
    known: FxHashMap<Instruction, Id>,
    /// The locals and operands of the code being run.
    pub stack: Vec<Id>,
    /// The node being worked on.
    pub node: Option<NodeId>,
    /// The slot of that node's texture.
    pub texture_slot: u8,
    pub stand_ins: StandIns,
    /// Whether the host of a screen graph gives it the scene's normals.
    pub has_normals: bool,
    /// Whether each uniform has its own type, as a function's argument does, and is not cut from a `vec4`.
    pub has_typed_uniforms: bool,
    whole_numbers: WholeNumbers,
    /// The first in the user's code that has been run since this was last taken.
    pub mistake: Option<Mistake>,
}

impl<'a> Builder<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self::with_capacity(library, 16)
    }

    pub fn with_capacity(library: &'a Library, instructions: usize) -> Self {
        let function = Function {
            instructions: Vec::with_capacity(instructions),
            origins: Vec::with_capacity(instructions),
            result: 0,
        };
        Self {
            library,
            function,
            readers: Vec::with_capacity(instructions),
            known: FxHashMap::with_capacity_and_hasher(instructions.min(56), Default::default()),
            stack: Vec::with_capacity(64),
            node: None,
            texture_slot: 0,
            stand_ins: StandIns::default(),
            has_normals: false,
            has_typed_uniforms: false,
            whole_numbers: WholeNumbers::default(),
            mistake: None,
        }
    }

    pub fn ty(&self, id: Id) -> Type {
        self.function.instruction(id).ty
    }

    /// A value's bits, if it is a constant.
    fn constant_bits(&self, id: Id) -> Option<Bits> {
        let instruction = self.function.instruction(id);
        (instruction.op == Op::Constant).then_some(instruction.arguments)
    }

    /// Whether a value is constant floats that all pass a test.
    pub fn is_known(&self, id: Id, test: impl Fn(f32) -> bool) -> bool {
        let Some(bits) = self.constant_bits(id) else { return false };
        let ty = self.ty(id);
        ty.is_float() && bits[..ty.width()].iter().all(|&bits| test(f32::from_bits(bits)))
    }

    /// Gives the id of an equal instruction, which is added if there is none.
    fn intern(&mut self, instruction: Instruction) -> Id {
        let next = self.function.instructions.len() as Id;
        let id = self.find_or_reserve(instruction, next);
        if id == next {
            self.function.instructions.push(instruction);
            self.function.origins.push(Origin { node: self.node, output: None });
            self.readers.push([NO_READER; 2]);
        }
        id
    }

    /// Finds an equal instruction, or else notes that this one will have the id `next`.
    fn find_or_reserve(&mut self, instruction: Instruction, next: Id) -> Id {
        if let Some(&newest) = instruction.operands().iter().max() {
            for reader in &mut self.readers[newest as usize] {
                if *reader == NO_READER {
                    *reader = next;
                    return next;
                }
                if *self.function.instruction(*reader) == instruction {
                    return *reader;
                }
            }
        }
        *self.known.entry(instruction).or_insert(next)
    }

    /// Adds an operation, or its result if that can be worked out now.
    fn push(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        let instruction = Instruction::new(op, ty, operands);
        if operands.is_empty() || matches!(op, Op::Read(_)) {
            return self.intern(instruction);
        }
        let mut constants = [[0; 4]; 4];
        for (constant, &operand) in constants.iter_mut().zip(operands) {
            match self.constant_bits(operand) {
                Some(bits) => *constant = bits,
                None => return self.intern(instruction),
            }
        }
        let folded = interpret::fold(self.library, instruction, self.ty(operands[0]), constants);
        let id = self.constant(ty, folded);
        self.note_folded(id, &instruction);
        id
    }

    fn constant(&mut self, ty: Type, bits: Bits) -> Id {
        let has_literal = !ty.is_float() || bits.iter().all(|&bits| f32::from_bits(bits).abs() < LARGEST_LITERAL);
        if has_literal {
            self.intern(Instruction { op: Op::Constant, ty, operand_count: 0, arguments: bits })
        } else {
            self.floats_from_bits(ty, bits)
        }
    }

    /// Makes floats that no literal can hold. A function's result is worked out on the device, where it may be any.
    fn floats_from_bits(&mut self, ty: Type, bits: Bits) -> Id {
        let call = Op::Call(self.library.helper_id("from_bits", Type::Float));
        let mut scalars = [0; 4];
        for (scalar, &bits) in scalars.iter_mut().zip(&bits[..ty.width()]) {
            let argument = self.scalar(Type::Uint, bits);
            // `push` would fold it back into a constant.
            *scalar = self.intern(Instruction::new(call, Type::Float, &[argument]));
        }
        self.vector(ty, &scalars[..ty.width()])
    }

    fn scalar(&mut self, ty: Type, bits: u32) -> Id {
        self.constant(ty, [bits, 0, 0, 0])
    }

    fn float(&mut self, number: f32) -> Id {
        self.scalar(Type::Float, number.to_bits())
    }

    pub fn value(&mut self, value: Value, ty: Type) -> Id {
        self.constant(ty, value.bits(ty))
    }

    /// A `vec4` of the parameter buffer, cut to a type. Its `value` is `None` if it may come to be anything.
    pub fn uniform(&mut self, index: u16, ty: Type, value: Option<Value>) -> Id {
        let stored_type = if self.has_typed_uniforms { ty } else { Type::Vec4 };
        let uncut = self.push(Op::Read(Read::Uniform(index)), stored_type, &[]);
        if let Some(value) = value {
            self.note_uniform(uncut, value.bits(ty));
        }
        self.convert(uncut, ty)
    }

    pub fn attribute(&mut self, attribute: Attribute) -> Id {
        let (stand_in, ty) = match attribute {
            Attribute::Uv => (self.stand_ins.uv, Type::Vec2),
            Attribute::Position => (self.stand_ins.position, Type::Vec3),
            Attribute::Normal => (self.stand_ins.normal, Type::Vec3),
            Attribute::Color => (self.stand_ins.color, Type::Vec4),
        };
        stand_in.unwrap_or_else(|| self.push(Op::Read(Read::Attribute(attribute)), ty, &[]))
    }
}
