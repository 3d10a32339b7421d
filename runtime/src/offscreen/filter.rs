//! Applying a style to pictures in memory.

use scumble_model::{
    Controls, Extras, Frame, Guided, Pixels, Style,
    plan::surround::{Grid, Scaling},
};
use scumble_pictures::{Halo, Place};
use wgpu::TextureFormat;

use super::{Gpu, GpuError};
use crate::{
    CnnEffect, EffectOptions, Path,
    effect::{self, Image},
};

/// What one tile may take on the device, at the worst.
const TILE_BYTES: usize = 768 << 20;

/// With a scale, an offset, a mask or a fade, a picture is not cut up. It may then be as large as so many tiles.
const TILES_AT_ONCE: usize = 4;

/// A style, ready to be applied to pictures of any size.
#[derive(Debug)]
pub struct Filter {
    gpu: Gpu,
    style: Style,
    effect: CnnEffect,
    halo: Halo,
    /// The largest tile.
    limit: [usize; 2],
}

impl Filter {
    /// Compiles a style.
    pub fn new(gpu: &Gpu, style: &Style, path: Path) -> Self {
        let options = EffectOptions { path, encoded_floats: true, hdr: false };
        let effect = CnnEffect::with_options(gpu.device(), style, TextureFormat::Rgba8Unorm, options);
        let plan = style.network().plan();
        let side = gpu.device().limits().max_texture_dimension_2d as usize;
        // Two sets of hidden layers, and a 16-bit picture as floats on its way in and out, with any guide.
        let bytes_per_pixel = 2 * 16 * plan.most_groups() + if style.uses_guide() { 136 } else { 104 };
        let across = side.min(4096);
        let halo = plan.halo();
        let down = side.min((TILE_BYTES / bytes_per_pixel / across).max(3 * halo.radius + 2 * halo.alignment));
        Self { gpu: gpu.clone(), style: style.clone(), effect, halo, limit: [across, down] }
    }

    /// Applies the style to a picture in place, in tiles if it is large.
    pub fn apply(&mut self, frame: &mut Frame, controls: Controls) -> Result<(), GpuError> {
        self.apply_with(frame, controls, Extras::default())
    }

    /// The same as [`Filter::apply`], with a guide, a mask or another picture under the look. With either of the last
    /// two, a scale or an offset, a picture that is too large for the device is left to the CPU.
    pub fn apply_with(&mut self, frame: &mut Frame, controls: Controls, extras: Extras) -> Result<(), GpuError> {
        self.effect.set_controls(self.gpu.queue(), controls);
        let guide = extras.guide_for(frame);
        let guide = guide.as_deref();
        let grid = Grid::new(Scaling::of(self.style.network().plan()), controls, frame.size());
        if grid.is_none() && !extras.changes_blend() {
            return frame.filter_in_tiles(self.limit, self.halo, |tile, place| {
                let guide = guide.map(|guide| guide.under(tile, place));
                self.filter(Guided { frame: tile, guide: guide.as_deref() }, place, extras)
            });
        }
        let mut sizes =
            Vec::from_iter([Some(&*frame), extras.mask, extras.under].into_iter().flatten().map(Frame::size));
        sizes.extend(grid.map(|grid| grid.size.map(|side| side * grid.phases)));
        let most_pixels = TILES_AT_ONCE * self.limit[0] * self.limit[1];
        if sizes.into_iter().all(|size| self.gpu.extent(size).is_ok() && size[0] * size[1] <= most_pixels) {
            frame.pixels = self.filter(Guided { frame, guide }, frame.whole(), extras)?;
        } else {
            scumble_cpu::apply_with(&self.style, frame, controls, extras);
        }
        Ok(())
    }

    fn filter(&mut self, picture: Guided, place: Place, extras: Extras) -> Result<Pixels, GpuError> {
        let frame = picture.frame;
        let colour = self.gpu.texture_of(frame)?;
        let guide = picture.guide.map(|guide| self.gpu.texture_of(guide)).transpose()?;
        let mask = extras.mask.map(|mask| self.gpu.texture_of(mask)).transpose()?;
        let under = extras.under.map(|under| self.gpu.texture_of(under)).transpose()?;
        let upload_depth = |depth: &Vec<f32>| self.gpu.filled_texture(frame.size(), TextureFormat::R32Float, depth);
        let depth = frame.depth.as_ref().map(upload_depth).transpose()?;
        let target = self.gpu.texture(frame.size(), colour.format())?;
        let mut encoder = self.gpu.encoder();
        let textures = effect::Frame {
            place: Some(place),
            guide: guide.as_ref().map(Image::Texture),
            mask: mask.as_ref().map(Image::Texture),
            under: under.as_ref().map(Image::Texture),
            ..effect::Frame::new(&colour, depth.as_ref(), &target)
        };
        self.effect.record(&mut encoder, textures, None)?;
        Ok(match frame.pixels {
            Pixels::Eight(_) => Pixels::Eight(self.gpu.download(encoder, &target)?),
            Pixels::Sixteen(_) => frame.pixels.alike(self.gpu.download(encoder, &target)?.into_iter()),
        })
    }
}
