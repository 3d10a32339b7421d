//! The uniform of `view.wgsl`: the camera, the sky and the lights.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::shadow::SunProjection;
use crate::{
    graph_bindings::{FrameUniform, SunUniform},
    scene::{Scene, View, file},
};

/// The length of `lamps` in `view.wgsl`.
pub(in crate::scene) const MAX_LAMPS: usize = 16;

/// `SceneView` in `view.wgsl`, which says what each field is. A `Vec4` here is a `vec3f` and its padding.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ViewUniform {
    view_projection: Mat4,
    camera_position: Vec3,
    time: f32,
    shadow_projection: Mat4,
    right: Vec3,
    near: f32,
    up: Vec3,
    shadow_texel: f32,
    forward: Vec3,
    fog: f32,
    to_sun: Vec3,
    clouds: f32,
    sun: Vec3,
    lamp_count: f32,
    top: Vec3,
    depth_scale: f32,
    horizon: Vec4,
    ground: Vec4,
    pub shift: Shift,
    lamps: [LampUniform; MAX_LAMPS],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Shift {
    pub in_clip_space: Vec2,
    pub in_pixels: Vec2,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LampUniform {
    position: Vec4,
    light: Vec4,
}

impl ViewUniform {
    /// `aspect` is the frame's width over its height.
    pub fn new(scene: &Scene, view: View, aspect: f32, time: f32, shadow: Option<SunProjection>) -> Self {
        let axes = view.axes();
        let projection = Mat4::perspective_infinite_reverse_rh(view.fov.to_radians(), aspect, scene.camera.near);
        let mut lamps = [LampUniform::zeroed(); MAX_LAMPS];
        for (slot, lamp) in lamps.iter_mut().zip(&scene.lamps) {
            *slot = LampUniform::new(lamp);
        }
        Self {
            view_projection: projection * Mat4::look_to_rh(view.position, axes.forward, axes.up),
            camera_position: view.position,
            time,
            shadow_projection: shadow.map_or(Mat4::IDENTITY, |shadow| shadow.matrix),
            right: axes.right * view.tan_half_fov() * aspect,
            near: scene.camera.near,
            up: axes.up * view.tan_half_fov(),
            shadow_texel: shadow.map_or(0.0, |shadow| shadow.texel_width),
            forward: axes.forward,
            fog: scene.sky.fog.0,
            to_sun: scene.sun.direction.0,
            clouds: scene.sky.clouds.0,
            sun: scene.sun.colour.linear() * scene.sun.strength.0,
            lamp_count: scene.lamps.len() as f32,
            top: scene.sky.top.linear(),
            depth_scale: scene.depth_scale,
            horizon: scene.sky.horizon.linear().extend(0.0),
            ground: scene.sky.ground.linear().extend(0.0),
            shift: Shift::zeroed(),
            lamps,
        }
    }

    /// Its near plane lies where the depth that the chain reads is 1.
    pub fn for_screen_graphs(&self) -> FrameUniform {
        let view_projection = Mat4::from_scale(Vec3::new(1.0, 1.0, self.depth_scale)) * self.view_projection;
        FrameUniform {
            view_projection: view_projection.to_cols_array_2d(),
            camera_position: self.camera_position.into(),
            time: self.time,
        }
    }

    pub fn sun_for_graphs(&self) -> SunUniform {
        SunUniform {
            shadow_projection: self.shadow_projection.to_cols_array_2d(),
            direction: self.to_sun.into(),
            shadow_texel: self.shadow_texel,
            light: self.sun.extend(0.0).into(),
        }
    }
}

impl LampUniform {
    fn new(lamp: &file::Lamp) -> Self {
        let colour = lamp.colour.map_or(Vec3::ONE, |colour| colour.linear());
        let strength = lamp.strength.map_or(1.0, |strength| strength.0);
        Self { position: lamp.position.0.extend(0.0), light: (colour * strength).extend(0.0) }
    }
}
