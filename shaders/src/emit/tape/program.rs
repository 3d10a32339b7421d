//! The calls that run each pass.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use scumble_model::{
    Style,
    plan::{Convolution, Filter, Given, Level, Operation, Plan, Reads, Resampling, Value},
};

use super::{
    functions::rows_above,
    regions::Regions,
    words::{SCALE_LEVELS, digits, put_call},
};
use crate::{
    emit::list,
    schedule::{self, Pass},
};

/// Writes the passes one after another, and notes the room that they need.
pub(super) struct Program<'a> {
    style: &'a Style,
    plan: &'a Plan,
    regions: &'a Regions,
    /// The current pass's, so far.
    calls: String,
    /// The value of the shader's `levels` so far, if it has one.
    levels: Option<u32>,
    /// The values that can't wait on the tape for their readers, each with its first place in the array `saved`.
    saved: BTreeMap<Value, usize>,
    /// The value that has just been computed, if it waits there.
    on_tape: Option<Value>,
    pub dilations: BTreeSet<usize>,
    pub tape_length: usize,
    pub history_length: usize,
    pub saved_length: usize,
    pub weight_bytes: usize,
}

impl<'a> Program<'a> {
    pub fn new(style: &'a Style, regions: &'a Regions) -> Self {
        Self {
            style,
            plan: style.network().plan(),
            regions,
            calls: String::new(),
            levels: None,
            saved: BTreeMap::new(),
            on_tape: None,
            dilations: BTreeSet::new(),
            tape_length: 0,
            history_length: 0,
            saved_length: 0,
            weight_bytes: 0,
        }
    }

    /// The body of the function `network`, which is called with `levels` set to these.
    pub fn last_pass(&mut self, pass: &Pass, levels: u32) -> String {
        self.levels = Some(levels);
        if !self.plan.needs(Given::Depth) {
            // Keeps the binding in a layout that is derived from the shader.
            put!(self.calls, "_ = depth;");
        }
        self.run(&pass.steps);
        self.end_pass()
    }

    /// The body of the entry for a pass at a halved level, whose invocation is `a`.
    pub fn level_pass(&mut self, pass: &Pass) -> String {
        let begin = format!("begin(a, {})", 1 << pass.level.halvings());
        put!(self.calls, "if {begin} {{");
        let mut means = pass.resamplings(self.plan);
        means.retain(|(_, resampling)| resampling.filter == Filter::Mean);
        if !means.is_empty() {
            self.run_stem(pass, &means);
            put!(self.calls, "{begin};");
        }
        self.run(&pass.steps);
        // What is still on the tape goes first.
        let mut kept = Vec::from_iter(pass.steps.iter().filter(|&&step| pass.writes.iter().any(|it| it.value == step)));
        kept.reverse();
        for &value in kept {
            self.push(value);
            for slot in schedule::slots(self.plan, value) {
                put!(self.calls, "keep({});", self.regions.start(slot));
            }
        }
        put!(self.calls, "}}");
        self.end_pass()
    }

    fn end_pass(&mut self) -> String {
        self.levels = None;
        self.saved.clear();
        mem::take(&mut self.calls)
    }

    /// Runs the stem at the four pixels under this one, and saves the means.
    fn run_stem(&mut self, pass: &Pass, means: &[(Value, Resampling)]) {
        put!(self.calls, "for (var b = 0u; b < 4; b++) {{\nbegin(2 * a - 2 + Id(b % 2, b / 2, 0), 1);");
        let mut steps = pass.on_demand(self.plan);
        steps.retain(|&value| self.plan.step(value).level == Level::Stem && self.plan.source(value).is_none());
        self.run(&steps);
        // What is still on the tape goes first.
        let mut means = means.to_vec();
        means.sort_by_key(|(_, resampling)| self.on_tape != Some(resampling.value));
        for (mean, resampling) in means {
            self.push(resampling.value);
            self.take_into_saved(mean, "+= take() / 4");
        }
        put!(self.calls, "}}");
    }

    /// Leaves the last step's value on the tape.
    fn run(&mut self, steps: &[Value]) {
        for (index, &value) in steps.iter().enumerate() {
            match &self.plan.step(value).operation {
                Operation::Source(_) => unreachable!("sources belong to no pass"),
                Operation::Perceive(_) => unreachable!("cells have a frame of their own"),
                Operation::Resample(_) => self.push_resampled(value),
                Operation::Convolve(convolution) => {
                    self.push_inputs(value, &convolution.reads);
                    self.multiply(value, convolution);
                }
            }
            self.on_tape = Some(value);
            if steps.get(index + 1).is_some_and(|&next| !is_taken_at_once(self.plan, value, next)) {
                self.take_into_saved(value, "= take()");
            }
        }
    }

    /// Puts a value on the tape, unless it is there already.
    fn push(&mut self, value: Value) {
        if self.on_tape.take_if(|&mut waiting| waiting == value).is_some() {
            return;
        }
        if let Some(source) = self.plan.source(value) {
            put!(self.calls, "{}({});", source.name(), list(source.constants().into_iter().flatten()));
        } else if self.saved.contains_key(&value) {
            self.push_saved(value);
        } else if schedule::is_on_demand(self.plan, value) {
            self.push_resampled(value);
        } else {
            self.read_regions(value, "fetch", ", 0, 0");
        }
    }

