//! Smooth maps from colour to colour, and the one that pairs suggest.

use fastrand::Rng;
use ndarray::Array2;
use rayon::prelude::*;

use crate::{algebra, data::Pool};

/// Red, green and blue, sRGB-encoded.
pub(crate) type Colour = [f32; 3];

/// A map's nodes along each edge of the cube of colours.
const NODES: usize = 13;

/// Brightness, red against blue, and green against both.
pub(crate) fn to_opponent([red, green, blue]: Colour) -> [f32; 3] {
    [(red + green + blue) / 3.0, (red - blue) / 2.0, green / 2.0 - (red + blue) / 4.0]
}

pub(crate) fn from_opponent([brightness, warmth, greenness]: [f32; 3]) -> Colour {
    let both = brightness - 2.0 / 3.0 * greenness;
    [both + warmth, brightness + 4.0 / 3.0 * greenness, both - warmth]
}

pub(crate) fn squared_distance<const N: usize>(a: [f32; N], b: [f32; N]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The mean of some colours, each with its weight. `doubt` is a further weight that goes to black.
pub(crate) fn weighted_mean(colours: impl Iterator<Item = (f64, Colour)>, doubt: f64) -> Colour {
    let mut total = doubt;
    let mut sums = [0.0; 3];
    for (weight, colour) in colours {
        total += weight;
        for (sum, value) in sums.iter_mut().zip(colour) {
            *sum += weight * f64::from(value);
        }
    }
    sums.map(|sum| (sum / total) as f32)
}

/// A function of colour, known on a grid and blended in between.
pub(crate) struct ColourMap {
    nodes: Vec<Colour>,
}

impl ColourMap {
    pub fn from_fn(function: impl Fn(Colour) -> Colour + Sync) -> Self {
        let node = |index: usize| {
            [index / NODES / NODES, index / NODES, index].map(|at| (at % NODES) as f32 / (NODES - 1) as f32)
        };
        Self { nodes: (0..NODES.pow(3)).into_par_iter().map(|index| function(node(index))).collect() }
    }

    pub fn at(&self, colour: Colour) -> Colour {
        let position = colour.map(|value| value.clamp(0.0, 1.0) * (NODES - 1) as f32);
        let low = position.map(|at| (at as usize).min(NODES - 2));
        let mut result = [0.0; 3];
        for corner in 0..8 {
            let node: [usize; 3] = std::array::from_fn(|axis| low[axis] + (corner >> axis & 1));
            let weight: f32 = (0..3).map(|axis| 1.0 - (position[axis] - node[axis] as f32).abs()).product();
            for (sum, value) in result.iter_mut().zip(self.nodes[(node[0] * NODES + node[1]) * NODES + node[2]]) {
                *sum += weight * value;
            }
        }
        result
    }
}

/// The mean colours of a small block of a pair.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub before: Colour,
    pub after: Colour,
}

/// So many blocks with this side, from all over what is visible of a pool's pairs.
pub(crate) fn sample_changes(pool: &Pool, side: isize, count: usize) -> Vec<Change> {
    let mut rng = Rng::with_seed(0);
    let change = |_| {
        let (window, [x, y]) = pool.visible_place(&mut rng);
        let block = (0..side * side)
            .map(|index| pool.mirrored(window, x + index % side - side / 2, y + index / side - side / 2));
        let visible = block.filter(|texel| texel.is_visible());
        Change {
            before: weighted_mean(visible.clone().map(|texel| (1.0, texel.before())), 1e-9),
            after: weighted_mean(visible.map(|texel| (1.0, texel.after())), 1e-9),
        }
    };
    (0..count).map(change).collect()
}

