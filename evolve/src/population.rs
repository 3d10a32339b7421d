//! Who lives on: islands that seldom mix, and the front of error against size over all of them.

use std::sync::Arc;

use scumble_graph::Graph;

use crate::context::Context;

/// Below this error, at 50 dB, a better match is not worth more nodes.
const INVISIBLE: f32 = 1e-5;

pub(crate) struct Individual {
    pub graph: Graph,
    pub error: f32,
    /// Whether it has been tuned on every pixel.
    pub is_polished: bool,
}

impl Individual {
    pub fn size(&self) -> usize {
        self.graph.nodes().len()
    }

    /// With each node costing as much as this share of the error.
    pub fn cost(&self, toll: f32) -> f32 {
        (self.error + INVISIBLE).ln() + toll * self.size() as f32
    }

    fn dominates(&self, other: &Self) -> bool {
        self.error <= other.error && self.size() <= other.size()
    }
}

/// Those that nothing as small betters, smallest first.
#[derive(Default)]
pub(crate) struct Front(pub Vec<Arc<Individual>>);

impl Front {
    pub fn offer(&mut self, new: &Arc<Individual>) {
        if !self.0.iter().any(|old| old.dominates(new)) {
            self.0.retain(|old| !new.dominates(old));
            self.0.insert(self.0.partition_point(|old| old.size() < new.size()), new.clone());
        }
    }

    /// The one to save: a node must gain 0.03 dB.
    pub fn best(&self) -> &Arc<Individual> {
        cheapest(self.0.iter(), 0.007)
    }
}

fn cheapest<'a>(all: impl Iterator<Item = &'a Arc<Individual>>, toll: f32) -> &'a Arc<Individual> {
    all.min_by(|a, b| a.cost(toll).total_cmp(&b.cost(toll))).expect("no population is empty")
}

pub(crate) struct Island {
    members: Vec<Arc<Individual>>,
    /// The lowest cost that it has had, the generations since that last fell by much, and all its generations.
    record: f32,
    stale: usize,
    age: usize,
}

impl Island {
    /// What a node costs in judging an island.
    const TOLL: f32 = 0.04;

    pub fn new(founder: Arc<Individual>) -> Self {
        Self { record: founder.cost(Self::TOLL), members: vec![founder], stale: 0, age: 0 }
    }

    pub fn leader(&self) -> &Arc<Individual> {
        cheapest(self.members.iter(), Self::TOLL)
    }

    pub fn record(&self) -> f32 {
        self.record
    }

    /// A tournament, at a random price for nodes, so that parents come from all along the front.
    pub fn choose(&self, context: &mut Context) -> &Arc<Individual> {
        let (toll, entrants) = (context.magnitude(0.01, 0.2), context.rng.usize(1..=self.members.len()));
        cheapest((0..entrants).map(|_| &self.members[context.rng.usize(..self.members.len())]), toll)
    }

    /// The error that a graph of this size needs to be of interest.
    pub fn bar(&self, size: usize) -> f32 {
        let rivals = self.members.iter().filter(|member| member.size() <= size);
        rivals.map(|member| member.error).fold(1.0e3, f32::min)
    }

    /// A newcomer takes the place of one that it is like, even if it is only as good, so that lines drift.
    pub fn admit(&mut self, new: Arc<Individual>, room: usize) {
        let is_like =
            |old: &&mut Arc<Individual>| old.size() == new.size() && (old.error / new.error).ln().abs() < 0.05;
        if let Some(old) = self.members.iter_mut().find(is_like) {
            if new.error <= 1.001 * old.error {
                *old = new;
            }
            return;
        }
        self.members.push(new);
        if self.members.len() > room {
            // The one to go is the farthest from being the cheapest at any price.
            let tolls = [0.005, 0.015, 0.04, 0.08, 0.15, 0.3];
            let least = tolls.map(|toll| cheapest(self.members.iter(), toll).cost(toll));
            let lag = |it: &Individual| {
                tolls.iter().zip(least).map(|(&toll, least)| it.cost(toll) - least).fold(f32::MAX, f32::min)
            };
            let lags = self.members.iter().map(|member| lag(member)).enumerate();
            self.members.remove(lags.max_by(|a, b| a.1.total_cmp(&b.1)).expect("it is over full").0);
        }
    }

    /// Ends a generation, and says whether the island has gone so long without gain that it should start again.
    pub fn is_spent(&mut self, patience: usize) -> bool {
        let cost = self.leader().cost(Self::TOLL);
        (self.age, self.stale) = (self.age + 1, self.stale + 1);
        if cost < self.record - 0.05 {
            (self.record, self.stale) = (cost, 0);
        }
        self.stale > patience + self.age / 4
    }
}
