//! Finding integers, and step sizes, whose error is small under a curvature.

use std::collections::BTreeSet;

use ndarray::{Array1, Array2, s};
use rayon::prelude::*;
use scumble_model::plan::QuantisedMatrix;

/// What is tried on the code of a step size, in quarters of an octave.
const SCALE_CHANGES: [i32; 6] = [-3, -2, -1, 1, 2, 3];
/// How many times each column's step size is tried on its own.
const SWEEPS: usize = 3;

/// A weight that is to be rounded.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub value: f64,
    /// Its column in the matrix, whose step size it takes.
    pub column: usize,
}

/// One way to round the weights.
pub(super) struct Rounding {
    /// For each column of the matrix, the code of its step size.
    pub scales: Vec<i32>,
    /// Each weight, in steps.
    pub integers: Vec<i32>,
    /// The squared error, under the curvature.
    error: f64,
}

/// Weights, with the curvature that weighs their errors.
pub(super) struct Lattice {
    weights: Vec<Weight>,
    factor: Cholesky,
    levels: u32,
}

impl Lattice {
    /// `curvature` has a row and a column for each weight.
    pub fn new(mut curvature: Array2<f64>, weights: Vec<Weight>, levels: u32) -> Self {
        // Damping stops errors being made up for in directions that the samples say little about.
        let floor = 1e-7 * curvature.diag().mean().unwrap_or(0.0) + 1e-30;
        curvature.diag_mut().mapv_inplace(|value| value * (1.0 + 1e-4) + floor);
        Self { weights, factor: Cholesky::new(&curvature, floor), levels }
    }

    /// The best rounding that is found by trying finer and coarser steps than these: first for all columns together,
    /// and then for each alone.
    pub fn search(&self, scales: Vec<i32>) -> Rounding {
        let columns: BTreeSet<usize> = self.weights.iter().map(|weight| weight.column).collect();
        let columns = Vec::from_iter(columns);
        let mut best = self.round(scales);
        self.try_scales(&columns, &mut best);
        for _ in 0..SWEEPS {
            for &column in &columns {
                self.try_scales(&[column], &mut best);
            }
        }
        best
    }

    /// Replaces `best` if moving these columns' step sizes together does better.
    fn try_scales(&self, columns: &[usize], best: &mut Rounding) {
        let allowed = QuantisedMatrix::SCALES;
        let start = best.scales.clone();
        let round_with = |change: i32| {
            let mut scales = start.clone();
            for &column in columns {
                scales[column] = (scales[column] + change).clamp(*allowed.start(), *allowed.end());
            }
            self.round(scales)
        };
        for tried in SCALE_CHANGES.into_par_iter().map(round_with).collect::<Vec<_>>() {
            if tried.error < best.error {
                *best = tried;
            }
        }
    }

    /// Rounds from the last weight in the factor's order to the first (Babai's nearest plane).
    fn round(&self, scales: Vec<i32>) -> Rounding {
        let Cholesky { order, upper } = &self.factor;
        let range = QuantisedMatrix::range(self.levels);
        let mut integers = vec![0; order.len()];
        // In the factor's order.
        let mut errors = Array1::zeros(order.len());
        let mut total = 0.0;
        for (place, &index) in order.iter().enumerate().rev() {
            let weight = self.weights[index];
            let step = f64::from(QuantisedMatrix::step(scales[weight.column]));
            let diagonal = upper[[place, place]];
            let error_so_far = upper.slice(s![place, place + 1..]).dot(&errors.slice(s![place + 1..]));
            let wanted = weight.value - error_so_far / diagonal;
            integers[index] = ((wanted / step).round() as i32).clamp(*range.start(), *range.end());
            let rounded = f64::from(integers[index]) * step;
            errors[place] = rounded - weight.value;
            total += (diagonal * (rounded - wanted)).powi(2);
        }
        Rounding { scales, integers, error: total }
    }
}

/// A pivoted Cholesky factor, which takes the weight that matters least first. That one is rounded last, with none left
/// to make up for it.
struct Cholesky {
    /// For each row and column of the factor, the index of its weight.
    order: Vec<usize>,
    /// The upper triangle `U` for which the curvature, in that order, is `UᵀU`.
    upper: Array2<f64>,
}

impl Cholesky {
    /// No pivot is taken as less than `floor`.
    fn new(curvature: &Array2<f64>, floor: f64) -> Self {
        let count = curvature.nrows();
        let mut order: Vec<usize> = (0..count).collect();
        // What the pivots so far leave of each weight's own curvature.
        let mut remaining = curvature.diag().to_vec();
        // A row for each weight, and a column for each pivot.
        let mut lower = Array2::<f64>::zeros((count, count));
        for step in 0..count {
            let least = (step..count).min_by(|&a, &b| remaining[order[a]].total_cmp(&remaining[order[b]]));
            order.swap(step, least.expect("a weight is left"));
            let pivot = order[step];
            let diagonal = remaining[pivot].max(floor).sqrt();
            let pivot_row = lower.slice(s![pivot, ..step]).to_owned();
            lower[[pivot, step]] = diagonal;
            for &other in &order[step + 1..] {
                let explained = lower.slice(s![other, ..step]).dot(&pivot_row);
                let entry = (curvature[[pivot, other]] - explained) / diagonal;
                lower[[other, step]] = entry;
                remaining[other] -= entry * entry;
            }
        }
        let upper = Array2::from_shape_fn((count, count), |(step, place)| lower[[order[place], step]]);
        Self { order, upper }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_cancel_where_inputs_are_alike() {
        // Forty inputs that are mixtures of only five.
        let mut rng = fastrand::Rng::with_seed(3);
        let independent = Array2::from_shape_simple_fn((400, 5), || rng.f64() - 0.5);
        let inputs = independent.dot(&Array2::from_shape_simple_fn((5, 40), || rng.f64() - 0.5));
        let values: Vec<f32> = (0..40).map(|_| rng.f32() - 0.5).collect();
        let error = |matrix: &QuantisedMatrix| {
            let gaps: Array1<f64> =
                matrix.values().zip(&values).map(|(rounded, value)| f64::from(rounded - value)).collect();
            inputs.dot(&gaps).mapv(|gap| gap * gap).sum()
        };

        let nearest = QuantisedMatrix::nearest(&values, 1, 31);
        let weights = values.iter().map(|&value| Weight { value: value.into(), column: 0 }).collect();
        let rounding = Lattice::new(inputs.t().dot(&inputs), weights, 31).search(nearest.scales.clone());
        let searched = QuantisedMatrix { levels: 31, scales: rounding.scales, weights: rounding.integers };
        assert!(error(&searched) < error(&nearest) / 10.0);
    }
}
