//! SOAP's step on the CPU.

use burn::backend::{Flex, flex::FlexTensor};
use ndarray::{ArrayView2, ArrayViewMut2, Zip, linalg::general_mat_mul};

use super::{Block, EPSILON, SoapStep, Update, memory, momentum};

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
        let [columns, rows] = [columns, rows].map(|size| Side { covariance: take((size, size)), basis: take((size, size)) });
        Self { mean, square, columns, rows }
    }

    pub fn start(mut self) {
        self.columns.basis.diag_mut().fill(1.0);
        self.rows.basis.diag_mut().fill(1.0);
    }

    fn step(mut self, mut weights: ArrayViewMut2<f32>, gradient: ArrayView2<f32>, update: &Update) {
        let (momentum, memory) = (momentum(), memory());
        let mut rotated = self.rows.basis.t().dot(&gradient).dot(&self.columns.basis);
        static KL: std::sync::LazyLock<f32> = std::sync::LazyLock::new(|| crate::knob("K_KL", 0.0) as f32);
        let is_kl = *KL > 0.0 && self.square.sum() > 0.0;
        if is_kl {
            use ndarray::Axis;
            let floor = |v: ndarray::Array1<f32>| { let m = v.mean().unwrap(); v.mapv(|x| (x + 1e-4 * m + 1e-30).powf(-*KL)) };
            let mut across = floor(self.square.sum_axis(Axis(0)));
            across /= self.square.sum_axis(Axis(0)).dot(&across) / self.square.sum();
            let mut down = floor(self.square.sum_axis(Axis(1)));
            down /= self.square.sum_axis(Axis(1)).dot(&down) / self.square.sum();
            let right = gradient.dot(&self.columns.basis);
            general_mat_mul(1.0 - super::long(), &(&right * &across), &right.t(), super::long(), &mut self.rows.covariance);
            let left = gradient.t().dot(&self.rows.basis);
            general_mat_mul(1.0 - super::long(), &(&left * &down), &left.t(), super::long(), &mut self.columns.covariance);
        }
        Zip::from(&mut rotated).and(&mut self.mean).and(&mut self.square).for_each(|value, mean, square| {
            *mean = momentum * *mean + (1.0 - momentum) * *value;
            *square = memory * *square + (1.0 - memory) * *value * *value;
            *value = *mean / (square.sqrt() + EPSILON);
        });
        general_mat_mul(-update.rate, &self.rows.basis, &rotated.dot(&self.columns.basis.t()), update.kept, &mut weights);
        if is_kl { return; }
        general_mat_mul(1.0 - super::long(), &gradient, &gradient.t(), super::long(), &mut self.rows.covariance);
        general_mat_mul(1.0 - super::long(), &gradient.t(), &gradient, super::long(), &mut self.columns.covariance);
    }
}

impl SoapStep for Flex {
    fn soap_step(weights: FlexTensor, gradient: FlexTensor, mut moments: FlexTensor, update: Update) -> (FlexTensor, FlexTensor) {
        let (mut weights, gradient) = (weights.to_contiguous(), gradient.to_contiguous());
        for block in &update.layout.blocks[update.first_layer..] {
            let (shape, span) = ((block.rows, block.columns), block.weights.clone());
            let weights = ArrayViewMut2::from_shape(shape, &mut weights.storage_mut()[span.clone()]);
            let gradient = ArrayView2::from_shape(shape, &gradient.storage()[span]);
            let fits = "a layer's span is its matrix";
            Moments::of(block, moments.storage_mut()).step(weights.expect(fits), gradient.expect(fits), &Update { rate: update.rate * block.gain, ..update.clone() });
        }
        (weights, moments)
    }
}
