//! Where each step reads and writes in a tile's memory.
//!
//! An offset counts floats from the start of that memory to the start of a plane. One that has been moved by a tap may
//! be below zero, and then wraps round.

use std::{collections::BTreeMap, ops::Range};

use scumble_model::plan::{Convolution, Level, Operation, Plan, Source, Value};
use scumble_pictures::Rect;

use crate::{
    Bounds, Purpose,
    grid::Grid,
    kernel::uses,
    slots::{Slots, StepSlots},
};

#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// The size of the memory.
    pub floats: usize,
    pub steps: Vec<StepLayout>,
    /// Each source, with its step.
    pub sources: Vec<(Source, Value)>,
    /// The plan's.
    near_radius: usize,
}

#[derive(Debug)]
pub(crate) struct StepLayout {
    pub level: Level,
    /// That of its level.
    pub grid: Grid,
    /// For each group, the offset of the first of its four planes.
    pub outputs: Vec<usize>,
    /// The same for the activation's gates. Empty unless it has some and the tile is for training.
    pub gates: Vec<usize>,
    /// The same for the gradient of the sums. Empty unless the tile is for training.
    pub gradients: Vec<usize>,
    /// How many of the picture's pixels away it can still change an output.
    reach: usize,
    /// How many pixels away its readers read it, at the most.
    pub border: usize,
    /// For each block that it reads, the offset of the first plane, moved by the tap.
    pub blocks: Vec<usize>,
    /// For each of its groups, the offset of the first plane of what is added to its sums, if anything is.
    pub added: Vec<usize>,
    /// For each live row of its matrix, the offset of the plane that the row reads, moved by the tap.
    pub rows: Vec<usize>,
    /// For each [use](uses) of one of its groups and each output of the reader, the offset of that output's gradient,
    /// moved against the tap.
    pub reader_gradients: Vec<usize>,
}

impl Layout {
    pub fn new(plan: &Plan, bounds: Bounds, purpose: Purpose) -> Self {
        let borders = borders(plan);
        let slots = Slots::new(plan, purpose);
        let mut layout = Self { near_radius: plan.near_radius(), ..Self::default() };

        // Each level's grid, and the offset of its first slot.
        let mut levels = BTreeMap::new();
        for (&level, count) in &slots.counts {
            let at_level = plan.steps().filter(|(_, step)| step.level == level);
            let pad = at_level.map(|(value, _)| borders[value.index()]).max().unwrap_or(0);
            let grid = Grid::new(bounds.size_at(level), pad);
            levels.insert(level, (grid, layout.floats));
            layout.floats += count * 4 * grid.plane;
        }

        for (value, step) in plan.steps() {
            let (grid, start) = levels[&step.level];
            let offsets = |slots: &[usize]| slots.iter().map(|slot| start + slot * 4 * grid.plane).collect();
            let StepSlots { outputs, gates, gradients } = &slots.steps[value.index()];
            layout.steps.push(StepLayout {
                level: step.level,
                grid,
                outputs: offsets(outputs),
                gates: offsets(gates),
                gradients: offsets(gradients),
                reach: step.reach,
                border: borders[value.index()],
                blocks: Vec::new(),
                added: Vec::new(),
                rows: Vec::new(),
                reader_gradients: Vec::new(),
            });
        }

        for (value, step) in plan.steps() {
            match &step.operation {
                Operation::Source(source) => layout.sources.push((*source, value)),
                Operation::Convolve(convolution) => layout.locate_operands(plan, value, convolution),
                Operation::Resample(_) | Operation::Perceive(_) => {}
            }
            if purpose == Purpose::Training && step.is_learned {
                layout.locate_reader_gradients(plan, value);
            }
        }
        layout
    }

    pub fn step(&self, value: Value) -> &StepLayout {
        &self.steps[value.index()]
    }

    /// The last step.
    pub fn output(&self) -> &StepLayout {
        &self.steps[self.steps.len() - 1]
    }

    /// The part of the tile whose outputs are right.
    pub fn valid(&self, bounds: Bounds) -> Rect {
        bounds.edges.valid(bounds.size_at(Level::Full), self.near_radius)
    }

    /// The rows of a value that have an effect on a valid output.
    pub fn rows(&self, value: Value, bounds: Bounds) -> Range<usize> {
        let step = self.step(value);
        let valid = self.valid(bounds);
        let top = valid.y + bounds.tile.y - bounds.origin_at(step.level)[1];
        step.level.within(top..top + valid.height, step.reach, step.grid.height)
    }

    /// The floats of a plane that cover those rows.
    pub fn runs(&self, value: Value, bounds: Bounds) -> Range<usize> {
        self.step(value).grid.runs(self.rows(value, bounds), 0)
    }

    /// The same, and at the picture's edges also the border that the value's readers read.
    pub fn runs_with_border(&self, value: Value, bounds: Bounds) -> Range<usize> {
        let step = self.step(value);
        let edges = bounds.edges_at(step.level);
        let rows = self.rows(value, bounds);
        let start = rows.start + if edges.top { 0 } else { step.border };
        let end = rows.end.saturating_sub(if edges.bottom { 0 } else { step.border });
        step.grid.runs(start..end.max(start), step.border)
    }

    fn locate_operands(&mut self, plan: &Plan, value: Value, convolution: &Convolution) {
        let grid = self.step(value).grid;
        let mut blocks = Vec::new();
        for block in plan.blocks(&convolution.reads) {
            let first_plane = self.step(block.value).outputs[block.group];
            blocks.push(first_plane.wrapping_add_signed(grid.shift(block.dx, block.dy)));
        }
        let live_rows = &plan.matrix(convolution.matrix).live_rows;
        let rows = live_rows.iter().map(|row| blocks[row / 4].wrapping_add(row % 4 * grid.plane)).collect();
        let added = convolution.reads.added.map_or(Vec::new(), |added| self.step(added).outputs.clone());
        let step = &mut self.steps[value.index()];
        step.added = added;
        step.blocks = blocks;
        step.rows = rows;
    }

    fn locate_reader_gradients(&mut self, plan: &Plan, value: Value) {
        let grid = self.step(value).grid;
        let mut offsets = Vec::new();
        for used in uses(plan, value).iter().filter(|used| used.block.group == 0) {
            let against_tap = -grid.shift(used.block.dx, used.block.dy);
            for first_plane in &self.step(used.reader).gradients {
                for channel in 0..4 {
                    offsets.push((first_plane + channel * grid.plane).wrapping_add_signed(against_tap));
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
