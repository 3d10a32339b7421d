//! A model's materials, and their pictures.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::Vec3;
use gltf::{
    Document, Texture,
    texture::{MagFilter, WrappingMode},
};
use scumble_pictures::{Frame, codecs};
use wgpu::AddressMode;

use super::{
    buffers::Buffers,
    error::{ModelError, Warning},
    uri::{self, Resource},
};
use crate::scene::{
    Loader,
    material::{AlphaMode, Maps, Material, Sampling, StandardMaterial},
};

/// Reads each material and each picture once, when it is first wanted.
pub(super) struct MaterialReader<'a> {
    loader: &'a mut Loader,
    path: &'a Path,
    document: &'a Document,
    buffers: &'a Buffers,
    /// By index. The key `None` is for primitives that name no material.
    materials: HashMap<Option<usize>, Arc<Material>>,
    /// By image index. `None` is one that can't be read.
    pictures: HashMap<usize, Option<Arc<Frame>>>,
    pub warnings: Vec<Warning>,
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

    /// All are sampled as the first is.
    fn sampling(&self) -> Sampling {
        let all = [&self.colour, &self.metallic_roughness, &self.normal, &self.occlusion, &self.emissive];
        let Some(first) = all.into_iter().flatten().next() else {
            return Sampling::default();
        };
        let sampler = first.sampler();
        Sampling {
            wrap_u: address_mode(sampler.wrap_s()),
            wrap_v: address_mode(sampler.wrap_t()),
            is_nearest: sampler.mag_filter() == Some(MagFilter::Nearest),
        }
    }
}

impl<'a> MaterialReader<'a> {
    pub fn new(loader: &'a mut Loader, path: &'a Path, document: &'a Document, buffers: &'a Buffers) -> Self {
        Self {
            loader,
            path,
            document,
            buffers,
            materials: HashMap::new(),
            pictures: HashMap::new(),
            warnings: Vec::new(),
        }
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

    fn read(&mut self, source: &gltf::Material) -> StandardMaterial {
        let textures = Textures::of(source);
        let maps = Maps {
            colour: self.picture(textures.colour.as_ref()),
            metallic_roughness: self.picture(textures.metallic_roughness.as_ref()),
            normal: self.picture(textures.normal.as_ref()),
            occlusion: self.picture(textures.occlusion.as_ref()),
            emissive: self.picture(textures.emissive.as_ref()),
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
            sampling: textures.sampling(),
            maps,
        }
    }

    /// A picture that can't be read is left out, with a warning.
    fn picture(&mut self, texture: Option<&Texture>) -> Option<Arc<Frame>> {
        let index = texture?.source()?.index();
        if let Some(picture) = self.pictures.get(&index) {
            return picture.clone();
        }
        let picture = match self.decode_image(index) {
            Ok(picture) => Some(picture),
            Err(cause) => {
                self.warnings.push(Warning::Texture(cause));
                None
            }
        };
        self.pictures.insert(index, picture.clone());
        picture
    }

    fn decode_image(&mut self, index: usize) -> Result<Arc<Frame>, ModelError> {
        // `gltf::Image::source` panics on an image that lacks a URI or a media type, so this reads the JSON.
        let image = &self.document.as_json().images[index];
        let name = PathBuf::from(image.name.clone().unwrap_or_else(|| format!("image {index}")));
        let Some(uri) = &image.uri else {
            let view = image.buffer_view.and_then(|view| self.document.views().nth(view.value()));
            let bytes = view.and_then(|view| self.buffers.bytes(&view)).unwrap_or_default();
            return Ok(Arc::new(codecs::read_embedded(&name, bytes)?));
        };
        match uri::resolve(self.path, uri)? {
            Resource::File(file) => Ok(self.loader.picture(&file)?),
            Resource::Embedded(bytes) => Ok(Arc::new(codecs::read_embedded(&name, &bytes)?)),
        }
    }
}

fn address_mode(mode: WrappingMode) -> AddressMode {
    match mode {
        WrappingMode::ClampToEdge => AddressMode::ClampToEdge,
        WrappingMode::MirroredRepeat => AddressMode::MirrorRepeat,
        WrappingMode::Repeat => AddressMode::Repeat,
    }
}
