//! Changing a graph. An edit that is refused changes nothing.

use super::{Graph, MAX_NODES, Node, NodeId, NodeIndices, Purpose, Subgraph, Wire};
use crate::{Problem, Type, fault::Fault, language::Body, library::LIBRARY, types::Value};

impl Graph {
    /// A graph of nothing but its output node, which has the id 0.
    pub fn new(name: impl Into<String>, purpose: Purpose) -> Self {
        let nodes = vec![Node::plain(0, LIBRARY.definition(purpose.output_kind()))];
        Self { name: name.into(), indices: NodeIndices::of(&nodes), nodes, output: 0, subgraphs: Vec::new() }
    }

    /// Adds a node of a kind, with the text that the kind needs, if any.
    pub fn add(&mut self, kind: &str, text: &str) -> Result<NodeId, Problem> {
        let id = self.unused_id();
        let node = self.make_node(id, kind, text)?;
        if node.kind.is_output {
            return Err(Problem::new(Fault::AddingOutput));
        }
        if self.nodes.len() >= MAX_NODES {
            return Err(Problem::new(Fault::TooManyNodes));
        }
        self.indices.insert(id, self.nodes.len());
        self.nodes.push(node);
        Ok(id)
    }

    /// The first after the newest node's, wrapping round.
    fn unused_id(&self) -> NodeId {
        let mut id = self.nodes.last().map_or(0, Node::id);
        while self.node(id).is_some() {
            id = id.wrapping_add(1);
        }
        id
    }

    /// Adds copies of another graph's nodes, with the wires among them and the subgraphs that they use, and gives the
    /// copies' ids in the same order.
    pub fn paste(&mut self, from: &Self, ids: &[NodeId]) -> Result<Vec<NodeId>, Problem> {
        let nodes_before = self.nodes.len();
        let subgraphs_before = self.subgraphs.len();
        let pasted = self.append_copies(from, ids);
        if pasted.is_err() {
            self.nodes.truncate(nodes_before);
            self.subgraphs.truncate(subgraphs_before);
            self.indices = NodeIndices::of(&self.nodes);
        }
        pasted
    }

    /// If it fails, what it has added so far stays.
    fn append_copies(&mut self, from: &Self, ids: &[NodeId]) -> Result<Vec<NodeId>, Problem> {
        // For each node of `from`, the id of its copy.
        let mut copies = vec![None; from.nodes.len()];
        for &id in ids {
            let original = from.get(id)?;
            self.adopt_subgraphs(from, original)?;
            copies[from.index_of(id)] = Some(self.add(original.kind(), &original.text)?);
        }

        let copy_of = |id: NodeId| copies[from.index_of(id)];
        let mut pasted = Vec::with_capacity(ids.len());
        for &id in ids {
            let original = from.get(id)?;
            let copy = self.get_mut(copy_of(id).expect("it was added above"))?;
            copy.forced_type = original.forced_type;
            copy.position = original.position;
            copy.label = original.label.clone();
            copy.inputs = original.inputs.clone();
            for input in &mut copy.inputs {
                if let Some(wire) = input.wire {
                    // A wire from a node that was not copied is dropped.
                    input.wire = copy_of(wire.node).map(|node| Wire { node, ..wire });
                }
            }
            pasted.push(copy.id);
        }
        Ok(pasted)
    }

    /// Takes in the subgraph of `from` that a node runs, if any, after those of `from` that this runs in turn.
    fn adopt_subgraphs(&mut self, from: &Self, node: &Node) -> Result<(), Problem> {
        let Body::Subgraph { graph, .. } = &node.kind.body else { return Ok(()) };
        if self.subgraphs.iter().any(|own| own.graph == *graph) {
            return Ok(());
        }
        for inner in graph.nodes.iter().chain(graph.subgraphs.iter().flat_map(|held| &held.graph.nodes)) {
            self.adopt_subgraphs(from, inner)?;
        }
        if from.subgraphs.iter().any(|theirs| theirs.graph == *graph) {
            self.add_subgraph(Self::clone(graph))?;
        }
        Ok(())
    }

    /// Removes a node with all its wires.
    pub fn remove(&mut self, id: NodeId) -> Result<(), Problem> {
        if self.get(id)?.kind.is_output {
            return Err(Problem::on_node(id, Fault::RemovingOutput));
        }
        self.nodes.remove(self.index_of(id));
        self.indices = NodeIndices::of(&self.nodes);
        for input in self.nodes.iter_mut().flat_map(|node| &mut node.inputs) {
            input.wire.take_if(|wire| wire.node == id);
        }
        Ok(())
    }

