//! Moving SOAP's bases towards the eigenvectors of their covariances.

use ndarray::{Array1, Array2, Axis};

use super::{
    Block,
    cpu::{Moments, Side},
};

/// Up to this step, bases turn too far at a time for the mean squares to stay with their vectors.
const SETTLING_STEPS: usize = 64;

pub(super) fn renew(blocks: &[Block], state: &mut [f32], steps: usize) {
    for block in blocks {
        let Moments { mut mean, mut square, mut columns, mut rows } = Moments::of(block, state);
        let unrotated = rows.basis.dot(&mean).dot(&columns.basis.t());
        let (row_order, column_order) = (rows.iterate(), columns.iterate());
        mean.assign(&rows.basis.t().dot(&unrotated).dot(&columns.basis));
        if steps <= SETTLING_STEPS {
            // The mean square of a rotated gradient whose rows and columns vary independently.
            let [down, across] = [&rows, &columns].map(Side::variances);
            let total = across.sum().max(f64::MIN_POSITIVE);
            let expected =
                Array2::from_shape_fn(square.dim(), |(row, column)| (down[row] * across[column] / total) as f32);
            square.assign(&expected);
            // The mean may not run ahead of its square, or a step could be of any size.
            mean.zip_mut_with(&expected, |mean, square| {
                *mean = mean.min(3.0 * square.sqrt()).max(-3.0 * square.sqrt())
            });
        } else {
            let sorted = square.select(Axis(0), &row_order).select(Axis(1), &column_order);
            square.assign(&sorted);
        }
    }
}

impl Side<'_> {
    /// The basis vectors as rows, and each times the covariance. A small ridge keeps those independent.
    fn images(&self) -> (Array2<f64>, Array2<f64>) {
        let (vectors, mut covariance) =
            (self.basis.t().as_standard_layout().mapv(f64::from), self.covariance.mapv(f64::from));
        let ridge = 1e-8 * covariance.diag().sum() + 1e-60;
        covariance.diag_mut().mapv_inplace(|variance| variance + ridge);
        let images = vectors.dot(&covariance);
        (vectors, images)
    }

    fn variances(&self) -> Array1<f64> {
        let (vectors, images) = self.images();
        (vectors * images).sum_axis(Axis(1)).mapv(f64::abs)
    }

    /// One round of orthogonal iteration, largest variance first. Gives where each vector was before.
    fn iterate(&mut self) -> Vec<usize> {
        let (vectors, images) = self.images();
        let variances = (vectors * &images).sum_axis(Axis(1));
        let mut order: Vec<usize> = (0..variances.len()).collect();
        order.sort_by(|&a, &b| variances[b].total_cmp(&variances[a]));
        let mut vectors = images.select(Axis(0), &order);
        for index in 0..order.len() {
            let (done, mut rest) = vectors.view_mut().split_at(Axis(0), index);
            let mut vector = rest.row_mut(0);
            for earlier in done.rows() {
                let overlap = vector.dot(&earlier);
                vector.scaled_add(-overlap, &earlier);
            }
            let length = vector.dot(&vector).sqrt();
            vector /= length;
        }
        self.basis.zip_mut_with(&vectors.t(), |to, &from| *to = from as f32);
        order
    }
}
