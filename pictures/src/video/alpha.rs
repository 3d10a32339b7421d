//! Finding out whether a video is transparent, and making its frames opaque.

use super::{VideoError, decode::Decoder, probe::Video, process::Tools};
use crate::{Frame, Pixels, Sample};

/// Whether alpha is 0 all through a video. Some screen recorders leave it so, and mean nothing by it.
pub fn is_unused(tools: &Tools, video: &Video) -> Result<bool, VideoError> {
    let is_visible = |frame: &Frame| (0..frame.area()).any(|index| frame.pixels.unit(index)[3] > 0.0);
    Ok(!has_frame(tools, video, is_visible)?)
}

/// Whether any pixel is less than opaque. To ffmpeg every GIF has alpha, so its pixel format doesn't tell.
pub fn is_transparent(tools: &Tools, video: &Video) -> Result<bool, VideoError> {
    has_frame(tools, video, |frame| !frame.is_opaque())
}

/// Decodes as far as the first such frame. A failure to decode is left for the main pass to report.
fn has_frame(tools: &Tools, video: &Video, is_wanted: impl Fn(&Frame) -> bool) -> Result<bool, VideoError> {
    let (_decoder, mut frames) = Decoder::start(tools, video)?;
    Ok(frames.any(|timed| is_wanted(&timed.frame)))
}

/// Sets alpha to 1, and leaves colour as it is.
pub fn discard(frame: &mut Frame) {
    match &mut frame.pixels {
        Pixels::Eight(pixels) => pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX),
        Pixels::Sixteen(pixels) => pixels.iter_mut().for_each(|pixel| pixel[3] = u16::MAX),
    }
}

/// Lays a frame over white.
pub fn flatten(frame: &mut Frame) {
    match &mut frame.pixels {
        Pixels::Eight(pixels) => pixels.iter_mut().for_each(flatten_pixel),
        Pixels::Sixteen(pixels) => pixels.iter_mut().for_each(flatten_pixel),
    }
}

fn flatten_pixel<T: Sample>(pixel: &mut [T; 4]) {
    let [red, green, blue, alpha] = pixel.map(T::to_unit);
    let over_white = |value: f32| value * alpha + (1.0 - alpha);
    *pixel = [over_white(red), over_white(green), over_white(blue), 1.0].map(T::from_unit);
}
