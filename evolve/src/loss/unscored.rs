//! The parts of a graph that the loss can't see, such as a surface's roughness. Breeding must leave them alone.

use scumble_graph::{Graph, Node, NodeId};

use crate::edit::{Edit, Input, Output};

#[derive(Default)]
pub(crate) struct Unscored {
    /// The output's other inputs, with their wires.
    ends: Vec<(Input, Option<Output>)>,
    /// The nodes that only those read.
    nodes: Vec<Node>,
}

impl Unscored {
    /// The output's first so many inputs are `scored`.
    pub fn new(graph: &Graph, scored: usize) -> Self {
        let sockets = graph.sockets(graph.output().id());
        let behind = |ends: &[Input]| -> Vec<NodeId> {
            ends.iter().filter_map(|&end| graph.source(end)).flat_map(|from| graph.upstream(from.0)).collect()
        };
        let (seen, others) = (behind(&sockets[..scored]), behind(&sockets[scored..]));
        let nodes = graph.nodes().iter().filter(|node| others.contains(&node.id()) && !seen.contains(&node.id()));
        Self {
            ends: sockets[scored..].iter().map(|&end| (end, graph.source(end))).collect(),
            nodes: nodes.cloned().collect(),
        }
    }

    pub fn is_kept_in(&self, graph: &Graph) -> bool {
        self.ends.iter().all(|&(end, from)| graph.source(end) == from)
            && self.nodes.iter().all(|node| graph.node(node.id()) == Some(node))
    }
}
