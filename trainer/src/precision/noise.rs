//! How much noise a look is trained with, so that it comes to bear 16-bit floats.

use crate::{fused::jitter::Robustness, subject::loss_of};

/// In 255ths: what training aims at, on a few patches that it has seen before.
const AIMED_ERROR: f32 = 0.6;
/// The noise for a look whose error is that.
const USUAL_JITTER: f32 = 0.003;
pub(crate) const MOST_JITTER: f32 = 0.02;
/// In dB. Nobody sees an error beyond this score, so a look may give up much of what it has above it.
const GOOD_ENOUGH: f64 = 50.0;

/// The noise to train the next round with, for a look that has this score on what is held back, after this share of its
/// free training. It is as much as the look needs, and no more than it can afford.
pub(crate) fn next_jitter(last: f32, robustness: Robustness, psnr: f64, goal: Option<f64>, done: f32) -> f32 {
    let needed = USUAL_JITTER * (255.0 * robustness.rounding_error / AIMED_ERROR).powi(3);
    // A look's own squared error grows by about half of what the noise adds to it in training. The margin shrinks as it
    // does, so the two settle with about half of the margin left.
    let margin = (loss_of(goal.unwrap_or(0.0).max(GOOD_ENOUGH)) - loss_of(psnr)) as f32;
    let error = robustness.error.min(loss_of(psnr) as f32);
    let in_the_end = if margin > 0.0 { 3.0 * margin } else { error / 16.0 };
    // Early on, most of the error is the high learning rate's, and will go whatever the noise.
    let for_now = error * (1.0 - done);
    let affordable = (in_the_end.max(for_now) / robustness.sensitivity).sqrt();
    // One measurement is rough.
    last.midpoint(needed.min(affordable).min(MOST_JITTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_is_what_a_look_needs_and_can_afford() {
        let untroubled = Robustness { error: 1e-6, sensitivity: 0.001, rounding_error: 2e-4 };
        assert!(
            next_jitter(0.0, untroubled, 60.0, None, 1.0) < 1e-4,
            "a look that hardly minds rounding gets hardly any"
        );
        for (psnr, goal, lowest) in
            [(36.0, None, 35.7), (50.4, None, 50.0), (58.0, None, 50.0), (58.0, Some(57.0), 57.0)]
        {
            // A look whose error follows the noise slowly.
            let [mut error, mut jitter] = [loss_of(psnr) as f32, 0.0];
            for _ in 0..100 {
                let robustness = Robustness { error, sensitivity: 3.0, rounding_error: 0.02 };
                jitter = next_jitter(jitter, robustness, -10.0 * f64::from(error).log10(), goal, 1.0);
                error += 0.1 * (loss_of(psnr) as f32 + 1.5 * jitter * jitter - error);
            }
            assert!(jitter > 0.0 && f64::from(error) < loss_of(lowest), "{psnr} dB");
        }
    }
}
