//! Logistic regression, by Newton's method.

use ndarray::{Array1, Array2, Axis};

use crate::algebra::solve;

const ROUNDS: usize = 12;
/// Holds the weights back where the classes can be told apart perfectly.
const RIDGE: f64 = 0.1;
/// Added to a feature's spread, so that one which hardly varies isn't blown up.
const LEAST_SPREAD: f64 = 1e-3;
/// Added to a sample's curvature, so that a confident mistake doesn't throw a step far off.
const LEAST_CURVATURE: f64 = 1e-3;

pub(super) struct Logistic {
    /// A row for each sample: 1, and then its features with a mean of 0 and a spread of 1.
    design: Array2<f64>,
}

impl Logistic {
    /// There is at least one sample, and all have as many features.
    pub fn new(samples: &[&[f32]]) -> Self {
        let mut design = Array2::ones((samples.len(), 1 + samples[0].len()));
        for (index, mut column) in design.columns_mut().into_iter().skip(1).enumerate() {
            let values: Array1<f64> = samples.iter().map(|features| f64::from(features[index])).collect();
            let mean = values.sum() / values.len() as f64;
            column.assign(&((&values - mean) / (values.std(0.0) + LEAST_SPREAD)));
        }
        Self { design }
    }

    /// Fits the samples' labels, and gives what the fit makes of each sample.
    pub fn fit(&self, labels: &[bool]) -> Vec<bool> {
        let wanted: Array1<f64> = labels.iter().map(|&label| f64::from(label)).collect();
        let mut weights = Array1::<f64>::zeros(self.design.ncols());
        for _ in 0..ROUNDS {
            let chances = self.design.dot(&weights).mapv(|odds| 1.0 / (1.0 + (-odds).exp()));
            let gradient = self.design.t().dot(&(&chances - &wanted)) + RIDGE * &weights;
            let curvatures = chances.mapv(|chance| chance * (1.0 - chance) + LEAST_CURVATURE);
            let mut hessian = self.design.t().dot(&(&self.design * &curvatures.insert_axis(Axis(1))));
            hessian.diag_mut().mapv_inplace(|value| value + RIDGE);
            weights -= &solve(hessian, gradient.insert_axis(Axis(1))).column(0);
        }
        self.design.dot(&weights).iter().map(|&odds| odds > 0.0).collect()
    }
}
