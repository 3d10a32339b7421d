//! Mutations that change only values, and the crossover of graphs that have the same nodes.

use scumble_graph::{Graph, NodeId, Type, flat::Slot};

use super::{
    Child,
    child::require,
    desired::DesiredSignal,
    fit::fit,
    prior::{FreeInput, Gene, genes},
    resample::random_search,
};
use crate::{
    context::Context,
    edit::{Edit, Input, Output},
    genome::{Genome, Signal, input_of},
};

/// The inputs of a SmoothStep.
const SMOOTHSTEP_EDGES: [usize; 2] = [0, 1];
const SMOOTHSTEP_SIGNAL: usize = 2;

/// The inputs with numbers that show in the picture, in the order that they are read.
fn valued_inputs(genome: &Genome) -> Vec<Input> {
    let shown: Vec<_> = genome.program.numbers().map(|number| number.index).collect();
    let settings = genome.flat.settings.iter().filter(|setting| shown.contains(&setting.numbers.start));
    settings.map(input_of).collect()
}

fn genes_of(genome: &Genome, inputs: &[Input]) -> Vec<Gene> {
    genes(genome, inputs.iter().copied().map(FreeInput::guessed))
}

/// Draws every number anew.
pub(crate) fn resample_all(genome: &mut Genome, context: &mut Context) {
    let genes = genes_of(genome, &valued_inputs(genome));
    random_search(genome, context, &genes, 1);
}

/// The best of some draws of up to four values, which half the time are neighbours.
pub(super) fn resample(parent: &Genome, context: &mut Context) -> Option<Child> {
    let mut inputs = valued_inputs(parent);
    if context.rng.bool() {
        context.rng.shuffle(&mut inputs);
    }
    let first = context.rng.choice(0..inputs.len())?;
    let end = inputs.len().min(first + context.rng.usize(1..5));
    let most_draws = if context.target.is_texture() { 8.0 } else { 60.0 };
    let draws = context.log_uniform(1.0, most_draws) as usize;
    let mut genome = parent.clone();
    random_search(&mut genome, context, &genes_of(parent, &inputs[first..end]), draws);
    Some(Child::from(genome))
}

/// Fits a few of the values that make one signal to what some later wire should carry.
pub(super) fn refit(parent: &Genome, context: &mut Context) -> Option<Child> {
    if context.target.is_texture() {
        return resample(parent, context);
    }
    let signals = parent.signals();
    let focus = context.pick_where(&signals, |signal| signal.ty.width() < 3)?.output;
    let upstream = parent.graph.upstream(focus.node);
    let downstream = parent.downstream(focus.node);
    let (mut fitted, mut others): (Vec<_>, Vec<_>) =
        valued_inputs(parent).into_iter().partition(|input| upstream.contains(&input.node));
    context.rng.shuffle(&mut fitted);
    fitted.truncate(context.rng.usize(1..7));
    require(!fitted.is_empty())?;

    let wire = choose_later_wire(parent, context, focus, &signals, &downstream)?;
    let deviation = parent.trace_first(context.target, wire).standard_deviation();
    let step = deviation.max(0.02) * context.log_uniform(0.03, 0.5);
    let replaced = if context.rng.bool() { wire.registers() } else { &[] };
    let desired = DesiredSignal::new(parent, context, wire.registers(), step, replaced)?;
    let feature = context.pick(parent.output_slot(focus).registers())?;
    let fitted_genes = genes_of(parent, &fitted);
    let mut genome = parent.clone();
    fit(&mut genome, context, &desired, feature, &fitted_genes);

    // What follows was tuned to the old signal, and may have been turned off to be rid of it.
    if context.chance(0.6) {
        others.retain(|&input| belongs_to(&parent.graph, input, &downstream));
        others.truncate(context.rng.usize(1..6));
        random_search(&mut genome, context, &genes_of(parent, &others), 24);
    }
    let was_not_fitted = |&number: &usize| fitted_genes.iter().all(|gene| gene.number != number);
    let tuned_first = (0..genome.flat.numbers.len()).filter(was_not_fitted).collect();
    Some(Child { genome, tuned_first })
}

