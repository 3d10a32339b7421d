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
#[derive(Clone, Copy)]
pub(super) struct ColourTarget<'a> {
    pub view: &'a TextureView,
    /// Where a multisampled view's pixels go. The samples are then thrown away.
    pub resolve_into: Option<&'a TextureView>,
}

#[derive(Clone, Copy)]
pub(super) struct DepthTarget<'a> {
    pub view: &'a TextureView,
    /// `None` keeps what it holds.
    pub clear_to: Option<f32>,
}

/// What a pass draws into.
#[derive(Clone, Copy)]
pub(super) struct Attachments<'a> {
    pub colour: Option<ColourTarget<'a>>,
    pub depth: Option<DepthTarget<'a>>,
}

/// Where a render pass lies among those that are drawn as one.
#[derive(Clone, Copy)]
struct Position {
    is_first: bool,
    is_last: bool,
}

impl<'a> ColourTarget<'a> {
    fn attachment(self, position: Position) -> wgpu::RenderPassColorAttachment<'a> {
        let resolve_target = self.resolve_into.filter(|_| position.is_last);
        let load = if position.is_first { LoadOp::Clear(wgpu::Color::BLACK) } else { LoadOp::Load };
        let store = if resolve_target.is_some() { StoreOp::Discard } else { StoreOp::Store };
        wgpu::RenderPassColorAttachment {
            view: self.view,
            depth_slice: None,
            resolve_target,
            ops: Operations { load, store },
        }
    }
}

impl<'a> DepthTarget<'a> {
    fn attachment(self, position: Position) -> wgpu::RenderPassDepthStencilAttachment<'a> {
        let load = self.clear_to.filter(|_| position.is_first).map_or(LoadOp::Load, LoadOp::Clear);
        let depth_ops = Some(Operations { load, store: StoreOp::Store });
        wgpu::RenderPassDepthStencilAttachment { view: self.view, depth_ops, stencil_ops: None }
    }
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

    pub fn commands(&mut self) -> &mut CommandEncoder {
        &mut self.commands
    }

    pub fn into_commands(self) -> CommandEncoder {
        self.commands
    }

    /// Draws each part in a render pass of its own, over what the earlier ones drew. They are timed as one.
    pub fn render<T>(&mut self, name: &str, into: Attachments, parts: &[T], draw: impl Fn(&T, &mut RenderPass)) {
        let queries = self.claim_two_queries(name);
        for (index, part) in parts.iter().enumerate() {
            let position = Position { is_first: index == 0, is_last: index + 1 == parts.len() };
            let queries = queries.as_ref().filter(|_| position.is_first || position.is_last);
            let timestamp_writes = queries.map(|queries| wgpu::RenderPassTimestampWrites {
                query_set: &queries.set,
                beginning_of_pass_write_index: position.is_first.then_some(queries.first),
                end_of_pass_write_index: position.is_last.then_some(queries.first + 1),
            });
            let colour = into.colour.map(|colour| Some(colour.attachment(position)));
            let mut pass = self.commands.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: colour.as_slice(),
                depth_stencil_attachment: into.depth.map(|depth| depth.attachment(position)),
                timestamp_writes,
                ..Default::default()
            });
            draw(part, &mut pass);
        }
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
