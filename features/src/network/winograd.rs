//! A 3×3 convolution by Winograd's F(4×4, 3×3), which needs a quarter of the multiplications.
//!
//! A block of tiles is transformed, multiplied by one matrix for each of the 36 points, and transformed back.

use pulp::Simd;

use super::{
    buffer::{Buffer, LINE},
    finish::Finish,
    map::Map,
    matrix::Packed,
    transform::{TILE, transform_input, transform_output},
    vectorise,
};
use crate::layer::POINTS;

#[derive(Default)]
pub(super) struct Scratch {
    /// A slot of `[tile][channel]` for each point, and one more. Point `p` is read from slot `p + 1`, and its product
    /// goes to slot `p`, which is done with and still in the cache.
    slots: Buffer,
    /// One tile of outputs.
    tile: Buffer,
}

/// The most tiles in a block. Every block reads all the weights, so the more weights there are, the more it pays to
/// read them seldom rather than keep the block in the second-level cache.
fn largest_block(weights: &Packed) -> usize {
    match weights.rows.max(weights.columns) {
        ..=64 => 24,
        65..=128 => 48,
        _ => 120,
    }
}

/// Convolves `input`, and hands each tile of the result to `finish`.
pub(super) fn convolve<S: Simd>(
    simd: S,
    weights: &Packed,
    input: &Map,
    scratch: &mut Scratch,
    finish: &mut impl Finish,
) {
    let inputs = weights.rows;
    let outputs = weights.columns;
    let across = input.width.div_ceil(TILE);
    let tiles = across * input.height.div_ceil(TILE);
    let corner = |tile: usize| [tile % across * TILE, tile / across * TILE];

    let block = tiles.div_ceil(tiles.div_ceil(largest_block(weights)));
    // An odd number of cache lines, so that a tile's points do not compete for the same places in the cache.
    let slot = block * inputs.max(outputs) + LINE;
    let slots = scratch.slots.resize((POINTS + 1) * slot);
    let tile = bytemuck::cast_slice_mut(scratch.tile.resize(TILE * TILE * outputs));

    for first in (0..tiles).step_by(block) {
        let count = block.min(tiles - first);
        vectorise(
            simd,
            #[inline(always)]
            || {
                for index in 0..count {
                    let points = bytemuck::cast_slice_mut(&mut slots[slot + index * inputs..]);
                    transform_input(simd, input, corner(first + index), points, slot / S::F32_LANES);
                }
            },
        );
        for point in 0..POINTS {
            let (products, waiting) = slots[point * slot..].split_at_mut(slot);
            let (current, later) = waiting.split_at(slot);
            let upcoming = later.get(..count * inputs).unwrap_or(current);
            weights.multiply(simd, point, &current[..count * inputs], products, upcoming);
        }
        vectorise(
            simd,
            #[inline(always)]
            || {
                for index in 0..count {
                    transform_output(simd, bytemuck::cast_slice(&slots[index * outputs..]), slot / S::F32_LANES, tile);
                    finish.tile(simd, corner(first + index), tile);
                }
            },
        );
    }
}
