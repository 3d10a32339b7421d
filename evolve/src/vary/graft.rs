//! Joining a feature, new or a mate's, to one of a graph's wires.

use scumble_graph::{Graph, NodeId, Type};

use super::{
    Child,
    aim::{Wish, aim},
    dials::scatter,
    motif::{Grower, Stage},
    prior::knobs,
};
use crate::{
    context::Context,
    edit::{Edit, Input, Output},
    genome::Genome,
};

#[derive(Clone, Copy, PartialEq)]
enum Join {
    Add,
    Multiply,
    /// The feature is a mask, through which a constant covers the wire.
    Cover,
    Replace,
}

#[derive(Clone, Copy)]
pub(super) enum Feature<'a> {
    New,
    /// What comes to the wire, in a new shape.
    Reshaped,
    /// A part of this graph.
    Mate(&'a Genome),
}

/// Copies an output with all that it reads.
pub(super) fn transplant(graph: &mut Graph, from: &Graph, (node, output): Output) -> Option<Output> {
    let has_uv = graph.nodes().iter().any(|node| node.kind() == "UVCoords");
    let copies = graph.paste(from, &from.upstream(node)).ok()?;
    for &twin in copies.iter().filter(|&&copy| has_uv && copy != copies[copies.len() - 1]) {
        if graph.kind(twin) == "UVCoords" {
            let uv = graph.uv()?;
            graph.readers(twin).into_iter().try_for_each(|reader| graph.wire(uv, reader))?;
        }
    }
    Some((*copies.last()?, output))
}

fn choose_site(parent: &Genome, context: &mut Context, feature: Feature) -> Option<Input> {
    let sites = parent.sites(context.target);
    let wired: Vec<_> = sites.iter().copied().filter(|&site| parent.numbers(site).is_empty()).collect();
    match context.rng.f32() {
        _ if matches!(feature, Feature::Reshaped) => context.pick(&wired),
        ..0.35 => Some(sites[0]),
        ..0.8 if !wired.is_empty() => context.pick(&wired),
        _ => context.pick(&sites),
    }
}

/// What adds to a copy of the parent, ahead of one node.
pub(super) fn grower<'a>(parent: &Genome, graph: &'a mut Graph, before: NodeId) -> Grower<'a> {
    let (mut signals, later) = (parent.signals(), downstream(parent, before));
    signals.retain(|((node, _), _)| !later.contains(node));
    Grower { graph, signals, undrawn: Vec::new() }
}

