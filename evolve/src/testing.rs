//! Scrambled and random graphs, and plain scoring, for tests and benchmarks. Not part of the promised API.

use fastrand::Rng;
use scumble_graph::{Graph, NodeId, Purpose, flat::Flat};
use scumble_model::Frame;

use crate::{
    Loss,
    context::Context,
    edit::Edit,
    genome::{Genome, input_of},
    interpreter::{LANES, clamp},
    loss::Target,
    repaint::Palette,
    scorer, variation,
};

/// The value of one input.
pub struct Value {
    /// Whose input it is.
    pub node: NodeId,
    /// The input's name.
    pub input: String,
    /// One to four of them.
    pub numbers: Vec<f64>,
}

impl Value {
    /// Random numbers in place of its own: from 0 to 1 for a colour, and otherwise up to twice their size, or 1,
    /// either way.
    pub fn scrambled(&self, rng: &mut Rng) -> Vec<f64> {
        let is_colour = self.numbers.len() > 2;
        let mut scrambled = Vec::new();
        for number in &self.numbers {
            let unit = rng.f64();
            let reach = (2.0 * number.abs()).max(1.0);
            scrambled.push(if is_colour { unit } else { (2.0 * unit - 1.0) * reach });
        }
        scrambled
    }
}

/// The values that a graph's file sets, which are those that differ from their defaults.
pub fn values(graph: &Graph) -> Vec<Value> {
    let mut defaults = graph.clone();
    let mut values = Vec::new();
    for input in Flat::new(graph).expect("it compiles").settings.iter().map(input_of) {
        defaults.store_value(input, &[]);
        let numbers = graph.value(input).expect("a setting is an input's value");
        if defaults.value(input) != Some(numbers) {
            values.push(Value { node: input.node, input: graph.input_name(input).into(), numbers: numbers.into() });
        }
    }
    values
}

/// The graph with each of its [`values`] scrambled.
pub fn scramble_values(graph: &Graph, rng: &mut Rng) -> Graph {
    let mut scrambled = graph.clone();
    for value in values(graph) {
        scrambled.set_value(value.node, &value.input, &value.scrambled(rng)).expect("they are finite");
    }
    scrambled
}

/// The graph with each wire coming from a random output.
pub fn scramble_wires(graph: &Graph, rng: &mut Rng) -> Graph {
    let outputs = graph.all_outputs();
    let mut inputs = graph.wired_inputs();
    let mut scrambled = graph.clone();
    for &input in &inputs {
        scrambled.unwire(input);
    }
    rng.shuffle(&mut inputs);
    for input in inputs {
        // Some would make cycles.
        for _ in 0..100 {
            let output = *rng.choice(&outputs).expect("a wire comes from an output");
            if scrambled.wire(output, input).is_some() {
                break;
            }
        }
    }
    scrambled
}

/// How differences are averaged.
#[derive(Clone, Copy)]
pub enum Metric {
    /// The mean absolute error.
    Absolute,
    /// The mean squared error.
    Squared,
}

/// Scores graphs against a picture by the pixel loss, on colour alone.
pub struct Fitness {
    target: Target,
}

impl Fitness {
    /// For one picture.
    pub fn new(picture: &Frame) -> Self {
        Self { target: Target::new(picture, Loss::Pixel, false) }
    }

    /// The error on 512 pixels, which is as many as the search's coarsest looks have.
    pub fn coarse_error(&self, graph: Graph, metric: Metric) -> f32 {
        let Ok(genome) = Genome::new(graph, &self.target) else { return f32::MAX };
        let batches = &self.target.batches[..2];
        let mut evaluator = genome.evaluator();
        let mut sum = 0.0;
        for batch in batches {
            evaluator.draw(&batch.blocks[0]);
            for (channel, wanted) in batch.wanted_rgb().iter().enumerate() {
                let drawn = evaluator.output(channel);
                let difference = |lane: usize| (clamp(drawn[lane], 0.0, 1.0) - wanted[lane]).abs();
                sum += match metric {
                    Metric::Absolute => sum_lanes!(|lane| difference(lane)),
                    Metric::Squared => sum_lanes!(|lane| difference(lane).powi(2)),
                };
            }
        }
        sum / (3 * batches.len() * LANES) as f32
    }

    /// Many graphs' mean squared errors on 128×128 pixels, on all cores.
    pub fn errors(&self, graphs: &[&Graph]) -> Vec<f32> {
        scorer::errors(&self.target, graphs).expect("they can be drawn")
    }

    /// Whether a graph's colours, its masks and its result all lie within 0..1.
    pub fn has_real_colours(&self, graph: &Graph) -> bool {
        Palette::of(&Genome::new(graph.clone(), &self.target).expect("it can be drawn"), &self.target).is_real
    }

    /// Up to four of the features that the search grows, each blending towards a colour, with every number drawn from
    /// the search's own priors.
    pub fn random_graph(&self, seed: u64) -> Graph {
        let empty = Graph::new("random", Purpose::Unlit);
        variation::random_graph(empty.clone(), &mut Context::new(&self.target, seed)).unwrap_or(empty)
    }
}
