//! The pictures that a look learns from, beside the large view of it.

use std::path::Path;

use eframe::egui::{Align2, Color32, FontId, Image, Rect, Sense, TextureHandle, Ui, vec2};
use scumble_model::Frame;
use scumble_pictures::codecs::{self, DepthEncoding, PictureError, ReadOptions};

use crate::editor::theme;

/// Between the pictures, in points.
const GAP: f32 = 10.0;
/// The most of the height that they take. The rest is for the curve.
const HEIGHT_SHARE: f32 = 0.68;
/// The most of the width that the small ones take.
const WIDTH_SHARE: f32 = 0.3;

pub(super) struct PairPictures {
    /// A painting alone has none.
    pub before: Option<TextureHandle>,
    pub after: TextureHandle,
}

/// A picture to show a look on.
pub(super) struct Subject {
    pub frame: Frame,
    pub guide: Option<Frame>,
}

impl Subject {
    /// They read all that lies beside a picture.
    pub fn read_options() -> ReadOptions {
        let mut options = ReadOptions::default().with_depth(Some(DepthEncoding::Reversed));
        options.guide = true;
        options
    }

    /// The picture at a path, or the first in a folder.
    pub fn read_first(path: &Path) -> Result<Self, PictureError> {
        let file = &codecs::list(path)?[0];
        let frame = file.read_with(&Self::read_options(), &mut Vec::new())?;
        Ok(Self { guide: file.read_guide(&frame, &Self::read_options(), &mut Vec::new())?, frame })
    }

    pub fn middle(&self, max_side: usize) -> Self {
        Self { frame: middle(&self.frame, max_side), guide: self.guide.as_ref().map(|guide| middle(guide, max_side)) }
    }
}

/// At most so many pixels each way of a picture.
pub(super) fn middle(frame: &Frame, max_side: usize) -> Frame {
    let width = frame.width.min(max_side);
    let height = frame.height.min(max_side);
    frame.crop(scumble_model::Rect { x: (frame.width - width) / 2, y: (frame.height - height) / 2, width, height })
}

/// Before lies over after. Gives the room that is left beside them.
pub(super) fn show(ui: &mut Ui, pair: Option<&PairPictures>) -> Rect {
    let aspect = pair.map_or(1.5, |pair| pair.after.aspect_ratio()).clamp(0.25, 4.0);
    let (area, _) = ui.allocate_exact_size(ui.available_size() * vec2(1.0, HEIGHT_SHARE), Sense::hover());
    let height = ((area.height() - GAP) / 2.0).min(WIDTH_SHARE * area.width() / aspect).max(1.0);
    let upper = Rect::from_min_size(area.min, height * vec2(aspect, 1.0));
    let lower = upper.translate(vec2(0.0, height + GAP));
    match pair {
        Some(PairPictures { before: None, after }) => paint_cell(ui, upper, "Painting", Some(after)),
        _ => {
            paint_cell(ui, upper, "Before", pair.and_then(|pair| pair.before.as_ref()));
            paint_cell(ui, lower, "After", pair.map(|pair| &pair.after));
        }
    }
    area.with_min_x(upper.right() + GAP)
}

/// The picture, or a hint in its place, with the name in a corner.
fn paint_cell(ui: &Ui, rect: Rect, name: &str, picture: Option<&TextureHandle>) {
    ui.painter().rect_filled(rect, 6, theme::PANEL);
    match picture {
        Some(picture) => Image::new(picture).corner_radius(6).paint_at(ui, rect),
        None => paint_hint(ui, rect, "Drop a picture or a folder"),
    }
    paint_name(ui, rect, name);
}

pub(super) fn paint_hint(ui: &Ui, rect: Rect, hint: &str) {
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, hint, FontId::proportional(14.0), theme::FAINT);
}

pub(super) fn paint_name(ui: &Ui, rect: Rect, name: &str) {
    let painter = ui.painter();
    let name = painter.layout_no_wrap(name.into(), FontId::proportional(13.0), theme::TEXT);
    let tag = Rect::from_min_size(rect.min + vec2(14.0, 11.0), name.size());
    painter.rect_filled(tag.expand2(vec2(6.0, 3.0)), 4, Color32::from_black_alpha(170));
    painter.galley(tag.min, name, theme::TEXT);
}
