//! Fitting `effect.wgsl` into a number of bytes: which layers, and how many levels for their weights.

use scumble_model::{Network, Style, plan::QuantisedMatrix};
use scumble_shaders::{BakeOptions, Effect};

use crate::TrainError;

pub(crate) const DEFAULT: usize = 8192;

/// The most levels whose four digits fit a decimal number of 5, 6, 7, 8, 9 and 10 characters.
const LEVELS: [u32; 6] = [17, 31, 56, 100, 177, 255];
/// One of our shapes is chosen only if there is room for all its weights to have so many levels.
const ENOUGH_LEVELS: u32 = LEVELS[2];

/// What hosts set aside for each pixel of a frame, at the most.
pub(crate) const MOST_SCRATCH_BYTES: usize = 16;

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
        }
    }
}

/// The largest that `effect.wgsl` can be, given the matrices that are `done` and the levels of the rest.
fn worst_effect(network: &Network, changes_alpha: bool, done: &[QuantisedMatrix], levels: &[u32]) -> Effect {
    let plan = network.plan();
    let mut matrices = done.to_vec();
    for ((id, matrix), &levels) in plan.matrices().skip(done.len()).zip(levels) {
        // -1 is written as the highest digit.
        let weights = plan.live_weights(id, changes_alpha).into_iter().map(|is_live| -i32::from(is_live)).collect();
        matrices.push(QuantisedMatrix { levels, scales: vec![-1; matrix.columns], weights });
    }
    let style = Style::new(network.clone(), matrices).expect("the matrices were made for the network");
    Effect::new(&style)
}

/// The same when every matrix has these levels, and alpha changes.
fn worst_effect_with(network: &Network, levels: u32) -> Effect {
    worst_effect(network, true, &[], &vec![levels; network.plan().matrices().len()])
}

/// The networks of a ladder that fit well, or else just the smallest if that fits at all. `what` names them in errors.
pub(crate) fn fitting(
    mut ladder: Vec<Network>,
    budget: usize,
    max_cost: Option<usize>,
    what: &'static str,
) -> Result<Vec<Network>, TrainError> {
    let smallest = worst_effect_with(&ladder[0], LEVELS[0]);
    if budget < smallest.wgsl.len() {
        return Err(TrainError::Budget { budget, least: smallest.wgsl.len(), what });
    }
    if smallest.scratch_bytes_per_pixel > MOST_SCRATCH_BYTES {
        return Err(TrainError::Scratch(smallest.scratch_bytes_per_pixel));
    }
    let cap = max_cost.unwrap_or(usize::MAX);
    let cost = |network: &Network| network.plan().multiply_adds();
    if cap < cost(&ladder[0]) {
        return Err(TrainError::Cost { cap, least: cost(&ladder[0]), what });
    }
    let fits =
        |network: &&Network| cost(network) <= cap && worst_effect_with(network, ENOUGH_LEVELS).wgsl.len() <= budget;
    ladder.truncate(ladder.iter().take_while(fits).count().max(1));
    Ok(ladder)
}

/// The levels for the first matrix that isn't `done`, leaving the later ones at least as many. They have fewer matrices
/// after them to make up for their rounding. The network's first is the exception, and stays a rung ahead: what it
/// loses of the picture, no later one gets back.
pub(crate) fn next_levels(network: &Network, changes_alpha: bool, done: &[QuantisedMatrix], budget: usize) -> u32 {
    let fits = |levels: &[u32]| worst_effect(network, changes_alpha, done, levels).wgsl.len() <= budget;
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
