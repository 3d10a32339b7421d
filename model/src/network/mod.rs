//! A network as users describe it, a stack of layers, or cells that are repeated.

mod cell;
mod file;
mod limits;
mod lower;
mod notation;

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};

pub(crate) use self::file::NEWEST_VERSION;
pub use self::{
    cell::Cell,
    file::{LayerFile, NetworkFile},
    limits::NetworkError,
};
use crate::plan::{Activation, Given, Level, Plan, Source, Wave};

/// How depth (near/z, clamped to 0..1) becomes the network's fourth input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DepthCurve {
    /// `log2(d + 1/16) / 2 + 1`. Differences are relative, so an edge looks alike near and far.
    Log,
}

/// What a network's input has besides colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    pub depth: Option<DepthCurve>,
    /// From 0, for none, to 4.
    pub guide_channels: usize,
}

impl Input {
    /// One for each four channels.
    fn sources(self) -> impl Iterator<Item = Source> {
        let colour = match self.depth {
            None => Source::Colour,
            Some(DepthCurve::Log) => Source::ColourAndLogDepth,
        };
        [colour].into_iter().chain((self.guide_channels > 0).then_some(Source::Guide(self.guide_channels as u8)))
    }
}

/// One layer: a grid of taps over the layer before it, each tap a block of `mat4`s, plus biases and an activation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layer {
    /// Output channels: a multiple of 4, up to 64.
    pub width: usize,
    /// The distance in pixels between the taps of a 3×3 layer, up to 16; 0 makes the layer 1×1.
    pub dilation: usize,
    /// Set if it runs at another size than the layer before.
    pub movement: Option<Movement>,
    /// Whether it reads again, at its own pixel, the context that the last [`Movement::Up`] brought.
    pub reads_context: bool,
    /// Whether the layer also reads the network's input at its own pixel, depth and guide included.
    pub reads_input: bool,
    /// The [optional sources](Source::OPTIONAL) that it also reads at its own pixel.
    pub sources: BTreeSet<Source>,
    /// Whether it also reads the network's waves.
    pub reads_waves: bool,
    /// Applied to the sums.
    pub activation: Activation,
}

/// A change of size on the way into a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Movement {
    /// It reads the layer before, halved.
    Down,
    /// It reads what the matching `Down` halved, or at full size the input. The layer before is doubled, and becomes
    /// the context, which it reads at its own pixel.
    Up,
}

impl Layer {
    /// A 1×1 layer that reads only the one before.
    pub fn new(width: usize, activation: Activation) -> Self {
        Self {
            width,
            dilation: 0,
            movement: None,
            reads_context: false,
            reads_input: false,
            sources: BTreeSet::new(),
            reads_waves: false,
            activation,
        }
    }

    /// The level at which these layers start.
    fn first_level(layers: &[Self]) -> Level {
        if layers.iter().any(|layer| layer.movement == Some(Movement::Down)) { Level::Stem } else { Level::Full }
    }
}

/// A checked stack of layers from `(r, g, b, depth)`, scaled to -1..1, to a change that is added to `(r, g, b, a)`.
/// A guide makes the input four channels wider.
///
/// A layer's weights are a row-major matrix with a column per output: four rows for each block of four channels that
/// it reads, then a row of biases. A network's weights are its layers' in order.
///
/// A painted look has cells in place of layers. They read colour alone: no depth, guide, position or waves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Network {
    layers: Vec<Layer>,
    /// Empty unless the layers are.
    cells: Vec<Cell>,
    input: Input,
    waves: Vec<Wave>,
    plan: Arc<Plan>,
}

impl Network {
    /// Checks the layers against the limits.
    pub(crate) fn new(layers: Vec<Layer>, input: Input, waves: Vec<Wave>) -> Result<Self, NetworkError> {
        limits::check_layers(&layers, &waves)?;
        if input.guide_channels > 4 {
            return Err(NetworkError::GuideChannels(input.guide_channels));
        }
        let network = Self::from_checked(layers, input, waves);
        limits::check_plan(&network.plan)?;
        Ok(network)
    }

