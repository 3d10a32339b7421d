//! A pass's draw calls, cut into parts that an adapter can hold.

use std::{ops::Range, ptr};

use wgpu::{Buffer, RenderPass};

use super::{materials::BoundPipeline, uploads::MeshBuffers, vertices::slot};
use crate::offscreen::Gpu;

/// Mesa's software adapter queues a few hundred bytes for each triangle of a render pass that it has yet to fill, up to
/// 2 GB. It catches up between passes.
const SOFTWARE_TRIANGLES_PER_PART: u64 = 1 << 18;

pub(super) struct Call<'a> {
    pub pipeline: &'a BoundPipeline,
    /// `None` draws one triangle over the whole frame.
    pub mesh: Option<&'a MeshBuffers>,
    pub instances: Range<u32>,
}

/// The calls of one render pass.
pub(super) struct Part<'a> {
    instance_buffer: &'a Buffer,
    calls: Vec<Call<'a>>,
}

/// The calls in order, as at least one part. A mesh's copies may be spread over several.
pub(super) fn parts<'a>(
    gpu: &Gpu,
    instance_buffer: &'a Buffer,
    calls: impl Iterator<Item = Call<'a>>,
) -> Vec<Part<'a>> {
    let capacity = if gpu.is_software() { SOFTWARE_TRIANGLES_PER_PART } else { u64::MAX };
    let mut parts = Vec::new();
    let mut current = Vec::new();
    let mut room = capacity;
    for call in calls {
        let triangles_each = call.mesh.map_or(1, |mesh| u64::from(mesh.index_count / 3));
        let mut left = call.instances.clone();
        while !left.is_empty() {
            if room == 0 {
                parts.push(Part { instance_buffer, calls: std::mem::take(&mut current) });
                room = capacity;
            }
            let count = room.div_ceil(triangles_each).min(left.len() as u64);
            room = room.saturating_sub(count * triangles_each);
            let end = left.start + count as u32;
            current.push(Call { instances: left.start..end, ..call });
            left.start = end;
        }
    }
    parts.push(Part { instance_buffer, calls: current });
    parts
}

impl Part<'_> {
    pub fn draw(&self, pass: &mut RenderPass) {
        pass.set_vertex_buffer(slot::INSTANCES, self.instance_buffer.slice(..));
        // Each pipeline belongs to one draw, and so to one mesh.
        for calls in self.calls.chunk_by(|a, b| ptr::eq(a.pipeline, b.pipeline)) {
            calls[0].pipeline.set(pass);
            let Some(mesh) = calls[0].mesh else {
                pass.draw(0..3, 0..1);
                continue;
            };
            mesh.set(pass);
            for call in calls {
                pass.draw_indexed(0..mesh.index_count, 0, call.instances.clone());
            }
        }
    }
}
