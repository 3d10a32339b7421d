//! The effect that a caller records into each frame.

mod chain;
mod delivery;
mod frame;
mod pipelines;
mod recorder;
mod scratch;
mod stage;
mod variant;

use std::sync::Mutex;

use scumble_model::{
    Controls, Style,
    plan::{
        Given, Level,
        surround::{Grid, Scaling},
    },
};
use wgpu::{CommandEncoder, Device, Queue, Texture, TextureFormat, TextureUsages};

pub use self::frame::{ExtraViews, View};
pub(crate) use self::frame::{Frame, Image};
use self::{
    chain::{Chain, Uniforms},
    delivery::{Delivery, written_for},
    recorder::Recorder,
    scratch::{Needs, Scratch, Sizes},
    variant::{Variant, texture_format},
};

/// How a network is run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Path {
    /// `Fused` on a hardware adapter, and `Fragment` on a software one, where that is faster.
    #[default]
    Auto,
    /// A compute pass for each layer, between two sets of textures.
    PingPong,
    /// A draw for each 3×3 layer with the 1×1 layers after it. Every path becomes this one on a device without compute shaders.
    ///
    /// On OpenGL with compute shaders it becomes `PingPong`, since wgpu may not draw into 32-bit floats there.
    Fragment,
    /// One compute dispatch, or a few for a network that is too large for that or has levels.
    Fused,
}

/// Choices made when an effect is created.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectOptions {
    /// How to run.
    pub path: Path,
    /// Set it if float textures hold sRGB-encoded colour. By default they hold linear light, as sRGB textures do.
    pub encoded_floats: bool,
    /// Keeps light above 1. The look sees the frame tone-mapped, and its result is mapped back.
    pub hdr: bool,
}

