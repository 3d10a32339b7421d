//! The calls that run a plan, and their WGSL.
//!
//! A step's shape reaches the passes as constants, and no array in it is indexed by a variable. A driver can then fold
//! each call into code for that shape alone.

use std::mem;

use scumble_model::plan::{Filter, Level, Operation, Plan, Value};

use super::{
    Scratch,
    generate::{activation_of, source_call},
    layout::{Layout, Operand, Use},
};

/// One pass over a tile.
#[derive(Clone, Copy)]
pub(super) enum Call {
    /// Fills the planes of a level's sources.
    Sources(Level),
    Forward(Value),
    /// Passes a gradient back to a value, through the one of its uses that has this index.
    Backward(Value, usize),
    /// Those of every matrix.
    WeightGradients,
}

impl Call {
    pub fn forward(plan: &Plan) -> Vec<Self> {
        let has_sources = |&level: &Level| plan.sources().any(|(value, _)| plan.step(value).level == level);
        let sources = plan.levels().into_iter().filter(has_sources).map(Self::Sources);
        let others = plan.steps().filter(|&(value, _)| plan.source(value).is_none());
        sources.chain(others.map(|(value, _)| Self::Forward(value))).collect()
    }

    /// Readers come later in the plan, so going backwards finds their gradients finished.
    pub fn backward(plan: &Plan, layout: &Layout) -> Vec<Self> {
        let uses =
            |value: Value| (0..layout.steps[value.index()].uses.len()).map(move |index| Self::Backward(value, index));
        plan.steps().rev().flat_map(|(value, _)| uses(value)).collect()
    }
}

/// Writes calls.
pub(super) struct Speller<'a> {
    plan: &'a Plan,
    layout: &'a Layout,
    scratch: &'a Scratch,
    /// If this is set, whatever says where a step lies goes here, and the text reads it by `number(index)`.
    pub table: Option<Vec<i32>>,
}

impl<'a> Speller<'a> {
    pub fn new(plan: &'a Plan, layout: &'a Layout, scratch: &'a Scratch) -> Self {
        Self { plan, layout, scratch, table: None }
    }

    pub fn call(&mut self, call: Call) -> String {
        match call {
            Call::Sources(level) => self.sources(level),
            Call::Forward(value) => self.forward(value),
            Call::Backward(value, index) => self.backward(value, index),
            Call::WeightGradients => self.weight_gradients(),
        }
    }

    fn place(&mut self, number: usize) -> String {
        let Some(table) = &mut self.table else { return number.to_string() };
        table.push(number as i32);
        format!("number({})", table.len() - 1)
    }

    /// Text whose numbers are counted from 0, and those numbers.
    fn with_own_table(&mut self, spell: impl FnOnce(&mut Self) -> String) -> (String, Vec<i32>) {
        let Some(table) = self.table.as_mut().map(mem::take) else { return (spell(self), Vec::new()) };
        let text = spell(self);
        (text, self.table.replace(table).unwrap_or_default())
    }

    fn level(&mut self, level: Level) -> String {
        let planes = &self.scratch.levels[&level];
        let [start, plane, halvings] = [planes.start, planes.plane, level.halvings()].map(|number| self.place(number));
        format!("Level({start}, {plane}, u32({halvings}), {})", level == Level::Full)
    }

    pub fn step(&mut self, value: Value) -> String {
        let step = self.plan.step(value);
        let placed = &self.layout.steps[value.index()];
        let convolution = self.plan.convolution(value);
        let matrix = convolution.map(|it| self.plan.matrix(it.matrix));
        format!(
            "Step({level}, {weights}, {bias_row}, {blocks}, {outputs}, {activation}, {reach}, {dilation}, \
             {window_groups}, {windowed}, {pointwise}, {has_added}, {added}, {sums}, {activated}, {partial_gradient})",
            level = self.level(step.level),
            weights = self.place(matrix.map_or(0, |matrix| matrix.span.start / 4)),
            bias_row = self.place(convolution.map_or(0, |it| it.bias_row)),
            blocks = matrix.map_or(0, |matrix| matrix.input_rows() / 4),
            outputs = step.groups,
            activation = activation_of(step) as usize,
            reach = self.place(step.reach),
            dilation = step.operation.distance(),
            window_groups = placed.window_groups(),
            windowed = self.operands(&placed.windowed),
            pointwise = self.operands(&placed.pointwise),
            has_added = placed.added.is_some(),
            added = self.place(placed.added.unwrap_or(0)),
            sums = self.place(placed.sums),
            activated = self.place(placed.activated),
            partial_gradient = self.place(placed.partial_gradient),
        )
    }