    /// Wires an output to an input, in place of any wire that it had. An output with no name is the first.
    pub fn connect(&mut self, from: NodeId, output: &str, to: NodeId, input: &str) -> Result<(), Problem> {
        let source = self.get(from)?;
        let target = self.get(to)?;
        let index = target.input_index(input)?;
        let wire = target.check_wire(index, source, source.output_index(output)?)?;
        if from == to {
            return Err(Problem::on_socket(to, input, Fault::WouldWireToItself));
        }
        if self.dependency_order([from]).contains(&self.index_of(to)) {
            return Err(Problem::on_socket(to, input, Fault::WouldMakeCycle { from }));
        }
        self.get_mut(to)?.inputs[index].wire = Some(wire);
        Ok(())
    }

    /// Takes the wire from an input, which goes back to its value.
    pub fn disconnect(&mut self, id: NodeId, input: &str) -> Result<(), Problem> {
        let node = self.get_mut(id)?;
        let index = node.input_index(input)?;
        node.inputs[index].wire = None;
        Ok(())
    }

    /// Sets the one to four numbers that an input takes without a wire. None puts its default back.
    pub fn set_value(&mut self, id: NodeId, input: &str, numbers: &[f64]) -> Result<(), Problem> {
        let node = self.get_mut(id)?;
        let index = node.input_index(input)?;
        let value = Value::unless_empty(numbers).map_err(|error| Problem::on_socket(id, input, error))?;
        node.inputs[index].value = value;
        Ok(())
    }

    /// Sets a node's text. Inputs whose names stay keep their wires and values.
    pub fn set_text(&mut self, id: NodeId, text: &str) -> Result<(), Problem> {
        let old = self.get(id)?;
        let new = self.make_node(id, old.kind(), text)?.in_place_of(old, |input| input);
        *self.get_mut(id)? = new;
        Ok(())
    }

    /// Sets what an editor calls a node. With no label, that is its kind.
    pub fn set_label(&mut self, id: NodeId, label: &str) -> Result<(), Problem> {
        self.get_mut(id)?.label = label.into();
        Ok(())
    }

    /// Changes the kind of its output node. Inputs that both kinds have keep their wires and values, and Albedo counts
    /// as Color. It fails if some node doesn't belong in a graph of that purpose.
    pub fn set_purpose(&mut self, purpose: Purpose) -> Result<(), Problem> {
        self.nodes.iter().try_for_each(|node| node.check_belongs_in(purpose))?;
        let kind = LIBRARY.definition(purpose.output_kind());
        let old = self.output();
        let colour = old.kind.inputs[0].name.as_str();
        let renamed = |input| if input == colour { kind.inputs[0].name.as_str() } else { input };
        let new = Node::plain(old.id, kind).in_place_of(old, renamed);
        *self.get_mut(self.output)? = new;
        Ok(())
    }

    /// Makes a node work at a type, or at whatever its wires give it.
    pub fn set_type(&mut self, id: NodeId, ty: Option<Type>) -> Result<(), Problem> {
        let node = self.get_mut(id)?;
        let old_type = node.forced_type;
        node.force_type(ty)?;
        if let Err(problem) = self.check_wires() {
            self.get_mut(id)?.forced_type = old_type;
            return Err(problem);
        }
        Ok(())
    }

    /// Checks that the types of its nodes allow every wire.
    fn check_wires(&self) -> Result<(), Problem> {
        for node in &self.nodes {
            for (index, input) in node.inputs.iter().enumerate() {
                if let Some(wire) = input.wire {
                    node.check_wire(index, self.get(wire.node)?, wire.output.into())?;
                }
            }
        }
        Ok(())
    }

    /// Sets where an editor shows a node.
    pub fn set_position(&mut self, id: NodeId, position: [f64; 2]) -> Result<(), Problem> {
        self.get_mut(id)?.move_to(position)
    }

    /// Takes in a graph that ends with a SubgraphOutput, for Subgraph nodes to use by its name.
    pub fn add_subgraph(&mut self, graph: Self) -> Result<(), Problem> {
        if self.subgraph(&graph.name).is_some() {
            return Err(Problem::new(Fault::SubgraphNameTaken(graph.name)));
        }
        self.subgraphs.push(Subgraph::new(graph)?);
        Ok(())
    }

    /// A node that this graph could take.
    fn make_node(&self, id: NodeId, kind: &str, text: &str) -> Result<Node, Problem> {
        let node = Node::new(id, kind, text, |name| self.subgraph(name))?;
        if node.size() > 1 && self.size() + node.size() > MAX_NODES {
            return Err(Problem::new(Fault::TooManyNodesExpanded));
        }
        node.check_belongs_in(self.purpose())?;
        Ok(node)
    }

    pub(super) fn get_mut(&mut self, id: NodeId) -> Result<&mut Node, Problem> {
        let index = self.indices.get(id).ok_or_else(|| Problem::on_node(id, Fault::NoSuchNode))?;
        Ok(&mut self.nodes[index])
    }
}
