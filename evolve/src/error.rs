//! Why a run can't begin, or go on.

use scumble_graph::Problem;
use scumble_runtime::offscreen::GpuError;

use crate::Settings;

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
    #[error("every pixel of the picture is transparent, so there is nothing to draw; save it without alpha")]
    Invisible,
}
