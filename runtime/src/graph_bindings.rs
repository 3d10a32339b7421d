//! What a compiled graph reads, as `docs/exporting.md` lays it out. Previews and scenes both bind it.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingResource, BindingType, Buffer, TextureSampleType, TextureView};

use crate::textures::UNIFORM;

/// In group 0. A mesh's own matrices are at 1.
#[cfg_attr(not(feature = "scenes"), expect(dead_code, reason = "a preview binds the first few by their order"))]
pub(crate) mod binding {
    pub const FRAME: u32 = 0;
    pub const PARAMETERS: u32 = 2;
    pub const SAMPLER: u32 = 3;
    pub const FIRST_TEXTURE: u32 = 4;
    pub const SHADOW_MAP: u32 = 18;
    pub const SCENE_NORMALS: u32 = 19;
    pub const SUN: u32 = 20;
}

/// Column by column.
pub(crate) type Matrix = [[f32; 4]; 4];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FrameUniform {
    pub view_projection: Matrix,
    pub camera_position: [f32; 3],
    pub time: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SunUniform {
    pub shadow_projection: Matrix,
    pub direction: [f32; 3],
    /// 0 for no shadows.
    pub shadow_texel: f32,
    /// Three channels, and padding.
    pub light: [f32; 4],
}

/// What only some graphs read.
pub(crate) struct SceneBindings<'a> {
    pub shadow_map: &'a TextureView,
    pub normals: &'a TextureView,
    /// It holds a [`SunUniform`].
    pub sun: &'a Buffer,
}

impl<'a> SceneBindings<'a> {
    pub fn entries(self) -> [(u32, BindingResource<'a>); 3] {
        [
            (binding::SHADOW_MAP, BindingResource::TextureView(self.shadow_map)),
            (binding::SCENE_NORMALS, BindingResource::TextureView(self.normals)),
            (binding::SUN, self.sun.as_entire_binding()),
        ]
    }
}

/// That of [`SceneBindings`].
pub(crate) fn scene_layout() -> [(u32, BindingType); 3] {
    let unfiltered = texture_binding(TextureSampleType::Float { filterable: false });
    [(binding::SHADOW_MAP, unfiltered), (binding::SCENE_NORMALS, unfiltered), (binding::SUN, UNIFORM)]
}

pub(crate) fn texture_binding(sample_type: TextureSampleType) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}
