//! Drawing graphs with no shader compiled: on the CPU, a block of scattered pixels at a time.

#[macro_use]
mod lanes;
mod card;
mod math;
mod noise;
mod program;

use std::f32::consts::{LN_2, LOG2_E};

use scumble_graph::flat::{Code, Native};

use self::math::{atan2, exp2, log2, sin};
pub(crate) use self::{
    card::Card,
    lanes::{LANES, Lanes, dispatch, within},
    program::{Op, Program, Variation},
};

/// A block's U and V.
pub(crate) type Block = [Lanes; 2];

/// Memory for one block of a program and its variations.
pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    memory: Vec<Lanes>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, numbers: &[f32]) -> Self {
        let mut machine = Self { program, memory: bytemuck::zeroed_vec(program.size()) };
        machine.set(numbers);
        machine
    }

    /// Takes other numbers, for the next drawing.
    pub fn set(&mut self, numbers: &[f32]) {
        run(&self.program.ops[..self.program.fixed], &mut self.memory, numbers);
    }

    pub fn draw(&mut self, block: &Block) {
        self.memory[..2].copy_from_slice(block);
        run(&self.program.ops[self.program.fixed..], &mut self.memory, &[]);
    }

    pub fn get(&self, place: u32) -> &Lanes {
        &self.memory[place as usize]
    }

    /// One of a variation's sources, to be filled before it runs.
    fn source(&mut self, variation: &Variation, index: usize) -> &mut Lanes {
        let place = variation.first as usize + index;
        let size = variation.ops.last().map_or(place, |op| op.to as usize) + 1;
        self.memory.resize(self.memory.len().max(size), Lanes::ZERO);
        &mut self.memory[place]
    }

    pub fn fill(&mut self, variation: &Variation, index: usize, value: f32) {
        let source = self.source(variation, index);
        wide!(source.fill(value));
    }

    /// Runs a variation's ops, or the first of them, over the last drawing.
    pub fn redraw(&mut self, ops: &[Op]) {
        run(ops, &mut self.memory, &[]);
    }

    /// Runs a variation whose one source is moved by so much.
    pub fn nudge(&mut self, variation: &Variation, source: u32, by: f32) {
        self.source(variation, 0);
        let (below, above) = self.memory.split_at_mut(variation.first as usize);
        let (from, to) = (&below[source as usize], &mut above[0]);
        wide!(each!(to, |lane| from[lane] + by));
        self.redraw(&variation.ops);
    }
}

fn run(ops: &[Op], memory: &mut [Lanes], numbers: &[f32]) {
    wide!(for op in ops {
        let (below, above) = memory.split_at_mut(op.to as usize);
        let [a, b, c] = op.from;
        step(op.code, &below[a as usize], &below[b as usize], &below[c as usize], &mut above[0], numbers);
    });
}

#[inline(always)]
fn step(code: Code, a: &Lanes, b: &Lanes, c: &Lanes, result: &mut Lanes, numbers: &[f32]) {
    match code {
        Code::Place | Code::Outside => result.fill(0.0),
        Code::Constant(bits) => result.fill(f32::from_bits(bits)),
        Code::Number(index) => result.fill(numbers[index as usize]),
        Code::ValueNoise => each!(result, |at| noise::value(a[at], b[at])),
        Code::GradientNoise => each!(result, |at| noise::gradient(a[at], b[at])),
        Code::Cells(component) => noise::cells([a, b, c], component, result),
        Code::Native(Native::Sin) => each!(result, |at| sin(a[at], 0.0)),
        Code::Native(Native::Cos) => each!(result, |at| sin(a[at], 0.5)),
        Code::Native(Native::Exp) => each!(result, |at| exp2(LOG2_E * a[at])),
        Code::Native(Native::Exp2) => each!(result, |at| exp2(a[at])),
        Code::Native(Native::Log) => each!(result, |at| LN_2 * log2(a[at])),
        Code::Native(Native::Log2) => each!(result, |at| log2(a[at])),
        Code::Native(Native::Pow) => each!(result, |at| exp2(b[at] * log2(a[at]))),
        Code::Native(Native::Tanh) => each!(result, |at| 1.0 - 2.0 / (exp2(2.0 * LOG2_E * a[at]) + 1.0)),
        Code::Native(Native::Sinh) => each!(result, |at| exp2(LOG2_E * a[at] - 1.0) - exp2(-LOG2_E * a[at] - 1.0)),
        Code::Native(Native::Cosh) => each!(result, |at| exp2(LOG2_E * a[at] - 1.0) + exp2(-LOG2_E * a[at] - 1.0)),
        Code::Native(Native::Asin) => each!(result, |at| atan2(a[at], (1.0 - a[at] * a[at]).sqrt())),
        Code::Native(Native::Acos) => each!(result, |at| atan2((1.0 - a[at] * a[at]).sqrt(), a[at])),
        Code::Native(Native::Atan) => each!(result, |at| atan2(a[at], 1.0)),
        Code::Native(Native::Atan2) => each!(result, |at| atan2(a[at], b[at])),
        Code::Native(Native::Select) => each!(result, |at| {
            let mask = if c[at].to_bits() == 0 { 0 } else { u32::MAX };
            f32::from_bits(a[at].to_bits() & mask | b[at].to_bits() & !mask)
        }),
        Code::Native(native) => {
            let operands = [bytemuck::cast_ref(&a.0), bytemuck::cast_ref(&b.0), bytemuck::cast_ref(&c.0)];
            native.run::<LANES>(operands, bytemuck::cast_mut(&mut result.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use scumble_graph::{Graph, Interpreter, Options, flat::Flat, testing};

    use super::*;

    /// The number of pixels in which it differs from the graph crate's interpreter, if it can draw the graph.
    fn differences(graph: &Graph) -> Option<usize> {
        let flat = Flat::new(graph).unwrap();
        let output = graph.output();
        let (from, index) = output.source(output.inputs().next().unwrap()).unwrap();
        let mut options = Options::default();
        options.node = Some((from, graph.node(from).unwrap().outputs().nth(index).unwrap().into()));
        let program = Program::new(&flat, flat.inputs(output.id())[0].registers());
        if program.ops.iter().any(|op| op.code == Code::Outside) {
            return None;
        }
        let mut machine = Machine::new(&program, &flat.numbers);
        machine.draw(&[1, 16].map(|by| Lanes(std::array::from_fn(|lane| ((lane / by % 16) as f32 + 0.5) / 16.0))));
        let values = Interpreter::new(graph, &options).unwrap().values([16, 16], 0.0, &[]);
        let agrees = |lane: usize| (0..3).all(|c| (machine.get(program.roots[c])[lane] - values[lane][c]).abs() < 2e-4);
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
