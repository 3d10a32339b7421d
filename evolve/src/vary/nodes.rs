//! Mutations and crossover that add, remove or exchange nodes.

use scumble_graph::{Graph, NodeId, Type};

use super::{
    Child,
    dials::scatter,
    graft::{grower, transplant},
    motif::{self, Grower, Stage},
    prior::{Prior, knobs},
};
use crate::{
    context::Context,
    edit::{Edit, Input, Output},
    genome::Genome,
};

fn wired_site(parent: &Genome, context: &mut Context) -> Option<(Input, Output)> {
    let sites = parent.sites(context.target).into_iter();
    context.pick(&sites.filter_map(|site| Some((site, parent.graph.source(site)?))).collect::<Vec<_>>())
}

/// Draws the new nodes' numbers, and gives the child that tunes them first.
fn drawn(mut graph: Graph, undrawn: Vec<(Input, Option<&'static [Prior]>)>, context: &mut Context) -> Option<Child> {
    graph.prune();
    let new: Vec<_> = undrawn.iter().map(|(input, _)| input.0).collect();
    let mut child = Child::leading(graph, context, &new)?;
    let undrawn = undrawn.into_iter().filter(|(input, _)| child.genome.graph.node(input.0).is_some());
    let knobs: Vec<_> = undrawn.flat_map(|(input, priors)| knobs(&child.genome, input, priors)).collect();
    let draws = if context.target.is_texture() { 2 } else { 12 } * knobs.len().min(4);
    scatter(&mut child.genome, context, &knobs, draws, |_, _| {});
    Some(child)
}

/// Puts any node from the table into a wire, or a change of place into coordinates.
pub(super) fn insert(parent: &Genome, context: &mut Context) -> Option<Child> {
    let ((site, from), mut graph) = (wired_site(parent, context)?, parent.graph.clone());
    let mut grower = grower(parent, &mut graph, site.0);
    let end = match parent.slot(site).ty {
        Type::Vec2 if context.chance(0.6) => grower.stage(context, Stage::Place, from).filter(|&end| end != from)?,
        _ => {
            let kind = motif::kind(context, "");
            (grower.node(context, kind, &[from])?, 0)
        }
    };
    let undrawn = grower.undrawn;
    graph.wire(end, site)?;
    drawn(graph, undrawn, context)
}

/// Gives a node's wires to another kind.
pub(super) fn exchange(parent: &Genome, context: &mut Context) -> Option<Child> {
    let ((_, (old, _)), mut graph) = (wired_site(parent, context)?, parent.graph.clone());
    let mut wires: Vec<_> = graph.sockets(old).into_iter().filter_map(|input| graph.source(input)).collect();
    let mut grower = grower(parent, &mut graph, old);
    if let Some(first) = wires.first_mut().filter(|_| context.chance(0.3)) {
        let lerp = grower.graph.grow("Lerp", Type::Float, &[(2, *first)])?;
        grower.undrawn.extend([0, 1].map(|end| ((lerp, end), Some(&[Prior::Cycles, Prior::Signed][..]))));
        *first = (lerp, 0);
    }
    let is_colour = parent.gives((old, 0)).ty.width() > 2 && context.chance(0.4);
    let kind = motif::kind(context, if is_colour { "Gradient" } else { parent.graph.kind(old) });
    let new = grower.node(context, kind, &wires)?;
    let mut undrawn = grower.undrawn;
    // A scale or a colour of the same name carries over.
    for input in graph.sockets(new) {
        let (name, is_free) = (graph.input_name(input).to_owned(), graph.source(input).is_none());
        if let Some(value) = parent.graph.node(old)?.value(&name).filter(|_| is_free && context.chance(0.7)) {
            graph.set_value(new, &name, value).ok()?;
            undrawn.retain(|other| other.0 != input);
        }
    }
    let output = context.rng.usize(..graph.node(new)?.outputs().len()) * usize::from(context.chance(0.3));
    graph.readers(old).into_iter().try_for_each(|reader| graph.wire((new, output), reader))?;
    drawn(graph, undrawn, context)
}

/// The graph with a node's readers wired past it.
pub(crate) fn bypassed(graph: &Graph, node: NodeId, from: Output) -> Option<Graph> {
    let mut graph = graph.clone();
    graph.readers(node).into_iter().try_for_each(|reader| graph.wire(from, reader))?;
    graph.prune();
    Some(graph)
}

/// The graph with the mean of a wire in its place.
pub(crate) fn stilled(genome: &Genome, context: &Context, site: Input) -> Option<Graph> {
    let (mut graph, values) = (genome.graph.clone(), genome.values(context.target, genome.slot(site).registers()));
    graph.hold(site, &values.iter().map(|lanes| lanes.mean()).collect::<Vec<_>>())?;
    if values.len() > 1 {
        // A node with no vector wired to it would work on scalars. One that has no such choice refuses.
        _ = graph.set_type(site.0, Some(genome.slot(site).ty));
    }
    graph.prune();
    Some(graph)
}

/// Takes a node or a branch away.
pub(super) fn remove(parent: &Genome, context: &mut Context) -> Option<Child> {
    let ((site, (node, _)), graph) = (wired_site(parent, context)?, &parent.graph);
    let wires: Vec<_> = graph.sockets(node).into_iter().filter_map(|input| graph.source(input)).collect();
    let graph = if context.chance(0.75) {
        bypassed(graph, node, context.pick(&wires)?)
    } else {
        stilled(parent, context, site)
    };
    Child::leading(graph?, context, &[site.0])
}

/// Wires an input to another signal, usually of its own type.
pub(super) fn rewire(parent: &Genome, context: &mut Context) -> Option<Child> {
    let (site, mut graph) = (context.pick(&parent.sites(context.target))?, parent.graph.clone());
    let ty = if context.chance(0.8) { parent.slot(site).ty } else { Type::Float };
    let from =
        grower(parent, &mut graph, site.0).old(context, ty).filter(|&it| Some(it) != parent.graph.source(site))?;
    graph.wire(from, site)?;
    graph.prune();
    Child::leading(graph, context, &[site.0])
}

/// Lets one number that serves a whole vector become one for each component.
pub(super) fn untie(parent: &Genome, context: &mut Context) -> Option<Child> {
    let mut sites = parent.sites(context.target);
    sites.retain(|&site| parent.numbers(site).len() == 1 && parent.slot(site).ty.width() > 1);
    let (site, mut graph) = (context.pick(&sites)?, parent.graph.clone());
    graph.hold(site, &vec![parent.flat.numbers[parent.numbers(site).start]; parent.slot(site).ty.width()])?;
    Child::leading(graph, context, &[])
}

/// Turns a blend of two colours into a ramp through three, which at first looks the same.
pub(super) fn ramp(parent: &Genome, context: &mut Context) -> Option<Child> {
    let is_blend =
        |&node: &NodeId| parent.graph.kind(node) == "Lerp" && (0..2).all(|end| parent.numbers((node, end)).len() > 2);
    let old = context.pick(&parent.flat.order.iter().copied().filter(is_blend).collect::<Vec<_>>())?;
    let (mut graph, share) = (parent.graph.clone(), parent.graph.source((old, 2))?);
    let [least, most] = parent.values(context.target, &parent.slot((old, 2)).registers()[..1])[0].range();
    let spread = graph.grow("Lerp", Type::Float, &[(2, share)])?;
    (0..2).try_for_each(|end| graph.hold((spread, end as usize), &[(end as f32 - least) / (most - least)]))?;
    let (ramp, [from, to]) = (
        graph.grow("Gradient", Type::Float, &[(0, (spread, 0))])?,
        [0, 1].map(|end| &parent.flat.numbers[parent.numbers((old, end))]),
    );
    let middle = context.between(0.25, 0.75);
    graph.hold((ramp, 4), &[middle])?;
    for (input, at) in (1..).zip([least, least + middle * (most - least), most]) {
        graph
            .hold((ramp, input), &from.iter().zip(to).map(|(from, to)| from + at * (to - from)).collect::<Vec<_>>())?;
    }
    Child::leading(bypassed(&graph, old, (ramp, 0))?, context, &[ramp])
}

/// Crossover: a mate's subgraph of the same type takes a wire's place.
pub(super) fn swap(parent: &Genome, mate: &Genome, context: &mut Context) -> Option<Child> {
    let (site, mut graph) = (context.pick(&parent.sites(context.target))?, parent.graph.clone());
    let is_alike = |(_, ty): &(Output, Type)| ty.width().min(3) == parent.slot(site).ty.width().min(3);
    let (from, _) = context.pick(&mate.signals().into_iter().filter(is_alike).collect::<Vec<_>>())?;
    let copy = transplant(&mut graph, &mate.graph, from)?;
    graph.wire(copy, site)?;
    graph.prune();
    Child::leading(graph, context, &[site.0, copy.0])
}

/// Fills an empty graph at random, as a baseline for the search.
pub(crate) fn random(mut graph: Graph, context: &mut Context) -> Option<Graph> {
    let (mut grower, mut end) = (Grower { graph: &mut graph, signals: Vec::new(), undrawn: Vec::new() }, (0, 0));
    for _ in 0..context.rng.usize(1..5) {
        let feature = grower.feature(context)?;
        let lerp = grower.graph.grow("Lerp", Type::Vec3, &[(2, feature)])?;
        (0..2).try_for_each(|index| grower.graph.hold((lerp, index), &[0.5; 3]))?;
        grower.graph.wire((lerp, 0), end)?;
        grower.signals.push((feature, Type::Float));
        grower.undrawn.extend([((lerp, 0), None), ((lerp, 1), None)]);
        end = (lerp, 0);
    }
    let undrawn = grower.undrawn;
    let mut genome = Genome::new(graph, context.target).ok()?;
    let knobs: Vec<_> = undrawn.into_iter().flat_map(|(input, priors)| knobs(&genome, input, priors)).collect();
    scatter(&mut genome, context, &knobs, 1, |_, _| {});
    Some(genome.into_graph())
}
