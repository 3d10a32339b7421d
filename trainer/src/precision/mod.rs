//! Measuring how far a look bears 16-bit floats.

pub(crate) mod noise;

use rayon::prelude::*;
use scumble_cpu::Kernel;
use scumble_model::{
    Controls, Guided, Pixels, Style,
    plan::{Given, Plan, Precision},
    reference,
};
use scumble_pictures::{Frame, Place, Rect};

use crate::{
    data::{Dataset, Pool, Probe, Window},
    fused::jitter::{LIKE_ROUNDING, Shaken},
};

/// In 255ths. An 8-bit result is off by more than 2 only if this is well above 2.
const LARGEST_ERROR: f32 = 1.8;
/// The same for a look that reads depth, which differs far more from scene to scene than colour does.
const LARGEST_ERROR_WITH_DEPTH: f32 = 1.2;
/// The side of the tiles that are measured, each as a picture of its own.
const TILE: usize = 64;
/// The most multiply-adds of the quick search for the worst tiles, and of each slow run of those.
const SEARCH_WORK: usize = 8_000_000_000;
const ROUNDED_WORK: usize = 330_000_000;

/// Notes in a style which of its layers can run in 16-bit floats, going by all its pictures.
pub(crate) fn measure(style: &mut Style, data: &Dataset) {
    let plan = style.network().plan();
    let weights = style.weights();
    let tiles = worst_tiles(plan, &weights, data);
    let exact: Vec<_> = tiles.par_iter().map(|tile| tile.results(plan, &weights, Precision::Full)).collect();
    let largest = if plan.needs(Given::Depth) { LARGEST_ERROR_WITH_DEPTH } else { LARGEST_ERROR };
    let bears = |first: usize| {
        tiles.par_iter().zip(&exact).all(|(tile, exact)| {
            let rounded = tile.results(plan, &weights, Precision::HalfFrom(first));
            exact.iter().zip(rounded).all(|(exact, rounded)| 255.0 * (exact - rounded).abs() <= largest)
        })
    };
    // The worst pixel's error varies by chance, so a number of layers counts only if the next does too. The output layer
    // alone would gain nothing.
    let is_enough = |&first: &usize| bears(first) && (first == 0 || bears(first + 1));
    let first = (0..plan.layer_of(plan.output()).max(1)).find(is_enough).filter(|_| !tiles.is_empty());
    style.notes.half_precision = first.is_some();
    style.notes.full_precision_layers = first.filter(|&first| first > 0);
}

/// A picture to cut tiles from.
#[derive(Clone, Copy)]
enum Picture<'a> {
    HeldBack(&'a Probe),
    Trained(&'a Pool, &'a Window),
}

/// The tiles that noise on the weights moves most, which the quick kernel can find.
fn worst_tiles(plan: &Plan, weights: &[f32], data: &Dataset) -> Vec<Tile> {
    let pool = &*data.pool;
    let paired = pool.windows.iter().filter(|window| (window.start as usize) < pool.paired_texels().len());
    let pictures = data.probes.iter().map(Picture::HeldBack).chain(paired.map(|it| Picture::Trained(pool, it)));
    // Levels need more room to act as they do in a whole picture.
    let side = if plan.halvings() > 0 { 2 * TILE } else { TILE };
    let mut parts = Vec::new();
    for picture in pictures {
        let [width, height] = picture.size();
        for (x, y) in (0..height).step_by(side).flat_map(|y| (0..width).step_by(side).map(move |x| (x, y))) {
            parts.push((picture, Rect { x, y, width: side.min(width - x), height: side.min(height - y) }));
        }
    }
    let tiles_within = |work: usize| (work / (side * side * plan.multiply_adds())).max(4);
    let spacing = parts.len().div_ceil(tiles_within(SEARCH_WORK)).max(1);
    let kernels = [0.0, LIKE_ROUNDING].map(|size| Shaken::new(plan, weights, 0, size).kernel);
    let with_move = |&(picture, part): &(Picture, Rect)| {
        let tile = picture.tile(part);
        (tile.largest_difference(&kernels), tile)
    };
    let mut tiles: Vec<(f32, Tile)> = parts.par_iter().step_by(spacing).map(with_move).collect();
    tiles.sort_by(|a, b| b.0.total_cmp(&a.0));
    tiles.into_iter().take(tiles_within(ROUNDED_WORK)).map(|(_, tile)| tile).collect()
}

impl Picture<'_> {
    fn size(self) -> [usize; 2] {
        match self {
            Self::HeldBack(probe) => probe.input.size(),
            Self::Trained(_, window) => window.size.map(|side| side as usize),
        }
    }

    fn tile(self, part: Rect) -> Tile {
        let Rect { width, height, .. } = part;
        match self {
            Self::HeldBack(probe) => {
                let frame = probe.input.crop(part);
                let pixels = Pixels::Sixteen(Vec::new()).alike((0..frame.area()).map(|index| frame.pixels.unit(index)));
                let guide = probe.guide.as_ref().map(|guide| guide.crop(part));
                Tile { frame: Frame { pixels, ..frame }, guide, place: probe.place.of(part) }
            }
            Self::Trained(pool, window) => {
                let indices =
                    || part.rows(window.size[0] as usize).flatten().map(|index| window.start as usize + index);
                let frame = |samples, depth| Frame { width, height, pixels: Pixels::Sixteen(samples), depth };
                let depth = indices().map(|index| pool.texels[index].depth).collect();
                let guide = || frame(indices().map(|index| pool.guides[index]).collect(), None);
                Tile {
                    frame: frame(indices().map(|index| pool.texels[index].input).collect(), Some(depth)),
                    guide: (!pool.guides.is_empty()).then(guide),
                    place: window.place().of(part),
                }
            }
        }
    }
}

struct Tile {
    /// In 16 bits, so that small changes show in a result.
    frame: Frame,
    guide: Option<Frame>,
    place: Place,
}

impl Tile {
    fn picture(&self) -> Guided<'_> {
        Guided { frame: &self.frame, guide: self.guide.as_ref() }
    }

    fn largest_difference(&self, kernels: &[Kernel; 2]) -> f32 {
        let [a, b] = kernels.each_ref().map(|kernel| kernel.apply(self.picture(), self.place, Controls::default()));
        let pairs = (0..self.frame.area()).flat_map(|index| a.unit(index).into_iter().zip(b.unit(index)));
        pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    }

    /// Each value that is shown.
    fn results(&self, plan: &Plan, weights: &[f32], precision: Precision) -> Vec<f32> {
        let controls = Controls::default();
        let changes =
            reference::rounded_changes(plan, weights, self.picture(), self.place, controls, precision, round_to_half);
        let before = (0..self.frame.area()).flat_map(|index| self.frame.pixels.unit(index));
        before.zip(changes.into_flattened()).map(|(before, change)| (before + change).clamp(0.0, 1.0)).collect()
    }
}

/// To the eleven bits of a 16-bit float, and to NaN beyond its range. A loop of this vectorises, and one of a true
/// conversion doesn't.
fn round_to_half(number: f32) -> f32 {
    if number.abs() <= 65_504.0 { f32::from_bits((number.to_bits() + 0x1000) & 0xffff_e000) } else { f32::NAN }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_that_of_16_bit_floats() {
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..1000 {
            let number = (0.001 + rng.f32()) * [-300.0, 1.0, 60_000.0][rng.usize(..3)];
            let is_tie = number.to_bits() % 0x2000 == 0x1000;
            assert!(is_tie || round_to_half(number) == half::f16::from_f32(number).to_f32(), "{number}");
        }
        assert!(round_to_half(-7e4).is_nan());
    }
}
