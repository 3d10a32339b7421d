//! The statements that run each pass of a network of layers.

use std::collections::BTreeMap;

use scumble_model::plan::{Convolution, Filter, Level, Operation, Plan, Precision, Resampling, Value};

use super::{
    calls::{Calls, ROWS, Term},
    regions::Regions,
};
use crate::{
    emit::{list, products::gain_of},
    schedule::{self, Pass},
};

/// Writes the passes one after another, and notes the room that they need.
pub(super) struct Program<'a> {
    plan: &'a Plan,
    regions: &'a Regions,
    precision: Precision,
    pub calls: Calls<'a>,
    /// The values that are still needed, each with a variable for each of its groups.
    held: BTreeMap<Value, Vec<String>>,
    /// The value of the shader's `is_half`, once it has been set.
    is_half: Option<bool>,
    /// How many rows the current step is behind the one being read.
    lag: usize,
    /// The blocks that have been opened to wait for a window.
    pub open_blocks: usize,
    /// The places that are taken in the history of 32-bit floats, and in that of 16-bit ones.
    pub history_lengths: [usize; 2],
}

impl<'a> Program<'a> {
    pub fn new(plan: &'a Plan, regions: &'a Regions, precision: Precision, calls: Calls<'a>) -> Self {
        let held = BTreeMap::new();
        Self { plan, regions, precision, calls, held, is_half: None, lag: 0, open_blocks: 0, history_lengths: [0; 2] }
    }

    /// What `walk.wgsl` does in each row.
    pub fn last_pass(&mut self, pass: &Pass) -> String {
        self.run(&pass.steps);
        self.calls.end_with_change()
    }

    /// The body of the entry for a pass at a halved level, whose invocation is `a`.
    pub fn level_pass(&mut self, pass: &Pass) -> String {
        let begin = format!("begin(a, {})", 1 << pass.level.halvings());
        put!(self.calls.text, "if {begin} {{");
        let mut means = pass.resamplings(self.plan);
        means.retain(|(_, resampling)| resampling.filter == Filter::Mean);
        if !means.is_empty() {
            self.run_stem(pass, &means);
            put!(self.calls.text, "{begin};");
        }
        self.run(&pass.steps);
        for slot in pass.made() {
            put!(self.calls.text, "keep({}, {});", self.regions.start(slot), self.held[&slot.value][slot.group]);
        }
        put!(self.calls.text, "}}");
        self.held.clear();
        self.calls.end_function()
    }

    /// Runs the stem at the four pixels under this one, and holds the means.
    fn run_stem(&mut self, pass: &Pass, means: &[(Value, Resampling)]) {
        for &(mean, _) in means {
            let names = schedule::slots(self.plan, mean).map(|_| self.calls.assign("Value()", false)).collect();
            self.held.insert(mean, names);
        }
        let variables = self.calls.variables.clone();
        put!(self.calls.text, "for (var b = 0u; b < 4; b++) {{\nbegin(2 * a - 2 + Id(b % 2, b / 2, 0), 1);");
        let mut steps = pass.on_demand(self.plan);
        steps.retain(|&value| self.plan.step(value).level == Level::Stem && self.plan.source(value).is_none());
        self.run(&steps);
        for (mean, resampling) in means {
            for (name, value) in self.held[mean].iter().zip(self.expressions(resampling.value)) {
                put!(self.calls.text, "{name} += {value} / 4;");
            }
        }
        put!(self.calls.text, "}}");
        self.held.retain(|value, _| !steps.contains(value));
        self.calls.leave_block(variables);
    }

    fn run(&mut self, steps: &[Value]) {
        for &value in steps {
            let names = match &self.plan.step(value).operation {
                Operation::Source(_) => unreachable!("sources belong to no pass"),
                Operation::Perceive(_) => unreachable!("cells have a frame of their own"),
                Operation::Resample(Resampling { filter: Filter::Mean, .. }) => continue,
                Operation::Resample(_) => self.resampled(value).iter().map(|it| self.calls.assign(it, false)).collect(),
                Operation::Convolve(convolution) => self.convolve(value, convolution),
            };
            self.release(|held| !schedule::is_read_after(self.plan, held, value));
            self.held.insert(value, names);
        }
    }

    fn release(&mut self, is_done: impl Fn(Value) -> bool) {
        let done = self.held.extract_if(.., |&value, _| is_done(value));
        self.calls.release(done.flat_map(|(_, names)| names));
    }

    /// An expression for each group of a value, at the current pixel.
    fn expressions(&self, value: Value) -> Vec<String> {
        if let Some(names) = self.held.get(&value) {
            names.clone()
        } else if let Some(source) = self.plan.source(value) {
            vec![format!("{}({})", source.name(), list(source.constants().into_iter().flatten()))]
        } else if schedule::is_on_demand(self.plan, value) {
            self.resampled(value)
        } else {
            self.regions_of(value).map(|region| format!("fetch({region}, 0, 0)")).collect()
        }
    }

