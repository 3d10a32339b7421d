//! The functions of the shader that depend on the plan.

use scumble_model::plan::{Activation, Given, Operation, PERCEPTION, Plan, Source, Step};

use super::{
    Scratch,
    calls::{Call, Speller},
    layout::Layout,
};
use crate::{
    fused::{
        flicker::BRIGHTNESS,
        texture::{self, Scale},
    },
    motion::{GRAIN, SLIDE},
};

/// For a workgroup that runs the whole plan.
pub(super) fn wgsl(plan: &Plan, layout: &Layout, scratch: &Scratch, scales: &[Scale], has_motion: bool) -> String {
    let mut speller = Speller::new(plan, layout, scratch);
    let mut spell = |calls: Vec<Call>| {
        Vec::from_iter(calls.into_iter().map(|call| speller.call(call) + " storageBarrier();")).join("\n    ")
    };
    let forward = spell(Call::forward(plan));
    let backward = spell([Call::backward(plan, layout), vec![Call::WeightGradients]].concat());
    let texture = texture_loss_calls(&speller.step(plan.output()), scales).join("\n    ");
    let statements = if has_motion {
        vec![
            "for (var next = 0; next < TURNS; next++) { turn = next;".to_owned(),
            forward,
            format!("if next == OWN_TURN {{ {texture} }}"),
            format!("if next >= OWN_TURN {{ {backward} add_up_gradient(part, is_first && next == OWN_TURN); }} }}"),
        ]
    } else {
        vec![forward, texture, backward, "add_up_gradient(part, is_first);".to_owned()]
    };
    common_functions(plan, layout) + &function("run_tile(part: i32, is_first: bool)", &statements)
}

/// What the passes need of a plan, however its calls are dispatched.
pub(super) fn common_functions(plan: &Plan, layout: &Layout) -> String {
    let activations = used_activations(plan);
    let mut items = Vec::from_iter(Source::all().map(source_function));
    items.push(plane_of(layout.most_operands()));
    items.push(activate(&activations));
    items.push(differentiate(&activations));
    let taps = (0..9).map(|tap| format!("vec4f({})", PERCEPTION.map(|filter| filter[tap].to_string()).join(", ")));
    items.push(format!("const PERCEPTION = array({});\n", Vec::from_iter(taps).join(", ")));
    items.push(format!("const BRIGHTNESS = vec4f({});", BRIGHTNESS.map(|share| share.to_string()).join(", ")));
    items.push(format!("const SLIDE = {SLIDE:e};\nconst GRAIN = {GRAIN:e};\n"));
    items.join("\n")
}

pub(super) fn function(signature: &str, statements: &[String]) -> String {
    format!("fn {signature} {{\n    {}\n}}\n", statements.join("\n    "))
}

/// What a source's formula needs, each written as `spell` says.
fn needed_by(source: Source, spell: impl Fn(Given) -> String) -> Vec<String> {
    Given::ALL.into_iter().filter(|&given| source.needs(given)).map(spell).collect()
}

fn source_function(source: Source) -> String {
    let mut parameters = needed_by(source, |given| format!("{}: {}", given.name(), given.type_name()));
    parameters.extend(source.constants().map(|_| format!("{}: vec4u", Source::CONSTANTS)));
    function(&format!("source_{}({}) -> vec4f", source.name(), parameters.join(", ")), &[source.formula().wgsl()])
}

pub(super) fn source_call(source: Source) -> String {
    let mut arguments = needed_by(source, |given| given_expression(given).to_owned());
    arguments.extend(source.constants().map(|[a, b, c, d]| format!("vec4u({a}, {b}, {c}, {d})")));
    format!("source_{}({})", source.name(), arguments.join(", "))
}

/// How the call that fills a level's sources finds what is given.
fn given_expression(given: Given) -> &'static str {
    match given {
        Given::Colour => "colour_before(in_patch)",
        Given::Depth => "depth_before(in_patch)",
        Given::Guide => "guide_before(in_patch)",
        Given::Uv => "patch_uv(drawn, in_patch)",
        Given::Pixel => "picture_pixel(drawn, in_patch)",
        Given::Seed => "drawn.key",
    }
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
        Activation::Clamp => ActivationFunctions { activate: "limited", differentiate: "limited_gradient" },
    }
}

pub(super) fn activation_of(step: &Step) -> Activation {
    match &step.operation {
        Operation::Source(_) | Operation::Resample(_) | Operation::Perceive(_) => Activation::Linear,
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

/// `output` is the expression for the plan's last step.
fn texture_loss_calls(output: &str, scales: &[Scale]) -> Vec<String> {
    let mut calls = Vec::new();
    let mut bank = 0;
    for (index, Scale { side, spacing, groups, weight }) in scales.iter().enumerate() {
        let scale = format!("Scale({side}, {spacing}, {groups}, {weight:e}, {:e}, {bank})", texture::SLACK);
        calls.push(format!("add_texture_loss({output}, {scale}, {index});"));
        bank += texture::DIRECTIONS[index].len() / 4;
    }
    calls
}
