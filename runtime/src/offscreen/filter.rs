//! Applying a style to pictures in memory.

use scumble_model::{Controls, Frame, Pixels, Place, Sample, Style};
use wgpu::TextureFormat;

use super::{Gpu, GpuError};
use crate::{CnnEffect, EffectOptions, Path, effect};

/// What one tile may take on the device, at the worst.
const TILE_BYTES: usize = 768 << 20;

/// A style, ready to be applied to pictures of any size.
#[derive(Debug)]
pub struct Filter {
    gpu: Gpu,
    effect: CnnEffect,
    radius: usize,
    /// The largest tile.
    limit: [usize; 2],
}

impl Filter {
    /// Compiles a style.
    pub fn new(gpu: &Gpu, style: &Style, path: Path) -> Self {
        let options = EffectOptions { path, encoded_floats: true };
        let effect = CnnEffect::with_options(gpu.device(), style, TextureFormat::Rgba8Unorm, options);
        let (network, side) = (style.network(), gpu.device().limits().max_texture_dimension_2d as usize);
        // Two sets of hidden layers, and a 16-bit picture as floats on its way in and out.
        let bytes_per_pixel = 8 * network.widest() + 104;
        let across = side.min(4096);
        let limit = [across, (TILE_BYTES / bytes_per_pixel / across).min(side)];
        Self { gpu: gpu.clone(), effect, radius: network.radius(), limit }
    }

    /// Applies the style to a picture in place, in tiles if it is large.
    pub fn apply(&mut self, frame: &mut Frame, controls: Controls) -> Result<(), GpuError> {
        self.effect.set_controls(self.gpu.queue(), controls);
        frame.filter_in_tiles(self.limit, self.radius, |tile, place| self.filter(tile, place))
    }

    fn filter(&mut self, frame: &Frame, place: Place) -> Result<Pixels, GpuError> {
        let gpu = &self.gpu;
        let filled =
            |format, bytes: &[u8]| gpu.texture(frame.size(), format).inspect(|texture| gpu.upload(texture, bytes));
        let colour = match &frame.pixels {
            Pixels::Eight(pixels) => filled(TextureFormat::Rgba8Unorm, pixels.as_flattened())?,
            Pixels::Sixteen(pixels) => {
                let floats: Vec<f32> = pixels.as_flattened().iter().map(|sample| sample.to_unit()).collect();
                filled(TextureFormat::Rgba32Float, bytemuck::cast_slice(&floats))?
            }
        };
        let depth = frame.depth.as_ref().map(|depth| filled(TextureFormat::R32Float, bytemuck::cast_slice(depth)));
        let (depth, target) = (depth.transpose()?, gpu.texture(frame.size(), colour.format())?);
        let mut encoder = gpu.encoder();
        let textures = effect::Frame { place: Some(place), ..effect::Frame::new(&colour, depth.as_ref(), &target) };
        self.effect.record(&mut encoder, textures, None)?;
        Ok(match frame.pixels {
            Pixels::Eight(_) => Pixels::Eight(gpu.download(encoder, &target)?),
            Pixels::Sixteen(_) => frame.pixels.alike(gpu.download(encoder, &target)?.into_iter()),
        })
    }
}
