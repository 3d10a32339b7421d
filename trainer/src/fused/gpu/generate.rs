//! The part of the shader that depends on the plan.
//!
//! Every step reaches the passes as a constant, and no array in it is indexed by a variable. A driver can then fold
//! each call into code for that step alone.

use scumble_model::plan::{Activation, Filter, Given, Level, Operation, Plan, Source, Step, Value};

use super::{
    Scratch,
    layout::{Layout, Operand, Use},
};
use crate::fused::texture::{self, Scale};

pub(super) fn wgsl(plan: &Plan, layout: &Layout, scratch: &Scratch, scales: &[Scale]) -> String {
    let activations = used_activations(plan);
    let mut items = Vec::new();
    items.extend(Source::all().map(source_function));
    items.push(plane_of(layout.most_operands()));
    items.push(activate(&activations));
    items.push(differentiate(&activations));
    items.extend(plan.levels().into_iter().map(|level| level_constant(level, scratch)));
    items.extend(plan.steps().map(|(value, _)| step_constant(plan, layout, value)));

    let passes = [
        write_sources(plan, layout, Level::Stem),
        write_sources(plan, layout, Level::Full),
        forward_calls(plan),
        texture_loss_calls(plan, scales),
        backward_calls(plan, layout),
        weight_gradient_calls(plan, scratch.slices),
    ];
    items.push(function("run_steps()", &passes.concat()));
    items.join("\n")
}

fn function(signature: &str, statements: &[String]) -> String {
    format!("fn {signature} {{\n    {}\n}}\n", statements.join("\n    "))
}

/// What a source's formula needs, each written as `spell` says.
fn needed_by(source: Source, spell: impl Fn(Given) -> String) -> Vec<String> {
    Given::ALL.into_iter().filter(|&given| source.needs(given)).map(spell).collect()
}

fn source_function(source: Source) -> String {
    let mut parameters = needed_by(source, |given| format!("{}: {}", given.name(), given.type_name()));
    parameters.extend(source.frequencies().map(|_| format!("{}: vec4u", Source::FREQUENCIES)));
    function(&format!("source_{}({}) -> vec4f", source.name(), parameters.join(", ")), &[source.formula().wgsl()])
}

fn source_call(source: Source) -> String {
    let mut arguments = needed_by(source, |given| given_expression(given).to_owned());
    arguments.extend(source.frequencies().map(|[a, b, c, d]| format!("vec4u({a}, {b}, {c}, {d})")));
    format!("source_{}({})", source.name(), arguments.join(", "))
}

/// How `write_sources` finds what is given.
fn given_expression(given: Given) -> &'static str {
    match given {
        Given::Colour => "colour_before(texel)",
        Given::Depth => "depth_before(texel)",
        Given::Uv => "patch_uv(drawn, in_patch)",
        Given::Pixel => "picture_pixel(drawn, in_patch)",
    }
}

/// Statements that fill the planes of a level's sources.
fn write_sources(plan: &Plan, layout: &Layout, level: Level) -> Vec<String> {
    let sources = Vec::from_iter(plan.sources().filter(|&(value, _)| plan.step(value).level == level));
    let Some(reach) = sources.iter().map(|&(value, _)| plan.step(value).reach).max() else { return Vec::new() };
    let level = level_name(level);
    let mut statements = vec![
        format!("{{ let area = area_within({level}, {reach});"),
        "for (var job = thread; job < pixel_count(area); job += THREADS) {".to_owned(),
        "    let local = pixel_of(area, job);".to_owned(),
        format!("    let in_patch = local + origin_of({level}) - drawn.context_before;"),
        "    let texel = texel_index(drawn, in_patch);".to_owned(),
    ];
    for (value, source) in sources {
        let place = format!("at({level}, {}, local)", layout.steps[value.index()].activated);
        statements.push(format!(
            "    scratch[{place}] = first_channels({}, {});",
            source_call(source),
            source.channels()
        ));
    }
    statements.push("} } storageBarrier();".to_owned());
    statements
}

