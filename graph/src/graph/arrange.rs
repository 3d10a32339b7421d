//! Laying nodes out for an editor.

use super::{Graph, Node};

/// From one column to the next, and between the nodes of one.
const COLUMN: f64 = 250.0;
const GAP: f64 = 24.0;

/// About what an editor needs, with a thumbnail.
fn height(node: &Node) -> f64 {
    130.0 + 24.0 * (node.inputs().len() + node.outputs().len()) as f64
}

impl Graph {
    /// Places the nodes in columns, so that every wire runs to the right and each node lies near those that read it.
    pub fn arrange(&mut self) {
        let order = self.ordered(self.nodes.iter().map(|node| node.id));
        // For each node: its column from the right, and the sum and count of the heights of the sockets that read it.
        let mut wants = vec![(0, 0.0, 0.0); self.nodes.len()];
        let sources = |graph: &Self, place: usize| -> Vec<_> {
            let wires = graph.nodes[place].inputs.iter().enumerate();
            wires.filter_map(|(index, input)| Some((index, graph.place(input.wire?.node)))).collect()
        };
        let mut columns: Vec<Vec<usize>> = Vec::new();
        for &place in order.iter().rev() {
            let column = wants[place].0;
            columns.resize(columns.len().max(column + 1), Vec::new());
            columns[column].push(place);
            sources(self, place).into_iter().for_each(|(_, from)| wants[from].0 = wants[from].0.max(column + 1));
        }
        for (column, places) in columns.iter_mut().enumerate() {
            let wanted = |place: usize| wants[place].1 / f64::max(wants[place].2, 1.0);
            places.sort_by(|&a, &b| wanted(a).total_cmp(&wanted(b)).then(a.cmp(&b)));
            let (mut free, mut pushed) = (f64::MIN, 0.0);
            for &place in &*places {
                let top = wanted(place).max(free);
                (free, pushed) = (top + height(&self.nodes[place]) + GAP, pushed + top - wanted(place));
                self.nodes[place].position = [0.0 - COLUMN * column as f64, top];
            }
            for &place in &*places {
                let top = &mut self.nodes[place].position[1];
                *top = (*top - pushed / places.len() as f64).round();
                let top = *top;
                for (input, from) in sources(self, place) {
                    (wants[from].1, wants[from].2) = (wants[from].1 + top + 0.01 * input as f64, wants[from].2 + 1.0);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wires_run_to_the_right_and_no_nodes_overlap() {
        for mut graph in (0..40).map(crate::testing::random) {
            graph.arrange();
            for node in graph.nodes() {
                let [x, y] = node.position();
                for (from, _) in node.inputs().filter_map(|input| node.source(input)) {
                    assert!(graph.node(from).unwrap().position()[0] < x, "{graph:?}");
                }
                let below =
                    graph.nodes().iter().filter(|it| it.id != node.id && it.position[0] == x && it.position[1] >= y);
                below.for_each(|other| assert!(other.position[1] >= y + height(node), "{graph:?}"));
            }
        }
    }
}
