//! SOAP's step on the CPU.

use burn::backend::{Flex, flex::FlexTensor};
use ndarray::{ArrayView2, ArrayViewMut2, Zip, linalg::general_mat_mul};

use super::{EPSILON, MEMORY, MOMENTUM, Moments, SoapStep, Update};

impl SoapStep for Flex {
    fn soap_step(
        weights: FlexTensor,
        gradient: FlexTensor,
        mut moments: FlexTensor,
        update: Update,
    ) -> (FlexTensor, FlexTensor) {
        let mut weights = weights.to_contiguous();
        let gradient = gradient.to_contiguous();
        for matrix in update.soap.trained_matrices() {
            let shape = (matrix.rows, matrix.columns);
            let weights = ArrayViewMut2::from_shape(shape, &mut weights.storage_mut()[matrix.weights.clone()])
                .expect("a span has its matrix's size");
            let gradient = ArrayView2::from_shape(shape, &gradient.storage()[matrix.weights.clone()])
                .expect("a span has its matrix's size");
            let mut moments = Moments::of(matrix, moments.storage_mut());
            move_weights(&mut moments, weights, gradient, update.rate);
            update_covariances(&mut moments, gradient);
        }
        (weights, moments)
    }
}

/// Rotates the gradient into the bases, takes Adam's step there, and rotates the step back.
fn move_weights(moments: &mut Moments, mut weights: ArrayViewMut2<f32>, gradient: ArrayView2<f32>, rate: f32) {
    let Moments { mean, square, columns, rows } = moments;
    let mut rotated = rows.basis.t().dot(&gradient).dot(&columns.basis);
    Zip::from(&mut rotated).and(mean).and(square).for_each(|value, mean, square| {
        *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * *value;
        *square = MEMORY * *square + (1.0 - MEMORY) * *value * *value;
        *value = *mean / (square.sqrt() + EPSILON);
    });
    general_mat_mul(-rate, &rows.basis, &rotated.dot(&columns.basis.t()), 1.0, &mut weights);
}

fn update_covariances(moments: &mut Moments, gradient: ArrayView2<f32>) {
    general_mat_mul(1.0 - MEMORY, &gradient, &gradient.t(), MEMORY, &mut moments.rows.covariance);
    general_mat_mul(1.0 - MEMORY, &gradient.t(), &gradient, MEMORY, &mut moments.columns.covariance);
}
