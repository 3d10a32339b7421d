//! Opening a window on a device that Scumble can draw with, and showing that device's textures in it.

use std::{collections::HashMap, sync::Arc};

use eframe::{
    egui::{self, TextureId},
    egui_wgpu::{RenderState, WgpuSetup, WgpuSetupCreateNew},
};
use scumble_runtime::{offscreen::Gpu, scene::SceneError};

use crate::pointer::Pacing;

/// Why a window can't be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum WindowError {
    #[error(
        "there is no display to open a window on; `scumble render`, `graph preview`, `evolve` and `train` need none"
    )]
    NoDisplay,
    #[error("the window failed: {0}; check the graphics driver, or use `scumble render`")]
    Failed(String),
    #[error("{0}")]
    Graph(String),
    #[error(transparent)]
    Scene(#[from] SceneError),
}

/// The window's device, and the textures that the interface knows.
pub(crate) struct Screen {
    pub gpu: Gpu,
    state: RenderState,
    /// The flag says that it has been shown since the last sweep.
    known: HashMap<wgpu::Texture, (TextureId, bool)>,
}

impl Screen {
    pub fn id(&mut self, texture: &wgpu::Texture) -> TextureId {
        let register = || {
            let view = texture.create_view(&Default::default());
            (
                self.state.renderer.write().register_native_texture(self.gpu.device(), &view, wgpu::FilterMode::Linear),
                true,
            )
        };
        let known = self.known.entry(texture.clone()).or_insert_with(register);
        known.1 = true;
        known.0
    }

    /// Lets go of the textures that the last frame didn't show.
    pub fn sweep(&mut self) {
        for (_, (id, _)) in self.known.extract_if(|_, (_, was_shown)| !std::mem::take(was_shown)) {
            self.state.renderer.write().free_texture(&id);
        }
    }
}

/// Runs until the window is closed.
pub(crate) fn open<A: eframe::App + 'static>(
    title: &str,
    size: [f32; 2],
    make: impl FnOnce(Screen, &egui::Context) -> Result<A, WindowError>,
) -> Result<(), WindowError> {
    let mut options = eframe::NativeOptions { dithering: false, ..Default::default() };
    options.viewport = options.viewport.with_inner_size(size).with_icon(egui::IconData::default());
    let setup = WgpuSetupCreateNew {
        device_descriptor: Arc::new(Gpu::descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    };
    options.wgpu_options.wgpu_setup = WgpuSetup::CreateNew(setup);
    let create = |context: &eframe::CreationContext| {
        context.egui_ctx.set_theme(egui::Theme::Dark);
        context.egui_ctx.add_plugin(Pacing::default());
        let state = context.wgpu_render_state.clone().expect("wgpu is the only renderer that is built");
        let gpu = Gpu::adopt(state.adapter.clone(), state.device.clone(), state.queue.clone());
        Ok(Box::new(make(Screen { gpu, state, known: HashMap::new() }, &context.egui_ctx)?) as Box<dyn eframe::App>)
    };
    eframe::run_native(title, options, Box::new(create)).map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) => WindowError::NoDisplay,
        eframe::Error::AppCreation(error) => {
            error.downcast().map_or_else(|other| WindowError::Failed(other.to_string()), |ours| *ours)
        }
        error => WindowError::Failed(error.to_string()),
    })
}
