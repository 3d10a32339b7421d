//! Making a bred graph fit to edit: without what has no effect, with short numbers, and laid out.

use scumble_graph::Graph;

use crate::{
    Phase, Settings,
    context::Context,
    edit::Edit,
    genome::Genome,
    loss::{ROUNDING, Target, decibels},
    vary::{bypassed, stilled, wired},
};

struct Finisher<'a> {
    context: Context<'a>,
    graph: Graph,
    /// The most error that the graph may come to.
    allowed: f32,
    /// A goal that it has reached, and mustn't fall under.
    goal: Option<f32>,
}

impl Finisher<'_> {
    fn genome(&self, graph: &Graph) -> Option<Genome> {
        Genome::new(graph.clone(), self.context.target).ok()
    }

    /// Takes a graph in place of the present one, if it looks the same.
    fn take(&mut self, graph: Graph) -> bool {
        let (Some(genome), groups) = (self.genome(&graph), &self.context.target.groups) else { return false };
        let error = genome.error(&mut self.context, groups);
        let is_same = error <= self.allowed
            && self.goal.is_none_or(|goal| decibels(error) >= goal)
            && genome.is_fair(self.context.target);
        if is_same {
            self.graph = graph;
        }
        is_same
    }

    fn prune(&mut self) -> Option<()> {
        self.graph.prune();
        for node in self.graph.upstream(self.graph.output().id()) {
            for input in self.graph.sockets(node) {
                let Some((from, _)) = self.graph.source(input) else { continue };
                let (genome, graph) = (self.genome(&self.graph)?, &self.graph);
                if !genome.sites(self.context.target).contains(&input) {
                    continue;
                }
                let past = graph.sockets(from).into_iter().filter_map(|it| bypassed(graph, from, graph.source(it)?));
                let simpler: Vec<_> = stilled(&genome, &self.context, input).into_iter().chain(past).collect();
                let size = graph.nodes().len();
                _ = simpler.into_iter().any(|graph| graph.nodes().len() < size && self.take(graph));
            }
        }
        for node in self.graph.nodes().to_vec().into_iter().filter(|node| node.forced_type().is_some()) {
            let mut graph = self.graph.clone();
            _ = graph.set_type(node.id(), None).is_ok() && self.take(graph);
        }
        Some(())
    }

    /// Gives each value the fewest decimals that will do.
    fn shorten(&mut self, start: &Graph, slack: f32) -> Option<()> {
        let settings = self.genome(&self.graph)?.flat.settings;
        for setting in &settings {
            self.allowed += slack / settings.len() as f32;
            let name = self.graph.input_name((setting.node, setting.input)).to_owned();
            let value = self.graph.node(setting.node)?.value(&name)?.to_vec();
            let rounded = |decimals| {
                value
                    .iter()
                    .map(|it| (it * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals) + 0.0)
                    .collect::<Vec<_>>()
            };
            if start.node(setting.node).and_then(|node| node.value(&name)) == Some(&value) {
                continue;
            }
            // A value that shows little may well be 0.4, but a reader would be misled by 0.
            for shorter in (1..12).map(rounded).take_while(|shorter| *shorter != value) {
                let mut graph = self.graph.clone();
                if graph.set_value(setting.node, &name, &shorter).is_ok() && self.take(graph) {
                    break;
                }
            }
        }
        Some(())
    }
}

/// While only values change, a layout that the graph has stays.
pub(crate) fn lay_out(graph: &mut Graph, phase: Phase) {
    if phase != Phase::Values || graph.nodes().iter().all(|node| node.position() == [0.0; 2]) {
        graph.arrange();
    }
}

/// It costs about 0.05 dB. What the phase holds fixed stays as it was at the `start`, its layout included.
pub(crate) fn finish(graph: &Graph, error: f32, target: &Target, settings: &Settings, start: &Graph) -> Graph {
    let (phase, allowed) = (settings.phase, 1.005 * error + 0.005 * ROUNDING);
    let goal = settings.goal.filter(|&goal| decibels(error) >= goal);
    let mut finisher = Finisher { context: Context::new(target, 0), graph: graph.clone(), allowed, goal };
    if phase == Phase::Nodes {
        finisher.prune();
    }
    finisher.shorten(start, 0.006 * error + 0.05 * ROUNDING);
    let mut graph = finisher.graph;
    // A value that was bred and then wired over means nothing to a reader.
    for (node, index) in wired(&graph) {
        let name = graph.input_name((node, index)).to_owned();
        if phase == Phase::Nodes
            || start.node(node).and_then(|it| it.value(&name)) != graph.node(node).and_then(|it| it.value(&name))
        {
            _ = graph.set_value(node, &name, &[]);
        }
    }
    lay_out(&mut graph, phase);
    graph
}
