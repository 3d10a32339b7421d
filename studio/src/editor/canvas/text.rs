//! Text on the canvas. egui would stretch glyphs with the view, so they are made at the size they are seen at.

use eframe::egui::{Align2, Color32, FontId, Pos2, Rect, Ui, emath::TSTransform, epaint::TextShape};

/// As `Painter::text`, with `size` in the graph's space.
pub(super) fn paint_text(
    ui: &Ui,
    position: Pos2,
    anchor: Align2,
    text: impl ToString,
    size: f32,
    colour: Color32,
) -> Rect {
    let zoom = ui.ctx().layer_transform_to_global(ui.layer_id()).map_or(1.0, |view| view.scaling);
    // Half points keep the sizes in the font's atlas few.
    let size_on_screen = (2.0 * size * zoom).round().max(1.0) / 2.0;
    let galley = ui.painter().layout_no_wrap(text.to_string(), FontId::proportional(size_on_screen), colour);

    let rect = anchor.anchor_size(position, galley.size() / zoom);
    let mut shape = TextShape::new(Pos2::ZERO, galley, colour);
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
