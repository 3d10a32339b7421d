//! Cutting a plan into passes. What is computed is the plan's business; this decides only what runs together.
//!
//! Sources belong to no pass, since any pass can work one out at any pixel. Every other value that a later pass reads
//! is handed on, from each pass to the next, in textures of four channels.

use scumble_model::plan::{Operation, Plan, Source, Value};

/// Four channels of a value: what one texture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub value: Value,
    pub group: usize,
}

/// Steps that one shader runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pass {
    /// In the plan's order.
    pub steps: Vec<Value>,
    /// What the pass before wrote.
    pub reads: Vec<Slot>,
    /// What later passes need, or the plan's output.
    pub writes: Vec<Slot>,
    pub is_last: bool,
}

impl Pass {
    /// The texture in which a slot comes to this pass, unless it is a source or is computed here.
    pub fn texture_of(&self, slot: Slot) -> Option<usize> {
        self.reads.iter().position(|&read| read == slot)
    }

    /// The sources that its steps read.
    pub fn sources(&self, plan: &Plan) -> Vec<Source> {
        let is_read = |value: Value| plan.step(value).readers.iter().any(|reader| self.steps.contains(reader));
        plan.sources().filter(|&(value, _)| is_read(value)).map(|(_, source)| source).collect()
    }
}

/// Every group of a value.
pub(crate) fn slots(plan: &Plan, value: Value) -> impl Iterator<Item = Slot> + use<> {
    (0..plan.step(value).groups).map(move |group| Slot { value, group })
}

/// How many rows the last of these steps is behind the first row that is read, when they walk down a strip together.
pub(crate) fn lag(plan: &Plan, steps: &[Value]) -> usize {
    steps.iter().map(|&step| plan.step(step).operation.distance()).sum()
}

/// A pass for each step: for a network, a pass for each layer.
pub(crate) fn by_step(plan: &Plan) -> Vec<Pass> {
    cut(plan, |_, _| false)
}

/// The fewest passes for fragment shaders. Only a window needs its input in a texture, so each pass is one window and
/// the pointwise steps after it.
pub(crate) fn by_window(plan: &Plan) -> Vec<Pass> {
    cut(plan, |_, next| plan.step(next).operation.distance() == 0)
}

/// The whole plan as one pass, whatever that costs in registers.
pub(crate) fn compact(plan: &Plan) -> Pass {
    cut(plan, |_, _| true).remove(0)
}

/// As many steps to a pass as an adapter can keep in registers and workgroup memory. Most networks are one pass.
pub(crate) fn fused(plan: &Plan, limits: StripLimits) -> Vec<Pass> {
    cut(plan, |steps, next| {
        if plan.step(next).operation.distance() == 0 {
            return true;
        }
        let joined = [steps, &[next]].concat();
        !outlives_window(plan, steps, next) && limits.fit(plan, &joined)
    })
}

/// Whether a value of these steps is needed after the window of `next`, by when a strip has moved on from its row.
fn outlives_window(plan: &Plan, steps: &[Value], next: Value) -> bool {
    let operands = plan.step(next).operation.operands();
    steps.iter().any(|&value| {
        let is_read_pointwise = operands.iter().any(|operand| operand.value == value && operand.distance == 0);
        is_read_pointwise || is_read_after(plan, value, next)
    })
}

/// Whether any step after `step` reads a value.
pub(crate) fn is_read_after(plan: &Plan, value: Value, step: Value) -> bool {
    plan.step(value).readers.iter().any(|&reader| reader > step)
}

