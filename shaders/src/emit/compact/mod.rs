//! A plan as calls whose arguments are the weights: the fewest bytes.

mod access;
mod calls;
pub(crate) mod cells;
mod functions;
mod program;
mod regions;

use std::collections::BTreeSet;

use scumble_model::{
    Style,
    plan::{Activation, Given, Level, Plan, Precision, Source, surround},
};

pub(crate) use self::access::DepthBuffer;
use self::{
    access::Access,
    calls::Calls,
    functions::{activation_function, source_function, window_function},
    program::Program,
    regions::Regions,
};
use super::{levels::SizeRule, minify::minify, products::NEARLY_ZERO, substitute};
use crate::{BakeOptions, Effect, EffectPass, schedule};

const NUMBERS: &str = include_str!("../../../wgsl/frames/numbers.wgsl");
const SUMS: &str = include_str!("../../../wgsl/frames/sums.wgsl");
const HALF_SUMS: &str = include_str!("../../../wgsl/frames/half_sums.wgsl");
const WINDOW: &str = include_str!("../../../wgsl/frames/window.wgsl");
const WALK: &str = include_str!("../../../wgsl/frames/walk.wgsl");
const LEVELS: &str = include_str!("../../../wgsl/frames/levels.wgsl");
/// The side of a workgroup at a halved level.
const LEVEL_SIDE: usize = 16;

pub(crate) fn effect(style: &Style, options: BakeOptions, depth: DepthBuffer) -> Effect {
    let access = Access::new(style, options, depth);
    let precision = style.precision().if_offered(options.f16);
    let has_cells = style.network().plan().has_cells();
    let mut effect = if has_cells { cells::effect(&access, precision) } else { layers(&access, precision) };
    if precision != Precision::Full {
        effect.wgsl.insert_str(0, "enable f16;");
    }
    effect
}

fn layers(access: &Access, precision: Precision) -> Effect {
    let style = &*access.surround.style;
    let plan = style.network().plan();
    let has_half = precision != Precision::Full;
    let passes = schedule::compact(plan);
    let (last_pass, level_passes) = passes.split_last().expect("a plan has a step");
    let regions = Regions::new(plan, level_passes);
    let mut program = Program::new(plan, &regions, precision, Calls::new(style, has_half));
    let radius = schedule::lag(plan, &last_pass.steps);
    // Wider and taller strips spend a smaller share of their work on the halo, and leave fewer to run at once. FXC
    // takes twice as long over a wide one, but it has no 16-bit floats anyway.
    let lanes = if radius > 12 || has_half { 256 } else { 128 };
    let columns = lanes - 2 * radius;
    let rows = (if has_half { 6 * radius + 3 } else { 9 * radius + 2 }).max(8);

    let mut entries = Vec::new();
    let mut entry_text = String::new();
    for (index, pass) in level_passes.iter().enumerate() {
        let entry = format!("pass_{index}");
        put!(entry_text, "@compute @workgroup_size({LEVEL_SIDE}, {LEVEL_SIDE})");
        put!(entry_text, "fn {entry}(@builtin(global_invocation_id) a: Id) {{\n{}}}", program.level_pass(pass));
        entries.push(EffectPass { entry, tile: [level_tile(pass.level, LEVEL_SIDE); 2] });
    }
    entries.push(EffectPass { entry: "main".into(), tile: [columns, rows].map(|side| access.tile_of_phases(side)) });
    let network = program.last_pass(last_pass);

    // The minifier drops whichever of these functions are not called.
    let mut text = arithmetic(plan, has_half) + &access.bindings() + &windows(plan, program.history_lengths);
    text.extend(Source::all().map(|source| source_function(source, access)));
    text += &(walk(access, &network, program.open_blocks) + &levels(access) + &entry_text);
    let scratch_bytes_per_pixel = regions.bytes_per_pixel(access.surround.has_grid());
    let change_place = format!(
        "let d = last_of(1) / 64 + 1; return {} * d.x * d.y + a.y * cnn_fine_size().x + a.x;",
        4 * regions.change_start()
    );
    access.complete(&mut text, &mut entries, scratch_bytes_per_pixel > 0, &change_place);

    let constants = [
        ("LANES", lanes),
        ("LAST_LANE", lanes - 1),
        ("COLUMNS", columns),
        ("ROWS", rows),
        ("RADIUS", radius),
        ("END_ROW", rows + 2 * radius),
    ];
    let wgsl = finish(text, &constants, &mut entries);
    Effect { wgsl, passes: entries, scratch_bytes_per_pixel, weight_bytes: program.calls.weight_bytes }
}

