//! Noticing that a loss on pixels can't fit the pairs.

use scumble_cpu::Kernel;
use scumble_model::{Style, Training};
use scumble_pictures::Frame;

use crate::{Loss, data::Dataset};

/// With fewer steps, no look fits.
const FEWEST_STEPS: usize = 1000;
/// In dB. Above this, what is missing is too faint to matter.
const GOOD_ENOUGH: f64 = 32.0;
/// The share of the targets' detail that a look may leave unexplained.
const MOST_UNEXPLAINED: f64 = 0.7;
/// Detail is the step in brightness to the pixel that lies so far to the right and down.
const DISTANCE: usize = 2;

/// Whether a look that was trained on pixels leaves most of its targets' detail unexplained. Such detail is marks that
/// could have been anywhere.
pub(crate) fn needs_paint(style: &Style, data: &Dataset) -> bool {
    let is_on_pixels = |training: &Training| training.loss == Loss::Pixel.name() && training.steps >= FEWEST_STEPS;
    let is_poor = style.notes.scores.as_ref().is_some_and(|scores| scores.psnr < GOOD_ENOUGH);
    if !is_poor || !style.notes.training.as_ref().is_some_and(is_on_pixels) {
        return false;
    }
    let kernel = Kernel::new(style.network().plan(), &style.weights());
    let mut detail = 0.0;
    let mut unexplained = 0.0;
    for probe in &data.probes {
        let result = probe.result(&kernel);
        let target = &probe.colour_target;
        for y in DISTANCE..target.height {
            for x in DISTANCE..target.width {
                let Some((wanted, found)) = detail_at(target, x, y).zip(detail_at(&result, x, y)) else { continue };
                detail += wanted * wanted;
                unexplained += (wanted - found).powi(2);
            }
        }
    }
    unexplained > MOST_UNEXPLAINED * detail
}

/// `None` where either pixel is hidden.
fn detail_at(frame: &Frame, x: usize, y: usize) -> Option<f64> {
    let brightness = |x: usize, y: usize| {
        let [red, green, blue, alpha] = frame.pixels.unit(y * frame.width + x);
        (alpha > 0.0).then_some(f64::from(red + green + blue))
    };
    Some(brightness(x, y)? - brightness(x - DISTANCE, y - DISTANCE)?)
}
