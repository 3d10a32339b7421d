//! Searching the wirings of fixed nodes with fixed values, by annealing.
//!
//! A wiring that is half right seldom looks half right, so a wiring is judged mostly by how well a linear mix of all
//! its nodes' outputs draws the target. A part that is right then counts before the output reads it. Wirings that a
//! person would not make are marked down.

use scumble_graph::Graph;

use super::{child::require, wires::mutate_once};
use crate::{
    context::Context,
    edit::{Edit, Input, Output, Wire},
    genome::{Genome, input_of},
    interpreter::{Evaluator, LANES, Lanes, Program, clamp},
    least_squares::residual_sum_of_squares,
    loss::{ROUNDING_ERROR, Target},
};

/// The most values that are mixed.
const MOST_PREDICTORS: usize = 48;

#[derive(Clone)]
pub(crate) struct Wiring {
    pub graph: Graph,
    /// Lower is better. It is in units of the logarithm of an error.
    pub cost: f32,
}

impl Wiring {
    /// The `usual_inputs` are those that are likely to need a wire.
    pub fn new(graph: Graph, usual_inputs: &[Input], context: &mut Context) -> Option<Self> {
        let genome = Genome::new(graph, context.target).ok()?;
        require(genome.is_admissible(context.target))?;
        Some(Self { cost: cost(&genome, usual_inputs, context), graph: genome.graph })
    }

    /// Mutates so many times, keeping what is no worse and, by the temperature, some of what is. Gives the best that
    /// it passed.
    pub fn anneal(&mut self, usual_inputs: &[Input], context: &mut Context, steps: usize, temperature: f32) -> Self {
        let mut best = self.clone();
        for _ in 0..steps {
            let Some(neighbour) = self.neighbour(usual_inputs, context) else { continue };
            let highest_accepted = self.cost - temperature * context.rng.f32().ln();
            if neighbour.cost <= highest_accepted {
                *self = neighbour;
            }
            if self.cost < best.cost {
                best = self.clone();
            }
        }
        best
    }

    fn neighbour(&self, usual_inputs: &[Input], context: &mut Context) -> Option<Self> {
        let mut graph = self.graph.clone();
        let mutations = if context.chance(0.2) { 2 } else { 1 };
        for _ in 0..mutations {
            mutate_once(&mut graph, usual_inputs, context)?;
        }
        Self::new(graph, usual_inputs, context)
    }
}

fn cost(genome: &Genome, usual_inputs: &[Input], context: &mut Context) -> f32 {
    let target = context.target;
    let every_output = program_of_every_output(genome);
    let error = genome.error(context, &target.batches[..1]) + ROUNDING_ERROR;
    let penalty = implausibility(genome, usual_inputs, &every_output);
    if target.is_texture() {
        error.ln() + penalty
    } else {
        cost_of_best_mix(&every_output, &genome.flat.numbers, target) + 0.3 * error.ln() + penalty
    }
}

/// Its outputs are those of all the nodes, whether they reach the picture or not.
fn program_of_every_output(genome: &Genome) -> Program {
    let flat = &genome.flat;
    let slots = flat.order.iter().flat_map(|&node| flat.outputs(node)).filter(|slot| slot.ty.is_float());
    let mut registers: Vec<_> = slots.flat_map(|slot| slot.registers().iter().take(3)).copied().collect();
    registers.sort_unstable();
    registers.dedup();
    Program::new(flat, &registers)
}

/// How far the best linear mix of a program's outputs is from the target, on one block.
fn cost_of_best_mix(program: &Program, numbers: &[f32], target: &Target) -> f32 {
    let batch = &target.batches[0];
    let mut evaluator = Evaluator::new(program, numbers);
    evaluator.draw(&batch.blocks[0]);
    let varying = program.outputs.iter().filter(|&&address| program.varies(address));
    let latest = varying.rev().take(MOST_PREDICTORS);
    let predictors = centred(latest.map(|&address| evaluator.value(address)).collect());
    let responses = centred(batch.wanted_rgb().iter().collect());

    let error = residual_sum_of_squares(&predictors, &responses) / (3 * LANES) as f32;
    // Any predictor explains a little by chance.
    let overfitting = 1.5 * predictors.len() as f32 / LANES as f32;
    (error.max(0.0) + 2e-3 * target.variance + ROUNDING_ERROR).ln() + overfitting
}

/// Each less its mean, once its wild values have been cut off.
fn centred(blocks: Vec<&Lanes>) -> Vec<Lanes> {
    let mut results: Vec<Lanes> = bytemuck::zeroed_vec(blocks.len());
    vectorised!(for (result, block) in results.iter_mut().zip(blocks) {
        set_lanes!(result, |lane| clamp(block[lane], -200.0, 200.0));
        let mean = result.mean();
        set_lanes!(result, |lane| result[lane] - mean);
    });
    results
}

/// The penalty for what a person would not do.
fn implausibility(genome: &Genome, usual_inputs: &[Input], every_output: &Program) -> f32 {
    let graph = &genome.graph;
    let wires = graph.wires();
    let unused_nodes = graph.nodes().len() - graph.upstream(graph.output().id()).len();

    let mismatched_wires = wires.iter().filter(|wire| has_mismatched_width(genome, wire)).count();
    let pointless_wires = wires.iter().filter(|wire| feeds_a_constant(genome, wire, every_output)).count();
    let is_cut_short = |&input: &Input| {
        let given = graph.value(input).map_or(0, <[f64]>::len);
        given.min(3) > genome.input_slot(input).ty.width()
    };
    let values_cut_short = genome.flat.settings.iter().map(input_of).filter(is_cut_short).count();
    let oddities = mismatched_wires + pointless_wires + values_cut_short;

    let usual_wires = wires.iter().filter(|wire| usual_inputs.contains(&wire.to)).count();
    let extra_wires = wires.len() - usual_wires;
    let missing_wires = usual_inputs.len() - usual_wires;
    0.03 * unused_nodes as f32 + 0.1 * oddities as f32 + 0.12 * (extra_wires + missing_wires) as f32
}

/// Whether a wire loses components, pads coordinates to a colour, or brings something else where coordinates belong.
fn has_mismatched_width(genome: &Genome, wire: &Wire) -> bool {
    let given = genome.output_slot(wire.from).ty.width();
    let taken = genome.input_slot(wire.to).ty.width();
    let wants_coordinates =
        matches!(genome.graph.kind(wire.to.node), "SplitVector" | "DotProduct" | "Distance" | "Length")
            || genome.graph.input_name(wire.to) == "UV";
    let loses_components = given.min(3) > taken;
    let is_misplaced = if wants_coordinates { given != 2 } else { given == 2 && taken > 2 };
    loses_components || is_misplaced
}

/// Whether a wire goes into a node that gives the same at every pixel.
fn feeds_a_constant(genome: &Genome, wire: &Wire, every_output: &Program) -> bool {
    if genome.flat.outputs(wire.to.node).is_empty() {
        return false;
    }
    let register = genome.output_slot(Output::first(wire.to.node)).registers()[0];
    every_output.address(register).is_some_and(|address| !every_output.varies(address))
}
