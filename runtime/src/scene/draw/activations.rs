//! A picture of a style's hidden layer, with a tile for each channel.

use std::sync::Arc;

use scumble_model::{Controls, Style};
use wgpu::{BindingResource, BufferUsages, ComputePipeline, Texture};

use super::{COLOUR_FORMAT, encoder::FrameEncoder};
use crate::{
    CnnEffect, EffectOptions, Path, effect,
    offscreen::{Gpu, GpuError},
    textures,
};

#[derive(Debug)]
pub(super) struct ActivationViewer {
    style: Arc<Style>,
    /// It runs a pass for each layer, since a fused shader keeps no activations.
    effect: CnnEffect,
    tiling: ComputePipeline,
    /// The last picture, which is drawn over if its size is still right.
    picture: Option<Texture>,
}

impl ActivationViewer {
    pub fn new(gpu: &Gpu, style: &Arc<Style>) -> Self {
        let path = if gpu.is_software() { Path::Fragment } else { Path::PingPong };
        let options = EffectOptions { path, ..Default::default() };
        Self {
            style: style.clone(),
            effect: CnnEffect::with_options(gpu.device(), style, COLOUR_FORMAT, options),
            tiling: gpu.compute_pipeline(include_str!("wgsl/activations.wgsl")),
            picture: None,
        }
    }

    pub fn shows(&self, style: &Arc<Style>) -> bool {
        self.style == *style
    }

    /// Runs the style as far as `layer`, which is not its last. The picture is as large as `colour`.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        colour: &Texture,
        depth: &Texture,
        guide: Option<&Texture>,
        controls: Controls,
        layer: usize,
    ) -> Result<Texture, GpuError> {
        let picture = match &self.picture {
            Some(picture) if picture.size() == colour.size() => picture.clone(),
            _ => gpu.texture([colour.width() as usize, colour.height() as usize], COLOUR_FORMAT)?,
        };
        self.picture = Some(picture.clone());

        let mut encoder = FrameEncoder::new(gpu, None);
        let mut frame = effect::Frame::new(colour, Some(depth), &picture);
        frame.guide = guide.map(effect::Image::Texture);
        frame.last_layer = Some(layer);
        let mut unscaled = Controls::new(controls.strength, controls.depth_scale);
        unscaled.marks_seed = controls.marks_seed;
        self.effect.set_controls(gpu.queue(), unscaled);
        encoder.effect("hidden layers", &mut self.effect, frame)?;

        let (activations, channel_count) = self.effect.activations(layer);
        let channel_count = gpu.filled(&[channel_count as u32], BufferUsages::UNIFORM);
        let picture_view = textures::layer(&picture, 0);
        let bindings = [
            BindingResource::TextureView(activations),
            BindingResource::TextureView(&picture_view),
            channel_count.as_entire_binding(),
        ];
        encoder.dispatch("tiles", &self.tiling, bindings, &picture);
        gpu.queue().submit([encoder.into_commands().finish()]);
        Ok(picture)
    }
}
