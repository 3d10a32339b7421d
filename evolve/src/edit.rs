//! Editing a graph with sockets given by their indices, which can be drawn at random as names can't.

use scumble_graph::{Graph, NodeId, Type};

/// The inputs of a Lerp: its two ends, and the share of the way between them.
pub(crate) const LERP_ENDS: [usize; 2] = [0, 1];
pub(crate) const LERP_SHARE: usize = 2;

/// The inputs of a Gradient: where it is read, its three colours, and where the middle one is.
pub(crate) const GRADIENT_SHARE: usize = 0;
pub(crate) const GRADIENT_COLOURS: [usize; 3] = [1, 2, 3];
pub(crate) const GRADIENT_MIDDLE: usize = 4;

/// One of a node's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Input {
    pub node: NodeId,
    pub index: usize,
}

impl Input {
    pub fn new(node: NodeId, index: usize) -> Self {
        Self { node, index }
    }
}

/// One of a node's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Output {
    pub node: NodeId,
    pub index: usize,
}

impl Output {
    pub fn first(node: NodeId) -> Self {
        Self { node, index: 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wire {
    pub from: Output,
    pub to: Input,
}

/// An edit that the graph refuses gives `None`. Random edits often are refused, and the reason is of no interest.
pub(crate) trait Edit {
    /// The node must be there.
    fn kind(&self, node: NodeId) -> &'static str;
    /// The input must be there.
    fn input_name(&self, input: Input) -> &str;
    fn output_name(&self, output: Output) -> Option<&str>;
    /// The output node's first input: an unlit graph's Color, or a surface's Albedo.
    fn colour_input(&self) -> Input;
    /// A node that has been removed has none. Optional ones count only while they are wired.
    fn inputs_of(&self, node: NodeId) -> Vec<Input>;
    fn all_inputs(&self) -> Vec<Input>;
    fn all_outputs(&self) -> Vec<Output>;
    /// What an input takes while it has no wire.
    fn value(&self, input: Input) -> Option<&[f64]>;
    /// What is wired to an input.
    fn source(&self, input: Input) -> Option<Output>;
    /// What is wired to a node's inputs.
    fn sources_of(&self, node: NodeId) -> Vec<Output>;
    /// The nodes that some inputs depend on, in the order of their ids.
    fn nodes_behind(&self, inputs: &[Input]) -> Vec<NodeId>;
    fn wires(&self) -> Vec<Wire>;
    fn wired_inputs(&self) -> Vec<Input>;
    /// The inputs that a node's outputs are wired to.
    fn readers(&self, node: NodeId) -> Vec<Input>;

    fn wire(&mut self, from: Output, to: Input) -> Option<()>;
    fn unwire(&mut self, input: Input);
    /// Wires all that read a node to another output.
    fn redirect_readers(&mut self, node: NodeId, from: Output) -> Option<()>;
    /// Leaves any wire as it is. No numbers put the default back.
    fn store_value(&mut self, input: Input, numbers: &[f64]) -> Option<()>;
    /// Gives an input a value in place of any wire.
    fn set_constant(&mut self, input: Input, numbers: &[f32]) -> Option<()>;
    /// Adds a node that works at a type, with wires to the inputs of these indices.
    fn add_wired(&mut self, kind: &str, ty: Type, wires: &[(usize, Output)]) -> Option<NodeId>;
    /// The output of the graph's UVCoords node, which is added if need be.
    fn uv(&mut self) -> Option<Output>;
    /// Removes the nodes that the output doesn't depend on.
    fn prune(&mut self);
}

impl Edit for Graph {
    fn kind(&self, node: NodeId) -> &'static str {
        self.node(node).expect("the node is in the graph").kind()
    }

    fn input_name(&self, input: Input) -> &str {
        let name = self.node(input.node).and_then(|node| node.inputs().nth(input.index));
        name.expect("the input is in the graph")
    }

    fn output_name(&self, output: Output) -> Option<&str> {
        self.node(output.node)?.outputs().nth(output.index)
    }

    fn colour_input(&self) -> Input {
        Input::new(self.output().id(), 0)
    }

    fn inputs_of(&self, node: NodeId) -> Vec<Input> {
        let Some(found) = self.node(node) else { return Vec::new() };
        let counts = |&(index, name): &(usize, &str)| !found.is_optional(index) || found.source(name).is_some();
        found.inputs().enumerate().filter(counts).map(|(index, _)| Input::new(node, index)).collect()
    }

    fn all_inputs(&self) -> Vec<Input> {
        self.nodes().iter().flat_map(|node| self.inputs_of(node.id())).collect()
    }

    fn all_outputs(&self) -> Vec<Output> {
        let mut outputs = Vec::new();
        for node in self.nodes() {
            outputs.extend((0..node.outputs().len()).map(|index| Output { node: node.id(), index }));
        }
        outputs
    }

    fn value(&self, input: Input) -> Option<&[f64]> {
        self.node(input.node)?.value(self.input_name(input))
    }

    fn source(&self, input: Input) -> Option<Output> {
        let (node, index) = self.node(input.node)?.source(self.input_name(input))?;
        Some(Output { node, index })
    }

    fn sources_of(&self, node: NodeId) -> Vec<Output> {
        self.inputs_of(node).into_iter().filter_map(|input| self.source(input)).collect()
    }

    fn nodes_behind(&self, inputs: &[Input]) -> Vec<NodeId> {
        let sources = inputs.iter().filter_map(|&input| self.source(input));
        let mut nodes: Vec<_> = sources.flat_map(|source| self.upstream(source.node)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn wires(&self) -> Vec<Wire> {
        let mut wires = Vec::new();
        for reader in self.nodes() {
            for (input_index, name) in reader.inputs().enumerate() {
                if let Some((node, index)) = reader.source(name) {
                    wires.push(Wire { from: Output { node, index }, to: Input::new(reader.id(), input_index) });
                }
            }
        }
        wires
    }

    fn wired_inputs(&self) -> Vec<Input> {
        self.wires().iter().map(|wire| wire.to).collect()
    }

    fn readers(&self, node: NodeId) -> Vec<Input> {
        self.wires().iter().filter(|wire| wire.from.node == node).map(|wire| wire.to).collect()
    }

    fn wire(&mut self, from: Output, to: Input) -> Option<()> {
        let output = self.output_name(from)?.to_owned();
        let input = self.node(to.node)?.inputs().nth(to.index)?.to_owned();
        self.connect(from.node, &output, to.node, &input).ok()
    }

    fn unwire(&mut self, input: Input) {
        let name = self.input_name(input).to_owned();
        self.disconnect(input.node, &name).expect("the input is in the graph");
    }

    fn redirect_readers(&mut self, node: NodeId, from: Output) -> Option<()> {
        for reader in self.readers(node) {
            self.wire(from, reader)?;
        }
        Some(())
    }

    fn store_value(&mut self, input: Input, numbers: &[f64]) -> Option<()> {
        let name = self.input_name(input).to_owned();
        self.set_value(input.node, &name, numbers).ok()
    }

    fn set_constant(&mut self, input: Input, numbers: &[f32]) -> Option<()> {
        let numbers: Vec<_> = numbers.iter().copied().map(f64::from).collect();
        self.store_value(input, &numbers)?;
        self.unwire(input);
        Some(())
    }

    fn add_wired(&mut self, kind: &str, ty: Type, wires: &[(usize, Output)]) -> Option<NodeId> {
        let node = self.add(kind, "").ok()?;
        if ty != Type::Float {
            self.set_type(node, Some(ty)).ok()?;
        }
        for &(index, from) in wires {
            self.wire(from, Input::new(node, index))?;
        }
        Some(node)
    }

    fn uv(&mut self) -> Option<Output> {
        let node = match self.nodes().iter().find(|node| node.kind() == "UVCoords") {
            Some(node) => node.id(),
            None => self.add("UVCoords", "").ok()?,
        };
        Some(Output::first(node))
    }

    fn prune(&mut self) {
        let used = self.upstream(self.output().id());
        let unused: Vec<_> = self.nodes().iter().map(|node| node.id()).filter(|id| !used.contains(id)).collect();
        for node in unused {
            self.remove(node).expect("only the output node can't be removed");
        }
    }
}
