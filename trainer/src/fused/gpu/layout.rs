//! Where a plan's values lie in a workgroup's working memory, and where each is read.
//!
//! The memory is planes, each of which holds one group of four channels for a tile and its halo. Each level has its own.

use std::collections::BTreeMap;

use scumble_model::plan::{Level, Plan, Value};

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
    /// The first planes of its sums and of its value. A value that no weight changes needs no sums.
    pub sums: usize,
    pub activated: usize,
    /// The first plane in which its value's gradient is added up. Only a value that is read more than once needs any.
    pub partial_gradient: usize,
    /// Each time that a later step reads its value, if that has a gradient.
    pub uses: Vec<Use>,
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
            layout.steps.push(placed);
        }
        for (value, step) in plan.steps().filter(|(_, step)| step.is_learned) {
            let uses = Vec::from_iter(step.readers.iter().flat_map(|&reader| uses(plan, value, reader)));
            if uses.len() > 1 {
                layout.steps[value.index()].partial_gradient = layout.take_planes(plan, value);
            }
            layout.steps[value.index()].uses = uses;
        }
        layout.flicker = layout.take_planes(plan, plan.output());
        layout
    }

    /// Takes a plane for each group of a value, and gives the first.
    fn take_planes(&mut self, plan: &Plan, value: Value) -> usize {
        let step = plan.step(value);
        let count = self.planes.entry(step.level).or_default();
        *count += step.groups;
        *count - step.groups
    }
}

/// Where one reader reads a value, in the [order of its matrix's blocks](Plan::blocks).
fn uses(plan: &Plan, value: Value, reader: Value) -> Vec<Use> {
    let plain = Use { reader, is_windowed: false, is_added: false, first_block: 0 };
    let Some(convolution) = plan.convolution(reader) else { return vec![plain] };
    let mut uses = Vec::new();
    for (first_block, block) in plan.blocks(&convolution.reads).into_iter().enumerate() {
        if block.value == value && block.group == 0 && block.tap.is_none_or(|tap| tap == 0) {
            uses.push(Use { is_windowed: block.tap.is_some(), first_block, ..plain });
        }
    }
    if convolution.reads.added == Some(value) {
        uses.push(Use { is_added: true, ..plain });
    }
    uses
}
