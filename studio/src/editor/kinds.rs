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
    matches!(node.kind(), "TextureSample" | "Triplanar")
}

/// Whether its text is the name of a subgraph that it calls.
pub(super) fn is_subgraph_call(node: &Node) -> bool {
    node.kind() == "Subgraph"
}

/// Whether it is a comment or a frame, whose text is all that it shows.
pub(super) fn is_note(node: &Node) -> bool {
    node.kind() == "Comment" || is_frame(node)
}

pub(super) fn is_frame(node: &Node) -> bool {
    node.kind() == "Frame"
}

pub(super) fn is_reroute(node: &Node) -> bool {
    node.kind() == "Reroute"
}

pub(super) fn is_parameter(node: &Node) -> bool {
    node.kind() == "Parameter"
}

/// The first of `stem`, `stem 2`, `stem 3` and so on that isn't taken. A number that `stem` ends with is dropped.
pub(super) fn unused_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = stem.rsplit_once(' ').filter(|(_, last)| last.parse::<u32>().is_ok()).map_or(stem, |(start, _)| start);
    let mut names = (1..).map(|number| if number == 1 { stem.into() } else { format!("{stem} {number}") });
    names.find(|name| !is_taken(name)).expect("the numbers are endless")
}
