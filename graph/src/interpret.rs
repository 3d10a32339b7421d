//! Running instructions on the CPU, for `L` pixels at a time.

use crate::{
    Type,
    ir::{Function, Instruction, Op},
    library::Library,
};

/// A value's four components, for each pixel. Each four pixels are a 2×2 block, row by row.
pub(crate) type Register<const L: usize> = [[u32; L]; 4];

/// Gives what a shader would read from outside, for an operation and its argument.
pub(crate) type Host<'a, const L: usize> = dyn Fn(Op, &Register<L>, &mut Register<L>) + 'a;

/// A function's live instructions, with registers in place of values.
#[derive(Clone, Debug)]
pub(crate) struct Routine {
    /// Each with the type of its first operand, and the register that it writes.
    steps: Vec<(Instruction, Type, usize)>,
    registers: usize,
    /// Those, and as many as the helpers that it calls need.
    pub room: usize,
    result: usize,
}

impl Routine {
    /// The `parameters` are in the first registers.
    pub fn new(library: &Library, function: &Function, parameters: usize) -> Self {
        let mut uses = function.uses();
        let (mut places, mut free) = (vec![0; uses.len()], Vec::new());
        let (mut steps, mut registers, mut deepest) = (Vec::new(), parameters, 0);
        for (index, instruction) in function.instructions.iter().enumerate() {
            match instruction.op {
                _ if uses[index] == 0 => continue,
                Op::Argument(place) => {
                    places[index] = place.into();
                    continue;
                }
                Op::Call(helper) => deepest = deepest.max(library.helpers[usize::from(helper)].routine.room),
                _ => {}
            }
            places[index] = free.pop().unwrap_or(registers);
            registers = registers.max(places[index] + 1);
            let mut step = *instruction;
            for (place, &operand) in step.arguments.iter_mut().zip(instruction.operands()) {
                let operand = operand as usize;
                (*place, uses[operand]) = (places[operand] as u32, uses[operand] - 1);
                free.extend((uses[operand] == 0).then_some(places[operand]));
            }
            let first = instruction.operands().first().map_or(step.ty, |&id| function.instructions[id as usize].ty);
            steps.push((step, first, places[index]));
        }
        Self { steps, registers, room: registers + deepest, result: places[function.result as usize] }
    }

    /// `room` holds at least [`Routine::room`] registers.
    pub fn run<'a, const L: usize>(
        &self,
        library: &Library,
        room: &'a mut [Register<L>],
        host: &Host<L>,
    ) -> &'a Register<L> {
        let (registers, spare) = room.split_at_mut(self.registers);
        for (instruction, first, place) in &self.steps {
            let (below, rest) = registers.split_at_mut(*place);
            let (result, above) = rest.split_first_mut().expect("it was counted");
            let mut operands = [&[[0; L]; 4]; 4];
            for (operand, &register) in operands.iter_mut().zip(instruction.operands()) {
                *operand = below.get(register as usize).unwrap_or_else(|| &above[register as usize - place - 1]);
            }
            step(library, instruction, *first, operands, result, spare, host);
        }
        &room[self.result]
    }
}

#[inline]
fn step<const L: usize>(
    library: &Library,
    instruction: &Instruction,
    first: Type,
    operands: [&Register<L>; 4],
    result: &mut Register<L>,
    spare: &mut [Register<L>],
    host: &Host<L>,
) {
    let ([a, b, c, _], count) = (operands, usize::from(instruction.count));
    let components = result.iter_mut().take(instruction.ty.width()).enumerate();
    match instruction.op {
        Op::Constant => components.for_each(|(index, lanes)| lanes.fill(instruction.arguments[index])),
        Op::Swizzle(from) => components.for_each(|(index, lanes)| *lanes = a[usize::from(from[index])]),
        Op::Vector => components.for_each(|(index, lanes)| *lanes = operands[index.min(count - 1)][0]),
        Op::Native(native) => {
            // A selection's condition is the only operand that is not as wide as the result.
            let is_wide = usize::from(native.signature().takes.last() == Some(&Type::Float));
            components.for_each(|(index, lanes)| native.run([&a[index], &b[index], &c[index * is_wide]], lanes));
        }
        Op::Dot => {
            let product = |index: usize, lane: usize| f32::from_bits(a[index][lane]) * f32::from_bits(b[index][lane]);
            result[0] =
                std::array::from_fn(|lane| (0..first.width()).map(|index| product(index, lane)).sum::<f32>().to_bits());
        }
        Op::Slope(axis) => components.for_each(|(index, lanes)| {
            let at = |lane: usize| f32::from_bits(a[index][lane % L]);
            *lanes = std::array::from_fn(|lane| (at(lane | 1 << axis) - at(lane & !(1 << axis))).to_bits());
        }),
        Op::Call(helper) => {
            spare.iter_mut().zip(&operands[..count]).for_each(|(register, operand)| *register = **operand);
            let given = library.helpers[usize::from(helper)].routine.run(library, spare, host);
            components.for_each(|(index, lanes)| *lanes = given[index]);
        }
        op => host(op, a, result),
    }
}

/// Works out one instruction whose operands are known.
pub(crate) fn fold(library: &Library, instruction: &Instruction, first: Type, operands: [[u32; 4]; 4]) -> [u32; 4] {
    let room =
        if let Op::Call(helper) = instruction.op { library.helpers[usize::from(helper)].routine.room } else { 0 };
    let (operands, mut result) = (operands.map(|operand| operand.map(|bits| [bits])), [[0]; 4]);
    step(library, instruction, first, operands.each_ref(), &mut result, &mut vec![[[0]; 4]; room], &|_, _, _| {});
    result.map(|[bits]| bits)
}
