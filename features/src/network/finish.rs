//! What happens to a convolution's tiles while they are in the cache: bias, ReLU and pooling, or their gradients.

use std::ops::Range;

use pulp::Simd;

use super::{map::Map, transform::TILE};

pub(super) trait Finish {
    /// Takes the tile that starts at a pixel, as `[y][x][vector]`. It may overhang the right and bottom edges.
    fn tile<S: Simd>(&mut self, simd: S, corner: [usize; 2], tile: &[S::f32s]);

    /// The memory that the tiles in some rows of pixels will touch, so that it can be fetched beforehand.
    fn touches(&self, rows: Range<usize>) -> [&[f32]; 2];
}

/// The forward pass: adds the biases, applies ReLU, and pools for the next layer if it needs that.
pub(super) struct Activate<'a> {
    pub biases: &'a [f32],
    pub output: &'a mut Map,
    pub pooled: Option<&'a mut Map>,
}

impl Finish for Activate<'_> {
    #[inline(always)]
    fn tile<S: Simd>(&mut self, simd: S, [left, top]: [usize; 2], tile: &[S::f32s]) {
        let biases: &[S::f32s] = bytemuck::cast_slice(self.biases);
        let vectors = biases.len();
        let width = TILE.min(self.output.width - left);
        let height = TILE.min(self.output.height - top);
        let zero = simd.splat_f32s(0.0);
        for y in 0..height {
            for x in 0..width {
                let sums = &tile[(TILE * y + x) * vectors..][..vectors];
                let start = self.output.start::<S>(left + x, top + y);
                let output = &mut self.output.vectors_mut::<S>()[start..][..vectors];
                for vector in 0..vectors {
                    output[vector] = simd.max_f32s(simd.add_f32s(sums[vector], biases[vector]), zero);
                }
            }
        }
        if let Some(pooled) = &mut self.pooled {
            for y in top / 2..(top + height) / 2 {
                for x in left / 2..(left + width) / 2 {
                    pool(simd, self.output, pooled, [x, y]);
                }
            }
        }
    }

    fn touches(&self, rows: Range<usize>) -> [&[f32]; 2] {
        let pooled = self.pooled.as_ref().map(|pooled| pooled.rows(rows.start / 2..rows.end / 2));
        [pooled.unwrap_or_default(), self.output.rows(rows)]
    }
}

/// Sets a pixel of `pooled` to the mean of four of `map`.
#[inline(always)]
fn pool<S: Simd>(simd: S, map: &Map, pooled: &mut Map, [x, y]: [usize; 2]) {
    let vectors = map.channels / S::F32_LANES;
    let upper = &map.vectors::<S>()[map.start::<S>(2 * x, 2 * y)..][..2 * vectors];
    let lower = &map.vectors::<S>()[map.start::<S>(2 * x, 2 * y + 1)..][..2 * vectors];
    let start = pooled.start::<S>(x, y);
    for (vector, mean) in pooled.vectors_mut::<S>()[start..][..vectors].iter_mut().enumerate() {
        let left = simd.add_f32s(upper[vector], lower[vector]);
        let right = simd.add_f32s(upper[vectors + vector], lower[vectors + vector]);
        *mean = simd.mul_f32s(simd.add_f32s(left, right), simd.splat_f32s(0.25));
    }
}

/// The backward pass: takes a layer's input's gradient back through any pooling, and through the ReLU before it.
pub(super) struct Propagate<'a> {
    /// The output of that ReLU.
    pub activations: &'a Map,
    /// Becomes the gradient of that ReLU's input.
    pub gradient: &'a mut Map,
    pub pooled: bool,
    /// Whether `gradient` already holds what a Gram matrix contributes.
    pub accumulate: bool,
}

impl Finish for Propagate<'_> {
    #[inline(always)]
    fn tile<S: Simd>(&mut self, simd: S, corner: [usize; 2], tile: &[S::f32s]) {
        let vectors = self.activations.channels / S::F32_LANES;
        let halvings = usize::from(self.pooled);
        let share = simd.splat_f32s(if self.pooled { 0.25 } else { 1.0 });
        let left = corner[0] << halvings;
        let top = corner[1] << halvings;
        let width = (TILE << halvings).min(self.activations.width - left);
        let height = (TILE << halvings).min(self.activations.height - top);
        for y in 0..height {
            let start = self.activations.start::<S>(left, top + y);
            let activations = &self.activations.vectors::<S>()[start..][..width * vectors];
            let gradient = &mut self.gradient.vectors_mut::<S>()[start..][..width * vectors];
            for x in 0..width {
                let sums = &tile[(TILE * (y >> halvings) + (x >> halvings)) * vectors..][..vectors];
                let activations = &activations[x * vectors..][..vectors];
                let gradient = &mut gradient[x * vectors..][..vectors];
                for vector in 0..vectors {
                    let earlier = if self.accumulate { gradient[vector] } else { simd.splat_f32s(0.0) };
                    let total = simd.mul_add_e_f32s(sums[vector], share, earlier);
                    gradient[vector] = through_relu(simd, total, activations[vector]);
                }
            }
        }
    }

    fn touches(&self, rows: Range<usize>) -> [&[f32]; 2] {
        let rows = if self.pooled { 2 * rows.start..2 * rows.end } else { rows };
        [self.activations.rows(rows.clone()), self.gradient.rows(rows)]
    }
}

/// The gradient of a ReLU's input, given its output and that output's gradient.
#[inline(always)]
pub(super) fn through_relu<S: Simd>(simd: S, gradient: S::f32s, activation: S::f32s) -> S::f32s {
    let zero = simd.splat_f32s(0.0);
    simd.select_f32s(simd.greater_than_f32s(activation, zero), gradient, zero)
}
