//! A user shader for mpv and libplacebo.

use scumble_model::Style;

use super::{
    Host, Layout, MOST_TEXTURES,
    draws::{self, Draw, Drawing, Wrapping},
};
use crate::{
    BakeError, BakeOptions, BakedFile,
    bake::MARK,
    emit::{levels::SizeRule, surround::Room, syntax::GLSL},
};

const FILE: &str = "mpv.glsl";

pub(crate) const HOST: Host = Host {
    name: "mpv",
    label: "mpv",
    summary: "One user shader for mpv and libplacebo",
    layout: Layout::File { name: FILE },
    offers: BakeOptions { marks: false, mask: false, fade: false, ..BakeOptions::SURROUND },
    bake: |style, options| Ok(vec![BakedFile { name: FILE.into(), text: bake(style, options)? }]),
    caveat,
};

const HEAD: &str = "\
// The first number is the strength, which the last pass reads. The last is the marks seed, which each pass reads.
const vec4 cnn_controls = vec4(1.0, 1.0, 0.0, 0.0);

";

/// The expression for the picture's texel `at`.
fn load_colour(options: BakeOptions) -> String {
    let texel = "HOOKED_mul * texelFetch(HOOKED_raw, at, 0)";
    // The picture comes in 16-bit floats. Rounding it to quarters of a 255th gives 8-bit values back exactly.
    if options.is_linear() { texel.into() } else { format!("floor({texel} * 1020.0 + 0.5) / 1020.0") }
}

/// A video has its own height, so the scale follows from that.
fn view(style: &Style) -> String {
    let scale = style.notes.learned_height.map_or("1.0".into(), |height| format!("HOOKED_size.y / {height}.0"));
    format!(
        "// The scale, from 1 to 8, and 1 to run only at the learned size.\n#define cnn_view vec4({scale}, 0.0, 0.0, 0.0)\n"
    )
}

/// The texture of one pixel that tells whether the player's textures can hold a negative number.
const PROBE: &str = "cnn_probe";

const PROBE_PASS: &str = "
//!DESC Scumble probe
//!HOOK MAIN
//!BIND HOOKED
//!SAVE cnn_probe
//!WIDTH 1
//!HEIGHT 1
//!COMPONENTS 4
// This reads back as 0 if the player keeps its textures in 0..1. The passes then squeeze their values into that range.
// In 16-bit floats it reads back as -1.
vec4 hook() { return vec4(-1.0001); }
";

/// The squeeze needs no bounds on the values. In 16 bits it is finer than a 16-bit float for sizes from 0.1 to 50.
const SQUEEZE: &str = "\
bool cnn_is_unsigned = false;

vec4 cnn_squeeze(vec4 x) { return 0.5 + 0.5 * x / (abs(x) + 2.0); }

vec4 cnn_unsqueeze(vec4 stored) {
    if (!cnn_is_unsigned) return stored;
    vec4 x = 2.0 * stored - 1.0;
    return 2.0 * x / max(1.0 - abs(x), 1e-5);
}

";

/// Cells magnify each round's error, and some drivers cut a float short where others round it.
const ROUND_TO_HALF: &str = "\
vec4 cnn_rounded(vec4 x) {
    if (texelFetch(cnn_probe_raw, ivec2(0), 0).x != -1.0) return x;
    return uintBitsToFloat((floatBitsToUint(x) + 0x1000u) & 0xffffe000u);
}

";

/// What is said of a style that leaves no room for the probe.
const NEEDS_FLOATS: &str =
    "a pass of this look reads all the textures that mpv allows, so it needs a float --fbo-format, as mpv's default is";

const WRAPPING: Wrapping = Wrapping {
    syntax: &GLSL,
    // The player declares whatever a pass binds.
    texture: |_, _| String::new(),
    load: |name, at| format!("cnn_unsqueeze({name}_mul * texelFetch({name}_raw, {at}, 0))"),
    load_colour,
    size: |_| vec!["return ivec2(HOOKED_size);".into()],
    head: HEAD,
    view,
    // It differs from pass to pass.
    main: |_| String::new(),
    may_be_flipped: false,
    // Players would premultiply by it.
    has_alpha: false,
    room: Room::Frame,
};

