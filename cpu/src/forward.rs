//! The forward pass over one tile.

use std::ops::Range;

use pulp::{Simd, WithSimd};
use scumble_model::plan::{Activation, Operation, Value};

use crate::{
    Jitter, Kernel, Tile,
    activation::{activate, has_gate, specialise},
    kernel::PackedWeights,
    layout::StepLayout,
    vector::{MANY_REGISTERS, add_group, load_group, store_group, weighted_sum},
};

impl Kernel<'_> {
    /// Runs the plan from a tile's [sources](Tile::fill_sources) to its [output](Tile::output).
    pub fn forward(&self, tile: &mut Tile) {
        for (value, step) in self.plan.steps() {
            match &step.operation {
                Operation::Source(_) => {}
                Operation::Convolve(convolution) => self.arch.dispatch(Convolve {
                    floats: tile.memory.floats(),
                    weights: &self.weights[value.index()],
                    step: tile.layout.step(value),
                    plane: tile.layout.step(value).grid.plane,
                    range: tile.layout.runs(value, tile.bounds),
                    activation: convolution.activation,
                    jitter: if value == self.plan.output() { Jitter::default() } else { tile.jitter },
                }),
                Operation::Resample(resampling) => self.resample(tile, value, *resampling),
                Operation::Perceive(perceived) => self.perceive(tile, value, *perceived),
            }
            clamp(tile, value);
        }
    }
}

/// Repeats a value beyond the picture's edges, as far as its readers read. The gates go with it, because the backward
/// pass differentiates the border before folding it back.
fn clamp(tile: &mut Tile, value: Value) {
    let step = tile.layout.step(value);
    let grid = step.grid;
    if step.border == 0 {
        return;
    }
    for &first_plane in step.outputs.iter().chain(&step.gates) {
        for plane in tile.memory.planes(grid, first_plane) {
            grid.clamp(plane, tile.bounds.edges_at(step.level), step.border);
        }
    }
}

/// One convolution, over a range of each plane.
struct Convolve<'a> {
    floats: &'a mut [f32],
    weights: &'a PackedWeights,
    step: &'a StepLayout,
    /// Floats from one plane to the next.
    plane: usize,
    range: Range<usize>,
    activation: Activation,
    jitter: Jitter,
}

impl WithSimd for Convolve<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        specialise!(self.activation, activation => match S::REGISTER_COUNT {
            MANY_REGISTERS.. => self.run::<S, 4>(simd, activation),
            _ => self.run::<S, 2>(simd, activation),
        });
    }
}

impl Convolve<'_> {
    /// Works on `V` vectors of pixels and one group at a time.
    #[inline(always)]
    fn run<S: Simd, const V: usize>(self, simd: S, activation: Activation) {
        let Self { floats, weights, step, plane, range, jitter, .. } = self;
        let rows = &step.rows[..];
        let keeps_gates = has_gate(activation) && !step.gates.is_empty();
        for at in range.step_by(V * S::F32_LANES) {
            for (group, (&first_plane, &biases)) in step.outputs.iter().zip(&weights.biases).enumerate() {
                let weights = &weights.forward[group * rows.len()..][..rows.len()];
                let mut values = weighted_sum::<S, V>(simd, floats, at, rows, weights, biases);
                if let Some(&added) = step.added.get(group) {
                    add_group::<S, V>(simd, &mut values, &load_group::<S, V>(floats, added + at, plane));
                }
                let gates = activate(simd, activation, &mut values);
                jitter.shake::<S, V>(simd, first_plane, at, &mut values);
                store_group::<S, V>(floats, first_plane + at, plane, &values);
                if keeps_gates {
                    store_group::<S, V>(floats, step.gates[group] + at, plane, &gates);
                }
            }
        }
    }
}
