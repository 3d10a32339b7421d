//! Fitting `effect.wgsl` into a number of bytes: which layers, and how many levels for their weights.

use scumble_model::{Network, QuantisedLayer, Style};
use scumble_shaders::Effect;

use crate::TrainError;

pub(crate) const DEFAULT: usize = 8192;

/// The most levels whose four digits fit a decimal number of 5, 6, 7, 8, 9 and 10 characters.
const LEVELS: [u32; 6] = [17, 31, 56, 100, 177, 255];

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
            multiply_adds: style.network().weight_count(),
        }
    }
}

/// The largest that `effect.wgsl` can be, given the layers that are `done` and the levels of the rest.
fn worst_bytes(network: &Network, changes_alpha: bool, done: &[QuantisedLayer], levels: &[u32]) -> usize {
    // -1 is written as the highest digit.
    let worst = |(index, &levels): (usize, &u32)| QuantisedLayer {
        levels,
        scales: vec![-1; network.layers()[index].width],
        weights: network.live_weights(index, changes_alpha).into_iter().map(|live| -i32::from(live)).collect(),
    };
    let layers = done.iter().cloned().chain((done.len()..).zip(levels).map(worst)).collect();
    Effect::new(&Style::new(network.clone(), layers).expect("the layers were made for the network")).wgsl.len()
}

/// The network to train: `given` if it fits, or else the best of our own. `complete` adds depth and position.
pub(crate) fn choose(
    given: Option<&Network>,
    budget: usize,
    max_cost: Option<usize>,
    complete: impl Fn(Network) -> Network,
) -> Result<Network, TrainError> {
    let (shapes, what): (Vec<_>, _) = match given {
        Some(network) => (vec![complete(network.clone())], " for these layers"),
        None => (SHAPES.iter().map(|shape| complete(shape.parse().expect("our shapes are well formed"))).collect(), ""),
    };
    let bytes = |network: &Network, levels| worst_bytes(network, true, &[], &vec![levels; network.layers().len()]);
    let (least, cap) = (bytes(&shapes[0], LEVELS[0]), max_cost.unwrap_or(usize::MAX));
    if budget < least {
        return Err(TrainError::Budget { budget, least, what });
    }
    if cap < shapes[0].weight_count() {
        return Err(TrainError::Cost { cap, least: shapes[0].weight_count(), what });
    }
    let fits = |network: &&Network| network.weight_count() <= cap && bytes(network, LEVELS[2]) <= budget;
    Ok(shapes.iter().take_while(fits).last().unwrap_or(&shapes[0]).clone())
}

/// The levels for the first layer that isn't `done`, leaving the later ones at least as many. They have fewer layers
/// after them to make up for their rounding. The network's first is the exception, and stays a rung ahead: what it
/// loses of the picture, no later one gets back.
pub(crate) fn next_levels(network: &Network, changes_alpha: bool, done: &[QuantisedLayer], budget: usize) -> u32 {
    let mut levels = vec![LEVELS[0]; network.layers().len() - done.len()];
    let mut raise = |index: usize, to: u32| {
        let before = levels[index];
        levels[index] = to.max(before);
        let fits = worst_bytes(network, changes_alpha, done, &levels) <= budget;
        levels[index] = if fits { levels[index] } else { before };
        fits
    };
    let last = network.layers().len() - done.len() - 1;
    'raising: for rung in 1..LEVELS.len() {
        for index in (0..=last).rev() {
            let ahead = usize::from(index == 0 && done.is_empty());
            if !raise(index, LEVELS[(rung + ahead).min(LEVELS.len() - 1)]) && !raise(index, LEVELS[rung]) && index == 0
            {
                break 'raising;
            }
        }
    }
    levels[0]
}
