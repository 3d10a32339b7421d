//! A graph's edits, with sockets by their places.

use scumble_graph::{Graph, NodeId, Type};

/// A node's output, by its place.
pub(crate) type Output = (NodeId, usize);
/// A node's input, by its place.
pub(crate) type Input = (NodeId, usize);

/// An edit that the graph refuses gives `None`.
pub(crate) trait Edit {
    fn source(&self, input: Input) -> Option<Output>;
    fn input_name(&self, input: Input) -> &str;
    fn kind(&self, node: NodeId) -> &'static str;
    /// Every input, in order.
    fn sockets(&self, node: NodeId) -> Vec<Input>;
    fn wires(&self) -> Vec<(Output, Input)>;
    fn readers(&self, node: NodeId) -> Vec<Input>;
    fn wire(&mut self, from: Output, to: Input) -> Option<()>;
    fn unwire(&mut self, input: Input);
    /// Takes any wire away.
    fn hold(&mut self, input: Input, numbers: &[f32]) -> Option<()>;
    /// Adds a node that works at a type, with these wires.
    fn grow(&mut self, kind: &str, ty: Type, wires: &[(usize, Output)]) -> Option<NodeId>;
    /// The graph's UVCoords node, which is added if need be.
    fn uv(&mut self) -> Option<Output>;
    /// Removes what the output doesn't reach.
    fn prune(&mut self);
}

impl Edit for Graph {
    fn source(&self, input: Input) -> Option<Output> {
        self.node(input.0)?.source(self.input_name(input))
    }

    fn input_name(&self, (node, index): Input) -> &str {
        self.node(node).and_then(|node| node.inputs().nth(index)).unwrap_or_default()
    }

    fn kind(&self, node: NodeId) -> &'static str {
        self.node(node).map_or("", |node| node.kind())
    }

    fn sockets(&self, node: NodeId) -> Vec<Input> {
        (0..self.node(node).map_or(0, |node| node.inputs().len())).map(|index| (node, index)).collect()
    }

    fn wires(&self) -> Vec<(Output, Input)> {
        let inputs =
            self.nodes().iter().flat_map(|node| node.inputs().enumerate().map(move |(at, name)| (node, at, name)));
        inputs.filter_map(|(node, at, name)| Some((node.source(name)?, (node.id(), at)))).collect()
    }

    fn readers(&self, node: NodeId) -> Vec<Input> {
        self.wires().into_iter().filter(|wire| wire.0.0 == node).map(|wire| wire.1).collect()
    }

    fn wire(&mut self, from: Output, to: Input) -> Option<()> {
        let (output, input) = (self.node(from.0)?.outputs().nth(from.1)?.to_owned(), self.input_name(to).to_owned());
        self.connect(from.0, &output, to.0, &input).ok()
    }

    fn unwire(&mut self, input: Input) {
        let name = self.input_name(input).to_owned();
        _ = self.disconnect(input.0, &name);
    }

    fn hold(&mut self, input: Input, numbers: &[f32]) -> Option<()> {
        let name = self.input_name(input).to_owned();
        self.set_value(input.0, &name, &numbers.iter().map(|&number| number.into()).collect::<Vec<_>>()).ok()?;
        self.disconnect(input.0, &name).ok()
    }

    fn grow(&mut self, kind: &str, ty: Type, wires: &[(usize, Output)]) -> Option<NodeId> {
        let node = self.add(kind, "").ok()?;
        if ty != Type::Float {
            self.set_type(node, Some(ty)).ok()?;
        }
        wires.iter().try_for_each(|&(input, from)| self.wire(from, (node, input))).map(|()| node)
    }

    fn uv(&mut self) -> Option<Output> {
        let known = self.nodes().iter().find(|node| node.kind() == "UVCoords").map(|node| node.id());
        Some((known.or_else(|| self.add("UVCoords", "").ok())?, 0))
    }

    fn prune(&mut self) {
        let reached = self.upstream(self.output().id());
        let idle: Vec<_> = self.nodes().iter().map(|node| node.id()).filter(|id| !reached.contains(id)).collect();
        idle.into_iter().for_each(|id| _ = self.remove(id));
    }
}
