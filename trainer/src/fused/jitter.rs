//! Noise that stands for the rounding of 16-bit floats: on the weights here, and on the values in [`scumble_cpu::Jitter`].
//! `gpu/weights.wgsl` is the twin.
//!
//! Each kind alone leaves a loophole. Noise on a weight is the same at every pixel, so a later difference cancels it. Noise
//! on a value is the same for every output that reads it, so a later difference of those does.

use rayon::prelude::*;
use scumble_cpu::Kernel;
use scumble_model::plan::{MatrixId, Plan, Precision};

use super::cpu::Workspace;
use crate::patches::{Draw, hash};

/// Noise of this size moves a result about as far as 16-bit floats do.
pub(crate) const LIKE_ROUNDING: f32 = 4e-4;
/// The patches on which that is measured.
const PATCHES: usize = 32;

/// The first weight that gets noise. Those before it always stay in 32-bit floats.
pub(super) fn first_shaken(plan: &Plan) -> usize {
    let first = plan.matrix(MatrixId::FIRST);
    if Precision::HalfFrom(0).is_half(plan, first.users[0]) { 0 } else { first.span.end }
}

/// A plan's weights, each times a factor near 1.
pub(crate) struct Shaken<'a> {
    pub kernel: Kernel<'a>,
    factors: Vec<f32>,
}

impl<'a> Shaken<'a> {
    /// The same key with the opposite size gives the opposite noise.
    pub fn new(plan: &'a Plan, weights: &[f32], key: u32, size: f32) -> Self {
        let factor =
            |index: usize| if hash(key ^ hash(index as u32)).is_multiple_of(2) { 1.0 + size } else { 1.0 - size };
        let mut factors = vec![1.0; first_shaken(plan)];
        factors.extend((factors.len()..weights.len()).map(factor));
        let shaken = Vec::from_iter(weights.iter().zip(&factors).map(|(weight, factor)| weight * factor));
        Self { kernel: Kernel::new(plan, &shaken), factors }
    }

    /// Turns the gradient of these weights into that of the true ones.
    pub fn pass_back(&self, gradient: &mut [f32]) {
        gradient.iter_mut().zip(&self.factors).for_each(|(gradient, factor)| *gradient *= factor);
    }
}

/// How a network does on some patches of its pairs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Robustness {
    /// Its mean squared error there.
    pub error: f32,
    /// The mean square by which noise of size 1 would move its result, if the effect stayed in proportion.
    pub sensitivity: f32,
    /// About the most by which 16-bit floats move a value there.
    pub rounding_error: f32,
}

impl Robustness {
    pub fn measure(weights: &[f32], like: &Draw) -> Self {
        let plan = &*like.setup.plan;
        let kernel = Kernel::new(plan, weights);
        let [clean, noisy] = [0.0, LIKE_ROUNDING].map(|jitter| Draw { jitter, ..like.clone() });
        // The number of errors, the sum of their squares, the same for what noise changes, and the largest such change.
        let sums = |workspace: &mut Workspace, index: usize| {
            let patch = like.patch(index);
            let shaken = Shaken::new(plan, weights, patch.key, LIKE_ROUNDING);
            let errors = workspace.errors(&kernel, &clean, &patch);
            let pairs = workspace.errors(&shaken.kernel, &noisy, &patch).into_iter().zip(&errors);
            let moves = Vec::from_iter(pairs.map(|(noisy, clean)| (noisy - clean).abs()));
            let [squared_errors, squared_moves] = [&errors, &moves].map(|all| all.iter().map(|x| x * x).sum());
            [errors.len() as f32, squared_errors, squared_moves, moves.into_iter().fold(0.0, f32::max)]
        };
        let paired = Vec::from_iter((0..PATCHES).filter(|&index| !like.patch(index).is_unpartnered));
        // In order, so that the result doesn't depend on the number of threads.
        let parts: Vec<[f32; 4]> = paired.into_par_iter().map_init(Workspace::default, sums).collect();
        let [count, errors, moves] = [0, 1, 2].map(|index| parts.iter().map(|part| part[index]).sum::<f32>());
        Self {
            error: errors / count.max(1.0),
            sensitivity: moves / count.max(1.0) / LIKE_ROUNDING.powi(2),
            rounding_error: parts.iter().map(|part| part[3]).fold(0.0, f32::max),
        }
    }
}
