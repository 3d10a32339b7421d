//! A graph's wires by the places of their sockets, as the canvas needs them. The graph itself goes by names.

use scumble_graph::{Graph, Node, NodeId, Problem};

/// An input or an output.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Socket {
    pub node: NodeId,
    /// Among the node's inputs, or among its outputs.
    pub index: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Wire {
    /// An output.
    pub from: Socket,
    /// An input.
    pub to: Socket,
}

/// A wire that was dropped on the canvas, by the socket at its fixed end.
#[derive(Clone, Copy)]
pub(super) enum LooseWire {
    ToInput(Socket),
    FromOutput(Socket),
}

pub(super) fn all(graph: &Graph) -> impl Iterator<Item = Wire> {
    graph.nodes().iter().flat_map(ending_at)
}

fn ending_at(node: &Node) -> impl Iterator<Item = Wire> {
    node.inputs().enumerate().filter_map(move |(index, name)| {
        let (source, output) = node.source(name)?;
        Some(Wire { from: Socket { node: source, index: output }, to: Socket { node: node.id(), index } })
    })
}

/// The output that an input is wired to.
pub(super) fn source_of(graph: &Graph, input: Socket) -> Option<Socket> {
    let wire = ending_at(graph.node(input.node)?).find(|wire| wire.to == input)?;
    Some(wire.from)
}

fn input_name(graph: &Graph, input: Socket) -> Option<String> {
    graph.node(input.node)?.inputs().nth(input.index).map(String::from)
}

fn output_name(graph: &Graph, output: Socket) -> Option<String> {
    graph.node(output.node)?.outputs().nth(output.index).map(String::from)
}

/// Does nothing if a socket has gone since it was drawn.
pub(super) fn connect(graph: &mut Graph, wire: Wire) -> Result<(), Problem> {
    let Some(output) = output_name(graph, wire.from) else { return Ok(()) };
    let Some(input) = input_name(graph, wire.to) else { return Ok(()) };
    graph.connect(wire.from.node, &output, wire.to.node, &input)
}

/// Does nothing if the input has gone since it was drawn.
pub(super) fn disconnect(graph: &mut Graph, input: Socket) -> Result<(), Problem> {
    let Some(name) = input_name(graph, input) else { return Ok(()) };
    graph.disconnect(input.node, &name)
}

/// Joins a loose wire to the first of a new node's sockets that takes it, and says whether any does.
pub(super) fn attach(graph: &mut Graph, loose: LooseWire, new_node: NodeId) -> bool {
    let Some(node) = graph.node(new_node) else { return false };
    candidates(node, loose).into_iter().any(|wire| connect(graph, wire).is_ok())
}

/// The ways to end a loose wire at a node, the likeliest first. The input called V or T is the usual one.
fn candidates(node: &Node, loose: LooseWire) -> Vec<Wire> {
    let socket = |index| Socket { node: node.id(), index };
    match loose {
        LooseWire::ToInput(to) => (0..node.outputs().len()).map(|index| Wire { from: socket(index), to }).collect(),
        LooseWire::FromOutput(from) => {
            let (usual, others): (Vec<_>, Vec<_>) =
                node.inputs().enumerate().partition(|&(_, name)| matches!(name, "V" | "T"));
            usual.into_iter().chain(others).map(|(index, _)| Wire { from, to: socket(index) }).collect()
        }
    }
}
