//! Running instructions on the CPU, for `L` pixels at a time. Each pixel is a lane.

use crate::{
    Type,
    ir::{Axis, Function, Instruction, Op, Read},
    library::Library,
    types::Bits,
};

/// A value's four components, each for every lane. Each four lanes are a 2×2 block of pixels, row by row.
pub(crate) type Register<const L: usize> = [[u32; L]; 4];

/// Gives what a shader would read from outside. It is passed the read's operand, and then the register to fill.
pub(crate) type Host<'a, const L: usize> = dyn Fn(Read, &Register<L>, &mut Register<L>) + 'a;

#[derive(Clone, Debug)]
struct Step {
    /// With registers in place of its operands' ids.
    instruction: Instruction,
    /// That of the first operand, which a dot product's result doesn't tell.
    operand_type: Type,
    /// The register that it writes, which is none of its operands'.
    destination: usize,
}

/// A function's live instructions, with registers in place of values.
#[derive(Clone, Debug)]
pub(crate) struct Routine {
    steps: Vec<Step>,
    own_registers: usize,
    /// Its own, and after them as many as the helpers that it calls need.
    pub total_registers: usize,
    result: usize,
    /// Its steps, with those of a helper counted at each call.
    pub operations: usize,
}

impl Routine {
    /// Its `parameters` are in the first registers. A register is used again once its value has been read for the last
    /// time.
    pub fn new(library: &Library, function: &Function, parameters: usize) -> Self {
        let mut reads_left = function.uses();
        let mut register_of = vec![0; function.instructions.len()];
        let mut free_registers = Vec::new();
        let mut own_registers = parameters;
        let mut helper_registers = 0;
        let mut steps = Vec::new();
        for (index, original) in function.instructions.iter().enumerate() {
            if reads_left[index] == 0 {
                continue;
            }
            if let Op::Argument(parameter) = original.op {
                register_of[index] = parameter.into();
                continue;
            }
            helper_registers = helper_registers.max(registers_for_call(library, original.op));
            let destination = free_registers.pop().unwrap_or(own_registers);
            own_registers = own_registers.max(destination + 1);
            register_of[index] = destination;

            let mut instruction = *original;
            for (argument, &operand) in instruction.arguments.iter_mut().zip(original.operands()) {
                let operand = operand as usize;
                *argument = register_of[operand] as u32;
                reads_left[operand] -= 1;
                if reads_left[operand] == 0 {
                    free_registers.push(register_of[operand]);
                }
            }
            let operand_type = original.operands().first().map_or(original.ty, |&id| function.instruction(id).ty);
            steps.push(Step { instruction, operand_type, destination });
        }
        let result = register_of[function.result as usize];
        let operations = steps.iter().map(|step| operations_of(library, step.instruction.op)).sum();
        Self { steps, own_registers, total_registers: own_registers + helper_registers, result, operations }
    }

    /// Whether any of its own steps passes a test.
    pub fn has(&self, test: impl Fn(Op) -> bool) -> bool {
        self.steps.iter().any(|step| test(step.instruction.op))
    }

    /// There are at least [`Routine::total_registers`] of the `registers`.
    pub fn run<'a, const L: usize>(
        &self,
        library: &Library,
        registers: &'a mut [Register<L>],
        host: &Host<L>,
    ) -> &'a Register<L> {
        let (own, for_helpers) = registers.split_at_mut(self.own_registers);
        for step in &self.steps {
            // The destination is split off, so that it can be written while the others are read.
            let (below, rest) = own.split_at_mut(step.destination);
            let (result, above) = rest.split_first_mut().expect("the destination is one of its own registers");
            let mut operands = [&[[0; L]; 4]; 4];
            for (operand, &register) in operands.iter_mut().zip(step.instruction.operands()) {
                let register = register as usize;
                *operand = if register < below.len() { &below[register] } else { &above[register - below.len() - 1] };
            }
            step.run(library, operands, result, for_helpers, host);
        }
        &registers[self.result]
    }
}

