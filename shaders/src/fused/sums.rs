//! One layer's arithmetic as expressions, with every weight a literal.

use std::f32::consts::LOG2_E;

use scumble_model::{Activation, Layer, Source, Style};

use crate::weights::vector;

/// The share of a row's left, centre and right taps in a weight.
pub(super) type Blend = [f32; 3];

/// A layer's weights, scaled so that its activation needs no factors of its own.
pub(super) struct Sums {
    pub layer: Layer,
    /// The type that it works in.
    pub kind: &'static str,
    matrix: Vec<f32>,
    sources: Vec<Source>,
    rows: Vec<usize>,
}

/// How many times their true values a layer's sums are, and its outputs.
fn gains(activation: Activation) -> [f32; 2] {
    match activation {
        Activation::Silu if super::knob("K_TANH") == Some(1) => [0.5, 1.0],
        Activation::Gate if super::knob("K_TANH") == Some(1) => [2.0, 4.0],
        Activation::Linear => [1.0; 2],
        Activation::Leaky => [1.0, 2.0 / (1.0 + Activation::LEAK)],
        Activation::Silu => [-LOG2_E; 2],
        Activation::Gate => [-4.0 * LOG2_E; 2],
    }
}

impl Sums {
    pub fn new(style: &Style, index: usize, kind: &'static str) -> Self {
        let network = style.network();
        let (layer, sources) = (network.layers()[index], network.sources(index).collect::<Vec<_>>());
        let before = index.checked_sub(1).map_or(1.0, |before| gains(network.layers()[before].activation)[1]);
        let scale = |(cell, weight): (usize, f32)| match sources.get(cell / layer.width / 4) {
            Some(Source::Tap { .. }) => weight * gains(layer.activation)[0] / before,
            _ => weight * gains(layer.activation)[0],
        };
        let matrix = style.quantised()[index].values().enumerate().map(scale).collect();
        Self { layer, kind, matrix, sources, rows: network.live_rows(index).map(|(row, ..)| row).collect() }
    }

    pub fn outputs(&self) -> usize {
        self.layer.width / 4
    }

    /// The weights from one row of the matrix to four outputs.
    fn weights(&self, row: usize, output: usize) -> [f32; 4] {
        self.matrix.as_chunks().0[row * self.outputs() + output]
    }

    fn literal(&self, weights: [f32; 4]) -> String {
        vector(self.kind, weights.iter().map(|weight| format!("{weight:e}")))
    }

    /// Adds a value times a matrix that has a row for each of its channels.
    fn add_product(&self, sum: &mut String, matrix: [[f32; 4]; 4], value: &str) {
        let form = if self.kind == "vec4h" { super::knob("K_FMA").unwrap_or(0) } else { 0 };
        let rows = |index: usize| (matrix[index], ["xxxx", "yyyy", "zzzz", "wwww"][index]);
        let diagonals = |index: usize| (std::array::from_fn(|c| matrix[c ^ index][c]), ["xyzw", "yxwz", "zwxy", "wzyx"][index]);
        for index in 0..4 {
            let (weights, swizzle) = if form >= 2 { diagonals(index) } else { rows(index) };
            if weights == [0.0; 4] { continue; }
            if form % 2 == 1 {
                *sum = format!("fma({}, {value}.{swizzle}, {sum})", self.literal(weights));
            } else {
                *sum += &format!("\n    + {} * {value}.{swizzle}", self.literal(weights));
            }
        }
    }

    /// The weights from a source's channels to four outputs, with zeros for channels that read nothing.
    fn block(&self, block: usize, output: usize) -> [[f32; 4]; 4] {
        std::array::from_fn(|channel| 4 * block + channel).map(|row| if self.rows.contains(&row) { self.weights(row, output) } else { [0.0; 4] })
    }

    pub fn biases(&self, output: usize, factor: f32) -> String {
        self.literal(self.weights(4 * self.sources.len(), output).map(|bias| factor * bias))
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

    /// `start` plus a value for each group, times a blend of the weights of the three taps `down` pixels below.
    pub fn add_blend(&self, output: usize, mut start: String, down: i32, blend: Blend, values: &[String]) -> String {
        for (block, &source) in self.sources.iter().enumerate() {
            let Source::Tap { dx: 0, dy, group } = source else { continue };
            if dy == down {
                let taps = [block - values.len(), block, block + values.len()].map(|block| self.block(block, output));
                let weights = std::array::from_fn(|r| std::array::from_fn(|c| (0..3).map(|tap| blend[tap] * taps[tap][r][c]).sum()));
                self.add_product(&mut start, weights, &values[group]);
            }
        }
        start
    }

    /// The `activations` snippet, in either precision, and with the [`gains`].
    pub fn activate(&self, x: &str) -> String {
        match self.layer.activation {
            Activation::Linear => x.into(),
            Activation::Leaky => format!("{x} + {} * abs({x})", (1.0 - Activation::LEAK) / (1.0 + Activation::LEAK)),
            Activation::Silu if super::knob("K_TANH") == Some(1) => format!("{x} + {x} * tanh({x})"),
            Activation::Gate if super::knob("K_TANH") == Some(1) => format!("{x} + {x} * tanh({x}.wxyz)"),
            Activation::Silu => format!("{x} / (1.0 + exp2({x}))"),
            Activation::Gate => format!("{x} / (1.0 + exp2({x}.wxyz))"),
        }
    }
}
