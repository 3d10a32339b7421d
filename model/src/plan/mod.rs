//! The plan: what a network computes, as a checked list of operations over groups of four channels.
//!
//! The reference, the CPU kernel, the training kernels and the shader emitter read a plan and never a network's layers.
//! Each matches on [`Operation`] with no wildcard, so a new operation does not compile until all of them can run it.
//!
//! This module is what Scumble's crates share. It is not part of the promised API.

mod activation;
mod build;
mod formula;
mod level;
mod perception;
mod precision;
mod quantised;
mod source;
pub mod surround;
mod wave;

use std::{collections::BTreeSet, ops::Range};

use scumble_pictures::Halo;

pub use self::{
    activation::Activation,
    build::{PlanBuilder, PlanError},
    formula::{Formula, tokens},
    level::{Filter, Level, Resampling},
    perception::{PERCEPTION, PerceivedTap, perceived_taps},
    precision::Precision,
    quantised::{MatrixError, QuantisedMatrix},
    source::{Given, Site, Source},
    wave::Wave,
};

/// Names a step of a plan, and the picture of values that the step makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(usize);

impl Value {
    /// The step's place in the plan, from 0.
    pub fn index(self) -> usize {
        self.0
    }
}

/// Names one of a plan's matrices of weights. They are numbered in the order of their first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MatrixId(usize);

impl MatrixId {
    /// The matrix that is used first.
    pub const FIRST: Self = Self(0);

    /// The matrix's place among the plan's, from 0.
    pub fn index(self) -> usize {
        self.0
    }
}

/// What a step does at each pixel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Makes four channels from the frame and the pixel's place in it.
    Source(Source),
    /// Multiplies earlier values by a matrix, and activates the sums.
    Convolve(Convolution),
    /// Halves or doubles the size of an earlier value.
    Resample(Resampling),
    /// Puts an earlier value through the [fixed filters](PERCEPTION), which makes four times as many channels.
    Perceive(Value),
}

impl Operation {
    /// The values that it reads, each with how many pixels away its window reads them.
    pub fn operands(&self) -> Vec<Operand> {
        match self {
            Self::Source(_) => Vec::new(),
            Self::Convolve(convolution) => {
                let reads = &convolution.reads;
                let windowed = reads.windowed.iter().map(|&value| Operand { value, distance: reads.dilation });
                let pointwise = reads.pointwise.iter().chain(&reads.added).map(|&value| Operand { value, distance: 0 });
                windowed.chain(pointwise).collect()
            }
            Self::Resample(resampling) => vec![Operand { value: resampling.value, distance: 0 }],
            Self::Perceive(value) => vec![Operand { value: *value, distance: 1 }],
        }
    }

    /// How many pixels away its window reads, if it has one.
    pub fn distance(&self) -> usize {
        self.operands().iter().map(|operand| operand.distance).max().unwrap_or(0)
    }
}

/// One value that an operation reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Any earlier step.
    pub value: Value,
    /// How many of its level's pixels away a window reads it. With 0 it is read at the same pixel, or resampled.
    pub distance: usize,
}

/// A weighted sum of earlier values, plus biases, through an activation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Convolution {
    /// What is summed.
    pub reads: Reads,
    /// The weights, which other steps may use too.
    pub matrix: MatrixId,
    /// The row of that matrix which holds its biases.
    pub bias_row: usize,
    /// Applied to the sums.
    pub activation: Activation,
}

/// What a convolution reads. A pixel outside the picture is the nearest one inside it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reads {
    /// Values that are read at the nine taps of a 3×3 window.
    pub windowed: Vec<Value>,
    /// The distance in pixels between those taps: 0 if, and only if, nothing is windowed.
    pub dilation: usize,
    /// Values that are read at the same pixel.
    pub pointwise: Vec<Value>,
    /// A value whose first channels are added to the sums as they are.
    pub added: Option<Value>,
}

/// Four channels that a convolution reads, which four rows of its matrix multiply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// What is read.
    pub value: Value,
    /// Which four of its channels.
    pub group: usize,
    /// Which tap of the window, from 0 to 8 and row by row. `None` for a value that is read pointwise.
    pub tap: Option<usize>,
    /// Pixels to the right.
    pub dx: i32,
    /// Pixels down.
    pub dy: i32,
}

