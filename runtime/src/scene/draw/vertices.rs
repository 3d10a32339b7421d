//! The vertex buffers that fill `Vertex` in `mesh.wgsl`.

use std::mem::offset_of;

use glam::Vec2;
use wgpu::{VertexAttribute, VertexBufferLayout, VertexFormat, VertexStepMode, vertex_attr_array};

use crate::scene::mesh::{MapUvs, Vertex};

pub(super) mod slot {
    pub const VERTICES: u32 = 0;
    pub const INSTANCES: u32 = 1;
    pub const MAP_UVS: u32 = 2;
}

/// One copy of an object.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Instance {
    /// Of its matrix from the mesh to the world.
    pub columns: [f32; 16],
    pub tiles: Vec2,
}

const VERTICES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4],
};

const INSTANCES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x2],
};

const OWN_MAP_UVS: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<MapUvs>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![9 => Float32x2, 10 => Float32x2, 11 => Float32x2, 12 => Float32x2],
};

/// For a mesh whose maps have no UVs of their own. Its vertices are bound a second time, and each map reads their UV.
const SHARED_MAP_UVS: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &[main_uv(9), main_uv(10), main_uv(11), main_uv(12)],
};

const fn main_uv(shader_location: u32) -> VertexAttribute {
    VertexAttribute { format: VertexFormat::Float32x2, offset: offset_of!(Vertex, uv) as u64, shader_location }
}

/// By [`slot`].
pub(super) type Layouts = &'static [Option<VertexBufferLayout<'static>>];

/// Shadows, depth and normals read no map but the colour's.
pub(super) const DEPTH_LAYOUTS: Layouts = &[Some(VERTICES), Some(INSTANCES)];

pub(super) fn lit_layouts(has_map_uvs: bool) -> Layouts {
    if has_map_uvs {
        &[Some(VERTICES), Some(INSTANCES), Some(OWN_MAP_UVS)]
    } else {
        &[Some(VERTICES), Some(INSTANCES), Some(SHARED_MAP_UVS)]
    }
}
