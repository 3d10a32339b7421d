//! The forward pass over one tile.

use std::ops::Range;

use pulp::{Simd, WithSimd};
use scumble_model::Activation;

use crate::{
    Kernel, Tile,
    activation::{activate, has_gate, specialise},
    kernel::Packed,
    tile::LayerLayout,
    vector::{store_group, weighted_sum},
};

impl Kernel<'_> {
    /// Runs the network from a tile's input to its output.
    pub fn forward(&self, tile: &mut Tile) {
        let edges = tile.edges;
        let (floats, layout, _) = tile.parts();
        let grid = layout.grid;
        for (index, (layer, place)) in self.network.layers().iter().zip(&layout.layers).enumerate() {
            let before = index.checked_sub(1).map(|before| &layout.layers[before]);
            let read = [Some(before.map_or(0, |before| before.outputs)), before.and_then(|before| before.gates)];
            for first in read.into_iter().flatten().filter(|_| layer.dilation > 0) {
                for plane in floats[first..].chunks_mut(grid.plane).take(self.network.inputs(index)) {
                    grid.clamp(plane, edges, layer.dilation);
                }
            }
            self.arch.dispatch(Convolution {
                floats,
                weights: &self.layers[index],
                place,
                plane: grid.plane,
                range: grid.blocks(edges.valid(grid.size(), place.radius), 0),
                activation: layer.activation,
            });
        }
    }
}

struct Convolution<'a> {
    floats: &'a mut [f32],
    weights: &'a Packed,
    place: &'a LayerLayout,
    plane: usize,
    range: Range<usize>,
    activation: Activation,
}

impl WithSimd for Convolution<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        specialise!(self.activation, activation => match S::REGISTER_COUNT {
            32.. => self.run::<S, 4>(simd, activation),
            _ => self.run::<S, 2>(simd, activation),
        });
    }
}

impl Convolution<'_> {
    #[inline(always)]
    fn run<S: Simd, const V: usize>(self, simd: S, activation: Activation) {
        let Self { floats, weights, place, plane, range, .. } = self;
        for at in range.step_by(V * S::F32_LANES) {
            let groups = weights.forward.chunks_exact(place.rows.len()).zip(&weights.biases);
            for (group, (weights, &biases)) in groups.enumerate() {
                let mut sums = weighted_sum::<S, V>(simd, floats, at, &place.rows, weights, biases);
                let gates = activate(simd, activation, &mut sums);
                let at = at + 4 * group * plane;
                store_group::<S, V>(floats, place.outputs + at, plane, &sums);
                if let Some(first) = place.gates.filter(|_| has_gate(activation)) {
                    store_group::<S, V>(floats, first + at, plane, &gates);
                }
            }
        }
    }
}
