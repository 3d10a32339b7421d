//! Giving a bred graph colours that a person can edit: real ones, mixed by masks, with a result in 0..1.
//!
//! Some islands breed nothing else: see [`plain`]. The others are free to add purple to negative green, since sums are what
//! least squares finds best. At the end such parts are rewritten one at a time and tuned again, for as long as that makes
//! the graph plainer and costs little of the match.

mod palette;
mod plain;
mod rewrite;

use scumble_graph::Graph;

pub(crate) use self::{
    palette::Palette,
    plain::{bound_colours, is_plain, made_plain},
};
use crate::{
    context::Context,
    genome::Genome,
    loss::{ROUNDING_ERROR, SampleSize, Target},
    tune::tune,
};

/// What one fault and one node cost, in the logarithm of the error. A fault is worth 1.3 dB.
const FAULT_COST: f32 = 0.3;
const NODE_COST: f32 = 0.02;
/// The most drawings that are spent on one graph, by the pixel loss. One by the texture loss is far slower.
const MOST_EVALUATIONS: u64 = 40_000;
const MOST_TEXTURE_EVALUATIONS: u64 = 1_500;

pub(crate) struct Repainted {
    pub graph: Graph,
    pub error: f32,
    /// As [`Palette::faults`].
    pub faults: f32,
}

impl Repainted {
    fn new(genome: Genome, context: &mut Context) -> Self {
        let target = context.target;
        let error = genome.error(context, &target.batches);
        Self { faults: Palette::of(&genome, target).faults, error, graph: genome.into_graph() }
    }

    fn cost(&self) -> f32 {
        (self.error + ROUNDING_ERROR).ln() + FAULT_COST * self.faults + NODE_COST * self.graph.nodes().len() as f32
    }
}

/// The result is the graph itself, or has at most `allowed_error`.
pub(crate) fn repaint(graph: &Graph, target: &Target, allowed_error: f32) -> Repainted {
    let context = &mut Context::new(target, 0);
    let genome_of = |graph: &Graph| Genome::new(graph.clone(), target).ok();
    let mut best = Repainted::new(genome_of(graph).expect("it was drawn while breeding"), context);
    let most_evaluations = if target.is_texture() { MOST_TEXTURE_EVALUATIONS } else { MOST_EVALUATIONS };

    // Each round tries every rewrite of one place, and keeps the best. It ends once no place gains.
    let mut place = 0;
    let mut rounds_without_gain = 0;
    while best.faults > 0.0 && context.evaluations < most_evaluations {
        let Some(genome) = genome_of(&best.graph) else { break };
        let mut rewrites = rewrite::by_place(&genome, target);
        if rounds_without_gain >= rewrites.len() {
            break;
        }
        place = (place + 1) % rewrites.len();
        rounds_without_gain += 1;
        for candidate in rewrites.swap_remove(place).iter().filter_map(genome_of) {
            for settled in settle(candidate, context, allowed_error) {
                if settled.error <= allowed_error && settled.cost() < best.cost() - 0.01 {
                    best = settled;
                    rounds_without_gain = 0;
                }
            }
        }
    }
    rewrite::saturated(&best.graph, target)
        .and_then(|graph| genome_of(&graph))
        .map_or(best, |it| Repainted::new(it, context))
}

/// A rewritten graph, tuned freely and then with its colours kept within 0..1. What is hopeless is left out.
fn settle(mut genome: Genome, context: &mut Context, allowed_error: f32) -> Vec<Repainted> {
    let mut settled = Vec::new();
    let colours = Palette::of(&genome, context.target).colour_numbers(&genome);
    for is_bounded in [false, true] {
        if is_bounded {
            if colours.iter().all(|&index| (0.0..=1.0).contains(&genome.flat.numbers[index])) {
                break;
            }
            bound_colours(&mut genome, context.target);
        }
        if !genome.is_admissible(context.target) || !tune_if_hopeful(&mut genome, context, &colours, allowed_error) {
            break;
        }
        settled.push(Repainted::new(genome.clone(), context));
    }
    settled
}

/// The colours go first, since the masks are right already and would move to make up for them.
fn tune_if_hopeful(genome: &mut Genome, context: &mut Context, colours: &[usize], allowed_error: f32) -> bool {
    let batches = context.sample(SampleSize::Large);
    let error = tune(genome, context, batches, 6, |number| colours.contains(&number));
    if error > 4.0 * allowed_error + 0.02 * context.target.variance {
        return false;
    }
    // Tuning an edge on a part of the pixels can only blur one that is exact.
    if error <= allowed_error / 1.3 {
        return true;
    }
    let error = tune(genome, context, batches, 10, |_| true);
    if error < 1.5 * allowed_error && !context.target.is_texture() {
        tune(genome, context, &context.target.batches, 3, |_| true);
    }
    error < 1.5 * allowed_error
}
