//! Fitting `effect.wgsl` into a number of bytes: which layers, and how many levels for their weights.

use scumble_model::{Network, Style, plan::QuantisedMatrix};
use scumble_shaders::Effect;

use crate::TrainError;

pub(crate) const DEFAULT: usize = 8192;

/// The most levels whose four digits fit a decimal number of 5, 6, 7, 8, 9 and 10 characters.
const LEVELS: [u32; 6] = [17, 31, 56, 100, 177, 255];
/// One of our shapes is chosen only if there is room for all its weights to have so many levels.
const ENOUGH_LEVELS: u32 = LEVELS[2];

/// From the smallest to the largest. A 3×3 layer costs nine times what a 1×1 one does, so each reads a narrow linear
/// layer, and reading the input again keeps those from having to carry it.
const SHAPES: [&str; 9] = [
    "4:3x3,4:input",
    "4:3x3,4:3x3,8:input,4",
    "8:3x3,4:linear,4:3x3:d2,12:input,4:input",
    "8:3x3,4:linear,8:3x3,4:linear,4:3x3:d2,12:input,4:input",
    "12:3x3,8,4:linear:input,8:3x3,4:linear,4:3x3:linear,8:3x3:d2:input,12:input,8,4:input",
    "12:3x3,12,4:linear:input,12:3x3,4:linear:input,8:3x3,4:linear,12:3x3:d2:input,16:input,12,4:input",
    "16,4:linear:input,24:3x3,16,8:linear:input,16:3x3,8:linear:input,12:3x3,4:linear:input,\
     16:3x3:d2:input,24:input,16,4:input",
    "16,4:linear:input,32:3x3,24,8:linear:input,24:3x3,16,8:linear:input,24:3x3,8:linear:input,\
     24:3x3:d2:input,32:input,24,4:input",
    "16,8:linear:input,40:3x3,32,12:linear:input,32:3x3,24,12:linear:input,32:3x3,12:linear:input,\
     32:3x3:d2:input,48:input,32,4:input",
];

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
        let Effect { wgsl, weight_bytes, .. } = Effect::new(style);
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
fn worst_bytes(network: &Network, changes_alpha: bool, done: &[QuantisedMatrix], levels: &[u32]) -> usize {
    let plan = network.plan();
    let mut matrices = done.to_vec();
    for ((id, matrix), &levels) in plan.matrices().skip(done.len()).zip(levels) {
        // -1 is written as the highest digit.
        let weights = plan.live_weights(id, changes_alpha).into_iter().map(|is_live| -i32::from(is_live)).collect();
        matrices.push(QuantisedMatrix { levels, scales: vec![-1; matrix.columns], weights });
    }
    let style = Style::new(network.clone(), matrices).expect("the matrices were made for the network");
    Effect::new(&style).wgsl.len()
}

/// The same when every matrix has these levels, and alpha changes.
fn worst_bytes_with(network: &Network, levels: u32) -> usize {
    worst_bytes(network, true, &[], &vec![levels; network.plan().matrices().len()])
}

/// The network to train: `given` if it fits, or else the best of our own. `complete` adds depth and position.
pub(crate) fn choose(
    given: Option<&Network>,
    budget: usize,
    max_cost: Option<usize>,
    complete: impl Fn(Network) -> Network,
) -> Result<Network, TrainError> {
    let candidates: Vec<Network> = match given {
        Some(network) => vec![complete(network.clone())],
        None => SHAPES.iter().map(|shape| complete(shape.parse().expect("our shapes are well formed"))).collect(),
    };
    let smallest = &candidates[0];
    let what = if given.is_some() { " for these layers" } else { "" };
    let least = worst_bytes_with(smallest, LEVELS[0]);
    if budget < least {
        return Err(TrainError::Budget { budget, least, what });
    }
    let cap = max_cost.unwrap_or(usize::MAX);
    if cap < smallest.weight_count() {
        return Err(TrainError::Cost { cap, least: smallest.weight_count(), what });
    }
    let fits = |network: &&Network| network.weight_count() <= cap && worst_bytes_with(network, ENOUGH_LEVELS) <= budget;
    Ok(candidates.iter().take_while(fits).last().unwrap_or(smallest).clone())
}

/// The levels for the first matrix that isn't `done`, leaving the later ones at least as many. They have fewer matrices
/// after them to make up for their rounding. The network's first is the exception, and stays a rung ahead: what it
/// loses of the picture, no later one gets back.
pub(crate) fn next_levels(network: &Network, changes_alpha: bool, done: &[QuantisedMatrix], budget: usize) -> u32 {
    let fits = |levels: &[u32]| worst_bytes(network, changes_alpha, done, levels) <= budget;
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
