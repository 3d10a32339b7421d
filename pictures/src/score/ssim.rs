//! Structural similarity.

use crate::Frame;

/// A window's side, in pixels.
const WINDOW: usize = 7;

/// The paper's (0.01 × 255)² and (0.03 × 255)², which steady the ratios in dark and in flat windows.
const C1: f64 = 2.55 * 2.55;
const C2: f64 = 7.65 * 7.65;

/// Structural similarity (Wang et al. 2004): the mean over red, green, blue and every 7×7 window, with sample
/// variances. A picture smaller than the window uses one of its own size.
pub fn ssim(a: &Frame, b: &Frame) -> f64 {
    let window_width = a.width.min(WINDOW);
    let window_height = a.height.min(WINDOW);
    let window_area = (window_width * window_height) as f64;
    let mut total = 0.0;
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
                    total += Sums::total(window).similarity(window_area);
                }
            }
        }
    }
    let windows = (a.width - window_width + 1) * (a.height - window_height + 1);
    total / (3 * windows) as f64
}

/// Adds one channel of row `y` to the columns' sums, or with a `sign` of -1 takes it away again.
fn add_row(columns: &mut [Sums], a: &Frame, b: &Frame, channel: usize, y: usize, sign: i32) {
    for (x, sums) in columns.iter_mut().enumerate() {
        let index = y * a.width + x;
        let value_a = i32::from(a.pixels.eight(index)[channel]);
        let value_b = i32::from(b.pixels.eight(index)[channel]);
        sums.a += sign * value_a;
        sums.b += sign * value_b;
        sums.squares += sign * (value_a * value_a + value_b * value_b);
        sums.products += sign * value_a * value_b;
    }
}

/// Sums over some pixels of the two pictures' values.
#[derive(Clone, Copy, Default)]
struct Sums {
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
            total.a += part.a;
            total.b += part.b;
            total.squares += part.squares;
            total.products += part.products;
        }
        total
    }

    /// The SSIM of the window of `area` pixels that these are the sums of.
    fn similarity(self, area: f64) -> f64 {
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
