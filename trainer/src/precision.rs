//! Measuring whether a style survives 16-bit floats.

use half::f16;
use rayon::prelude::*;
use scumble_model::{Controls, Guided, Style, reference};
use scumble_pictures::{Frame, Rect};

use crate::data::Probe;

/// In 255ths. Half of the 2/255 that is promised, since other pictures will find worse pixels.
const LARGEST_ERROR: f32 = 1.0;
const CROPS: usize = 6;
const CROP_SIDE: usize = 32;

/// Runs crops from across the probes with every number rounded as a 16-bit shader would round it.
pub(crate) fn survives_half(style: &Style, probes: &[Probe]) -> bool {
    let plan = style.network().plan();
    let weights = style.weights();
    !probes.is_empty()
        && (0..CROPS).into_par_iter().all(|index| {
            let probe = &probes[index % probes.len()];
            let part = crop_of(&probe.input, index);
            let crop = probe.input.crop(part);
            let guide = probe.guide.as_ref().map(|guide| guide.crop(part));
            let crop = Guided { frame: &crop, guide: guide.as_ref() };
            let place = probe.place.of(part);
            let exact = reference::changes(plan, &weights, crop, place, Controls::default(), |x| x).into_flattened();
            let rounded =
                reference::changes(plan, &weights, crop, place, Controls::default(), round_to_half).into_flattened();
            exact.iter().zip(&rounded).all(|(exact, rounded)| 255.0 * (exact - rounded).abs() <= LARGEST_ERROR)
        })
}

fn round_to_half(number: f32) -> f32 {
    f16::from_f32(number).to_f32()
}

/// The crops go down a picture once, and across it twice.
fn crop_of(frame: &Frame, index: usize) -> Rect {
    let width = frame.width.min(CROP_SIDE);
    let height = frame.height.min(CROP_SIDE);
    let x = (frame.width - width) * (2 * index % (CROPS + 1)) / CROPS;
    let y = (frame.height - height) * index / (CROPS - 1);
    Rect { x, y, width, height }
}
