//! What the look makes of a picture, large, beside the pair that it learns from.

use eframe::egui::{Align2, Color32, FontId, Image, Rect, Sense, TextureHandle, Ui, vec2};

use crate::editor::theme;

/// Between the pictures, in points.
const GAP: f32 = 10.0;
/// The most of the height that they take. The rest is for the curve.
const HEIGHT_SHARE: f32 = 0.68;

pub(super) struct PairPictures {
    pub before: TextureHandle,
    pub after: TextureHandle,
}

/// Before lies over after, and the styled picture beside them is as tall as both.
pub(super) fn show(ui: &mut Ui, pair: Option<&PairPictures>, styled: Option<&TextureHandle>) {
    let aspect = pair.map_or(1.5, |pair| pair.before.aspect_ratio()).clamp(0.25, 4.0);
    let to_fit_height = (HEIGHT_SHARE * ui.available_height() - GAP) / 2.0;
    let to_fit_width = (ui.available_width() - GAP * (1.0 + aspect)) / (3.0 * aspect);
    let small_height = to_fit_height.min(to_fit_width).max(1.0);
    let small = small_height * vec2(aspect, 1.0);
    let large = (2.0 * small_height + GAP) * vec2(aspect, 1.0);

    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), large.y), Sense::hover());
    let corner = area.center_top() - vec2((small.x + GAP + large.x) / 2.0, 0.0);
    let before_rect = Rect::from_min_size(corner, small);
    let after_rect = Rect::from_min_size(corner + vec2(0.0, small.y + GAP), small);
    let styled_rect = Rect::from_min_size(corner + vec2(small.x + GAP, 0.0), large);

    let drop_hint = "Drop a picture or a folder";
    paint_cell(ui, before_rect, "Before", pair.map(|pair| &pair.before), drop_hint);
    paint_cell(ui, after_rect, "After", pair.map(|pair| &pair.after), drop_hint);
    paint_cell(ui, styled_rect, "The look", styled, "What it learns is shown here, on the first picture");
}

/// The picture, or the hint in its place, with the name in a corner.
fn paint_cell(ui: &Ui, rect: Rect, name: &str, picture: Option<&TextureHandle>, hint: &str) {
    let painter = ui.painter();
    painter.rect_filled(rect, 6, theme::PANEL);
    if let Some(picture) = picture {
        Image::new(picture).corner_radius(6).paint_at(ui, rect);
    } else {
        painter.text(rect.center(), Align2::CENTER_CENTER, hint, FontId::proportional(14.0), theme::FAINT);
    }
    let name = painter.layout_no_wrap(name.into(), FontId::proportional(13.0), theme::TEXT);
    let tag = Rect::from_min_size(rect.min + vec2(14.0, 11.0), name.size());
    painter.rect_filled(tag.expand2(vec2(6.0, 3.0)), 4, Color32::from_black_alpha(170));
    painter.galley(tag.min, name, theme::TEXT);
}
