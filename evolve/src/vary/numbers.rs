//! Mutations and crossover that change only numbers.

use scumble_graph::Type;

use super::{
    Child,
    aim::{Wish, aim},
    dials::scatter,
    graft::downstream,
    prior::{Knob, knobs},
};
use crate::{
    context::Context,
    edit::{Edit, Input},
    genome::Genome,
};

/// The inputs with numbers that show in the picture, in the order that they are read.
fn settings(genome: &Genome) -> Vec<Input> {
    let shown: Vec<_> = genome.program.numbers().map(|(number, _)| number).collect();
    let settings = genome.flat.settings.iter().filter(|setting| shown.contains(&setting.numbers.start));
    settings.map(|setting| (setting.node, setting.input)).collect()
}

fn knobs_of(genome: &Genome, inputs: &[Input]) -> Vec<Knob> {
    inputs.iter().flat_map(|&input| knobs(genome, input, None)).collect()
}

/// Draws every number anew.
pub(crate) fn restart(genome: &mut Genome, context: &mut Context) {
    scatter(genome, context, &knobs_of(genome, &settings(genome)), 1, |_, _| {});
}

/// The best of some draws of a few values.
pub(super) fn redraw(parent: &Genome, context: &mut Context) -> Option<Child> {
    let (mut genome, mut inputs) = (parent.clone(), settings(parent));
    if context.rng.bool() {
        context.rng.shuffle(&mut inputs);
    }
    let first = context.rng.choice(0..inputs.len())?;
    let knobs = knobs_of(parent, &inputs[first..inputs.len().min(first + context.rng.usize(1..5))]);
    let draws = context.magnitude(1.0, if context.target.is_texture() { 8.0 } else { 60.0 });
    scatter(&mut genome, context, &knobs, draws as usize, |_, _| {});
    Some(Child::new(genome))
}

/// Aims a few of the values that make one signal, at what some later wire should carry.
pub(super) fn reaim(parent: &Genome, context: &mut Context) -> Option<Child> {
    if context.target.is_texture() {
        return redraw(parent, context);
    }
    let (mut genome, signals, inputs) = (parent.clone(), parent.signals(), settings(parent));
    let (focus, _) =
        context.pick(&signals.iter().copied().filter(|signal| signal.1.width() < 3).collect::<Vec<_>>())?;
    let (before, after) = (parent.graph.upstream(focus.0), downstream(parent, focus.0));
    let mut chosen: Vec<_> = inputs.iter().copied().filter(|input| before.contains(&input.0)).collect();
    context.rng.shuffle(&mut chosen);
    chosen.truncate(context.rng.usize(1..7));
    (!chosen.is_empty()).then_some(())?;

    let later: Vec<_> = signals.iter().filter(|(output, _)| after.contains(&output.0)).map(|signal| signal.0).collect();
    let wire = match context.rng.u8(..3) {
        0 => parent.slot((parent.graph.output().id(), 0)),
        1 => parent.gives(focus),
        _ => parent.gives(context.pick(&later)?),
    };
    let by = parent.values(context.target, wire.registers())[0].spread().max(0.02) * context.magnitude(0.03, 0.5);
    let instead_of = if context.rng.bool() { wire.registers() } else { &[] };
    let wish = Wish::new(parent, context, wire.registers(), by, instead_of)?;
    let (feature, aimed) = (context.pick(parent.gives(focus).registers())?, knobs_of(parent, &chosen));
    aim(&mut genome, context, &wish, feature, &aimed);

    // What follows was tuned to the old signal, and may have been turned off to be rid of it.
    let is_later = |input: &Input| {
        !before.contains(&input.0)
            && (after.contains(&input.0)
                || parent
                    .graph
                    .readers(input.0)
                    .iter()
                    .any(|it| after.contains(&it.0) && parent.graph.sockets(input.0).len() == 1))
    };
    let mut following: Vec<_> = inputs.into_iter().filter(is_later).collect();
    if context.chance(0.6) {
        following.truncate(context.rng.usize(1..6));
        scatter(&mut genome, context, &knobs_of(parent, &following), 24, |_, _| {});
    }
    let first =
        (0..genome.flat.numbers.len()).filter(|&number| aimed.iter().all(|knob| knob.number != number)).collect();
    Some(Child { genome, first })
}

/// Widens the sharp SmoothSteps, whose few sloping pixels give tuning nothing to go by.
pub(super) fn soften(genome: &mut Genome, context: &mut Context) {
    for node in genome.flat.order.clone() {
        let ends = [0, 1].map(|end| genome.numbers((node, end)));
        if genome.graph.kind(node) == "SmoothStep" && ends.iter().all(|end| end.len() == 1) {
            let spread = genome.values(context.target, &genome.slot((node, 2)).registers()[..1])[0].spread();
            let [from, to] = ends.clone().map(|end| genome.flat.numbers[end.start]);
            let half = (0.5 * (to - from)).abs().max(spread * context.magnitude(0.03, 0.3)).copysign(to - from);
            if half.is_finite() {
                genome.flat.numbers[ends[0].start] = 0.5 * (from + to) - half;
                genome.flat.numbers[ends[1].start] = 0.5 * (from + to) + half;
            }
        }
    }
}

/// Steps a whole number or flips a condition, which have no slope.
pub(super) fn count(parent: &Genome, context: &mut Context) -> Option<Child> {
    let mut graph = parent.graph.clone();
    let inputs = graph.upstream(graph.output().id()).into_iter().flat_map(|node| graph.sockets(node));
    let input = context
        .pick(&inputs.filter(|&it| !parent.slot(it).ty.is_float() && graph.source(it).is_none()).collect::<Vec<_>>())?;
    let was = *graph.node(input.0)?.value(graph.input_name(input))?.first()? as f32;
    let number = match parent.slot(input).ty {
        Type::Bool => f32::from(was <= 0.0),
        _ => (was + context.sign() * context.magnitude(0.6, 2.0 + was.abs())).round(),
    };
    graph.hold(input, &[number])?;
    Child::leading(graph, context, &[])
}

/// For graphs of the same nodes: takes a mate's values and wires for one node and all that it reads there.
pub(crate) fn inherit(
    parent: &Genome,
    mate: &scumble_graph::Graph,
    context: &mut Context,
) -> Option<scumble_graph::Graph> {
    let (mut graph, root) = (parent.graph.clone(), context.pick(&parent.flat.order)?);
    for node in mate.upstream(root) {
        for input in mate.sockets(node) {
            let name = mate.input_name(input);
            let value = mate.node(node)?.value(name).unwrap_or_default();
            if graph.node(node)?.value(name).unwrap_or_default() != value {
                graph.set_value(node, name, value).ok()?;
            }
            // What it reads has been taken already, so no cycle can come of this.
            match mate.source(input) {
                Some(from) => graph.wire(from, input)?,
                None => graph.unwire(input),
            }
        }
    }
    Some(graph)
}
