//! Rounding one layer's weights so that the picture changes least.
//!
//! The loss's curvature says which errors in the weights cancel in the picture. Each weight is rounded in turn, and
//! those still to come are moved to make up for it, as in GPTQ (Frantar et al. 2023).

mod lattice;

use std::sync::Arc;

use ndarray::{Array2, linalg::general_mat_mul};
use rayon::prelude::*;
use scumble_model::QuantisedLayer;

use self::lattice::Lattice;
use crate::{
    fused,
    patches::{Draw, Objective, Plan, hash},
};

/// The most weights whose errors are weighed together. The work grows with its cube.
const BLOCK: usize = 768;
/// Patches whose gradients are held at once.
const BATCH: usize = 256;

/// Quantises the first layer that `draw` still trains. `samples` patches a weight measure its curvature.
pub(crate) fn quantise(draw: &Draw, weights: &[f32], levels: u32, samples: usize) -> QuantisedLayer {
    let (network, layer) = (&draw.plan.network, draw.first_layer);
    let (matrix, width) = (&weights[network.span(layer)], network.layers()[layer].width);
    let live = network.live_weights(layer, draw.plan.learns_alpha);
    // A block is whole columns, since each has its own step size.
    let columns = width.div_ceil(matrix.len().div_ceil(BLOCK).min(width));
    let block = |first: usize| {
        (0..matrix.len()).filter(|&index| live[index] && (first..first + columns).contains(&(index % width))).collect()
    };
    let blocks: Vec<Vec<usize>> = (0..width).step_by(columns).map(block).collect();
    let curvatures = curvatures(draw, weights, &blocks, samples * columns * network.rows(layer));

    let mut result = QuantisedLayer::nearest(matrix, width, levels);
    let round = |(block, curvature): (&Vec<usize>, Array2<f32>)| {
        let cells = block.iter().map(|&index| (f64::from(matrix[index]), index % width));
        Lattice::new(curvature.mapv(f64::from), cells.collect(), levels).search(result.scales.clone())
    };
    let rounded: Vec<_> = blocks.par_iter().zip(curvatures).map(round).collect();
    result.weights.fill(0);
    for (block, (scales, integers)) in blocks.iter().zip(rounded) {
        for (&index, integer) in block.iter().zip(integers) {
            (result.weights[index], result.scales[index % width]) = (integer, scales[index % width]);
        }
    }
    result
}

/// The Gauss-Newton matrix of each block of a layer's weights, up to a factor, from at least `samples` small patches.
fn curvatures(draw: &Draw, weights: &[f32], blocks: &[Vec<usize>], samples: usize) -> Vec<Array2<f32>> {
    let Plan { pool, network, noise, learns_alpha, .. } = &*draw.plan;
    let (patch, start) = (2 * network.radius() + 10, network.span(draw.first_layer).start);
    let (pool, network, gpu) = (pool.clone(), network.clone(), Default::default());
    let plan = Arc::new(Plan { pool, network, batch: BATCH, patch, noise: *noise, learns_alpha: *learns_alpha, gpu });
    let mut sums: Vec<_> = blocks.iter().map(|block| Array2::zeros((block.len(), block.len()))).collect();
    for round in 0..samples.div_ceil(BATCH) {
        let key = hash(draw.key.wrapping_add(round as u32));
        let (_, all) =
            fused::gradients(weights, &Draw { plan: plan.clone(), key, objective: Objective::Curvature, ..*draw });
        sums.par_iter_mut().zip(blocks).for_each(|(sum, block)| {
            let value = |(patch, index): (usize, usize)| all[patch * weights.len() + start + block[index]];
            let gradients = Array2::from_shape_fn((BATCH, block.len()), value);
            general_mat_mul(1.0, &gradients.t(), &gradients, 1.0, sum);
        });
    }
    sums
}