    fn push_saved(&mut self, value: Value) {
        let first = self.saved[&value];
        for place in first..first + self.plan.step(value).groups {
            put!(self.calls, "push(saved[{place}]);");
        }
    }

    fn push_resampled(&mut self, value: Value) {
        let resampling = self.plan.resampling(value).expect("only what is resampled comes from another level");
        match resampling.filter {
            Filter::Mean => self.push_saved(value),
            Filter::Average => unreachable!("cells have a frame of their own"),
            Filter::Halve => self.read_regions(resampling.value, "halve", ""),
            Filter::Double => self.read_regions(resampling.value, "double", ""),
        }
    }

    /// Calls a function on each region in which an earlier pass has kept a value, with any further arguments.
    fn read_regions(&mut self, value: Value, function: &str, arguments: &str) {
        for slot in schedule::slots(self.plan, value) {
            put!(self.calls, "{function}({}{arguments});", self.regions.start(slot));
        }
    }

    /// Takes the next groups off the tape, and makes them a value's places in `saved` by this assignment.
    fn take_into_saved(&mut self, value: Value, assignment: &str) {
        self.on_tape = None;
        self.saved.insert(value, self.saved_length);
        for _ in 0..self.plan.step(value).groups {
            put!(self.calls, "saved[{}] {assignment};", self.saved_length);
            self.saved_length += 1;
        }
    }

    /// Leaves all that a step reads on the tape.
    fn push_inputs(&mut self, step: Value, reads: &Reads) {
        if self.plan.step(step).level != Level::Full {
            // At a level, a window is the first step of its pass.
            for &value in &reads.windowed {
                self.read_regions(value, "fetch_window", &format!(", {}", reads.dilation));
            }
        } else if !reads.windowed.is_empty() {
            let mut groups = 0;
            for &value in &reads.windowed {
                self.push(value);
                groups += self.plan.step(value).groups;
            }
            put!(self.calls, "{}", format!("window_{}();", reads.dilation).repeat(groups));
            self.dilations.insert(reads.dilation);
            self.history_length += 2 * reads.dilation * groups;
            self.delay_saved_values(step, reads);
            put!(self.calls, "pixel.y -= {};", reads.dilation);
        }
        for &value in &reads.pointwise {
            self.push(value);
        }
    }

    /// A window's centre is some rows above the row that has just been read, so what is still needed moves up with it.
    fn delay_saved_values(&mut self, step: Value, reads: &Reads) {
        for (&value, &first) in &self.saved {
            if !reads.pointwise.contains(&value) && !schedule::is_read_after(self.plan, value, step) {
                continue;
            }
            for place in first..first + self.plan.step(value).groups {
                put!(self.calls, "saved[{place}] = {};", rows_above(&format!("saved[{place}]"), reads.dilation));
                self.history_length += reads.dilation;
            }
        }
    }

    fn multiply(&mut self, step: Value, convolution: &Convolution) {
        let weights = &self.style.quantised()[convolution.matrix.index()];
        if Some(weights.levels) != self.levels {
            put!(self.calls, "levels = {};", weights.levels);
            self.levels = Some(weights.levels);
        }
        let blocks = self.tape_order(&convolution.reads);
        let groups = self.plan.step(step).groups;
        self.tape_length = self.tape_length.max(blocks.len() + groups);

        for group in 0..groups {
            let row = |row: usize| digits(weights.row(row, group), weights.levels);
            for block in &blocks {
                self.call_with_weights("add", &[0, 1, 2, 3].map(|channel| row(4 * block + channel)));
            }
            let biases = row(convolution.bias_row);
            let scales = digits(weights.scale_codes(group), SCALE_LEVELS);
            let rewind = if group + 1 < groups { blocks.len() as u32 } else { 0 };
            if step == self.plan.output() {
                self.calls += "return ";
                self.call_with_weights("finish", &[biases, scales, rewind]);
            } else {
                self.call_with_weights(convolution.activation.name(), &[biases, scales, rewind]);
            }
        }
    }

    /// The indices of a convolution's blocks as they lie on the tape: each group's window column by column, and then
    /// the pointwise values.
    fn tape_order(&self, reads: &Reads) -> Vec<usize> {
        let windowed_groups: usize = reads.windowed.iter().map(|&value| self.plan.step(value).groups).sum();
        let mut order = Vec::new();
        for group in 0..windowed_groups {
            order.extend([0, 3, 6, 1, 4, 7, 2, 5, 8].map(|tap| tap * windowed_groups + group));
        }
        order.extend(9 * windowed_groups..self.plan.blocks(reads).len());
        order
    }

    fn call_with_weights(&mut self, function: &str, arguments: &[u32]) {
        self.weight_bytes += put_call(&mut self.calls, function, arguments);
    }
}

/// Whether a value is the first thing that the next step reads, and is read nowhere else.
fn is_taken_at_once(plan: &Plan, value: Value, next: Value) -> bool {
    let operands = plan.step(next).operation.operands();
    let is_only_first = operands[0].value == value && operands[1..].iter().all(|operand| operand.value != value);
    is_only_first && plan.step(value).readers == [next]
}
