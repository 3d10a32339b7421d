//! VGG-16 on the GPU, by Winograd's F(4×4, 3×3): a transform, 36 products of matrices, and a transform back.

use burn::cubecl::{client::Client, server::Handle};
use rayon::prelude::*;
use scumble_features::{Direction, KEPT_CHANNELS, Layer, SHAPES, Shape, Weights};

use super::upload;
use crate::{
    fused::paint::{GRAM_FLOATS, gram_span},
    launch::Program,
};

/// The values of a tile of 4×4 pixels, once transformed.
const POINTS: usize = 36;
/// The floats of each map's chunks, for one crop.
const CHUNK_FLOATS: usize = 512 * 512;

/// The network for so many crops of one size, with its working memory.
pub(super) struct GpuVgg {
    crops: usize,
    side: usize,
    first_weights: Handle,
    /// Those after the first.
    layers: Vec<GpuLayer>,
    /// What each layer makes.
    maps: Vec<Handle>,
    /// A layer's input and its products, transformed.
    points: [Handle; 2],
    /// That of the sums of whichever layer the backward pass has come to.
    gradient: Handle,
    /// See `grams.wgsl`.
    pub chunks: Handle,
    /// For the forward pass and for the backward one.
    first_layer: [Program; 2],
    product: Program,
    transposed_product: Program,
    relu: Program,
}

struct GpuLayer {
    forward: Convolution,
    backward: Convolution,
    biases: Handle,
}

/// A layer in one direction.
struct Convolution {
    /// That of the maps on which the taps lie.
    side: usize,
    read_channels: usize,
    written_channels: usize,
    weights: Handle,
    to_points: Program,
    from_points: Program,
}

/// The side of what a layer makes.
fn side_of(layer: usize, crop_side: usize) -> usize {
    crop_side >> SHAPES[..=layer].iter().filter(|shape| shape.pooled).count()
}

fn tiles_of(side: usize) -> usize {
    side.div_ceil(4).pow(2)
}

impl GpuVgg {
    /// The size of its largest buffer.
    pub fn bytes(crops: usize, side: usize) -> usize {
        let of_layer = |layer: usize| POINTS * tiles_of(side_of(layer, side)) * SHAPES[layer].outputs;
        4 * crops * (0..SHAPES.len()).map(of_layer).fold(KEPT_CHANNELS.len() * CHUNK_FLOATS, usize::max)
    }

    pub fn new(weights: &Weights, crops: usize, side: usize, client: &Client) -> Self {
        let layer_of = |index| GpuLayer {
            forward: Convolution::new(weights, index, Direction::Forward, side, client),
            backward: Convolution::new(weights, index, Direction::Backward, side, client),
            biases: upload(client, &weights.layers()[index].biases),
        };
        let map = |layer: usize| client.empty(4 * crops * side_of(layer, side).pow(2) * SHAPES[layer].outputs);
        let first_layer =
            |forward| Program::new(include_str!("first_layer.wgsl"), &[("SIDE", side), ("FORWARD", forward)]);
        let product = |transposed| Program::new(include_str!("product.wgsl"), &[("TRANSPOSED", transposed)]);
        Self {
            crops,
            side,
            first_weights: upload(client, &first_weights(&weights.layers()[0])),
            layers: (1..SHAPES.len()).into_par_iter().map(layer_of).collect(),
            maps: (0..SHAPES.len()).map(map).collect(),
            points: [(); 2].map(|()| client.empty(Self::bytes(crops, side))),
            gradient: map(0),
            chunks: client.empty(4 * crops * KEPT_CHANNELS.len() * CHUNK_FLOATS),
            first_layer: [1, 0].map(first_layer),
            product: product(0),
            transposed_product: product(1),
            relu: Program::new(include_str!("relu.wgsl"), &[]),
        }
    }

    /// Leaves the sums of the Gram matrices in [`GpuVgg::chunks`].
    pub fn forward(&self, client: &Client, picture: &Handle) {
        self.run_first_layer(client, &self.first_layer[0], [picture, &self.maps[0]]);
        for (index, layer) in (1..).zip(&self.layers) {
            self.multiply_points(client, &layer.forward, &self.maps[index - 1]);
            self.transform_back(client, &layer.forward, [&self.maps[index], &layer.biases]);
            if let Some(map) = SHAPES[index].kept {
                let channels = KEPT_CHANNELS[map];
                let chunk_pixels = (self.side / 8).pow(2);
                let result_start = map * self.crops * CHUNK_FLOATS;
                let sizes = [channels, channels, chunk_pixels, 0, chunk_pixels * channels / 4, result_start / 4];
                let count = self.crops * CHUNK_FLOATS / (channels * channels);
                let buffers = [&self.maps[index], &self.maps[index], &self.chunks];
                multiply(client, &self.transposed_product, count, sizes, buffers);
            }
        }
    }

