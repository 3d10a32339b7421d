//! Mutations and crossover that add, remove or replace nodes.

use scumble_graph::{Graph, NodeId, Type};

use super::{
    Child,
    child::require,
    grow::{Grower, random_primitive, random_primitive_like},
    motif::Stage,
    prior::{FreeInput, Prior, genes},
    resample::random_search,
};
use crate::{
    context::Context,
    edit::{Edit, GRADIENT_COLOURS, GRADIENT_MIDDLE, GRADIENT_SHARE, Input, LERP_ENDS, LERP_SHARE, Output, Wire},
    genome::Genome,
    interpreter::{Lanes, bounds},
    loss::Target,
};

/// One of the wires that show in the picture.
fn random_wire(parent: &Genome, context: &mut Context) -> Option<Wire> {
    let sites = parent.mutation_sites(context.target).into_iter();
    let wires: Vec<_> = sites.filter_map(|to| Some(Wire { from: parent.graph.source(to)?, to })).collect();
    context.pick(&wires)
}

/// Draws the new nodes' numbers, and gives the child that tunes them first.
fn into_child(grower: Grower, context: &mut Context) -> Option<Child> {
    let Grower { mut graph, mut free_inputs, .. } = grower;
    graph.prune();
    free_inputs.retain(|free| graph.node(free.input.node).is_some());
    let new_nodes: Vec<_> = free_inputs.iter().map(|free| free.input.node).collect();
    let mut child = Child::with_changed(graph, context, &new_nodes)?;
    let genes = genes(&child.genome, free_inputs);
    let draws_per_gene = if context.target.is_texture() { 2 } else { 12 };
    random_search(&mut child.genome, context, &genes, draws_per_gene * genes.len().min(4));
    Some(child)
}

/// Puts any primitive into a wire, or a transform into one of coordinates.
pub(super) fn insert(parent: &Genome, context: &mut Context) -> Option<Child> {
    let wire = random_wire(parent, context)?;
    let mut grower = Grower::ahead_of(parent, wire.to.node);
    let inserted = if parent.input_slot(wire.to).ty == Type::Vec2 && context.chance(0.6) {
        grower.add_stage(context, Stage::Transform, wire.from)?
    } else {
        let kind = random_primitive(context);
        Output::first(grower.add_node(context, kind, &[wire.from])?)
    };
    // The likeliest transform is none.
    require(inserted != wire.from)?;
    grower.graph.wire(inserted, wire.to)?;
    into_child(grower, context)
}

/// Point mutation: gives a node's wires to one of another kind.
pub(super) fn replace(parent: &Genome, context: &mut Context) -> Option<Child> {
    let old = random_wire(parent, context)?.from.node;
    let mut sources = parent.graph.sources_of(old);
    let mut grower = Grower::ahead_of(parent, old);
    // The new kind may need its input in another range.
    if !sources.is_empty() && context.chance(0.3) {
        let lerp = grower.graph.add_wired("Lerp", Type::Float, &[(LERP_SHARE, sources[0])])?;
        for end in LERP_ENDS {
            let input = Input::new(lerp, end);
            grower.free_inputs.push(FreeInput { input, priors: Some(&[Prior::Cycles, Prior::Signed]) });
        }
        sources[0] = Output::first(lerp);
    }
    let gives_colour = parent.output_slot(Output::first(old)).ty.width() > 2;
    let model = if gives_colour && context.chance(0.4) { "Gradient" } else { parent.graph.kind(old) };
    let kind = random_primitive_like(context, model);
    let new = grower.add_node(context, kind, &sources)?;

    // A scale or a colour of the same name often carries over.
    for input in grower.graph.inputs_of(new) {
        if grower.graph.source(input).is_some() {
            continue;
        }
        let old_value = parent.graph.node(old)?.value(grower.graph.input_name(input));
        if let Some(value) = context.sometimes(0.7, old_value) {
            grower.graph.store_value(input, value)?;
            grower.free_inputs.retain(|free| free.input != input);
        }
    }
    let any_output = context.rng.usize(..grower.graph.node(new)?.outputs().len());
    let index = if context.chance(0.3) { any_output } else { 0 };
    grower.graph.redirect_readers(old, Output { node: new, index })?;
    into_child(grower, context)
}

/// The graph with a node's readers wired past it, to an earlier output.
pub(crate) fn bypassed(graph: &Graph, node: NodeId, earlier: Output) -> Option<Graph> {
    let mut graph = graph.clone();
    graph.redirect_readers(node, earlier)?;
    graph.prune();
    Some(graph)
}

/// The graph with the mean of what comes to an input in place of its wire.
pub(crate) fn with_mean_at(genome: &Genome, target: &Target, input: Input) -> Option<Graph> {
    let slot = genome.input_slot(input);
    let means: Vec<_> = genome.trace(target, slot.registers()).iter().map(Lanes::mean).collect();
    let mut graph = genome.graph.clone();
    graph.set_constant(input, &means)?;
    if means.len() > 1 {
        // A node with no vector wired to it would work on scalars. One that has no such choice refuses.
        _ = graph.set_type(input.node, Some(slot.ty));
    }
    graph.prune();
    Some(graph)
}

