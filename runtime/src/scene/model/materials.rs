//! A model's materials.

use std::{collections::HashMap, path::Path, sync::Arc};

use glam::Vec3;
use gltf::{
    Texture,
    texture::{MagFilter, MinFilter, Sampler, WrappingMode},
};
use wgpu::{AddressMode, FilterMode, MipmapFilterMode};

use super::images::Images;
use crate::scene::material::{AlphaMode, Content, Map, Maps, Material, Sampling, StandardMaterial};

/// Reads each material once, when it is first wanted.
pub(super) struct MaterialReader<'a> {
    path: &'a Path,
    images: Images,
    /// By index. The key `None` is for primitives that name no material.
    materials: HashMap<Option<usize>, Arc<Material>>,
}

/// The textures that a material names.
struct Textures<'a> {
    colour: Option<Texture<'a>>,
    metallic_roughness: Option<Texture<'a>>,
    normal: Option<Texture<'a>>,
    occlusion: Option<Texture<'a>>,
    emissive: Option<Texture<'a>>,
}

impl<'a> Textures<'a> {
    fn of(material: &gltf::Material<'a>) -> Self {
        let pbr = material.pbr_metallic_roughness();
        Self {
            colour: pbr.base_color_texture().map(|info| info.texture()),
            metallic_roughness: pbr.metallic_roughness_texture().map(|info| info.texture()),
            normal: material.normal_texture().map(|info| info.texture()),
            occlusion: material.occlusion_texture().map(|info| info.texture()),
            emissive: material.emissive_texture().map(|info| info.texture()),
        }
    }
}

/// The indices of the images that a material reads.
pub(super) fn image_indices(material: &gltf::Material) -> Vec<usize> {
    let Textures { colour, metallic_roughness, normal, occlusion, emissive } = Textures::of(material);
    let textures = [colour, metallic_roughness, normal, occlusion, emissive].into_iter().flatten();
    textures.filter_map(|texture| Some(texture.source()?.index())).collect()
}

impl<'a> MaterialReader<'a> {
    pub fn new(path: &'a Path, images: Images) -> Self {
        Self { path, images, materials: HashMap::new() }
    }

    pub fn get(&mut self, source: &gltf::Material) -> Arc<Material> {
        if let Some(material) = self.materials.get(&source.index()) {
            return material.clone();
        }
        let mut standard = self.read(source);
        if source.index().is_none() {
            // glTF's default is a rough metal, which shows a bare mesh's shape badly.
            standard.colour = [0.6, 0.6, 0.6, 1.0];
            standard.roughness = 0.6;
            standard.metalness = 0.0;
            standard.is_two_sided = true;
        }
        let material = Arc::new(standard.into_material(self.path));
        self.materials.insert(source.index(), material.clone());
        material
    }

    fn read(&self, source: &gltf::Material) -> StandardMaterial {
        let textures = Textures::of(source);
        let maps = Maps {
            colour: self.map(textures.colour.as_ref()),
            metallic_roughness: self.map(textures.metallic_roughness.as_ref()),
            normal: self.map(textures.normal.as_ref()),
            occlusion: self.map(textures.occlusion.as_ref()),
            emissive: self.map(textures.emissive.as_ref()),
        };
        // White stands in for a map that can't be read, and would make the whole surface metal, or glow.
        let lost_metalness = textures.metallic_roughness.is_some() && maps.metallic_roughness.is_none();
        let lost_emissive = textures.emissive.is_some() && maps.emissive.is_none();

        let pbr = source.pbr_metallic_roughness();
        let emissive = Vec3::from(source.emissive_factor()) * source.emissive_strength().unwrap_or(1.0);
        StandardMaterial {
            colour: pbr.base_color_factor(),
            emissive: if lost_emissive { Vec3::ZERO } else { emissive },
            roughness: pbr.roughness_factor(),
            metalness: if lost_metalness { 0.0 } else { pbr.metallic_factor() },
            normal_scale: match source.normal_texture() {
                Some(info) if maps.normal.is_some() => info.scale(),
                _ => 0.0,
            },
            occlusion_strength: source.occlusion_texture().map_or(0.0, |info| info.strength()),
            alpha_mode: match source.alpha_mode() {
                gltf::material::AlphaMode::Opaque => AlphaMode::Opaque,
                gltf::material::AlphaMode::Mask => AlphaMode::Mask,
                gltf::material::AlphaMode::Blend => AlphaMode::Blend,
            },
            alpha_cutoff: source.alpha_cutoff().unwrap_or(0.5),
            is_unlit: source.unlit(),
            is_two_sided: source.double_sided(),
            colour_content: Content::Light,
            maps,
        }
    }

    /// `None` also for a picture that couldn't be read.
    fn map(&self, texture: Option<&Texture>) -> Option<Map> {
        let texture = texture?;
        let picture = self.images.get(&texture.source()?.index())?;
        Some(Map { picture: picture.clone(), sampling: sampling(&texture.sampler()) })
    }
}

/// A filter that is not given is the smoothest.
fn sampling(sampler: &Sampler) -> Sampling {
    let (minify, mipmaps) = match sampler.min_filter() {
        Some(MinFilter::Nearest) => (FilterMode::Nearest, None),
        Some(MinFilter::Linear) => (FilterMode::Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (FilterMode::Nearest, Some(MipmapFilterMode::Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (FilterMode::Linear, Some(MipmapFilterMode::Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (FilterMode::Nearest, Some(MipmapFilterMode::Linear)),
        Some(MinFilter::LinearMipmapLinear) | None => (FilterMode::Linear, Some(MipmapFilterMode::Linear)),
    };
    let magnify = match sampler.mag_filter() {
        Some(MagFilter::Nearest) => FilterMode::Nearest,
        Some(MagFilter::Linear) | None => FilterMode::Linear,
    };
    Sampling {
        wrap_u: address_mode(sampler.wrap_s()),
        wrap_v: address_mode(sampler.wrap_t()),
        magnify,
        minify,
        mipmaps,
    }
}

fn address_mode(mode: WrappingMode) -> AddressMode {
    match mode {
        WrappingMode::ClampToEdge => AddressMode::ClampToEdge,
        WrappingMode::MirroredRepeat => AddressMode::MirrorRepeat,
        WrappingMode::Repeat => AddressMode::Repeat,
    }
}
