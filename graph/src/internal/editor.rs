//! What lets an editor draw less, and on several threads.

use scumble_model::Frame;

use crate::{Graph, Interpreter, Node, interpret::Drawing, language::TextRole};

impl Graph {
    /// Whether one of its nodes may read the time. In doubt it says yes.
    #[doc(hidden)]
    pub fn may_move(&self, node: &Node) -> bool {
        if node.has_text_role(TextRole::SubgraphName) { subgraphs_mention_time(self) } else { mentions_time(node) }
    }
}

fn mentions_time(node: &Node) -> bool {
    if node.has_text_role(TextRole::Expression) {
        node.text().to_lowercase().contains("time")
    } else {
        node.kind() == "Time"
    }
}

fn subgraphs_mention_time(graph: &Graph) -> bool {
    let mut inner_graphs = graph.subgraphs.iter().map(|subgraph| &*subgraph.graph);
    inner_graphs.any(|inner| inner.nodes.iter().any(mentions_time) || subgraphs_mention_time(inner))
}

impl Interpreter {
    /// Fills `pixels` with some rows of the picture that [`Interpreter::draw`] gives, from an even one on.
    #[doc(hidden)]
    pub fn draw_band(&self, size: [usize; 2], top: usize, time: f32, textures: &[&Frame], pixels: &mut [[u8; 4]]) {
        self.fill_rows(Drawing { size, time, pictures: textures }, top, pixels);
    }
}
