//! The shaders that `scumble-runtime` runs. Not part of the promised API.
//!
//! All use group 0: colour at 0, depth at 1, what a compute pass writes at 2, the controls at 3, and what earlier
//! passes wrote at the [`binding`] for its level.

use scumble_model::{Style, plan::Level};

use crate::{
    compose::generated,
    emit::{
        levels,
        pixel::{self, Textures},
        strip,
        syntax::WGSL,
        tape::cells::{self, Surroundings},
    },
    schedule::{self, Pass},
};
pub use crate::{
    schedule::{Handed, StripLimits},
    snippets::DepthTexture,
};

/// The pixels of a workgroup that runs one step.
const STEP_TILE: [usize; 2] = [16, 8];

const TEXTURES: Textures = Textures { load: &load, down: "1" };

/// Where a pass binds the texture array that the last pass at a level wrote.
pub fn binding(handed: Handed) -> u32 {
    match handed {
        Handed::Own => 4,
        Handed::Finer => 8,
        Handed::Coarser => 9,
    }
}

fn texture_name(handed: Handed) -> &'static str {
    match handed {
        Handed::Own => "cnn_hidden",
        Handed::Finer => "cnn_finer",
        Handed::Coarser => "cnn_coarser",
    }
}

fn load(handed: Handed, texture: usize, at: &str) -> String {
    format!("{}_at({at}, {texture})", texture_name(handed))
}

/// A way to run a plan.
#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// A fragment shader for each step, with the vertex entry `cnn_fullscreen` and an entry `cnn_fragmentN` for each
    /// array layer that it writes.
    Fragment,
    /// A compute shader for each step, with the entry `main`.
    PingPong(Formats),
    /// The same for as many steps as fit.
    Fused(Formats, StripLimits),
}

/// What compute passes write.
#[derive(Clone, Copy, Debug)]
pub struct Formats {
    /// Between passes.
    pub hidden: StorageFormat,
    /// After the last.
    pub target: StorageFormat,
}

/// A format that every compute shader can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "these are WebGPU's names")]
pub enum StorageFormat {
    Rgba8Unorm,
    Rgba16Float,
    Rgba32Float,
    Rgba32Sint,
}

impl StorageFormat {
    fn name(self) -> &'static str {
        match self {
            Self::Rgba8Unorm => "rgba8unorm",
            Self::Rgba16Float => "rgba16float",
            Self::Rgba32Float => "rgba32float",
            Self::Rgba32Sint => "rgba32sint",
        }
    }

    /// What a style's passes hand on. The fused rounds of cells keep two channels in each integer.
    pub fn hidden(style: &Style, is_fused: bool) -> Self {
        if is_fused && style.network().plan().has_cells() {
            Self::Rgba32Sint
        } else if style.notes.half_precision {
            Self::Rgba16Float
        } else {
            Self::Rgba32Float
        }
    }
}

/// One shader of a chain. Each but the last writes a texture array for later ones.
#[derive(Clone, Debug)]
pub struct PassShader {
    /// The whole shader.
    pub wgsl: String,
    /// The size of what it writes.
    pub level: Level,
    /// The texture arrays that it reads.
    pub handed: Vec<Handed>,
    /// The array layers that it writes.
    pub groups: usize,
    /// For a compute shader, the pixels that a workgroup writes.
    pub tile: Option<[usize; 2]>,
    /// Whether it shares the rows among as many workgroups as there are, whatever its tile.
    pub is_strip: bool,
}

/// The shaders that run a style, in order.
pub fn shaders(style: &Style, method: Method, depth: DepthTexture) -> Vec<PassShader> {
    let plan = style.network().plan();
    let passes = match method {
        Method::Fragment | Method::PingPong(_) => schedule::by_step(plan),
        Method::Fused(formats, _) if plan.has_cells() => return fused_rounds(style, formats, depth),
        Method::Fused(_, limits) => schedule::fused(plan, limits),
    };
    let mut shaders = Vec::new();
    for pass in &passes {
        let (text, tile) = match method {
            Method::Fragment => (fragment(style, pass), None),
            Method::PingPong(formats) => (ping_pong(style, pass, formats), Some(STEP_TILE)),
            Method::Fused(formats, limits) => {
                let strip = strip::write(style, pass, limits, &|index, value| store(pass, index, value));
                let directive = if limits.half { "enable f16;\n" } else { "" };
                let stem = if plan.halvings() > 0 { "#include <activations>\n" } else { "" };
                (format!("{directive}{stem}{}{}", result_binding(pass.is_last, formats), strip.wgsl), Some(strip.tile))
            }
        };
        shaders.push(PassShader {
            wgsl: generated(&(includes(pass) + &text + &levels::functions(style, pass, &WGSL, TEXTURES)), depth),
            level: pass.level,
            handed: handed(pass).collect(),
            groups: pass.writes.len(),
            tile,
            is_strip: matches!(method, Method::Fused(..)),
        });
    }
    shaders
}

