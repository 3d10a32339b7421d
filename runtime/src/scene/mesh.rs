//! Triangles, and the box round them.

use glam::{BVec3, Mat4, Vec3};

#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: [f32; 2],
    /// Linear light, with alpha.
    pub colour: [f32; 4],
}

/// Triangles whose corners run anticlockwise, seen from the front.
#[derive(Debug, Default)]
pub(super) struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub bounds: Bounds,
}

impl Mesh {
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        let bounds = indices.iter().map(|&index| vertices[index as usize].position).collect();
        Self { vertices, indices, bounds }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub least: Vec3,
    pub most: Vec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl FromIterator<Vec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let add = |all: Self, point| Self { least: all.least.min(point), most: all.most.max(point) };
        points.into_iter().fold(Self::EMPTY, add)
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { least: Vec3::INFINITY, most: Vec3::NEG_INFINITY };

    /// Its corners, moved. An empty one has none.
    pub fn corners(self, matrix: Mat4) -> impl Iterator<Item = Vec3> {
        (0..if self.least.is_finite() { 8 } else { 0 }).map(move |corner| {
            let sides = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
            matrix.transform_point3(Vec3::select(sides, self.most, self.least))
        })
    }

    /// The centre and radius, unless it is empty or a point.
    pub fn sphere(self) -> Option<(Vec3, f32)> {
        let radius = self.least.distance(self.most) / 2.0;
        radius.is_normal().then(|| (self.least.midpoint(self.most), radius))
    }
}
