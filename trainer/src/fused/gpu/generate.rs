//! The functions of the shader that depend on the plan.

use std::collections::BTreeSet;

use scumble_model::plan::{Activation, Given, Level, Operation, PERCEPTION, Plan, Source, Step};

use super::{
    layout::Layout,
    table::{Call, Table},
};
use crate::{
    fused::{
        flicker::BRIGHTNESS,
        texture::{self, Scale},
    },
    motion::{GRAIN, SLIDE},
};

/// For a workgroup that runs the whole plan. It adds the calls to the table.
pub(super) fn wgsl(plan: &Plan, layout: &Layout, table: &mut Table, scales: &[Scale], has_motion: bool) -> String {
    let mut text = common_functions(plan, layout);
    let mut run = |name: &str, calls: Vec<Call>| {
        text += &run_call(name, &calls, plan, layout);
        let rows = table.add_calls(&calls);
        // Adding a 0 that a compiler cannot see stops it unrolling this.
        let end = format!("{} + min(size.x, 0)", rows.end);
        format!("for (var row = {}; row < {end}; row += CALL_ROWS) {{ {name}(row); storageBarrier(); }}", rows.start)
    };
    let forward = run("run_forward", Call::forward(plan));
    let forward = format!("fill_sources(); storageBarrier();\n    {forward}\n    take_output(); storageBarrier();");
    let backward = run("run_backward", Call::backward(plan, layout)) + "\n    weight_gradients(); storageBarrier();";
    let texture = texture_loss_calls(scales).join("\n    ");
    let statements = if has_motion {
        vec![
            "for (var next = 0; next < TURNS; next++) { turn = next;".to_owned(),
            forward,
            format!("if next == OWN_TURN {{ {texture} }}"),
            format!("if next >= OWN_TURN {{ {backward} add_up_gradient(is_first && next == OWN_TURN); }} }}"),
        ]
    } else {
        vec![forward, texture, backward, "add_up_gradient(is_first);".to_owned()]
    };
    text + &function("run_tile(is_first: bool)", &statements)
}

/// A function with this name that runs the call at a row of the table. It has code only for the kinds of these calls.
pub(super) fn run_call(name: &str, calls: &[Call], plan: &Plan, layout: &Layout) -> String {
    let mut statements = vec!["let call = call_at(row);".to_owned()];
    for kind in BTreeSet::from_iter(calls.iter().map(|call| call.kind(plan, layout))) {
        statements.push(format!("if call.kind == {} {{ {} }}", kind as usize, kind.statement()));
    }
    function(&format!("{name}(row: i32)"), &statements)
}

/// What the passes need of a plan, however its calls are dispatched.
pub(super) fn common_functions(plan: &Plan, layout: &Layout) -> String {
    let activations = used_activations(plan);
    let mut items = Vec::from_iter(Source::all().map(source_function));
    let fills = Vec::from_iter(plan.levels().into_iter().flat_map(|level| fill_sources(plan, layout, level)));
    items.push(function("fill_sources()", &fills));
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

fn source_call(source: Source) -> String {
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

/// The statements that fill the planes of a level's sources.
fn fill_sources(plan: &Plan, layout: &Layout, level: Level) -> Vec<String> {
    let sources = Vec::from_iter(plan.sources().filter(|&(value, _)| plan.step(value).level == level));
    let Some((widest, _)) = sources.iter().max_by_key(|&&(value, _)| plan.step(value).reach) else { return Vec::new() };
    let mut lines = vec![
        format!("{{ let step = step_at({}); let level = step.level; let area = area_of(step);", widest.index()),
        "for (var job = thread; job < pixel_count(area); job += THREADS) {".to_owned(),
        "    let local = pixel_of(area, job);".to_owned(),
        "    let in_patch = (local << vec2(level.halvings)) + origin_of(level) - drawn.context_before;".to_owned(),
    ];
    for &(value, source) in &sources {
        for group in 0..source.groups() {
            let plane = layout.steps[value.index()].activated + group;
            let channels = format!("first_channels({}, {})", source_call(source), source.channels());
            lines.push(format!("    scratch[at(level, {plane}, local)] = {channels};"));
        }
    }
    lines.push("} }".to_owned());
    lines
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

/// Each column of a matrix is a pixel.
fn for_each_column(call: impl Fn(usize) -> String) -> String {
    format!("mat4x4({})", [0, 1, 2, 3].map(call).join(", "))
}

fn activate(activations: &[Activation]) -> String {
    let body = activation_switch(activations, |it| for_each_column(|pixel| format!("{}(x[{pixel}])", it.activate)));
    function("activate(activation: i32, x: mat4x4f) -> mat4x4f", &body)
}

fn differentiate(activations: &[Activation]) -> String {
    let call = |function: &str, pixel| format!("{function}(x[{pixel}], gradients[{pixel}])");
    let body = activation_switch(activations, |it| for_each_column(|pixel| call(it.differentiate, pixel)));
    function("differentiate(activation: i32, x: mat4x4f, gradients: mat4x4f) -> mat4x4f", &body)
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

fn texture_loss_calls(scales: &[Scale]) -> Vec<String> {
    let mut calls = Vec::new();
    let mut bank = 0;
    for (index, Scale { side, spacing, groups, weight }) in scales.iter().enumerate() {
        let scale = format!("Scale({side}, {spacing}, {groups}, {weight:e}, {:e}, {bank})", texture::SLACK);
        calls.push(format!("add_texture_loss(step_at(OUTPUT), {scale}, {index});"));
        bank += texture::DIRECTIONS[index].len() / 4;
    }
    calls
}
