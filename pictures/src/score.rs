//! How alike two pictures of one size are. All scores are on 8-bit values.

use std::ops::Range;

use crate::Frame;
pub use crate::texture::texture_distance;

/// The PSNR given to identical pictures, in place of infinity.
pub const PERFECT: f64 = 100.0;

fn psnr_of(a: &Frame, b: &Frame, channels: Range<usize>) -> f64 {
    let squares = (0..a.area()).map(|index| {
        let (a, b) = (a.pixels.eight(index), b.pixels.eight(index));
        channels.clone().map(|c| u64::from(a[c].abs_diff(b[c])).pow(2)).sum::<u64>()
    });
    let mean = squares.sum::<u64>() as f64 / (a.area() * channels.len()) as f64;
    (10.0 * (255.0 * 255.0 / mean).log10()).min(PERFECT)
}

/// Peak signal-to-noise ratio of red, green and blue, in dB.
pub fn psnr(a: &Frame, b: &Frame) -> f64 {
    psnr_of(a, b, 0..3)
}

/// Peak signal-to-noise ratio of alpha, in dB.
pub fn alpha_psnr(a: &Frame, b: &Frame) -> f64 {
    psnr_of(a, b, 3..4)
}

/// Structural similarity (Wang et al. 2004): the mean over red, green, blue and every 7×7 window, with sample
/// variances. A picture smaller than the window uses one of its own size.
pub fn ssim(a: &Frame, b: &Frame) -> f64 {
    let (across, down) = (a.width.min(7), a.height.min(7));
    let count = (across * down) as f64;
    let mut total = 0.0;
    for channel in 0..3 {
        // For each column, the sums of a, b, a² + b² and ab over the window's rows.
        let mut columns = vec![[0_i32; 4]; a.width];
        for y in 0..a.height {
            for (row, sign) in [(Some(y), 1), (y.checked_sub(down), -1)] {
                let Some(row) = row else { continue };
                for (x, sums) in columns.iter_mut().enumerate() {
                    let [p, q] = [a, b].map(|frame| i32::from(frame.pixels.eight(row * a.width + x)[channel]));
                    sums.iter_mut().zip([p, q, p * p + q * q, p * q]).for_each(|(sum, term)| *sum += sign * term);
                }
            }
            if y + 1 < down {
                continue;
            }
            for window in columns.windows(across) {
                let mean = |term: usize| f64::from(window.iter().map(|sums| sums[term]).sum::<i32>()) / count;
                let (p, q, unbias) = (mean(0), mean(1), count / (count - 1.0).max(1.0));
                let (variances, covariance) = (unbias * (mean(2) - p * p - q * q), unbias * (mean(3) - p * q));
                let (c1, c2) = (2.55_f64.powi(2), 7.65_f64.powi(2));
                total += (2.0 * p * q + c1) * (2.0 * covariance + c2) / ((p * p + q * q + c1) * (variances + c2));
            }
        }
    }
    total / (3 * (a.width - across + 1) * (a.height - down + 1)) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flat_pictures_score_what_the_formulas_give() {
        let [a, b] = [100, 110].map(|grey| Frame::from_fn(9, 8, |_, _| [grey, grey, grey, 255]));
        assert!((psnr(&a, &b) - 28.1308).abs() < 1e-3);
        assert!((ssim(&a, &b) - 22_006.502_5 / 22_106.502_5).abs() < 1e-9);
        assert_eq!(alpha_psnr(&a, &b), PERFECT);
    }

    #[test]
    fn inverted_stripes_have_a_negative_ssim() {
        let stripes = |phase| Frame::from_fn(8, 8, |x, _| [((x + phase) % 2 * 255) as u8; 4]);
        assert!(ssim(&stripes(0), &stripes(1)) < -0.9);
        assert!((ssim(&stripes(0), &stripes(0)) - 1.0).abs() < 1e-12);
    }
}
