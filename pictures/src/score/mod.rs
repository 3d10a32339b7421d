//! How alike two pictures of one size are. All scores are on 8-bit values.
//!
//! The second picture is the target. Where its alpha is 0 it has no colour, so scores of colour leave those pixels out.

mod flicker;
mod psnr;
mod ssim;
mod texture;

pub use flicker::Flicker;
pub use psnr::{PERFECT, alpha_psnr, psnr};
pub use ssim::ssim;
pub use texture::texture_distance;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Frame;

    #[test]
    fn flat_pictures_score_what_the_formulas_give() {
        let darker = Frame::from_fn(9, 8, |_, _| [100, 100, 100, 255]);
        let lighter = Frame::from_fn(9, 8, |_, _| [110, 110, 110, 255]);
        assert!((psnr(&darker, &lighter) - 28.1308).abs() < 1e-3);
        assert!((ssim(&darker, &lighter) - 22_006.502_5 / 22_106.502_5).abs() < 1e-9);
        assert_eq!(alpha_psnr(&darker, &lighter), PERFECT);
    }

    #[test]
    fn what_the_target_hides_is_not_scored() {
        let pattern = |x: usize, y: usize| [(x * 37 + y * 11) as u8, (x * y) as u8, 90, 255];
        let result = Frame::from_fn(40, 20, pattern);
        let target = Frame::from_fn(40, 20, |x, y| if x < 15 { pattern(x, y) } else { [0; 4] });
        assert_eq!(psnr(&result, &target), PERFECT);
        assert!((ssim(&result, &target) - 1.0).abs() < 1e-9);
        assert_eq!(texture_distance(&result, &target), 0.0);
        assert!(alpha_psnr(&result, &target) < 3.0);
    }

    #[test]
    fn inverted_stripes_have_a_negative_ssim() {
        let stripes = |phase| Frame::from_fn(8, 8, |x, _| if (x + phase) % 2 == 0 { [0, 0, 0, 255] } else { [255; 4] });
        assert!(ssim(&stripes(0), &stripes(1)) < -0.9);
        assert!((ssim(&stripes(0), &stripes(0)) - 1.0).abs() < 1e-12);
    }
}
