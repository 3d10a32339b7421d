//! Where a plan's values lie in a workgroup's working memory, and how each step finds what it reads.
//!
//! The memory is planes, each of which holds one group of four channels for a tile and its halo. Each level has its own.
//! The structs here have twins in `convolution.wgsl`.

use std::collections::BTreeMap;

use scumble_model::plan::{Level, Operation, Plan, Reads, Value};

/// The pixels of a 3×3 window.
const TAPS: usize = 9;

#[derive(Default)]
pub(super) struct Layout {
    /// In the plan's order.
    pub steps: Vec<StepLayout>,
    /// How many planes each level has.
    pub planes: BTreeMap<Level, usize>,
    /// The plane at full size in which flicker is worked out.
    pub flicker: usize,
}

#[derive(Default)]
pub(super) struct StepLayout {
    pub windowed: Vec<Operand>,
    pub pointwise: Vec<Operand>,
    /// The first plane of the value that is added to its sums, if one is.
    pub added: Option<usize>,
    /// The first planes of its sums and of its value. A value that no weight changes needs no sums.
    pub sums: usize,
    pub activated: usize,
    /// The first plane in which its value's gradient is added up. Only a value that is read more than once needs any.
    pub partial_gradient: usize,
    /// Each time that a later step reads its value, if that has a gradient.
    pub uses: Vec<Use>,
}

/// One of the values that a convolution reads in its window, or one of those that it reads at its own pixel.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    value: Value,
    /// The groups of the operands before it in the same list.
    pub first_group: usize,
    groups: usize,
    pub plane: usize,
}

/// One place where a value is read.
pub(super) struct Use {
    pub reader: Value,
    pub is_windowed: bool,
    /// Whether it is added to the reader's sums, and multiplies nothing.
    pub is_added: bool,
    /// The first block of the reader's matrix that multiplies the value.
    pub first_block: usize,
}

impl Layout {
    pub fn new(plan: &Plan) -> Self {
        let mut layout = Self::default();
        for (value, step) in plan.steps() {
            let mut placed = StepLayout::default();
            if step.is_learned {
                placed.sums = layout.take_planes(plan, value);
            }
            placed.activated = layout.take_planes(plan, value);
            match &step.operation {
                Operation::Source(_) | Operation::Resample(_) | Operation::Perceive(_) => {}
                Operation::Convolve(convolution) => {
                    let Reads { windowed, pointwise, added, .. } = &convolution.reads;
                    placed.added = added.map(|added| layout.steps[added.index()].activated);
                    placed.windowed = layout.operands(plan, windowed);
                    placed.pointwise = layout.operands(plan, pointwise);
                }
            }
            layout.steps.push(placed);
        }
        for (value, step) in plan.steps().filter(|(_, step)| step.is_learned) {
            let uses = Vec::from_iter(step.readers.iter().flat_map(|&reader| layout.uses(plan, value, reader)));
            if uses.len() > 1 {
                layout.steps[value.index()].partial_gradient = layout.take_planes(plan, value);
            }
            layout.steps[value.index()].uses = uses;
        }
        layout.flicker = layout.take_planes(plan, plan.output());
        layout
    }

    /// The length of the longest list of operands.
    pub fn most_operands(&self) -> usize {
        self.steps.iter().map(|step| step.windowed.len().max(step.pointwise.len())).max().unwrap_or(1)
    }

    /// Takes a plane for each group of a value, and gives the first.
    fn take_planes(&mut self, plan: &Plan, value: Value) -> usize {
        let step = plan.step(value);
        let count = self.planes.entry(step.level).or_default();
        *count += step.groups;
        *count - step.groups
    }

    fn operands(&self, plan: &Plan, values: &[Value]) -> Vec<Operand> {
        let mut operands = Vec::new();
        let mut first_group = 0;
        for &value in values {
            let groups = plan.step(value).groups;
            operands.push(Operand { value, first_group, groups, plane: self.steps[value.index()].activated });
            first_group += groups;
        }
        operands
    }

    /// Where one reader reads a value, in the [order of its matrix's blocks](Plan::blocks).
    fn uses(&self, plan: &Plan, value: Value, reader: Value) -> Vec<Use> {
        let plain = Use { reader, is_windowed: false, is_added: false, first_block: 0 };
        let Some(convolution) = plan.convolution(reader) else { return vec![plain] };
        let placed = &self.steps[reader.index()];
        let mut uses = Vec::new();
        for operand in placed.windowed.iter().filter(|operand| operand.value == value) {
            uses.push(Use { is_windowed: true, first_block: operand.first_group, ..plain });
        }
        for operand in placed.pointwise.iter().filter(|operand| operand.value == value) {
            let first_block = TAPS * placed.window_groups() + operand.first_group;
            uses.push(Use { first_block, ..plain });
        }
        if convolution.reads.added == Some(value) {
            uses.push(Use { is_added: true, ..plain });
        }
        uses
    }
}

impl StepLayout {
    /// The groups that it reads at each tap.
    pub fn window_groups(&self) -> usize {
        self.windowed.iter().map(|operand| operand.groups).sum()
    }
}
