//! One of a model's primitives, as a mesh.

use glam::{Affine2, Mat3, Mat4, Vec3};
use gltf::{Node, Primitive, Semantic, mesh::Mode};

use super::{
    buffers::Buffers,
    error::{InvalidGltf, ModelError},
    nodes::Hierarchy,
    skin,
};
use crate::scene::mesh::{Mesh, Vertex};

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

/// `None` for points and lines.
pub(super) fn mesh(
    buffers: &Buffers,
    hierarchy: &Hierarchy,
    node: &Node,
    primitive: &Primitive,
) -> Result<Option<Mesh>, ModelError> {
    let positions = primitive.get(&Semantic::Positions).expect("parsing removes primitives without positions");
    let positions = buffers.read(&positions, [0.0; 3])?;
    let count = positions.len();
    let listed = listed_indices(buffers, primitive, count)?;
    let Some(mut indices) = triangle_list(primitive.mode(), listed) else {
        return Ok(None);
    };

    let uv_mapping = UvMapping::of(&primitive.material());
    let normals = buffers.attribute(primitive, Semantic::Normals, count, [0.0; 3])?;
    let uvs = buffers.attribute(primitive, Semantic::TexCoords(uv_mapping.set), count, [0.0; 2])?;
    let colours = buffers.attribute(primitive, Semantic::Colors(0), count, [1.0; 4])?;
    let transforms = match node.skin() {
        Some(skin) if primitive.get(&Semantic::Joints(0)).is_some() => {
            Transforms::Skinned(skin::vertex_transforms(buffers, hierarchy, &skin, primitive, count)?)
        }
        _ => Transforms::Rigid(hierarchy.transform(node)),
    };

    let mut vertices = Vec::with_capacity(count);
    for (index, position) in positions.into_iter().enumerate() {
        let transform = transforms.of(index);
        let position = transform.transform_point3(position.into());
        if !position.is_finite() {
            return Err(InvalidGltf::PositionNotFinite.into());
        }
        let normal = Mat3::from_mat4(transform).inverse().transpose() * Vec3::from(normals[index]);
        let uv = uv_mapping.transform.transform_point2(uvs[index].into());
        vertices.push(Vertex { position, normal: normal.normalize_or_zero(), uv: uv.into(), colour: colours[index] });
    }

    let is_mirrored = count > 0 && transforms.of(0).determinant() < 0.0;
    if is_mirrored {
        indices.reverse();
    }
    Ok(Some(Mesh::new(vertices, indices)))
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

/// Three indices for each triangle, or `None` for points and lines.
fn triangle_list(mode: Mode, mut listed: Vec<u32>) -> Option<Vec<u32>> {
    match mode {
        Mode::Triangles => {
            listed.truncate(listed.len() / 3 * 3);
            Some(listed)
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
            Some(triangles)
        }
        Mode::TriangleFan => {
            let rim = listed.windows(2).skip(1);
            Some(rim.flat_map(|edge| [listed[0], edge[0], edge[1]]).collect())
        }
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => None,
    }
}

/// The set of UVs that a material's first texture reads, and how it moves them. Its other textures follow that one.
struct UvMapping {
    set: u32,
    transform: Affine2,
}

impl UvMapping {
    fn of(material: &gltf::Material) -> Self {
        let pbr = material.pbr_metallic_roughness();
        let first = pbr.base_color_texture().or(pbr.metallic_roughness_texture()).or(material.emissive_texture());
        let Some(texture) = first else {
            return Self { set: 0, transform: Affine2::IDENTITY };
        };
        let Some(extension) = texture.texture_transform() else {
            return Self { set: texture.tex_coord(), transform: Affine2::IDENTITY };
        };
        // v runs down, so glTF's anticlockwise angle is glam's clockwise one.
        let angle = -extension.rotation();
        Self {
            set: extension.tex_coord().unwrap_or(texture.tex_coord()),
            transform: Affine2::from_scale_angle_translation(
                extension.scale().into(),
                angle,
                extension.offset().into(),
            ),
        }
    }
}