/// Why an effect can't be recorded with these textures.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum EffectError {
    #[error("this style learned from depth; pass the depth texture, holding near/z as reversed-Z writes it")]
    MissingDepth,
    #[error("the {0} is {w}x{h} but the colour is {cw}x{ch}; make them the same size", w = .1[0], h = .1[1], cw = .2[0], ch = .2[1])]
    Size(&'static str, [u32; 2], [u32; 2]),
    #[error("the target is also an input, and a pixel can't be written while its neighbours read it; use another")]
    InPlace,
    #[error("the {0} texture needs the usage {1:?}")]
    Usage(&'static str, TextureUsages),
    #[error("the {0} texture is multisampled; resolve it first")]
    Multisampled(&'static str),
    #[error("the {0} texture is {1:?}, which does not hold floats or normalised values")]
    Format(&'static str, TextureFormat),
    #[error("at this scale the look needs textures of {w}x{h}, and the device's limit is {1}; raise the scale", w = .0[0], h = .0[1])]
    GridSize([u32; 2], u32),
    #[error("this style learned from a guide; pass the guide's texture among the extras")]
    MissingGuide,
    #[error("the guide texture is {0:?}, which would bend its numbers; pass a view that is not sRGB")]
    SrgbGuide(TextureFormat),
}

/// A style, compiled for a device.
///
/// Textures are allocated on the first frame and when the size changes. A pipeline is compiled on the first frame
/// with textures of another kind than was expected, or with a scale, an offset or a mask, and then kept.
#[derive(Debug)]
pub struct CnnEffect {
    device: Device,
    style: Style,
    reads: Reads,
    options: EffectOptions,
    /// What was last set, which decides the passes that are recorded.
    controls: Mutex<Controls>,
    uniforms: Uniforms,
    /// The one used last comes last.
    chains: Vec<Chain>,
    scratch: Scratch,
}

/// What a style reads of a frame. It is worked out once, since that takes its sources' formulas apart.
#[derive(Debug)]
struct Reads {
    depth: bool,
    /// Whether it matters where a tile lies.
    place: bool,
    scaling: Scaling,
}

impl Reads {
    fn of(style: &Style) -> Self {
        let plan = style.network().plan();
        let place = plan.needs(Given::Uv) || plan.needs(Given::Pixel);
        Self { depth: style.uses_depth(), place, scaling: Scaling::of(plan) }
    }
}

/// Where to write two timestamps for each pass, from this index on.
pub(crate) type Timestamps<'a> = Option<(&'a wgpu::QuerySet, u32)>;

impl CnnEffect {
    /// The most sets of pipelines that are kept.
    const KEPT: usize = 4;

    /// Compiles a style for targets of this format, to run on the faster path for the device.
    pub fn new(device: &Device, style: &Style, format: TextureFormat) -> Self {
        Self::with_options(device, style, format, EffectOptions::default())
    }

    /// The same as [`CnnEffect::new`], with choices.
    pub fn with_options(device: &Device, style: &Style, format: TextureFormat, mut options: EffectOptions) -> Self {
        let limits = device.limits();
        let has_compute =
            limits.max_compute_invocations_per_workgroup >= 128 && limits.max_storage_textures_per_shader_stage > 0;
        options.path = match options.path {
            _ if !has_compute => Path::Fragment,
            Path::Auto if device.adapter_info().device_type == wgpu::DeviceType::Cpu => Path::Fragment,
            Path::Auto => Path::Fused,
            chosen => chosen,
        };
        if options.path == Path::Fragment && has_compute && device.adapter_info().backend == wgpu::Backend::Gl {
            options.path = Path::PingPong;
        }
        Self {
            device: device.clone(),
            style: style.clone(),
            reads: Reads::of(style),
            options,
            controls: Mutex::default(),
            uniforms: Uniforms::new(device),
            chains: vec![Chain::new(device, style, options, Variant::expected(format, options))],
            scratch: Scratch::default(),
        }
    }

    /// The path that it runs on, which is never [`Path::Auto`].
    pub fn path(&self) -> Path {
        self.options.path
    }

    /// Swaps the style, keeping the controls.
    pub fn set_style(&mut self, style: &Style) {
        let variant = self.chains[self.chains.len() - 1].variant;
        self.chains = vec![Chain::new(&self.device, style, self.options, variant)];
        self.style = style.clone();
        self.reads = Reads::of(style);
    }

    /// Sets the controls, from the next submission on. A scale or an offset also decides what is recorded, so set those
    /// before encoding.
    pub fn set_controls(&self, queue: &Queue, controls: Controls) {
        *self.controls.lock().expect("nothing panics while it is held") = controls;
        self.uniforms.write(queue, controls);
    }

    /// Records the passes that read `colour` and `depth` and write all of `target`.
    ///
    /// The inputs need the usage `TEXTURE_BINDING`. `depth` may be a depth attachment, multisampled or not, or any
    /// float texture. A compute path writes a `target` with `STORAGE_BINDING` itself, copies into one with `COPY_DST`, and
    /// otherwise draws into it, which needs `RENDER_ATTACHMENT`. For BGRA, the first two need the device's feature
    /// `BGRA8UNORM_STORAGE`. Colour is clamped to 0..1 with NaN as 0, so tone-map first, or set [`EffectOptions::hdr`].
    pub fn encode(
        &mut self,
        encoder: &mut CommandEncoder,
        colour: &Texture,
        depth: Option<&Texture>,
        target: &Texture,
    ) -> Result<(), EffectError> {
        self.record(encoder, Frame::new(colour, depth, target), None).map(drop)
    }

    /// The same as [`CnnEffect::encode`], for an engine that hands out texture views. `(&view).into()` makes a [`View`]
    /// of a whole texture.
    pub fn encode_views(
        &mut self,
        encoder: &mut CommandEncoder,
        colour: View,
        depth: Option<View>,
        target: View,
    ) -> Result<(), EffectError> {
        self.encode_with(encoder, colour, depth, target, ExtraViews::default())
    }

    /// The same as [`CnnEffect::encode_views`], with a guide, a mask or another picture under the look.
    pub fn encode_with(
        &mut self,
        encoder: &mut CommandEncoder,
        colour: View,
        depth: Option<View>,
        target: View,
        extras: ExtraViews,
    ) -> Result<(), EffectError> {
        let frame = Frame {
            guide: extras.guide.map(Image::View),
            mask: extras.mask.map(Image::View),
            under: extras.under.map(Image::View),
            ..Frame::of_images(Image::View(colour), depth.map(Image::View), Image::View(target))
        };
        self.record(encoder, frame, None).map(drop)
    }

    /// The outputs of a frame's [last layer](Frame::last_layer), once it is recorded, and how many there are. Each four
    /// have an array layer.
    #[cfg(feature = "scenes")]
    pub(crate) fn activations(&self, layer: usize) -> (&wgpu::TextureView, usize) {
        let (array, groups) = self.chains[self.chains.len() - 1].written_by(layer).expect("the layer is a hidden one");
        (&self.scratch.hidden[&array].whole, 4 * groups)
    }

    /// Gives the number of passes, a final copy or blit left out.
    pub(crate) fn record(
        &mut self,
        encoder: &mut CommandEncoder,
        mut frame: Frame,
        timestamps: Timestamps,
    ) -> Result<u32, EffectError> {
        // What the style doesn't read is dropped, so that it causes no checks and no compiling.
        if !self.reads.depth {
            frame.depth = None;
        } else if frame.depth.is_none() {
            return Err(EffectError::MissingDepth);
        }
        if !self.style.uses_guide() {
            frame.guide = None;
        } else if frame.guide.is_none() {
            return Err(EffectError::MissingGuide);
        }
        if !self.reads.place {
            frame.place = None;
        }
        let controls = *self.controls.get_mut().expect("nothing panics while it is held");
        let size = frame.colour.size();
        let grid = Grid::new(self.reads.scaling, controls, size.map(|side| side as usize));
        let written = written_for(&self.device, frame.target.format());
        let delivery = (self.options.path != Path::Fragment).then(|| Delivery::to(frame.target, written));
        let target_usage = delivery.map_or(TextureUsages::RENDER_ATTACHMENT, Delivery::usage);
        let variant = Variant::of(frame, self.options, grid.is_some(), target_usage)?;
        let sizes = Sizes::new(size, grid);
        let limit = self.device.limits().max_texture_dimension_2d;
        if sizes.of_level(Level::Full).into_iter().any(|side| side > limit) {
            return Err(EffectError::GridSize(sizes.of_level(Level::Full), limit));
        }
        let chain = match self.chains.iter().position(|chain| chain.variant == variant) {
            Some(index) => self.chains.remove(index),
            None => Chain::new(&self.device, &self.style, self.options, variant),
        };
        let finished = delivery.filter(|&delivery| delivery != Delivery::Direct).map(|_| texture_format(written));
        self.scratch.fit(&self.device, &Needs { finished, ..chain.needs.clone() }, sizes);
        let recorder = Recorder::new(encoder, timestamps);
        let passes = chain.record(&self.device, recorder, frame, delivery, &self.uniforms, &self.scratch);
        if self.chains.len() == Self::KEPT {
            self.chains.remove(0);
        }
        self.chains.push(chain);
        Ok(passes)
    }
}
