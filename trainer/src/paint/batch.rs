//! Drawing one step's crops from the easel.

use std::sync::Arc;

use fastrand::Rng;
use scumble_pictures::Rect;

use super::{
    Easel, draw_by_odds,
    easel::{JITTER, Spot, Spots},
};
use crate::patches::{Draw, Patch};

/// The share of the crops that are of pairs, if there are any.
const PARTNERED_SHARE: f32 = 0.5;

/// About how many crops the held-back loss is worked out on.
const HELD_CROPS: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct Batch {
    /// Its setup has the easel's pool.
    pub draw: Draw,
    pub easel: Arc<Easel>,
    pub crops: Vec<Crop>,
    /// If not, a device may leave the gradient as zeros.
    pub needs_gradient: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Crop {
    pub patch: Patch,
    /// The square of it whose loss is worked out.
    pub part: Rect,
    /// Its marks are held to the mean of these.
    pub swatches: [usize; 4],
    /// Whether its guide is its own painted partner, which is also its one swatch.
    pub is_partnered: bool,
}

impl Batch {
    pub fn new(easel: &Arc<Easel>, draw: Draw) -> Self {
        Self { crops: crops(easel, &easel.trained, &draw), draw, easel: easel.clone(), needs_gradient: true }
    }

    /// Crops of pictures that are not trained on. They are always the same.
    pub fn held_back(easel: &Arc<Easel>, like: &Draw) -> Vec<Self> {
        let batch = |key| {
            let draw = Draw { key: key as u32, ..like.clone() };
            Self { crops: crops(easel, &easel.held, &draw), draw, easel: easel.clone(), needs_gradient: false }
        };
        (0..HELD_CROPS.div_ceil(like.setup.batch)).map(batch).collect()
    }

    /// What a crop adds to the mean that the batch is held to.
    pub fn swatch_in_batch(&self, crop: &Crop) -> usize {
        if crop.is_partnered { crop.swatches[0] } else { self.easel.swatches.whole() }
    }

    /// For each map, what the length of a crop's gap is multiplied by. A gap counts relative to what was wanted, but no
    /// flat swatch makes it count for more than twice as much as the whole painting would.
    pub fn own_factors(&self, crop: &Crop) -> [f32; 4] {
        let Easel { swatches, balance, .. } = &*self.easel;
        std::array::from_fn(|map| {
            let own = crop.swatches.iter().map(|&index| swatches.length(index, map)).sum::<f32>() / 4.0;
            let unit = (own + swatches.length(swatches.whole(), map)) / 2.0;
            balance.maps[map] * balance.own_share / (unit * self.crops.len() as f32)
        })
    }

    /// The same for the batch's gap.
    pub fn batch_factors(&self) -> [f32; 4] {
        let Easel { swatches, balance, .. } = &*self.easel;
        std::array::from_fn(|map| {
            balance.maps[map] * (1.0 - balance.own_share) / swatches.length(swatches.whole(), map)
        })
    }

    /// What the square of each pixel's flicker counts for. It adds only to the gradient.
    pub fn flicker_factor(&self) -> f32 {
        if self.needs_gradient { 3.0 * self.pixel_factor() * self.draw.setup.flicker_weight } else { 0.0 }
    }

    /// What turns a sum over the batch's pixels and channels into a mean.
    pub fn pixel_factor(&self) -> f32 {
        1.0 / (3 * self.crops.len() * self.easel.side.pow(2)) as f32
    }
}

fn crops(easel: &Easel, spots: &Spots, draw: &Draw) -> Vec<Crop> {
    let count = draw.setup.batch;
    let mut rng = Rng::with_seed(draw.key.into());
    let mut crops = Vec::new();
    for index in 0..count {
        // Each batch has as near to the right share as it can.
        let is_partnered = !spots.partnered.is_empty() && (index as f32 + rng.f32()) / (count as f32) < PARTNERED_SHARE;
        let among = if is_partnered { &spots.partnered } else { &spots.unpartnered };
        let Spot { window, corner, odds } = &among[rng.usize(..among.len())];
        let window = &easel.pool.windows[*window];
        let room = window.size[0] as usize - easel.side;
        let [x, y] = corner.map(|at| (at + rng.usize(..=2 * JITTER)).saturating_sub(JITTER).min(room));
        let square = Rect { x, y, width: easel.side, height: easel.side };
        let (patch, part) = Patch::around(&draw.setup.plan, window, square, rng.u32(..));
        crops.push(Crop { patch, part, swatches: [(); 4].map(|()| draw_by_odds(odds, &mut rng)), is_partnered });
    }
    crops
}
