//! What the demo writes over its picture.

use eframe::egui::{self, Align2, Color32, Context, RichText, Ui};
use scumble_runtime::scene::Styling;

use super::{app::Demo, keys};

const SHADE: Color32 = Color32::from_black_alpha(190);
const ERROR_FILL: Color32 = Color32::from_rgb(120, 20, 24);
const MAX_ERROR_LINES: usize = 16;
/// In a window of fewer points across, the keys would cover the status.
const MIN_WIDTH_FOR_KEYS: f32 = 560.0;

impl Demo<'_> {
    /// An error is shown even while the rest is hidden.
    pub fn show_overlay(&self, context: &Context, full_size: [usize; 2]) {
        if let Some(error) = self.error_text() {
            corner_panel(context, Align2::LEFT_BOTTOM, ERROR_FILL, |ui| show_error(ui, &error));
        }
        if self.is_overlay_hidden {
            return;
        }
        corner_panel(context, Align2::LEFT_TOP, SHADE, |ui| self.show_status(ui, full_size));
        if context.content_rect().width() >= MIN_WIDTH_FOR_KEYS {
            corner_panel(context, Align2::RIGHT_TOP, SHADE, show_keys);
        }
    }

    fn error_text(&self) -> Option<String> {
        match &self.live.error {
            Some(error) => Some(error.to_string()),
            None => self.draw_error.as_ref().map(ToString::to_string),
        }
    }

    fn show_status(&self, ui: &mut Ui, full_size: [usize; 2]) {
        let sources = &self.live.sources;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.label(RichText::new(sources.style_name()).size(17.0));
        if let Some(style) = &sources.style {
            let state = if style.notes.training.is_none() { ", still training" } else { "" };
            ui.label(format!("strength {:.1}{state}", sources.styling.controls.strength));
            ui.label(describe(&sources.styling));
        }
        if let Some(layer) = self.layer {
            ui.label(format!("activations of layer {layer}"));
        }

        let [width, height] = self.drawing.size;
        let reduced = if self.drawing.size == full_size { "" } else { ", reduced until you pause" };
        ui.label(format!("{width}×{height}{reduced}"));
        egui::Grid::new("times").min_row_height(12.0).show(ui, |ui| {
            for (name, microseconds) in &self.drawing.pass_times {
                ui.label(name);
                ui.monospace(format!("{microseconds:7.0} µs"));
                ui.end_row();
            }
        });

        for line in sources.scene.warnings().iter().chain(&self.screenshot_notice) {
            ui.label(line);
        }
    }
}

/// Its scale, and what its marks do.
fn describe(styling: &Styling) -> String {
    let scale = if styling.is_scale_auto { "auto".into() } else { styling.controls.scale.to_string() };
    let marks = match (styling.marks_follow, styling.boil > 0.0) {
        (false, false) => "",
        (true, false) => ", marks follow",
        (false, true) => ", marks boil",
        (true, true) => ", marks follow and boil",
    };
    format!("scale {scale}{marks}")
}

fn corner_panel(context: &Context, corner: Align2, fill: Color32, contents: impl FnOnce(&mut Ui)) {
    let inset = -10.0 * corner.to_sign();
    egui::Area::new(egui::Id::new(corner)).anchor(corner, inset).interactable(false).show(context, |ui| {
        ui.set_max_width(context.content_rect().width() - 36.0);
        ui.visuals_mut().override_text_color = Some(Color32::from_gray(235));
        egui::Frame::new().fill(fill).corner_radius(6).inner_margin(8).show(ui, contents);
    });
}

fn show_error(ui: &mut Ui, error: &str) {
    let lines: Vec<_> = error.lines().take(MAX_ERROR_LINES).collect();
    ui.monospace(lines.join("\n"));
}

fn show_keys(ui: &mut Ui) {
    egui::Grid::new("keys").min_row_height(12.0).show(ui, |ui| {
        for (key, effect) in keys::HELP {
            ui.colored_label(Color32::from_gray(160), key);
            ui.label(effect);
            ui.end_row();
        }
    });
}
