//! A model's materials.

use glam::Vec3;
use gltf::{
    material::AlphaMode,
    texture::{MagFilter, Sampler, WrappingMode},
};
use wgpu::AddressMode;

use super::data::Data;
use crate::scene::material::{Alpha, Material, Sampling, Standard};

impl Data<'_> {
    pub fn material(&mut self, material: &gltf::Material) -> Material {
        let (pbr, normals, occlusion) =
            (material.pbr_metallic_roughness(), material.normal_texture(), material.occlusion_texture());
        let textures = [
            pbr.base_color_texture().map(|info| info.texture()),
            pbr.metallic_roughness_texture().map(|info| info.texture()),
            normals.as_ref().map(|info| info.texture()),
            occlusion.as_ref().map(|info| info.texture()),
            material.emissive_texture().map(|info| info.texture()),
        ];
        let sampling = textures.iter().flatten().next().map(|texture| sampling(&texture.sampler())).unwrap_or_default();
        let wanted = textures.each_ref().map(Option::is_some);
        let textures = textures.map(|texture| self.picture(&texture?));
        // White in place of a lost map would make the whole surface metal, or glow.
        let kept = |slot: usize| f32::from(wanted[slot] == textures[slot].is_some());
        // glTF's default is a rough metal, which shows a bare mesh's shape badly.
        let is_bare = material.index().is_none();
        let standard = Standard {
            colour: if is_bare { [0.6, 0.6, 0.6, 1.0] } else { pbr.base_color_factor() },
            emissive: kept(4) * Vec3::from(material.emissive_factor()) * material.emissive_strength().unwrap_or(1.0),
            roughness: if is_bare { 0.6 } else { pbr.roughness_factor() },
            metalness: if is_bare { 0.0 } else { kept(1) * pbr.metallic_factor() },
            normal_scale: normals.filter(|_| textures[2].is_some()).map_or(0.0, |info| info.scale()),
            occlusion: occlusion.map_or(0.0, |info| info.strength()),
            cutoff: material.alpha_cutoff().unwrap_or(0.5),
            is_unlit: material.unlit(),
            textures,
            sampling,
        };
        let alpha = match material.alpha_mode() {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Cut,
            AlphaMode::Blend => Alpha::Blended,
        };
        standard.material(self.path, alpha, material.double_sided() || is_bare)
    }
}

fn sampling(sampler: &Sampler) -> Sampling {
    let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
        WrappingMode::ClampToEdge => AddressMode::ClampToEdge,
        WrappingMode::MirroredRepeat => AddressMode::MirrorRepeat,
        WrappingMode::Repeat => AddressMode::Repeat,
    });
    Sampling { wrap, is_blocky: sampler.mag_filter() == Some(MagFilter::Nearest) }
}