    /// A short list repeats its last operand, so that `plane_of` chooses between equal numbers, which costs nothing.
    fn operands(&mut self, operands: &[Operand]) -> String {
        let spell = |operand: &Operand| format!("Operand({}, {})", operand.first_group, self.place(operand.plane));
        let mut items = Vec::from_iter(operands.iter().map(spell));
        let padding = items.last().cloned().unwrap_or_else(|| "Operand(0, 0)".to_owned());
        items.resize(self.layout.most_operands(), padding);
        format!("Operands({})", items.join(", "))
    }

    fn sources(&mut self, level: Level) -> String {
        let plan = self.plan;
        let sources = Vec::from_iter(plan.sources().filter(|&(value, _)| plan.step(value).level == level));
        let reach = sources.iter().map(|&(value, _)| plan.step(value).reach).max().unwrap_or(0);
        let mut lines = vec![
            format!("{{ let level = {}; let area = area_within(level, {});", self.level(level), self.place(reach)),
            "for (var job = thread; job < pixel_count(area); job += THREADS) {".to_owned(),
            "    let local = pixel_of(area, job);".to_owned(),
            "    let in_patch = (local << vec2(level.halvings)) + origin_of(level) - drawn.context_before;".to_owned(),
        ];
        for (value, source) in sources {
            for group in 0..source.groups() {
                let plane = self.place(self.layout.steps[value.index()].activated + group);
                let channels = format!("first_channels({}, {})", source_call(source), source.channels());
                lines.push(format!("    scratch[at(level, {plane}, local)] = {channels};"));
            }
        }
        lines.push("} }".to_owned());
        lines.join("\n    ")
    }

    fn forward(&mut self, value: Value) -> String {
        let step = self.step(value);
        match self.plan.step(value).operation {
            Operation::Source(_) => unreachable!("a level's sources are filled together"),
            Operation::Convolve(_) => format!("forward({step}, {});", value == self.plan.output()),
            Operation::Resample(it) => format!("resample({step}, {}, {});", self.step(it.value), filter(it.filter)),
            Operation::Perceive(perceived) => format!("perceive({step}, {});", self.step(perceived)),
        }
    }

    fn backward(&mut self, value: Value, index: usize) -> String {
        let uses = &self.layout.steps[value.index()].uses;
        let Use { reader, is_windowed, is_added, first_block } = uses[index];
        let usage = format!("Use({is_windowed}, {first_block}, {}, {})", index == 0, index + 1 == uses.len());
        let arguments = format!("{}, {}, {usage}", self.step(value), self.step(reader));
        match self.plan.step(reader).operation {
            Operation::Source(_) => unreachable!("a source reads nothing"),
            Operation::Convolve(_) if is_added => format!("backward_through_addition({arguments});"),
            Operation::Convolve(_) => format!("backward({arguments});"),
            Operation::Resample(it) => format!("backward_through_filter({arguments}, {});", filter(it.filter)),
            Operation::Perceive(_) => format!("backward_through_perception({arguments});"),
        }
    }

    /// Steps that share a matrix hand the same jobs to the same threads, so they add up their sums with no barrier.
    fn weight_gradients(&mut self) -> String {
        let mut calls = Vec::new();
        let mut jobs_before = 0;
        for (_, matrix) in self.plan.matrices() {
            let spell = |speller: &mut Self, index: usize| {
                let is_first = speller.place(usize::from(index == 0));
                let step = speller.step(matrix.users[index]);
                format!("weight_gradient({step}, {jobs_before}, {is_first} == 1, {});", matrix.bias_rows > 1)
            };
            // The steps that differ only in their places are one loop, which compiles far sooner.
            let users = Vec::from_iter((0..matrix.users.len()).map(|index| self.with_own_table(|it| spell(it, index))));
            for alike in users.chunk_by(|a, b| a.0 == b.0) {
                let (call, numbers) = &alike[0];
                calls.push(match &mut self.table {
                    None => call.clone(),
                    Some(table) => {
                        table.extend(alike.iter().flat_map(|(_, numbers)| numbers));
                        let next = format!("table_start += {};", numbers.len());
                        format!("for (var user = min(size.x, 0); user < {}; user++) {{ {call} {next} }}", alike.len())
                    }
                });
            }
            jobs_before += self.scratch.gradient_jobs(matrix);
        }
        calls.join("\n    ")
    }
}

fn filter(filter: Filter) -> String {
    let [a, b, c, d] = filter.weights();
    format!("Filter(vec4f({a}, {b}, {c}, {d}), {})", filter != Filter::Double)
}
