//! The one description of a network's shape, which drives the trainer, the CPU code and every emitter.

use std::ops::Range;

use serde::{Deserialize, Serialize};

const MAX_LAYERS: usize = 32;
const MAX_WIDTH: usize = 64;
const MAX_DILATION: usize = 16;
const MAX_RADIUS: usize = 64;
const MAX_HELD: usize = 256;
const MAX_WEIGHTS: usize = 65_536;

/// What a layer does to each `vec4` of its sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    /// `x`
    Linear,
    /// `max(x, x / 8)`
    Leaky,
    /// `x / (1 + exp(-x))`
    Silu,
    /// `x / (1 + exp(-4 * x.wxyz))`: each channel is gated by its neighbour.
    Gate,
}

impl Activation {
    /// The slope of [`Activation::Leaky`] below zero.
    pub const LEAK: f32 = 0.125;

    /// Activates one group of four channels.
    pub fn apply(self, x: [f32; 4]) -> [f32; 4] {
        std::array::from_fn(|i| {
            let (x, neighbour) = (x[i], x[(i + 3) % 4]);
            match self {
                Self::Linear => x,
                Self::Leaky => x.max(x * Self::LEAK),
                Self::Silu => x / (1.0 + (-x).exp()),
                Self::Gate => x / (1.0 + (-4.0 * neighbour).exp()),
            }
        })
    }
}

/// How depth (near/z, clamped to 0..1) becomes the network's fourth input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DepthCurve {
    /// `log2(d + 1/16) / 2 + 1`. Differences are relative, so an edge looks alike near and far.
    Log,
}

impl DepthCurve {
    /// The network's input for a depth. NaN counts as the sky.
    #[inline]
    #[doc(hidden)]
    pub fn apply(self, depth: f32) -> f32 {
        let depth = scumble_pictures::saturate(depth);
        match self {
            Self::Log => (depth + 0.0625).log2() * 0.5 + 1.0,
        }
    }
}

/// One layer: a grid of taps over the layer before it, each tap a block of `mat4`s, plus biases and an activation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Layer {
    /// Output channels: a multiple of 4, up to 64.
    pub width: usize,
    /// The distance in pixels between the taps of a 3×3 layer, up to 16; 0 makes the layer 1×1.
    pub dilation: usize,
    /// Whether the layer also reads the network's input at its own pixel, depth included.
    pub reads_input: bool,
    /// Whether the layer also reads `(u, v, u², v²)`, with `u` and `v` running from -1 to 1 across the picture.
    pub reads_position: bool,
    /// Applied to the sums.
    pub activation: Activation,
}

/// Where a block of four of a layer's inputs comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Four channels of the layer before (for the first layer, the input), at a pixel clamped to the picture.
    Tap {
        /// Pixels to the right.
        dx: i32,
        /// Pixels down.
        dy: i32,
        /// Which four channels.
        group: usize,
    },
    /// The network's input at this pixel.
    Input,
    /// This pixel's position on the screen.
    Position,
}

/// Why layers don't make a network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum NetworkError {
    #[error("a network has 1 to {MAX_LAYERS} layers, not {0}")]
    LayerCount(usize),
    #[error("layer {0} is {1} wide, but a width is a multiple of 4 from 4 to {MAX_WIDTH}")]
    Width(usize, usize),
    #[error("layer {0} has a dilation of {1}, but the most is {MAX_DILATION}")]
    Dilation(usize, usize),
    #[error("the last layer is the output (r, g, b, a), so it must be 4 wide and linear")]
    Output,
    #[error("the dilations add up to {0} pixels, but the most is {MAX_RADIUS}")]
    Radius(usize),
    #[error(
        "the 3x3 layers hold {0} rows of four channels (dilation times channels / 2, each), but the most is \
         {MAX_HELD}; make the widely dilated layers narrower"
    )]
    Held(usize),
    #[error("the network has {0} weights, but the most is {MAX_WEIGHTS}")]
    Weights(usize),
    #[error(
        "'{0}' is not understood; write a layer as its width, then any of :3x3, :dN, :input, :position and an \
         activation (:linear, :leaky, :silu, :gate), as in 8:3x3,8:3x3:d2,16:input,4"
    )]
    Notation(String),
}

/// A checked stack of layers from `(r, g, b, depth)`, scaled to -1..1, to a change that is added to `(r, g, b, a)`.
///
/// A layer's weights are a row-major matrix with a column per output: four rows for each of its
/// sources, then a row of biases. A network's weights are its layers' in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Network {
    layers: Vec<Layer>,
    depth: Option<DepthCurve>,
}

