//! The most that a model may hold. Each is checked before memory is taken for it.

use super::error::ModelError;
use crate::scene::object::MAX_COPIES;

pub(super) const MAX_FILE_MIB: u64 = 1024;
pub(super) const MAX_ALL_BUFFERS_MIB: u64 = 4096;
/// Up to here, an index is exact as a float, and a mesh fits WebGPU's default limit on a buffer.
pub(super) const MAX_VERTICES: usize = 5_000_000;
/// A closed mesh has about two triangles for each vertex.
pub(super) const MAX_TRIANGLES: usize = 2 * MAX_VERTICES;
/// More would not fit a scene.
pub(super) const MAX_PARTS: usize = MAX_COPIES;
pub(super) const MAX_JOINT_SETS: u32 = 16;
/// 128 pictures of 4096 × 4096.
pub(super) const MAX_TEXTURE_PIXELS: u64 = 1 << 31;

/// What a model's nodes show. A mesh counts for each node that shows it, since each has its own vertices.
#[derive(Default)]
pub(super) struct Totals {
    parts: usize,
    vertices: usize,
    triangles: usize,
}

impl Totals {
    pub fn add_part(&mut self) -> Result<(), ModelError> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return Err(ModelError::TooManyParts);
        }
        Ok(())
    }

    pub fn add_mesh(&mut self, vertices: usize, triangles: usize) -> Result<(), ModelError> {
        self.vertices = self.vertices.saturating_add(vertices);
        self.triangles = self.triangles.saturating_add(triangles);
        if self.vertices > MAX_VERTICES {
            return Err(ModelError::TooManyVertices);
        }
        if self.triangles > MAX_TRIANGLES {
            return Err(ModelError::TooManyTriangles);
        }
        Ok(())
    }
}
