//! Shaders with the values and pictures that they read, and the standard material.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, OnceLock},
};

use glam::Vec3;
use scumble_graph::Needs;
use scumble_model::Frame;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode};

/// What fills a texture slot that is given no picture.
pub(super) fn white_texture() -> Arc<Frame> {
    static WHITE: LazyLock<Arc<Frame>> = LazyLock::new(|| Arc::new(Frame::from_fn(1, 1, |_, _| [255; 4])));
    WHITE.clone()
}

/// WGSL that has a compiled graph's bindings, with what goes in them.
#[derive(Clone, Debug)]
pub(super) struct Program {
    /// Where it came from, for errors and for the name of its pass.
    pub file: PathBuf,
    pub wgsl: Arc<str>,
    pub parameters: Vec<[f32; 4]>,
    /// By slot. In a screen graph they come after the scene's colour and depth.
    pub textures: Vec<TextureSlot>,
    /// Of a screen graph.
    pub needs: Needs,
}

#[derive(Clone, Debug)]
pub(super) struct TextureSlot {
    pub picture: Arc<Frame>,
    pub content: Content,
    pub sampling: Sampling,
}

/// What a picture's numbers stand for, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Content {
    /// sRGB-encoded colour, which the shader reads as linear light.
    Light,
    /// sRGB-encoded colour, which the shader reads as it is stored. Graphs work on such values.
    EncodedColour,
    /// Normals, roughness and the like.
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sampling {
    pub wrap_u: AddressMode,
    pub wrap_v: AddressMode,
    pub magnify: FilterMode,
    pub minify: FilterMode,
    /// `None` reads the full-size picture alone.
    pub mipmaps: Option<MipmapFilterMode>,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            wrap_u: AddressMode::Repeat,
            wrap_v: AddressMode::Repeat,
            magnify: FilterMode::Linear,
            minify: FilterMode::Linear,
            mipmaps: Some(MipmapFilterMode::Linear),
        }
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
    /// Whether the program defines `material_offset` too.
    pub moves_vertices: bool,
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
    /// [`Content::Light`] as glTF asks, or [`Content::EncodedColour`], which a scene's own textures are blended as.
    pub colour_content: Content,
    pub maps: Maps,
}

/// One of the standard material's pictures.
pub(super) struct Map {
    pub picture: Arc<Frame>,
    pub sampling: Sampling,
}

#[derive(Default)]
pub(super) struct Maps {
    pub colour: Option<Map>,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness: Option<Map>,
    pub normal: Option<Map>,
    pub occlusion: Option<Map>,
    pub emissive: Option<Map>,
}

impl Maps {
    fn has_more_than_colour(&self) -> bool {
        [&self.metallic_roughness, &self.normal, &self.occlusion, &self.emissive].into_iter().any(Option::is_some)
    }

    /// In the order of `standard.wgsl`'s bindings.
    fn into_slots(self, colour_content: Content) -> Vec<TextureSlot> {
        let slot = |map: Option<Map>, content| match map {
            Some(Map { picture, sampling }) => TextureSlot { picture, content, sampling },
            None => TextureSlot { picture: white_texture(), content, sampling: Sampling::default() },
        };
        vec![
            slot(self.colour, colour_content),
            slot(self.metallic_roughness, Content::Data),
            slot(self.normal, Content::Data),
            slot(self.occlusion, Content::Data),
            slot(self.emissive, Content::Light),
        ]
    }
}

/// One of the four forms of `standard.wgsl`, which all materials of that form share.
fn standard_wgsl(is_masked: bool, has_maps: bool) -> Arc<str> {
    static FORMS: [[OnceLock<Arc<str>>; 2]; 2] = [const { [const { OnceLock::new() }; 2] }; 2];
    let write = || {
        let body = include_str!("draw/wgsl/standard.wgsl");
        format!("const IS_MASKED = {is_masked};\nconst HAS_MAPS = {has_maps};\n{body}").into()
    };
    FORMS[usize::from(is_masked)][usize::from(has_maps)].get_or_init(write).clone()
}

impl StandardMaterial {
    /// `file` is where it was written.
    pub fn into_material(self, file: &Path) -> Material {
        // The rows of `Parameters` in standard.wgsl.
        let parameters = vec![
            self.colour,
            self.emissive.extend(f32::from(self.is_unlit)).to_array(),
            [self.roughness, self.metalness, self.normal_scale, self.occlusion_strength],
            [self.alpha_cutoff, f32::from(self.colour_content == Content::EncodedColour), 0.0, 0.0],
        ];
        let wgsl = standard_wgsl(self.alpha_mode == AlphaMode::Mask, self.maps.has_more_than_colour());
        let textures = self.maps.into_slots(self.colour_content);
        let program = Program { file: file.into(), wgsl, parameters, textures, needs: Needs::default() };
        Material { program, moves_vertices: false, alpha_mode: self.alpha_mode, is_two_sided: self.is_two_sided }
    }
}
