//! The part of the shader that depends on the plan.
//!
//! Every step reaches the passes as a constant, and no array in it is indexed by a variable. A driver can then fold
//! each call into code for that step alone.

use scumble_model::plan::{Activation, Given, Plan, Source, Value};

use super::{
    SLICES,
    layout::{ConvolutionLayout, Layout, Operand, SourceLayout, Use},
};
use crate::fused::texture::{self, Scale};

pub(super) fn wgsl(plan: &Plan, layout: &Layout, scales: &[Scale]) -> String {
    let activations = used_activations(layout);
    let mut items = Vec::new();
    items.extend(layout.sources.iter().map(|placed| source_function(placed.source)));
    items.push(write_sources(plan, layout));
    items.push(plane_of(layout.most_operands()));
    items.push(activate(&activations));
    items.push(differentiate(&activations));
    items.extend(layout.convolutions.iter().map(|step| step_constant(plan, layout, step)));

    let passes = [
        forward_calls(plan, layout),
        texture_loss_calls(plan, scales),
        backward_calls(layout),
        weight_gradient_calls(plan, layout),
    ];
    items.push(function("run_steps()", &passes.concat()));
    items.join("\n")
}

fn function(signature: &str, statements: &[String]) -> String {
    format!("fn {signature} {{\n    {}\n}}\n", statements.join("\n    "))
}

/// What a source's formula needs, each written as `spell` says and joined by commas.
fn needed_by(source: Source, spell: impl Fn(Given) -> String) -> String {
    let needed: Vec<_> = Given::ALL.into_iter().filter(|&given| source.needs(given)).map(spell).collect();
    needed.join(", ")
}

fn source_function(source: Source) -> String {
    let parameters = needed_by(source, |given| format!("{}: {}", given.name(), given.type_name()));
    function(&format!("source_{}({parameters}) -> vec4f", source.name()), &[source.formula().wgsl()])
}

/// How `write_sources` finds what is given.
fn given_expression(given: Given) -> &'static str {
    match given {
        Given::Colour => "colour_before(texel)",
        Given::Depth => "depth_before(texel)",
        Given::Uv => "patch_uv(drawn, origin + local)",
        Given::Pixel => "picture_pixel(drawn, origin + local)",
    }
}

/// Fills the sources' planes at one pixel of the tile.
fn write_sources(plan: &Plan, layout: &Layout) -> String {
    let mut statements = vec!["let texel = texel_index(drawn, origin + local);".to_owned()];
    for given in Given::ALL {
        if plan.needs(given) {
            statements.push(format!("let {} = {};", given.name(), given_expression(given)));
        }
    }
    for &SourceLayout { source, plane } in &layout.sources {
        let call = format!("source_{}({})", source.name(), needed_by(source, |given| given.name().to_owned()));
        statements.push(format!("scratch[at({plane}, local)] = first_channels({call}, {});", source.channels()));
    }
    function("write_sources(local: vec2i)", &statements)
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

fn used_activations(layout: &Layout) -> Vec<Activation> {
    let mut activations = Vec::new();
    for step in &layout.convolutions {
        if !activations.contains(&step.activation) {
            activations.push(step.activation);
        }
    }
    activations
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

fn step_constant(plan: &Plan, layout: &Layout, step: &ConvolutionLayout) -> String {
    let matrix = plan.matrix(step.matrix);
    format!(
        "const {name} = Convolution({weights}, {blocks}, {outputs}, {activation}, {reach}, {dilation}, \
         {window_groups}, {windowed}, {pointwise}, {sums}, {activated}, {partial_gradient});",
        name = step_name(step.value),
        weights = matrix.span.start / 4,
        blocks = matrix.bias_row() / 4,
        outputs = matrix.columns / 4,
        activation = step.activation as usize,
        reach = plan.step(step.value).reach,
        dilation = step.dilation,
        window_groups = step.window_groups(),
        windowed = operand_list(&step.windowed, layout.most_operands()),
        pointwise = operand_list(&step.pointwise, layout.most_operands()),
        sums = step.sums,
        activated = step.activated,
        partial_gradient = step.partial_gradient.unwrap_or(0),
    )
}

/// A short list repeats its last operand, so that `plane_of` chooses between equal numbers, which costs nothing.
fn operand_list(operands: &[Operand], length: usize) -> String {
    let spell = |operand: &Operand| format!("Operand({}, {})", operand.first_group, operand.plane);
    let mut items: Vec<_> = operands.iter().map(spell).collect();
    let padding = items.last().cloned().unwrap_or_else(|| "Operand(0, 0)".to_owned());
    items.resize(length, padding);
    format!("Operands({})", items.join(", "))
}

fn forward_calls(plan: &Plan, layout: &Layout) -> Vec<String> {
    let mut calls = Vec::new();
    for step in &layout.convolutions {
        let is_output = step.value == plan.output();
        calls.push(format!("forward({}, {is_output}); storageBarrier();", step_name(step.value)));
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
fn backward_calls(layout: &Layout) -> Vec<String> {
    let mut calls = Vec::new();
    for step in layout.convolutions.iter().rev() {
        for (index, &Use { reader, is_windowed, first_block }) in step.uses.iter().enumerate() {
            let is_first = index == 0;
            let is_last = index + 1 == step.uses.len();
            let usage = format!("Use({is_windowed}, {first_block}, {is_first}, {is_last})");
            calls.push(format!(
                "backward({}, {}, {usage}); storageBarrier();",
                step_name(step.value),
                step_name(reader)
            ));
        }
    }
    calls
}

/// Steps that share a matrix hand the same jobs to the same threads, so they add up their sums with no barrier.
fn weight_gradient_calls(plan: &Plan, layout: &Layout) -> Vec<String> {
    let mut calls = Vec::new();
    let mut jobs_before = 0;
    for (id, matrix) in plan.matrices() {
        let users = layout.convolutions.iter().filter(|step| step.matrix == id);
        for (index, step) in users.enumerate() {
            let is_first = index == 0;
            calls.push(format!("weight_gradient({}, {jobs_before}, {is_first});", step_name(step.value)));
        }
        jobs_before += matrix.rows.div_ceil(4) * (matrix.columns / 4) * SLICES;
    }
    calls
}
