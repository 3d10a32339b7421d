//! Cutting a plan into passes. What is computed is the plan's business; this decides only what runs together.
//!
//! Some values are worked out [on demand](is_on_demand), and belong to no pass. Every other value that a later pass
//! reads is handed on, from each pass to the next at its level, in textures of four channels.

use std::collections::{BTreeSet, HashMap};

use scumble_model::plan::{Filter, Level, Operation, Plan, Precision, Resampling, Source, Value};

/// Four channels of a value: what one texture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub value: Value,
    pub group: usize,
}

/// The level from which a pass is handed textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handed {
    /// The one at which it runs.
    Own,
    /// The one that it halves.
    Finer,
    /// The one that it doubles.
    Coarser,
}

impl Handed {
    pub(crate) const ALL: [Self; 3] = [Self::Own, Self::Finer, Self::Coarser];

    /// How often that level is halved, for a pass at a level that is halved so often.
    pub fn halvings(self, own: usize) -> usize {
        match self {
            Self::Own => own,
            Self::Finer => own - 1,
            Self::Coarser => own + 1,
        }
    }
}

/// Steps that one shader runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pass {
    pub level: Level,
    /// In the plan's order.
    pub steps: Vec<Value>,
    /// What the last pass at its level wrote.
    pub reads: Vec<Slot>,
    /// The same at the levels on either side, if it resamples anything from there.
    finer: Vec<Slot>,
    coarser: Vec<Slot>,
    /// What later passes need of its level, or the plan's output.
    pub writes: Vec<Slot>,
    pub is_last: bool,
}

impl Pass {
    pub fn handed(&self, handed: Handed) -> &[Slot] {
        match handed {
            Handed::Own => &self.reads,
            Handed::Finer => &self.finer,
            Handed::Coarser => &self.coarser,
        }
    }

    /// The texture in which a slot comes to this pass, unless it is computed here.
    pub fn texture_of(&self, handed: Handed, slot: Slot) -> Option<usize> {
        self.handed(handed).iter().position(|&read| read == slot)
    }

    /// Those of the slots that it writes which it doesn't just hand on.
    pub fn made(&self) -> Vec<Slot> {
        self.writes.iter().copied().filter(|slot| !self.reads.contains(slot)).collect()
    }

    /// Whether it reads a slot that it is handed, and doesn't just hand it on.
    pub fn uses(&self, plan: &Plan, slot: Slot) -> bool {
        let computed = [self.on_demand(plan), self.steps.clone()].concat();
        plan.step(slot.value).readers.iter().any(|reader| computed.contains(reader))
    }

    /// Whether what it writes may be rounded to 16-bit floats, since all that comes after it bears them.
    pub fn hands_on_half(&self, plan: &Plan, precision: Precision) -> bool {
        let last = self.steps[self.steps.len() - 1];
        let mut later = plan.steps().skip(last.index() + 1);
        later.all(|(value, _)| plan.convolution(value).is_none() || precision.is_half(plan, value))
    }

    /// The values that it works out on demand, in the plan's order.
    pub fn on_demand(&self, plan: &Plan) -> Vec<Value> {
        let mut found = BTreeSet::new();
        let mut waiting = self.steps.clone();
        while let Some(value) = waiting.pop() {
            let operands = plan.step(value).operation.operands().into_iter().map(|operand| operand.value);
            waiting.extend(operands.filter(|&operand| is_on_demand(plan, operand) && found.insert(operand)));
        }
        found.into_iter().collect()
    }

    /// A source of each kind that it reads.
    pub fn sources(&self, plan: &Plan) -> Vec<Source> {
        let mut sources: Vec<Source> = Vec::new();
        for source in self.on_demand(plan).into_iter().filter_map(|value| plan.source(value)) {
            if sources.iter().all(|known| known.name() != source.name()) {
                sources.push(source);
            }
        }
        sources
    }

    /// The values that it makes from other levels.
    pub fn resamplings(&self, plan: &Plan) -> Vec<(Value, Resampling)> {
        let values = [self.on_demand(plan), self.steps.clone()].concat();
        values.into_iter().filter_map(|value| Some((value, plan.resampling(value)?))).collect()
    }
}

