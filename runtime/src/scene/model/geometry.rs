//! One of a model's primitives, as a mesh.

use glam::{Mat3, Mat4, Vec3};
use gltf::{Accessor, Primitive, Semantic, mesh::Mode};

use super::{
    buffers::Buffers,
    error::{InvalidGltf, ModelError},
    skin,
    uvs::MaterialUvs,
};
use crate::scene::mesh::{MAX_COORDINATE, Triangles, Vertex};

/// Where a node puts a primitive.
#[derive(Clone, Copy)]
pub(super) enum Placement<'a> {
    /// The node's matrix.
    Rigid(Mat4),
    /// The matrices of the joints of the node's skin.
    Skinned(&'a [Mat4]),
}

/// What takes a primitive's vertices into the model's space.
enum Transforms {
    /// Its node's matrix.
    Rigid(Mat4),
    /// A matrix for each vertex.
    Skinned(Vec<Mat4>),
}

impl Transforms {
    fn of(&self, vertex: usize) -> Mat4 {
        match self {
            Self::Rigid(matrix) => *matrix,
            Self::Skinned(matrices) => matrices[vertex],
        }
    }
}

pub(super) fn positions<'a>(primitive: &Primitive<'a>) -> Accessor<'a> {
    primitive.get(&Semantic::Positions).expect("parsing removes primitives without positions")
}

/// `None` for points and lines. It reads no buffer.
pub(super) fn triangle_count(primitive: &Primitive) -> Option<usize> {
    let listed = primitive.indices().unwrap_or_else(|| positions(primitive)).count();
    match primitive.mode() {
        Mode::Triangles => Some(listed / 3),
        Mode::TriangleStrip | Mode::TriangleFan => Some(listed.saturating_sub(2)),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => None,
    }
}

/// The primitive's counts must have been held to the limits.
pub(super) fn triangles(
    buffers: &Buffers,
    primitive: &Primitive,
    placement: Placement,
    material_uvs: &MaterialUvs,
) -> Result<Triangles, ModelError> {
    let positions = buffers.read(&positions(primitive), [0.0; 3])?;
    let count = positions.len();
    let mut indices = triangle_list(primitive.mode(), listed_indices(buffers, primitive, count)?);

    let normals = buffers.attribute(primitive, Semantic::Normals, count, [0.0; 3])?;
    let uvs = material_uvs.main.read(buffers, primitive, count)?;
    let map_uvs = material_uvs.read_map_uvs(buffers, primitive, count)?;
    let colours = buffers.attribute(primitive, Semantic::Colors(0), count, [1.0; 4])?;
    let transforms = match placement {
        Placement::Rigid(matrix) => Transforms::Rigid(matrix),
        Placement::Skinned(joints) => Transforms::Skinned(skin::vertex_transforms(buffers, joints, primitive, count)?),
    };

    let mut vertices = Vec::with_capacity(count);
    for (index, position) in positions.into_iter().enumerate() {
        let transform = transforms.of(index);
        let position = transform.transform_point3(position.into());
        if !position.is_finite() {
            return Err(InvalidGltf::PositionNotFinite.into());
        }
        if position.abs().max_element() > MAX_COORDINATE {
            return Err(ModelError::TooFarOut);
        }
        let normal = Mat3::from_mat4(transform).inverse().transpose() * Vec3::from(normals[index]);
        vertices.push(Vertex { position, normal: normal.normalize_or_zero(), uv: uvs[index], colour: colours[index] });
    }

    let is_mirrored = count > 0 && transforms.of(0).determinant() < 0.0;
    if is_mirrored {
        indices.reverse();
    }
    Ok(Triangles { vertices, map_uvs, indices })
}

/// The vertices in the order in which the primitive lists them.
fn listed_indices(buffers: &Buffers, primitive: &Primitive, vertex_count: usize) -> Result<Vec<u32>, ModelError> {
    let Some(accessor) = primitive.indices() else {
        return Ok((0..vertex_count as u32).collect());
    };
    let indices: Vec<u32> = buffers.read(&accessor, [0.0])?.into_iter().map(|[index]| index as u32).collect();
    if indices.iter().any(|&index| index as usize >= vertex_count) {
        return Err(InvalidGltf::MissingVertex.into());
    }
    Ok(indices)
}

/// Three indices for each triangle. Points and lines have none.
fn triangle_list(mode: Mode, mut listed: Vec<u32>) -> Vec<u32> {
    match mode {
        Mode::Triangles => {
            listed.truncate(listed.len() / 3 * 3);
            listed
        }
        Mode::TriangleStrip => {
            let mut triangles = Vec::new();
            for (index, corners) in listed.windows(3).enumerate() {
                // Every other triangle of a strip winds the other way.
                if index % 2 == 0 {
                    triangles.extend([corners[0], corners[1], corners[2]]);
                } else {
                    triangles.extend([corners[1], corners[0], corners[2]]);
                }
            }
            triangles
        }
        Mode::TriangleFan => {
            let rim = listed.windows(2).skip(1);
            rim.flat_map(|edge| [listed[0], edge[0], edge[1]]).collect()
        }
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}
