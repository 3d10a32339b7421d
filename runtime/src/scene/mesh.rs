//! Triangles, and the box round them.

use std::borrow::Cow;

use glam::{BVec3, Mat4, Vec3};

use super::shapes::Surface;

/// How far from the origin anything may lie, along each axis. Much further, the square of a camera's distance overflows.
pub(super) const MAX_COORDINATE: f32 = 1e15;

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

/// A vertex's UVs for the metallic-roughness, normal, occlusion and emissive maps.
pub(super) type MapUvs = [[f32; 2]; 4];

/// Their corners run anticlockwise, seen from the front.
#[derive(Clone, Debug, Default)]
pub(super) struct Triangles {
    pub vertices: Vec<Vertex>,
    /// One for each vertex, or `None` if every map reads [`Vertex::uv`].
    pub map_uvs: Option<Vec<MapUvs>>,
    pub indices: Vec<u32>,
}

impl Triangles {
    /// Round the vertices that they use.
    pub fn bounds(&self) -> Bounds {
        self.indices.iter().map(|&index| self.vertices[index as usize].position).collect()
    }
}

#[derive(Debug)]
pub(super) struct Mesh {
    pub source: MeshSource,
    pub bounds: Bounds,
}

#[derive(Debug)]
pub(super) enum MeshSource {
    Model(Triangles),
    /// Its triangles are quick to make again, so only the device keeps them.
    Shape(Surface),
}

impl Mesh {
    pub fn triangles(&self) -> Cow<'_, Triangles> {
        match &self.source {
            MeshSource::Model(triangles) => Cow::Borrowed(triangles),
            MeshSource::Shape(surface) => Cow::Owned(surface.triangles()),
        }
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

    /// Whether it reaches past [`MAX_COORDINATE`]. An empty box doesn't.
    pub fn is_too_far_out(self) -> bool {
        self.min.min_element() < -MAX_COORDINATE || self.max.max_element() > MAX_COORDINATE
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
