//! From the scene's depth buffer to the depth that looks read: that of each pixel's nearest sample.
//!
//! On OpenGL, wgpu can't make a multisampled texture that shaders read. There the scene's depth is drawn again into a
//! plain buffer, once shifted by each sample's offset, and the depth test keeps the nearest.

use std::{mem::offset_of, sync::OnceLock};

use glam::Vec2;
use wgpu::{BindingResource, Buffer, BufferUsages, ComputePipeline, Device};

use super::{
    SAMPLES_PER_PIXEL,
    calls::Part,
    encoder::{Attachments, DepthTarget, FrameEncoder},
    geometry::Geometry,
    targets::Targets,
    uniform::{Shift, ViewUniform},
};
use crate::{offscreen::Gpu, textures};

/// Reversed-Z.
pub(super) const FARTHEST: f32 = 0.0;

/// The standard pattern, in pixels to the right of and below a pixel's centre.
const SAMPLE_OFFSETS: [Vec2; SAMPLES_PER_PIXEL as usize] =
    [Vec2::new(-0.125, -0.375), Vec2::new(0.375, -0.125), Vec2::new(-0.375, 0.125), Vec2::new(0.125, 0.375)];

/// Whether a device has to draw the scene's depth again.
pub(super) fn is_redrawn(device: &Device) -> bool {
    device.adapter_info().backend == wgpu::Backend::Gl
}

#[derive(Debug)]
pub(super) struct DepthResolver {
    capped: ComputePipeline,
    uncapped: OnceLock<ComputePipeline>,
}

fn create_pipeline(gpu: &Gpu, most: f32) -> ComputePipeline {
    let nearest = if is_redrawn(gpu.device()) {
        include_str!("wgsl/depth_redrawn.wgsl")
    } else {
        include_str!("wgsl/depth_samples.wgsl")
    };
    let most = format!("const MOST = {most:?};\n");
    gpu.compute_pipeline(&[include_str!("wgsl/view.wgsl"), nearest, &most, include_str!("wgsl/depth.wgsl")].concat())
}

impl DepthResolver {
    pub fn new(gpu: &Gpu) -> Self {
        Self { capped: create_pipeline(gpu, 1.0), uncapped: OnceLock::new() }
    }

    /// Fills [`Targets::depth`] and any uncapped depth, once the scene is drawn.
    pub fn record(&self, gpu: &Gpu, encoder: &mut FrameEncoder, view: &Buffer, geometry: &Geometry, targets: &Targets) {
        if let Some(redrawn) = &targets.redrawn_depth {
            let shifts = gpu.filled(&sample_shifts(targets.size()), BufferUsages::COPY_SRC);
            let parts = geometry.depth_calls(gpu);
            for sample in 0..SAMPLE_OFFSETS.len() {
                let shift_bytes = size_of::<Shift>() as u64;
                let field = offset_of!(ViewUniform, shift) as u64;
                encoder.commands().copy_buffer_to_buffer(
                    &shifts,
                    sample as u64 * shift_bytes,
                    view,
                    field,
                    shift_bytes,
                );
                let depth = DepthTarget { view: redrawn, clear_to: (sample == 0).then_some(FARTHEST) };
                let name = format!("depth sample {}", sample + 1);
                encoder.render(&name, Attachments { colour: None, depth: Some(depth) }, &parts, Part::draw);
            }
        }
        let mut resolve = |name, pipeline, depth| {
            let resolved = textures::layer(depth, 0);
            let bindings = [
                view.as_entire_binding(),
                BindingResource::TextureView(targets.redrawn_depth.as_ref().unwrap_or(&targets.depth_samples)),
                BindingResource::TextureView(&resolved),
            ];
            encoder.dispatch(name, pipeline, bindings, depth);
        };
        resolve("depth resolve", &self.capped, &targets.depth);
        if let Some(depth) = &targets.uncapped_depth {
            resolve("uncapped depth", self.uncapped.get_or_init(|| create_pipeline(gpu, 1e30)), depth);
        }
    }
}

/// What brings each sample to its pixel's centre.
fn sample_shifts([width, height]: [usize; 2]) -> [Shift; SAMPLE_OFFSETS.len()] {
    // In clip space, y runs up.
    let pixel = Vec2::new(2.0 / width as f32, -2.0 / height as f32);
    SAMPLE_OFFSETS.map(|offset| Shift { in_clip_space: -offset * pixel, in_pixels: -offset })
}
