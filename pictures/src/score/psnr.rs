//! Peak signal-to-noise ratio.

use std::ops::Range;

use crate::Frame;

/// The PSNR given to identical pictures, in place of infinity.
pub const PERFECT: f64 = 100.0;

/// Peak signal-to-noise ratio of red, green and blue, in dB, where `b` is visible.
pub fn psnr(a: &Frame, b: &Frame) -> f64 {
    let visible = (0..b.area()).filter(|&index| !b.pixels.is_hidden(index));
    psnr_of(a, b, visible, 0..3)
}

/// Peak signal-to-noise ratio of alpha, in dB.
pub fn alpha_psnr(a: &Frame, b: &Frame) -> f64 {
    psnr_of(a, b, 0..b.area(), 3..4)
}

fn psnr_of(a: &Frame, b: &Frame, pixels: impl Iterator<Item = usize>, channels: Range<usize>) -> f64 {
    let mut squared_error = 0;
    let mut samples = 0;
    for index in pixels {
        let pixel_a = a.pixels.eight(index);
        let pixel_b = b.pixels.eight(index);
        for channel in channels.clone() {
            squared_error += u64::from(pixel_a[channel].abs_diff(pixel_b[channel])).pow(2);
        }
        samples += channels.len();
    }
    let mean_squared_error = squared_error as f64 / samples.max(1) as f64;
    let decibels = 10.0 * (255.0 * 255.0 / mean_squared_error).log10();
    decibels.min(PERFECT)
}