    fn resampled(&self, value: Value) -> Vec<String> {
        let resampling = self.plan.resampling(value).expect("only what is resampled comes from another level");
        let function = match resampling.filter {
            Filter::Mean => unreachable!("the stem's means are held"),
            Filter::Average => unreachable!("cells have a frame of their own"),
            Filter::Halve => "halve",
            Filter::Double => "double",
        };
        self.regions_of(resampling.value).map(|region| format!("{function}({region})")).collect()
    }

    /// Where an earlier pass has kept each group of a value.
    fn regions_of(&self, value: Value) -> impl Iterator<Item = usize> {
        schedule::slots(self.plan, value).map(|slot| self.regions.start(slot))
    }

    fn convolve(&mut self, step: Value, convolution: &Convolution) -> Vec<String> {
        let plan = self.plan;
        let reads = &convolution.reads;
        let is_at_full_size = plan.step(step).level == Level::Full;
        // Levels have too few pixels for 16-bit floats to gain anything.
        let is_half = is_at_full_size && self.precision.is_half(plan, step);
        if is_at_full_size && self.precision != Precision::Full && self.is_half.replace(is_half) != Some(is_half) {
            put!(self.calls.text, "is_half = {is_half};");
        }
        let is_walked = is_at_full_size && !reads.windowed.is_empty();
        let windows =
            if is_walked { self.walked_windows(step, convolution, is_half) } else { self.fetched_windows(convolution) };

        let gain = |value: Value| gain_of(plan, value, |_, activation| self.calls.gains(activation));
        let blocks = plan.blocks(reads);
        let mut terms = Vec::new();
        for (group, rows) in windows.iter().enumerate() {
            for (row, input) in rows.iter().enumerate() {
                let taps = [0, 1, 2].map(|column| (3 * row + column) * windows.len() + group);
                terms.push(Term::of_blocks(input.clone(), &taps, gain(blocks[group].value)));
            }
        }
        for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.tap.is_none()) {
            let input = self.expressions(block.value).swap_remove(block.group);
            terms.push(Term::of_blocks(input, &[index], gain(block.value)));
        }
        let outputs = self.calls.convolve(convolution, terms, &self.calls.biases(convolution));
        if is_walked {
            self.calls.release(windows.into_iter().flatten());
        }
        outputs
    }

    /// For each group that is windowed at a level, its three rows from the top. There a window is first in its pass.
    fn fetched_windows(&self, Convolution { reads, .. }: &Convolution) -> Vec<[String; 3]> {
        let dilation = reads.dilation as i32;
        let regions = reads.windowed.iter().flat_map(|&value| self.regions_of(value));
        regions
            .map(|region| [-dilation, 0, dilation].map(|down| format!("fetch_row({region}, {dilation}, {down})")))
            .collect()
    }

    /// The same at full size, in variables. It moves the current pixel up to the window's centre.
    fn walked_windows(
        &mut self,
        step: Value,
        Convolution { reads, .. }: &Convolution,
        is_half: bool,
    ) -> Vec<[String; 3]> {
        let dilation = reads.dilation;
        let prefix = if is_half { "half_" } else { "" };
        let mut windows = Vec::new();
        self.calls.reserve_rows();
        let inputs = Vec::from_iter(reads.windowed.iter().flat_map(|&value| self.expressions(value)));
        for (index, input) in inputs.iter().enumerate() {
            let length = &mut self.history_lengths[usize::from(is_half)];
            put!(self.calls.text, "{prefix}window_{dilation}({input}, {length});");
            *length += 2 * dilation;
            let is_last = index + 1 == inputs.len();
            windows.push(ROWS.map(|row| if is_last { row.into() } else { self.calls.assign(row, true) }));
            if !is_last {
                put!(self.calls.text, "pixel.y += {dilation};");
            }
        }
        // What is still needed moves up too.
        let plan = self.plan;
        self.release(|held| !reads.pointwise.contains(&held) && !schedule::is_read_after(plan, held, step));
        for name in Vec::from_iter(self.held.values().flatten().cloned()) {
            let delayed = self.delayed(name.clone(), dilation, is_half);
            put!(self.calls.text, "pixel.y += {dilation};\n{name} = {delayed};\npixel.y -= {dilation};");
        }
        self.lag += dilation;
        self.open_blocks += 1;
        put!(self.calls.text, "if row > {} {{", 2 * self.lag - 1);
        windows
    }

    /// What an expression was so many rows ago.
    fn delayed(&mut self, mut expression: String, rows: usize, is_half: bool) -> String {
        let length = &mut self.history_lengths[usize::from(is_half)];
        for _ in 0..rows {
            expression = format!("{}above({expression}, {length})", if is_half { "half_" } else { "" });
            *length += 1;
        }
        expression
    }
}