    fn from_checked(layers: Vec<Layer>, input: Input, waves: Vec<Wave>) -> Self {
        let plan = lower::lower(&layers, input, &waves).expect("layers that passed their checks make a plan");
        Self { layers, cells: Vec::new(), input, waves, plan: Arc::new(plan) }
    }

    /// Checks the cells against the limits.
    pub(crate) fn of_cells(cells: Vec<Cell>) -> Result<Self, NetworkError> {
        limits::check_cells(&cells)?;
        let plan = cell::lower(&cells).expect("cells that passed their checks make a plan");
        limits::check_plan(&plan)?;
        Ok(Self { cells, ..Self::from_plan(plan, None) })
    }

    /// A network that no layers describe, for testing that a way of running reads nothing but the plan.
    pub(crate) fn from_plan(plan: Plan, depth: Option<DepthCurve>) -> Self {
        let input = Input { depth, guide_channels: 0 };
        Self { layers: Vec::new(), cells: Vec::new(), input, waves: Vec::new(), plan: Arc::new(plan) }
    }

    /// What it computes.
    #[doc(hidden)]
    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    /// How depth is read, if it is.
    pub fn depth(&self) -> Option<DepthCurve> {
        self.input.depth
    }

    /// The same layers, reading depth in another way or not at all.
    pub fn with_depth(self, depth: Option<DepthCurve>) -> Self {
        if depth == self.input.depth || self.layers.is_empty() {
            self
        } else {
            Self::from_checked(self.layers, Input { depth, ..self.input }, self.waves)
        }
    }

    /// How many of a [guide](crate::Extras::guide)'s first channels it reads: from 0 to 4.
    pub fn guide_channels(&self) -> usize {
        self.input.guide_channels
    }

    /// The same layers, reading so many channels of a guide wherever they read the input. It fails if the further weights
    /// pass a limit. Cells stay as they are.
    pub fn with_guide(self, guide_channels: usize) -> Result<Self, NetworkError> {
        if self.layers.is_empty() {
            return Ok(self);
        }
        Self::new(self.layers, Input { guide_channels, ..self.input }, self.waves)
    }

    /// The same layers, with the screen position given to the last hidden layer that reads the input again, or else to
    /// the first layer; with levels, of those that are back at full size. A network that reads the position already, or
    /// has no room for more weights, stays as it is.
    pub fn with_position(self) -> Self {
        if self.reads_position() || self.layers.is_empty() {
            return self;
        }
        let mut layers = self.layers.clone();
        layers[self.layer_for_sources()].sources.insert(Source::Position);
        Self::new(layers, self.input, self.waves.clone()).unwrap_or(self)
    }

    /// The same layers with these waves, which come in pairs. If no layer reads waves yet, the one that would be given
    /// the [position](Network::with_position) does.
    #[doc(hidden)]
    pub fn with_waves(&self, waves: &[Wave]) -> Result<Self, NetworkError> {
        if self.layers.is_empty() {
            return Ok(self.clone());
        }
        let mut layers = self.layers.clone();
        if self.waves.is_empty() && !waves.is_empty() {
            layers[self.layer_for_sources()].reads_waves = true;
        }
        Self::new(layers, self.input, waves.to_vec())
    }

    fn layer_for_sources(&self) -> usize {
        let first = self.layers.iter().rposition(|layer| layer.movement == Some(Movement::Up)).unwrap_or(0);
        (first..self.layers.len() - 1).rfind(|&index| self.layers[index].reads_input).unwrap_or(first)
    }

    /// The waves that it reads.
    #[doc(hidden)]
    pub fn waves(&self) -> &[Wave] {
        &self.waves
    }

    /// Whether any layer reads the screen position.
    pub fn reads_position(&self) -> bool {
        self.plan.sources().any(|(_, source)| source == Source::Position)
    }

    /// Whether it makes marks, which [`Controls::marks_seed`](crate::Controls::marks_seed) moves.
    pub fn makes_marks(&self) -> bool {
        self.plan.needs(Given::Seed)
    }

    /// How far away, in pixels, an input can still change an output.
    pub fn radius(&self) -> usize {
        self.plan.radius()
    }

    /// The number of weights and biases. Without levels, that is also the multiply-adds per pixel.
    pub fn weight_count(&self) -> usize {
        self.plan.weight_count()
    }
}