/// Starts a pass at each step that doesn't `join` the steps before it.
fn cut(plan: &Plan, joins: impl Fn(&[Value], Value) -> bool) -> Vec<Pass> {
    let mut runs: Vec<Vec<Value>> = Vec::new();
    for (value, step) in plan.steps() {
        match step.operation {
            Operation::Source(_) => {}
            Operation::Convolve(_) => match runs.last_mut() {
                Some(run) if joins(run, value) => run.push(value),
                _ => runs.push(vec![value]),
            },
        }
    }

    let mut passes = Vec::new();
    let mut live: Vec<Slot> = Vec::new();
    for steps in runs {
        let last = steps[steps.len() - 1];
        let reads = live.clone();
        live.extend(steps.iter().flat_map(|&value| slots(plan, value)));
        live.retain(|slot| slot.value == plan.output() || is_read_after(plan, slot.value, last));
        passes.push(Pass { steps, reads, writes: live.clone(), is_last: last == plan.output() });
    }
    passes
}

/// What an adapter has room for in a fused pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StripLimits {
    /// The most invocations in a workgroup: a power of two, at least 64.
    pub lanes: usize,
    /// The most workgroup memory: at least 16 KiB.
    pub memory_bytes: usize,
    /// Whether to work in 16-bit floats.
    pub half: bool,
}

impl StripLimits {
    /// The bytes of running sums that an invocation may hold. Beyond this they would no longer stay in registers.
    const MOST_HELD: usize = 512;

    /// Whether a step works in 16-bit floats.
    pub(crate) fn is_half(self, plan: &Plan, step: Value) -> bool {
        self.half && !plan.needs_full_precision(step)
    }

    /// The size of four channels in a step's precision.
    fn group_bytes(self, plan: &Plan, step: Value) -> usize {
        if self.is_half(plan, step) { 8 } else { 16 }
    }

    /// The workgroup size for these steps: the largest for which a row of each windowed value fits.
    pub(crate) fn lanes_for(self, plan: &Plan, steps: &[Value]) -> usize {
        let mut lane_bytes = 0;
        for &step in steps {
            for operand in plan.step(step).operation.operands() {
                if operand.distance > 0 {
                    lane_bytes += plan.step(operand.value).groups * self.group_bytes(plan, step);
                }
            }
        }
        let most = self.memory_bytes / lane_bytes.max(1);
        self.lanes.min(1 << most.max(1).ilog2())
    }

    fn fit(self, plan: &Plan, steps: &[Value]) -> bool {
        let mut held_bytes = 0;
        for &value in steps {
            let step = plan.step(value);
            held_bytes += 2 * step.operation.distance() * step.groups * self.group_bytes(plan, value);
        }
        // In a narrower strip, too many of the columns would be halo.
        let least_lanes = 64.max(8 * lag(plan, steps));
        held_bytes <= Self::MOST_HELD && self.lanes_for(plan, steps) >= least_lanes
    }
}

#[cfg(test)]
mod tests {
    use scumble_model::{Network, testing};

    use super::*;

    const LIMITS: StripLimits = StripLimits { lanes: 128, memory_bytes: 16 << 10, half: false };

    fn lengths(passes: Vec<Pass>) -> Vec<usize> {
        passes.iter().map(|pass| pass.steps.len()).collect()
    }

    #[test]
    fn only_large_networks_are_cut() {
        assert_eq!(lengths(fused(Network::classic().plan(), LIMITS)), [4]);
        assert_eq!(lengths(fused(Network::wide().plan(), LIMITS)), [6]);
        let large: Network = "48:3x3,8,48:3x3,48,4:3x3".parse().unwrap();
        assert_eq!(lengths(fused(large.plan(), LIMITS)), [2, 3]);
        assert_eq!(lengths(by_window(large.plan())), [2, 2, 1]);
    }

    #[test]
    fn every_pass_is_handed_what_it_reads() {
        for seed in 0..40 {
            let network = testing::branching_network(seed);
            let plan = network.plan();
            for pass in [by_step(plan), by_window(plan), fused(plan, LIMITS)].concat() {
                for operand in pass.steps.iter().flat_map(|&step| plan.step(step).operation.operands()) {
                    let is_at_hand = plan.source(operand.value).is_some() || pass.steps.contains(&operand.value);
                    assert!(is_at_hand || slots(plan, operand.value).all(|slot| pass.reads.contains(&slot)));
                }
            }
        }
    }
}
