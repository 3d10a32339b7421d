//! SOAP's step on the CPU.

use burn::backend::{Flex, flex::FlexTensor};
use ndarray::{ArrayView2, ArrayViewMut2, Zip, linalg::general_mat_mul};

use super::{Block, EPSILON, MEMORY, MOMENTUM, SoapStep, Update};

/// One side of a matrix.
pub(super) struct Side<'a> {
    pub covariance: ArrayViewMut2<'a, f32>,
    pub basis: ArrayViewMut2<'a, f32>,
}

/// One layer's state, as matrices.
pub(super) struct Moments<'a> {
    pub mean: ArrayViewMut2<'a, f32>,
    pub square: ArrayViewMut2<'a, f32>,
    pub columns: Side<'a>,
    pub rows: Side<'a>,
}

impl<'a> Moments<'a> {
    pub fn of(block: &Block, all: &'a mut [f32]) -> Self {
        let (&Block { rows, columns, .. }, mut rest) = (block, &mut all[block.state.clone()]);
        let mut sizes = Block::sizes(rows, columns).into_iter();
        let mut take = |shape: (usize, usize)| {
            let values = sizes.next().and_then(|size| rest.split_off_mut(..size)).expect("the state has room");
            ArrayViewMut2::from_shape(shape, values).expect("the state has room")
        };
        let (mean, square) = (take((rows, columns)), take((rows, columns)));
        let [columns, rows] =
            [columns, rows].map(|size| Side { covariance: take((size, size)), basis: take((size, size)) });
        Self { mean, square, columns, rows }
    }

    pub fn start(mut self) {
        self.columns.basis.diag_mut().fill(1.0);
        self.rows.basis.diag_mut().fill(1.0);
    }

    fn step(mut self, mut weights: ArrayViewMut2<f32>, gradient: ArrayView2<f32>, rate: f32) {
        let mut rotated = self.rows.basis.t().dot(&gradient).dot(&self.columns.basis);
        Zip::from(&mut rotated).and(&mut self.mean).and(&mut self.square).for_each(|value, mean, square| {
            *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * *value;
            *square = MEMORY * *square + (1.0 - MEMORY) * *value * *value;
            *value = *mean / (square.sqrt() + EPSILON);
        });
        general_mat_mul(-rate, &self.rows.basis, &rotated.dot(&self.columns.basis.t()), 1.0, &mut weights);
        general_mat_mul(1.0 - MEMORY, &gradient, &gradient.t(), MEMORY, &mut self.rows.covariance);
        general_mat_mul(1.0 - MEMORY, &gradient.t(), &gradient, MEMORY, &mut self.columns.covariance);
    }
}

impl SoapStep for Flex {
    fn soap_step(
        weights: FlexTensor,
        gradient: FlexTensor,
        mut moments: FlexTensor,
        update: Update,
    ) -> (FlexTensor, FlexTensor) {
        let (mut weights, gradient) = (weights.to_contiguous(), gradient.to_contiguous());
        for block in &update.layout.blocks[update.first_layer..] {
            let (shape, span) = ((block.rows, block.columns), block.weights.clone());
            let weights = ArrayViewMut2::from_shape(shape, &mut weights.storage_mut()[span.clone()]);
            let gradient = ArrayView2::from_shape(shape, &gradient.storage()[span]);
            let fits = "a layer's span is its matrix";
            Moments::of(block, moments.storage_mut()).step(weights.expect(fits), gradient.expect(fits), update.rate);
        }
        (weights, moments)
    }
}
