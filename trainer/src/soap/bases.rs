//! Moving SOAP's bases towards the eigenvectors of their covariances.

use ndarray::{Array1, Array2, Axis};

use super::moments::{Moments, Side};

/// Up to this step, bases turn too far at a time for the mean squares to stay with their vectors.
const SETTLING_STEPS: usize = 64;
/// While they do, the mean is held within so many root mean squares, or a step could be of any size.
const LARGEST_MEAN: f32 = 3.0;

/// Turns a matrix's bases, and brings its mean and mean square into the new ones.
pub(super) fn renew(mut moments: Moments, steps: usize) {
    let Moments { mean, square, columns, rows } = &mut moments;
    let unrotated_mean = rows.basis.dot(&*mean).dot(&columns.basis.t());
    let row_order = rows.iterate();
    let column_order = columns.iterate();
    mean.assign(&rows.basis.t().dot(&unrotated_mean).dot(&columns.basis));
    if steps <= SETTLING_STEPS {
        estimate_square(&mut moments);
    } else {
        let reordered = square.select(Axis(0), &row_order).select(Axis(1), &column_order);
        square.assign(&reordered);
    }
}

/// Sets the mean square to that of a rotated gradient whose rows and columns vary independently.
fn estimate_square(moments: &mut Moments) {
    let row_variances = moments.rows.variances();
    let column_variances = moments.columns.variances();
    let total = column_variances.sum().max(f64::MIN_POSITIVE);
    for ((row, column), square) in moments.square.indexed_iter_mut() {
        *square = (row_variances[row] * column_variances[column] / total) as f32;
        let limit = LARGEST_MEAN * square.sqrt();
        let mean = &mut moments.mean[[row, column]];
        *mean = mean.min(limit).max(-limit);
    }
}

impl Side<'_> {
    /// The basis vectors, as rows.
    fn vectors(&self) -> Array2<f64> {
        self.basis.t().as_standard_layout().mapv(f64::from)
    }

    /// Each of the vectors times the covariance. A small ridge keeps the results independent.
    fn images(&self, vectors: &Array2<f64>) -> Array2<f64> {
        let mut covariance = self.covariance.mapv(f64::from);
        let ridge = 1e-8 * covariance.diag().sum() + 1e-60;
        covariance.diag_mut().mapv_inplace(|variance| variance + ridge);
        vectors.dot(&covariance)
    }

    /// The gradient's variance along each basis vector.
    fn variances(&self) -> Array1<f64> {
        let vectors = self.vectors();
        let images = self.images(&vectors);
        (vectors * images).sum_axis(Axis(1)).mapv(f64::abs)
    }

    /// One round of orthogonal iteration, largest variance first. Gives where each vector was before.
    fn iterate(&mut self) -> Vec<usize> {
        let vectors = self.vectors();
        let images = self.images(&vectors);
        let variances = (vectors * &images).sum_axis(Axis(1));
        let mut order: Vec<usize> = (0..variances.len()).collect();
        order.sort_by(|&a, &b| variances[b].total_cmp(&variances[a]));
        let mut renewed = images.select(Axis(0), &order);
        orthonormalise_rows(&mut renewed);
        self.basis.zip_mut_with(&renewed.t(), |to, &from| *to = from as f32);
        order
    }
}

/// Modified Gram-Schmidt.
fn orthonormalise_rows(vectors: &mut Array2<f64>) {
    for index in 0..vectors.nrows() {
        let (done, mut rest) = vectors.view_mut().split_at(Axis(0), index);
        let mut vector = rest.row_mut(0);
        for earlier in done.rows() {
            let overlap = vector.dot(&earlier);
            vector.scaled_add(-overlap, &earlier);
        }
        let length = vector.dot(&vector).sqrt();
        vector /= length;
    }
}
