//! Applying a style to pictures in memory.

use scumble_model::{Controls, Frame, Pixels, Style};
use scumble_pictures::{Halo, Place, Sample};
use wgpu::{Texture, TextureFormat};

use super::{Gpu, GpuError};
use crate::{CnnEffect, EffectOptions, Path, effect};

/// What one tile may take on the device, at the worst.
const TILE_BYTES: usize = 768 << 20;

/// A style, ready to be applied to pictures of any size.
#[derive(Debug)]
pub struct Filter {
    gpu: Gpu,
    effect: CnnEffect,
    halo: Halo,
    /// The largest tile.
    limit: [usize; 2],
}

impl Filter {
    /// Compiles a style.
    pub fn new(gpu: &Gpu, style: &Style, path: Path) -> Self {
        let options = EffectOptions { path, encoded_floats: true };
        let effect = CnnEffect::with_options(gpu.device(), style, TextureFormat::Rgba8Unorm, options);
        let plan = style.network().plan();
        let side = gpu.device().limits().max_texture_dimension_2d as usize;
        // Two sets of hidden layers, and a 16-bit picture as floats on its way in and out.
        let bytes_per_pixel = 2 * 16 * plan.most_groups() + 104;
        let across = side.min(4096);
        let halo = plan.halo();
        let down = side.min((TILE_BYTES / bytes_per_pixel / across).max(3 * halo.radius + 2 * halo.alignment));
        Self { gpu: gpu.clone(), effect, halo, limit: [across, down] }
    }

    /// Applies the style to a picture in place, in tiles if it is large.
    pub fn apply(&mut self, frame: &mut Frame, controls: Controls) -> Result<(), GpuError> {
        self.effect.set_controls(self.gpu.queue(), controls);
        frame.filter_in_tiles(self.limit, self.halo, |tile, place| self.filter(tile, place))
    }

    fn filter(&mut self, frame: &Frame, place: Place) -> Result<Pixels, GpuError> {
        let colour = match &frame.pixels {
            Pixels::Eight(pixels) => self.upload(frame, TextureFormat::Rgba8Unorm, pixels.as_flattened())?,
            Pixels::Sixteen(pixels) => {
                let floats: Vec<f32> = pixels.as_flattened().iter().map(|sample| sample.to_unit()).collect();
                self.upload(frame, TextureFormat::Rgba32Float, bytemuck::cast_slice(&floats))?
            }
        };
        let depth = match &frame.depth {
            Some(depth) => Some(self.upload(frame, TextureFormat::R32Float, bytemuck::cast_slice(depth))?),
            None => None,
        };
        let target = self.gpu.texture(frame.size(), colour.format())?;
        let mut encoder = self.gpu.encoder();
        let textures = effect::Frame { place: Some(place), ..effect::Frame::new(&colour, depth.as_ref(), &target) };
        self.effect.record(&mut encoder, textures, None)?;
        Ok(match frame.pixels {
            Pixels::Eight(_) => Pixels::Eight(self.gpu.download(encoder, &target)?),
            Pixels::Sixteen(_) => frame.pixels.alike(self.gpu.download(encoder, &target)?.into_iter()),
        })
    }

    /// A texture of a frame's size that holds these bytes.
    fn upload(&self, frame: &Frame, format: TextureFormat, bytes: &[u8]) -> Result<Texture, GpuError> {
        let texture = self.gpu.texture(frame.size(), format)?;
        self.gpu.upload(&texture, bytes);
        Ok(texture)
    }
}
