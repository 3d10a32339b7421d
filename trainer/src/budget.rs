//! Fitting `effect.wgsl` into a number of bytes: which layers, and how many levels for their weights.

use std::ops::RangeInclusive;

use scumble_model::{Network, Style, plan::QuantisedMatrix};
use scumble_shaders::{BakeOptions, Effect};

use crate::{Settings, TrainError};

const DEFAULT: usize = 8192;
/// Brotli makes no shader of ours so many times smaller.
const BEYOND_ANY_RATIO: usize = 4;
/// In bytes. Other weights of the same kind may pack this much worse.
const CHANCE_OF_PACKING: usize = 12;

/// The most levels whose four digits fit a decimal number of 5, 6, 7, 8, 9 and 10 characters.
const LEVELS: [u32; 6] = [17, 31, 56, 100, 177, 255];
/// One of our shapes is chosen only if there is room for all its weights to have so many levels.
const ENOUGH_LEVELS: u32 = LEVELS[2];

/// What hosts set aside for each pixel of a frame, at the most.
pub(crate) const MOST_SCRATCH_BYTES: usize = 16;

/// The limits on `effect.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Budget {
    pub bytes: usize,
    /// After brotli.
    pub compressed: Option<usize>,
}

impl Budget {
    /// `earlier` is that of the run that is being resumed. A compressed budget alone lifts the other.
    pub fn new(settings: &Settings, earlier: Option<Self>) -> Self {
        let lifted = settings.compressed_budget.map(|bytes| bytes.saturating_mul(BEYOND_ANY_RATIO).max(DEFAULT));
        let earlier_compressed = earlier.and_then(|it| it.compressed);
        let is_as_before = settings.compressed_budget == earlier_compressed;
        let earlier_bytes = earlier.map(|it| it.bytes);
        let otherwise = if is_as_before { earlier_bytes.or(lifted) } else { lifted.or(earlier_bytes) };
        Self {
            bytes: settings.budget.or(otherwise).unwrap_or(DEFAULT),
            compressed: settings.compressed_budget.or(earlier_compressed),
        }
    }

    fn holds(self, draft: Draft) -> bool {
        draft.longest().wgsl.len() <= self.bytes && self.compressed.is_none_or(|most| draft.compressed_bytes() <= most)
    }
}

/// What a style costs to ship and to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// The size of `effect.wgsl`.
    pub bytes: usize,
    /// The part of it that is code.
    pub code_bytes: usize,
    /// The part of it that is weights.
    pub weight_bytes: usize,
    /// Its size after DEFLATE, as in a zip or gzip file.
    pub compressed_bytes: usize,
    /// Multiply-adds a pixel.
    pub multiply_adds: usize,
    /// The size of `effect.wgsl` after `brotli -q 11`, as a web server or a demo's packer would have it.
    pub brotli_bytes: usize,
}

impl Cost {
    /// Measures a style.
    pub fn of(style: &Style) -> Self {
        Self::with_options(style, BakeOptions::default())
    }

    /// Measures it with more built into `effect.wgsl`.
    pub fn with_options(style: &Style, options: BakeOptions) -> Self {
        let Effect { wgsl, weight_bytes, .. } = Effect::with_options(style, options);
        Self {
            bytes: wgsl.len(),
            code_bytes: wgsl.len() - weight_bytes,
            weight_bytes,
            compressed_bytes: miniz_oxide::deflate::compress_to_vec(wgsl.as_bytes(), 10).len(),
            multiply_adds: style.network().plan().multiply_adds(),
            brotli_bytes: brotli_bytes(&wgsl),
        }
    }
}

fn brotli_bytes(text: &str) -> usize {
    let parameters = brotli::enc::BrotliEncoderParams { quality: 11, ..Default::default() };
    brotli::BrotliCompress(&mut text.as_bytes(), &mut std::io::sink(), &parameters)
        .expect("nothing here can fail to be written")
}

/// A style of which some matrices are `done`, and of the rest only the levels are known.
#[derive(Clone, Copy)]
struct Draft<'a> {
    network: &'a Network,
    changes_alpha: bool,
    done: &'a [QuantisedMatrix],
    /// The last stands for all further matrices.
    levels: &'a [u32],
}

impl<'a> Draft<'a> {
    /// With nothing done, and alpha changing.
    fn new(network: &'a Network, levels: &'a [u32]) -> Self {
        Self { network, changes_alpha: true, done: &[], levels }
    }

