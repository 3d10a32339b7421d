//! Running a program on the CPU, a block of scattered pixels at a time.

use std::f32::consts::{LN_2, LOG2_E};

use scumble_graph::flat::{Code, Native};

use super::{
    Address, ForwardSlice, LANES, Lanes, Program,
    math::{atan2, cos, exp2, log2, sin},
    noise,
    program::{Op, U, V},
};

/// Where some pixels are, from 0 to 1 across the picture.
pub(crate) struct Block {
    pub u: Lanes,
    pub v: Lanes,
}

/// A program, with memory for its values on one block, and for those of one slice at a time.
pub(crate) struct Evaluator<'a> {
    pub program: &'a Program,
    memory: Vec<Lanes>,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, numbers: &[f32]) -> Self {
        let mut evaluator = Self { program, memory: bytemuck::zeroed_vec(program.address_count()) };
        evaluator.set_numbers(numbers);
        evaluator
    }

    /// They count from the next drawing.
    pub fn set_numbers(&mut self, numbers: &[f32]) {
        run(self.program.uniform_ops(), &mut self.memory, numbers);
    }

    pub fn draw(&mut self, block: &Block) {
        self.memory[U as usize] = block.u;
        self.memory[V as usize] = block.v;
        run(self.program.varying_ops(), &mut self.memory, &[]);
    }

    pub fn value(&self, address: Address) -> &Lanes {
        &self.memory[address as usize]
    }

    pub fn output(&self, index: usize) -> &Lanes {
        self.value(self.program.outputs[index])
    }

    /// Gives one of a slice's sources a value. Each needs one before the slice runs.
    pub fn set_source(&mut self, slice: &ForwardSlice, index: usize, value: f32) {
        let address = slice.base as usize + index;
        self.make_room(slice, address);
        let source = &mut self.memory[address];
        vectorised!(source.fill(value));
    }

    /// Runs a slice's operations, or a run of them, over the last drawing.
    pub fn redraw(&mut self, ops: &[Op]) {
        run(ops, &mut self.memory, &[]);
    }

    /// Runs a slice over the last drawing, with a `step` added to its one `source`.
    pub fn redraw_moved(&mut self, slice: &ForwardSlice, source: Address, step: f32) {
        self.make_room(slice, slice.base as usize);
        let (program_memory, slice_memory) = self.memory.split_at_mut(slice.base as usize);
        let original = &program_memory[source as usize];
        let moved = &mut slice_memory[0];
        vectorised!(set_lanes!(moved, |lane| original[lane] + step));
        self.redraw(&slice.ops);
    }

    /// For one of a slice's sources, and all of its results.
    fn make_room(&mut self, slice: &ForwardSlice, source: usize) {
        let highest = slice.ops.last().map_or(source, |op| op.result as usize);
        if self.memory.len() <= highest {
            self.memory.resize(highest + 1, Lanes::ZERO);
        }
    }
}

fn run(ops: &[Op], memory: &mut [Lanes], numbers: &[f32]) {
    vectorised!(for op in ops {
        let (below, above) = memory.split_at_mut(op.result as usize);
        let [a, b, c] = op.operands;
        execute(op.code, &below[a as usize], &below[b as usize], &below[c as usize], &mut above[0], numbers);
    });
}

#[inline(always)]
fn execute(code: Code, a: &Lanes, b: &Lanes, c: &Lanes, result: &mut Lanes, numbers: &[f32]) {
    match code {
        Code::Place | Code::Outside => result.fill(0.0),
        Code::Constant(bits) => result.fill(f32::from_bits(bits)),
        Code::Number(index) => result.fill(numbers[index as usize]),
        Code::ValueNoise => set_lanes!(result, |i| noise::value(a[i], b[i])),
        Code::GradientNoise => set_lanes!(result, |i| noise::gradient(a[i], b[i])),
        Code::Cells(component) => noise::cells(a, b, c, component, result),
        Code::Native(native) => execute_native(native, a, b, c, result),
    }
}

