//! What the demo writes over its picture.

use eframe::egui::{self, Align2, Color32, Context, Rect, RichText, Sense, Ui, vec2};

use super::Demo;

const KEYS: [(&str, &str); 9] = [
    ("drag, right drag, wheel", "orbit, pan, zoom"),
    ("left, right", "style"),
    ("up, down", "strength"),
    ("L, shift+L", "a layer's activations"),
    ("space", "pause"),
    ("R", "the scene's camera"),
    ("S", "screenshot"),
    ("H", "hide this"),
    ("Esc", "quit"),
];

fn card(context: &Context, corner: Align2, fill: Color32, contents: impl FnOnce(&mut Ui)) {
    let inset = -10.0 * corner.to_sign();
    egui::Area::new(egui::Id::new(corner)).anchor(corner, inset).interactable(false).show(context, |ui| {
        ui.set_max_width(context.content_rect().width() - 36.0);
        ui.visuals_mut().override_text_color = Some(Color32::from_gray(235));
        egui::Frame::new().fill(fill).corner_radius(6).inner_margin(8).show(ui, contents);
    });
}

impl Demo {
    pub(super) fn overlay(&self, context: &Context, is_reduced: bool) {
        let (files, shade) = (&self.live.files, Color32::from_black_alpha(190));
        if let Some(error) = self.live.error.as_ref().or(self.failure.as_ref()) {
            let text: Vec<_> = error.lines().take(16).collect();
            card(context, Align2::LEFT_BOTTOM, Color32::from_rgb(120, 20, 24), |ui| _ = ui.monospace(text.join("\n")));
        }
        if self.is_bare {
            return;
        }
        card(context, Align2::LEFT_TOP, shade, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.label(RichText::new(files.style_name()).size(17.0));
            if let Some(style) = &files.style {
                let state = if style.notes.training.is_none() { ", still training" } else { "" };
                ui.label(format!("strength {:.1}{state}", files.controls.strength));
            }
            if let Some(layer) = self.layer {
                ui.label(format!("activations of layer {layer}"));
            }
            let reduced = if is_reduced { ", reduced until you pause" } else { "" };
            ui.label(format!("{}×{}{reduced}", self.size[0], self.size[1]));
            egui::Grid::new("times").min_row_height(12.0).show(ui, |ui| {
                for (name, microseconds) in &self.times {
                    ui.label(name);
                    ui.monospace(format!("{microseconds:7.0} µs"));
                    ui.end_row();
                }
            });
            files.scene.warnings().iter().chain(&self.notice).for_each(|line| _ = ui.label(line));
        });
        if context.content_rect().width() < 560.0 {
            return;
        }
        card(context, Align2::RIGHT_TOP, shade, |ui| {
            egui::Grid::new("keys").min_row_height(12.0).show(ui, |ui| {
                for (key, effect) in KEYS {
                    ui.colored_label(Color32::from_gray(160), key);
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });
    }

    /// The line between before and after, which can be dragged.
    pub(super) fn divider(&mut self, ui: &Ui, frame: Rect) {
        let middle = frame.lerp_inside([self.split, 0.5]);
        let handle = ui.interact(
            Rect::from_center_size(middle, vec2(24.0, frame.height())),
            ui.id().with("split"),
            Sense::drag(),
        );
        if let Some(pointer) = handle.on_hover_cursor(egui::CursorIcon::ResizeHorizontal).interact_pointer_pos() {
            self.split = ((pointer.x - frame.left()) / frame.width()).clamp(0.0, 1.0);
        }
        ui.painter().vline(middle.x, frame.y_range(), (2.0, Color32::WHITE));
        ui.painter().circle(middle, 9.0, Color32::from_gray(40), (2.0, Color32::WHITE));
    }
}
