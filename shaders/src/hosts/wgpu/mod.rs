//! The shaders that `scumble-runtime` runs. Not part of the promised API.

pub mod binding;
mod reading;

use scumble_model::{Style, plan::Level};

use self::reading::{Reading, load};
use crate::{
    BakeOptions,
    compose::generated,
    emit::{
        levels::{self, SizeRule},
        pixel, strip,
        syntax::WGSL,
        tape::cells::{self, Surroundings},
    },
    schedule::{self, Pass},
};
pub use crate::{
    emit::surround::Encodings,
    schedule::{Handed, StripLimits},
    snippets::DepthTexture,
};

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

/// What a shader writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// A grid's learned pixels.
    Prepared,
    /// A texture array for later passes of the network.
    Hidden,
    /// What the network makes of a grid.
    Change,
    /// The finished frame.
    Result,
}

impl Written {
    /// Its format.
    pub fn format(self, formats: Formats) -> StorageFormat {
        match self {
            Self::Prepared => StorageFormat::Rgba32Float,
            Self::Hidden => formats.hidden,
            Self::Change => StorageFormat::Rgba16Float,
            Self::Result => formats.target,
        }
    }
}

/// One shader of a chain.
#[derive(Clone, Debug)]
pub struct PassShader {
    /// The whole shader.
    pub wgsl: String,
    /// What it writes.
    pub written: Written,
    /// The level of that.
    pub level: Level,
    /// How large a texture holds it at any scale from 1 on.
    pub(crate) size: SizeRule,
    /// The texture arrays that it reads.
    pub handed: Vec<Handed>,
    /// The array layers that it writes.
    pub groups: usize,
    /// For a compute shader, the pixels that a workgroup writes.
    pub tile: Option<[usize; 2]>,
    /// Whether it shares the rows among as many workgroups as there are, whatever its tile. It then takes a layer of
    /// workgroups for each phase of a grid.
    pub is_strip: bool,
}

/// The shaders that run a style, in order. Overrides say how colour is encoded.
pub fn shaders(style: &Style, method: Method, depth: DepthTexture) -> Vec<PassShader> {
    shaders_with(style, method, depth, BakeOptions::default(), Encodings::default())
}

