//! A graph as operations on single numbers, with every socket's value in reach, for evolving it. Not part of the
//! promised API.

use std::ops::Range;

pub use crate::native::Native;
use crate::{
    Graph, Node, NodeId, Problem, Type,
    ir::{Function, Op},
    library::LIBRARY,
    lower::{Traced, trace},
};

/// A step's place, which is also that of its result.
pub type Register = u32;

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
            _ => 0,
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
    all: [Register; 4],
}

impl Slot {
    /// One for each component.
    pub fn registers(&self) -> &[Register] {
        &self.all[..self.ty.width()]
    }
}

/// The floats of an input that has no wire.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Whose input it is.
    pub node: NodeId,
    /// Its place among the node's inputs.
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
    /// For each of those, its inputs' and outputs' part of `slots`.
    sockets: Vec<[Range<usize>; 2]>,
    slots: Vec<Slot>,
}

impl Flat {
    /// It fails where [`Graph::compile`] does.
    pub fn new(graph: &Graph) -> Result<Self, Problem> {
        let Traced { function, parameters, order, sockets } = trace(graph)?;
        let mut flat = Self { steps: Vec::with_capacity(3 * function.instructions.len()), ..Self::default() };
        let [u, v] = [Code::Place; 2].map(|code| flat.push(code, [0; 3]));

        let (mut ids, mut uniforms) = (sockets.iter(), vec![None; parameters.len()]);
        for node in order.iter().map(|&place| &graph.nodes[place]) {
            let start = sockets.len() - ids.len();
            let ends = [start + node.inputs.len(), start + node.inputs.len() + node.outputs().len()];
            for (input, &id) in ids.by_ref().take(ends[1] - start).enumerate() {
                let Some((slot, value)) = own_uniform(&function, node, input, id) else { continue };
                let numbers = uniforms[slot].get_or_insert_with(|| {
                    let (first, count) = (flat.numbers.len(), value.min(parameters[slot].ty.width()));
                    flat.numbers.extend(&parameters[slot].value[..count]);
                    first..first + count
                });
                flat.settings.push(Setting { node: node.id, input, numbers: numbers.clone() });
            }
            flat.order.push(node.id);
            flat.sockets.push([start..ends[0], ends[0]..ends[1]]);
        }

        let mut outside = |flat: &mut Self, op, lane: usize| match op {
            Op::Attribute(_) => [u, v][lane],
            Op::Camera => flat.constant(crate::Interpreter::CAMERA[lane]),
            Op::Time => flat.constant(0.0),
            Op::Uniform(slot) => match &uniforms[usize::from(slot)] {
                Some(numbers) if lane < numbers.len() => flat.push(Code::Number((numbers.start + lane) as u32), [0; 3]),
                Some(numbers) if numbers.len() == 1 => flat.steps.len() as Register - 1,
                _ if lane >= parameters[usize::from(slot)].ty.width() => 0,
                _ => flat.constant(parameters[usize::from(slot)].value[lane]),
            },
            _ => flat.push(Code::Outside, [0; 3]),
        };
        let values = flat.spell(&function, &[], &mut outside, &|index| {
            // A Gradient's comparison chooses between two ramps that meet.
            function.origins[index].node.and_then(|id| graph.node(id)).is_some_and(|node| node.kind() != "Gradient")
        });
        let slot = |&id: &u32| Slot { ty: function.instructions[id as usize].ty, all: values[id as usize] };
        flat.slots = sockets.iter().map(slot).collect();
        Ok(flat)
    }

    /// A node's inputs, as it takes them.
    pub fn inputs(&self, node: NodeId) -> &[Slot] {
        self.side(node, 0)
    }

    /// Its outputs.
    pub fn outputs(&self, node: NodeId) -> &[Slot] {
        self.side(node, 1)
    }

    fn side(&self, node: NodeId, side: usize) -> &[Slot] {
        let place = self.order.iter().position(|&other| other == node).expect("it is a node of the graph");
        &self.slots[self.sockets[place][side].clone()]
    }

    fn push(&mut self, code: Code, operands: [Register; 3]) -> Register {
        self.steps.push(Step { code, operands, jumps: code == Code::Cells(2) });
        self.steps.len() as Register - 1
    }

    fn constant(&mut self, number: f32) -> Register {
        self.push(Code::Constant(number.to_bits()), [0; 3])
    }

