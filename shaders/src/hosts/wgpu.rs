//! The shaders that `scumble-runtime` runs. Not part of the promised API.
//!
//! All use group 0: colour at 0, depth at 1, what a compute pass writes at 2, the controls at 3, and what the pass
//! before wrote at 4.

use scumble_model::Style;

use crate::{
    compose::generated,
    emit::{pixel, strip, syntax::WGSL},
    schedule::{self, Pass},
};
pub use crate::{schedule::StripLimits, snippets::DepthTexture};

/// The pixels of a workgroup that runs one step.
const STEP_TILE: [usize; 2] = [16, 8];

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
}

impl StorageFormat {
    fn name(self) -> &'static str {
        match self {
            Self::Rgba8Unorm => "rgba8unorm",
            Self::Rgba16Float => "rgba16float",
            Self::Rgba32Float => "rgba32float",
        }
    }
}

/// One shader of a chain. Each but the last writes a texture array for the next.
#[derive(Clone, Debug)]
pub struct PassShader {
    /// The whole shader.
    pub wgsl: String,
    /// The array layers that it writes.
    pub groups: usize,
    /// For a compute shader, the pixels that a workgroup writes. A fused pass shares the rows among as many workgroups
    /// as there are.
    pub tile: Option<[usize; 2]>,
}

/// The shaders that run a style, in order.
pub fn shaders(style: &Style, method: Method, depth: DepthTexture) -> Vec<PassShader> {
    let plan = style.network().plan();
    let passes = match method {
        Method::Fragment | Method::PingPong(_) => schedule::by_step(plan),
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
                (format!("{directive}{}{}", result_binding(pass, formats), strip.wgsl), Some(strip.tile))
            }
        };
        let wgsl = generated(&(includes(pass) + &text), depth);
        shaders.push(PassShader { wgsl, groups: pass.writes.len(), tile });
    }
    shaders
}

/// The copy into a target that compute shaders can't write.
pub fn blit() -> String {
    generated("#include <blit>", DepthTexture::Plain)
}

fn includes(pass: &Pass) -> String {
    let mut text = String::from("#include <input>\n\n");
    if !pass.reads.is_empty() {
        text += "#include <hidden>\n\n";
    }
    if pass.is_last {
        text += "#include <output>\n\n";
    }
    text
}

/// A function `cnn_outputN(pixel)` for each slot that a pass writes.
fn output_functions(style: &Style, pass: &Pass) -> String {
    let load = |texture: usize, at: &str| format!("cnn_hidden_at({at}, {texture})");
    let mut text = String::from("#include <activations>\n");
    for (index, &slot) in pass.writes.iter().enumerate() {
        text += &pixel::function(&format!("cnn_output{index}"), style, pass, slot, &WGSL, &load);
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
    let mut text = output_functions(style, pass) + &result_binding(pass, formats);
    put!(text, "@compute @workgroup_size({}, {})", STEP_TILE[0], STEP_TILE[1]);
    put!(text, "fn main(@builtin(global_invocation_id) id: vec3u) {{");
    put!(text, "    let pixel = vec2i(id.xy);");
    put!(text, "    if any(pixel >= cnn_size()) {{ return; }}");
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
fn result_binding(pass: &Pass, formats: Formats) -> String {
    let texture = if pass.is_last {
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
