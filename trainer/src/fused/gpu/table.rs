//! A plan as a table of numbers, which `steps.wgsl` reads.
//!
//! The passes are the same code for every step, and find in the table what to do. Code for each step would take a driver
//! several seconds to compile.

use std::ops::Range;

use scumble_model::plan::{Filter, Level, Operation, Plan, Value};

use super::{Scratch, generate::activation_of, layout::Layout};

/// One pass over a tile.
#[derive(Clone, Copy)]
pub(super) enum Call {
    Forward(Value),
    /// Passes a gradient back to a value, through the one of its uses that has this index.
    Backward(Value, usize),
}

impl Call {
    pub fn forward(plan: &Plan) -> Vec<Self> {
        plan.steps().filter(|&(value, _)| plan.source(value).is_none()).map(|(value, _)| Self::Forward(value)).collect()
    }

    /// Readers come later in the plan, so going backwards finds their gradients finished.
    pub fn backward(plan: &Plan, layout: &Layout) -> Vec<Self> {
        let uses = |value: Value| (0..layout.steps[value.index()].uses.len()).map(move |it| Self::Backward(value, it));
        plan.steps().rev().flat_map(|(value, _)| uses(value)).collect()
    }

    /// The step whose pixels it goes through.
    pub fn value(self) -> Value {
        let (Self::Forward(value) | Self::Backward(value, _)) = self;
        value
    }

    /// The other step that it is about: the one that is read, or the reader.
    fn other(self, plan: &Plan, layout: &Layout) -> Value {
        match self {
            Self::Forward(value) => plan.step(value).operation.operands()[0].value,
            Self::Backward(value, index) => layout.steps[value.index()].uses[index].reader,
        }
    }

    pub fn kind(self, plan: &Plan, layout: &Layout) -> Kind {
        let (step, is_added) = match self {
            Self::Forward(value) => (value, false),
            Self::Backward(value, index) => {
                (self.other(plan, layout), layout.steps[value.index()].uses[index].is_added)
            }
        };
        match (self, &plan.step(step).operation) {
            (_, Operation::Source(_)) => unreachable!("sources are filled together, and read nothing"),
            (Self::Forward(_), Operation::Convolve(_)) => Kind::Convolve,
            (Self::Forward(_), Operation::Resample(_)) => Kind::Resample,
            (Self::Forward(_), Operation::Perceive(_)) => Kind::Perceive,
            (Self::Backward(..), Operation::Convolve(_)) if is_added => Kind::BackThroughAddition,
            (Self::Backward(..), Operation::Convolve(_)) => Kind::BackThroughConvolution,
            (Self::Backward(..), Operation::Resample(_)) => Kind::BackThroughFilter,
            (Self::Backward(..), Operation::Perceive(_)) => Kind::BackThroughPerception,
        }
    }
}

/// The function that a call runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Convolve,
    Resample,
    Perceive,
    BackThroughConvolution,
    BackThroughAddition,
    BackThroughFilter,
    BackThroughPerception,
}

impl Kind {
    /// Its WGSL, for a `call`.
    pub fn statement(self) -> &'static str {
        match self {
            Self::Convolve => "forward(call.step);",
            Self::Resample => "resample(call.step, call.other, call.taps);",
            Self::Perceive => "perceive(call.step, call.other);",
            Self::BackThroughConvolution => "backward(call.step, call.other, call.usage);",
            Self::BackThroughAddition => "backward_through_addition(call.step, call.other, call.usage);",
            Self::BackThroughFilter => "backward_through_filter(call.step, call.other, call.usage, call.taps);",
            Self::BackThroughPerception => "backward_through_perception(call.step, call.other, call.usage);",
        }
    }
}

/// Rows of four numbers. The steps come first.
pub(super) struct Table<'a> {
    plan: &'a Plan,
    layout: &'a Layout,
    pub rows: Vec<[i32; 4]>,
    /// The rows of the jobs that sum the weights' gradients.
    pub gradient_jobs: Range<usize>,
}

impl<'a> Table<'a> {
    /// The rows of each step, and of each call.
    pub const STEP_ROWS: usize = 5;
    pub const CALL_ROWS: usize = 3;

