//! A network's shape as styles and checkpoints store it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{DepthCurve, Layer, Network, NetworkError};
use crate::plan::{Activation, Source};

/// The newest version of the stored shape. Version 2 adds a layer's `sources`.
pub(crate) const NEWEST_VERSION: u64 = 2;

/// A network's shape in a file.
#[derive(Debug)]
pub struct NetworkFile {
    /// How depth is read, if it is.
    pub depth: Option<DepthCurve>,
    /// From the first to the last.
    pub layers: Vec<LayerFile>,
}

/// A layer's shape in a file.
#[derive(Debug, Serialize, Deserialize)]
pub struct LayerFile {
    width: usize,
    dilation: usize,
    reads_input: bool,
    reads_position: bool,
    /// The names of the optional sources other than the position.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sources: Vec<String>,
    activation: Activation,
}

impl NetworkFile {
    /// The shape of a network.
    pub fn new(network: &Network) -> Self {
        Self { depth: network.depth, layers: network.layers.iter().map(LayerFile::new).collect() }
    }

    /// The oldest format version that can say this shape. A file is written with it, so that older releases read all
    /// that they can run and refuse the rest.
    pub fn version(&self) -> u64 {
        if self.layers.iter().all(|layer| layer.sources.is_empty()) { 1 } else { 2 }
    }

    /// The network, if the shape is within the limits.
    pub fn network(&self) -> Result<Network, NetworkError> {
        let layers = self.layers.iter().map(LayerFile::layer).collect::<Result<_, _>>()?;
        Network::new(layers, self.depth)
    }
}

impl LayerFile {
    fn new(layer: &Layer) -> Self {
        let others = layer.sources.iter().filter(|&&source| source != Source::Position);
        Self {
            width: layer.width,
            dilation: layer.dilation,
            reads_input: layer.reads_input,
            reads_position: layer.sources.contains(&Source::Position),
            sources: others.map(|source| source.name().to_owned()).collect(),
            activation: layer.activation,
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
            reads_input: self.reads_input,
            sources,
            activation: self.activation,
        })
    }
}
