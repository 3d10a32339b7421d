//! Text on the canvas. egui would stretch glyphs with the view, so they are made at the size they are seen at.

use std::sync::Arc;

use eframe::egui::{Align2, Color32, FontId, Galley, Pos2, Rect, Ui, Vec2, emath::TSTransform, epaint::TextShape};

/// As `Painter::text`, with `size` in the graph's space.
pub(super) fn paint_text(
    ui: &Ui,
    position: Pos2,
    anchor: Align2,
    text: impl ToString,
    size: f32,
    colour: Color32,
) -> Rect {
    let galley = layout(ui, text.to_string(), size, colour, f32::INFINITY);
    paint_galley(ui, position, anchor, galley)
}

fn zoom(ui: &Ui) -> f32 {
    ui.ctx().layer_transform_to_global(ui.layer_id()).map_or(1.0, |view| view.scaling)
}

/// Lays text out in lines of at most `width`. Both sizes are in the graph's space.
pub(super) fn layout(ui: &Ui, text: String, size: f32, colour: Color32, width: f32) -> Arc<Galley> {
    let zoom = zoom(ui);
    // Half points keep the sizes in the font's atlas few.
    let size_on_screen = (2.0 * size * zoom).round().max(1.0) / 2.0;
    ui.painter().layout(text, FontId::proportional(size_on_screen), colour, width * zoom)
}

pub(super) fn size_of(ui: &Ui, galley: &Galley) -> Vec2 {
    galley.size() / zoom(ui)
}

pub(super) fn paint_galley(ui: &Ui, position: Pos2, anchor: Align2, galley: Arc<Galley>) -> Rect {
    let zoom = zoom(ui);
    let rect = anchor.anchor_size(position, galley.size() / zoom);
    let mut shape = TextShape::new(Pos2::ZERO, galley, Color32::WHITE);
    shape.transform(TSTransform::new(rect.min.to_vec2(), 1.0 / zoom));
    ui.painter().add(shape);
    rect
}

/// With an ellipsis in place of all after `max_letters`.
pub(super) fn truncated(text: &str, max_letters: usize) -> String {
    match text.char_indices().nth(max_letters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
