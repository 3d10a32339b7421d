//! How alike two pictures of one size are. All scores are on 8-bit values.

mod psnr;
mod ssim;
mod texture;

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
    fn inverted_stripes_have_a_negative_ssim() {
        let stripes = |phase| Frame::from_fn(8, 8, |x, _| [((x + phase) % 2 * 255) as u8; 4]);
        assert!(ssim(&stripes(0), &stripes(1)) < -0.9);
        assert!((ssim(&stripes(0), &stripes(0)) - 1.0).abs() < 1e-12);
    }
}
