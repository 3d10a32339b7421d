//! Getting the last compute pass's picture into a target, whatever its format and usage.

use std::sync::OnceLock;

use scumble_shaders::wgpu::{StorageFormat, blit};
use wgpu::{
    BindGroupLayout, BindingResource, Device, Features, RenderPipeline, ShaderStages, TextureFormat, TextureUsages,
    TextureView, TextureViewDimension::D2,
};

use super::{
    frame::Image,
    pipelines::{Module, sampled},
    recorder::Recorder,
    variant::texture_format,
};
use crate::textures;

/// From the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Delivery {
    /// The last pass writes the target itself.
    Direct,
    /// It writes a texture with the same bytes, which is copied.
    Copy,
    /// It writes a texture that a draw converts.
    Blit,
}

impl Delivery {
    /// The best for a target, from a compute pass that writes this format.
    pub fn to(target: Image, written: StorageFormat) -> Self {
        let written = texture_format(written);
        let texture = target.texture();
        let has_same_bytes = target.format().remove_srgb_suffix() == written;
        // Such a target can be reached by other means than the view that was given.
        let is_known = target.mip_level().is_some();
        if texture.usage().contains(TextureUsages::STORAGE_BINDING)
            && (target.format() == written || (has_same_bytes && is_known))
        {
            Self::Direct
        } else if texture.usage().contains(TextureUsages::COPY_DST) && has_same_bytes && is_known {
            Self::Copy
        } else {
            Self::Blit
        }
    }

    /// What it needs of the target.
    pub fn usage(self) -> TextureUsages {
        match self {
            Self::Direct => TextureUsages::STORAGE_BINDING,
            Self::Copy => TextureUsages::COPY_DST,
            Self::Blit => TextureUsages::RENDER_ATTACHMENT,
        }
    }
}

/// The format that the last compute pass writes for a target. It holds what the target stores, so for an sRGB target it
/// is encoded.
pub(super) fn written_for(device: &Device, target: TextureFormat) -> StorageFormat {
    match target.remove_srgb_suffix() {
        TextureFormat::Bgra8Unorm if device.features().contains(Features::BGRA8UNORM_STORAGE) => {
            StorageFormat::Bgra8Unorm
        }
        TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm => StorageFormat::Rgba8Unorm,
        TextureFormat::Rgba32Float => StorageFormat::Rgba32Float,
        _ => StorageFormat::Rgba16Float,
    }
}

/// The draw into targets of one format, which is compiled when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Blit(OnceLock<(BindGroupLayout, RenderPipeline)>);

impl Blit {
    pub fn record(&self, device: &Device, recorder: &mut Recorder, finished: &TextureView, target: Image) {
        let (layout, pipeline) = self.0.get_or_init(|| {
            let overrides = [("cnn_blit_decodes", target.format().is_srgb().into())];
            let module = Module::new(device, &blit(), ShaderStages::FRAGMENT, [(0, sampled(D2, false))], &overrides);
            let pipeline = module.fullscreen("cnn_blit", target.format(), 1);
            (module.bindings, pipeline)
        });
        let bindings = textures::bind(device, layout, [(0, BindingResource::TextureView(finished))]);
        recorder.draw(pipeline, &bindings, &[target.view()]);
    }
}
