//! A 3×3 convolution by Winograd's F(4×4, 3×3), which needs a quarter of the multiplications.
//!
//! A block of tiles is transformed, multiplied by one matrix for each of the 36 points, and transformed back.

use std::ops::Range;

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

/// The most tiles in a block. Every block reads all the weights, and a larger one fits the caches less well.
const LARGEST_BLOCK: usize = 36;

#[derive(Default)]
pub(super) struct Scratch {
    /// A slot of `[tile][channel]` for each point, and one more. Point `p` is read from slot `p + 1`, and its product
    /// goes to slot `p`, which is done with and still in the cache.
    slots: Buffer,
    /// One tile of outputs.
    tile: Buffer,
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

    let block = tiles.div_ceil(tiles.div_ceil(LARGEST_BLOCK));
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
        // The products leave the memory bus idle, so they fetch what the transforms after them would wait for.
        let [current, next] = [first, first + block].map(|first| new_rows(first..first + block, across));
        let [touched, also_touched] = finish.touches(current);
        let upcoming = [input.rows(next.start + 1..next.end + 1), touched, also_touched];
        multiply_points(simd, weights, slots, count, upcoming);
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

/// The rows of pixels that some tiles are the first to reach, with `across` tiles in a row.
fn new_rows(tiles: Range<usize>, across: usize) -> Range<usize> {
    tiles.start.div_ceil(across) * TILE..tiles.end.div_ceil(across) * TILE
}

/// Multiplies each point of some tiles by its matrix, and meanwhile fetches `upcoming` into the cache.
fn multiply_points<S: Simd>(simd: S, weights: &Packed, slots: &mut [f32], tiles: usize, upcoming: [&[f32]; 3]) {
    let slot = slots.len() / (POINTS + 1);
    // Each slice may end in a short share.
    let share = upcoming.iter().map(|floats| floats.len()).sum::<usize>() / (POINTS - upcoming.len()) + 1;
    let mut shares = upcoming.into_iter().flat_map(|floats| floats.chunks(share));
    for point in 0..POINTS {
        let (products, waiting) = slots[point * slot..].split_at_mut(slot);
        weights.multiply(simd, point, &waiting[..tiles * weights.rows], products, shares.next().unwrap_or_default());
    }
}
