//! Gram matrices, `FᵀF / pixels`, and their gradients.

use pulp::Simd;

use super::{
    buffer::Buffer,
    kernel::{Left, Product, panel_width},
    map::Map,
    matrix::Packed,
    vectorise,
};

/// The pixels that are multiplied at a time. Two panels of them fit in the first-level cache.
const RUN: usize = 128;
/// The columns that are mirrored across the diagonal at a time.
const MIRRORED: usize = 4;
/// A gradient this many times the largest, or less, counts as zero. It is far below what rounding loses.
const NEGLIGIBLE: f32 = 1e-15;

/// Sets `gram` to the Gram matrix of `map`.
pub(super) fn forward<S: Simd>(simd: S, map: &Map, packed: &mut Packed, gram: &mut Buffer) {
    let channels = map.channels;
    let gram = gram.resize(channels * channels);
    gram.fill(0.0);
    let mut runs = map.floats().chunks(RUN * channels).peekable();
    while let Some(run) = runs.next() {
        let upcoming = runs.peek().copied().unwrap_or(run);
        vectorise(
            simd,
            #[inline(always)]
            || {
                packed.pack::<S>(run, [run.len() / channels, channels]);
                add_lower_triangle(simd, packed, gram, upcoming);
            },
        );
    }

    let per_pixel = 1.0 / map.pixels() as f32;
    // A few columns at a time, since all the rows that they are mirrored to compete for the same places in the cache.
    for first in (0..channels).step_by(MIRRORED) {
        for row in first..channels {
            for column in first..(first + MIRRORED).min(row + 1) {
                let mean = gram[row * channels + column] * per_pixel;
                gram[row * channels + column] = mean;
                gram[column * channels + row] = mean;
            }
        }
    }
}

/// Adds `FᵀF` to `sums`, in the square blocks that lie on or below the diagonal.
#[inline(always)]
fn add_lower_triangle<S: Simd>(simd: S, features: &Packed, sums: &mut [f32], upcoming: &[f32]) {
    let width = panel_width::<S>();
    let channels = features.columns;
    let panels = channels / width;
    let mut shares = upcoming.chunks(upcoming.len().div_ceil(panels * (panels + 1) / 2));
    for row in 0..panels {
        let transposed = Left { floats: features.panel::<S>(row), rows: width, row_stride: 1, step_stride: width };
        for column in 0..=row {
            let product = Product {
                left: transposed,
                panel: features.panel::<S>(column),
                result: &mut sums[(row * channels + column) * width..],
                result_stride: channels,
                accumulate: true,
                upcoming: [transposed.floats, shares.next().unwrap_or(upcoming)],
            };
            product.run(simd);
        }
    }
}

/// A power of two near the largest of the Gram matrices' gradients.
///
/// The backward pass is linear, so it can work in this unit and lose nothing. That keeps it clear of subnormal numbers,
/// which are slow, however small the loss is.
pub(super) fn gradient_unit(gram_gradients: [&[f32]; 4]) -> f32 {
    const EXPONENT_BITS: u32 = 0x7f80_0000;
    let exponents = gram_gradients.into_iter().flatten().map(|value| value.to_bits() & EXPONENT_BITS);
    f32::from_bits(exponents.fold(0, u32::max)).clamp(f32::MIN_POSITIVE, 2.0_f32.powi(100))
}

/// Sets `gradient` to what the Gram matrix of `map` contributes to the gradient of `map`, in [`gradient_unit`]s.
pub(super) fn backward<S: Simd>(
    simd: S,
    map: &Map,
    gram_gradient: &[f32],
    unit: f32,
    packed: &mut Packed,
    gradient: &mut Map,
) {
    let channels = map.channels;
    let per_unit = 1.0 / unit;
    // The matrix is symmetric, so the two factors `F` contribute alike.
    let factor = 2.0 / map.pixels() as f32;
    vectorise(
        simd,
        #[inline(always)]
        || {
            packed.pack::<S>(gram_gradient, [channels, channels]);
            for value in packed.floats_mut() {
                let units = *value * per_unit;
                *value = factor * if units.abs() <= NEGLIGIBLE { 0.0 } else { units };
            }
        },
    );

    let length = RUN * channels;
    let mut runs = map.floats().chunks(length).zip(gradient.floats_mut().chunks_mut(length)).peekable();
    while let Some((run, result)) = runs.next() {
        let upcoming = runs.peek().map_or(run, |(next, _)| next);
        packed.multiply(simd, 0, run, result, upcoming);
    }
}
