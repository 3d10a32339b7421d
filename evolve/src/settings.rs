//! What to breed, and for how long.

use scumble_graph::Graph;
use scumble_runtime::offscreen::Gpu;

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
    /// Has no effect. Nearly all of a search is tuning, which a GPU doesn't speed up, so all of it runs on the CPU.
    pub gpu: Option<Gpu>,
    /// Whether a child may take parts of a second parent. The default is true; without, there is only mutation.
    pub crossover: bool,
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
            crossover: true,
        }
    }
}
