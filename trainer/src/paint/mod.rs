//! What a painted look is trained on. The loss itself is in `fused/paint/`.
//!
//! Each step takes a few large crops. A crop of a pair is held to its painted partner. Any other is held to a *guide*,
//! which is the crop itself in the painting's colours, and to the marks of *swatches* of the painting that have like tones.

mod batch;
mod easel;
mod palette;
mod swatches;
#[cfg(test)]
pub(crate) mod testing;
mod transport;

use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use scumble_features::{Weights, WeightsError};

pub(crate) use self::{
    batch::{Batch, Crop},
    easel::{Easel, window_side},
};
use crate::{Event, Settings, TrainError};

/// VGG-16's weights, from the file that was given, the user's cache or the hub.
pub(crate) fn features(
    settings: &Settings,
    stop: &AtomicBool,
    observer: &mut dyn FnMut(Event),
) -> Result<Weights, TrainError> {
    if let Some(file) = &settings.features {
        return Weights::read(file).map_err(|error| TrainError::Features(error.to_string()));
    }
    let mut progress = |bytes, total| observer(Event::Downloading { bytes, total });
    Weights::cached_or_downloaded(&mut progress, stop).map_err(|error| match error {
        WeightsError::Stopped => TrainError::Features(error.to_string()),
        _ => TrainError::Download(error.to_string()),
    })
}

/// An index, each as likely as its odds say.
fn draw_by_odds(odds: &[f64], rng: &mut Rng) -> usize {
    let mut left = rng.f64() * odds.iter().sum::<f64>();
    let is_reached = |&own: &f64| {
        left -= own;
        left < 0.0
    };
    odds.iter().position(is_reached).unwrap_or(odds.len() - 1)
}