/// Takes a node or a whole branch away.
pub(super) fn delete(parent: &Genome, context: &mut Context) -> Option<Child> {
    let wire = random_wire(parent, context)?;
    let graph = if context.chance(0.75) {
        let earlier = context.pick(&parent.graph.sources_of(wire.from.node))?;
        bypassed(&parent.graph, wire.from.node, earlier)?
    } else {
        with_mean_at(parent, context.target, wire.to)?
    };
    Child::with_changed(graph, context, &[wire.to.node])
}

/// Wires an input to another signal, usually of its own type.
pub(super) fn rewire_input(parent: &Genome, context: &mut Context) -> Option<Child> {
    let site = context.pick(&parent.mutation_sites(context.target))?;
    let ty = if context.chance(0.8) { parent.input_slot(site).ty } else { Type::Float };
    let grower = Grower::ahead_of(parent, site.node);
    let source = grower.existing_signal(context, ty)?;
    require(Some(source) != parent.graph.source(site))?;
    let mut graph = grower.graph;
    graph.wire(source, site)?;
    graph.prune();
    Child::with_changed(graph, context, &[site.node])
}

/// Lets one number that serves a whole vector become one for each component.
pub(super) fn untie_components(parent: &Genome, context: &mut Context) -> Option<Child> {
    let width = |site| parent.input_slot(site).ty.width();
    let is_tied = |site| parent.numbers_of(site).len() == 1 && width(site) > 1;
    let site = context.pick_where(&parent.mutation_sites(context.target), is_tied)?;
    let number = parent.flat.numbers[parent.numbers_of(site).start];
    let mut graph = parent.graph.clone();
    graph.set_constant(site, &vec![number; width(site)])?;
    Child::new(graph, context)
}

/// Turns a blend of two colours into a Gradient through three, which at first looks the same.
pub(super) fn blend_to_gradient(parent: &Genome, context: &mut Context) -> Option<Child> {
    let end_values = |lerp| LERP_ENDS.map(|end| &parent.flat.numbers[parent.numbers_of(Input::new(lerp, end))]);
    let blends_colours = |node| parent.graph.kind(node) == "Lerp" && end_values(node).iter().all(|end| end.len() > 2);
    let blend = context.pick_where(&parent.flat.order, blends_colours)?;
    let share = Input::new(blend, LERP_SHARE);
    let share_source = parent.graph.source(share)?;
    let (least, most) = bounds(&parent.trace_first(context.target, parent.input_slot(share)).0);

    // A Gradient is read from 0 to 1, so the share is brought into that range.
    let mut graph = parent.graph.clone();
    let normaliser = graph.add_wired("Lerp", Type::Float, &[(LERP_SHARE, share_source)])?;
    for (end, share) in LERP_ENDS.into_iter().zip([0.0, 1.0]) {
        graph.set_constant(Input::new(normaliser, end), &[(share - least) / (most - least)])?;
    }
    let gradient = graph.add_wired("Gradient", Type::Float, &[(GRADIENT_SHARE, Output::first(normaliser))])?;
    let middle = context.uniform(0.25, 0.75);
    graph.set_constant(Input::new(gradient, GRADIENT_MIDDLE), &[middle])?;
    let [from, to] = end_values(blend);
    for (index, share) in GRADIENT_COLOURS.into_iter().zip([least, least + middle * (most - least), most]) {
        let colour: Vec<_> = from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect();
        graph.set_constant(Input::new(gradient, index), &colour)?;
    }
    Child::with_changed(bypassed(&graph, blend, Output::first(gradient))?, context, &[gradient])
}

/// A mate's subgraph of the same type takes a wire's place. Colours with and without alpha count as one type.
pub(super) fn subgraph_crossover(parent: &Genome, mate: &Genome, context: &mut Context) -> Option<Child> {
    let site = context.pick(&parent.mutation_sites(context.target))?;
    let width = parent.input_slot(site).ty.width().min(3);
    let signal = context.pick_where(&mate.signals(), |signal| signal.ty.width().min(3) == width)?;
    let mut graph = parent.graph.clone();
    let copy = transplant(&mut graph, &mate.graph, signal.output)?;
    graph.wire(copy, site)?;
    graph.prune();
    Child::with_changed(graph, context, &[site.node, copy.node])
}

/// Copies a donor's output, with all that it reads. The copies share the graph's own UVCoords, if it has one.
pub(super) fn transplant(graph: &mut Graph, donor: &Graph, output: Output) -> Option<Output> {
    let had_uv = graph.nodes().iter().any(|node| node.kind() == "UVCoords");
    let copies = graph.paste(donor, &donor.upstream(output.node)).ok()?;
    let (&root, earlier) = copies.split_last()?;
    for &copy in earlier {
        if had_uv && graph.kind(copy) == "UVCoords" {
            let uv = graph.uv()?;
            graph.redirect_readers(copy, uv)?;
        }
    }
    Some(Output { node: root, index: output.index })
}