/// The graph's colour, the focus itself, or any signal that depends on the focus.
fn choose_later_wire(
    parent: &Genome,
    context: &mut Context,
    focus: Output,
    signals: &[Signal],
    downstream: &[NodeId],
) -> Option<Slot> {
    Some(match context.rng.u8(..3) {
        0 => parent.input_slot(parent.graph.colour_input()),
        1 => parent.output_slot(focus),
        _ => {
            let later = context.pick_where(signals, |signal| downstream.contains(&signal.output.node))?;
            parent.output_slot(later.output)
        }
    })
}

/// Whether a value is one of these nodes' own, or the only one of a node that they read, as a constant's is.
fn belongs_to(graph: &Graph, input: Input, nodes: &[NodeId]) -> bool {
    if nodes.contains(&input.node) {
        return true;
    }
    let is_only_input = graph.inputs_of(input.node).len() == 1;
    is_only_input && graph.readers(input.node).iter().any(|reader| nodes.contains(&reader.node))
}

/// Widens the sharp SmoothSteps, whose few sloping pixels give tuning nothing to go by.
pub(super) fn soften_edges(genome: &mut Genome, context: &mut Context) {
    for node in genome.flat.order.clone() {
        if genome.graph.kind(node) != "SmoothStep" {
            continue;
        }
        let [low, high] = SMOOTHSTEP_EDGES.map(|edge| genome.numbers_of(Input::new(node, edge)));
        if low.len() != 1 || high.len() != 1 {
            continue;
        }
        let signal = genome.trace_first(context.target, genome.input_slot(Input::new(node, SMOOTHSTEP_SIGNAL)));
        let least_half_width = signal.standard_deviation() * context.log_uniform(0.03, 0.3);
        let numbers = &mut genome.flat.numbers;
        let middle = 0.5 * (numbers[low.start] + numbers[high.start]);
        let width = numbers[high.start] - numbers[low.start];
        let half_width = (0.5 * width).abs().max(least_half_width).copysign(width);
        if half_width.is_finite() {
            numbers[low.start] = middle - half_width;
            numbers[high.start] = middle + half_width;
        }
    }
}

/// Steps a whole number or flips a condition, which have no slope to tune by.
pub(super) fn step_discrete(parent: &Genome, context: &mut Context) -> Option<Child> {
    let mut graph = parent.graph.clone();
    let nodes = graph.upstream(graph.output().id());
    let inputs: Vec<_> = nodes.into_iter().flat_map(|node| graph.inputs_of(node)).collect();
    let is_discrete = |input| !parent.input_slot(input).ty.is_float() && graph.source(input).is_none();
    let input = context.pick_where(&inputs, is_discrete)?;
    let old = *graph.value(input)?.first()? as f32;
    let new = if parent.input_slot(input).ty == Type::Bool {
        f32::from(old <= 0.0)
    } else {
        (old + context.sign() * context.log_uniform(0.6, 2.0 + old.abs())).round()
    };
    graph.set_constant(input, &[new])?;
    Child::new(graph, context)
}

/// For graphs of the same nodes: takes a mate's values and wires for one node and all that it reads there.
pub(crate) fn homologous_crossover(parent: &Genome, mate: &Graph, context: &mut Context) -> Option<Graph> {
    let root = context.pick(&parent.flat.order)?;
    let mut graph = parent.graph.clone();
    for node in mate.upstream(root) {
        for input in mate.inputs_of(node) {
            let value = mate.value(input);
            if graph.value(input) != value {
                graph.store_value(input, value.unwrap_or_default())?;
            }
            // What it reads has been taken already, so no cycle can come of this.
            match mate.source(input) {
                Some(source) => graph.wire(source, input)?,
                None => graph.unwire(input),
            }
        }
    }
    Some(graph)
}