/// The plane of one of the groups that a list of operands holds.
fn plane_of(most_operands: usize) -> String {
    let offset = |index: usize| format!("operands[{index}].plane - operands[{index}].first_group");
    let mut statements = vec![format!("var offset = {};", offset(0))];
    for index in 1..most_operands {
        statements.push(format!("offset = select(offset, {}, group >= operands[{index}].first_group);", offset(index)));
    }
    statements.push("return group + offset;".to_owned());
    function("plane_of(operands: Operands, group: i32) -> i32", &statements)
}

/// An activation's two functions in `activations.wgsl`.
struct ActivationFunctions {
    activate: &'static str,
    differentiate: &'static str,
}

fn functions_of(activation: Activation) -> ActivationFunctions {
    match activation {
        Activation::Linear => ActivationFunctions { activate: "identity", differentiate: "identity_gradient" },
        Activation::Leaky => ActivationFunctions { activate: "leaky", differentiate: "leaky_gradient" },
        Activation::Silu => ActivationFunctions { activate: "silu", differentiate: "silu_gradient" },
        Activation::Gate => ActivationFunctions { activate: "gated", differentiate: "gated_gradient" },
    }
}

fn activation_of(step: &Step) -> Activation {
    match &step.operation {
        Operation::Source(_) | Operation::Resample(_) => Activation::Linear,
        Operation::Convolve(convolution) => convolution.activation,
    }
}

fn used_activations(plan: &Plan) -> Vec<Activation> {
    let is_used = |&activation: &Activation| plan.steps().any(|(_, step)| activation_of(step) == activation);
    Activation::ALL.into_iter().filter(is_used).collect()
}

fn activate(activations: &[Activation]) -> String {
    let body = activation_switch(activations, |functions| format!("{}(x)", functions.activate));
    function("activate(activation: i32, x: vec4f) -> vec4f", &body)
}

fn differentiate(activations: &[Activation]) -> String {
    let body = activation_switch(activations, |functions| format!("{}(x, gradient)", functions.differentiate));
    function("differentiate(activation: i32, x: vec4f, gradient: vec4f) -> vec4f", &body)
}

/// A case for every activation that a step has. WGSL demands a default too, which is therefore never taken.
fn activation_switch(activations: &[Activation], call: impl Fn(ActivationFunctions) -> String) -> Vec<String> {
    let mut lines = vec!["switch activation {".to_owned()];
    for (index, &activation) in activations.iter().enumerate() {
        let default = if index + 1 == activations.len() { ", default" } else { "" };
        lines.push(format!(
            "    case {}{default}: {{ return {}; }}",
            activation as usize,
            call(functions_of(activation))
        ));
    }
    lines.push("}".to_owned());
    lines
}

fn step_name(value: Value) -> String {
    format!("STEP_{}", value.index())
}

fn level_name(level: Level) -> String {
    match level {
        Level::Stem => "STEM".into(),
        Level::Full => "FULL".into(),
        Level::Halved(halvings) => format!("HALVED_{halvings}"),
    }
}

fn level_constant(level: Level, scratch: &Scratch) -> String {
    let placed = &scratch.levels[&level];
    let is_full = level == Level::Full;
    format!("const {} = Level({}, {}, {}, {is_full});", level_name(level), placed.start, placed.plane, level.halvings())
}

fn step_constant(plan: &Plan, layout: &Layout, value: Value) -> String {
    let step = plan.step(value);
    let placed = &layout.steps[value.index()];
    let matrix = match &step.operation {
        Operation::Source(_) | Operation::Resample(_) => None,
        Operation::Convolve(convolution) => Some(plan.matrix(convolution.matrix)),
    };
    format!(
        "const {name} = Step({level}, {weights}, {blocks}, {outputs}, {activation}, {reach}, {dilation}, \
         {window_groups}, {windowed}, {pointwise}, {sums}, {activated}, {partial_gradient});",
        name = step_name(value),
        level = level_name(step.level),
        weights = matrix.map_or(0, |matrix| matrix.span.start / 4),
        blocks = matrix.map_or(0, |matrix| matrix.bias_row() / 4),
        outputs = step.groups,
        activation = activation_of(step) as usize,
        reach = step.reach,
        dilation = step.operation.distance(),
        window_groups = placed.window_groups(),
        windowed = operand_list(&placed.windowed, layout.most_operands()),
        pointwise = operand_list(&placed.pointwise, layout.most_operands()),
        sums = placed.sums,
        activated = placed.activated,
        partial_gradient = placed.partial_gradient,
    )
}

