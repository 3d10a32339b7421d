//! Recording passes one after another, with their timestamps.

use wgpu::{BindGroup, CommandEncoder, ComputePipeline, QuerySet, RenderPipeline, TextureView};

use super::Timestamps;

/// A compute shader with all that it needs to run.
pub(super) struct Dispatch<'a> {
    pub pipeline: &'a ComputePipeline,
    pub bindings: BindGroup,
    pub workgroups: [u32; 3],
}

pub(super) struct Recorder<'a> {
    encoder: &'a mut CommandEncoder,
    timestamps: Timestamps<'a>,
    /// How many have been recorded.
    pub passes: u32,
}

impl<'a> Recorder<'a> {
    pub fn new(encoder: &'a mut CommandEncoder, timestamps: Timestamps<'a>) -> Self {
        Self { encoder, timestamps, passes: 0 }
    }

    /// Counts a pass, and gives the query for its beginning. The one for its end is the next.
    fn next_query(&mut self) -> Option<(&'a QuerySet, u32)> {
        let offset = 2 * self.passes;
        self.passes += 1;
        self.timestamps.map(|(query_set, first)| (query_set, first + offset))
    }

    /// Records one pass, in which each dispatch sees what those before it wrote.
    pub fn dispatch(&mut self, dispatches: &[Dispatch]) {
        let timestamp_writes = self.next_query().map(|(query_set, query)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(query),
            end_of_pass_write_index: Some(query + 1),
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some("scumble"), timestamp_writes };
        let mut pass = self.encoder.begin_compute_pass(&descriptor);
        for Dispatch { pipeline, bindings, workgroups: [across, down, deep] } in dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(*across, *down, *deep);
        }
    }

    pub fn draw(&mut self, pipeline: &RenderPipeline, bindings: &BindGroup, view: &TextureView) {
        let timestamp_writes = self.next_query().map(|(query_set, query)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(query),
            end_of_pass_write_index: Some(query + 1),
        });
        let attachment =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scumble"),
            color_attachments: &[Some(attachment)],
            timestamp_writes,
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
