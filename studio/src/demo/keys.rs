//! What the demo's keys do.

use std::path::PathBuf;

use eframe::egui::{Context, Event, Key, ViewportCommand};
use scumble_model::{
    files::{Batch, WriteError},
    pictures::{self, PictureError},
};
use scumble_runtime::offscreen::GpuError;

use super::{DemoEvent, app::Demo};
use crate::orbit::Orbit;

/// What to press, and what it does.
pub(super) const HELP: [(&str, &str); 11] = [
    ("drag, right drag, wheel", "orbit, pan, zoom"),
    ("left, right", "style"),
    ("up, down", "strength"),
    ("minus, plus, A", "scale, or auto"),
    ("F, B", "marks follow, marks boil"),
    ("L, shift+L", "a layer's activations"),
    ("space", "pause"),
    ("R", "the scene's camera"),
    ("S", "screenshot"),
    ("H", "hide this"),
    ("Esc", "quit"),
];

#[derive(Debug, thiserror::Error)]
enum ScreenshotError {
    #[error(transparent)]
    Draw(#[from] GpuError),
    #[error(transparent)]
    Encode(#[from] PictureError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

fn unused_screenshot_path() -> PathBuf {
    let mut paths = (1..).map(|number| PathBuf::from(format!("screenshot-{number:03}.png")));
    paths.find(|path| !path.exists()).expect("the numbers are endless")
}

impl Demo<'_> {
    pub fn handle_keys(&mut self, context: &Context, full_size: [usize; 2]) {
        for event in context.input(|input| input.events.clone()) {
            let Event::Key { key, pressed: true, modifiers, .. } = event else { continue };
            match key {
                Key::ArrowLeft => self.live.step_style(-1),
                Key::ArrowRight => self.live.step_style(1),
                Key::ArrowDown => self.live.step_strength(-0.1),
                Key::ArrowUp => self.live.step_strength(0.1),
                Key::Minus => self.live.step_scale(-0.5),
                Key::Plus | Key::Equals => self.live.step_scale(0.5),
                Key::A => self.live.restyle(|styling| styling.is_scale_auto = !styling.is_scale_auto),
                Key::F => self.live.restyle(|styling| styling.marks_follow = !styling.marks_follow),
                Key::B => self.live.toggle_boil(),
                Key::L if modifiers.shift => self.step_layer(-1),
                Key::L => self.step_layer(1),
                Key::Space => self.is_paused = !self.is_paused,
                Key::R => self.orbit = Orbit::default(),
                Key::H => self.is_overlay_hidden = !self.is_overlay_hidden,
                Key::S | Key::F12 => self.take_screenshot(full_size),
                Key::Escape => context.send_viewport_cmd(ViewportCommand::Close),
                _ => {}
            }
        }
    }

    /// Goes round the hidden layers and the picture, which counts as the layer after the last.
    fn step_layer(&mut self, by: isize) {
        let layers = self.live.renderer.hidden_layers();
        let current = self.layer.unwrap_or(layers);
        let next = (current as isize + by).rem_euclid(layers as isize + 1) as usize;
        self.layer = (next < layers).then_some(next);
    }

    fn take_screenshot(&mut self, size: [usize; 2]) {
        match self.write_screenshot(size) {
            Ok(path) => {
                self.screenshot_notice = Some(format!("saved {}", path.display()));
                (self.observer)(DemoEvent::ScreenshotSaved(&path));
            }
            Err(error) => {
                self.screenshot_notice = Some(format!("error: {error}"));
                (self.observer)(DemoEvent::Failed(&error));
            }
        }
    }

    fn write_screenshot(&mut self, size: [usize; 2]) -> Result<PathBuf, ScreenshotError> {
        let path = unused_screenshot_path();
        let texture = self.draw(size)?.after;
        let frame = self.live.renderer.read(&texture)?;
        let mut batch = Batch::default();
        pictures::add(&mut batch, &path, &frame)?;
        batch.commit()?;
        Ok(path)
    }
}
