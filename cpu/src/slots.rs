//! Giving out a tile's memory, as a compiler gives out registers. A slot is four planes: one group of channels.
//! Each level has its own, since its planes have their own size.

use std::collections::BTreeMap;

use scumble_model::plan::{Level, Operation, Plan, Value};

use crate::activation::has_gate;

/// What a [tile](crate::Tile) is used for, which decides what it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The forward pass alone. A value is overwritten once its last reader has run.
    Inference,
    /// Both passes. Every value is kept.
    Training,
}

/// The slots of every step of a plan.
#[derive(Debug)]
pub(crate) struct Slots {
    pub steps: Vec<StepSlots>,
    /// How many each level uses.
    pub counts: BTreeMap<Level, usize>,
}

/// One step's slots. Each list has a slot for each group, or is empty if the step doesn't need it.
#[derive(Clone, Debug, Default)]
pub(crate) struct StepSlots {
    pub outputs: Vec<usize>,
    pub gates: Vec<usize>,
    pub gradients: Vec<usize>,
}

impl Slots {
    pub fn new(plan: &Plan, purpose: Purpose) -> Self {
        let mut steps = vec![StepSlots::default(); plan.steps().len()];
        let mut allocators = Allocators::new();
        assign_values(plan, purpose, &mut allocators, &mut steps);
        if purpose == Purpose::Training {
            // Training frees no value, so a gradient never gets planes with a value left in their margins.
            assign_gradients(plan, &mut allocators, &mut steps);
        }
        Self { steps, counts: allocators.into_iter().map(|(level, allocator)| (level, allocator.count)).collect() }
    }
}

type Allocators = BTreeMap<Level, Allocator>;

fn allocator_of<'a>(allocators: &'a mut Allocators, plan: &Plan, value: Value) -> &'a mut Allocator {
    allocators.entry(plan.step(value).level).or_default()
}

fn assign_values(plan: &Plan, purpose: Purpose, allocators: &mut Allocators, steps: &mut [StepSlots]) {
    // Every source is filled before the first step runs, wherever it comes in the plan.
    for (value, _) in plan.sources() {
        steps[value.index()].outputs = allocator_of(allocators, plan, value).take(plan.step(value).groups);
    }
    for (value, step) in plan.steps() {
        let allocator = allocator_of(allocators, plan, value);
        let slots = &mut steps[value.index()];
        match &step.operation {
            Operation::Source(_) => {}
            Operation::Resample(_) | Operation::Perceive(_) => slots.outputs = allocator.take(step.groups),
            Operation::Convolve(convolution) => {
                slots.outputs = allocator.take(step.groups);
                if purpose == Purpose::Training && has_gate(convolution.activation) {
                    slots.gates = allocator.take(step.groups);
                }
            }
        }
        if purpose == Purpose::Inference {
            for (earlier, earlier_step) in plan.steps() {
                if earlier_step.readers.last() == Some(&value) {
                    allocator_of(allocators, plan, earlier).release(&steps[earlier.index()].outputs);
                }
            }
        }
    }
}

fn assign_gradients(plan: &Plan, allocators: &mut Allocators, steps: &mut [StepSlots]) {
    for (value, step) in plan.steps().rev().filter(|(_, step)| step.is_learned) {
        steps[value.index()].gradients = allocator_of(allocators, plan, value).take(step.groups);
        for &holder in step.readers.iter().chain([&value]) {
            if last_use_of_gradient(plan, holder) == value {
                allocator_of(allocators, plan, holder).release(&steps[holder.index()].gradients);
            }
        }
    }
}

/// The step after which the backward pass is done with a value's gradient: its earliest operand that has a gradient
/// too, or else itself.
fn last_use_of_gradient(plan: &Plan, value: Value) -> Value {
    let mut earliest = value;
    for operand in plan.step(value).operation.operands() {
        if plan.step(operand.value).is_learned {
            earliest = earliest.min(operand.value);
        }
    }
    earliest
}

#[derive(Default)]
struct Allocator {
    /// The last to be released is the first to be taken again, since it is the likeliest to be in cache.
    free: Vec<usize>,
    count: usize,
}

impl Allocator {
    fn take(&mut self, groups: usize) -> Vec<usize> {
        (0..groups).map(|_| self.take_one()).collect()
    }

    fn take_one(&mut self) -> usize {
        if let Some(slot) = self.free.pop() {
            return slot;
        }
        self.count += 1;
        self.count - 1
    }

    fn release(&mut self, slots: &[usize]) {
        self.free.extend(slots.iter().rev());
    }
}

#[cfg(test)]
mod tests {
    use scumble_model::Network;

    use super::*;

    #[test]
    fn a_chain_holds_two_neighbours_at_a_time() {
        let network: Network = "8:3x3,12:linear,8:3x3:linear,4:linear,4:input".parse().unwrap();
        let input = 1;
        let neighbours = 2 + 3;
        assert_eq!(Slots::new(network.plan(), Purpose::Inference).counts[&Level::Full], input + neighbours);

        let outputs = 2 + 3 + 2 + 1 + 1;
        let gates = 2;
        assert_eq!(
            Slots::new(network.plan(), Purpose::Training).counts[&Level::Full],
            input + outputs + gates + neighbours
        );
    }
}
