//! Making instructions. Constants are folded and equal values shared as they are made.

mod code;

use rustc_hash::FxHashMap;

use crate::{
    NodeId, Type, interpret,
    ir::{Function, Id, Instruction, Op, Origin},
    library::Library,
    native::Native,
    types::{PADDING, Value},
};

/// Compilers refuse literals beyond the largest float, and its shortest spelling is just beyond it.
const LARGEST_LITERAL: f32 = 3.4e38;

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
    /// The slot of its texture.
    pub texture: u8,
    /// Values that stand in for the pixel's UV, position and normal.
    pub attributes: [Option<Id>; 3],
}

impl<'a> Builder<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self::with_capacity(library, 16)
    }

    pub fn with_capacity(library: &'a Library, room: usize) -> Self {
        Self {
            library,
            function: Function { instructions: Vec::with_capacity(room), origins: Vec::with_capacity(room), result: 0 },
            readers: Vec::with_capacity(room),
            known: FxHashMap::with_capacity_and_hasher(room.min(56), Default::default()),
            stack: Vec::with_capacity(64),
            node: None,
            texture: 0,
            attributes: [None; 3],
        }
    }

    fn get(&self, id: Id) -> &Instruction {
        &self.function.instructions[id as usize]
    }

    pub fn ty(&self, id: Id) -> Type {
        self.get(id).ty
    }

    fn bits(&self, id: Id) -> Option<[u32; 4]> {
        Some(self.get(id)).filter(|it| it.op == Op::Constant).map(|it| it.arguments)
    }

    /// Whether a value is floats that are known, and all pass a test.
    fn is_known(&self, id: Id, test: impl Fn(f32) -> bool) -> bool {
        let ty = self.ty(id);
        ty.is_float()
            && self.bits(id).is_some_and(|bits| bits[..ty.width()].iter().all(|&bits| test(f32::from_bits(bits))))
    }

    fn share(&mut self, instruction: Instruction) -> Id {
        let (all, new) = (&mut self.function.instructions, self.readers.len() as Id);
        // No reader is the first instruction, so 0 marks a free place.
        let near = instruction.operands().iter().max().and_then(|&newest| {
            self.readers[newest as usize]
                .iter_mut()
                .find(|reader| **reader == 0 || all[**reader as usize] == instruction)
        });
        let id = match near {
            Some(free @ 0) => {
                *free = new;
                new
            }
            Some(equal) => *equal,
            None => *self.known.entry(instruction).or_insert(new),
        };
        if id == new {
            all.push(instruction);
            self.function.origins.push(Origin { node: self.node, output: None });
            self.readers.push([0; 2]);
        }
        id
    }

    fn constant(&mut self, ty: Type, bits: [u32; 4]) -> Id {
        if !ty.is_float() || bits.iter().all(|&bits| f32::from_bits(bits).abs() < LARGEST_LITERAL) {
            return self.share(Instruction { op: Op::Constant, ty, count: 0, arguments: bits });
        }
        // A function's result is worked out on the device, where it may be any float.
        let helper = self.library.instances[self.library.index("from_bits")][0].expect("it is the first helper");
        let mut arguments = [0; 4];
        for (argument, bits) in arguments.iter_mut().zip(bits).take(ty.width()) {
            let arguments = [self.constant(Type::Uint, [bits, 0, 0, 0]), 0, 0, 0];
            *argument = self.share(Instruction { op: Op::Call(helper), ty: Type::Float, count: 1, arguments });
        }
        self.vector(ty, &arguments[..ty.width()])
    }

    pub fn value(&mut self, value: Value, ty: Type) -> Id {
        self.constant(ty, value.bits(ty))
    }

    fn number(&mut self, number: f32, ty: Type) -> Id {
        self.constant(ty, std::array::from_fn(|index| if index < ty.width() { number.to_bits() } else { 0 }))
    }

    pub fn push(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        let mut instruction = Instruction { op, ty, count: operands.len() as u8, arguments: [0; 4] };
        instruction.arguments[..operands.len()].copy_from_slice(operands);
        let is_pure = !operands.is_empty() && !matches!(op, Op::Sample(_) | Op::Load(_));
        if !is_pure || operands.iter().any(|&id| self.get(id).op != Op::Constant) {
            return self.share(instruction);
        }
        let values = std::array::from_fn(|index| operands.get(index).and_then(|&id| self.bits(id)).unwrap_or_default());
        let bits = interpret::fold(self.library, &instruction, self.ty(operands[0]), values);
        self.constant(ty, bits)
    }

    pub fn vector(&mut self, ty: Type, scalars: &[Id]) -> Id {
        match scalars {
            [only] if ty == Type::Float => *only,
            [first, rest @ ..] if rest.iter().all(|id| id == first) => self.push(Op::Vector, ty, &[*first]),
            _ => self.push(Op::Vector, ty, scalars),
        }
    }

    /// Components of any value, as if it were a `vec4`.
    fn swizzle(&mut self, id: Id, ty: Type, lanes: [u8; 4]) -> Id {
        let (source, wanted) = (*self.get(id), &lanes[..ty.width()]);
        let width = source.ty.width() as u8;
        match source.op {
            _ if width == 1 => self.convert(id, ty),
            _ if ty == source.ty && wanted.iter().copied().eq(0..width) => id,
            Op::Vector if ty == Type::Float && lanes[0] < width => {
                source.arguments[usize::from(lanes[0].min(source.count - 1))]
            }
            Op::Swizzle(inner) if wanted.iter().all(|&lane| lane < width) => {
                self.swizzle(source.arguments[0], ty, lanes.map(|lane| inner[usize::from(lane)]))
            }
            _ if wanted.iter().all(|&lane| lane < width) => {
                self.push(Op::Swizzle(std::array::from_fn(|index| *wanted.get(index).unwrap_or(&0))), ty, &[id])
            }
            _ if ty == Type::Float => self.number(PADDING[usize::from(lanes[0])] as f32, ty),
            _ => {
                let scalars = lanes.map(|lane| self.component(id, lane.into()));
                self.vector(ty, &scalars[..ty.width()])
            }
        }
    }

    fn component(&mut self, id: Id, lane: usize) -> Id {
        self.swizzle(id, Type::Float, [lane as u8, 0, 0, 0])
    }

    /// Splats, cuts or pads. Floats become whole numbers towards 0, and any number above 0 is true.
    #[inline]
    pub fn convert(&mut self, id: Id, to: Type) -> Id {
        if self.ty(id) == to { id } else { self.change_type(id, to) }
    }

    fn change_type(&mut self, id: Id, to: Type) -> Id {
        let from = self.ty(id);
        match (from, to) {
            _ if from.width() > 1 && to.is_float() => self.swizzle(id, to, [0, 1, 2, 3]),
            _ if from.width() > 1 || to.width() > 1 || (to == Type::Bool && from != Type::Float) => {
                let scalar = self.convert(id, Type::Float);
                if to.is_float() { self.vector(to, &[scalar]) } else { self.convert(scalar, to) }
            }
            (_, Type::Bool) => {
                let zero = self.number(0.0, from);
                self.push(Op::Native(Native::Less), to, &[zero, id])
            }
            _ => {
                let mut id = id;
                if from == Type::Float {
                    // The floats nearest to each type's ends, beyond which targets differ.
                    let ends =
                        if to == Type::Int { [-2_147_483_648.0, 2_147_483_520.0] } else { [0.0, 4_294_967_040.0] };
                    for (native, end) in [Native::Max, Native::Min].into_iter().zip(ends) {
                        let end = self.number(end, from);
                        id = self.push(Op::Native(native), from, &[id, end]);
                    }
                }
                let fits = |native: &&Native| matches!(native.signature(), it if it.name == "cast" && it.takes == [from] && it.gives == to);
                self.push(
                    Op::Native(*Native::ALL.iter().find(fits).expect("every scalar casts to every other")),
                    to,
                    &[id],
                )
            }
        }
    }

    /// Converts the operands, and applies an operation. A comparison of vectors holds if it does for each component.
    fn native(&mut self, native: Native, given: &[Id]) -> Id {
        let signature = native.signature();
        let floats = given.iter().zip(signature.takes).filter(|(_, ty)| ty.is_float());
        let width = Type::narrowest(floats.map(|(&id, _)| self.ty(id)));
        let widened = |ty: Type| if ty.is_float() { width } else { ty };
        let mut operands = [0; 3];
        for ((operand, &id), &ty) in operands.iter_mut().zip(given).zip(signature.takes) {
            *operand = self.convert(id, widened(ty));
        }
        let [a, b, c] = operands;
        match native {
            Native::Add | Native::Subtract if self.is_known(b, |x| x == 0.0) => a,
            Native::Multiply | Native::Divide if self.is_known(b, |x| x == 1.0) => a,
            Native::Add if self.is_known(a, |x| x == 0.0) => b,
            Native::Multiply if self.is_known(a, |x| x == 1.0) => b,
            _ if signature.name == "select" && (a == b || self.bits(c).is_some()) => {
                if self.bits(c) == Some([0; 4]) {
                    b
                } else {
                    a
                }
            }
            _ if signature.gives == Type::Bool && width != Type::Float => {
                (0..width.width()).fold(Id::MAX, |all, lane| {
                    let pair = [a, b].map(|id| self.component(id, lane));
                    let holds = self.native(native, &pair);
                    if lane == 0 { holds } else { self.native(Native::And, &[all, holds]) }
                })
            }
            _ => self.push(Op::Native(native), widened(signature.gives), &operands[..given.len()]),
        }
    }
}
