//! Opening a window on a device that Scumble can draw with.

use std::sync::Arc;

use eframe::{
    egui,
    egui_wgpu::{WgpuSetup, WgpuSetupCreateNew},
};
use scumble_runtime::{offscreen::Gpu, scene::SceneError};

use crate::{device::WindowDevice, pointer::PointerPacing};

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

/// Runs until the window is closed. `size` is in points.
pub(crate) fn open<A: eframe::App>(
    title: &str,
    size: [f32; 2],
    make_app: impl FnOnce(WindowDevice, &egui::Context) -> Result<A, WindowError>,
) -> Result<(), WindowError> {
    let create: eframe::AppCreator = Box::new(|creation| {
        let context = &creation.egui_ctx;
        context.set_theme(egui::Theme::Dark);
        context.add_plugin(PointerPacing::default());
        let state = creation.wgpu_render_state.clone().expect("wgpu is the only renderer that is built");
        let app = make_app(WindowDevice::new(state), context)?;
        Ok(Box::new(app))
    });
    eframe::run_native(title, native_options(size), create).map_err(window_error)
}

fn native_options(size: [f32; 2]) -> eframe::NativeOptions {
    let mut options = eframe::NativeOptions { dithering: false, ..Default::default() };
    options.viewport = options.viewport.with_inner_size(size).with_icon(egui::IconData::default());
    options.wgpu_options.wgpu_setup = WgpuSetup::CreateNew(WgpuSetupCreateNew {
        device_descriptor: Arc::new(Gpu::descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    });
    options
}

fn window_error(error: eframe::Error) -> WindowError {
    match error {
        eframe::Error::WinitEventLoop(_) => WindowError::NoDisplay,
        eframe::Error::AppCreation(cause) => match cause.downcast::<WindowError>() {
            Ok(ours) => *ours,
            Err(other) => WindowError::Failed(other.to_string()),
        },
        other => WindowError::Failed(other.to_string()),
    }
}
