//! Scoring a style on a pair, and measuring how steady it is in motion.

use fastrand::Rng;
use scumble_model::{Controls, Extras, Style};
use scumble_pictures::{Frame, Rect, score};
use serde::Serialize;

use crate::data::colour_target;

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
    evaluate_with_guide(style, input, None, target, controls)
}

/// The same as [`evaluate`], with a guide of the input's size.
pub fn evaluate_with_guide(
    style: &Style,
    input: &Frame,
    guide: Option<&Frame>,
    target: &Frame,
    controls: Controls,
) -> Evaluation {
    let apply = |frame: &Frame, guide: Option<&Frame>| {
        let mut extras = Extras::default();
        extras.guide = guide;
        let mut result = frame.clone();
        scumble_cpu::apply_with(style, &mut result, controls, extras);
        result
    };
    let result = apply(input, guide);

    // Two crops, a column apart.
    let left = Rect { x: 0, y: 0, width: (input.width - 1).max(1), height: input.height };
    let right = Rect { x: input.width - left.width, ..left };
    let apply_to = |part: Rect| apply(&input.crop(part), guide.map(|guide| guide.crop(part)).as_ref());
    let noisy = with_noise(input);
    let visible = colour_target(input, target);
    Evaluation {
        psnr: score::psnr(&result, &visible),
        ssim: score::ssim(&result, &visible),
        alpha_psnr: score::alpha_psnr(&result, target),
        texture_distance: score::texture_distance(&result, &visible),
        shift: [rms_change(&input.crop(left), &input.crop(right)), rms_change(&apply_to(left), &apply_to(right))],
        noise: [rms_change(input, &noisy), rms_change(&result, &apply(&noisy, guide))],
    }
}

/// Each value moved at random by -1, 0 or 1 in 255.
fn with_noise(frame: &Frame) -> Frame {
    let mut rng = Rng::with_seed(0);
    let mut nudge = |value: f32| value + f32::from(rng.i8(-1..=1)) / 255.0;
    // Alpha stays as it is, since it decides which pixels are scored.
    let mut disturb = |pixel: [f32; 4]| {
        let [red, green, blue, _] = pixel.map(&mut nudge);
        [red, green, blue, pixel[3]]
    };
    let pixels = frame.pixels.alike((0..frame.area()).map(|index| disturb(frame.pixels.unit(index))));
    Frame { pixels, depth: frame.depth.clone(), ..*frame }
}

/// In 255ths.
fn rms_change(a: &Frame, b: &Frame) -> f64 {
    let psnr = score::psnr(a, b);
    if psnr == score::PERFECT { 0.0 } else { 255.0 * 10_f64.powf(-psnr / 20.0) }
}

impl Evaluation {
    /// The mean of each figure.
    pub fn mean(all: &[Self]) -> Self {
        let mean = |figure: fn(&Self) -> f64| all.iter().map(figure).sum::<f64>() / all.len() as f64;
        Self {
            psnr: mean(|it| it.psnr),
            ssim: mean(|it| it.ssim),
            alpha_psnr: mean(|it| it.alpha_psnr),
            texture_distance: mean(|it| it.texture_distance),
            shift: [mean(|it| it.shift[0]), mean(|it| it.shift[1])],
            noise: [mean(|it| it.noise[0]), mean(|it| it.noise[1])],
        }
    }
}
