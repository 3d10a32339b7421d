//! Triangles, and the box round them.

use glam::{BVec3, Mat4, Vec3};

#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Vertex {
    pub position: Vec3,
    /// Zero if the mesh has none, and is to be shaded flat.
    pub normal: Vec3,
    pub uv: [f32; 2],
    /// Linear light, with alpha.
    pub colour: [f32; 4],
}

/// Triangles whose corners run anticlockwise, seen from the front.
#[derive(Debug)]
pub(super) struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// Round the vertices that triangles use.
    pub bounds: Bounds,
}

impl Mesh {
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        let bounds = indices.iter().map(|&index| vertices[index as usize].position).collect();
        Self { vertices, indices, bounds }
    }
}

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

impl FromIterator<Vec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let mut bounds = Self::EMPTY;
        for point in points {
            bounds.min = bounds.min.min(point);
            bounds.max = bounds.max.max(point);
        }
        bounds
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn centre(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// Its corners, moved by a matrix. An empty box has none.
    pub fn corners(self, matrix: Mat4) -> impl Iterator<Item = Vec3> {
        let count = if self.min.is_finite() { 8 } else { 0 };
        (0..count).map(move |corner| {
            let takes_max = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
            matrix.transform_point3(Vec3::select(takes_max, self.max, self.min))
        })
    }

    /// The box round this one, once a matrix has moved it.
    pub fn transformed(self, matrix: Mat4) -> Self {
        self.corners(matrix).collect()
    }

    /// The sphere through its corners, unless it is empty or a point.
    pub fn sphere(self) -> Option<Sphere> {
        let radius = self.min.distance(self.max) / 2.0;
        radius.is_normal().then(|| Sphere { centre: self.centre(), radius })
    }
}
