//! The parts of a graph that the loss can't see, such as a surface's roughness. Breeding must leave them alone.

use scumble_graph::{Graph, Node};

use crate::edit::{Edit, Input, Output};

#[derive(Default)]
pub(crate) struct Unscored {
    /// The output node's other inputs, each with what is wired to it.
    inputs: Vec<(Input, Option<Output>)>,
    /// The nodes that only those read.
    nodes: Vec<Node>,
}

impl Unscored {
    /// The output node's first so many inputs are scored.
    pub fn new(graph: &Graph, scored_inputs: usize) -> Self {
        let inputs = graph.inputs_of(graph.output().id());
        let (scored, unscored) = inputs.split_at(scored_inputs);
        let behind_scored = graph.nodes_behind(scored);
        let behind_unscored = graph.nodes_behind(unscored);
        let is_unseen = |node: &&Node| behind_unscored.contains(&node.id()) && !behind_scored.contains(&node.id());
        Self {
            inputs: unscored.iter().map(|&input| (input, graph.source(input))).collect(),
            nodes: graph.nodes().iter().filter(is_unseen).cloned().collect(),
        }
    }

    pub fn is_kept_in(&self, graph: &Graph) -> bool {
        self.inputs.iter().all(|&(input, source)| graph.source(input) == source)
            && self.nodes.iter().all(|node| graph.node(node.id()) == Some(node))
    }
}
