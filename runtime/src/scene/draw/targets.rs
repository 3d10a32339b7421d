//! The textures that a frame is drawn into.

use wgpu::{Texture, TextureFormat, TextureUsages, TextureView};

use super::{COLOUR_FORMAT, DEPTH_FORMAT, SAMPLES_PER_PIXEL, depth};
use crate::{
    offscreen::{Gpu, GpuError},
    textures,
};

/// All are of one size.
#[derive(Debug)]
pub(super) struct Targets {
    pub colour_samples: TextureView,
    pub depth_samples: TextureView,
    /// A plain depth buffer, where depth is [redrawn](depth::is_redrawn).
    pub redrawn_depth: Option<TextureView>,
    /// near/z of each pixel's nearest sample, times the scene's depth scale, up to 1.
    pub depth: Texture,
    /// The same without that limit, only for a scene whose screen graphs work out places.
    pub uncapped_depth: Option<Texture>,
    /// Only for a scene that draws them.
    pub normals: Option<Normals>,
    /// The scene, and what each pass of its chain makes of it.
    pub stages: Vec<Texture>,
}

/// With one sample a pixel, as engines have them.
#[derive(Debug)]
pub(super) struct Normals {
    /// In the camera's space, halved and raised by 0.5. The sky is black.
    pub picture: Texture,
    pub depth: TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [usize; 2]) -> Result<Self, GpuError> {
        let extent = gpu.extent(size)?;
        let multisampled = |format, usage| {
            let mut descriptor = textures::describe(extent, format, usage);
            descriptor.sample_count = SAMPLES_PER_PIXEL;
            textures::layer(&gpu.device().create_texture(&descriptor), 0)
        };
        let readable = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let is_redrawn = depth::is_redrawn(gpu.device());
        let plain_depth = || textures::layer(&textures::create(gpu.device(), extent, DEPTH_FORMAT, readable), 0);
        Ok(Self {
            colour_samples: multisampled(COLOUR_FORMAT, TextureUsages::RENDER_ATTACHMENT),
            depth_samples: multisampled(
                DEPTH_FORMAT,
                if is_redrawn { TextureUsages::RENDER_ATTACHMENT } else { readable },
            ),
            redrawn_depth: is_redrawn.then(plain_depth),
            depth: gpu.texture(size, TextureFormat::R32Float)?,
            uncapped_depth: None,
            normals: None,
            stages: vec![gpu.texture(size, COLOUR_FORMAT)?],
        })
    }

    pub fn size(&self) -> [usize; 2] {
        [self.depth.width() as usize, self.depth.height() as usize]
    }

    pub fn set_has_normals(&mut self, gpu: &Gpu, has_normals: bool) -> Result<(), GpuError> {
        self.normals.take_if(|_| !has_normals);
        if has_normals && self.normals.is_none() {
            let usage = TextureUsages::RENDER_ATTACHMENT;
            let depth =
                textures::layer(&textures::create(gpu.device(), gpu.extent(self.size())?, DEPTH_FORMAT, usage), 0);
            self.normals = Some(Normals { picture: gpu.texture(self.size(), COLOUR_FORMAT)?, depth });
        }
        Ok(())
    }

    pub fn set_has_uncapped_depth(&mut self, gpu: &Gpu, is_wanted: bool) -> Result<(), GpuError> {
        if is_wanted != self.uncapped_depth.is_some() {
            self.uncapped_depth = is_wanted.then(|| gpu.texture(self.size(), TextureFormat::R32Float)).transpose()?;
        }
        Ok(())
    }

    /// The stages that stay keep their textures.
    pub fn set_stage_count(&mut self, gpu: &Gpu, count: usize) -> Result<(), GpuError> {
        self.stages.truncate(count);
        while self.stages.len() < count {
            self.stages.push(gpu.texture(self.size(), COLOUR_FORMAT)?);
        }
        Ok(())
    }
}
