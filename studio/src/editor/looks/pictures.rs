//! What the look makes of a picture, large, beside the pair that it learns from.

use eframe::egui::{Align2, Color32, FontId, Image, Rect, Sense, TextureHandle, Ui, vec2};

use crate::editor::theme;

const GAP: f32 = 10.0;

fn cell(ui: &Ui, rect: Rect, name: &str, picture: Option<&TextureHandle>, hint: &str) {
    let painter = ui.painter();
    painter.rect_filled(rect, 6, theme::PANEL);
    match picture {
        Some(picture) => Image::new(picture).corner_radius(6).paint_at(ui, rect),
        None => _ = painter.text(rect.center(), Align2::CENTER_CENTER, hint, FontId::proportional(14.0), theme::FAINT),
    }
    let name = painter.layout_no_wrap(name.into(), FontId::proportional(13.0), theme::TEXT);
    let tag = Rect::from_min_size(rect.min + vec2(14.0, 11.0), name.size());
    painter.rect_filled(tag.expand2(vec2(6.0, 3.0)), 4, Color32::from_black_alpha(170));
    painter.galley(tag.min, name, theme::TEXT);
}

pub(super) fn show(ui: &mut Ui, pair: Option<&[TextureHandle; 2]>, result: Option<&TextureHandle>) {
    let aspect = pair.map_or(1.5, |pair| pair[0].aspect_ratio()).clamp(0.25, 4.0);
    let small = ((0.68 * ui.available_height() - GAP) / 2.0)
        .min((ui.available_width() - GAP * (1.0 + aspect)) / (3.0 * aspect))
        .max(1.0);
    let [small, large] = [small, 2.0 * small + GAP].map(|height| vec2(height * aspect, height));
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), large.y), Sense::hover());
    let corner = area.center_top() - vec2((small.x + GAP + large.x) / 2.0, 0.0);
    for (side, name) in ["Before", "After"].into_iter().enumerate() {
        let rect = Rect::from_min_size(corner + vec2(0.0, side as f32 * (small.y + GAP)), small);
        cell(ui, rect, name, pair.map(|pair| &pair[side]), "Drop a picture or a folder");
    }
    let rect = Rect::from_min_size(corner + vec2(small.x + GAP, 0.0), large);
    cell(ui, rect, "The look", result, "What it learns is shown here, on the first picture");
}
