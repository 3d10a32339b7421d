//! Recording passes one after another, with their timestamps.

use wgpu::{BindGroup, CommandEncoder, ComputePipeline, QuerySet, RenderPipeline, Texture, TextureView};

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

    /// Copies a whole texture into a mip level of another. It counts as a pass.
    pub fn copy(&mut self, source: &Texture, target: &Texture, mip_level: u32) {
        let query = self.next_query();
        self.stamp(query);
        let destination = wgpu::TexelCopyTextureInfo { mip_level, ..target.as_image_copy() };
        self.encoder.copy_texture_to_texture(source.as_image_copy(), destination, source.size());
        self.stamp(query.map(|(query_set, query)| (query_set, query + 1)));
    }

    /// Writes a timestamp, in an empty pass since not every device has them elsewhere.
    fn stamp(&mut self, query: Option<(&QuerySet, u32)>) {
        let Some((query_set, query)) = query else { return };
        let writes = wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(query),
        };
        self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) });
    }

    pub fn draw(&mut self, pipeline: &RenderPipeline, bindings: &BindGroup, targets: &[TextureView]) {
        let timestamp_writes = self.next_query().map(|(query_set, query)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(query),
            end_of_pass_write_index: Some(query + 1),
        });
        let attachment = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        };
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scumble"),
            color_attachments: &Vec::from_iter(targets.iter().map(attachment)),
            timestamp_writes,
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
