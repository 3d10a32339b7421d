//! Structural similarity.

use crate::Frame;

/// A window's side, in pixels.
const WINDOW: usize = 7;

/// The paper's (0.01 × 255)² and (0.03 × 255)², which steady the ratios in dark and in flat windows.
const C1: f64 = 2.55 * 2.55;
const C2: f64 = 7.65 * 7.65;

/// Structural similarity (Wang et al. 2004): the mean over red, green, blue and every 7×7 window, with sample
/// variances. A picture smaller than the window uses one of its own size. A window counts only the pixels where `b` is
/// visible, and is weighed by their number.
pub fn ssim(a: &Frame, b: &Frame) -> f64 {
    let window_width = a.width.min(WINDOW);
    let window_height = a.height.min(WINDOW);
    let mut total = 0.0;
    let mut total_weight = 0.0;
    for channel in 0..3 {
        // Each column's sums over the window's rows, which slide down the picture.
        let mut columns = vec![Sums::default(); a.width];
        for y in 0..a.height {
            add_row(&mut columns, a, b, channel, y, 1);
            if y >= window_height {
                add_row(&mut columns, a, b, channel, y - window_height, -1);
            }
            if y + 1 >= window_height {
                for window in columns.windows(window_width) {
                    let sums = Sums::total(window);
                    if sums.pixels > 0 {
                        total += f64::from(sums.pixels) * sums.similarity();
                        total_weight += f64::from(sums.pixels);
                    }
                }
            }
        }
    }
    if total_weight > 0.0 { total / total_weight } else { 1.0 }
}

/// Adds one channel of row `y` to the columns' sums, or with a `sign` of -1 takes it away again.
fn add_row(columns: &mut [Sums], a: &Frame, b: &Frame, channel: usize, y: usize, sign: i32) {
    for (x, sums) in columns.iter_mut().enumerate() {
        let index = y * a.width + x;
        if b.pixels.is_hidden(index) {
            continue;
        }
        let value_a = i32::from(a.pixels.eight(index)[channel]);
        let value_b = i32::from(b.pixels.eight(index)[channel]);
        sums.pixels += sign;
        sums.a += sign * value_a;
        sums.b += sign * value_b;
        sums.squares += sign * (value_a * value_a + value_b * value_b);
        sums.products += sign * value_a * value_b;
    }
}

/// Sums over some pixels of the two pictures' values.
#[derive(Clone, Copy, Default)]
struct Sums {
    pixels: i32,
    a: i32,
    b: i32,
    /// Of a² + b².
    squares: i32,
    /// Of ab.
    products: i32,
}

impl Sums {
    fn total(parts: &[Self]) -> Self {
        let mut total = Self::default();
        for part in parts {
            total.pixels += part.pixels;
            total.a += part.a;
            total.b += part.b;
            total.squares += part.squares;
            total.products += part.products;
        }
        total
    }

    /// The SSIM of the window that these are the sums of.
    fn similarity(self) -> f64 {
        let area = f64::from(self.pixels);
        let mean_a = f64::from(self.a) / area;
        let mean_b = f64::from(self.b) / area;
        let bessel_correction = area / (area - 1.0).max(1.0);
        let variances = bessel_correction * (f64::from(self.squares) / area - mean_a * mean_a - mean_b * mean_b);
        let covariance = bessel_correction * (f64::from(self.products) / area - mean_a * mean_b);
        let numerator = (2.0 * mean_a * mean_b + C1) * (2.0 * covariance + C2);
        let denominator = (mean_a * mean_a + mean_b * mean_b + C1) * (variances + C2);
        numerator / denominator
    }
}
