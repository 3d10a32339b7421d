//! The shaders that `scumble-runtime` runs. Not part of the promised API.

pub mod binding;
mod formats;
mod reading;

use scumble_model::{
    Style,
    plan::{Level, Precision},
};

pub use self::formats::{StorageFormat, Written};
use self::reading::{Reading, load};
use crate::{
    BakeOptions,
    compose::generated,
    emit::{
        compact::cells::{self, Surroundings},
        levels::{self, SizeRule},
        list, pixel, strip,
        syntax::WGSL,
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
    /// A fragment shader for each layer, with the vertex entry `cnn_fullscreen` and an entry `cnn_fragmentN` for each
    /// array layer that it writes.
    Layers,
    /// The same for each window with the layers after it. Each entry writes as many array layers as a draw can.
    Fragment(DrawLimits),
    /// A compute shader for each layer, with the entry `main`. The last writes this format.
    PingPong(StorageFormat),
    /// The same for as many layers as fit.
    Fused(StorageFormat, StripLimits),
}

/// What an adapter can draw into at once.
#[derive(Clone, Copy, Debug)]
pub struct DrawLimits {
    /// The most targets.
    pub targets: usize,
    /// The most bytes that a pixel takes in all of them.
    pub bytes: usize,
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
    /// For a fragment shader, how many of those each entry writes. The last may write fewer.
    pub targets: usize,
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
        Method::Layers | Method::PingPong(_) => schedule::by_step(plan).iter().map(|it| writer.pixels(it)).collect(),
        Method::Fragment(_) => schedule::by_window(plan).iter().map(|it| writer.pixels(it)).collect(),
        Method::Fused(result, limits) if plan.has_cells() => writer.rounds(result, limits.precision),
        Method::Fused(result, limits) => {
            schedule::fused(plan, limits).iter().map(|pass| writer.strip(pass, result, limits)).collect()
        }
    };
    if writer.reading.surround.has_grid() {
        let one_target = |written, value: &str| writer.each_pixel(written, Level::Full, "", &[vec![value.into()]]);
        shaders.insert(0, one_target(Written::Prepared, "cnn_prepare(pixel)"));
        shaders.push(one_target(Written::Result, "cnn_blend(pixel, cnn_spread(pixel))"));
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
    /// What the network's last pass writes.
    fn written_last(&self) -> Written {
        if self.reading.surround.has_grid() { Written::Change } else { Written::Result }
    }

    fn written(&self, pass: &Pass) -> Written {
        let style = &self.reading.surround.style;
        if pass.is_last {
            self.written_last()
        } else if pass.hands_on_half(style.network().plan(), style.precision()) {
            Written::Hidden(StorageFormat::Rgba16Float)
        } else {
            Written::Hidden(StorageFormat::Rgba32Float)
        }
    }

    /// A shader that is handed nothing, and writes one texture with a draw.
    fn plain(&self, wgsl: String, written: Written, level: Level) -> PassShader {
        let size =
            if written == Written::Result { SizeRule::of(level) } else { self.reading.surround.size_rule(level) };
        PassShader {
            wgsl,
            written,
            level,
            size,
            handed: Vec::new(),
            groups: 1,
            targets: 1,
            tile: None,
            is_strip: false,
        }
    }

    /// What a pass needs besides its own steps.
    fn surroundings(&self, pass: &Pass) -> String {
        self.reading.handed_textures(pass) + &levels::functions(&self.reading.surround.style, pass, &WGSL, &load)
    }

    /// A pass in which each pixel is worked out by itself.
    fn pixels(&self, pass: &Pass) -> PassShader {
        let written = self.written(pass);
        let pixel_bytes = if written == Written::Hidden(StorageFormat::Rgba16Float) { 8 } else { 16 };
        let targets = match self.method {
            Method::Layers => 1,
            Method::Fragment(limits) => limits.targets.min(limits.bytes / pixel_bytes),
            Method::PingPong(_) | Method::Fused(..) => pass.writes.len(),
        };
        let mut text = format!("#include <activations>\n{}", self.surroundings(pass));
        let mut entries = Vec::new();
        for (index, slots) in pass.writes.chunks(targets).enumerate() {
            let name = format!("cnn_output{index}");
            text += &pixel::function(&name, &self.reading.surround.style, pass, slots, &WGSL, &load);
            let mut values = vec![output(pass.is_last, &format!("{name}(pixel)"))];
            values.extend((1..slots.len()).map(|further| pixel::further_slot(&name, further)));
            entries.push(values);
        }
        let shader = self.each_pixel(written, pass.level, &text, &entries);
        PassShader { handed: handed(pass).collect(), groups: pass.writes.len(), targets, ..shader }
    }

    /// A shader whose entries each write some expressions of `pixel`, which call these functions. A compute shader has
    /// one entry.
    fn each_pixel(&self, written: Written, level: Level, functions: &str, entries: &[Vec<String>]) -> PassShader {
        let is_phased = written != Written::Result && self.reading.surround.has_phases();
        let pixel = |texel: &str| if is_phased { self.reading.pixel(texel) } else { texel.into() };
        let mut text = functions.to_owned();
        let tile = match self.method {
            Method::Layers | Method::Fragment(_) => {
                put!(text, "#include <fullscreen>");
                let pixel = pixel("vec2i(position.xy)");
                text.extend(entries.iter().enumerate().map(|(index, values)| fragment_entry(index, &pixel, values)));
                None
            }
            Method::PingPong(result) | Method::Fused(result, _) => {
                text += &result_binding(written, result);
                put!(text, "@compute @workgroup_size({}, {})", STEP_TILE[0], STEP_TILE[1]);
                put!(text, "fn main(@builtin(global_invocation_id) id: vec3u) {{");
                put!(text, "    if any(id.xy >= textureDimensions(cnn_result)) {{ return; }}");
                put!(text, "    let pixel = {};", pixel("vec2i(id.xy)"));
                for (index, value) in entries[0].iter().enumerate() {
                    put!(text, "    {}", store(written, "id.xy", index, value));
                }
                put!(text, "}}");
                Some(STEP_TILE)
            }
        };
        let wgsl = self.reading.shader(&text, "", written == Written::Result);
        PassShader { tile, ..self.plain(wgsl, written, level) }
    }

    fn strip(&self, pass: &Pass, result: StorageFormat, limits: StripLimits) -> PassShader {
        let style = &self.reading.surround.style;
        let written = self.written(pass);
        let texel = self.reading.texel("pixel");
        let strip =
            strip::write(style, pass, limits, &|index, it| store(written, &texel, index, &output(pass.is_last, it)));
        let mut text = String::new();
        if limits.precision != Precision::Full {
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
        text += &(self.surroundings(pass) + &result_binding(written, result) + &strip.wgsl);
        PassShader {
            handed: handed(pass).collect(),
            groups: pass.writes.len(),
            tile: Some(strip.tile),
            is_strip: true,
            ..self.plain(self.reading.shader(&text, "", pass.is_last), written, pass.level)
        }
    }

    /// A shader for each round of a style's cells.
    fn rounds(&self, result: StorageFormat, precision: Precision) -> Vec<PassShader> {
        let style = &self.reading.surround.style;
        let mut shaders = Vec::new();
        for (index, round) in cells::rounds(style.network().plan()).iter().enumerate() {
            let is_last = round.level == Level::Full;
            let written = if is_last { self.written_last() } else { Written::Hidden(StorageFormat::Rgba32Sint) };
            let handed = (index > 0).then_some(if round.is_doubled { Handed::Coarser } else { Handed::Own });
            let mut text = String::new();
            if round.is_half(style.network().plan(), precision) {
                put!(text, "enable f16;");
            }
            text += &result_binding(written, result);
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
            let wgsl =
                self.reading.shader(&text, &cells::one_round(style, index, round, &surroundings, precision), is_last);
            let tile = Some(cells::TILE);
            shaders.push(PassShader { handed: Vec::from_iter(handed), tile, ..self.plain(wgsl, written, round.level) });
        }
        shaders
    }
}

/// What one of the network's passes writes of a value at `pixel`.
fn output(is_last: bool, value: &str) -> String {
    if is_last { format!("cnn_output(pixel, {value})") } else { value.into() }
}

/// The entry `cnn_fragmentN`, which draws these expressions into a target each.
fn fragment_entry(index: usize, pixel: &str, values: &[String]) -> String {
    let mut text = String::from("\n");
    let (returned, value) = if let [value] = values {
        ("@location(0) vec4f".into(), value.clone())
    } else {
        let fields = (0..values.len()).map(|target| format!("@location({target}) target{target}: vec4f"));
        put!(text, "struct CnnTargets{index} {{ {} }}\n", list(fields));
        (format!("CnnTargets{index}"), format!("CnnTargets{index}({})", list(values)))
    };
    put!(text, "@fragment\nfn cnn_fragment{index}(@builtin(position) position: vec4f) -> {returned} {{");
    put!(text, "    let pixel = {pixel};\n    return {value};\n}}");
    text
}

/// The declaration of what a compute pass writes to.
fn result_binding(written: Written, result: StorageFormat) -> String {
    let kind = if written.is_array() { "texture_storage_2d_array" } else { "texture_storage_2d" };
    format!(
        "@group(0) @binding({}) var cnn_result: {kind}<{}, write>;\n",
        binding::RESULT,
        written.format(result).name()
    )
}

/// The statement that stores one of a compute pass's values at a texel.
fn store(written: Written, texel: &str, index: usize, value: &str) -> String {
    if written.is_array() {
        format!("textureStore(cnn_result, {texel}, {index}, {value});")
    } else {
        format!("textureStore(cnn_result, {texel}, {value});")
    }
}
