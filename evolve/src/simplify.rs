//! Making a bred graph fit to edit: without what has no effect, with short numbers, and laid out.

use scumble_graph::Graph;

use crate::{
    Phase, Settings,
    edit::{Edit, Input},
    genome::{Genome, input_of},
    loss::{ROUNDING_ERROR, Target, decibels},
    population::Individual,
    repaint::{Palette, repaint},
    variation::{bypassed, with_mean_at},
};

/// How much more error real colours may cost: 1.5 dB.
const PRICE_OF_COLOURS: f32 = 1.41;

/// The most error that a graph with real colours may have, to stand in for one with this error.
pub(crate) fn error_for_real_colours(error: f32, settings: &Settings) -> f32 {
    let at_goal = reached_goal(error, settings).map_or(f32::MAX, |goal| 0.99 * 10_f32.powf(-goal / 10.0));
    (PRICE_OF_COLOURS * error.max(ROUNDING_ERROR)).min(at_goal)
}

/// It costs about 0.05 dB, and what real colours do. What the phase holds fixed stays as it was at the `start`, its layout
/// included.
pub(crate) fn simplify(individual: &Individual, target: &Target, settings: &Settings, start: &Graph) -> Graph {
    let mut error = individual.error;
    let mut simplifier = Simplifier {
        target,
        graph: individual.graph.clone(),
        allowed_error: barely_more(error),
        allowed_faults: None,
        goal: reached_goal(error, settings),
    };
    if settings.phase == Phase::Nodes {
        simplifier.remove_introns();
        let repainted = repaint(&simplifier.graph, target, error_for_real_colours(error, settings));
        error = repainted.error;
        simplifier.graph = repainted.graph;
        simplifier.allowed_error = barely_more(error);
        simplifier.allowed_faults = Some(repainted.faults + 0.01);
        simplifier.remove_introns();
    }
    simplifier.round_values(start, 0.006 * error + 0.05 * ROUNDING_ERROR);

    let mut graph = simplifier.graph;
    // A value that was bred and then wired over means nothing to a reader.
    for input in graph.wired_inputs() {
        if settings.phase == Phase::Nodes || !has_same_value(&graph, start, input) {
            graph.store_value(input, &[]);
        }
    }
    lay_out(&mut graph, settings.phase);
    graph
}

fn reached_goal(error: f32, settings: &Settings) -> Option<f32> {
    settings.goal.filter(|&goal| decibels(error) >= goal)
}

fn barely_more(error: f32) -> f32 {
    1.005 * error + 0.005 * ROUNDING_ERROR
}

/// While only values change, a layout that the graph has stays.
pub(crate) fn lay_out(graph: &mut Graph, phase: Phase) {
    let has_layout = graph.nodes().iter().any(|node| node.position() != [0.0; 2]);
    if phase != Phase::Values || !has_layout {
        graph.arrange();
    }
}

/// The start may lack the input's node, or have one of another kind under its id.
fn has_same_value(graph: &Graph, start: &Graph, input: Input) -> bool {
    let at_start = start.node(input.node).and_then(|node| node.value(graph.input_name(input)));
    at_start == graph.value(input)
}

/// Adding 0 turns -0 into 0.
fn rounded(value: &[f64], decimals: i32) -> Vec<f64> {
    let scale = 10_f64.powi(decimals);
    value.iter().map(|number| (number * scale).round() / scale + 0.0).collect()
}

struct Simplifier<'a> {
    target: &'a Target,
    graph: Graph,
    allowed_error: f32,
    /// Once its colours have been made real, they stay so.
    allowed_faults: Option<f32>,
    /// A goal that the graph has reached, and mustn't fall under.
    goal: Option<f32>,
}

impl Simplifier<'_> {
    fn genome(&self, graph: &Graph) -> Option<Genome> {
        Genome::new(graph.clone(), self.target).ok()
    }

    /// Takes a graph in place of the present one if it looks the same, and says whether it did.
    fn try_replace(&mut self, candidate: Graph) -> bool {
        let Some(genome) = self.genome(&candidate) else { return false };
        let error = self.target.error(&mut genome.evaluator(), &self.target.batches);
        let keeps_goal = self.goal.is_none_or(|goal| decibels(error) >= goal);
        let keeps_colours = || self.allowed_faults.is_none_or(|most| Palette::of(&genome, self.target).faults <= most);
        let is_acceptable =
            error <= self.allowed_error && keeps_goal && keeps_colours() && genome.is_admissible(self.target);
        if is_acceptable {
            self.graph = candidate;
        }
        is_acceptable
    }

    /// Removes the nodes, and the forced types, that make no visible difference.
    fn remove_introns(&mut self) {
        self.graph.prune();
        for node in self.graph.upstream(self.graph.output().id()) {
            for input in self.graph.inputs_of(node) {
                self.shorten_branch(input);
            }
        }
        let typed = self.graph.nodes().iter().filter(|node| node.forced_type().is_some());
        for node in typed.map(|node| node.id()).collect::<Vec<_>>() {
            let mut candidate = self.graph.clone();
            if candidate.set_type(node, None).is_ok() {
                self.try_replace(candidate);
            }
        }
    }

    /// Tries a constant in place of what comes to an input, and then each way past the node that it comes from.
    fn shorten_branch(&mut self, input: Input) {
        let Some(source) = self.graph.source(input) else { return };
        let Some(genome) = self.genome(&self.graph) else { return };
        if !genome.mutation_sites(self.target).contains(&input) {
            return;
        }
        let mut candidates = Vec::from_iter(with_mean_at(&genome, self.target, input));
        for earlier in self.graph.sources_of(source.node) {
            candidates.extend(bypassed(&self.graph, source.node, earlier));
        }
        for candidate in candidates {
            if candidate.nodes().len() < self.graph.nodes().len() && self.try_replace(candidate) {
                return;
            }
        }
    }

    /// Gives each bred value the fewest decimals that will do. The values share the `extra_error` that this may cost.
    fn round_values(&mut self, start: &Graph, extra_error: f32) {
        let Some(genome) = self.genome(&self.graph) else { return };
        let settings = &genome.flat.settings;
        for input in settings.iter().map(input_of) {
            self.allowed_error += extra_error / settings.len() as f32;
            if !has_same_value(&self.graph, start, input) {
                self.round_value(input);
            }
        }
    }

    fn round_value(&mut self, input: Input) {
        let value = self.graph.value(input).expect("a setting is an input's value").to_vec();
        // One decimal at least: a value that shows little may well be 0.4, but a reader would be misled by 0.
        for decimals in 1..12 {
            let shorter = rounded(&value, decimals);
            if shorter == value {
                return;
            }
            let mut candidate = self.graph.clone();
            if candidate.store_value(input, &shorter).is_some() && self.try_replace(candidate) {
                return;
            }
        }
    }
}
