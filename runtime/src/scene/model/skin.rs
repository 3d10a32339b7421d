//! Skins, in their rest pose.

use std::collections::{HashMap, hash_map::Entry};

use glam::Mat4;
use gltf::{Primitive, Semantic, Skin};

use super::{
    buffers::Buffers,
    error::{InvalidGltf, ModelError},
    limits::MAX_JOINT_SETS,
    nodes::Hierarchy,
};

/// The matrices of each skin's joints, worked out when they are first wanted.
#[derive(Default)]
pub(super) struct Skins(HashMap<usize, Vec<Mat4>>);

impl Skins {
    pub fn joints(&mut self, buffers: &Buffers, hierarchy: &Hierarchy, skin: &Skin) -> Result<&[Mat4], ModelError> {
        Ok(match self.0.entry(skin.index()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(joint_matrices(buffers, hierarchy, skin)?),
        })
    }
}

/// Each vertex's blend of its joints' matrices.
pub(super) fn vertex_transforms(
    buffers: &Buffers,
    joint_matrices: &[Mat4],
    primitive: &Primitive,
    vertex_count: usize,
) -> Result<Vec<Mat4>, ModelError> {
    if primitive.get(&Semantic::Joints(MAX_JOINT_SETS)).is_some() {
        return Err(ModelError::TooManyJointSets);
    }
    let mut sums = vec![Mat4::ZERO; vertex_count];
    // Each set gives a vertex four more joints.
    for set in (0..).take_while(|&set| primitive.get(&Semantic::Joints(set)).is_some()) {
        let joints = buffers.attribute(primitive, Semantic::Joints(set), vertex_count, [0.0; 4])?;
        let weights = buffers.attribute(primitive, Semantic::Weights(set), vertex_count, [0.0; 4])?;
        for (vertex, sum) in sums.iter_mut().enumerate() {
            for (joint, weight) in joints[vertex].into_iter().zip(weights[vertex]) {
                if weight > 0.0 {
                    let matrix = joint_matrices.get(joint as usize).ok_or(InvalidGltf::MissingJoint)?;
                    *sum += *matrix * weight;
                }
            }
        }
    }
    Ok(sums.into_iter().map(weighted_mean).collect())
}

fn joint_matrices(buffers: &Buffers, hierarchy: &Hierarchy, skin: &Skin) -> Result<Vec<Mat4>, ModelError> {
    let inverse_binds = match skin.inverse_bind_matrices() {
        Some(accessor) => buffers.read_first(&accessor, skin.joints().count(), [0.0; 16])?,
        None => Vec::new(),
    };
    let mut matrices = Vec::new();
    for (index, joint) in skin.joints().enumerate() {
        let inverse_bind = inverse_binds.get(index).map_or(Mat4::IDENTITY, Mat4::from_cols_array);
        matrices.push(hierarchy.transform(&joint) * inverse_bind);
    }
    Ok(matrices)
}

/// An affine matrix has 1 in its last corner, so a weighted sum of them has the sum of the weights there.
fn weighted_mean(sum: Mat4) -> Mat4 {
    let total_weight = sum.w_axis.w;
    if total_weight > 0.0 { sum / total_weight } else { Mat4::IDENTITY }
}
