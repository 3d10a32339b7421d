//! Drawing the built-in scene, with or without a style.

use scumble_model::{Controls, Frame, Pixels, Style};
use scumble_shaders::Shader;
use wgpu::{BindingResource, BufferUsages, Texture, TextureFormat};

use super::{Gpu, GpuError};
use crate::{CnnEffect, textures};

const SOURCE: &str = concat!(include_str!("../scene/march.wgsl"), include_str!("../scene/builtin.wgsl"));
const SAMPLES: f32 = 4.0;

/// Draws frames of the built-in scene at one size.
#[derive(Debug)]
pub struct Renderer {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    settings: wgpu::Buffer,
    colour: Texture,
    depth: Texture,
    styled: Option<(CnnEffect, Texture)>,
}

impl Renderer {
    /// Compiles the scene, and the style if there is one.
    pub fn new(gpu: &Gpu, size: [usize; 2], style: Option<(&Style, Controls)>) -> Result<Self, GpuError> {
        let picture = || gpu.texture(size, TextureFormat::Rgba8Unorm);
        let styled = style.map(|(style, controls)| {
            let effect = CnnEffect::new(gpu.device(), style, TextureFormat::Rgba8Unorm);
            effect.set_controls(gpu.queue(), controls);
            picture().map(|target| (effect, target))
        });
        let shader = Shader::compose("scene", SOURCE).expect("the scene includes only built-in snippets");
        Ok(Self {
            colour: picture()?,
            depth: gpu.texture(size, TextureFormat::R32Float)?,
            styled: styled.transpose()?,
            pipeline: gpu.compute_pipeline(&shader.into_text()),
            settings: gpu.buffer(16, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            gpu: gpu.clone(),
        })
    }

    /// The frame at a time in seconds. Without a style it comes with its depth.
    pub fn draw(&mut self, time: f32) -> Result<Frame, GpuError> {
        let (gpu, [width, height]) = (&self.gpu, textures::size(&self.colour));
        gpu.queue().write_buffer(&self.settings, 0, bytemuck::bytes_of(&[time, SAMPLES, 0.0, 0.0]));
        let [colour, depth] = [&self.colour, &self.depth].map(|texture| textures::layer(texture, 0));
        let resources = [
            BindingResource::TextureView(&colour),
            BindingResource::TextureView(&depth),
            self.settings.as_entire_binding(),
        ];
        let bindings = textures::bind(gpu.device(), &self.pipeline.get_bind_group_layout(0), (0..).zip(resources));
        let mut encoder = gpu.encoder();
        {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(width.div_ceil(8), height.div_ceil(8), 1);
        }
        let (pixels, depth) = match &mut self.styled {
            Some((effect, target)) => {
                effect.encode(&mut encoder, &self.colour, Some(&self.depth), target)?;
                (gpu.download(encoder, target)?, None)
            }
            None => (gpu.download(encoder, &self.colour)?, Some(gpu.download(gpu.encoder(), &self.depth)?)),
        };
        Ok(Frame { width: width as usize, height: height as usize, pixels: Pixels::Eight(pixels), depth })
    }
}