/// What these changes suggest for every colour. Among the colours that they show, it is their mean change. Away from
/// those it fades into their overall trend, and where they show no trend, colours stay as they are.
///
/// `caution` is how much less a trend is believed for all that it leaves unexplained.
pub(crate) fn fit(changes: &[Change], caution: f64) -> ColourMap {
    /// The variance of colour below which a trend is not believed.
    const RIDGE: f64 = 2e-5;
    /// A trend that leaves less variance than this is the look itself, and may lead to any colour.
    const EXACT: f64 = 3e-4;
    /// How far a change counts for the colours round it.
    const SPREAD: f32 = 0.08;
    /// The share of the changes that must lie near a colour to count for half.
    const DOUBT: f64 = 1e-3;

    let terms_of = |[red, green, blue]: Colour| [red - 0.5, green - 0.5, blue - 0.5, 1.0].map(f64::from);
    let count = changes.len() as f64;
    let terms = Array2::from(Vec::from_iter(changes.iter().map(|change| terms_of(change.before))));
    let gaps =
        Array2::from_shape_fn((changes.len(), 3), |(row, c)| f64::from(changes[row].after[c] - changes[row].before[c]));
    let solve = |ridge: f64| {
        algebra::solve(terms.t().dot(&terms) / count + ridge * Array2::eye(4), terms.t().dot(&gaps) / count)
    };
    let unexplained = (&gaps - terms.dot(&solve(RIDGE))).pow2().mean().unwrap_or(0.0);
    let trend = solve(RIDGE + caution * unexplained);
    let trust = (-unexplained / EXACT).exp() as f32;
    let by_trend = |colour: Colour| -> Colour {
        let terms = terms_of(colour);
        std::array::from_fn(|c| colour[c] + (0..4).map(|term| terms[term] * trend[[term, c]]).sum::<f64>() as f32)
    };
    let rest_of = |change: &Change| {
        let expected = by_trend(change.before);
        std::array::from_fn(|c| change.after[c] - expected[c])
    };
    let rests: Vec<Colour> = changes.iter().map(rest_of).collect();
    ColourMap::from_fn(|colour| {
        let weights =
            changes.iter().map(|change| (-squared_distance(colour, change.before) / (2.0 * SPREAD * SPREAD)).exp());
        let rest = weighted_mean(weights.map(f64::from).zip(rests.iter().copied()), DOUBT * count);
        let expected = by_trend(colour);
        let guess = std::array::from_fn(|c| (expected[c] + rest[c]).clamp(0.0, 1.0));
        let tame = tamed(guess, changes.iter().map(|change| change.after).chain([colour]));
        std::array::from_fn(|c| tame[c] + trust * (guess[c] - tame[c]))
    })
}

/// A colour made no lighter, darker or more saturated in its hue than some of these are.
fn tamed(colour: Colour, known: impl Iterator<Item = Colour>) -> Colour {
    let [brightness, warmth, greenness] = to_opponent(colour);
    let square = (warmth * warmth + greenness * greenness).max(1e-9);
    let mut darkest = 1.0_f32;
    let mut lightest = 0.0_f32;
    let mut share_of_hue = 0.0_f32;
    for other in known.map(to_opponent) {
        darkest = darkest.min(other[0]);
        lightest = lightest.max(other[0]);
        share_of_hue = share_of_hue.max((other[1] * warmth + other[2] * greenness) / square).min(1.0);
    }
    let tame = from_opponent([brightness.min(lightest).max(darkest), share_of_hue * warmth, share_of_hue * greenness]);
    tame.map(|value| value.clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opponent_colours_go_there_and_back() {
        let colour = [0.9, 0.2, 0.5];
        assert!(squared_distance(from_opponent(to_opponent(colour)), colour) < 1e-12);
    }

    #[test]
    fn a_rough_trend_does_not_lead_to_neon() {
        // Within a narrow band of greys, the redder ones turn far redder, give or take.
        let change = |step: u8| {
            let redness = f32::from(step % 10) / 200.0;
            let scatter = f32::from(step % 3) / 10.0;
            Change {
                before: [0.5 + redness, 0.5, 0.5],
                after: [0.4 + 4.0 * redness + scatter, 0.4 + scatter, 0.4 + scatter],
            }
        };
        let before = [0.7, 0.5, 0.5];
        let [_, warmth, _] = to_opponent(fit(&Vec::from_iter((0..240).map(change)), 0.0).at(before));
        assert!(warmth < to_opponent(before)[1] + 0.02, "{warmth}");
    }

    #[test]
    fn a_fit_follows_the_colours_that_it_saw_and_keeps_the_hues_that_it_did_not() {
        let darkened = |step: u8| Change { before: [f32::from(step) / 100.0; 3], after: [f32::from(step) / 200.0; 3] };
        let map = fit(&Vec::from_iter((0..=100).map(darkened)), 0.5);
        assert!(squared_distance(map.at([0.6; 3]), [0.3; 3]) < 1e-4);
        let [brightness, warmth, _] = to_opponent(map.at([0.9, 0.6, 0.3]));
        assert!((brightness - 0.3).abs() < 0.02 && (warmth - 0.3).abs() < 0.02, "{brightness}, {warmth}");
    }
}
