//! How `effect.wgsl` reaches the frame: by the shortest expressions, or through the surround if it has any options.

use scumble_model::{Style, plan::Given};

use crate::{
    BakeOptions, EffectPass,
    emit::{
        substitute,
        surround::{Encodings, Room, Surround},
        syntax::WGSL,
    },
    hosts::wgpu::binding,
};

const BINDINGS: &str = include_str!("../../../wgsl/frames/bindings.wgsl");
const SPREAD: &str = include_str!("../../../wgsl/frames/spread.wgsl");

/// On a grid, hosts dispatch as for a frame with sides of at least this.
const LEAST_SIDE: usize = 64;

const WITHOUT_TEXTURES: &str = "\
fn cnn_colour_at(pixel: vec2i) -> vec4f {
    return cnn_learned_colour(cnn_clamp(pixel));
}

fn cnn_depth_at(pixel: vec2i) -> f32 {
    return cnn_learned_depth(cnn_clamp(pixel));
}

fn cnn_fine_change(at: vec2i) -> vec4f {
    return kept_change(at);
}
";

const FROM_STANDARD_DEPTH: &str = "\
fn near_over_z(x: f32) -> f32 {
    return mix(1, controls.z, x) * f32(x < 1);
}
";

/// What the depth texture holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DepthBuffer {
    /// near/z.
    Reversed,
    /// 0 at the near plane and 1 at the far one. The third control is near/far.
    Standard,
}

pub(super) struct Access<'a> {
    pub surround: Surround<'a>,
    depth: DepthBuffer,
}

impl<'a> Access<'a> {
    pub fn new(style: &'a Style, options: BakeOptions, depth: DepthBuffer) -> Self {
        // Eight bits are too few for linear light, so only a result in floats is that.
        let encodings = Encodings { colour: options.is_linear(), under: options.hdr, result: options.hdr };
        let mut surround = Surround::new(style, options, encodings, Room::Frame);
        if surround.has_grid() {
            surround.library.add(WITHOUT_TEXTURES);
        }
        Self { surround, depth }
    }

    /// How much larger than the frame the grid may be.
    pub fn slack(&self) -> usize {
        self.surround.scaling.map_or(0, |scaling| scaling.slack)
    }

