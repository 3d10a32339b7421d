//! Recording a frame's passes, with timestamps round each if they are wanted.

use wgpu::{
    BindingResource, CommandEncoder, ComputePipeline, Device, LoadOp, Operations, RenderPass, StoreOp, Texture,
    TextureView,
};

use super::timing::{FreeQueries, Timer};
use crate::{
    CnnEffect, effect,
    offscreen::{Gpu, GpuError},
    textures,
};

/// The workgroup of `depth.wgsl` and `activations.wgsl`.
const WORKGROUP_WIDTH: u32 = 16;
const WORKGROUP_HEIGHT: u32 = 8;

/// It is cleared to black.
pub(super) struct ColourTarget<'a> {
    pub view: &'a TextureView,
    /// Where a multisampled view's pixels go. The samples are then thrown away.
    pub resolve_into: Option<&'a TextureView>,
}

pub(super) struct DepthTarget<'a> {
    pub view: &'a TextureView,
    /// What it is cleared to.
    pub farthest: f32,
}

/// One frame's commands. Each pass has a name, which its time is reported under.
pub(super) struct FrameEncoder<'a> {
    device: Device,
    commands: CommandEncoder,
    timer: Option<&'a mut Timer>,
}

impl<'a> FrameEncoder<'a> {
    pub fn new(gpu: &Gpu, timer: Option<&'a mut Timer>) -> Self {
        Self { device: gpu.device().clone(), commands: gpu.encoder(), timer }
    }

    pub fn into_commands(self) -> CommandEncoder {
        self.commands
    }

    pub fn render_pass(
        &mut self,
        name: &str,
        colour: Option<ColourTarget>,
        depth: Option<DepthTarget>,
    ) -> RenderPass<'_> {
        let queries = self.claim_two_queries(name);
        let timestamp_writes = queries.as_ref().map(|queries| wgpu::RenderPassTimestampWrites {
            query_set: &queries.set,
            beginning_of_pass_write_index: Some(queries.first),
            end_of_pass_write_index: Some(queries.first + 1),
        });
        let mut color_attachments = Vec::new();
        if let Some(colour) = colour {
            let store = if colour.resolve_into.is_some() { StoreOp::Discard } else { StoreOp::Store };
            color_attachments.push(Some(wgpu::RenderPassColorAttachment {
                view: colour.view,
                depth_slice: None,
                resolve_target: colour.resolve_into,
                ops: Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store },
            }));
        }
        let depth_stencil_attachment = depth.map(|depth| wgpu::RenderPassDepthStencilAttachment {
            view: depth.view,
            depth_ops: Some(Operations { load: LoadOp::Clear(depth.farthest), store: StoreOp::Store }),
            stencil_ops: None,
        });
        self.commands.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &color_attachments,
            depth_stencil_attachment,
            timestamp_writes,
            ..Default::default()
        })
    }

    /// Runs a compute shader once for each pixel of `over`. `bindings` are numbered from 0.
    pub fn dispatch(&mut self, name: &str, pipeline: &ComputePipeline, bindings: [BindingResource; 3], over: &Texture) {
        let queries = self.claim_two_queries(name);
        let timestamp_writes = queries.as_ref().map(|queries| wgpu::ComputePassTimestampWrites {
            query_set: &queries.set,
            beginning_of_pass_write_index: Some(queries.first),
            end_of_pass_write_index: Some(queries.first + 1),
        });
        let bind_group = textures::bind(&self.device, &pipeline.get_bind_group_layout(0), (0..).zip(bindings));
        let mut pass = self.commands.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.dispatch_workgroups(over.width().div_ceil(WORKGROUP_WIDTH), over.height().div_ceil(WORKGROUP_HEIGHT), 1);
    }

    /// All of an effect's passes are timed as one.
    pub fn effect(&mut self, name: &str, effect: &mut CnnEffect, frame: effect::Frame) -> Result<(), GpuError> {
        let queries = self.timer.as_ref().and_then(|timer| timer.free_queries());
        let timestamps = queries.as_ref().map(|queries| (&queries.set, queries.first));
        let pass_count = effect.record(&mut self.commands, frame, timestamps)?;
        if queries.is_some()
            && let Some(timer) = &mut self.timer
        {
            timer.claim(name, 2 * pass_count);
        }
        Ok(())
    }

    /// For a pass's beginning and its end, if it is to be timed.
    fn claim_two_queries(&mut self, name: &str) -> Option<FreeQueries> {
        let timer = self.timer.as_mut()?;
        let queries = timer.free_queries()?;
        timer.claim(name, 2);
        Some(queries)
    }
}
