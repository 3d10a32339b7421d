//! A network's shape as styles and checkpoints store it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Cell, DepthCurve, Input, Layer, Movement, Network, NetworkError};
use crate::plan::{Activation, Source, Wave};

/// The newest version of the stored shape. Version 2 adds a layer's `sources`, 3 levels and waves, 4 cells, and
/// 5 the guide.
pub(crate) const NEWEST_VERSION: u64 = 5;

/// A network's shape in a file.
#[derive(Debug)]
pub struct NetworkFile {
    /// How depth is read, if it is.
    pub depth: Option<DepthCurve>,
    /// Set if it reads a guide.
    pub guide_channels: Option<usize>,
    /// Those that its layers read.
    pub waves: Vec<Wave>,
    /// From the first to the last.
    pub layers: Vec<LayerFile>,
    /// In place of layers.
    pub cells: Vec<Cell>,
}

/// A layer's shape in a file.
#[derive(Debug, Serialize, Deserialize)]
pub struct LayerFile {
    width: usize,
    dilation: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    movement: Option<Movement>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reads_context: bool,
    reads_input: bool,
    reads_position: bool,
    /// The names of the optional sources other than the position.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sources: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reads_waves: bool,
    activation: Activation,
}

impl NetworkFile {
    /// The shape of a network.
    pub fn new(network: &Network) -> Self {
        let layers = network.layers.iter().map(LayerFile::new).collect();
        let depth = network.input.depth;
        let guide_channels = Some(network.guide_channels()).filter(|&channels| channels > 0);
        Self { depth, guide_channels, waves: network.waves.clone(), layers, cells: network.cells.clone() }
    }

    /// The oldest format version that can say this shape. A file is written with it, so that older releases read all
    /// that they can run and refuse the rest.
    pub fn version(&self) -> u64 {
        if self.guide_channels.is_some() {
            5
        } else if !self.cells.is_empty() {
            4
        } else {
            self.layers.iter().map(LayerFile::version).max().unwrap_or(1)
        }
    }

    /// The network, if the shape is within the limits.
    pub fn network(&self) -> Result<Network, NetworkError> {
        let input = Input { depth: self.depth, guide_channels: self.guide_channels.unwrap_or(0) };
        if !self.cells.is_empty() {
            let has_only_cells = self.layers.is_empty() && input == Input::default() && self.waves.is_empty();
            return if has_only_cells { Network::of_cells(self.cells.clone()) } else { Err(NetworkError::Mixed) };
        }
        let layers = self.layers.iter().map(LayerFile::layer).collect::<Result<_, _>>()?;
        Network::new(layers, input, self.waves.clone())
    }
}

impl LayerFile {
    fn new(layer: &Layer) -> Self {
        let others = layer.sources.iter().filter(|&&source| source != Source::Position);
        Self {
            width: layer.width,
            dilation: layer.dilation,
            movement: layer.movement,
            reads_context: layer.reads_context,
            reads_input: layer.reads_input,
            reads_position: layer.sources.contains(&Source::Position),
            sources: others.map(|source| source.name().to_owned()).collect(),
            reads_waves: layer.reads_waves,
            activation: layer.activation,
        }
    }

    fn version(&self) -> u64 {
        if self.movement.is_some() || self.reads_waves {
            3
        } else if self.sources.is_empty() {
            1
        } else {
            2
        }
    }

    fn layer(&self) -> Result<Layer, NetworkError> {
        let mut sources = BTreeSet::new();
        if self.reads_position {
            sources.insert(Source::Position);
        }
        for name in &self.sources {
            sources.insert(Source::named(name).ok_or_else(|| NetworkError::UnknownSource(name.clone()))?);
        }
        Ok(Layer {
            width: self.width,
            dilation: self.dilation,
            movement: self.movement,
            reads_context: self.reads_context,
            reads_input: self.reads_input,
            sources,
            reads_waves: self.reads_waves,
            activation: self.activation,
        })
    }
}
