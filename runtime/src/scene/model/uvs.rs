//! Which set of UVs each of a material's textures reads, and how it moves them.

use glam::Affine2;
use gltf::{Primitive, Semantic, json::texture::Info};
use serde::Deserialize;
use serde_json::Value;

use super::{
    buffers::Buffers,
    error::{InvalidGltf, ModelError},
};
use crate::scene::mesh::MapUvs;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct UvMapping {
    set: u32,
    transform: Affine2,
}

impl UvMapping {
    /// From a material's reference to a texture, which is null if it has no such texture.
    fn of(reference: &Value) -> Result<Option<Self>, InvalidGltf> {
        let Some(info) = Option::<Info>::deserialize(reference)? else {
            return Ok(None);
        };
        let Some(extension) = info.extensions.and_then(|extensions| extensions.texture_transform) else {
            return Ok(Some(Self { set: info.tex_coord, transform: Affine2::IDENTITY }));
        };
        // v runs down, so glTF's anticlockwise angle is glam's clockwise one.
        let angle = -extension.rotation.0;
        let transform =
            Affine2::from_scale_angle_translation(extension.scale.0.into(), angle, extension.offset.0.into());
        Ok(Some(Self { set: extension.tex_coord.unwrap_or(info.tex_coord), transform }))
    }

    pub fn read(&self, buffers: &Buffers, primitive: &Primitive, count: usize) -> Result<Vec<[f32; 2]>, ModelError> {
        let mut uvs = buffers.attribute(primitive, Semantic::TexCoords(self.set), count, [0.0; 2])?;
        for uv in &mut uvs {
            *uv = self.transform.transform_point2((*uv).into()).into();
        }
        Ok(uvs)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct MaterialUvs {
    /// The colour map's, or else the metallic-roughness or emissive map's. A scene's own material reads these too.
    pub main: UvMapping,
    /// In the order of [`MapUvs`].
    maps: [UvMapping; 4],
}

impl MaterialUvs {
    /// It reads the JSON, since the library drops the transforms of normal and occlusion maps.
    pub fn of(material: &Value) -> Result<Self, InvalidGltf> {
        let pbr = &material["pbrMetallicRoughness"];
        let colour = UvMapping::of(&pbr["baseColorTexture"])?;
        let metallic_roughness = UvMapping::of(&pbr["metallicRoughnessTexture"])?;
        let normal = UvMapping::of(&material["normalTexture"])?;
        let occlusion = UvMapping::of(&material["occlusionTexture"])?;
        let emissive = UvMapping::of(&material["emissiveTexture"])?;

        let main = colour.or(metallic_roughness).or(emissive).unwrap_or_default();
        let maps = [metallic_roughness, normal, occlusion, emissive].map(|mapping| mapping.unwrap_or(main));
        Ok(Self { main, maps })
    }

    /// `None` if every map reads the main UVs.
    pub fn read_map_uvs(
        &self,
        buffers: &Buffers,
        primitive: &Primitive,
        count: usize,
    ) -> Result<Option<Vec<MapUvs>>, ModelError> {
        if self.maps == [self.main; 4] {
            return Ok(None);
        }
        let mut vertices = vec![MapUvs::default(); count];
        for (map, mapping) in self.maps.iter().enumerate() {
            for (vertex, uv) in vertices.iter_mut().zip(mapping.read(buffers, primitive, count)?) {
                vertex[map] = uv;
            }
        }
        Ok(Some(vertices))
    }
}