    /// Writes a function out a component at a time, and gives each of its values.
    fn spell(
        &mut self,
        function: &Function,
        arguments: &[[Register; 4]],
        outside: &mut dyn FnMut(&mut Self, Op, usize) -> Register,
        may_jump: &dyn Fn(usize) -> bool,
    ) -> Vec<[Register; 4]> {
        let mut values: Vec<[Register; 4]> = Vec::with_capacity(function.instructions.len());
        for (index, instruction) in function.instructions.iter().enumerate() {
            let (mut operands, count) = ([[0; 4]; 4], usize::from(instruction.count));
            operands.iter_mut().zip(instruction.operands()).for_each(|(operand, &id)| *operand = values[id as usize]);
            let [a, b, c, _] = operands;
            let mut each = |make: &mut dyn FnMut(&mut Self, usize) -> Register| {
                std::array::from_fn(|lane| if lane < instruction.ty.width() { make(self, lane) } else { 0 })
            };
            values.push(match instruction.op {
                Op::Argument(place) => arguments[usize::from(place)],
                Op::Constant => each(&mut |flat, lane| flat.push(Code::Constant(instruction.arguments[lane]), [0; 3])),
                Op::Swizzle(from) => each(&mut |_, lane| a[usize::from(from[lane])]),
                Op::Vector => each(&mut |_, lane| operands[lane.min(count - 1)][0]),
                Op::Native(native) => each(&mut |flat, lane| {
                    let is_wide = native.signature().takes.last() == Some(&Type::Float);
                    let result = flat.push(Code::Native(native), [a[lane], b[lane], c[lane * usize::from(is_wide)]]);
                    flat.steps[result as usize].jumps = native.jumps() && may_jump(index);
                    result
                }),
                Op::Dot => each(&mut |flat, _| {
                    let first = flat.push(Code::Native(Native::Multiply), [a[0], b[0], 0]);
                    (1..function.instructions[instruction.arguments[0] as usize].ty.width()).fold(first, |sum, lane| {
                        let product = flat.push(Code::Native(Native::Multiply), [a[lane], b[lane], 0]);
                        flat.push(Code::Native(Native::Add), [sum, product, 0])
                    })
                }),
                Op::Call(helper) => match &LIBRARY.helpers[usize::from(helper)] {
                    it if it.name == "sg_value_noise" => {
                        each(&mut |flat, _| flat.push(Code::ValueNoise, [a[0], a[1], 0]))
                    }
                    it if it.name == "sg_gradient_noise" => {
                        each(&mut |flat, _| flat.push(Code::GradientNoise, [a[0], a[1], 0]))
                    }
                    it if it.name == "sg_cells" => {
                        each(&mut |flat, lane| flat.push(Code::Cells(lane as u8), [a[0], a[1], b[0]]))
                    }
                    it => self.spell(&it.function, &operands, outside, &|_| false)[it.function.result as usize],
                },
                op => each(&mut |flat, lane| outside(flat, op, lane)),
            });
        }
        values
    }
}

/// The uniform that an input with no wire reads, and how many numbers its value has.
fn own_uniform(function: &Function, node: &Node, input: usize, id: u32) -> Option<(usize, usize)> {
    let value =
        node.inputs.get(input).filter(|input| input.wire.is_none()).and(Some(input)).and_then(|it| node.setting(it))?;
    let read = &function.instructions[id as usize];
    let whole = if let Op::Swizzle(_) = read.op { &function.instructions[read.arguments[0] as usize] } else { read };
    if let Op::Uniform(slot) = whole.op { Some((slot.into(), value.numbers().len())) } else { None }
}

impl Native {
    fn jumps(self) -> bool {
        use Native::*;
        matches!(
            self,
            Sign | Floor | Ceil | Trunc | RoundEven | Fract | Step | Less | AtMost | FloatToInt | FloatToUint
        )
    }

    /// Its WGSL, for operands and a result that are held as the `u32`s `a`, `b` and `c`.
    pub fn wgsl(self) -> String {
        let (signature, types) = (self.signature(), ["f32", "", "", "", "bool", "i32", "u32"]);
        let mut text = signature.spellings[0].replace("$T", types[signature.gives as usize]);
        for (index, (&ty, name)) in signature.takes.iter().zip(["a", "b", "c"]).enumerate() {
            let cast = if ty == Type::Bool { "bool".into() } else { format!("bitcast<{}>", types[ty as usize]) };
            text = text.replace(&format!("${index}"), &format!("{cast}({name})"));
        }
        format!("{}({text})", if signature.gives == Type::Bool { "u32" } else { "bitcast<u32>" })
    }
}

/// The WGSL of `sg_value_noise`, `sg_gradient_noise` and `sg_cells`.
pub fn noise_wgsl() -> String {
    crate::emit::helpers_named(&["sg_value_noise", "sg_gradient_noise", "sg_cells"])
}