/// A shader for each round of a style's cells.
fn fused_rounds(style: &Style, formats: Formats, depth: DepthTexture) -> Vec<PassShader> {
    let mut shaders = Vec::new();
    for (index, round) in cells::rounds(style.network().plan()).iter().enumerate() {
        let is_last = round.level == Level::Full;
        let handed = (index > 0).then_some(if round.is_doubled { Handed::Coarser } else { Handed::Own });
        let mut text = format!("#include <output>\n{}", result_binding(is_last, formats));
        if let Some(handed) = handed {
            put!(text, "@group(0) @binding({}) var cnn_state: texture_2d_array<i32>;", binding(handed));
        }
        let surroundings = Surroundings {
            declarations: "",
            begin: "",
            frame_size: "cnn_size()",
            colour: "cnn_colour_at(pixel)",
            kept: if handed.is_some() { "textureLoad(cnn_state, a, 0, 0)" } else { "vec4i()" },
            keep: if is_last { "" } else { "textureStore(cnn_result, pixel, 0, x);" },
            write: if is_last { "textureStore(cnn_result, pixel, cnn_output(pixel, c));" } else { "" },
            picture_pixel: "cnn_pixel_at(pixel * a)",
            seed: "cnn_seed_at(pixel)",
        };
        shaders.push(PassShader {
            wgsl: generated(&text, depth) + &cells::one_round(style, index, round, &surroundings),
            level: round.level,
            handed: Vec::from_iter(handed),
            groups: 1,
            tile: Some([cells::TILE; 2]),
            is_strip: false,
        });
    }
    shaders
}

/// How many shaders there are with one for each step.
pub fn step_count(style: &Style) -> usize {
    schedule::by_step(style.network().plan()).len()
}

/// The copy into a target that compute shaders can't write.
pub fn blit() -> String {
    generated("#include <blit>", DepthTexture::Plain)
}

fn handed(pass: &Pass) -> impl Iterator<Item = Handed> {
    Handed::ALL.into_iter().filter(|&handed| !pass.handed(handed).is_empty())
}

/// The binding of a level's texture array, and its function `NAME_at(pixel, group)`.
fn level_texture(handed: Handed) -> String {
    let name = texture_name(handed);
    let mut text = String::new();
    put!(text, "@group(0) @binding({}) var {name}: texture_2d_array<f32>;\n", binding(handed));
    put!(text, "fn {name}_at(pixel: vec2i, group: i32) -> vec4f {{");
    // The functions that resample clamp their own taps.
    let at = if handed == Handed::Own { "cnn_level_neighbour(pixel, 0, 0)" } else { "pixel" };
    put!(text, "    return textureLoad({name}, {at}, group, 0);\n}}\n");
    text
}

fn includes(pass: &Pass) -> String {
    let mut text = String::from("#include <input>\n\n");
    for handed in handed(pass) {
        if handed == Handed::Own && pass.level == Level::Full {
            text += "#include <hidden>\n\n";
        } else {
            text += &level_texture(handed);
        }
    }
    if pass.is_last {
        text += "#include <output>\n\n";
    }
    text
}

/// A function `cnn_outputN(pixel)` for each slot that a pass writes.
fn output_functions(style: &Style, pass: &Pass) -> String {
    let mut text = String::from("#include <activations>\n");
    for (index, &slot) in pass.writes.iter().enumerate() {
        text += &pixel::function(&format!("cnn_output{index}"), style, pass, slot, &WGSL, TEXTURES);
    }
    text
}

fn fragment(style: &Style, pass: &Pass) -> String {
    let mut text = output_functions(style, pass);
    put!(text, "#include <fullscreen>");
    for index in 0..pass.writes.len() {
        let value = format!("cnn_output{index}(pixel)");
        let colour = if pass.is_last { format!("cnn_output(pixel, {value})") } else { value };
        put!(text, "\n@fragment\nfn cnn_fragment{index}(@builtin(position) position: vec4f) -> @location(0) vec4f {{");
        put!(text, "    let pixel = vec2i(position.xy);");
        put!(text, "    return {colour};\n}}");
    }
    text
}

fn ping_pong(style: &Style, pass: &Pass, formats: Formats) -> String {
    let mut text = output_functions(style, pass) + &result_binding(pass.is_last, formats);
    put!(text, "@compute @workgroup_size({}, {})", STEP_TILE[0], STEP_TILE[1]);
    put!(text, "fn main(@builtin(global_invocation_id) id: vec3u) {{");
    put!(text, "    let pixel = vec2i(id.xy);");
    put!(text, "    if any(pixel >= {}) {{ return; }}", levels::size(pass.level));
    // All loads come before any store, so that the driver can share them between outputs.
    for index in 0..pass.writes.len() {
        put!(text, "    let value{index} = cnn_output{index}(pixel);");
    }
    for index in 0..pass.writes.len() {
        put!(text, "    {}", store(pass, index, &format!("value{index}")));
    }
    text + "}\n"
}

/// The declaration of what a compute pass writes to.
fn result_binding(is_last: bool, formats: Formats) -> String {
    let texture = if is_last {
        format!("texture_storage_2d<{}, write>", formats.target.name())
    } else {
        format!("texture_storage_2d_array<{}, write>", formats.hidden.name())
    };
    format!("@group(0) @binding(2) var cnn_result: {texture};\n")
}

/// The statement that stores one of a compute pass's slots at `pixel`.
fn store(pass: &Pass, index: usize, value: &str) -> String {
    if pass.is_last {
        format!("textureStore(cnn_result, pixel, cnn_output(pixel, {value}));")
    } else {
        format!("textureStore(cnn_result, pixel, {index}, {value});")
    }
}
