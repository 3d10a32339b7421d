//! What to breed, and for how long.

use scumble_graph::{Graph, Problem};
use scumble_runtime::offscreen::{Gpu, GpuError};

/// What may change. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// The numbers of a given graph.
    Values,
    /// Its wires too.
    Wires,
    /// The nodes too, from a given graph or from nothing.
    #[default]
    Nodes,
}

/// What to make small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// The squared difference of each pixel.
    #[default]
    Pixel,
    /// The difference in statistics: colours, and edges, ridges and spots of each size and direction.
    Texture,
}

/// Choices about breeding. It ends at the first limit that it reaches, or soon after the picture is matched exactly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What may change.
    pub phase: Phase,
    /// What to make small.
    pub loss: Loss,
    /// The graph to start from. Only [`Phase::Nodes`] can do without.
    pub start: Option<Graph>,
    /// A limit in time. The default is 60.
    pub seconds: Option<f64>,
    /// A limit in drawings of a graph, on however many pixels. Without one in time, the result is repeatable.
    pub evaluations: Option<u64>,
    /// A score that is enough.
    pub goal: Option<f32>,
    /// The most nodes, with the output, unless the start has more. The default is 60.
    pub max_nodes: usize,
    /// Seeds every random choice.
    pub seed: u64,
    /// With the pixel loss, scores each generation there in one dispatch. Tuning stays on the CPU.
    pub gpu: Option<Gpu>,
    #[doc(hidden)]
    pub crosses: bool,
}

impl Settings {
    /// The most that `max_nodes` can be, and the most in a start.
    pub const NODE_LIMIT: usize = 250;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            phase: Phase::default(),
            loss: Loss::default(),
            start: None,
            seconds: Some(60.0),
            evaluations: None,
            goal: None,
            max_nodes: 60,
            seed: 0,
            gpu: None,
            crosses: true,
        }
    }
}

/// Why a graph can't be bred.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum EvolveError {
    #[error("Phase::Values and Phase::Wires change a given graph; give one to start from, or use Phase::Nodes")]
    NoStart,
    #[error("only unlit and surface graphs can be evolved; end the graph with an UnlitOutput")]
    Purpose,
    #[error("{0} nodes are more than the {limit} that can be evolved; use a smaller graph", limit = Settings::NODE_LIMIT)]
    TooLarge(usize),
    #[error(
        "the graph reads a texture or a slope (TextureSample, Bump or NormalMap), which can't be evolved; remove that node"
    )]
    Outside,
    #[error("the texture loss needs a picture of 16 pixels a side at least, and this is {w}x{h}", w = .0[0], h = .0[1])]
    TooSmall([usize; 2]),
    #[error(transparent)]
    Graph(#[from] Problem),
    #[error(transparent)]
    Gpu(#[from] GpuError),
}
