//! One layer's arithmetic as expressions, with every weight a literal.

use std::f32::consts::LOG2_E;

use scumble_model::{Activation, Layer, Source, Style};

use crate::weights::vector;

/// A layer's weights, scaled so that its activation needs no factors of its own.
pub(super) struct Sums {
    pub layer: Layer,
    is_half: bool,
    matrix: Vec<f32>,
    sources: Vec<Source>,
    /// Those that read something.
    rows: Vec<usize>,
}

/// How many times their true values a layer's sums are, and its outputs.
fn gains(activation: Activation) -> [f32; 2] {
    match activation {
        Activation::Linear => [1.0; 2],
        Activation::Leaky => [1.0, 2.0 / (1.0 + Activation::LEAK)],
        Activation::Silu => [-LOG2_E; 2],
        Activation::Gate => [-4.0 * LOG2_E; 2],
    }
}

impl Sums {
    pub fn new(style: &Style, index: usize, is_half: bool) -> Self {
        let network = style.network();
        let (layer, sources) = (network.layers()[index], network.sources(index).collect::<Vec<_>>());
        let before = index.checked_sub(1).map_or(1.0, |before| gains(network.layers()[before].activation)[1]);
        let scale = |(cell, weight): (usize, f32)| match sources.get(cell / layer.width / 4) {
            Some(Source::Tap { .. }) => weight * gains(layer.activation)[0] / before,
            _ => weight * gains(layer.activation)[0],
        };
        let matrix = style.quantised()[index].values().enumerate().map(scale).collect();
        Self { layer, is_half, matrix, sources, rows: network.live_rows(index).map(|(row, ..)| row).collect() }
    }

    /// The type that it works in.
    pub fn kind(&self) -> &'static str {
        if self.is_half { "vec4h" } else { "vec4f" }
    }

    pub fn outputs(&self) -> usize {
        self.layer.width / 4
    }

    /// The weights from one row of the matrix to four outputs.
    fn weights(&self, row: usize, output: usize) -> [f32; 4] {
        self.matrix.as_chunks().0[row * self.outputs() + output]
    }

    fn literal(&self, weights: [f32; 4]) -> String {
        vector(self.kind(), weights.iter().map(|weight| format!("{weight:e}")))
    }

    /// Adds a value times a matrix that has a row for each of its channels.
    fn add_product(&self, sum: &mut String, matrix: [[f32; 4]; 4], value: &str) {
        let row = |index: usize| (matrix[index], ["x", "y", "z", "w"][index]);
        // 16-bit floats are multiplied in pairs, and NVIDIA's cards reach their full rate only if no half is repeated.
        let diagonal =
            |index: usize| (std::array::from_fn(|c| matrix[c ^ index][c]), ["xyzw", "yxwz", "zwxy", "wzyx"][index]);
        for (weights, swizzle) in (0..4).map(|index| if self.is_half { diagonal(index) } else { row(index) }) {
            if weights != [0.0; 4] {
                *sum += &format!("\n    + {} * {value}.{swizzle}", self.literal(weights));
            }
        }
    }

    /// The weights from a source's channels to four outputs, with zeros for channels that read nothing.
    fn block(&self, block: usize, output: usize) -> [[f32; 4]; 4] {
        std::array::from_fn(|channel| 4 * block + channel)
            .map(|row| if self.rows.contains(&row) { self.weights(row, output) } else { [0.0; 4] })
    }

    pub fn biases(&self, output: usize) -> String {
        self.literal(self.weights(4 * self.sources.len(), output))
    }

    /// `start` plus each source that has a value, times its weights. The sum runs from left to right, so that each
    /// term is one multiply-add.
    pub fn add(&self, output: usize, mut start: String, value: impl Fn(Source) -> Option<String>) -> String {
        for (block, &source) in self.sources.iter().enumerate() {
            if let Some(value) = value(source) {
                self.add_product(&mut start, self.block(block, output), &value);
            }
        }
        start
    }

    /// The `activations` snippet, in either precision, and with the [`gains`].
    pub fn activate(&self, x: &str) -> String {
        match self.layer.activation {
            Activation::Linear => x.into(),
            Activation::Leaky => format!("{x} + {} * abs({x})", (1.0 - Activation::LEAK) / (1.0 + Activation::LEAK)),
            Activation::Silu => format!("{x} / (1.0 + exp2({x}))"),
            Activation::Gate => format!("{x} / (1.0 + exp2({x}.wxyz))"),
        }
    }
}
