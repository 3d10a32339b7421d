//! Mutations that change only wires. One that the graph refuses may leave it half changed.

use scumble_graph::{Graph, NodeId};

use super::{Child, child::require};
use crate::{
    context::Context,
    edit::{Edit, Input, Output, Wire},
    genome::Genome,
};

/// One or two mutations.
pub(super) fn mutate(parent: &Genome, context: &mut Context) -> Option<Child> {
    let mut graph = parent.graph.clone();
    for _ in 0..context.rng.usize(1..3) {
        mutate_once(&mut graph, &[], context)?;
    }
    Child::new(graph, context)
}

/// Changes a wire or a few. The `usual_inputs` are those that are likely to need one.
pub(super) fn mutate_once(graph: &mut Graph, usual_inputs: &[Input], context: &mut Context) -> Option<()> {
    let wires = graph.wires();
    let output = random_output(graph, &wires, context)?;
    let Some(wire) = context.pick(&wires) else {
        let input = context.pick(&graph.inputs_of(graph.output().id()))?;
        return graph.wire(output, input);
    };
    match context.rng.u8(..100) {
        // An input gets a new source.
        0..40 => {
            let input = context.pick(usual_inputs).unwrap_or(wire.to);
            graph.wire(output, input)
        }
        40..52 => swap_sources(graph, wire, context.pick(&wires)?),
        52..82 => move_into_wire(graph, &wires, output, wire, context),
        82..92 => swap_nodes(graph, &wires, output, wire.from, context),
        // A source gets a new reader.
        92..95 => {
            let input = context.pick(&graph.inputs_of(output.node))?;
            graph.wire(wire.from, input)
        }
        95..97 => move_to_other_input(graph, wire, context),
        // A wire goes: an unusual one, if there is any.
        _ => {
            let unusual = context.pick_where(&wires, |wire| !usual_inputs.contains(&wire.to));
            graph.unwire(unusual.unwrap_or(wire).to);
            Some(())
        }
    }
}

/// The nodes that nothing reads are favoured.
fn random_output(graph: &Graph, wires: &[Wire], context: &mut Context) -> Option<Output> {
    let nodes: Vec<_> = graph.nodes().iter().map(|node| node.id()).collect();
    let unread = context.pick_where(&nodes, |node| wires.iter().all(|wire| wire.from.node != node));
    let favoured = context.sometimes(0.3, unread);
    let any = context.pick(&nodes)?;
    let node = favoured.unwrap_or(any);
    let index = context.rng.choice(0..graph.node(node)?.outputs().len())?;
    Some(Output { node, index })
}

fn random_wire_into(node: NodeId, wires: &[Wire], context: &mut Context) -> Option<Wire> {
    context.pick_where(wires, |wire| wire.to.node == node)
}

fn swap_sources(graph: &mut Graph, first: Wire, second: Wire) -> Option<()> {
    graph.unwire(second.to);
    graph.wire(second.from, first.to)?;
    graph.wire(first.from, second.to)
}

/// Moves a node into a wire, sometimes with a chain that leads to it, and often closes the gap that this leaves.
fn move_into_wire(graph: &mut Graph, wires: &[Wire], moved: Output, wire: Wire, context: &mut Context) -> Option<()> {
    // The wire into the first node of the chain.
    let mut entry = random_wire_into(moved.node, wires, context)?;
    loop {
        let earlier = random_wire_into(entry.from.node, wires, context);
        let Some(earlier) = context.sometimes(0.35, earlier) else { break };
        entry = earlier;
    }
    if context.chance(0.7) {
        for exit in wires.iter().filter(|exit| exit.from.node == moved.node) {
            graph.wire(entry.from, exit.to)?;
        }
    }
    // Closing the gap may have given the wire another source.
    let source = graph.source(wire.to)?;
    graph.unwire(wire.to);
    graph.wire(source, entry.to)?;
    graph.wire(moved, wire.to)
}

/// Two nodes change places: they exchange their readers, and one of their sources each.
fn swap_nodes(graph: &mut Graph, wires: &[Wire], first: Output, second: Output, context: &mut Context) -> Option<()> {
    let into_first = random_wire_into(first.node, wires, context);
    let into_second = random_wire_into(second.node, wires, context);
    let swapped = |output: Output| match output.node {
        node if node == first.node => second,
        node if node == second.node => first,
        _ => output,
    };
    let exits = wires.iter().filter(|wire| wire.from.node == first.node || wire.from.node == second.node);
    let mut new_wires: Vec<_> = exits.map(|wire| Wire { from: swapped(wire.from), to: wire.to }).collect();
    if let Some((into_first, into_second)) = into_first.zip(into_second) {
        new_wires.push(Wire { from: swapped(into_first.from), to: into_second.to });
        new_wires.push(Wire { from: swapped(into_second.from), to: into_first.to });
        new_wires.retain(|wire| wire.from.node != wire.to.node);
    }
    // All the old wires go first, since a mix of old and new may have a cycle.
    for wire in &new_wires {
        graph.unwire(wire.to);
    }
    for wire in new_wires {
        graph.wire(wire.from, wire.to)?;
    }
    Some(())
}

/// Of the same node.
fn move_to_other_input(graph: &mut Graph, wire: Wire, context: &mut Context) -> Option<()> {
    let other = context.pick(&graph.inputs_of(wire.to.node))?;
    require(other != wire.to)?;
    graph.unwire(wire.to);
    graph.wire(wire.from, other)
}
