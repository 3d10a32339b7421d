//! Shaders with the values and pictures that they read, and the standard material.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use glam::Vec3;
use scumble_model::Frame;
use wgpu::AddressMode;

/// What fills a texture slot that is given no picture.
pub(super) fn white_texture() -> Arc<Frame> {
    static WHITE: LazyLock<Arc<Frame>> = LazyLock::new(|| Arc::new(Frame::from_fn(1, 1, |_, _| [255; 4])));
    WHITE.clone()
}

/// WGSL that has a compiled graph's bindings, with what goes in them.
#[derive(Debug)]
pub(super) struct Program {
    /// Where it came from, for errors and for the name of its pass.
    pub file: PathBuf,
    pub wgsl: String,
    pub parameters: Vec<[f32; 4]>,
    /// By slot. In a screen graph they come after the scene's colour and depth.
    pub textures: Vec<Arc<Frame>>,
    pub sampling: Sampling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sampling {
    pub wrap_u: AddressMode,
    pub wrap_v: AddressMode,
    /// Whether magnified texels are drawn as squares.
    pub is_nearest: bool,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { wrap_u: AddressMode::Repeat, wrap_v: AddressMode::Repeat, is_nearest: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum AlphaMode {
    Opaque,
    /// Pixels are kept or dropped, in shadows too.
    Mask,
    /// It writes no depth, and casts no shadow.
    Blend,
}

#[derive(Debug)]
pub(super) struct Material {
    /// It defines `fn material(input: Varyings) -> vec4f`.
    pub program: Program,
    pub alpha_mode: AlphaMode,
    pub is_two_sided: bool,
}

/// glTF's metallic-roughness material, in linear light. `standard.wgsl` draws it.
pub(super) struct StandardMaterial {
    pub colour: [f32; 4],
    pub emissive: Vec3,
    pub roughness: f32,
    pub metalness: f32,
    /// 0 without a normal map.
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha_mode: AlphaMode,
    /// A mask drops pixels whose alpha is less.
    pub alpha_cutoff: f32,
    pub is_unlit: bool,
    pub is_two_sided: bool,
    pub maps: Maps,
    pub sampling: Sampling,
}

#[derive(Default)]
pub(super) struct Maps {
    pub colour: Option<Arc<Frame>>,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness: Option<Arc<Frame>>,
    pub normal: Option<Arc<Frame>>,
    pub occlusion: Option<Arc<Frame>>,
    pub emissive: Option<Arc<Frame>>,
}

impl Maps {
    fn has_more_than_colour(&self) -> bool {
        [&self.metallic_roughness, &self.normal, &self.occlusion, &self.emissive].into_iter().any(Option::is_some)
    }

    /// In the order of `standard.wgsl`'s bindings.
    fn into_slots(self) -> Vec<Arc<Frame>> {
        let maps = [self.colour, self.metallic_roughness, self.normal, self.occlusion, self.emissive];
        maps.into_iter().map(|map| map.unwrap_or_else(white_texture)).collect()
    }
}

impl StandardMaterial {
    /// `file` is where it was written.
    pub fn into_material(self, file: &Path) -> Material {
        // The rows of `Parameters` in standard.wgsl.
        let parameters = vec![
            self.colour,
            self.emissive.extend(f32::from(self.is_unlit)).to_array(),
            [self.roughness, self.metalness, self.normal_scale, self.occlusion_strength],
            [self.alpha_cutoff, 0.0, 0.0, 0.0],
        ];
        let wgsl = format!(
            "const IS_MASKED = {};\nconst HAS_MAPS = {};\n{}",
            self.alpha_mode == AlphaMode::Mask,
            self.maps.has_more_than_colour(),
            include_str!("draw/wgsl/standard.wgsl")
        );
        let textures = self.maps.into_slots();
        let program = Program { file: file.into(), wgsl, parameters, textures, sampling: self.sampling };
        Material { program, alpha_mode: self.alpha_mode, is_two_sided: self.is_two_sided }
    }
}
