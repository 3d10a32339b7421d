//! The paint loss, which asks for a painting's marks and not for its pixels. It has three parts.
//!
//! - **Each crop's marks.** The Gram matrices of four of VGG-16's maps (Gatys et al. 2015), against those of the parts of
//!   the painting that suit the crop. This puts marks everywhere, and the right kind in light and in shadow.
//! - **The batch's marks.** The mean of those matrices, against the whole painting's. This keeps the rare marks.
//! - **The guide.** The squared error from a picture with the right colours, over blocks of several sizes. This keeps the
//!   scene's shapes and the painting's contrast.

pub(super) mod cpu;
pub(crate) mod gpu;
#[cfg(test)]
mod stock;

use std::{
    ops::Range,
    sync::{Mutex, OnceLock},
};

use scumble_features::{KEPT_CHANNELS, Vgg, Weights};

/// The floats of a crop's four Gram matrices, which lie one after another.
pub(crate) const GRAM_FLOATS: usize = 64 * 64 + 128 * 128 + 256 * 256 + 512 * 512;

/// The sides of the blocks over which the error from the guide is averaged.
const BLOCKS: [usize; 3] = [1, 4, LARGEST_BLOCK];
/// A crop's side is a multiple of this.
pub(crate) const LARGEST_BLOCK: usize = 16;

/// Where one map's matrix lies among a crop's.
pub(crate) fn gram_span(map: usize) -> Range<usize> {
    let start = KEPT_CHANNELS[..map].iter().map(|channels| channels * channels).sum();
    start..start + KEPT_CHANNELS[map] * KEPT_CHANNELS[map]
}

/// What each part of the loss counts for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Balance {
    /// For each map. The deeper ones know strokes from noise.
    pub maps: [f32; 4],
    /// The share of that which goes to each crop by itself. The rest goes to the batch.
    pub own_share: f32,
    /// For a crop whose guide is a guess, and for one whose guide is its painted partner.
    pub pulls: [Pull; 2],
    /// For the square of how far a colour lies outside 0..1.
    pub overshoot: f32,
}

/// What the squared error from the guide counts for, at each size of block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pull {
    pub brightness: [f32; 3],
    pub hue: [f32; 3],
}

impl Balance {
    /// Stronger marks are pulled less towards the guide.
    pub fn new(mark_strength: f32) -> Self {
        let pull = |brightness: [f32; 3], hue: [f32; 3]| {
            let weaken = |weight: f32| weight / (mark_strength * mark_strength);
            Pull { brightness: brightness.map(weaken), hue: hue.map(weaken) }
        };
        Self {
            maps: [0.14, 0.19, 0.31, 0.36],
            own_share: 0.6,
            pulls: [pull([0.0, 7.0, 9.0], [0.0, 2.0, 13.0]), pull([0.5, 4.0, 1.0], [0.5, 2.0, 5.0])],
            overshoot: 10.0,
        }
    }
}

/// VGG-16, and the working memory of whichever device runs it.
pub(crate) struct Critic {
    weights: Weights,
    pub vgg: Vgg,
    cpu: Mutex<Vec<cpu::CropMemory>>,
    gpu: OnceLock<gpu::GpuCritic>,
}

impl Critic {
    pub fn new(weights: Weights) -> Self {
        Self { vgg: Vgg::new(&weights), weights, cpu: Mutex::default(), gpu: OnceLock::new() }
    }
}
