//! Rounding one matrix of weights so that the picture changes least.
//!
//! The loss's curvature says which errors in the weights cancel in the picture. Each weight is rounded in turn, and
//! those still to come are moved to make up for it, as in GPTQ (Frantar et al. 2023).

mod lattice;

use std::sync::Arc;

use ndarray::{Array2, linalg::general_mat_mul};
use rayon::prelude::*;
use scumble_model::plan::{Matrix, QuantisedMatrix};

use self::lattice::{Lattice, Rounding, Weight};
use crate::{
    fused,
    patches::{Draw, Objective, Setup, hash},
};

/// The most weights whose errors are weighed together. The work grows with its cube.
const BLOCK: usize = 768;
/// Patches whose gradients are held at once.
const BATCH: usize = 256;
/// The side of the valid part of each of those patches, away from the picture's edges.
const VALID_SIDE: usize = 10;

/// Quantises the first matrix that `draw` still trains. `samples` patches a weight measure its curvature.
pub(crate) fn quantise(draw: &Draw, weights: &[f32], levels: u32, samples: usize) -> QuantisedMatrix {
    let plan = &draw.setup.plan;
    let matrix = plan.matrix(draw.first_matrix);
    let values = &weights[matrix.span.clone()];
    let live = plan.live_weights(draw.first_matrix, draw.setup.learns_alpha);
    let blocks = blocks(matrix, &live);
    let curvatures = curvatures(draw, weights, &blocks, samples * columns_per_block(matrix) * matrix.rows);

    let nearest = QuantisedMatrix::nearest(values, matrix.columns, levels);
    let round_block = |(block, curvature): (&Vec<usize>, Array2<f32>)| {
        let weight = |&index: &usize| Weight { value: values[index].into(), column: index % matrix.columns };
        let weights = block.iter().map(weight).collect();
        Lattice::new(curvature.mapv(f64::from), weights, levels).search(nearest.scales.clone())
    };
    let roundings: Vec<Rounding> = blocks.par_iter().zip(curvatures).map(round_block).collect();

    // A weight that has no effect is in no block, and stays zero.
    let mut result = QuantisedMatrix { weights: vec![0; values.len()], ..nearest };
    for (block, rounding) in blocks.iter().zip(roundings) {
        for (&index, integer) in block.iter().zip(rounding.integers) {
            let column = index % matrix.columns;
            result.weights[index] = integer;
            result.scales[column] = rounding.scales[column];
        }
    }
    result
}

/// A block is whole columns, since each column has its own step size.
fn columns_per_block(matrix: &Matrix) -> usize {
    let blocks = matrix.span.len().div_ceil(BLOCK).min(matrix.columns);
    matrix.columns.div_ceil(blocks)
}

/// For each block, the indices in the matrix of its live weights.
fn blocks(matrix: &Matrix, live: &[bool]) -> Vec<Vec<usize>> {
    let width = columns_per_block(matrix);
    let mut blocks = vec![Vec::new(); matrix.columns.div_ceil(width)];
    for (index, &is_live) in live.iter().enumerate() {
        if is_live {
            let column = index % matrix.columns;
            blocks[column / width].push(index);
        }
    }
    blocks
}

/// The Gauss-Newton matrix of each block, up to a factor, from at least `samples` small patches.
fn curvatures(draw: &Draw, weights: &[f32], blocks: &[Vec<usize>], samples: usize) -> Vec<Array2<f32>> {
    let setup = Arc::new(with_small_patches(&draw.setup));
    let matrix_start = setup.plan.matrix(draw.first_matrix).span.start;
    let mut sums: Vec<_> = blocks.iter().map(|block| Array2::zeros((block.len(), block.len()))).collect();
    for batch in 0..samples.div_ceil(BATCH) {
        let key = hash(draw.key.wrapping_add(batch as u32));
        let probe = Draw { setup: setup.clone(), key, objective: Objective::Curvature, jitter: 0.0, ..*draw };
        let (_, gradients) = fused::gradients(weights, &probe);
        sums.par_iter_mut().zip(blocks).for_each(|(sum, block)| {
            let of_block = Array2::from_shape_fn((BATCH, block.len()), |(patch, member)| {
                gradients[patch * weights.len() + matrix_start + block[member]]
            });
            general_mat_mul(1.0, &of_block.t(), &of_block, 1.0, sum);
        });
    }
    sums
}

/// A patch gives one sample of the curvature whatever its size, so many small ones are the cheapest.
fn with_small_patches(setup: &Setup) -> Setup {
    Setup {
        pool: setup.pool.clone(),
        plan: setup.plan.clone(),
        batch: BATCH,
        patch: 2 * setup.plan.near_radius() + VALID_SIDE,
        flicker_weight: 0.0,
        gpu: Default::default(),
        ..*setup
    }
}
