//! Checking a frame's textures, and what about them changes the shaders.

use wgpu::{Texture, TextureFormat, TextureSampleType, TextureUsages};

use super::{EffectError, EffectOptions, Frame, Path};
use crate::textures;

/// Everything about a frame that is compiled into its pipelines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variant {
    pub colour: Values,
    pub multisampled_depth: bool,
    pub target: TextureFormat,
    /// Whether the last compute pass can write the target itself.
    pub is_storage: bool,
    /// For a tile, the picture's pixels beyond its left, top, right and bottom.
    pub beyond: [usize; 4],
}

/// What a shader reads from a texture, or must write to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Values {
    pub is_float: bool,
    pub is_linear: bool,
}

impl Values {
    pub fn of(format: TextureFormat, options: EffectOptions) -> Self {
        use TextureFormat::*;
        let is_float = matches!(
            format,
            Rgba16Float | Rgba32Float | Rg11b10Ufloat | Rgb9e5Ufloat | R16Float | R32Float | Rg16Float | Rg32Float
        );
        Self { is_float, is_linear: format.is_srgb() || (is_float && !options.encoded_floats) }
    }
}

/// The WGSL name of a format that every compute shader can write.
pub(super) fn storage_name(format: TextureFormat) -> Option<&'static str> {
    match format {
        TextureFormat::Rgba8Unorm => Some("rgba8unorm"),
        TextureFormat::Rgba16Float => Some("rgba16float"),
        TextureFormat::Rgba32Float => Some("rgba32float"),
        _ => None,
    }
}

impl Variant {
    /// The likeliest for a target of this format.
    pub fn expected(target: TextureFormat, options: EffectOptions) -> Self {
        let is_storage = options.path != Path::Fragment && storage_name(target).is_some();
        Self { colour: Values::of(target, options), multisampled_depth: false, target, is_storage, beyond: [0; 4] }
    }

    pub fn of(Frame { colour, depth, target, place, .. }: Frame, options: EffectOptions) -> Result<Self, EffectError> {
        if target == colour || Some(target) == depth {
            return Err(EffectError::InPlace);
        }
        let mut variant = Self::expected(target.format(), options);
        variant.colour = Values::of(colour.format(), options);
        variant.is_storage &= target.usage().contains(TextureUsages::STORAGE_BINDING);
        let size = textures::size(colour);
        let written =
            if variant.is_storage { TextureUsages::STORAGE_BINDING } else { TextureUsages::RENDER_ATTACHMENT };
        for (name, texture, usage) in [("colour", colour, TextureUsages::TEXTURE_BINDING), ("target", target, written)]
        {
            check(name, texture, size, usage)?;
            if texture.sample_count() > 1 {
                return Err(EffectError::Multisampled(name));
            }
            if !texture.format().has_color_aspect() {
                return Err(EffectError::Format(name, texture.format()));
            }
        }
        if let Some(depth) = depth {
            check("depth", depth, size, TextureUsages::TEXTURE_BINDING)?;
            variant.multisampled_depth = depth.sample_count() > 1;
        }
        if let Some(place) = place {
            let after = |axis: usize| place.picture[axis] - place.origin[axis] - size[axis] as usize;
            variant.beyond = [place.origin[0], place.origin[1], after(0), after(1)];
        }
        Ok(variant)
    }
}

fn check(name: &'static str, texture: &Texture, size: [u32; 2], usage: TextureUsages) -> Result<(), EffectError> {
    let format = texture.format();
    let is_float = matches!(format.sample_type(None, None), Some(TextureSampleType::Float { .. }));
    if textures::size(texture) != size {
        Err(EffectError::Size(name, textures::size(texture), size))
    } else if !texture.usage().contains(usage) {
        Err(EffectError::Usage(name, usage))
    } else if !is_float && !format.has_depth_aspect() {
        Err(EffectError::Format(name, format))
    } else {
        Ok(())
    }
}