    /// The first text without options, and the second with any.
    pub fn either(&self, plain: &'static str, with_options: &'static str) -> &'static str {
        if self.surround.options.is_plain() { plain } else { with_options }
    }

    /// The expression for what is given at `pixel`.
    pub fn given(&self, given: Given) -> &'static str {
        match given {
            Given::Colour => self.either("saturate(texel(colour))", "cnn_colour_at(pixel)"),
            Given::Depth => {
                let plain = match self.depth {
                    DepthBuffer::Reversed => "saturate(texel(depth).x * controls.y)",
                    DepthBuffer::Standard => "saturate(near_over_z(texel(depth).x) * controls.y)",
                };
                self.either(plain, "cnn_depth_at(pixel)")
            }
            Given::Guide => self.either("saturate(texel(guide))", "cnn_guide_at(pixel)"),
            Given::Uv => self.either("vec2f(2 * pixel - last) / vec2f(last + 1)", "cnn_uv_at(pixel)"),
            Given::Pixel => self.either("vec2u(pixel)", "cnn_pixel_at(pixel)"),
            Given::Seed => "Word(controls.w)",
        }
    }

    /// The expression for the size of what the network runs on, in integers of either kind.
    pub fn dimensions(&self) -> &'static str {
        self.either("textureDimensions(colour)", "cnn_size()")
    }

    /// The statement that keeps every binding in a layout that is derived from the shader, for a guide's and those that
    /// options add.
    pub fn use_bindings(&self) -> &'static str {
        self.either(if self.surround.style.uses_guide() { "_ = guide;" } else { "" }, "use_bindings();")
    }

    /// The statement that writes the network's change `c` at `pixel`. Without options, it needs the colour there as `x`.
    pub fn write(&self) -> &'static str {
        if self.surround.has_grid() {
            return "keep_change(cnn_output(pixel, c));";
        }
        self.either("textureStore(result, pixel, FINISHED);", "textureStore(result, pixel, cnn_output(pixel, c));")
    }

    /// Those that every `effect.wgsl` has.
    pub fn bindings(&self) -> String {
        let is_hdr = self.surround.options.hdr;
        substitute(BINDINGS, &[("RESULT_FORMAT", if is_hdr { "rgba16float" } else { "rgba8unorm" })])
            + FROM_STANDARD_DEPTH
    }

    /// The frame's pixels that a workgroup stands for, if it writes so many of one phase. Each phase's last workgroup may
    /// be nearly empty, so a few more are dispatched than the pixels need.
    pub fn tile_of_phases(&self, written: usize) -> usize {
        match self.surround.scaling.map(|scaling| scaling.most_phases) {
            Some(phases @ 2..) => LEAST_SIDE * written / (LEAST_SIDE + phases * written),
            _ => written,
        }
    }

    /// The same for a workgroup that spans so many pixels of a grid with slack, whose level has this margin.
    pub fn tile_with_slack(&self, span: usize, margin: usize) -> usize {
        span * LEAST_SIDE / (LEAST_SIDE + self.slack() + margin)
    }

    /// Adds all that the options need to a shader, and on a grid its last pass. `change_place` is the body of the
    /// function of that name.
    pub fn complete(&self, text: &mut String, passes: &mut Vec<EffectPass>, has_scratch: bool, change_place: &str) {
        let surround = &self.surround;
        if surround.options.is_plain() {
            return;
        }
        if surround.has_grid() {
            // Without alpha, three digits fill the word.
            let [base, steps]: [usize; 2] = if surround.style.changes_alpha() { [255, 127] } else { [1625, 406] };
            let [base, steps, largest_digit] = [base, steps, base / 2].map(|number| number.to_string());
            let words = [
                ("BASE", &*base),
                ("CHANGE_STEPS", &steps),
                ("LARGEST_DIGIT", &largest_digit),
                ("CHANGE_PLACE", change_place),
            ];
            *text += &substitute(SPREAD, &words);
            passes.push(EffectPass { entry: "spread".into(), tile: [16; 2] });
        }
        *text += &further_bindings(surround, has_scratch, self.depth);
        let functions = surround.library.needed_by(text, &WGSL);
        *text += &substitute(&functions, &[("cnn_controls", "controls")]);
    }
}

/// The bindings that options add, and the functions through which the surround reads every texture.
fn further_bindings(surround: &Surround, has_scratch: bool, depth: DepthBuffer) -> String {
    let options = surround.options;
    let mut text = String::from("fn cnn_frame_size() -> vec2i { return vec2i(textureDimensions(colour)); }\n");
    let mut uses = String::from("_ = colour; _ = depth; _ = result; _ = controls;");
    if has_scratch {
        uses += "_ = &scratch;";
    }
    if surround.style.uses_guide() {
        uses += "_ = guide;";
    }
    if options.has_view() {
        put!(text, "@group(0) @binding({}) var<uniform> cnn_view: Value;", binding::VIEW);
        uses += "_ = cnn_view;";
    }
    let depth_texel = match depth {
        DepthBuffer::Reversed => "textureLoad(depth, a, 0)",
        DepthBuffer::Standard => "Value(near_over_z(textureLoad(depth, a, 0).x))",
    };
    for (name, texel) in
        [("colour", "textureLoad(colour, a, 0)"), ("depth", depth_texel), ("guide", "textureLoad(guide, a, 0)")]
    {
        put!(text, "fn cnn_load_{name}(a: vec2i) -> Value {{ return {texel}; }}");
    }
    for (is_wanted, name, index) in [(options.mask, "mask", binding::MASK), (options.fade, "under", binding::UNDER)] {
        if is_wanted {
            put!(text, "@group(0) @binding({index}) var cnn_{name}: Picture;");
            put!(text, "fn cnn_load_{name}(a: vec2i) -> Value {{ return textureLoad(cnn_{name}, a, 0); }}");
            put!(text, "fn cnn_{name}_size() -> vec2i {{ return vec2i(textureDimensions(cnn_{name})); }}");
            uses += &format!("_ = cnn_{name};");
        }
    }
    text + &format!("fn use_bindings() {{ {uses} }}\n")
}