/// The feature goes through a Lerp, whose ends are its gain and offset, and then joins the wire.
pub(super) fn graft(parent: &Genome, context: &mut Context, feature: Feature) -> Option<Child> {
    let (site, mut graph) = (choose_site(parent, context, feature)?, parent.graph.clone());
    let (slot, is_held) = (parent.slot(site), !parent.numbers(site).is_empty());
    let values = parent.values(context.target, slot.registers());
    let wire = if is_held { None } else { Some(graph.source(site).or_else(|| graph.uv())?) };

    let mut grower = grower(parent, &mut graph, site.0);
    let tip = match feature {
        Feature::New => grower.feature(context)?,
        Feature::Mate(mate) => {
            let floats: Vec<_> = mate.signals().into_iter().filter(|signal| signal.1 == Type::Float).collect();
            transplant(grower.graph, &mate.graph, context.pick(&floats)?.0)?
        }
        Feature::Reshaped => {
            let before = grower.graph.upstream(wire?.0);
            grower.signals.retain(|((node, _), ty)| before.contains(node) && *ty == Type::Float);
            let back = (context.rng.f32().powi(2) * grower.signals.len() as f32) as usize;
            let old = match grower.signals.iter().nth_back(back) {
                _ if slot.ty.width() > 2 && context.chance(0.3) => {
                    (grower.graph.grow("Luminance", Type::Float, &[(0, wire?)])?, 0)
                }
                signal => signal?.0,
            };
            grower.stage(context, Stage::Shape, old)?
        }
    };
    let undrawn = grower.undrawn;
    // Squares of flat colour have the statistics of a photograph's grain, and none of its look.
    (!context.target.is_texture() || graph.upstream(tip.0).iter().all(|&node| graph.kind(node) != "Random"))
        .then_some(())?;
    let is_mask = ["Step", "SmoothStep", "Saturate"].contains(&graph.kind(tip.0));
    let join = match feature {
        _ if is_held => Join::Add,
        Feature::Reshaped => Join::Replace,
        _ if is_mask && context.chance(0.5) => Join::Cover,
        _ => *context.weighted(&[(11, Join::Add), (6, Join::Multiply), (3, Join::Replace)]),
    };

    let carried = if context.target.is_grey && slot.ty.width() > 2 { Type::Float } else { slot.ty };
    let ty = if join == Join::Multiply && context.chance(0.6) { Type::Float } else { carried };
    let lerp = graph.grow("Lerp", ty, &[(2, tip)])?;
    let neutral = |component: usize| if is_held { values[component][0] } else { f32::from(join == Join::Multiply) };
    let neutral: Vec<_> = (0..ty.width()).map(neutral).collect();
    (0..2).try_for_each(|end| graph.hold((lerp, end), &neutral))?;
    let joint = match wire {
        Some(wire) => graph.grow(
            if join == Join::Multiply { "Multiply" } else { "Add" },
            carried,
            &[(0, wire), (1, (lerp, 0))],
        )?,
        None => lerp,
    };
    graph.wire((joint, 0), site)?;
    let mut genome = Genome::new(graph, context.target).ok()?;
    let knobs: Vec<_> = undrawn.into_iter().flat_map(|(input, priors)| knobs(&genome, input, priors)).collect();
    let (register, ends) = (genome.gives(tip).registers()[0], [0, 1].map(|end| genome.numbers((lerp, end))));
    let size = match join {
        Join::Multiply => 1.0,
        _ if is_held => 0.2 + 0.2 * neutral[0].abs(),
        _ => values[0].spread().max(0.02),
    };
    let set_lines = |genome: &mut Genome, lines: &[[f32; 2]]| {
        for (((low, high), [gain, offset]), neutral) in ends[0].clone().zip(ends[1].clone()).zip(lines).zip(&neutral) {
            (genome.flat.numbers[low], genome.flat.numbers[high]) = (neutral + offset, neutral + offset + gain);
        }
    };

    if context.target.is_texture() {
        let least = if is_held || join == Join::Replace { 0.5 } else { context.magnitude(0.05, 0.5) };
        scatter(&mut genome, context, &knobs, 4 + 4 * knobs.len().min(4), |genome, context| {
            let drawn = genome.values(context.target, &[register])[0];
            let spread =
                if slot.ty.width() > 2 || join == Join::Multiply { context.target.variance.sqrt() } else { size };
            let gain = context.sign() * context.magnitude(least, 1.2) * spread / (drawn.spread() + 0.01);
            set_lines(genome, &[[gain, -gain * drawn.mean()]; 4]);
        });
        if join == Join::Replace {
            for (index, number) in ends.iter().flat_map(|end| end.clone().enumerate()) {
                genome.flat.numbers[number] += values[index].mean();
            }
        }
    } else {
        let replaced = genome.slot((joint, 0));
        let instead_of = if join == Join::Replace { replaced.registers() } else { &[] };
        let by = size * context.magnitude(0.03, 0.5);
        let wish = Wish::new(&genome, context, genome.gives((lerp, 0)).registers(), by, instead_of)?;
        let fit = aim(&mut genome, context, &wish, register, &knobs);
        let enough = if join == Join::Replace { 1.3 } else { 0.975 };
        (fit.promise < enough).then_some(())?;
        set_lines(&mut genome, &fit.lines);
    }

    let is_inside = genome.values(context.target, &[register])[0].mean() < context.between(0.3, 0.7);
    let mut graph = genome.into_graph();
    if join == Join::Cover {
        let (kept, covered) = if is_inside { (0, 1) } else { (1, 0) };
        graph.wire(wire?, (lerp, kept))?;
        graph.hold((lerp, covered), &values[..ty.width()].iter().map(|lanes| lanes.mean()).collect::<Vec<_>>())?;
    }
    if matches!(join, Join::Cover | Join::Replace) {
        graph.wire((lerp, 0), site)?;
    }
    graph.prune();
    Child::leading(graph, context, &[lerp])
}

/// A node and all that read it.
pub(super) fn downstream(genome: &Genome, node: NodeId) -> Vec<NodeId> {
    let mut found = vec![node];
    for &other in genome.flat.order.iter().skip_while(|&&other| other != node).skip(1) {
        let reads = genome
            .graph
            .node(other)
            .is_some_and(|it| it.inputs().filter_map(|name| it.source(name)).any(|from| found.contains(&from.0)));
        found.extend(reads.then_some(other));
    }
    found
}
