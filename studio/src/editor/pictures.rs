//! Making frames fit to be shown.

use eframe::egui::{ColorImage, Context, TextureHandle, TextureOptions};
use scumble_model::Frame;

/// A picture that the window can show. Any thread can make one.
pub(super) fn texture(context: &Context, frame: &Frame) -> TextureHandle {
    let pixels: Vec<_> = (0..frame.area()).map(|index| frame.pixels.eight(index)).collect();
    let image = ColorImage::from_rgba_unmultiplied(frame.size(), pixels.as_flattened());
    context.load_texture("", image, TextureOptions::LINEAR)
}

/// A picture with at most `max_side` pixels a side, by taking every so many.
pub(super) fn subsampled(frame: &Frame, max_side: usize) -> Frame {
    let step = frame.width.max(frame.height).div_ceil(max_side);
    let width = frame.width.div_ceil(step);
    let height = frame.height.div_ceil(step);
    Frame::from_fn(width, height, |x, y| frame.pixels.eight(step * (y * frame.width + x)))
}
