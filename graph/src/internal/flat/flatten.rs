//! Writing a traced graph out, a component at a time.

use std::{ops::Range, sync::LazyLock};

use super::{Code, Components, Flat, NodeSockets, Register, Setting, Slot, Step};
use crate::{
    Graph, Interpreter, Node, Type,
    ir::{Function, Id, Op, Origin, Read},
    library::{HelperId, LIBRARY},
    lower::Traced,
    native::Native,
};

/// The registers of the pixel's U and V.
const UV: [Register; 2] = [0, 1];

/// The component of `cells` that is the nearest cell's number, which changes abruptly from one cell to the next.
const CELL_NUMBER: u8 = 2;

/// The helpers that stay single steps. All others are written out.
pub(super) struct NoiseHelpers {
    pub value: HelperId,
    pub gradient: HelperId,
    pub cells: HelperId,
}

impl NoiseHelpers {
    pub fn get() -> &'static Self {
        static HELPERS: LazyLock<NoiseHelpers> = LazyLock::new(|| NoiseHelpers {
            value: LIBRARY.helper_id("value_noise", Type::Float),
            gradient: LIBRARY.helper_id("gradient_noise", Type::Float),
            cells: LIBRARY.helper_id("cells", Type::Float),
        });
        &HELPERS
    }
}

pub(super) fn flatten(graph: &Graph, traced: &Traced) -> Flat {
    let function = &traced.function;
    let flat = Flat { steps: Vec::with_capacity(3 * function.instructions.len()), ..Flat::default() };
    let mut flattener = Flattener { graph, traced, flat, uniform_numbers: vec![None; traced.parameters.len()] };
    for _ in UV {
        flattener.push(Code::Place, [0; 3]);
    }
    flattener.list_nodes();
    let values = flattener.function(function, &function.uses_for(traced.sockets.iter().copied()), &[]);

    let mut flat = flattener.flat;
    let slot = |&id: &Id| Slot { ty: function.instruction(id).ty, components: values[id as usize] };
    flat.mistake = traced.mistake.clone();
    flat.slots = traced.sockets.iter().map(slot).collect();
    flat
}

struct Flattener<'a> {
    graph: &'a Graph,
    traced: &'a Traced,
    flat: Flat,
    /// For each uniform that is a setting, its part of [`Flat::numbers`].
    uniform_numbers: Vec<Option<Range<usize>>>,
}

