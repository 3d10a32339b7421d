//! Mending a start with a few wrong wires, by trying every change of one wire, from the best wiring found first.
//!
//! Drifting would seldom make the one right change before it had made others.

use scumble_graph::Graph;

use super::Wiring;
use crate::{
    context::Context,
    edit::{Edit, Input},
};

/// The most changes that are tried on one wiring.
const CHANGES: usize = 1200;
const KEPT: usize = 16;

#[derive(Clone)]
pub(crate) struct Mending {
    /// The wirings whose changes are yet to be tried, the best last.
    open: Vec<Wiring>,
    /// The merits of those that have been.
    tried: Vec<f32>,
}

impl Mending {
    pub fn new(start: Graph) -> Self {
        Self { open: vec![Wiring { graph: start, merit: f32::MAX }], tried: Vec::new() }
    }

    /// Tries the changes of one wiring, and gives the best that is then open.
    pub fn step(&mut self, usual: &[Input], context: &mut Context) -> Option<Graph> {
        let Wiring { graph, merit } = self.open.pop()?;
        self.tried.push(merit);
        let outputs: Vec<_> =
            graph.nodes().iter().flat_map(|node| (0..node.outputs().len()).map(|at| (node.id(), at))).collect();
        let inputs = graph.nodes().iter().flat_map(|node| graph.sockets(node.id()));
        let mut changes: Vec<_> = inputs.flat_map(|to| outputs.iter().map(move |&from| (from, to))).collect();
        context.rng.shuffle(&mut changes);
        changes.sort_by_cached_key(|change| !usual.contains(&change.1));
        for (from, to) in changes.into_iter().filter(|change| graph.source(change.1) != Some(change.0)).take(CHANGES) {
            let mut changed = graph.clone();
            let Some(new) = changed.wire(from, to).and_then(|()| Wiring::new(changed, usual, context)) else {
                continue;
            };
            let mut known = self.open.iter().map(|it| &it.merit).chain(&self.tried);
            if known.all(|&merit| merit != new.merit) {
                self.open.insert(self.open.partition_point(|it| it.merit > new.merit), new);
                self.open.drain(..self.open.len().saturating_sub(KEPT));
            }
        }
        self.open.last().map(|best| best.graph.clone())
    }
}