/// Whether any pass works a value out at whatever pixel it needs: sources, the stem, and most of what is resampled.
/// The exceptions would be worked out too often: what is resampled again or read through a window, and a mean of the
/// stem that is read twice.
pub(crate) fn is_on_demand(plan: &Plan, value: Value) -> bool {
    let step = plan.step(value);
    match step.operation {
        Operation::Source(_) => true,
        Operation::Convolve(_) => step.level == Level::Stem,
        Operation::Perceive(_) => false,
        Operation::Resample(resampling) => {
            let mut readings = step.readers.iter().flat_map(|&reader| plan.step(reader).operation.operands());
            let is_windowed = readings.any(|operand| operand.value == value && operand.distance > 0);
            let reruns_stem = resampling.filter == Filter::Mean && step.readers.len() > 1;
            !is_windowed && !reruns_stem && step.readers.iter().all(|&reader| plan.resampling(reader).is_none())
        }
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

/// A pass for each step: for a network, a pass for each layer, or for each round of a cell.
pub(crate) fn by_step(plan: &Plan) -> Vec<Pass> {
    cut(plan, |steps, next| {
        plan.step(next).operation.operands().iter().any(|it| is_perception_in(plan, steps, it.value))
    })
}

fn is_perception_in(plan: &Plan, steps: &[Value], value: Value) -> bool {
    steps.contains(&value) && plan.perceived(value).is_some()
}

/// The fewest passes for fragment shaders. Only a window needs its input in a texture, so each pass is one window and
/// the pointwise steps after it.
pub(crate) fn by_window(plan: &Plan) -> Vec<Pass> {
    cut(plan, |_, next| plan.step(next).operation.distance() == 0)
}

/// All steps at full size as one pass, whatever that costs in registers. Other levels are cut as in [`by_window`].
pub(crate) fn compact(plan: &Plan) -> Vec<Pass> {
    cut(plan, |_, next| plan.step(next).level == Level::Full || plan.step(next).operation.distance() == 0)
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

/// Whether any step after `step` reads a value, directly or through one that is worked out on demand.
pub(crate) fn is_read_after(plan: &Plan, value: Value, step: Value) -> bool {
    let is_later = |&reader: &Value| {
        if is_on_demand(plan, reader) { is_read_after(plan, reader, step) } else { reader > step }
    };
    plan.step(value).readers.iter().any(is_later)
}

/// Starts a pass at each change of level, and at each step that doesn't `join` the steps before it.
fn cut(plan: &Plan, joins: impl Fn(&[Value], Value) -> bool) -> Vec<Pass> {
    let mut runs: Vec<Vec<Value>> = Vec::new();
    for (value, step) in plan.steps().filter(|&(value, _)| !is_on_demand(plan, value)) {
        match runs.last_mut() {
            Some(run) if plan.step(run[0]).level == step.level && joins(run, value) => run.push(value),
            _ => runs.push(vec![value]),
        }
    }

    let mut passes = Vec::new();
    // What the last pass at each number of halvings wrote.
    let mut written: HashMap<usize, Vec<Slot>> = HashMap::new();
    for steps in runs {
        let last = steps[steps.len() - 1];
        let level = plan.step(last).level;
        let reads = written.remove(&level.halvings()).unwrap_or_default();
        let mut writes = reads.clone();
        writes.extend(steps.iter().flat_map(|&value| slots(plan, value)));
        writes.retain(|slot| slot.value == plan.output() || is_read_after(plan, slot.value, last));
        let is_last = last == plan.output();
        let mut pass = Pass { level, steps, reads, finer: Vec::new(), coarser: Vec::new(), writes, is_last };
        for (_, resampling) in pass.resamplings(plan) {
            match resampling.filter {
                Filter::Mean => {}
                Filter::Average | Filter::Halve => pass.finer = written[&(level.halvings() - 1)].clone(),
                Filter::Double => pass.coarser = written[&(level.halvings() + 1)].clone(),
            }
        }
        written.insert(level.halvings(), pass.writes.clone());
        passes.push(pass);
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
    /// What it works in.
    pub precision: Precision,
}

impl StripLimits {
    /// The bytes of earlier rows that an invocation may hold. Beyond this they would no longer stay in registers.
    const MOST_HELD: usize = 512;

    /// The size of four channels in a step's precision.
    fn group_bytes(self, plan: &Plan, step: Value) -> usize {
        if self.precision.is_half(plan, step) { 8 } else { 16 }
    }

    /// The workgroup size for these steps: the largest for which three rows fit, in each precision that a window has.
    pub(crate) fn lanes_for(self, plan: &Plan, steps: &[Value]) -> usize {
        let windows = steps.iter().filter(|&&step| plan.step(step).operation.distance() > 0);
        let sizes = BTreeSet::from_iter(windows.map(|&step| self.group_bytes(plan, step)));
        let most = self.memory_bytes / (3 * sizes.iter().sum::<usize>()).max(1);
        self.lanes.min(1 << most.ilog2())
    }

    fn fit(self, plan: &Plan, steps: &[Value]) -> bool {
        let mut held_bytes = 0;
        for &value in steps {
            for operand in plan.step(value).operation.operands() {
                held_bytes += 2 * operand.distance * plan.step(operand.value).groups * self.group_bytes(plan, value);
            }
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

    const LIMITS: StripLimits = StripLimits { lanes: 128, memory_bytes: 16 << 10, precision: Precision::Full };

    fn lengths(passes: Vec<Pass>) -> Vec<usize> {
        passes.iter().map(|pass| pass.steps.len()).collect()
    }

    #[test]
    fn only_large_networks_are_cut() {
        assert_eq!(lengths(fused(Network::classic().plan(), LIMITS)), [4]);
        assert_eq!(lengths(fused(Network::wide().plan(), LIMITS)), [6]);
        let large: Network = "48:3x3,32,48:3x3,48,4:3x3".parse().unwrap();
        assert_eq!(lengths(fused(large.plan(), LIMITS)), [4, 1]);
        assert_eq!(lengths(by_window(large.plan())), [2, 2, 1]);
    }

    #[test]
    fn every_pass_is_handed_what_it_reads() {
        for network in (0..40).flat_map(|seed| [testing::branching_network(seed), testing::wide_network(seed)]) {
            let plan = network.plan();
            for pass in [by_step(plan), by_window(plan), compact(plan), fused(plan, LIMITS)].concat() {
                let computed = [pass.on_demand(plan), pass.steps.clone()].concat();
                let handed = Handed::ALL.map(|handed| pass.handed(handed)).concat();
                for operand in computed.iter().flat_map(|&step| plan.step(step).operation.operands()) {
                    let is_at_hand = computed.contains(&operand.value);
                    assert!(is_at_hand || slots(plan, operand.value).all(|slot| handed.contains(&slot)));
                }
            }
        }
    }
}
