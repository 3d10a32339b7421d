//! Beginning passes, with timestamps round each if they are wanted.

use wgpu::{BindingResource, CommandEncoder, ComputePipeline, QuerySet, RenderPass, Texture, TextureView};

use crate::{
    CnnEffect, effect,
    offscreen::{Gpu, GpuError},
    textures,
};

/// WebGPU's most. One style takes up to 1,026, and what doesn't fit goes untimed.
pub(super) const QUERIES: u32 = 4096;
const MOST_AT_ONCE: u32 = 1026;

/// One frame's commands.
pub(super) struct Passes<'a> {
    gpu: &'a Gpu,
    encoder: CommandEncoder,
    queries: Option<&'a QuerySet>,
    /// Each name, with its last timestamp. Its first follows the one before's last.
    ends: Vec<(String, u32)>,
}

impl<'a> Passes<'a> {
    pub fn new(gpu: &'a Gpu, queries: Option<&'a QuerySet>) -> Self {
        Self { gpu, encoder: gpu.encoder(), queries, ends: Vec::new() }
    }

    fn used(&self) -> u32 {
        self.ends.last().map_or(0, |(_, last)| last + 1)
    }

    fn free(&self) -> Option<(&'a QuerySet, u32)> {
        self.queries.zip(Some(self.used())).filter(|(_, used)| used + MOST_AT_ONCE <= QUERIES)
    }

    fn stamps(&mut self, name: &str) -> Option<(&'a QuerySet, Option<u32>, Option<u32>)> {
        let (set, first) = self.free()?;
        self.ends.push((name.into(), first + 1));
        Some((set, Some(first), Some(first + 1)))
    }

    /// `colour` is drawn into and perhaps resolved. `depth` starts at the given value.
    pub fn render(
        &mut self,
        name: &str,
        colour: Option<(&TextureView, Option<&TextureView>)>,
        depth: Option<(&TextureView, f32)>,
    ) -> RenderPass<'_> {
        let timestamp_writes =
            self.stamps(name).map(|(query_set, beginning_of_pass_write_index, end_of_pass_write_index)| {
                wgpu::RenderPassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index }
            });
        let colour = colour.map(|(view, resolve_target)| {
            let store = if resolve_target.is_some() { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
            let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store };
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
        });
        let depth_stencil_attachment = depth.map(|(view, start)| {
            let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(start), store: wgpu::StoreOp::Store });
            wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
        });
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: colour.as_slice(),
            depth_stencil_attachment,
            timestamp_writes,
            ..Default::default()
        })
    }

    /// Runs a shader whose workgroups are 16×8 over a texture.
    pub fn compute(&mut self, name: &str, pipeline: &ComputePipeline, resources: [BindingResource; 3], over: &Texture) {
        let timestamp_writes =
            self.stamps(name).map(|(query_set, beginning_of_pass_write_index, end_of_pass_write_index)| {
                wgpu::ComputePassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index }
            });
        let bindings = textures::bind(self.gpu.device(), &pipeline.get_bind_group_layout(0), (0..).zip(resources));
        let mut pass = self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(over.width().div_ceil(16), over.height().div_ceil(8), 1);
    }

    pub fn effect(&mut self, name: &str, effect: &mut CnnEffect, frame: effect::Frame) -> Result<(), GpuError> {
        let free = self.free();
        let passes = effect.record(&mut self.encoder, frame, free)?;
        self.ends.extend(free.map(|(_, first)| (name.into(), first + 2 * passes - 1)));
        Ok(())
    }

    /// Submits them. If they are timed, it waits and gives the microseconds of each.
    pub fn submit(self) -> Result<Vec<(String, f64)>, GpuError> {
        let (used, Self { gpu, encoder, queries, ends }) = (self.used(), self);
        let Some(queries) = queries else {
            gpu.queue().submit([encoder.finish()]);
            return Ok(Vec::new());
        };
        let (stamps, mut first) = (gpu.timestamps(encoder, queries, used)?, 0);
        let time = |(name, last): (String, u32)| {
            let ticks = stamps[last as usize].saturating_sub(stamps[std::mem::replace(&mut first, last as usize + 1)]);
            (name, ticks as f64 * f64::from(gpu.queue().get_timestamp_period()) / 1000.0)
        };
        Ok(ends.into_iter().map(time).collect())
    }
}
