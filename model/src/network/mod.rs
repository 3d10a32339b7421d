//! A network as users describe it, a stack of layers, and its lowering to a plan.

mod file;
mod notation;

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};

pub(crate) use self::file::NEWEST_VERSION;
pub use self::file::{LayerFile, NetworkFile};
use crate::plan::{Activation, Plan, PlanBuilder, PlanError, Reads, Source};

const MAX_LAYERS: usize = 32;
const MAX_WIDTH: usize = 64;
const MAX_DILATION: usize = 16;
const MAX_RADIUS: usize = 64;
const MAX_HELD: usize = 256;
const MAX_WEIGHTS: usize = 65_536;

/// How depth (near/z, clamped to 0..1) becomes the network's fourth input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DepthCurve {
    /// `log2(d + 1/16) / 2 + 1`. Differences are relative, so an edge looks alike near and far.
    Log,
}

/// One layer: a grid of taps over the layer before it, each tap a block of `mat4`s, plus biases and an activation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layer {
    /// Output channels: a multiple of 4, up to 64.
    pub width: usize,
    /// The distance in pixels between the taps of a 3×3 layer, up to 16; 0 makes the layer 1×1.
    pub dilation: usize,
    /// Whether the layer also reads the network's input at its own pixel, depth included.
    pub reads_input: bool,
    /// The [optional sources](Source::OPTIONAL) that it also reads at its own pixel.
    pub sources: BTreeSet<Source>,
    /// Applied to the sums.
    pub activation: Activation,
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
        "over the 3x3 layers, the dilation times the wider of a layer's input and output adds up to {}, but the most \
         is {}; make the widely dilated layers narrower",
        .0.saturating_mul(2), 2 * MAX_HELD
    )]
    Held(usize),
    #[error("the network has {0} weights, but the most is {MAX_WEIGHTS}")]
    Weights(usize),
    #[error(
        "'{0}' is not understood; write a layer as its width, then any of {words}, as in 8:3x3,8:3x3:d2,16:input,4",
        words = notation::words()
    )]
    Notation(String),
    #[error("a layer reads '{0}', which is no source that this Scumble knows")]
    UnknownSource(String),
}

/// A checked stack of layers from `(r, g, b, depth)`, scaled to -1..1, to a change that is added to `(r, g, b, a)`.
///
/// A layer's weights are a row-major matrix with a column per output: four rows for each block of four channels that
/// it reads, then a row of biases. A network's weights are its layers' in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Network {
    layers: Vec<Layer>,
    depth: Option<DepthCurve>,
    plan: Arc<Plan>,
}

impl Network {
    /// Checks the layers against the limits. Without `depth`, the input is colour alone.
    pub(crate) fn new(layers: Vec<Layer>, depth: Option<DepthCurve>) -> Result<Self, NetworkError> {
        check(&layers)?;
        let network = Self::from_checked(layers, depth);
        if network.weight_count() > MAX_WEIGHTS {
            return Err(NetworkError::Weights(network.weight_count()));
        }
        Ok(network)
    }

    fn from_checked(layers: Vec<Layer>, depth: Option<DepthCurve>) -> Self {
        let plan = lower(&layers, depth).expect("layers that passed their checks make a plan");
        Self { layers, depth, plan: Arc::new(plan) }
    }

    /// A network that no layers describe, for testing that a way of running reads nothing but the plan.
    pub(crate) fn from_plan(plan: Plan, depth: Option<DepthCurve>) -> Self {
        Self { layers: Vec::new(), depth, plan: Arc::new(plan) }
    }

    /// What it computes.
    #[doc(hidden)]
    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    /// How depth is read, if it is.
    pub fn depth(&self) -> Option<DepthCurve> {
        self.depth
    }

    /// The same layers, reading depth in another way or not at all.
    pub fn with_depth(self, depth: Option<DepthCurve>) -> Self {
        if depth == self.depth { self } else { Self::from_checked(self.layers, depth) }
    }

    /// The same layers, with the screen position given to the last hidden layer that reads the input again, or else to
    /// the first layer. A network that reads the position already, or has no room for more weights, stays as it is.
    pub fn with_position(self) -> Self {
        if self.reads_position() {
            return self;
        }
        let mut layers = self.layers.clone();
        let hidden = &layers[..layers.len() - 1];
        let index = hidden.iter().rposition(|layer| layer.reads_input).unwrap_or(0);
        layers[index].sources.insert(Source::Position);
        Self::new(layers, self.depth).unwrap_or(self)
    }

    /// Whether any layer reads the screen position.
    pub fn reads_position(&self) -> bool {
        self.plan.sources().any(|(_, source)| source == Source::Position)
    }

    /// How far away, in pixels, an input can still change an output.
    pub fn radius(&self) -> usize {
        self.plan.radius()
    }

    /// The number of weights and biases, which is also the multiply-adds per pixel.
    pub fn weight_count(&self) -> usize {
        self.plan.weight_count()
    }
}

fn check(layers: &[Layer]) -> Result<(), NetworkError> {
    if !(1..=MAX_LAYERS).contains(&layers.len()) {
        return Err(NetworkError::LayerCount(layers.len()));
    }
    let mut radius = 0;
    // A shader keeps these rows in private memory, of which WGSL promises only 8 KiB.
    let mut held_rows = 0;
    let mut input_width = 4;
    for (index, layer) in layers.iter().enumerate() {
        if layer.width % 4 != 0 || !(4..=MAX_WIDTH).contains(&layer.width) {
            return Err(NetworkError::Width(index, layer.width));
        }
        if layer.dilation > MAX_DILATION {
            return Err(NetworkError::Dilation(index, layer.dilation));
        }
        radius += layer.dilation;
        held_rows += layer.dilation * layer.width.max(input_width) / 2;
        input_width = layer.width;
    }
    let last = &layers[layers.len() - 1];
    if last.width != 4 || last.activation != Activation::Linear {
        return Err(NetworkError::Output);
    }
    if radius > MAX_RADIUS {
        return Err(NetworkError::Radius(radius));
    }
    if held_rows > MAX_HELD {
        return Err(NetworkError::Held(held_rows));
    }
    Ok(())
}

/// Each layer becomes one convolution, with a matrix of its own.
fn lower(layers: &[Layer], depth: Option<DepthCurve>) -> Result<Plan, PlanError> {
    let mut builder = PlanBuilder::default();
    let input = builder.source(match depth {
        None => Source::Colour,
        Some(DepthCurve::Log) => Source::ColourAndLogDepth,
    });
    let mut before = input;
    for layer in layers {
        let mut reads = Reads { dilation: layer.dilation, ..Reads::default() };
        if layer.dilation == 0 {
            reads.pointwise.push(before);
        } else {
            reads.windowed.push(before);
        }
        if layer.reads_input {
            reads.pointwise.push(input);
        }
        for &source in &layer.sources {
            reads.pointwise.push(builder.source(source));
        }
        before = builder.convolve(reads, layer.width / 4, layer.activation)?;
    }
    builder.finish()
}
