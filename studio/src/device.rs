//! Drawing on a window's own device, and showing that device's textures in the window.

use std::collections::HashMap;

use eframe::{
    egui::{TextureId, Vec2},
    egui_wgpu::RenderState,
};
use scumble_runtime::offscreen::Gpu;

/// The pixels that cover so many points: at least one each way.
pub(crate) fn size_in_pixels(points: Vec2, pixels_per_point: f32) -> [usize; 2] {
    let pixels = (points * pixels_per_point).round().max(Vec2::splat(1.0));
    [pixels.x as usize, pixels.y as usize]
}

/// A texture that egui knows.
struct Registration {
    id: TextureId,
    /// Since unused textures were last freed.
    was_used: bool,
}

pub(crate) struct WindowDevice {
    pub gpu: Gpu,
    state: RenderState,
    registrations: HashMap<wgpu::Texture, Registration>,
}

impl WindowDevice {
    pub fn new(state: RenderState) -> Self {
        let gpu = Gpu::adopt(state.adapter.clone(), state.device.clone(), state.queue.clone());
        Self { gpu, state, registrations: HashMap::new() }
    }

    /// What egui paints a texture by. It stays good for as long as every frame asks for it.
    pub fn texture_id(&mut self, texture: &wgpu::Texture) -> TextureId {
        if let Some(registration) = self.registrations.get_mut(texture) {
            registration.was_used = true;
            return registration.id;
        }
        let view = texture.create_view(&Default::default());
        let mut renderer = self.state.renderer.write();
        let id = renderer.register_native_texture(self.gpu.device(), &view, wgpu::FilterMode::Linear);
        self.registrations.insert(texture.clone(), Registration { id, was_used: true });
        id
    }

    /// Lets go of the textures that the last frame didn't show.
    pub fn free_unused_textures(&mut self) {
        for (_, unused) in self.registrations.extract_if(|_, registration| !registration.was_used) {
            self.state.renderer.write().free_texture(&unused.id);
        }
        for registration in self.registrations.values_mut() {
            registration.was_used = false;
        }
    }
}