impl Step {
    #[inline]
    fn run<const L: usize>(
        &self,
        library: &Library,
        operands: [&Register<L>; 4],
        result: &mut Register<L>,
        for_helpers: &mut [Register<L>],
        host: &Host<L>,
    ) {
        let instruction = &self.instruction;
        let operand_count = instruction.operands().len();
        let [a, b, c, _] = operands;
        let components = result.iter_mut().take(instruction.ty.width()).enumerate();
        match instruction.op {
            Op::Constant => {
                for (component, lanes) in components {
                    lanes.fill(instruction.arguments[component]);
                }
            }
            Op::Swizzle(sources) => {
                for (component, lanes) in components {
                    *lanes = a[usize::from(sources[component])];
                }
            }
            Op::Vector => {
                for (component, lanes) in components {
                    let scalar = if operand_count == 1 { a } else { operands[component] };
                    *lanes = scalar[0];
                }
            }
            Op::Native(native) => {
                for (component, lanes) in components {
                    let third = if native.is_select() { &c[0] } else { &c[component] };
                    native.run([&a[component], &b[component], third], lanes);
                }
            }
            Op::Derivative(axis) => {
                for (component, lanes) in components {
                    *lanes = derivative(&a[component], axis);
                }
            }
            Op::Call(helper) => {
                for (parameter, operand) in for_helpers.iter_mut().zip(&operands[..operand_count]) {
                    *parameter = **operand;
                }
                let returned = library.helper(helper).routine.run(library, for_helpers, host);
                for (component, lanes) in components {
                    *lanes = returned[component];
                }
            }
            Op::Dot => result[0] = dot(a, b, self.operand_type.width()),
            Op::Read(read) => host(read, a, result),
            Op::Argument(_) => unreachable!("arguments are already in their registers"),
        }
    }
}

#[inline]
fn dot<const L: usize>(a: &Register<L>, b: &Register<L>, width: usize) -> [u32; L] {
    std::array::from_fn(|lane| {
        let product = |component: usize| f32::from_bits(a[component][lane]) * f32::from_bits(b[component][lane]);
        (0..width).map(product).sum::<f32>().to_bits()
    })
}

/// The difference across each pixel's 2×2 block.
#[inline]
fn derivative<const L: usize>(lanes: &[u32; L], axis: Axis) -> [u32; L] {
    // The bit of a lane's number that tells the two sides of its block apart.
    let side = match axis {
        Axis::X => 0b01,
        Axis::Y => 0b10,
    };
    // While folding there is only one lane, which stands for all.
    let at = |lane: usize| f32::from_bits(lanes[lane % L]);
    std::array::from_fn(|lane| (at(lane | side) - at(lane & !side)).to_bits())
}

fn registers_for_call(library: &Library, op: Op) -> usize {
    match op {
        Op::Call(helper) => library.helper(helper).routine.total_registers,
        _ => 0,
    }
}

fn operations_of(library: &Library, op: Op) -> usize {
    match op {
        Op::Call(helper) => library.helper(helper).routine.operations,
        _ => 1,
    }
}

/// Works out one instruction whose operands are constants.
pub(crate) fn fold(library: &Library, instruction: Instruction, operand_type: Type, operands: [Bits; 4]) -> Bits {
    let operands: [Register<1>; 4] = operands.map(|operand| operand.map(|bits| [bits]));
    let mut for_helpers = vec![[[0]; 4]; registers_for_call(library, instruction.op)];
    let mut result = [[0]; 4];
    let host: &Host<1> = &|read, _, _| unreachable!("{read:?} is never folded, and no helper reads from outside");
    let step = Step { instruction, operand_type, destination: 0 };
    step.run(library, operands.each_ref(), &mut result, &mut for_helpers, host);
    result.map(|[bits]| bits)
}