impl Flattener<'_> {
    /// Lists each node, with its sockets and its settings.
    fn list_nodes(&mut self) {
        let mut next_socket = 0;
        for &index in &self.traced.order {
            let node = &self.graph.nodes[index];
            let inputs = next_socket..next_socket + node.inputs.len();
            let outputs = inputs.end..inputs.end + node.outputs().len();
            next_socket = outputs.end;
            for (input, &id) in self.traced.sockets[inputs.clone()].iter().enumerate() {
                self.add_setting(node, input, id);
            }
            self.flat.order.push(node.id);
            self.flat.sockets.push(NodeSockets { inputs, outputs });
        }
    }

    /// Makes an input a setting, if it has no wire and its value, `id`, is read from a uniform.
    fn add_setting(&mut self, node: &Node, input: usize, id: Id) {
        if node.inputs[input].wire.is_some() {
            return;
        }
        let Some(value) = node.value_at(input) else { return };
        let Some(uniform) = uniform_behind(&self.traced.function, id) else { return };
        let parameter = &self.traced.parameters[uniform];
        let numbers = self.uniform_numbers[uniform].get_or_insert_with(|| {
            let first = self.flat.numbers.len();
            let count = value.numbers().len().min(parameter.ty.width());
            self.flat.numbers.extend(&parameter.value[..count]);
            first..first + count
        });
        self.flat.settings.push(Setting { node: node.id, input, numbers: numbers.clone() });
    }

    /// Writes a function out, and gives each of its values. Those without `uses` are left as zeros.
    fn function(&mut self, function: &Function, uses: &[u32], arguments: &[Components]) -> Vec<Components> {
        let mut values: Vec<Components> = Vec::with_capacity(function.instructions.len());
        for (instruction, &origin) in function.instructions.iter().zip(&function.origins) {
            if uses[values.len()] == 0 {
                values.push([0; 4]);
                continue;
            }
            let mut operands = [[0; 4]; 4];
            for (operand, &id) in operands.iter_mut().zip(instruction.operands()) {
                *operand = values[id as usize];
            }
            let [a, b, c, _] = operands;
            let ty = instruction.ty;
            values.push(match instruction.op {
                Op::Argument(index) => arguments[usize::from(index)],
                Op::Constant => {
                    each(ty, |component| self.push(Code::Constant(instruction.arguments[component]), [0; 3]))
                }
                Op::Swizzle(sources) => each(ty, |component| a[usize::from(sources[component])]),
                Op::Vector if instruction.operand_count == 1 => each(ty, |_| a[0]),
                Op::Vector => each(ty, |component| operands[component][0]),
                Op::Native(native) => each(ty, |component| {
                    let third = if native.is_select() { c[0] } else { c[component] };
                    self.native(native, [a[component], b[component], third], origin)
                }),
                Op::Dot => {
                    let width = function.instruction(instruction.operands()[0]).ty.width();
                    [self.dot(a, b, width), 0, 0, 0]
                }
                Op::Call(helper) => self.call(helper, ty, &operands),
                Op::Read(read) => each(ty, |component| self.read(read, component)),
                Op::Derivative(_) => each(ty, |_| self.push(Code::Outside, [0; 3])),
            });
        }
        values
    }

    fn native(&mut self, native: Native, operands: [Register; 3], origin: Origin) -> Register {
        let jumps = is_discontinuous(native) && self.may_jump(origin);
        self.push_step(Step { code: Code::Native(native), operands, jumps })
    }

    /// Comparisons in a helper, whose values have no node, only guard its arithmetic. A Gradient's chooses between two
    /// ramps that meet.
    fn may_jump(&self, origin: Origin) -> bool {
        let node = origin.node.and_then(|id| self.graph.node(id));
        node.is_some_and(|node| node.kind() != "Gradient")
    }

    fn dot(&mut self, a: Components, b: Components, width: usize) -> Register {
        let mut sum = self.push(Code::Native(Native::Multiply), [a[0], b[0], 0]);
        for component in 1..width {
            let product = self.push(Code::Native(Native::Multiply), [a[component], b[component], 0]);
            sum = self.push(Code::Native(Native::Add), [sum, product, 0]);
        }
        sum
    }

    fn call(&mut self, helper: HelperId, ty: Type, arguments: &[Components; 4]) -> Components {
        let noise = NoiseHelpers::get();
        let [x, y, ..] = arguments[0];
        if helper == noise.value {
            each(ty, |_| self.push(Code::ValueNoise, [x, y, 0]))
        } else if helper == noise.gradient {
            each(ty, |_| self.push(Code::GradientNoise, [x, y, 0]))
        } else if helper == noise.cells {
            let scatter = arguments[1][0];
            each(ty, |component| self.push(Code::Cells(component as u8), [x, y, scatter]))
        } else {
            let function = &LIBRARY.helper(helper).function;
            self.function(function, &function.uses(), arguments)[function.result as usize]
        }
    }

    fn read(&mut self, read: Read, component: usize) -> Register {
        match read {
            // On the quad, the position and the normal are worked out from the UV, so only it is read.
            Read::Attribute(_) => UV[component],
            Read::Camera => self.constant(Interpreter::CAMERA[component]),
            Read::Time => self.constant(0.0),
            Read::Uniform(index) => self.uniform(index.into(), component),
            Read::ToSun => self.constant(Interpreter::TO_SUN[component]),
            Read::Sunlight => self.constant(Interpreter::SUNLIGHT[component]),
            Read::Shadow => self.constant(1.0),
            Read::Size | Read::Sample(_) | Read::Load(_) | Read::ViewRow(_) | Read::SceneNormal => {
                self.push(Code::Outside, [0; 3])
            }
        }
    }

    /// One component of a uniform. It is called for each of the four in turn.
    fn uniform(&mut self, index: usize, component: usize) -> Register {
        let parameter = &self.traced.parameters[index];
        match self.uniform_numbers[index].clone() {
            Some(numbers) if component < numbers.len() => {
                self.push(Code::Number((numbers.start + component) as u32), [0; 3])
            }
            // One number is splatted, and its step has just been pushed.
            Some(numbers) if numbers.len() == 1 => self.last_register(),
            // Nothing reads this component.
            _ if component >= parameter.ty.width() => 0,
            _ => self.constant(parameter.value[component]),
        }
    }

    fn constant(&mut self, number: f32) -> Register {
        self.push(Code::Constant(number.to_bits()), [0; 3])
    }

    fn push(&mut self, code: Code, operands: [Register; 3]) -> Register {
        self.push_step(Step { code, operands, jumps: code == Code::Cells(CELL_NUMBER) })
    }

    fn push_step(&mut self, step: Step) -> Register {
        self.flat.steps.push(step);
        self.last_register()
    }

    fn last_register(&self) -> Register {
        self.flat.steps.len() as Register - 1
    }
}

/// Makes each component of a value in turn.
fn each(ty: Type, mut make: impl FnMut(usize) -> Register) -> Components {
    let mut components = [0; 4];
    for (component, register) in components[..ty.width()].iter_mut().enumerate() {
        *register = make(component);
    }
    components
}

/// The uniform that a value is, or is a swizzle of.
fn uniform_behind(function: &Function, id: Id) -> Option<usize> {
    let mut instruction = function.instruction(id);
    if let Op::Swizzle(_) = instruction.op {
        instruction = function.instruction(instruction.operands()[0]);
    }
    match instruction.op {
        Op::Read(Read::Uniform(index)) => Some(index.into()),
        _ => None,
    }
}

fn is_discontinuous(native: Native) -> bool {
    use Native::{AtMost, Ceil, FloatToInt, FloatToUint, Floor, Fract, Less, RoundEven, Sign, Trunc};
    let rounds = matches!(native, Floor | Ceil | Trunc | RoundEven | Fract | FloatToInt | FloatToUint);
    let compares = matches!(native, Sign | Native::Step | Less | AtMost);
    rounds || compares
}
