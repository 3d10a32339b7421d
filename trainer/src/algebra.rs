//! Solving the normal equations of a regression.

use ndarray::{Array2, Axis};

/// Gauss-Jordan elimination, for each column of `sides`. The matrix is positive definite, so it needs no pivoting.
pub(crate) fn solve(mut matrix: Array2<f64>, mut sides: Array2<f64>) -> Array2<f64> {
    for pivot in 0..sides.nrows() {
        let pivot_row = matrix.row(pivot).to_owned();
        let pivot_sides = sides.row(pivot).to_owned();
        for other in (0..pivot_row.len()).filter(|&other| other != pivot) {
            let factor = matrix[[other, pivot]] / pivot_row[pivot];
            matrix.row_mut(other).scaled_add(-factor, &pivot_row);
            sides.row_mut(other).scaled_add(-factor, &pivot_sides);
        }
    }
    sides / matrix.diag().insert_axis(Axis(1))
}
