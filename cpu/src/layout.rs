//! Where each step reads and writes in a tile's memory.
//!
//! An offset counts floats from the start of that memory to the start of a plane. One that has been moved by a tap may
//! be below zero, and then wraps round.

use std::ops::Range;

use scumble_model::plan::{Convolution, Operation, Plan, Source, Value};

use crate::{
    Edges, Purpose,
    grid::Grid,
    kernel::uses,
    slots::{Slots, StepSlots},
};

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub grid: Grid,
    /// The size of the memory.
    pub floats: usize,
    pub steps: Vec<StepLayout>,
    /// Each source, with the offset of the first of its four planes.
    pub sources: Vec<(Source, usize)>,
    /// The offset of the first of the output's four planes.
    pub output: usize,
}

#[derive(Debug, Default)]
pub(crate) struct StepLayout {
    /// For each group, the offset of the first of its four planes.
    pub outputs: Vec<usize>,
    /// The same for the activation's gates. Empty unless it has some and the tile is for training.
    pub gates: Vec<usize>,
    /// The same for the gradient of the sums. Empty unless the tile is for training.
    pub gradients: Vec<usize>,
    /// Along a side that is no edge, how many pixels of this value have no effect on a valid output.
    pub inset: usize,
    /// How many pixels away its readers read it, at the most.
    pub border: usize,
    /// For each block that it reads, the offset of the first plane, moved by the tap.
    pub blocks: Vec<usize>,
    /// For each live row of its matrix, the offset of the plane that the row reads, moved by the tap.
    pub rows: Vec<usize>,
    /// For each [use](uses) of one of its groups and each output of the reader, the offset of that output's gradient,
    /// moved against the tap.
    pub reader_gradients: Vec<usize>,
}

impl Layout {
    pub fn new(plan: &Plan, size: [usize; 2], purpose: Purpose) -> Self {
        let borders = borders(plan);
        let grid = Grid::new(size, borders.iter().copied().max().unwrap_or(0));
        let slots = Slots::new(plan, purpose);
        let slot_size = 4 * grid.plane;
        let offsets = |slots: &[usize]| slots.iter().map(|slot| slot * slot_size).collect();

        let mut layout = Self { grid, floats: slots.count * slot_size, ..Self::default() };
        for (value, step) in plan.steps() {
            let StepSlots { outputs, gates, gradients } = &slots.steps[value.index()];
            layout.steps.push(StepLayout {
                outputs: offsets(outputs),
                gates: offsets(gates),
                gradients: offsets(gradients),
                inset: plan.radius() - step.reach,
                border: borders[value.index()],
                ..StepLayout::default()
            });
        }
        layout.output = layout.step(plan.output()).outputs[0];

        for (value, step) in plan.steps() {
            match &step.operation {
                Operation::Source(source) => layout.sources.push((*source, layout.step(value).outputs[0])),
                Operation::Convolve(convolution) => {
                    layout.locate_operands(plan, value, convolution);
                    if purpose == Purpose::Training {
                        layout.locate_reader_gradients(plan, value);
                    }
                }
            }
        }
        layout
    }

    pub fn step(&self, value: Value) -> &StepLayout {
        &self.steps[value.index()]
    }

    /// The floats of a plane that cover the rows of a value that matter.
    pub fn runs(&self, value: Value, edges: Edges) -> Range<usize> {
        let rows = edges.valid(self.grid.size(), self.step(value).inset);
        self.grid.runs(rows, 0)
    }

    /// The same, and at the picture's edges also the border that the value's readers read.
    pub fn runs_with_border(&self, value: Value, edges: Edges) -> Range<usize> {
        let step = self.step(value);
        let inner_rows = edges.valid(self.grid.size(), step.inset + step.border);
        self.grid.runs(inner_rows, step.border)
    }

    fn locate_operands(&mut self, plan: &Plan, value: Value, convolution: &Convolution) {
        let mut blocks = Vec::new();
        for block in plan.blocks(&convolution.reads) {
            let first_plane = self.step(block.value).outputs[block.group];
            blocks.push(first_plane.wrapping_add_signed(self.grid.shift(block.dx, block.dy)));
        }
        let live_rows = &plan.matrix(convolution.matrix).live_rows;
        let rows = live_rows.iter().map(|row| blocks[row / 4].wrapping_add(row % 4 * self.grid.plane)).collect();
        let step = &mut self.steps[value.index()];
        step.blocks = blocks;
        step.rows = rows;
    }

    fn locate_reader_gradients(&mut self, plan: &Plan, value: Value) {
        let mut offsets = Vec::new();
        for used in uses(plan, value).iter().filter(|used| used.block.group == 0) {
            let against_tap = -self.grid.shift(used.block.dx, used.block.dy);
            for first_plane in &self.step(used.reader).gradients {
                for channel in 0..4 {
                    offsets.push((first_plane + channel * self.grid.plane).wrapping_add_signed(against_tap));
                }
            }
        }
        self.steps[value.index()].reader_gradients = offsets;
    }
}

/// For each value, how many pixels away its readers read it, at the most.
fn borders(plan: &Plan) -> Vec<usize> {
    let mut borders = vec![0; plan.steps().len()];
    for (_, step) in plan.steps() {
        for operand in step.operation.operands() {
            let border = &mut borders[operand.value.index()];
            *border = operand.distance.max(*border);
        }
    }
    borders
}