/// All that [`Calls`] calls.
fn arithmetic(plan: &Plan, has_half: bool) -> String {
    let mut text = NUMBERS.to_owned();
    if has_half {
        let input = if plan.has_cells() { "pinned(x)" } else { "x" };
        text += &substitute(HALF_SUMS, &[("INPUT", input), ("NEARLY_ZERO", &format!("{NEARLY_ZERO:e}"))]);
    } else {
        text += &(SUMS.to_owned() + &activation_function(Activation::Gate));
    }
    text.extend([Activation::Leaky, Activation::Silu].map(activation_function));
    text
}

/// `window.wgsl` in 32-bit floats, and in 16-bit ones with `half_` before each name.
fn windows(plan: &Plan, history_lengths: [usize; 2]) -> String {
    let dilations = BTreeSet::from_iter(plan.steps().map(|(_, step)| step.operation.distance()));
    let text = WINDOW.to_owned() + &String::from_iter(dilations.iter().map(|&dilation| window_function(dilation)));
    let [full, half] = history_lengths.map(|length| length.to_string());
    let names = ["history", "columns", "above", "beside", "share"].map(String::from);
    let names = names.into_iter().chain(dilations.iter().map(|dilation| format!("window_{dilation}")));
    let half_names = Vec::from_iter(names.map(|name| (format!("half_{name}"), name)));
    let mut half_words = vec![("KEPT", "vec2u"), ("NARROW", "packed"), ("WIDEN", "unpacked"), ("HISTORY", &half)];
    half_words.extend(half_names.iter().map(|(half, name)| (name.as_str(), half.as_str())));
    let full_words = [("KEPT", "Value"), ("WIDEN", ""), ("HISTORY", &full)];
    substitute(&text.replace("NARROW(x)", "x"), &full_words) + &substitute(&text, &half_words)
}

fn walk(access: &Access, network: &str, open_blocks: usize) -> String {
    let corner = if access.surround.has_phases() { "(a.xy / Word(cnn_phases()))" } else { "a.xy" };
    let mut begin = access.use_bindings().to_owned();
    if !access.surround.style.network().plan().needs(Given::Depth) {
        // Keeps the binding in a layout that is derived from the shader.
        begin += "_ = depth;";
    }
    if access.surround.has_phases() {
        begin += "cnn_phase = vec2i(a.xy) % cnn_phases();";
    }
    if access.surround.has_grid() {
        begin += &format!("if any(vec2i({corner}) * vec2(COLUMNS, ROWS) >= cnn_size()) {{ return; }}");
    }
    let words = [
        ("BEGIN", &*begin),
        ("DIMENSIONS", access.dimensions()),
        ("CORNER", corner),
        ("NETWORK", network),
        ("COLOUR", access.either(access.given(Given::Colour), "0")),
        ("WRITE", access.write()),
        ("ENDS", &"}".repeat(open_blocks)),
    ];
    substitute(WALK, &words)
}

fn levels(access: &Access) -> String {
    let [kept_type, kept, keep] = if access.surround.has_grid() {
        ["Word", "bitcast<Value>(read_four(place(a, b, c)))", "write_four(place(level, a, pixel), bitcast<vec4u>(x));"]
    } else {
        ["Value", "scratch[place(a, b, c)]", "scratch[place(level, a, pixel)] = x;"]
    };
    let words = [
        ("DIMENSIONS", access.dimensions()),
        ("USE_BINDINGS", access.use_bindings()),
        ("KEPT_TYPE", kept_type),
        ("KEPT", kept),
        ("KEEP", keep),
    ];
    substitute(LEVELS, &words)
}

/// The whole shader, minified. The entries get their new names.
fn finish(mut text: String, constants: &[(&str, usize)], entries: &mut [EffectPass]) -> String {
    let finished = substitute(surround::FINISH.result, &[("before", "x"), ("change", "c"), ("strength", "controls.x")]);
    put!(text, "const FINISHED = {finished};");
    for (name, value) in constants {
        put!(text, "const {name} = {value};");
    }
    let names: Vec<&str> = entries.iter().map(|pass| pass.entry.as_str()).collect();
    let (wgsl, short_names) = minify(&text, &names);
    for (pass, name) in entries.iter_mut().zip(short_names) {
        pass.entry = name;
    }
    wgsl
}

/// The largest side of a frame whose level one workgroup with this side covers. A level's margin is no wider for a larger frame, so
/// several workgroups cover at least as much each.
fn level_tile(level: Level, side: usize) -> usize {
    let SizeRule { add, divide } = SizeRule::of(level);
    (side + 1) * divide - 1 - add
}
