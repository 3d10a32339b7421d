//! The backward pass over one tile.
//!
//! What is kept for each convolution is the gradient of its sums, before the activation. It is zero outside the tile,
//! so loops can run through the pads here too.

use std::ops::Range;

use pulp::{Simd, WithSimd};
use scumble_model::plan::{Activation, Convolution, MatrixId, Operation, Value};

use crate::{
    Jitter, Kernel, Tile,
    activation::{differentiate, has_gate, specialise},
    layout::StepLayout,
    tile::Memory,
    vector::{Group, MANY_REGISTERS, add_group, add_totals, correlate, load_group, store_group, weighted_sum},
};

/// Pixels that every weight's gradient is summed over before moving on, so that they are read from the nearest cache.
const CHUNK: usize = 512;

impl Kernel<'_> {
    /// Turns the loss's gradient, left in a tile's [output](Tile::output), into that of the weights. The matrices
    /// before `first_matrix` are skipped, and their part of `gradient` is left as it is.
    pub fn backward(&self, tile: &mut Tile, first_matrix: MatrixId, gradient: &mut [f32]) {
        let first = self.plan.matrix(first_matrix);
        gradient[first.span.start..].fill(0.0);
        // Matrices are numbered by their first use, so no earlier step uses one that is wanted.
        for (value, step) in self.plan.steps().skip(first.users[0].index()).rev() {
            match &step.operation {
                Operation::Source(_) => {}
                Operation::Resample(_) | Operation::Perceive(_) if !step.is_learned => {}
                Operation::Resample(_) | Operation::Perceive(_) => {
                    self.gather_from_readers(tile, value, Activation::Linear)
                }
                Operation::Convolve(convolution) => {
                    if value == self.plan.output() {
                        take_loss_gradient(tile, value);
                    } else {
                        self.gather_from_readers(tile, value, convolution.activation);
                    }
                    if convolution.matrix >= first_matrix {
                        self.add_weight_gradient(tile, value, convolution, gradient);
                    }
                }
            }
        }
    }

    /// Leaves in a value's planes the gradient that comes through no matrix, and says if there is any: from readers that
    /// resample it, perceive it or add it.
    fn gather_without_weights(&self, tile: &mut Tile, value: Value) -> bool {
        let has_no_weights =
            |&&reader: &&Value| self.plan.convolution(reader).is_none_or(|it| it.reads.added == Some(value));
        let readers = Vec::from_iter(self.plan.step(value).readers.iter().filter(has_no_weights).copied());
        if readers.is_empty() {
            return false;
        }
        let step = tile.layout.step(value);
        let written = tile.layout.runs_with_border(value, tile.bounds);
        for &first_plane in &step.gradients {
            for plane in tile.memory.planes(step.grid, first_plane) {
                plane[written.clone()].fill(0.0);
            }
        }
        for reader in readers {
            match self.plan.step(reader).operation {
                Operation::Source(_) => unreachable!("a source reads nothing"),
                Operation::Resample(resampling) => self.resample_gradient(tile, reader, resampling),
                Operation::Perceive(_) => self.perception_gradient(tile, reader, value),
                Operation::Convolve(_) => self.addition_gradient(tile, reader, value),
            }
        }
        true
    }

    /// Works out the gradient of a step's sums from those of all its readers.
    fn gather_from_readers(&self, tile: &mut Tile, value: Value, activation: Activation) {
        let has_begun = self.gather_without_weights(tile, value);
        let step = tile.layout.step(value);
        let grid = step.grid;
        let written = tile.layout.runs_with_border(value, tile.bounds);
        self.arch.dispatch(SumGradient {
            floats: tile.memory.floats(),
            weights: &self.weights[value.index()].backward,
            step,
            plane: grid.plane,
            range: written.clone(),
            activation,
            has_begun,
            jitter: if self.plan.convolution(value).is_some() { tile.jitter } else { Jitter::default() },
        });
        let padded = grid.padded_runs();
        for &first_plane in &step.gradients {
            for plane in tile.memory.planes(grid, first_plane) {
                // The rest of the plane still holds another step's gradient.
                plane[padded.start..written.start].fill(0.0);
                plane[written.end.min(padded.end)..padded.end].fill(0.0);
                grid.fold(plane, tile.bounds.edges_at(step.level), step.border);
            }
        }
    }

    fn add_weight_gradient(&self, tile: &mut Tile, value: Value, convolution: &Convolution, gradient: &mut [f32]) {
        let matrix = self.plan.matrix(convolution.matrix);
        self.arch.dispatch(WeightGradient {
            floats: tile.memory.floats(),
            step: tile.layout.step(value),
            plane: tile.layout.step(value).grid.plane,
            range: tile.layout.runs(value, tile.bounds),
            sums: &mut tile.sums,
            bias_row: convolution.bias_row,
            matrix: &mut gradient[matrix.span.clone()],
        });
    }
}

/// The output is linear, so the gradient of its sums is the loss's, and zero outside the valid part.
fn take_loss_gradient(tile: &mut Tile, output: Value) {
    let step = tile.layout.step(output);
    let grid = step.grid;
    let valid = tile.layout.valid(tile.bounds);
    let floats = tile.memory.floats();
    for channel in 0..4 {
        let from = step.outputs[0] + channel * grid.plane;
        let to = step.gradients[0] + channel * grid.plane;
        floats[to..][grid.padded_runs()].fill(0.0);
        for y in valid.y..valid.y + valid.height {
            let start = grid.row(y).start + valid.x;
            floats.copy_within(from + start..from + start + valid.width, to + start);
        }
    }
}

