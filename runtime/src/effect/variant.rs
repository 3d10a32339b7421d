//! Checking a frame's textures, and what about them changes the shaders.

use scumble_shaders::{
    BakeOptions,
    wgpu::{DepthTexture, StorageFormat},
};
use wgpu::{TextureFormat, TextureSampleType, TextureUsages};

use super::{EffectError, EffectOptions, Frame, Path, frame::Image};

/// Everything about a frame that is compiled into its pipelines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variant {
    pub colour: Encoding,
    pub depth: DepthTexture,
    pub target: TextureFormat,
    /// Whether each layer needs a pass of its own, so that it can be looked at.
    pub shows_layers: bool,
    pub beyond: Margins,
    pub built_in: BakeOptions,
    pub is_under_linear: bool,
}

/// For a tile, how many of the picture's pixels lie beyond each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Margins {
    pub left: usize,
    pub top: usize,
    pub right: usize,
    pub bottom: usize,
}

/// What a shader reads from a texture, or must write to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Encoding {
    pub is_float: bool,
    pub is_linear: bool,
}

impl Encoding {
    pub fn of(format: TextureFormat, options: EffectOptions) -> Self {
        use TextureFormat::*;
        let is_float = matches!(
            format,
            Rgba16Float | Rgba32Float | Rg11b10Ufloat | Rgb9e5Ufloat | R16Float | R32Float | Rg16Float | Rg32Float
        );
        Self { is_float, is_linear: format.is_srgb() || (is_float && !options.encoded_floats) }
    }
}

pub(super) fn texture_format(format: StorageFormat) -> TextureFormat {
    match format {
        StorageFormat::Rgba8Unorm => TextureFormat::Rgba8Unorm,
        StorageFormat::Bgra8Unorm => TextureFormat::Bgra8Unorm,
        StorageFormat::Rgba16Float => TextureFormat::Rgba16Float,
        StorageFormat::Rgba32Float => TextureFormat::Rgba32Float,
        StorageFormat::Rgba32Sint => TextureFormat::Rgba32Sint,
    }
}

impl Variant {
    /// The likeliest for a target of this format.
    pub fn expected(target: TextureFormat, options: EffectOptions) -> Self {
        let mut built_in = BakeOptions::default();
        built_in.hdr = options.hdr;
        Self {
            built_in,
            is_under_linear: false,
            colour: Encoding::of(target, options),
            depth: DepthTexture::Plain,
            target,
            shows_layers: false,
            beyond: Margins::default(),
        }
    }

    /// The variant of a frame whose textures can be used, with a target that needs this usage.
    pub fn of(
        frame: Frame,
        options: EffectOptions,
        has_grid: bool,
        target_usage: TextureUsages,
    ) -> Result<Self, EffectError> {
        let Frame { colour, depth, guide, target, mask, under, place, .. } = frame;
        if [Some(colour), depth, guide, mask, under].into_iter().flatten().any(|input| target.is(input)) {
            return Err(EffectError::InPlace);
        }
        let mut variant = Self::expected(target.format(), options);
        variant.colour = Encoding::of(colour.format(), options);
        variant.shows_layers = frame.last_layer.is_some() && options.path == Path::Fragment;

        let size = colour.size();
        check_colour("colour", colour, size, TextureUsages::TEXTURE_BINDING)?;
        check_colour("target", target, size, target_usage)?;
        if let Some(depth) = depth {
            check("depth", depth, size, TextureUsages::TEXTURE_BINDING)?;
            if depth.texture().sample_count() > 1 {
                variant.depth = DepthTexture::Multisampled;
            }
        }
        if let Some(guide) = guide {
            check_colour("guide", guide, size, TextureUsages::TEXTURE_BINDING)?;
            if guide.format().is_srgb() {
                return Err(EffectError::SrgbGuide(guide.format()));
            }
        }
        for (name, image) in [("mask", mask), ("under", under)] {
            image.map_or(Ok(()), |image| check_colour(name, image, image.size(), TextureUsages::TEXTURE_BINDING))?;
        }
        variant.built_in.mask = mask.is_some();
        variant.built_in.fade = under.is_some();
        variant.is_under_linear = under.is_some_and(|under| Encoding::of(under.format(), options).is_linear);
        // One set of shaders serves every grid, so a host that moves either control compiles only once.
        variant.built_in.scale = has_grid;
        variant.built_in.marks = has_grid;
        if let Some(place) = place {
            let [left, top] = place.origin;
            let right = place.picture[0] - left - size[0] as usize;
            let bottom = place.picture[1] - top - size[1] as usize;
            variant.beyond = Margins { left, top, right, bottom };
        }
        Ok(variant)
    }
}

fn check_colour(name: &'static str, image: Image, size: [u32; 2], usage: TextureUsages) -> Result<(), EffectError> {
    check(name, image, size, usage)?;
    if image.texture().sample_count() > 1 {
        Err(EffectError::Multisampled(name))
    } else if !image.format().has_color_aspect() {
        Err(EffectError::Format(name, image.format()))
    } else {
        Ok(())
    }
}

fn check(name: &'static str, image: Image, size: [u32; 2], usage: TextureUsages) -> Result<(), EffectError> {
    let format = image.format();
    let is_float = matches!(format.sample_type(None, None), Some(TextureSampleType::Float { .. }));
    if image.size() != size {
        Err(EffectError::Size(name, image.size(), size))
    } else if !image.texture().usage().contains(usage) {
        Err(EffectError::Usage(name, usage))
    } else if !is_float && !format.has_depth_aspect() {
        Err(EffectError::Format(name, format))
    } else {
        Ok(())
    }
}