impl Network {
    /// Checks the layers against the limits. Without `depth`, the fourth input is 0.
    #[doc(hidden)]
    pub fn new(layers: Vec<Layer>, depth: Option<DepthCurve>) -> Result<Self, NetworkError> {
        if !(1..=MAX_LAYERS).contains(&layers.len()) {
            return Err(NetworkError::LayerCount(layers.len()));
        }
        for (index, layer) in layers.iter().enumerate() {
            if layer.width % 4 != 0 || !(4..=MAX_WIDTH).contains(&layer.width) {
                return Err(NetworkError::Width(index, layer.width));
            }
            if layer.dilation > MAX_DILATION {
                return Err(NetworkError::Dilation(index, layer.dilation));
            }
        }
        let last = layers[layers.len() - 1];
        if last.width != 4 || last.activation != Activation::Linear {
            return Err(NetworkError::Output);
        }
        let network = Self { layers, depth };
        // A shader keeps these rows in private memory, of which WGSL promises only 8 KiB.
        let held = |(index, layer): (usize, &Layer)| layer.dilation * layer.width.max(network.inputs(index)) / 2;
        match (network.radius(), network.layers.iter().enumerate().map(held).sum(), network.weight_count()) {
            (radius, ..) if radius > MAX_RADIUS => Err(NetworkError::Radius(radius)),
            (_, held, _) if held > MAX_HELD => Err(NetworkError::Held(held)),
            (.., weights) if weights > MAX_WEIGHTS => Err(NetworkError::Weights(weights)),
            _ => Ok(network),
        }
    }

    /// The layers, from input to output.
    #[doc(hidden)]
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The most channels that a layer has.
    #[doc(hidden)]
    pub fn widest(&self) -> usize {
        self.layers.iter().map(|layer| layer.width).max().unwrap_or(4)
    }

    /// How depth is read, if it is.
    pub fn depth(&self) -> Option<DepthCurve> {
        self.depth
    }

    /// The same layers, reading depth in another way or not at all.
    pub fn with_depth(self, depth: Option<DepthCurve>) -> Self {
        Self { depth, ..self }
    }

    /// Whether any layer reads the screen position.
    pub fn reads_position(&self) -> bool {
        self.layers.iter().any(|layer| layer.reads_position)
    }

    /// How far away, in pixels, an input can still change an output.
    pub fn radius(&self) -> usize {
        self.layers.iter().map(|layer| layer.dilation).sum()
    }

    /// The channels that a layer's taps read.
    #[doc(hidden)]
    pub fn inputs(&self, layer: usize) -> usize {
        layer.checked_sub(1).map_or(4, |before| self.layers[before].width)
    }

    /// A layer's blocks of four inputs, in the order of its weights: taps row by row, each with all its groups.
    #[doc(hidden)]
    pub fn sources(&self, layer: usize) -> impl Iterator<Item = Source> + use<> {
        let Layer { dilation, reads_input, reads_position, .. } = self.layers[layer];
        let (step, groups) = (dilation as i32, self.inputs(layer) / 4);
        let taps = if dilation == 0 { 4..5 } else { 0..9 };
        taps.flat_map(move |tap| {
            (0..groups).map(move |group| Source::Tap { dx: (tap % 3 - 1) * step, dy: (tap / 3 - 1) * step, group })
        })
        .chain(reads_input.then_some(Source::Input))
        .chain(reads_position.then_some(Source::Position))
    }

    /// The rows of a layer's matrix that read something, each as its index, source and channel in that source. Left
    /// out are the biases, and the rows that would read depth in a network without it.
    #[doc(hidden)]
    pub fn live_rows(&self, layer: usize) -> impl Iterator<Item = (usize, Source, usize)> + use<> {
        let has_depth = self.depth.is_some();
        self.sources(layer).enumerate().flat_map(move |(block, source)| {
            let is_input = source == Source::Input || (layer == 0 && source != Source::Position);
            let channels = if is_input && !has_depth { 3 } else { 4 };
            (0..channels).map(move |channel| (4 * block + channel, source, channel))
        })
    }

    /// For each weight of a layer, whether it has any effect, given whether the network may change alpha.
    #[doc(hidden)]
    pub fn live_weights(&self, layer: usize, changes_alpha: bool) -> Vec<bool> {
        let (rows, width) = (self.rows(layer), self.layers[layer].width);
        let columns = if changes_alpha || layer + 1 < self.layers.len() { width } else { 3 };
        let mut live = vec![false; rows * width];
        for row in self.live_rows(layer).map(|(row, ..)| row).chain([rows - 1]) {
            live[row * width..][..columns].fill(true);
        }
        live
    }

    /// The rows of a layer's weight matrix, the biases included.
    #[doc(hidden)]
    pub fn rows(&self, layer: usize) -> usize {
        4 * self.sources(layer).count() + 1
    }

    /// Where a layer's matrix lies among the network's weights.
    #[doc(hidden)]
    pub fn span(&self, layer: usize) -> Range<usize> {
        let size = |index: usize| self.rows(index) * self.layers[index].width;
        let start = (0..layer).map(size).sum();
        start..start + size(layer)
    }

    /// The number of weights and biases, which is also the multiply-adds per pixel.
    pub fn weight_count(&self) -> usize {
        self.span(self.layers.len() - 1).end
    }
}
