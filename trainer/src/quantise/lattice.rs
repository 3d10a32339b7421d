//! Finding integers, and step sizes, whose error is small under a curvature.

use ndarray::{Array1, Array2, s};
use scumble_model::QuantisedLayer;

pub(super) struct Lattice {
    /// In the order of the factor: each weight, its column, and where it came in the list.
    cells: Vec<(f64, usize, usize)>,
    /// The upper triangle `U` for which the curvature is `UᵀU`.
    factor: Array2<f64>,
    levels: u32,
}

impl Lattice {
    /// `cells` are weights with their columns.
    pub fn new(mut curvature: Array2<f64>, cells: Vec<(f64, usize)>, levels: u32) -> Self {
        let count = cells.len();
        // Damping stops errors being made up for in directions that the samples say little about.
        let floor = 1e-7 * curvature.diag().mean().unwrap_or(0.0) + 1e-30;
        curvature.diag_mut().mapv_inplace(|value| value * (1.0 + 1e-4) + floor);

        // Cholesky, taking the weight that matters least first. It is rounded last, with none left to make up for it.
        let (mut order, mut left): (Vec<usize>, _) = ((0..count).collect(), curvature.diag().to_vec());
        let mut lower = Array2::<f64>::zeros((count, count));
        for step in 0..count {
            let least = (step..count).min_by(|&a, &b| left[order[a]].total_cmp(&left[order[b]])).unwrap_or(step);
            order.swap(step, least);
            let pivot = order[step];
            let (root, known) = (left[pivot].max(floor).sqrt(), lower.slice(s![pivot, ..step]).to_owned());
            lower[[pivot, step]] = root;
            for &other in &order[step + 1..] {
                let value = (curvature[[pivot, other]] - lower.slice(s![other, ..step]).dot(&known)) / root;
                lower[[other, step]] = value;
                left[other] -= value * value;
            }
        }
        Self {
            factor: Array2::from_shape_fn((count, count), |(step, place)| lower[[order[place], step]]),
            cells: order.into_iter().map(|index| (cells[index].0, cells[index].1, index)).collect(),
            levels,
        }
    }

    /// Rounds from the last weight to the first (Babai's nearest plane), and gives the error with the integers.
    fn round(&self, scales: &[i32]) -> (f64, Vec<i32>) {
        let range = QuantisedLayer::range(self.levels);
        let (mut errors, mut integers, mut total) = (Array1::zeros(self.cells.len()), vec![0; self.cells.len()], 0.0);
        for (place, &(weight, column, index)) in self.cells.iter().enumerate().rev() {
            let (step, root) = (f64::from(QuantisedLayer::step(scales[column])), self.factor[[place, place]]);
            let wanted = weight - self.factor.slice(s![place, place + 1..]).dot(&errors.slice(s![place + 1..])) / root;
            integers[index] = ((wanted / step).round() as i32).clamp(*range.start(), *range.end());
            let value = f64::from(integers[index]) * step;
            errors[place] = value - weight;
            total += (root * (value - wanted)).powi(2);
        }
        (total, integers)
    }

    /// Tries finer and coarser steps for each column, starting from these. Gives the best, with their integers.
    pub fn search(&self, mut scales: Vec<i32>) -> (Vec<i32>, Vec<i32>) {
        let (mut least, mut integers) = self.round(&scales);
        let columns: Vec<_> =
            (0..scales.len()).filter(|&column| self.cells.iter().any(|cell| cell.1 == column)).collect();
        let singly = columns.chunks(1).cycle().take(3 * columns.len());
        for moved in [&columns[..]].into_iter().chain(singly) {
            let start = scales.clone();
            for change in [-3, -2, -1, 1, 2, 3] {
                let mut tried = start.clone();
                for &column in moved {
                    tried[column] =
                        (tried[column] + change).clamp(*QuantisedLayer::SCALES.start(), *QuantisedLayer::SCALES.end());
                }
                let (error, rounded) = self.round(&tried);
                if error < least {
                    (least, integers, scales) = (error, rounded, tried);
                }
            }
        }
        (scales, integers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_cancel_where_inputs_are_alike() {
        let mut rng = fastrand::Rng::with_seed(3);
        let inputs = Array2::from_shape_simple_fn((400, 5), || rng.f64() - 0.5);
        let inputs = inputs.dot(&Array2::from_shape_simple_fn((5, 40), || rng.f64() - 0.5));
        let weights: Vec<f32> = (0..40).map(|_| rng.f32() - 0.5).collect();
        let error = |layer: &QuantisedLayer| {
            let gaps: Array1<f64> =
                layer.values().zip(&weights).map(|(value, weight)| f64::from(value - weight)).collect();
            inputs.dot(&gaps).mapv(|gap| gap * gap).sum()
        };
        let plain = QuantisedLayer::nearest(&weights, 1, 31);
        let lattice =
            Lattice::new(inputs.t().dot(&inputs), weights.iter().map(|&weight| (weight.into(), 0)).collect(), 31);
        let (scales, integers) = lattice.search(plain.scales.clone());
        assert!(error(&QuantisedLayer { levels: 31, scales, weights: integers }) < error(&plain) / 10.0);
    }
}
