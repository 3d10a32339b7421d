//! Swatches: squares of the painting, each known by its Gram matrices.

use fastrand::Rng;
use rayon::prelude::*;
use scumble_features::{KEPT_CHANNELS, Vgg, Workspace};

use crate::{
    data::{Pool, Window, colours::Colour},
    fused::paint::{GRAM_FLOATS, gram_span},
};

/// Where a square lies in a pool.
#[derive(Clone, Copy)]
pub(super) struct Square<'a> {
    pub pool: &'a Pool,
    pub window: &'a Window,
    pub corner: [isize; 2],
    /// The share of it that is visible.
    pub shown: f32,
}

impl<'a> Square<'a> {
    /// A square round a random visible pixel. If much of that is hidden, others are tried.
    pub fn random(pool: &'a Pool, side: usize, rng: &mut Rng) -> Self {
        let mut best = Self::anywhere(pool, side, rng);
        for _ in 0..8 {
            if best.shown < 0.98 {
                let other = Self::anywhere(pool, side, rng);
                best = if other.shown > best.shown { other } else { best };
            }
        }
        best
    }

    fn anywhere(pool: &'a Pool, side: usize, rng: &mut Rng) -> Self {
        const PROBES: isize = 16;
        let (window, centre) = pool.visible_place(rng);
        let side = side as isize;
        let corner: [isize; 2] =
            std::array::from_fn(|axis| (centre[axis] - side / 2).min(window.size[axis] as isize - side).max(0));
        let probe = |index: isize| {
            pool.mirrored(
                window,
                corner[0] + index % PROBES * side / PROBES,
                corner[1] + index / PROBES * side / PROBES,
            )
        };
        let shown = (0..PROBES * PROBES).filter(|&index| probe(index).is_visible()).count();
        Self { pool, window, corner, shown: shown as f32 / (PROBES * PROBES) as f32 }
    }
}

pub(crate) struct Swatches {
    /// Each swatch's matrices, and after them the mean of those that are trained on.
    grams: Vec<f32>,
    /// For each of those, the length of each map's matrix.
    lengths: Vec<[f32; 4]>,
}

impl Swatches {
    /// From square pictures, of which the first so many are `trained` on.
    pub(super) fn new(pictures: &[Vec<Colour>], trained: usize, vgg: &Vgg) -> Self {
        let mut grams = vec![0.0; (pictures.len() + 1) * GRAM_FLOATS];
        let (own, mean) = grams.split_at_mut(pictures.len() * GRAM_FLOATS);
        let jobs = own.par_chunks_mut(GRAM_FLOATS).zip(pictures).with_min_len(4);
        jobs.for_each_init(Workspace::default, |workspace, (grams, picture)| {
            vgg.forward(workspace, picture, [picture.len().isqrt(); 2]);
            for map in 0..KEPT_CHANNELS.len() {
                grams[gram_span(map)].copy_from_slice(workspace.gram(map));
            }
        });
        for swatch in own.chunks(GRAM_FLOATS).take(trained) {
            for (mean, number) in mean.iter_mut().zip(swatch) {
                *mean += number / trained as f32;
            }
        }
        let length = |matrix: &[f32]| matrix.iter().map(|&number| f64::from(number).powi(2)).sum::<f64>().sqrt() as f32;
        let lengths =
            grams.chunks(GRAM_FLOATS).map(|swatch| std::array::from_fn(|map| length(&swatch[gram_span(map)])));
        Self { lengths: lengths.collect(), grams }
    }

    /// The index of the mean, which stands for the whole painting.
    pub fn whole(&self) -> usize {
        self.lengths.len() - 1
    }

    pub fn grams(&self, index: usize) -> &[f32] {
        &self.grams[index * GRAM_FLOATS..][..GRAM_FLOATS]
    }

    pub fn all_grams(&self) -> &[f32] {
        &self.grams
    }

    /// Never 0, since gaps are measured against it.
    pub fn length(&self, index: usize, map: usize) -> f32 {
        self.lengths[index][map].max(1e-6)
    }
}