/// The expression for the pixel that is being drawn, in a texture of this size.
fn pixel(SizeRule { add, divide }: SizeRule) -> String {
    format!("ivec2(HOOKED_pos * vec2((ivec2(HOOKED_size) + {add}) / {divide}))")
}

/// The lines that give a texture's size. The player rounds to the nearest whole number, and the rule rounds down.
fn size_directives(SizeRule { add, divide }: SizeRule) -> String {
    let rest = format!("{add}.5 + {divide} / 0.5 -");
    format!("//!WIDTH HOOKED.w {rest}\n//!HEIGHT HOOKED.h {rest}\n")
}

fn plain_hook(size: SizeRule) -> String {
    format!("vec4 hook() {{\n    return cnn_draw({});\n}}\n", pixel(size))
}

/// The entry point of a pass that binds the probe. With a call in each branch, floats pay for no squeezing.
fn probing_hook(draw: &Draw, size: SizeRule, has_cells: bool) -> String {
    let [rounding, float_result] = if has_cells && !draw.outputs.is_empty() {
        [ROUND_TO_HALF, "cnn_rounded(cnn_draw(pixel))"]
    } else {
        ["", "cnn_draw(pixel)"]
    };
    let pixel = pixel(size);
    let unsigned_result = if draw.outputs.is_empty() { "cnn_draw(pixel)" } else { "cnn_squeeze(cnn_draw(pixel))" };
    format!(
        "\
{rounding}vec4 hook() {{
    ivec2 pixel = {pixel};
    if (texelFetch({PROBE}_raw, ivec2(0), 0).x < 0.0) return {float_result};
    cnn_is_unsigned = true;
    return {unsigned_result};
}}
"
    )
}

fn has_room_for_probe(draws: &[Draw]) -> bool {
    draws.iter().all(|draw| draw.inputs.len() < MOST_TEXTURES)
}

fn caveat(style: &Style, options: BakeOptions) -> Option<&'static str> {
    (!has_room_for_probe(&Drawing::new(style, options, &WRAPPING).draws)).then_some(NEEDS_FLOATS)
}

/// A user shader for mpv and libplacebo.
pub fn bake_mpv(style: &Style) -> Result<String, BakeError> {
    bake(style, BakeOptions::default())
}

fn bake(style: &Style, options: BakeOptions) -> Result<String, BakeError> {
    if style.uses_depth() {
        return Err(BakeError::NeedsDepth);
    }
    if style.uses_guide() {
        return Err(BakeError::NeedsGuide);
    }
    let drawing = Drawing::new(style, options, &WRAPPING).limited()?;
    let draws = &drawing.draws;
    let mut text = format!("{MARK}\n");
    if !has_room_for_probe(draws) {
        put!(text, "// Note that {NEEDS_FLOATS}.");
    }
    let has_probe = draws.len() > 1 && has_room_for_probe(draws);
    if has_probe {
        text += PROBE_PASS;
    }
    for (index, draw) in draws.iter().enumerate() {
        put!(text, "\n//!DESC Scumble {}/{}\n//!HOOK MAIN", index + 1, draws.len());
        for input in &draw.inputs {
            put!(text, "//!BIND {}", if input == draws::COLOUR { "HOOKED" } else { input });
        }
        if has_probe {
            put!(text, "//!BIND {PROBE}");
        }
        // The last pass saves nothing, and so replaces the picture.
        if let Some(output) = draw.outputs.first() {
            put!(text, "//!SAVE {output}\n//!COMPONENTS 4");
        }
        let size = drawing.size_rule(draw);
        if size.add > 0 {
            text += &size_directives(size);
        }
        text += SQUEEZE;
        text += &drawing.shader(draw);
        text +=
            &if has_probe { probing_hook(draw, size, style.network().plan().has_cells()) } else { plain_hook(size) };
    }
    Ok(text)
}