    pub fn new(plan: &'a Plan, layout: &'a Layout, scratch: &Scratch) -> Self {
        let rows = vec![[0; 4]; Self::STEP_ROWS * plan.steps().len()];
        let mut table = Self { plan, layout, rows, gradient_jobs: 0..0 };
        for (value, _) in plan.steps() {
            table.write_step(value, scratch);
        }
        table.add_gradient_jobs();
        table
    }

    fn push(&mut self, numbers: [usize; 4]) {
        self.rows.push(numbers.map(|number| number as i32));
    }

    /// It also adds a row for each block that the step reads.
    fn write_step(&mut self, value: Value, scratch: &Scratch) {
        let step = self.plan.step(value);
        let placed = &self.layout.steps[value.index()];
        let planes = &scratch.levels[&step.level];
        let convolution = self.plan.convolution(value);
        let blocks = convolution.map_or(Vec::new(), |it| self.plan.blocks(&it.reads));
        let plane_of = |value: Value| self.layout.steps[value.index()].activated;
        let [weights, bias_row] =
            convolution.map_or([0; 2], |it| [self.plan.matrix(it.matrix).span.start / 4, it.bias_row]);
        let added = convolution.and_then(|it| it.reads.added).map(plane_of);
        let window_groups = blocks.iter().filter(|block| block.tap == Some(0)).count();
        let is_shaken = convolution.is_some() && value != self.plan.output();
        let rows = [
            [planes.start, planes.plane, step.level.halvings(), (step.level == Level::Full).into()],
            [weights, bias_row, blocks.len(), step.groups],
            [activation_of(step) as usize, step.reach, step.operation.distance(), window_groups],
            [self.rows.len(), added.is_some().into(), added.unwrap_or(0), is_shaken.into()],
            [placed.sums, placed.activated, placed.partial_gradient, 0],
        ];
        self.rows[Self::STEP_ROWS * value.index()..][..Self::STEP_ROWS]
            .copy_from_slice(&rows.map(|row| row.map(|number| number as i32)));
        self.rows.extend(blocks.iter().map(|it| [it.dx, it.dy, (plane_of(it.value) + it.group) as i32, 0]));
    }

    /// A job is a 4×4 block of a matrix, or four biases. It names the rows that list the steps which use those.
    fn add_gradient_jobs(&mut self) {
        let mut jobs = Vec::new();
        for (_, matrix) in self.plan.matrices() {
            let first_user = self.rows.len();
            matrix.users.iter().for_each(|user| self.push([user.index(), 0, 0, 0]));
            let blocks = matrix.input_rows() / 4;
            let mut sums = Vec::from_iter((0..blocks).map(|block| [first_user, matrix.users.len(), block]));
            // Biases come after the last block.
            if matrix.bias_rows == 1 {
                sums.push([first_user, matrix.users.len(), blocks]);
            } else {
                sums.extend((0..matrix.users.len()).map(|index| [first_user + index, 1, blocks]));
            }
            for [first_user, users, block] in sums {
                jobs.extend((0..matrix.columns / 4).map(|output| [first_user, users, block, output]));
            }
        }
        self.gradient_jobs = self.rows.len()..self.rows.len() + jobs.len();
        jobs.into_iter().for_each(|job| self.push(job));
    }

    /// Gives the rows that they take.
    pub fn add_calls(&mut self, calls: &[Call]) -> Range<usize> {
        let first = self.rows.len();
        for &call in calls {
            let other = call.other(self.plan, self.layout);
            let (usage, resampler) = match call {
                Call::Forward(value) => ([0; 4], value),
                Call::Backward(value, index) => {
                    let uses = &self.layout.steps[value.index()].uses;
                    let [is_first, is_last] = [index == 0, index + 1 == uses.len()].map(usize::from);
                    ([uses[index].is_windowed.into(), uses[index].first_block, is_first, is_last], other)
                }
            };
            let filter = self.plan.resampling(resampler).map(|it| it.filter);
            let repeats_edges = filter != Some(Filter::Double);
            self.push([
                call.kind(self.plan, self.layout) as usize,
                call.value().index(),
                other.index(),
                repeats_edges.into(),
            ]);
            self.push(usage);
            self.rows.push(bytemuck::cast(filter.map_or([0.0; 4], Filter::weights)));
        }
        first..self.rows.len()
    }
}
