//! `scumble demo`: a scene with a look on it, live.

mod app;
mod drawing;
mod keys;
mod live;
mod overlay;

use std::{
    error::Error,
    path::{Path, PathBuf},
    time::Duration,
};

use scumble_model::Controls;
use scumble_runtime::scene::Styling;

use self::{
    app::Demo,
    live::{LiveScene, Sources},
};
use crate::window::{self, WindowError};

/// What has happened in the demo's window, for a log.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum DemoEvent<'a> {
    /// One of the scene's warnings, as it was first read.
    Warning(&'a str),
    /// Files have changed, and the window shows them as they now are.
    #[non_exhaustive]
    Reloaded {
        /// Reading and compiling together.
        took: Duration,
        /// How many new pipelines it needed.
        compiled: usize,
    },
    /// A screenshot has been written to this file.
    ScreenshotSaved(&'a Path),
    /// A changed file can't be shown, or a screenshot can't be taken. The window stays open.
    Failed(&'a dyn Error),
}

/// Opens a window on a scene, or on the built-in one, and follows its files until the window is closed.
///
/// Warnings and errors are shown in the window. [`demo_with_observer`] hands them to the caller too.
pub fn demo(scene: Option<PathBuf>, style: Option<PathBuf>, controls: Controls) -> Result<(), WindowError> {
    demo_with_observer(scene, style, Styling::new(controls), &mut |_| {})
}

/// As [`demo()`], with all of a styling, and telling `observer` of warnings, reloads, screenshots and failures as they happen.
pub fn demo_with_observer(
    scene: Option<PathBuf>,
    style: Option<PathBuf>,
    styling: Styling,
    observer: &mut dyn FnMut(DemoEvent),
) -> Result<(), WindowError> {
    let title = match &scene {
        Some(path) => format!("Scumble: {}", path.display()),
        None => "Scumble".into(),
    };
    let sources = Sources::open(scene, style, styling)?;
    for warning in sources.scene.warnings() {
        observer(DemoEvent::Warning(warning));
    }
    window::open(&title, [1280.0, 720.0], move |device, _| {
        let live = LiveScene::new(&device.gpu, sources)?;
        Ok(Demo::new(device, live, observer))
    })
}