/// An operation, with what follows from its place in the plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// What it does.
    pub operation: Operation,
    /// How many groups of four channels it makes.
    pub groups: usize,
    /// The size at which it runs.
    pub level: Level,
    /// Whether its value depends on any weight.
    pub is_learned: bool,
    /// How many of the picture's pixels away the frame can still change this step's value.
    pub radius: usize,
    /// How many of the picture's pixels away this step's value can still change the output.
    pub reach: usize,
    /// The steps that read it, in order. Only the output has none.
    pub readers: Vec<Value>,
}

/// The shape of a matrix of weights, and its place among all of a plan's.
///
/// It is row-major, with a column for each output: four rows for each [block](Plan::blocks), then the biases.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    /// Where it lies in the list of all weights.
    pub span: Range<usize>,
    /// Its rows, the biases included.
    pub rows: usize,
    /// Its rows of biases: one, or one for each step that uses it.
    pub bias_rows: usize,
    /// A multiple of 4.
    pub columns: usize,
    /// The rows that read something, in order. Left out are the biases, and the rows for a source's unused channels.
    pub live_rows: Vec<usize>,
    /// The steps that use it, in order.
    pub users: Vec<Value>,
}

impl Matrix {
    /// The rows that multiply something, which are all before the biases.
    pub fn input_rows(&self) -> usize {
        self.rows - self.bias_rows
    }
}

/// A list of steps, each of which reads only earlier ones. The last gives the change that is added to the picture.
///
/// Only a [`PlanBuilder`] makes one, so whoever reads a plan can rely on its checks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    steps: Vec<Step>,
    matrices: Vec<Matrix>,
}