/// The gradient of one convolution's sums, over a range of each plane.
struct SumGradient<'a> {
    floats: &'a mut [f32],
    weights: &'a [[f32; 4]],
    step: &'a StepLayout,
    /// Floats from one plane to the next.
    plane: usize,
    range: Range<usize>,
    activation: Activation,
    /// Whether the planes hold a part of the outputs' gradient already.
    has_begun: bool,
    jitter: Jitter,
}

impl WithSimd for SumGradient<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        specialise!(self.activation, activation => match S::REGISTER_COUNT {
            MANY_REGISTERS.. => self.run::<S, 4>(simd, activation),
            _ => self.run::<S, 2>(simd, activation),
        });
    }
}

impl SumGradient<'_> {
    /// Works on `V` vectors of pixels and one group at a time.
    #[inline(always)]
    fn run<S: Simd, const V: usize>(self, simd: S, activation: Activation) {
        let Self { floats, weights, step, plane, range, has_begun, jitter, .. } = self;
        let terms = &step.reader_gradients[..];
        // An activation without gates ignores what is loaded for them.
        let gate_planes = if has_gate(activation) { &step.gates } else { &step.outputs };
        for at in range.step_by(V * S::F32_LANES) {
            for (group, &first_plane) in step.gradients.iter().enumerate() {
                let weights = &weights[group * terms.len()..][..terms.len()];
                let mut of_outputs = weighted_sum::<S, V>(simd, floats, at, terms, weights, [0.0; 4]);
                if has_begun {
                    add_group::<S, V>(simd, &mut of_outputs, &load_group::<S, V>(floats, first_plane + at, plane));
                }
                jitter.shake::<S, V>(simd, step.outputs[group], at, &mut of_outputs);
                let outputs = load_group::<S, V>(floats, step.outputs[group] + at, plane);
                let gates = load_group::<S, V>(floats, gate_planes[group] + at, plane);
                let of_sums = differentiate(simd, activation, &of_outputs, &outputs, &gates);
                store_group::<S, V>(floats, first_plane + at, plane, &of_sums);
            }
        }
    }
}

/// One convolution's share of the gradient of its matrix.
struct WeightGradient<'a> {
    floats: &'a [f32],
    step: &'a StepLayout,
    /// Floats from one plane to the next.
    plane: usize,
    range: Range<usize>,
    sums: &'a mut Memory,
    bias_row: usize,
    /// What the share is added to.
    matrix: &'a mut [f32],
}

impl WithSimd for WeightGradient<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match S::REGISTER_COUNT {
            MANY_REGISTERS.. => self.run::<S, 4>(simd),
            _ => self.run::<S, 2>(simd),
        }
    }
}

impl WeightGradient<'_> {
    /// Works on a panel of `V` rows and four columns of the matrix at a time.
    #[inline(always)]
    fn run<S: Simd, const V: usize>(self, simd: S) {
        let Self { floats, step, plane, range, sums, bias_row, matrix } = self;
        let rows = 4 * step.blocks.len();
        let columns = 4 * step.gradients.len();
        let panels_per_group = rows / V;

        // Each weight's sum is a vector, whose lanes are added up only at the end.
        sums.clear();
        let count = (rows + 1) * columns;
        sums.grow_to(count * S::F32_LANES);
        let vectors: &mut [S::f32s] = bytemuck::cast_slice_mut(sums.floats());
        let (weights, biases) = vectors[..count].split_at_mut(rows * columns);
        let panels: &mut [Group<S, V>] = bytemuck::cast_slice_mut(weights);
        let (biases, _) = biases.as_chunks_mut::<4>();

        for start in range.clone().step_by(CHUNK) {
            let length = CHUNK.min(range.end - start);
            for (group, panels) in panels.chunks_exact_mut(panels_per_group).enumerate() {
                let gradients = channels::<4>(floats, step.gradients[group] + start, plane, length);
                for (index, panel) in panels.iter_mut().enumerate() {
                    let first_row = index * V;
                    let first_input = step.blocks[first_row / 4].wrapping_add(first_row % 4 * plane + start);
                    let inputs = channels::<V>(floats, first_input, plane, length);
                    correlate::<S, V>(simd, gradients, inputs, panel);
                }
                add_totals(simd, gradients, &mut biases[group]);
            }
        }

        for column in 0..columns {
            let group = column / 4;
            for row in 0..rows {
                let panel = &panels[group * panels_per_group + row / V];
                matrix[row * columns + column] += simd.reduce_sum_f32s(panel[column % 4][row % V]);
            }
            matrix[bias_row * columns + column] += simd.reduce_sum_f32s(biases[group][column % 4]);
        }
    }
}

/// The same stretch of `N` planes that lie `plane` floats apart. `array::from_fn` would not be inlined.
#[inline(always)]
fn channels<const N: usize>(floats: &[f32], start: usize, plane: usize, length: usize) -> [&[f32]; N] {
    let mut channels = [&floats[..0]; N];
    for (index, channel) in channels.iter_mut().enumerate() {
        *channel = &floats[start + index * plane..][..length];
    }
    channels
}