fn filter_value(filter: Filter) -> String {
    let [a, b, c, d] = filter.weights();
    format!("Filter(vec4f({a}, {b}, {c}, {d}), {})", filter != Filter::Double)
}

/// A short list repeats its last operand, so that `plane_of` chooses between equal numbers, which costs nothing.
fn operand_list(operands: &[Operand], length: usize) -> String {
    let spell = |operand: &Operand| format!("Operand({}, {})", operand.first_group, operand.plane);
    let mut items: Vec<_> = operands.iter().map(spell).collect();
    let padding = items.last().cloned().unwrap_or_else(|| "Operand(0, 0)".to_owned());
    items.resize(length, padding);
    format!("Operands({})", items.join(", "))
}

fn forward_calls(plan: &Plan) -> Vec<String> {
    let mut calls = Vec::new();
    for (value, step) in plan.steps() {
        let name = step_name(value);
        let call = match step.operation {
            Operation::Source(_) => continue,
            Operation::Convolve(_) => format!("forward({name}, {})", value == plan.output()),
            Operation::Resample(it) => {
                format!("resample({name}, {}, {})", step_name(it.value), filter_value(it.filter))
            }
        };
        calls.push(format!("{call}; storageBarrier();"));
    }
    calls
}

fn texture_loss_calls(plan: &Plan, scales: &[Scale]) -> Vec<String> {
    let mut calls = Vec::new();
    let mut bank = 0;
    for (index, Scale { side, spacing, groups, weight }) in scales.iter().enumerate() {
        let scale = format!("Scale({side}, {spacing}, {groups}, {weight:e}, {:e}, {bank})", texture::SLACK);
        calls.push(format!("add_texture_loss({}, {scale}, {index});", step_name(plan.output())));
        bank += texture::DIRECTIONS[index].len() / 4;
    }
    calls
}

/// Readers come later in the plan, so going backwards finds their gradients finished.
fn backward_calls(plan: &Plan, layout: &Layout) -> Vec<String> {
    let mut calls = Vec::new();
    for (value, _) in plan.steps().rev() {
        let uses = &layout.steps[value.index()].uses;
        for (index, &Use { reader, is_windowed, first_block }) in uses.iter().enumerate() {
            let is_first = index == 0;
            let is_last = index + 1 == uses.len();
            let usage = format!("Use({is_windowed}, {first_block}, {is_first}, {is_last})");
            let arguments = format!("{}, {}, {usage}", step_name(value), step_name(reader));
            let call = match plan.resampling(reader) {
                None => format!("backward({arguments})"),
                Some(it) => format!("backward_through_filter({arguments}, {})", filter_value(it.filter)),
            };
            calls.push(format!("{call}; storageBarrier();"));
        }
    }
    calls
}

/// Steps that share a matrix hand the same jobs to the same threads, so they add up their sums with no barrier.
fn weight_gradient_calls(plan: &Plan, slices: usize) -> Vec<String> {
    let mut calls = Vec::new();
    let mut jobs_before = 0;
    for (_, matrix) in plan.matrices() {
        for (index, &user) in matrix.users.iter().enumerate() {
            let is_first = index == 0;
            calls.push(format!("weight_gradient({}, {jobs_before}, {is_first});", step_name(user)));
        }
        jobs_before += matrix.rows.div_ceil(4) * (matrix.columns / 4) * slices;
    }
    calls
}
