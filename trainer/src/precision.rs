//! Measuring whether a style survives 16-bit floats.

use half::f16;
use rayon::prelude::*;
use scumble_model::{Rect, Style, reference};

use crate::data::Probe;

/// In 255ths. Half of the 2/255 that is promised, since other pictures will find worse pixels.
const LARGEST_ERROR: f32 = 1.0;
const SIDE: usize = 32;

/// Runs crops from across the probes with every number rounded as a 16-bit shader would round it.
pub(crate) fn survives_half(style: &Style, probes: &[Probe]) -> bool {
    let (network, weights) = (style.network(), style.weights());
    (0..6).into_par_iter().all(|index| {
        let Probe { input, place, .. } = &probes[index % probes.len()];
        let (width, height) = (input.width.min(SIDE), input.height.min(SIDE));
        let part = Rect {
            x: (input.width - width) * (index * 2 % 7) / 6,
            y: (input.height - height) * index / 5,
            width,
            height,
        };
        let input = reference::input(network, &input.crop(part), 1.0);
        let exact = reference::forward(network, &weights, &input, place.of(part), |x| x);
        let rounded = reference::forward(network, &weights, &input, place.of(part), |x| f16::from_f32(x).to_f32());
        exact.iter().zip(&rounded).all(|(exact, rounded)| 255.0 * (exact - rounded).abs() <= LARGEST_ERROR)
    })
}
