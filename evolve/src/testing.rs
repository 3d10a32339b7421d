//! Scrambled and random graphs, and plain scoring, for tests and benchmarks. Not part of the promised API.

use fastrand::Rng;
use scumble_graph::{Graph, Purpose, flat::Flat};
use scumble_model::Frame;
use scumble_runtime::offscreen::Gpu;

use crate::{
    Loss,
    context::Context,
    edit::Edit,
    genome::Genome,
    loss::Target,
    machine::{Card, Machine},
    score::Scorer,
    vary,
};

/// The values that a graph's file sets, which are those that differ from their defaults.
pub fn values(graph: &Graph) -> Vec<((u32, String), Vec<f64>)> {
    let mut plain = graph.clone();
    let settings = Flat::new(graph).expect("it compiles").settings.into_iter().filter_map(|setting| {
        let (node, name) = (setting.node, graph.input_name((setting.node, setting.input)));
        plain.set_value(node, name, &[]).ok()?;
        let value = graph.node(node)?.value(name)?;
        (plain.node(node)?.value(name) != Some(value)).then(|| ((node, name.to_owned()), value.to_vec()))
    });
    settings.collect()
}

/// A number in place of `true_one`: from 0 to 1 for a colour, and otherwise up to twice its size, or 1, either way.
pub fn redrawn(true_one: f64, is_colour: bool, rng: &mut Rng) -> f64 {
    if is_colour { rng.f64() } else { (2.0 * rng.f64() - 1.0) * (2.0 * true_one.abs()).max(1.0) }
}

/// The graph with each number of its [`values`] [`redrawn`].
pub fn scramble_values(graph: &Graph, rng: &mut Rng) -> Graph {
    let mut scrambled = graph.clone();
    for ((node, name), value) in values(graph) {
        let numbers: Vec<_> = value.iter().map(|&number| redrawn(number, value.len() > 2, rng)).collect();
        scrambled.set_value(node, &name, &numbers).expect("they are finite");
    }
    scrambled
}

/// The graph with each wire coming from a random output.
pub fn scramble_wires(graph: &Graph, rng: &mut Rng) -> Graph {
    let (mut scrambled, nodes) = (graph.clone(), graph.nodes().iter());
    let outputs: Vec<_> = nodes.clone().flat_map(|node| (0..node.outputs().len()).map(|at| (node.id(), at))).collect();
    let mut inputs: Vec<_> =
        nodes.flat_map(|node| graph.sockets(node.id())).filter(|&it| graph.source(it).is_some()).collect();
    inputs.iter().for_each(|&input| scrambled.unwire(input));
    rng.shuffle(&mut inputs);
    for input in inputs {
        _ = (0..100).find_map(|_| scrambled.wire(*rng.choice(&outputs)?, input));
    }
    scrambled
}

/// Scores graphs against a picture by their mean squared error.
pub struct Judge(Target);

impl Judge {
    /// With the pixel loss, on colour alone.
    pub fn new(picture: &Frame) -> Self {
        Self(Target::new(picture, Loss::Pixel, false))
    }

    /// On 512 pixels, as the search's coarsest looks are. `power` is 1 for the mean absolute error.
    pub fn glance(&self, graph: Graph, power: i32) -> f32 {
        let Ok(genome) = Genome::new(graph, &self.0) else { return f32::MAX };
        let (mut machine, mut sum) = (Machine::new(&genome.program, &genome.flat.numbers), 0.0);
        for group in &self.0.groups[..2] {
            machine.draw(&group.blocks[0]);
            for (&root, wanted) in genome.program.roots.iter().zip(&group.wanted) {
                let drawn = machine.get(root);
                let miss = |at: usize| (crate::machine::within(drawn[at], 0.0, 1.0) - wanted[at]).abs();
                sum += total!(|at| miss(at) * if power == 1 { 1.0 } else { miss(at) });
            }
        }
        sum / (3.0 * 512.0)
    }

    /// What scores whole broods on 128×128 pixels, on a GPU or on all cores.
    pub fn scorer(&self, gpu: Option<&Gpu>) -> impl Fn(&[&Graph]) -> Vec<f32> {
        let scorer = Scorer { target: &self.0, card: gpu.map(|gpu| Card::new(gpu, &self.0)) };
        move |graphs| scorer.errors(graphs).expect("they can be drawn")
    }

    /// Up to four of the features that the search grows, each blending towards a colour, with every number drawn from
    /// the search's own priors.
    pub fn random_graph(&self, seed: u64) -> Graph {
        let (mut context, empty) = (Context::new(&self.0, seed), Graph::new("random", Purpose::Unlit));
        vary::random(empty.clone(), &mut context).unwrap_or(empty)
    }
}