impl Plan {
    /// The steps, in an order in which they can be run.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (Value, &Step)> + ExactSizeIterator {
        self.steps.iter().enumerate().map(|(index, step)| (Value(index), step))
    }

    /// The step that makes a value.
    pub fn step(&self, value: Value) -> &Step {
        &self.steps[value.0]
    }

    /// The last step: a linear convolution that gives the change to red, green, blue and alpha.
    pub fn output(&self) -> Value {
        Value(self.steps.len() - 1)
    }

    /// The matrices, in the order of their weights.
    pub fn matrices(&self) -> impl DoubleEndedIterator<Item = (MatrixId, &Matrix)> + ExactSizeIterator {
        self.matrices.iter().enumerate().map(|(index, matrix)| (MatrixId(index), matrix))
    }

    /// One matrix.
    pub fn matrix(&self, id: MatrixId) -> &Matrix {
        &self.matrices[id.0]
    }

    /// The source that makes a value, unless the value is computed from others.
    pub fn source(&self, value: Value) -> Option<Source> {
        match self.step(value).operation {
            Operation::Source(source) => Some(source),
            Operation::Convolve(_) | Operation::Resample(_) | Operation::Perceive(_) => None,
        }
    }

    /// How a value is made from another level, if it is.
    pub fn resampling(&self, value: Value) -> Option<Resampling> {
        match self.step(value).operation {
            Operation::Resample(resampling) => Some(resampling),
            Operation::Source(_) | Operation::Convolve(_) | Operation::Perceive(_) => None,
        }
    }

    /// The convolution that makes a value, if one does.
    pub fn convolution(&self, value: Value) -> Option<&Convolution> {
        match &self.step(value).operation {
            Operation::Convolve(convolution) => Some(convolution),
            Operation::Source(_) | Operation::Resample(_) | Operation::Perceive(_) => None,
        }
    }

    /// What a value is the perception of, if it is one.
    pub fn perceived(&self, value: Value) -> Option<Value> {
        match self.step(value).operation {
            Operation::Perceive(perceived) => Some(perceived),
            Operation::Source(_) | Operation::Convolve(_) | Operation::Resample(_) => None,
        }
    }

    /// Whether it is made of cells' rounds, each of which starts by perceiving.
    pub fn has_cells(&self) -> bool {
        self.steps().any(|(value, _)| self.perceived(value).is_some())
    }

    /// The steps that are sources. One that is read both at full size and for halving comes twice.
    pub fn sources(&self) -> impl Iterator<Item = (Value, Source)> {
        self.steps().filter_map(|(value, _)| Some((value, self.source(value)?)))
    }

    /// Whether any source needs this of the host.
    pub fn needs(&self, given: Given) -> bool {
        self.sources().any(|(_, source)| source.needs(given))
    }

    /// What a convolution reads, in the order of its matrix's rows: the window's taps row by row, each with every group
    /// of every windowed value, and then the groups of the pointwise values.
    pub fn blocks(&self, reads: &Reads) -> Vec<Block> {
        let dilation = reads.dilation as i32;
        let mut blocks = Vec::new();
        for tap in 0..9 {
            let dx = (tap as i32 % 3 - 1) * dilation;
            let dy = (tap as i32 / 3 - 1) * dilation;
            for &value in &reads.windowed {
                blocks.extend((0..self.step(value).groups).map(|group| Block { value, group, tap: Some(tap), dx, dy }));
            }
        }
        for &value in &reads.pointwise {
            blocks.extend((0..self.step(value).groups).map(|group| Block { value, group, tap: None, dx: 0, dy: 0 }));
        }
        blocks
    }

    /// For each weight of a matrix, whether it has any effect, given whether the network may change alpha.
    pub fn live_weights(&self, id: MatrixId, changes_alpha: bool) -> Vec<bool> {
        let matrix = self.matrix(id);
        let gives_only_the_output = matrix.users == [self.output()];
        let live_columns = if gives_only_the_output && !changes_alpha { 3 } else { matrix.columns };
        let mut live = vec![false; matrix.span.len()];
        for row in matrix.live_rows.iter().copied().chain(matrix.input_rows()..matrix.rows) {
            live[row * matrix.columns..][..live_columns].fill(true);
        }
        live
    }

    /// The index of the layer, or of the round of cells, that a step is part of or leads up to.
    pub fn layer_of(&self, value: Value) -> usize {
        let is_hidden_in_round = |step: &Step| match step.readers[..] {
            [reader] => self.convolution(reader).is_some_and(|it| it.reads.added.is_some()),
            _ => false,
        };
        let ends_layer = |step: &&Step| matches!(step.operation, Operation::Convolve(_)) && !is_hidden_in_round(step);
        self.steps[..value.0].iter().filter(ends_layer).count()
    }

    /// How far away, in pixels, the frame can still change an output.
    pub fn radius(&self) -> usize {
        self.step(self.output()).radius
    }

    /// The part of the radius that the steps after the last doubling account for. Without levels, it is all of it.
    pub fn near_radius(&self) -> usize {
        self.steps.iter().filter(|step| step.level == Level::Full).map(|step| step.reach).max().unwrap_or(0)
    }

    /// The most times that the picture is halved.
    pub fn halvings(&self) -> usize {
        self.steps.iter().map(|step| step.level.halvings()).max().unwrap_or(0)
    }

    /// The levels that its steps run at, from the finest.
    pub fn levels(&self) -> Vec<Level> {
        BTreeSet::from_iter(self.steps.iter().map(|step| step.level)).into_iter().collect()
    }

    /// What a part of a picture needs round it to come out as it does in the whole.
    pub fn halo(&self) -> Halo {
        Halo { radius: self.radius(), alignment: 1 << self.halvings() }
    }

    /// The multiply-adds for each pixel of a large picture.
    pub fn multiply_adds(&self) -> usize {
        let mut total = 0.0;
        for step in &self.steps {
            let for_each_pixel = match &step.operation {
                Operation::Source(_) => 0,
                Operation::Convolve(convolution) => {
                    let matrix = self.matrix(convolution.matrix);
                    (matrix.input_rows() + 1) * matrix.columns
                }
                Operation::Resample(Resampling { filter: Filter::Halve, .. }) => 16 * 4 * step.groups,
                Operation::Resample(_) => 4 * 4 * step.groups,
                // The filters have five taps on average.
                Operation::Perceive(_) => 5 * 4 * step.groups,
            };
            total += for_each_pixel as f64 / 4_f64.powi(step.level.halvings() as i32);
        }
        total.round() as usize
    }

    /// The most groups that a step makes.
    pub fn most_groups(&self) -> usize {
        self.steps.iter().map(|step| step.groups).max().unwrap_or(1)
    }

    /// The number of weights and biases.
    pub fn weight_count(&self) -> usize {
        self.matrices.last().map_or(0, |matrix| matrix.span.end)
    }
}
