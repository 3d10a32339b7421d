//! The backward pass over one tile.

use std::ops::Range;

use pulp::{Simd, WithSimd};
use scumble_model::Activation;

use crate::{
    Kernel, Tile,
    activation::{differentiate, has_gate, specialise},
    tile::{CacheLine, LayerLayout},
    vector::{Group, correlate, load, load_group, store_group, weighted_sum},
};

/// Pixels that every weight's gradient is summed over before moving on, so that they are read from the nearest cache.
const CHUNK: usize = 512;

impl Kernel<'_> {
    /// Turns the loss's gradient, left in a tile's [output](Tile::output), into that of the weights. The layers
    /// before `first_layer` are skipped, and their part of `gradient` is left as it is.
    pub fn backward(&self, tile: &mut Tile, first_layer: usize, gradient: &mut [f32]) {
        let edges = tile.edges;
        let (floats, layout, sums) = tile.parts();
        let (grid, layers) = (layout.grid, self.network.layers());
        let pad = (grid.stride - grid.width) / 2;
        // All of a gradient plane that any layer reads.
        let extent = grid.blocks(crate::Edges::ALL.valid(grid.size(), 0), pad);

        let last = &layout.layers[layers.len() - 1];
        for channel in (0..4).map(|channel| channel * grid.plane) {
            let to = last.gradients + channel;
            floats[to..][extent.clone()].fill(0.0);
            for row in edges.valid(grid.size(), last.radius).rows(grid.stride) {
                let from = last.outputs + channel + grid.origin;
                floats.copy_within(from + row.start..from + row.end, to + grid.origin + row.start);
            }
        }

        for index in (first_layer..layers.len()).rev() {
            let (place, dilation, plane) = (&layout.layers[index], layers[index].dilation, grid.plane);
            let rows = edges.valid(grid.size(), place.radius);
            let matrix = &mut gradient[self.network.span(index)];
            self.arch.dispatch(WeightGradient { floats, place, plane, range: grid.blocks(rows, 0), sums, matrix });
            if index == first_layer {
                break;
            }
            let (before, range) = (&layout.layers[index - 1], grid.blocks(rows, dilation));
            let (weights, activation) = (&self.layers[index].backward[..], layers[index - 1].activation);
            self.arch.dispatch(InputGradient {
                floats,
                weights,
                place,
                before,
                plane,
                range: range.clone(),
                activation,
            });
            for plane in floats[before.gradients..].chunks_mut(plane).take(layers[index - 1].width) {
                plane[extent.start..range.start].fill(0.0);
                plane[range.end.min(extent.end)..extent.end].fill(0.0);
                grid.fold(plane, edges, dilation);
            }
        }
    }
}

/// The gradient of one layer's matrix.
struct WeightGradient<'a> {
    floats: &'a [f32],
    place: &'a LayerLayout,
    plane: usize,
    range: Range<usize>,
    sums: &'a mut Vec<CacheLine>,
    matrix: &'a mut [f32],
}

impl WithSimd for WeightGradient<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match S::REGISTER_COUNT {
            32.. => self.run::<S, 4>(simd),
            _ => self.run::<S, 2>(simd),
        }
    }
}

impl WeightGradient<'_> {
    /// Works on `V` rows and four columns of the matrix at a time.
    #[inline(always)]
    fn run<S: Simd, const V: usize>(self, simd: S) {
        let Self { floats, place, plane, range, sums, matrix } = self;
        let rows = 4 * place.blocks.len();
        let width = matrix.len() / (rows + 1);
        sums.clear();
        sums.resize(matrix.len(), CacheLine::default());
        let vectors: &mut [S::f32s] = bytemuck::cast_slice_mut(sums);
        let (weights, biases) = vectors[..matrix.len()].split_at_mut(rows * width);
        let weights: &mut [Group<S, V>] = bytemuck::cast_slice_mut(weights);

        for start in range.clone().step_by(CHUNK) {
            let length = CHUNK.min(range.end - start);
            let slice = |first: usize, channel: usize| &floats[first.wrapping_add(start + channel * plane)..][..length];
            for (group, weights) in weights.chunks_exact_mut(rows / V).enumerate() {
                let outputs: [_; 4] = std::array::from_fn(|c| slice(place.gradients, 4 * group + c));
                for (index, sums) in weights.iter_mut().enumerate() {
                    let inputs = std::array::from_fn(|c| slice(place.blocks[index * V / 4], index * V % 4 + c));
                    correlate::<S, V>(simd, outputs, inputs, sums);
                }
                let mut totals = [simd.splat_f32s(0.0); 4];
                for at in (0..length).step_by(S::F32_LANES) {
                    for c in 0..4 {
                        totals[c] = simd.add_f32s(totals[c], load::<S, 1>(outputs[c], at)[0]);
                    }
                }
                for c in 0..4 {
                    biases[4 * group + c] = simd.add_f32s(biases[4 * group + c], totals[c]);
                }
            }
        }

        for column in 0..width {
            for row in 0..rows {
                let sum = weights[column / 4 * (rows / V) + row / V][column % 4][row % V];
                matrix[row * width + column] = simd.reduce_sum_f32s(sum);
            }
            matrix[rows * width + column] = simd.reduce_sum_f32s(biases[column]);
        }
    }
}

/// The gradient of the sums of the layer before, pads included.
struct InputGradient<'a> {
    floats: &'a mut [f32],
    weights: &'a [[f32; 4]],
    place: &'a LayerLayout,
    before: &'a LayerLayout,
    plane: usize,
    range: Range<usize>,
    activation: Activation,
}

impl WithSimd for InputGradient<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        specialise!(self.activation, activation => match S::REGISTER_COUNT {
            32.. => self.run::<S, 4>(simd, activation),
            _ => self.run::<S, 2>(simd, activation),
        });
    }
}

impl InputGradient<'_> {
    #[inline(always)]
    fn run<S: Simd, const V: usize>(self, simd: S, activation: Activation) {
        let Self { floats, weights, place, before, plane, range, .. } = self;
        let gates = before.gates.filter(|_| has_gate(activation)).unwrap_or(before.outputs);
        for at in range.step_by(V * S::F32_LANES) {
            for (group, weights) in weights.chunks_exact(place.transposed.len()).enumerate() {
                let mut sums = weighted_sum::<S, V>(simd, floats, at, &place.transposed, weights, [0.0; 4]);
                let at = at + 4 * group * plane;
                let outputs = load_group::<S, V>(floats, before.outputs + at, plane);
                let gates = load_group::<S, V>(floats, gates + at, plane);
                for v in 0..V {
                    let lane = |group: &Group<S, V>| [group[0][v], group[1][v], group[2][v], group[3][v]];
                    [sums[0][v], sums[1][v], sums[2][v], sums[3][v]] =
                        differentiate(simd, activation, lane(&sums), lane(&outputs), lane(&gates));
                }
                store_group::<S, V>(floats, before.gradients + at, plane, &sums);
            }
        }
    }
}
