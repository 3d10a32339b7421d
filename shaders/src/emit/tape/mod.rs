//! A plan as calls into `wgsl/frames/tape.wgsl`, whose arguments are the weights: the fewest bytes.

mod access;
pub(crate) mod cells;
mod functions;
mod program;
mod regions;
mod words;

use scumble_model::{
    Style,
    plan::{Activation, Given, Level, Source, surround},
};

use self::{
    access::Access,
    functions::{activation_function, source_function, window_function},
    program::Program,
    regions::Regions,
};
use super::{levels::SizeRule, minify::minify, substitute};
use crate::{
    BakeOptions, Effect, EffectPass,
    schedule::{self, Pass},
};

const TAPE_FRAME: &str = include_str!("../../../wgsl/frames/tape.wgsl");
const STRIP_FRAME: &str = include_str!("../../../wgsl/frames/compact.wgsl");
const LEVELS_FRAME: &str = include_str!("../../../wgsl/frames/levels.wgsl");
/// The side of a workgroup at a halved level.
const LEVEL_SIDE: usize = 16;

pub(crate) fn effect(style: &Style, options: BakeOptions) -> Effect {
    let access = Access::new(style, options);
    if style.network().plan().has_cells() { cells::effect(&access) } else { layers(&access) }
}

fn layers(access: &Access) -> Effect {
    let style = &*access.surround.style;
    let plan = style.network().plan();
    let passes = schedule::compact(plan);
    let (last_pass, level_passes) = passes.split_last().expect("a plan has a step");
    let regions = Regions::new(plan, level_passes);
    let mut program = Program::new(style, &regions);
    let radius = schedule::lag(plan, &last_pass.steps);
    // Wider and taller strips spend a smaller share of their work on the halo, and leave fewer to run at once.
    let lanes = if radius > 12 { 256 } else { 128 };
    let columns = lanes - 2 * radius;
    let rows = (6 * radius).max(8);

    let mut entries = Vec::new();
    let mut entry_text = String::new();
    for (index, pass) in level_passes.iter().enumerate() {
        let entry = format!("pass_{index}");
        put!(entry_text, "@compute @workgroup_size({LEVEL_SIDE}, {LEVEL_SIDE})");
        put!(entry_text, "fn {entry}(@builtin(global_invocation_id) a: Id) {{\n{}}}", program.level_pass(pass));
        entries.push(EffectPass { entry, tile: [level_tile(pass.level); 2] });
    }
    entries.push(EffectPass { entry: "main".into(), tile: [columns, rows].map(|side| access.tile_of_phases(side)) });
    let first_levels = first_levels(style, last_pass);
    let calls = program.last_pass(last_pass, first_levels);

    // The minifier drops whichever of these functions are not called.
    let mut text = format!("{TAPE_FRAME}{}{}", access.bindings(), strip_frame(access));
    text.extend(Activation::ALL.map(activation_function));
    text.extend(Source::all().map(|source| source_function(source, access)));
    text.extend(program.dilations.iter().map(|&dilation| window_function(dilation)));
    put!(text, "fn network() -> Value {{\n{calls}}}\n{}{entry_text}", levels_frame(access));
    let scratch_bytes_per_pixel = regions.bytes_per_pixel(access.surround.has_grid());
    let change_place = format!(
        "let d = last_of(1) / 64 + 1; return {} * d.x * d.y + a.y * cnn_fine_size().x + a.x;",
        4 * regions.change_start()
    );
    access.complete(&mut text, &mut entries, scratch_bytes_per_pixel > 0, &change_place);

    let constants = [
        ("FIRST_LEVELS", first_levels as usize),
        ("LANES", lanes),
        ("LAST_LANE", lanes - 1),
        ("COLUMNS", columns),
        ("ROWS", rows),
        ("RADIUS", radius),
        ("END_ROW", rows + radius),
        ("TAPE", program.tape_length),
        ("HISTORY", program.history_length),
        ("SAVED", program.saved_length),
    ];
    let wgsl = finish(text, &constants, &mut entries);
    Effect { wgsl, passes: entries, scratch_bytes_per_pixel, weight_bytes: program.weight_bytes }
}

fn strip_frame(access: &Access) -> String {
    let corner = if access.surround.has_phases() { "(vec2i(a.xy) / cnn_phases())" } else { "vec2i(a.xy)" };
    let mut begin = access.use_bindings().to_owned();
    if access.surround.has_phases() {
        begin += "cnn_phase = vec2i(a.xy) % cnn_phases();";
    }
    if access.surround.has_grid() {
        begin += &format!("if any({corner} * vec2(COLUMNS, ROWS) >= cnn_size()) {{ return; }}");
    }
    let words = [
        ("BEGIN", &*begin),
        ("DIMENSIONS", access.dimensions()),
        ("CORNER", corner),
        ("COLOUR", access.either(access.given(Given::Colour), "0")),
        ("WRITE", access.write()),
    ];
    substitute(STRIP_FRAME, &words)
}

fn levels_frame(access: &Access) -> String {
    let [kept_type, kept, keep] = if access.surround.has_grid() {
        [
            "Word",
            "bitcast<Value>(read_four(place(a, b, c)))",
            "write_four(place(level, a, pixel), bitcast<vec4u>(take()));",
        ]
    } else {
        ["Value", "scratch[place(a, b, c)]", "scratch[place(level, a, pixel)] = take();"]
    };
    let words = [
        ("DIMENSIONS", access.dimensions()),
        ("USE_BINDINGS", access.use_bindings()),
        ("KEPT_TYPE", kept_type),
        ("KEPT", kept),
        ("KEEP", keep),
    ];
    substitute(LEVELS_FRAME, &words)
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

/// The largest side of a frame whose level one workgroup covers. A level's margin is no wider for a larger frame, so
/// several workgroups cover at least as much each.
fn level_tile(level: Level) -> usize {
    let SizeRule { add, divide } = SizeRule::of(level);
    (LEVEL_SIDE + 1) * divide - 1 - add
}

/// How many values the weights of a pass's first matrix can take.
fn first_levels(style: &Style, pass: &Pass) -> u32 {
    let first = pass.steps.iter().find_map(|&value| style.network().plan().convolution(value));
    style.quantised()[first.expect("the last pass has the output").matrix.index()].levels
}
