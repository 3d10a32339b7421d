//! Laying nodes out for an editor.

use super::{Graph, Node};
use crate::language::TextRole;

/// From one column to the next.
const COLUMN_SPACING: f64 = 250.0;
/// Between the nodes of one column.
const GAP: f64 = 24.0;
/// A later input pulls its source this much lower, so that the sources of one node keep their order.
const INPUT_BIAS: f64 = 0.01;

/// About what an editor needs, with a thumbnail.
fn height(node: &Node) -> f64 {
    let plot = if node.has_text_role(TextRole::Curve) { 110.0 } else { 0.0 };
    130.0 + plot + 24.0 * (node.inputs().len() + node.outputs().len()) as f64
}

/// The heights of the inputs that read a node.
#[derive(Clone, Copy, Default)]
struct Readers {
    sum: f64,
    count: u32,
}

impl Readers {
    /// Where the node would best be.
    fn mean(self) -> f64 {
        self.sum / f64::from(self.count.max(1))
    }
}

impl Graph {
    /// Places the nodes in columns, so that every wire runs to the right and each node lies near those that read it.
    /// Comments and frames stay where they are.
    pub fn arrange(&mut self) {
        let mut readers = vec![Readers::default(); self.nodes.len()];
        for (number, mut column) in self.columns().into_iter().enumerate() {
            column.sort_by(|&a, &b| readers[a].mean().total_cmp(&readers[b].mean()).then(a.cmp(&b)));
            // Negating would put the first column at -0.
            let x = 0.0 - COLUMN_SPACING * number as f64;
            let tops = self.stack_column(&column, &readers);
            for (&index, top) in column.iter().zip(tops) {
                self.nodes[index].position = [x, top];
                for (input, source) in self.sources(index) {
                    let readers = &mut readers[source];
                    readers.sum = readers.sum + top + INPUT_BIAS * input as f64;
                    readers.count += 1;
                }
            }
        }
    }

    /// The nodes' indices, in columns from the right. Each node is just left of the leftmost that reads it.
    fn columns(&self) -> Vec<Vec<usize>> {
        let mut column_of = vec![0; self.nodes.len()];
        let mut columns: Vec<Vec<usize>> = Vec::new();
        let order = self.dependency_order(self.nodes.iter().map(Node::id));
        for index in order.into_iter().rev() {
            if self.nodes[index].has_text_role(TextRole::Note) {
                continue;
            }
            let column = column_of[index];
            if column == columns.len() {
                columns.push(Vec::new());
            }
            columns[column].push(index);
            for (_, source) in self.sources(index) {
                column_of[source] = column_of[source].max(column + 1);
            }
        }
        columns
    }

    /// The top of each node of a sorted column. Each is pushed down until it is clear of the one above, and then all
    /// are lifted by the mean push.
    fn stack_column(&self, column: &[usize], readers: &[Readers]) -> Vec<f64> {
        let mut tops = Vec::with_capacity(column.len());
        let mut first_free = f64::MIN;
        let mut total_push = 0.0;
        for &index in column {
            let wanted = readers[index].mean();
            let top = wanted.max(first_free);
            first_free = top + height(&self.nodes[index]) + GAP;
            total_push = total_push + top - wanted;
            tops.push(top);
        }
        let lift = total_push / column.len() as f64;
        tops.into_iter().map(|top| (top - lift).round()).collect()
    }

    /// For each wire into the node at this index: its input, and the index of the node that it comes from.
    fn sources(&self, index: usize) -> impl Iterator<Item = (usize, usize)> {
        let inputs = self.nodes[index].inputs.iter().enumerate();
        inputs.filter_map(|(number, input)| Some((number, self.index_of(input.wire?.node))))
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
                for other in graph.nodes().iter().filter(|other| other.id != node.id) {
                    let [other_x, other_y] = other.position();
                    if other_x == x && other_y >= y {
                        assert!(other_y >= y + height(node), "{graph:?}");
                    }
                }
            }
        }
    }
}
