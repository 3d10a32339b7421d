//! The sun's shadow map, and where it lies.

use glam::{Mat4, Vec3};
use wgpu::{BindGroup, BindGroupLayout, BindingResource, BindingType, Device, TextureUsages, TextureView};

use super::DEPTH_FORMAT;
use crate::{
    graph_bindings::texture_binding,
    scene::{Scene, View},
    textures,
};

/// In texels.
const SIDE: u32 = 2048;

#[derive(Debug)]
pub(super) struct ShadowMap {
    pub depth: TextureView,
    /// Group 1 of `mesh.wgsl`.
    pub bindings: BindGroup,
}

impl ShadowMap {
    pub fn new(device: &Device) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let texture = textures::create(device, [SIDE, SIDE, 1], DEPTH_FORMAT, usage);
        let depth = textures::layer(&texture, 0);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            compare: Some(wgpu::CompareFunction::LessEqual),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let resources = [(0, BindingResource::TextureView(&depth)), (1, BindingResource::Sampler(&sampler))];
        let bindings = textures::bind(device, &Self::layout(device), resources);
        Self { depth, bindings }
    }

    pub fn layout(device: &Device) -> BindGroupLayout {
        let entries = [
            (0, texture_binding(wgpu::TextureSampleType::Depth)),
            (1, BindingType::Sampler(wgpu::SamplerBindingType::Comparison)),
        ];
        textures::layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, entries)
    }
}

/// How the sun sees the world.
#[derive(Clone, Copy)]
pub(super) struct SunProjection {
    /// From the world to the shadow map's clip space.
    pub matrix: Mat4,
    /// In units of the world.
    pub texel_width: f32,
}

impl SunProjection {
    /// `None` if nothing casts a shadow.
    ///
    /// The map covers the objects, or of a large scene what is round the camera's target. It grows in powers of two
    /// and moves in whole texels, so that edges don't crawl.
    pub fn new(scene: &Scene, view: View) -> Option<Self> {
        if !scene.sun.shadows || scene.bounds.sphere().is_none() {
            return None;
        }
        let to_sun = scene.sun.direction.0;
        let up = if to_sun.y.abs() < 0.99 { Vec3::Y } else { Vec3::Z };
        let to_sun_space = Mat4::look_to_rh(Vec3::ZERO, -to_sun, up);
        let casters = scene.bounds.transformed(to_sun_space);

        let radius_for_view = (1.2 * view.distance()).log2().round().exp2();
        let radius_for_casters = 0.51 * (casters.max - casters.min).max_element();
        let radius = radius_for_view.min(radius_for_casters);
        let texel_width = 2.0 * radius / SIDE as f32;

        // Further out, part of the map would be spent on nothing.
        let lowest_centre = casters.centre().min(casters.min + radius);
        let highest_centre = casters.centre().max(casters.max - radius);
        let centre = to_sun_space.transform_point3(view.target).clamp(lowest_centre, highest_centre);
        let centre = (centre / texel_width).round() * texel_width;

        let margin = 0.01 * radius;
        let near = -casters.max.z - margin;
        let far = -casters.min.z + margin;
        let low = centre - radius;
        let high = centre + radius;
        let projection = Mat4::orthographic_rh(low.x, high.x, low.y, high.y, near, far);
        Some(Self { matrix: projection * to_sun_space, texel_width })
    }
}