    /// Replaces the picture by its gradient. `factors` has the matrices by which each crop's kept maps give theirs.
    pub fn backward(&self, client: &Client, factors: &Handle, picture: &Handle) {
        let last = SHAPES.len() - 1;
        self.start_gradient(client, last, factors);
        let workgroups = side_of(last, self.side).pow(2) * SHAPES[last].outputs / (4 * 128);
        self.relu.launch(client, [workgroups, self.crops, 1], &[&self.gradient, &self.maps[last]], &[]);
        for (before, layer) in self.layers.iter().enumerate().rev() {
            self.multiply_points(client, &layer.backward, &self.gradient);
            self.start_gradient(client, before, factors);
            self.transform_back(client, &layer.backward, [&self.gradient, &self.maps[before]]);
        }
        self.run_first_layer(client, &self.first_layer[1], [picture, &self.gradient]);
    }

    /// If a layer's map is kept, writes the gradient that it gets from its Gram matrix.
    fn start_gradient(&self, client: &Client, layer: usize, factors: &Handle) {
        let Some(map) = SHAPES[layer].kept else { return };
        let channels = KEPT_CHANNELS[map];
        let pixels = side_of(layer, self.side).pow(2);
        let sizes = [pixels, channels, channels, gram_span(map).start / 4, GRAM_FLOATS / 4, 0];
        multiply(client, &self.product, self.crops, sizes, [&self.maps[layer], factors, &self.gradient]);
    }

    fn run_first_layer(&self, client: &Client, program: &Program, [picture, map]: [&Handle; 2]) {
        program.launch(client, [self.side / 16, self.side, self.crops], &[picture, map, &self.first_weights], &[]);
    }

    fn multiply_points(&self, client: &Client, convolution: &Convolution, map: &Handle) {
        let Convolution { side, read_channels, written_channels, .. } = *convolution;
        self.transform(client, &convolution.to_points, side, read_channels, &[map, &self.points[0]]);
        let sizes =
            [self.crops * tiles_of(side), written_channels, read_channels, 0, read_channels * written_channels / 4, 0];
        multiply(client, &self.product, POINTS, sizes, [&self.points[0], &convolution.weights, &self.points[1]]);
    }

    fn transform_back(&self, client: &Client, convolution: &Convolution, [map, other]: [&Handle; 2]) {
        let Convolution { side, written_channels, .. } = *convolution;
        self.transform(client, &convolution.from_points, side, written_channels, &[&self.points[1], map, other]);
    }

    fn transform(&self, client: &Client, program: &Program, side: usize, channels: usize, buffers: &[&Handle]) {
        let uniforms = [side, channels, self.crops * tiles_of(side), 0].map(|number| number as u32);
        program.launch(client, [tiles_of(side) * channels / 64, self.crops, 1], buffers, &uniforms);
    }
}

/// Launches so many products. `sizes` and `buffers` are in the order of `product.wgsl`.
fn multiply(client: &Client, program: &Program, count: usize, sizes: [usize; 6], buffers: [&Handle; 3]) {
    let [rows, columns, ..] = sizes;
    let uniforms = [&sizes.map(|number| number as u32)[..], &[0, 0]].concat();
    program.launch(client, [columns / 64, rows.div_ceil(128), count], &buffers, &uniforms);
}

impl Convolution {
    fn new(weights: &Weights, layer: usize, direction: Direction, crop_side: usize, client: &Client) -> Self {
        let Shape { inputs, outputs, pooled, .. } = SHAPES[layer];
        let is_forward = direction == Direction::Forward;
        let program = |text: &str, constants: &[(&str, bool)]| {
            let constants = Vec::from_iter(constants.iter().map(|&(name, is_set)| (name, usize::from(is_set))));
            Program::new(&[include_str!("tiles.wgsl"), text].concat(), &constants)
        };
        let reads_kept_map = SHAPES[layer - 1].kept.is_some();
        let endings =
            [("FORWARD", is_forward), ("POOLED", pooled && !is_forward), ("KEPT", reads_kept_map && !is_forward)];
        Self {
            side: side_of(layer, crop_side),
            read_channels: if is_forward { inputs } else { outputs },
            written_channels: if is_forward { outputs } else { inputs },
            weights: upload(client, &weights.layers()[layer].winograd(direction)),
            to_points: program(include_str!("to_points.wgsl"), &[("POOLED", pooled && is_forward)]),
            from_points: program(include_str!("from_points.wgsl"), &endings),
        }
    }
}

/// In the order of `first_layer.wgsl`.
fn first_weights(layer: &Layer) -> Vec<f32> {
    let Shape { inputs, outputs, .. } = layer.shape;
    let mut weights = Vec::new();
    for tap in 0..9 {
        for input in 0..inputs {
            weights.extend((0..outputs).map(|output| layer.taps[(output * inputs + input) * 9 + tap]));
        }
    }
    [weights, layer.biases.clone()].concat()
}
