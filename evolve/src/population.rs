//! Selection: islands that seldom mix, and the Pareto front of error against size over all of them.
//!
//! Throughout, a `parsimony` is what one node costs, as a share of the error.

use std::sync::Arc;

use scumble_graph::Graph;

use crate::context::Context;

/// Below this error, at 50 dB, a better match is not worth more nodes.
pub(crate) const INVISIBLE_ERROR: f32 = 1e-5;

pub(crate) struct Individual {
    pub graph: Graph,
    pub error: f32,
    /// Whether it has been tuned on every pixel.
    pub is_fully_tuned: bool,
}

impl Individual {
    pub fn size(&self) -> usize {
        self.graph.nodes().len()
    }

    /// Error and size in one figure. Lower is fitter.
    fn cost(&self, parsimony: f32) -> f32 {
        (self.error + INVISIBLE_ERROR).ln() + parsimony * self.size() as f32
    }

    fn dominates(&self, other: &Self) -> bool {
        self.error <= other.error && self.size() <= other.size()
    }
}

fn fittest<'a>(individuals: impl IntoIterator<Item = &'a Arc<Individual>>, parsimony: f32) -> &'a Arc<Individual> {
    let fittest = individuals.into_iter().min_by(|a, b| a.cost(parsimony).total_cmp(&b.cost(parsimony)));
    fittest.expect("no population is empty")
}

/// The individuals that nothing as small betters.
#[derive(Clone, Default)]
pub(crate) struct ParetoFront {
    /// Smallest first.
    members: Vec<Arc<Individual>>,
}

impl ParetoFront {
    /// In the graph that is saved, each node must gain 0.03 dB.
    const PARSIMONY: f32 = 0.007;

    pub fn offer(&mut self, new: &Arc<Individual>) {
        if self.members.iter().any(|old| old.dominates(new)) {
            return;
        }
        self.members.retain(|old| !new.dominates(old));
        let position = self.members.partition_point(|old| old.size() < new.size());
        self.members.insert(position, new.clone());
    }

    pub fn best(&self) -> &Arc<Individual> {
        fittest(&self.members, Self::PARSIMONY)
    }

    /// Makes an individual the best, by dropping all but those that are smaller and less fit.
    pub fn crown(&mut self, new: &Arc<Individual>) {
        self.members.retain(|old| old.size() < new.size() && old.cost(Self::PARSIMONY) > new.cost(Self::PARSIMONY));
        self.members.push(new.clone());
    }

    /// The best, after some smaller ones that are well spread in error: at most `count` in all.
    pub fn representatives(&self, count: usize) -> Vec<&Arc<Individual>> {
        let best_size = self.best().size();
        let mut kept: Vec<_> = self.members.iter().filter(|member| member.size() <= best_size).collect();
        while kept.len() > count {
            let gap_without = |index: usize| kept[index.saturating_sub(1)].error / kept[index + 1].error;
            let most_crowded = (0..kept.len() - 1).min_by(|&a, &b| gap_without(a).total_cmp(&gap_without(b)));
            kept.remove(most_crowded.expect("there are several"));
        }
        kept
    }
}

pub(crate) struct Island {
    members: Vec<Arc<Individual>>,
    /// Its elite's cost when that last fell by much.
    record: f32,
    /// Generations since then.
    stagnation: usize,
    /// Generations since it was founded.
    age: usize,
}

impl Island {
    /// In choosing the elite.
    const PARSIMONY: f32 = 0.04;
    /// An individual survives by being nearly the fittest at any one of these.
    const SURVIVAL_PARSIMONIES: [f32; 6] = [0.005, 0.015, 0.04, 0.08, 0.15, 0.3];

    pub fn new(founder: Arc<Individual>) -> Self {
        Self { record: founder.cost(Self::PARSIMONY), members: vec![founder], stagnation: 0, age: 0 }
    }

    pub fn elite(&self) -> &Arc<Individual> {
        fittest(&self.members, Self::PARSIMONY)
    }

    pub fn record(&self) -> f32 {
        self.record
    }

    /// The size and the parsimony are random, so that parents come from all along the front.
    pub fn tournament(&self, context: &mut Context) -> &Arc<Individual> {
        let parsimony = context.log_uniform(0.01, 0.2);
        let size = context.rng.usize(1..=self.members.len());
        let entrants = (0..size).map(|_| &self.members[context.rng.usize(..self.members.len())]);
        fittest(entrants, parsimony)
    }

    /// The error that a graph of this size must get under to be of interest.
    pub fn error_to_beat(&self, size: usize) -> f32 {
        let rivals = self.members.iter().filter(|member| member.size() <= size);
        rivals.map(|member| member.error).fold(1.0e3, f32::min)
    }

    /// Crowding: a newcomer competes with a member that it is like, if there is one. It wins even if it is only as
    /// good, so that lines drift.
    pub fn admit(&mut self, new: Arc<Individual>, capacity: usize) {
        let is_alike = |old: &Individual| old.size() == new.size() && (old.error / new.error).ln().abs() < 0.05;
        if let Some(old) = self.members.iter_mut().find(|old| is_alike(old)) {
            if new.error <= 1.001 * old.error {
                *old = new;
            }
            return;
        }
        self.members.push(new);
        if self.members.len() > capacity {
            self.members.remove(self.least_fit());
        }
    }

    /// The index of the member that is the farthest from being the fittest at any parsimony.
    fn least_fit(&self) -> usize {
        let mut lags = vec![f32::MAX; self.members.len()];
        for parsimony in Self::SURVIVAL_PARSIMONIES {
            let lowest_cost = fittest(&self.members, parsimony).cost(parsimony);
            for (lag, member) in lags.iter_mut().zip(&self.members) {
                *lag = lag.min(member.cost(parsimony) - lowest_cost);
            }
        }
        (0..lags.len()).max_by(|&a, &b| lags[a].total_cmp(&lags[b])).expect("no population is empty")
    }

    pub fn end_generation(&mut self) {
        self.age += 1;
        self.stagnation += 1;
        let cost = self.elite().cost(Self::PARSIMONY);
        if cost < self.record - 0.05 {
            self.record = cost;
            self.stagnation = 0;
        }
    }

    /// Whether it has gone too many generations without gain. An old island is given longer.
    pub fn is_stagnant(&self, patience: usize) -> bool {
        self.stagnation > patience + self.age / 4
    }
}
