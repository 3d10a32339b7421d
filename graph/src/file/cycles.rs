//! Finding the cycles among a file's wires, by Tarjan's algorithm for strongly connected components.

use std::slice;

use super::schema;
use crate::{Problem, fault::Fault, graph::NodeIndices};

/// Values of [`Search::low_links`], for a node that has not been met and for one whose component is complete.
const UNSEEN: usize = 0;
const DONE: usize = usize::MAX;

/// A problem for each group of nodes that all reach each other.
pub(super) fn find_cycles(nodes: &[schema::Node], indices: &NodeIndices) -> Vec<Problem> {
    let low_links = vec![UNSEEN; nodes.len()];
    let mut search = Search { nodes, indices, low_links, open: Vec::new(), path: Vec::new(), problems: Vec::new() };
    for start in 0..nodes.len() {
        if search.low_links[start] == UNSEEN {
            search.explore(start);
        }
    }
    search.problems
}

struct Search<'a> {
    nodes: &'a [schema::Node],
    indices: &'a NodeIndices,
    /// For each node, the lowest position in `open` that it is known to reach, counted from 1.
    low_links: Vec<usize>,
    /// The nodes that have been met, and whose components are not complete.
    open: Vec<usize>,
    /// It stands in for recursion, since chains can be long.
    path: Vec<Visit<'a>>,
    problems: Vec<Problem>,
}

struct Visit<'a> {
    node: usize,
    /// How many nodes were open before it.
    open_before: usize,
    inputs_left: slice::Iter<'a, schema::Input>,
}

impl Search<'_> {
    fn explore(&mut self, start: usize) {
        self.enter(start);
        while let Some(visit) = self.path.last_mut() {
            let node = visit.node;
            match visit.inputs_left.find_map(|input| self.indices.get(input.from?)) {
                Some(source) if self.low_links[source] == UNSEEN => self.enter(source),
                Some(source) => self.reaches(node, source),
                None => self.leave(),
            }
        }
    }

    fn enter(&mut self, node: usize) {
        self.path.push(Visit { node, open_before: self.open.len(), inputs_left: self.nodes[node].inputs.iter() });
        self.open.push(node);
        self.low_links[node] = self.open.len();
    }

    fn reaches(&mut self, reader: usize, source: usize) {
        self.low_links[reader] = self.low_links[reader].min(self.low_links[source]);
    }

    fn leave(&mut self) {
        let Visit { node, open_before, .. } = self.path.pop().expect("a node is being visited");
        let reaches_an_earlier_node = self.low_links[node] <= open_before;
        if reaches_an_earlier_node {
            let reader = self.path.last().expect("that node is on the path").node;
            self.reaches(reader, node);
        } else {
            self.problems.extend(self.describe(&self.open[open_before..]));
            for closed in self.open.drain(open_before..) {
                self.low_links[closed] = DONE;
            }
        }
    }

    /// It is `None` for a lone node that is not wired to itself.
    fn describe(&self, component: &[usize]) -> Option<Problem> {
        let first = &self.nodes[component[0]];
        let socket_wired_to = |source: usize| {
            let input =
                first.inputs.iter().find(|input| input.from.and_then(|id| self.indices.get(id)) == Some(source));
            input.map(|input| &input.socket)
        };
        if let [only] = *component {
            return Some(Problem::on_socket(first.id, socket_wired_to(only)?, Fault::WiredToItself));
        }
        let ids = component.iter().map(|&index| self.nodes[index].id).collect();
        let socket = socket_wired_to(component[1]).cloned();
        Some(Problem { socket, ..Problem::on_node(first.id, Fault::Cycle(ids)) })
    }
}
