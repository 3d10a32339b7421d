//! One of a model's primitives, as a mesh.

use glam::{Affine2, Mat3, Mat4, Vec2, Vec3};
use gltf::{Node, Primitive, Semantic, mesh::Mode};

use super::{damaged, data::Data};
use crate::scene::mesh::{Mesh, Vertex};

impl Data<'_> {
    /// `world` has every node's place. Points and lines give nothing.
    pub fn mesh(&mut self, node: &Node, primitive: &Primitive, world: &[Mat4]) -> Result<Option<Mesh>, String> {
        let positions = self.read(&primitive.get(&Semantic::Positions).expect("validation demands it"), [0.0; 3])?;
        let count = positions.len();
        let Some(mut indices) = self.triangles(primitive, count)? else {
            self.warnings.insert("points and lines are left out".into());
            return Ok(None);
        };
        let (set, mapping) = uv_mapping(primitive);
        let normals = self.attribute(primitive, Semantic::Normals, count, [0.0; 3])?;
        let uvs = self.attribute(primitive, Semantic::TexCoords(set), count, [0.0; 2])?;
        let colours = self.attribute(primitive, Semantic::Colors(0), count, [1.0; 4])?;
        let places = self.places(node, primitive, world, count)?;
        let vertex = |index: usize| {
            let place = places[index.min(places.len() - 1)];
            let normal = Mat3::from_mat4(place).inverse().transpose() * Vec3::from(normals[index]);
            Vertex {
                position: place.transform_point3(positions[index].into()),
                normal: normal.normalize_or_zero(),
                uv: mapping.transform_point2(uvs[index].into()).into(),
                colour: colours[index],
            }
        };
        let vertices: Vec<_> = (0..count).map(vertex).collect();
        if !vertices.iter().all(|vertex| vertex.position.is_finite()) {
            return Err(damaged("a position is not a finite number"));
        }
        if places.first().is_some_and(|place| place.determinant() < 0.0) {
            indices.reverse();
        }
        // Exporters hide a node by scaling it to a point.
        Ok(Some(Mesh::new(vertices, indices)).filter(|mesh| mesh.bounds.sphere().is_some()))
    }

    /// One that is absent is `fill` throughout.
    fn attribute<const N: usize>(
        &self,
        primitive: &Primitive,
        name: Semantic,
        count: usize,
        fill: [f32; N],
    ) -> Result<Vec<[f32; N]>, String> {
        match primitive.get(&name) {
            Some(accessor) if accessor.count() == count => self.read(&accessor, fill),
            Some(accessor) => Err(damaged(format!("accessor {} is not as long as its positions", accessor.index()))),
            None => Ok(vec![fill; count]),
        }
    }

    fn triangles(&self, primitive: &Primitive, count: usize) -> Result<Option<Vec<u32>>, String> {
        let listed: Vec<u32> = match primitive.indices() {
            Some(accessor) => self.read(&accessor, [0.0])?.into_iter().map(|[index]| index as u32).collect(),
            None => (0..count as u32).collect(),
        };
        if listed.iter().any(|&index| index as usize >= count) {
            return Err(damaged("a triangle names a vertex that is not there"));
        }
        let corners = |step: fn(usize) -> [usize; 3]| (2..listed.len()).flat_map(step).map(|at| listed[at]).collect();
        Ok(match primitive.mode() {
            Mode::Triangles => Some(listed[..listed.len() / 3 * 3].into()),
            Mode::TriangleStrip => Some(corners(|last| [last - 2 + last % 2, last - 1 - last % 2, last])),
            Mode::TriangleFan => Some(corners(|last| [0, last - 1, last])),
            _ => None,
        })
    }

    /// The node's place, or for a skin each vertex's blend of its joints' places.
    fn places(&self, node: &Node, primitive: &Primitive, world: &[Mat4], count: usize) -> Result<Vec<Mat4>, String> {
        let Some(skin) = node.skin().filter(|_| primitive.get(&Semantic::Joints(0)).is_some()) else {
            return Ok(vec![world[node.index()]]);
        };
        let binds = skin
            .inverse_bind_matrices()
            .map(|accessor| self.read(&accessor, [0.0; 16]))
            .transpose()?
            .unwrap_or_default();
        let bind = |index: usize| binds.get(index).map_or(Mat4::IDENTITY, Mat4::from_cols_array);
        let joints: Vec<_> =
            skin.joints().enumerate().map(|(index, joint)| world[joint.index()] * bind(index)).collect();
        let mut places = vec![Mat4::ZERO; count];
        for set in (0..).take_while(|&set| primitive.get(&Semantic::Joints(set)).is_some()) {
            let [indices, weights] = [Semantic::Joints(set), Semantic::Weights(set)]
                .map(|name| self.attribute(primitive, name, count, [0.0; 4]));
            for (place, (indices, weights)) in places.iter_mut().zip(indices?.into_iter().zip(weights?)) {
                for (index, weight) in indices.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                    *place += *joints
                        .get(index as usize)
                        .ok_or_else(|| damaged("a vertex names a joint that is not there"))?
                        * weight;
                }
            }
        }
        // The corner holds the sum of the weights.
        Ok(places
            .into_iter()
            .map(|place| if place.w_axis.w > 0.0 { place / place.w_axis.w } else { Mat4::IDENTITY })
            .collect())
    }
}

/// The set of UVs that a material's first texture reads, and how it moves them. The others follow it.
fn uv_mapping(primitive: &Primitive) -> (u32, Affine2) {
    let (material, pbr) = (primitive.material(), primitive.material().pbr_metallic_roughness());
    let Some(info) = pbr.base_color_texture().or(pbr.metallic_roughness_texture()).or(material.emissive_texture())
    else {
        return (0, Affine2::IDENTITY);
    };
    info.texture_transform().map_or((info.tex_coord(), Affine2::IDENTITY), |it| {
        let mapping = Affine2::from_scale_angle_translation(Vec2::from(it.scale()), -it.rotation(), it.offset().into());
        (it.tex_coord().unwrap_or(info.tex_coord()), mapping)
    })
}
