//! Repairing a start that has a few wrong wires, by a best-first search over changes of one wire.
//!
//! Annealing would seldom make the one right change before it had made others.

use scumble_graph::Graph;

use super::Wiring;
use crate::{
    context::Context,
    edit::{Edit, Input, Wire},
};

/// The most changes that are tried on one wiring.
const MOST_CHANGES: usize = 1200;
/// The most wirings that wait to be expanded.
const MOST_OPEN: usize = 16;

#[derive(Clone)]
pub(crate) struct WireRepair {
    /// The wirings whose changes are yet to be tried, the best last.
    open: Vec<Wiring>,
    /// The costs of those that have been. Two wirings of one cost are taken to be the same.
    closed_costs: Vec<f32>,
}

impl WireRepair {
    pub fn new(start: Graph) -> Self {
        Self { open: vec![Wiring { graph: start, cost: f32::MAX }], closed_costs: Vec::new() }
    }

    /// Tries the changes of the best open wiring, and gives the best that is open then.
    pub fn expand_best(&mut self, usual_inputs: &[Input], context: &mut Context) -> Option<Graph> {
        let best = self.open.pop()?;
        self.closed_costs.push(best.cost);
        for wire in new_wires(&best.graph, usual_inputs, context) {
            let mut graph = best.graph.clone();
            if graph.wire(wire.from, wire.to).is_some()
                && let Some(wiring) = Wiring::new(graph, usual_inputs, context)
            {
                self.offer(wiring);
            }
        }
        self.open.last().map(|best| best.graph.clone())
    }

    fn offer(&mut self, new: Wiring) {
        if self.closed_costs.contains(&new.cost) || self.open.iter().any(|open| open.cost == new.cost) {
            return;
        }
        let position = self.open.partition_point(|open| open.cost > new.cost);
        self.open.insert(position, new);
        if self.open.len() > MOST_OPEN {
            self.open.remove(0);
        }
    }
}

/// Wires that the graph doesn't have, in a random order, but with those to the usual inputs first.
fn new_wires(graph: &Graph, usual_inputs: &[Input], context: &mut Context) -> Vec<Wire> {
    let outputs = graph.all_outputs();
    let mut wires = Vec::new();
    for to in graph.all_inputs() {
        wires.extend(outputs.iter().map(|&from| Wire { from, to }));
    }
    context.rng.shuffle(&mut wires);
    wires.sort_by_cached_key(|wire| !usual_inputs.contains(&wire.to));
    wires.into_iter().filter(|wire| graph.source(wire.to) != Some(wire.from)).take(MOST_CHANGES).collect()
}
