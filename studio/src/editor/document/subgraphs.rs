//! Going into a subgraph and out again. An edit in there goes straight into the whole, which has the one history.

use std::sync::Arc;

use scumble_graph::{Graph, NodeId, Problem};

use super::Document;
use crate::editor::kinds::is_subgraph_call;

impl Document {
    /// The names of the subgraphs that have been opened, from the outermost.
    pub fn opened(&self) -> &[String] {
        &self.opened
    }

    pub fn open_subgraph(&mut self, name: &str) {
        self.opened.push(name.into());
        self.set_graph(self.whole.clone());
    }

    /// Leaves all but so many.
    pub fn close_subgraphs(&mut self, depth: usize) {
        self.opened.truncate(depth);
        self.set_graph(self.whole.clone());
    }

    /// After an undo, a subgraph may be gone.
    pub(super) fn open_as_far_as_possible(&mut self) -> Arc<Graph> {
        let mut graph = self.whole.clone();
        for depth in 0..self.opened.len() {
            let Some(inner) = graph.open_subgraph(&self.opened[depth]) else {
                self.opened.truncate(depth);
                break;
            };
            graph = Arc::new(inner);
        }
        graph
    }
}

/// The graph with `edited` in place of the subgraph that `path` leads to.
pub(super) fn put_back(graph: &Graph, path: &[String], edited: Graph) -> Result<Graph, Problem> {
    let Some((name, rest)) = path.split_first() else { return Ok(edited) };
    let inner = graph.open_subgraph(name).expect("it is open");
    let mut outer = graph.clone();
    outer.replace_subgraph(name, &put_back(&inner, rest, edited)?)?;
    Ok(outer)
}

/// A graph and a node of it that show what a node of a subgraph gives, where that subgraph is first used.
pub(in crate::editor) fn probe(graph: &Graph, path: &[String], node: NodeId) -> Option<(Graph, NodeId)> {
    let Some((name, rest)) = path.split_first() else { return Some((graph.clone(), node)) };
    let caller = graph.nodes().iter().find(|other| is_subgraph_call(other) && other.text() == name)?.id();
    let (mut inner, node) = probe(&graph.open_subgraph(name)?, rest, node)?;
    inner.connect(node, "", inner.output().id(), "A").ok()?;
    let mut outer = graph.clone();
    outer.replace_subgraph(name, &inner).ok()?;
    Some((outer, caller))
}