/// The same with options. If there are any, the encodings take the place of the overrides.
pub fn shaders_with(
    style: &Style,
    method: Method,
    depth: DepthTexture,
    options: BakeOptions,
    encodings: Encodings,
) -> Vec<PassShader> {
    let writer = Writer { reading: Reading::new(style, depth, options, encodings), method };
    let plan = writer.reading.surround.style.network().plan();
    let mut shaders = match method {
        Method::Fragment | Method::PingPong(_) => schedule::by_step(plan).iter().map(|it| writer.step(it)).collect(),
        Method::Fused(formats, _) if plan.has_cells() => writer.rounds(formats),
        Method::Fused(formats, limits) => {
            schedule::fused(plan, limits).iter().map(|pass| writer.strip(pass, formats, limits)).collect()
        }
    };
    if writer.reading.surround.has_grid() {
        shaders.insert(0, writer.each_pixel(Written::Prepared, Level::Full, "", &["cnn_prepare(pixel)".into()]));
        shaders.push(writer.each_pixel(
            Written::Result,
            Level::Full,
            "",
            &["cnn_blend(pixel, cnn_spread(pixel))".into()],
        ));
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

struct Writer<'a> {
    reading: Reading<'a>,
    method: Method,
}

impl Writer<'_> {
    /// What one of the network's passes writes.
    fn written(&self, is_last: bool) -> Written {
        match (is_last, self.reading.surround.has_grid()) {
            (false, _) => Written::Hidden,
            (true, true) => Written::Change,
            (true, false) => Written::Result,
        }
    }

    /// A shader that is handed nothing, and writes one texture with a draw.
    fn plain(&self, wgsl: String, written: Written, level: Level) -> PassShader {
        let size =
            if written == Written::Result { SizeRule::of(level) } else { self.reading.surround.size_rule(level) };
        PassShader { wgsl, written, level, size, handed: Vec::new(), groups: 1, tile: None, is_strip: false }
    }

    /// What a pass needs besides its own steps.
    fn surroundings(&self, pass: &Pass) -> String {
        self.reading.handed_textures(pass) + &levels::functions(&self.reading.surround.style, pass, &WGSL, &load)
    }

    fn step(&self, pass: &Pass) -> PassShader {
        let mut text = format!("#include <activations>\n{}", self.surroundings(pass));
        let mut values = Vec::new();
        for (index, &slot) in pass.writes.iter().enumerate() {
            text +=
                &pixel::function(&format!("cnn_output{index}"), &self.reading.surround.style, pass, slot, &WGSL, &load);
            values.push(output(pass.is_last, &format!("cnn_output{index}(pixel)")));
        }
        let shader = self.each_pixel(self.written(pass.is_last), pass.level, &text, &values);
        PassShader { handed: handed(pass).collect(), ..shader }
    }

    /// A shader that writes these expressions of `pixel`, which call these functions.
    fn each_pixel(&self, written: Written, level: Level, functions: &str, values: &[String]) -> PassShader {
        let is_phased = written != Written::Result && self.reading.surround.has_phases();
        let pixel = |texel: &str| if is_phased { self.reading.pixel(texel) } else { texel.into() };
        let mut text = functions.to_owned();
        let tile = match self.method {
            Method::Fragment => {
                put!(text, "#include <fullscreen>");
                for (index, value) in values.iter().enumerate() {
                    put!(text, "\n@fragment");
                    put!(text, "fn cnn_fragment{index}(@builtin(position) position: vec4f) -> @location(0) vec4f {{");
                    put!(text, "    let pixel = {};\n    return {value};\n}}", pixel("vec2i(position.xy)"));
                }
                None
            }
            Method::PingPong(formats) | Method::Fused(formats, _) => {
                text += &result_binding(written, formats);
                put!(text, "@compute @workgroup_size({}, {})", STEP_TILE[0], STEP_TILE[1]);
                put!(text, "fn main(@builtin(global_invocation_id) id: vec3u) {{");
                put!(text, "    if any(id.xy >= textureDimensions(cnn_result)) {{ return; }}");
                put!(text, "    let pixel = {};", pixel("vec2i(id.xy)"));
                // All loads come before any store, so that the driver can share them between outputs.
                for (index, value) in values.iter().enumerate() {
                    put!(text, "    let value{index} = {value};");
                }
                for index in 0..values.len() {
                    put!(text, "    {}", store(written, "id.xy", index, &format!("value{index}")));
                }
                put!(text, "}}");
                Some(STEP_TILE)
            }
        };
        let wgsl = self.reading.shader(&text, "", written == Written::Result);
        PassShader { groups: values.len(), tile, ..self.plain(wgsl, written, level) }
    }

    fn strip(&self, pass: &Pass, formats: Formats, limits: StripLimits) -> PassShader {
        let style = &self.reading.surround.style;
        let written = self.written(pass.is_last);
        let texel = self.reading.texel("pixel");
        let strip =
            strip::write(style, pass, limits, &|index, it| store(written, &texel, index, &output(pass.is_last, it)));
        let mut text = String::new();
        if limits.half {
            put!(text, "enable f16;");
        }
        if style.network().plan().halvings() > 0 {
            put!(text, "#include <activations>");
        }
        let begin = "cnn_phase = vec2(index % cnn_phases(), index / cnn_phases());";
        put!(
            text,
            "fn cnn_begin_phase(index: i32) {{ {} }}",
            if self.reading.surround.has_phases() { begin } else { "" }
        );
        text += &(self.surroundings(pass) + &result_binding(written, formats) + &strip.wgsl);
        PassShader {
            handed: handed(pass).collect(),
            groups: pass.writes.len(),
            tile: Some(strip.tile),
            is_strip: true,
            ..self.plain(self.reading.shader(&text, "", pass.is_last), written, pass.level)
        }
    }

    /// A shader for each round of a style's cells.
    fn rounds(&self, formats: Formats) -> Vec<PassShader> {
        let style = &self.reading.surround.style;
        let mut shaders = Vec::new();
        for (index, round) in cells::rounds(style.network().plan()).iter().enumerate() {
            let is_last = round.level == Level::Full;
            let written = self.written(is_last);
            let handed = (index > 0).then_some(if round.is_doubled { Handed::Coarser } else { Handed::Own });
            let mut text = result_binding(written, formats);
            if let Some(handed) = handed {
                put!(text, "@group(0) @binding({}) var cnn_state: texture_2d_array<i32>;", binding::of_level(handed));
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
            let wgsl = self.reading.shader(&text, &cells::one_round(style, index, round, &surroundings), is_last);
            let tile = Some([cells::TILE; 2]);
            shaders.push(PassShader { handed: Vec::from_iter(handed), tile, ..self.plain(wgsl, written, round.level) });
        }
        shaders
    }
}

/// What one of the network's passes writes of a value at `pixel`.
fn output(is_last: bool, value: &str) -> String {
    if is_last { format!("cnn_output(pixel, {value})") } else { value.into() }
}

/// The declaration of what a compute pass writes to.
fn result_binding(written: Written, formats: Formats) -> String {
    let kind = if written == Written::Hidden { "texture_storage_2d_array" } else { "texture_storage_2d" };
    format!(
        "@group(0) @binding({}) var cnn_result: {kind}<{}, write>;\n",
        binding::RESULT,
        written.format(formats).name()
    )
}

/// The statement that stores one of a compute pass's values at a texel.
fn store(written: Written, texel: &str, index: usize, value: &str) -> String {
    if written == Written::Hidden {
        format!("textureStore(cnn_result, {texel}, {index}, {value});")
    } else {
        format!("textureStore(cnn_result, {texel}, {value});")
    }
}
