//! Scoring a style on a pair, and measuring how steady it is in motion.

use fastrand::Rng;
use scumble_cpu::Kernel;
use scumble_model::{Controls, Frame, Rect, Style, score};
use serde::Serialize;

/// How a style does on one pair.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// In dB, on 8-bit RGB.
    pub psnr: f64,
    /// Structural similarity.
    pub ssim: f64,
    /// In dB, on 8-bit alpha.
    pub alpha_psnr: f64,
    /// The sliced Wasserstein distance in 255ths between 7×7 windows less their means. Blur raises it.
    pub texture_distance: f64,
    /// The RMS change in 255ths, of the input and of the output, when the input moves one pixel to the left.
    pub shift: [f64; 2],
    /// The same when each of the input's values moves at random by -1, 0 or 1 in 255.
    pub noise: [f64; 2],
}

/// Applies a style on the CPU, and compares the result with a target of the same size.
pub fn evaluate(style: &Style, input: &Frame, target: &Frame, controls: Controls) -> Evaluation {
    let kernel = Kernel::new(style.network(), &style.weights());
    let apply = |frame: &Frame| frame.with_pixels(kernel.apply(frame, frame.whole(), controls));
    let change = |a: &Frame, b: &Frame| match score::psnr(a, b) {
        score::PERFECT => 0.0,
        psnr => 255.0 * 10_f64.powf(-psnr / 20.0),
    };
    let result = apply(input);

    let width = (input.width - 1).max(1);
    let [still, moved] = [0, input.width - width].map(|x| input.crop(Rect { x, y: 0, width, height: input.height }));
    let mut rng = Rng::with_seed(0);
    let disturb = |index| input.pixels.unit(index).map(|value| value + f32::from(rng.i8(-1..=1)) / 255.0);
    let noisy =
        Frame { pixels: input.pixels.alike((0..input.area()).map(disturb)), depth: input.depth.clone(), ..*input };
    Evaluation {
        psnr: score::psnr(&result, target),
        ssim: score::ssim(&result, target),
        alpha_psnr: score::alpha_psnr(&result, target),
        texture_distance: score::texture_distance(&result, target),
        shift: [change(&still, &moved), change(&apply(&still), &apply(&moved))],
        noise: [change(input, &noisy), change(&result, &apply(&noisy))],
    }
}

impl Evaluation {
    /// The mean of each figure.
    pub fn mean(all: &[Self]) -> Self {
        let mean = |figure: &dyn Fn(&Self) -> f64| all.iter().map(figure).sum::<f64>() / all.len() as f64;
        Self {
            psnr: mean(&|it| it.psnr),
            ssim: mean(&|it| it.ssim),
            alpha_psnr: mean(&|it| it.alpha_psnr),
            texture_distance: mean(&|it| it.texture_distance),
            shift: [0, 1].map(|side| mean(&|it| it.shift[side])),
            noise: [0, 1].map(|side| mean(&|it| it.noise[side])),
        }
    }
}
