//! What several parts of the studio ask about a node's kind.

use std::{collections::HashMap, sync::LazyLock};

use scumble_graph::{Node, NodeKind};

/// Every frame asks several times for each node.
static KINDS_BY_NAME: LazyLock<HashMap<&str, NodeKind>> =
    LazyLock::new(|| NodeKind::all().map(|kind| (kind.name(), kind)).collect());

pub(super) fn kind_of(node: &Node) -> NodeKind {
    KINDS_BY_NAME[node.kind()]
}

/// Whether its text is the path of a picture.
pub(super) fn is_texture_sample(node: &Node) -> bool {
    node.kind() == "TextureSample"
}

/// Whether its text is the name of a subgraph that it calls.
pub(super) fn is_subgraph_call(node: &Node) -> bool {
    node.kind() == "Subgraph"
}
