//! SOAP's state: one list of floats, and the matrices that lie in it. Checkpoints store the list as it is.

use std::ops::Range;

use ndarray::ArrayViewMut2;
use scumble_model::plan::Plan;

/// Where everything lies, for all of a plan's matrices.
#[derive(Debug)]
pub(super) struct Layout {
    pub matrices: Vec<MatrixLayout>,
    pub weight_count: usize,
    pub moment_count: usize,
}

/// Where one matrix lies among the weights, and its [`Moments`] among the moments. Each starts on a multiple of 4.
#[derive(Debug)]
pub(super) struct MatrixLayout {
    pub rows: usize,
    pub columns: usize,
    pub weights: Range<usize>,
    pub mean: Range<usize>,
    pub square: Range<usize>,
    pub column_covariance: Range<usize>,
    pub column_basis: Range<usize>,
    pub row_covariance: Range<usize>,
    pub row_basis: Range<usize>,
    /// Room for two more matrices of this shape, in which the GPU works.
    pub scratch: Range<usize>,
}

impl Layout {
    pub fn new(plan: &Plan) -> Self {
        let mut end = 0;
        let mut take = |floats: usize| {
            let start = end;
            end += floats.next_multiple_of(4);
            start..start + floats
        };
        let mut matrices = Vec::new();
        for (_, matrix) in plan.matrices() {
            let rows = matrix.rows;
            let columns = matrix.columns;
            matrices.push(MatrixLayout {
                rows,
                columns,
                weights: matrix.span.clone(),
                mean: take(rows * columns),
                square: take(rows * columns),
                column_covariance: take(columns * columns),
                column_basis: take(columns * columns),
                row_covariance: take(rows * rows),
                row_basis: take(rows * rows),
                scratch: take(2 * rows * columns),
            });
        }
        Self { matrices, weight_count: plan.weight_count(), moment_count: end }
    }
}

/// One matrix's state.
pub(super) struct Moments<'a> {
    /// The mean of the gradient, rotated into both bases.
    pub mean: ArrayViewMut2<'a, f32>,
    /// The mean of its square.
    pub square: ArrayViewMut2<'a, f32>,
    pub columns: Side<'a>,
    pub rows: Side<'a>,
}

/// What is known of the gradient's rows, or of its columns.
pub(super) struct Side<'a> {
    pub covariance: ArrayViewMut2<'a, f32>,
    /// Close to the covariance's eigenvectors, with one in each column.
    pub basis: ArrayViewMut2<'a, f32>,
}

impl<'a> Moments<'a> {
    pub fn of(layout: &MatrixLayout, all: &'a mut [f32]) -> Self {
        let &MatrixLayout { rows, columns, .. } = layout;
        let spans = [
            layout.mean.clone(),
            layout.square.clone(),
            layout.column_covariance.clone(),
            layout.column_basis.clone(),
            layout.row_covariance.clone(),
            layout.row_basis.clone(),
        ];
        let [mean, square, column_covariance, column_basis, row_covariance, row_basis] =
            all.get_disjoint_mut(spans).expect("the moments were made for this layout");
        Self {
            mean: view(mean, rows, columns),
            square: view(square, rows, columns),
            columns: Side {
                covariance: view(column_covariance, columns, columns),
                basis: view(column_basis, columns, columns),
            },
            rows: Side { covariance: view(row_covariance, rows, rows), basis: view(row_basis, rows, rows) },
        }
    }
}

fn view(floats: &mut [f32], rows: usize, columns: usize) -> ArrayViewMut2<'_, f32> {
    ArrayViewMut2::from_shape((rows, columns), floats).expect("a span has its matrix's size")
}

#[cfg(test)]
mod tests {
    use scumble_model::Network;

    use super::*;

    #[test]
    fn the_layout_is_the_one_that_checkpoints_hold() {
        let network: Network = "8,4".parse().unwrap();
        let layout = Layout::new(network.plan());
        let starts = |matrix: &MatrixLayout| {
            let MatrixLayout { mean, square, column_covariance, column_basis, row_covariance, row_basis, .. } = matrix;
            [mean, square, column_covariance, column_basis, row_covariance, row_basis].map(|span| span.start)
        };
        assert_eq!(starts(&layout.matrices[0]), [0, 40, 80, 144, 208, 236]);
        assert_eq!(starts(&layout.matrices[1]), [344, 380, 416, 432, 448, 532]);
        assert_eq!(layout.moment_count, 688);
    }
}