    /// Its shader, with each unknown number chosen from those that it can be.
    fn effect(self, mut choose: impl FnMut(RangeInclusive<i32>) -> i32) -> Effect {
        let plan = self.network.plan();
        let mut matrices = self.done.to_vec();
        for (index, (id, matrix)) in plan.matrices().skip(self.done.len()).enumerate() {
            let levels = self.levels[index.min(self.levels.len() - 1)];
            let live = plan.live_weights(id, self.changes_alpha).into_iter();
            let weights =
                live.map(|is_live| if is_live { choose(QuantisedMatrix::range(levels)) } else { 0 }).collect();
            let scales = (0..matrix.columns).map(|_| choose(QuantisedMatrix::SCALES)).collect();
            matrices.push(QuantisedMatrix { levels, scales, weights });
        }
        Effect::new(&Style::new(self.network.clone(), matrices).expect("the matrices were made for the network"))
    }

    /// The largest that its shader can be. -1 is written as the highest digit.
    fn longest(self) -> Effect {
        self.effect(|_| -1)
    }

    /// The most that it will take after brotli. Nothing packs worse than numbers that are spread evenly.
    fn compressed_bytes(self) -> usize {
        let mut rng = fastrand::Rng::with_seed(0);
        brotli_bytes(&self.effect(|range| rng.i32(range)).wgsl) + CHANCE_OF_PACKING
    }
}

/// The networks of a ladder that fit well, or else just the smallest if that fits at all. `what` names them in errors.
pub(crate) fn fitting(
    mut ladder: Vec<Network>,
    budget: Budget,
    max_cost: Option<usize>,
    what: &'static str,
) -> Result<Vec<Network>, TrainError> {
    let coarsest = Draft::new(&ladder[0], &LEVELS[..1]);
    let smallest = coarsest.longest();
    if budget.bytes < smallest.wgsl.len() {
        return Err(TrainError::Budget { budget: budget.bytes, least: smallest.wgsl.len(), what });
    }
    if let Some(budget) = budget.compressed
        && budget < coarsest.compressed_bytes()
    {
        return Err(TrainError::CompressedBudget { budget, least: coarsest.compressed_bytes(), what });
    }
    if smallest.scratch_bytes_per_pixel > MOST_SCRATCH_BYTES {
        return Err(TrainError::Scratch(smallest.scratch_bytes_per_pixel));
    }
    let cap = max_cost.unwrap_or(usize::MAX);
    let cost = |network: &Network| network.plan().multiply_adds();
    if cap < cost(&ladder[0]) {
        return Err(TrainError::Cost { cap, least: cost(&ladder[0]), what });
    }
    let fits = |network: &&Network| cost(network) <= cap && budget.holds(Draft::new(network, &[ENOUGH_LEVELS]));
    ladder.truncate(ladder.iter().take_while(fits).count().max(1));
    Ok(ladder)
}

/// The levels for the first matrix that isn't `done`, leaving the later ones at least as many. They have fewer matrices
/// after them to make up for their rounding. The network's first is the exception, and stays a rung ahead: what it
/// loses of the picture, no later one gets back.
pub(crate) fn next_levels(network: &Network, changes_alpha: bool, done: &[QuantisedMatrix], budget: Budget) -> u32 {
    let fits = |levels: &[u32]| budget.holds(Draft { network, changes_alpha, done, levels });
    let mut levels = vec![LEVELS[0]; network.plan().matrices().len() - done.len()];
    for rung in 1..LEVELS.len() {
        for later in (1..levels.len()).rev() {
            try_raising(&mut levels, later, LEVELS[rung], fits);
        }
        let rung_ahead = LEVELS[(rung + 1).min(LEVELS.len() - 1)];
        if done.is_empty() && try_raising(&mut levels, 0, rung_ahead, fits) {
            continue;
        }
        if !try_raising(&mut levels, 0, LEVELS[rung], fits) {
            break;
        }
    }
    levels[0]
}

/// Rounds the last matrix to these levels, or to fewer if by chance that packs worse than was allowed for.
pub(crate) fn round_last(
    network: &Network,
    done: &[QuantisedMatrix],
    budget: Budget,
    levels: u32,
    round: impl Fn(u32) -> QuantisedMatrix,
) -> Result<QuantisedMatrix, TrainError> {
    let Some(budget) = budget.compressed else { return Ok(round(levels)) };
    let mut least = 0;
    for &levels in LEVELS.iter().rev().filter(|&&rung| rung <= levels) {
        let rounded = round(levels);
        let done = [done, std::slice::from_ref(&rounded)].concat();
        least = brotli_bytes(&Draft { done: &done, ..Draft::new(network, &[]) }.longest().wgsl);
        if least <= budget {
            return Ok(rounded);
        }
    }
    Err(TrainError::CompressedBudget { budget, least, what: " for these weights" })
}

/// Gives one matrix at least so many levels, if that fits, and says whether it did.
fn try_raising(levels: &mut [u32], index: usize, least: u32, fits: impl Fn(&[u32]) -> bool) -> bool {
    let before = levels[index];
    levels[index] = before.max(least);
    if fits(levels) {
        return true;
    }
    levels[index] = before;
    false
}