/// The operations whose definitions in the graph crate don't vectorise have approximations here.
#[inline(always)]
fn execute_native(native: Native, a: &Lanes, b: &Lanes, c: &Lanes, result: &mut Lanes) {
    match native {
        Native::Sin => set_lanes!(result, |i| sin(a[i])),
        Native::Cos => set_lanes!(result, |i| cos(a[i])),
        Native::Exp => set_lanes!(result, |i| exp2(LOG2_E * a[i])),
        Native::Exp2 => set_lanes!(result, |i| exp2(a[i])),
        Native::Log => set_lanes!(result, |i| LN_2 * log2(a[i])),
        Native::Log2 => set_lanes!(result, |i| log2(a[i])),
        Native::Pow => set_lanes!(result, |i| exp2(b[i] * log2(a[i]))),
        Native::Tanh => set_lanes!(result, |i| 1.0 - 2.0 / (exp2(2.0 * LOG2_E * a[i]) + 1.0)),
        Native::Sinh => set_lanes!(result, |i| exp2(LOG2_E * a[i] - 1.0) - exp2(-LOG2_E * a[i] - 1.0)),
        Native::Cosh => set_lanes!(result, |i| exp2(LOG2_E * a[i] - 1.0) + exp2(-LOG2_E * a[i] - 1.0)),
        Native::Asin => set_lanes!(result, |i| atan2(a[i], (1.0 - a[i] * a[i]).sqrt())),
        Native::Acos => set_lanes!(result, |i| atan2((1.0 - a[i] * a[i]).sqrt(), a[i])),
        Native::Atan => set_lanes!(result, |i| atan2(a[i], 1.0)),
        Native::Atan2 => set_lanes!(result, |i| atan2(a[i], b[i])),
        Native::Select => set_lanes!(result, |i| {
            let mask = if c[i].to_bits() == 0 { 0 } else { u32::MAX };
            f32::from_bits((a[i].to_bits() & mask) | (b[i].to_bits() & !mask))
        }),
        _ => {
            let operands = [bytemuck::cast_ref(&a.0), bytemuck::cast_ref(&b.0), bytemuck::cast_ref(&c.0)];
            native.run::<LANES>(operands, bytemuck::cast_mut(&mut result.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use scumble_graph::{Graph, Interpreter, Options, flat::Flat, testing};

    use super::*;
    use crate::edit::{Edit, Input};

    /// A picture of this side is one block.
    const SIDE: usize = 16;

    /// The number of pixels in which it differs from the graph crate's interpreter, if it can draw the graph.
    fn differences(graph: &Graph) -> Option<usize> {
        let flat = Flat::new(graph).unwrap();
        let colour = Input::new(graph.output().id(), 0);
        let program = Program::new(&flat, flat.inputs(colour.node)[colour.index].registers());
        // Screen graphs are not bred.
        if program.reads_outside() || graph.purpose() == scumble_graph::Purpose::Screen {
            return None;
        }
        let centre = |pixel: usize| (pixel as f32 + 0.5) / SIDE as f32;
        let u = Lanes::from_fn(|lane| centre(lane % SIDE));
        let v = Lanes::from_fn(|lane| centre(lane / SIDE));
        let mut evaluator = Evaluator::new(&program, &flat.numbers);
        evaluator.draw(&Block { u, v });

        let source = graph.source(colour).unwrap();
        let mut options = Options::default();
        options.node = Some((source.node, graph.output_name(source).unwrap().into()));
        let expected = Interpreter::new(graph, &options).unwrap().values([SIDE, SIDE], 0.0, &[]);

        let agrees = |lane: usize| (0..3).all(|c| (evaluator.output(c)[lane] - expected[lane][c]).abs() < 2e-4);
        Some((0..LANES).filter(|&lane| !agrees(lane)).count())
    }

    #[test]
    fn every_node_and_random_graphs_are_drawn_as_the_interpreter_draws_them() {
        let nodes = testing::every_node().map(|(kind, ty)| testing::showing(kind, ty));
        let mut drawn = 0;
        for graph in nodes.chain((0..200).map(testing::random)) {
            let Some(count) = differences(&graph) else { continue };
            assert!(count <= 2, "{count} pixels of {graph:?}");
            drawn += 1;
        }
        assert!(drawn > 400, "{drawn}");
    }
}
