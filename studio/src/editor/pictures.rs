//! Making frames fit to be shown.

use eframe::egui::{ColorImage, Context, TextureFilter, TextureHandle, TextureOptions};
use scumble_model::Frame;

/// A picture that the window can show. Any thread can make one.
pub(super) fn texture(context: &Context, frame: &Frame) -> TextureHandle {
    context.load_texture("", image(frame), TextureOptions::LINEAR)
}

/// The same, whose pixels stay sharp when it is enlarged.
pub(super) fn zoomable_texture(context: &Context, frame: &Frame) -> TextureHandle {
    context.load_texture(
        "",
        image(frame),
        TextureOptions { magnification: TextureFilter::Nearest, ..TextureOptions::LINEAR },
    )
}

fn image(frame: &Frame) -> ColorImage {
    let pixels: Vec<_> = (0..frame.area()).map(|index| frame.pixels.eight(index)).collect();
    ColorImage::from_rgba_unmultiplied(frame.size(), pixels.as_flattened())
}

/// A picture with at most `max_side` pixels a side, by taking every so many.
pub(super) fn subsampled(frame: &Frame, max_side: usize) -> Frame {
    let step = frame.width.max(frame.height).div_ceil(max_side);
    let width = frame.width.div_ceil(step);
    let height = frame.height.div_ceil(step);
    Frame::from_fn(width, height, |x, y| frame.pixels.eight(step * (y * frame.width + x)))
}
