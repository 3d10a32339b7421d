//! Changing a graph. An edit that is refused changes nothing.

use super::{Graph, MAX_NODES, Node, NodeId, Places, Purpose, Subgraph, node::Wire};
use crate::{Problem, Type, types::Value};

impl Graph {
    /// A graph of nothing but its output node, which has the id 0.
    pub fn new(name: impl Into<String>, purpose: Purpose) -> Self {
        let output = Node::new(0, purpose.output(), "", |_| None).expect("it is in the table");
        let nodes = vec![output];
        Self { name: name.into(), places: Places::of(&nodes), nodes, output: 0, subgraphs: vec![] }
    }

    /// Adds a node of a kind, with the text that the kind needs, if any.
    pub fn add(&mut self, kind: &str, text: &str) -> Result<NodeId, Problem> {
        let after = self.nodes.last().map_or(0, |node| node.id);
        let id = (after..=NodeId::MAX).chain(0..after).find(|&id| self.node(id).is_none()).expect("few are in use");
        let node = self.make(id, kind, text)?;
        if node.kind.is_output {
            return Err(Problem::new("a graph has one output node, so another can't be added"));
        }
        if self.nodes.len() >= MAX_NODES {
            return Err(Problem::new(format!("a graph has at most {MAX_NODES} nodes")));
        }
        self.places.insert(id, self.nodes.len());
        self.nodes.push(node);
        Ok(id)
    }

    /// Adds copies of another graph's nodes, with the wires among them and the subgraphs that they use, and gives the
    /// copies' ids in the same order.
    pub fn paste(&mut self, from: &Self, ids: &[NodeId]) -> Result<Vec<NodeId>, Problem> {
        let (nodes, subgraphs) = (self.nodes.len(), self.subgraphs.len());
        let pasted = self.append(from, ids);
        if pasted.is_err() {
            self.nodes.truncate(nodes);
            self.subgraphs.truncate(subgraphs);
            self.places = Places::of(&self.nodes);
        }
        pasted
    }

    fn append(&mut self, from: &Self, ids: &[NodeId]) -> Result<Vec<NodeId>, Problem> {
        let mut copies = vec![None; from.nodes.len()];
        for &id in ids {
            let node = from.get(id)?;
            let used = from.subgraphs.iter().find(|it| node.kind() == "Subgraph" && it.graph.name == node.text);
            if let Some(subgraph) = used.filter(|it| !self.subgraphs.contains(it)) {
                self.add_subgraph((*subgraph.graph).clone())?;
            }
            copies[from.place(id)] = Some(self.add(node.kind(), &node.text)?);
        }
        let copy_of = |id| copies[from.place(id)];
        let fill = |&id: &NodeId| {
            let (node, copy) = (from.get(id)?, self.get_mut(copy_of(id).expect("it was added"))?);
            (copy.inputs, copy.forced, copy.position) = (node.inputs.clone(), node.forced, node.position);
            for input in &mut copy.inputs {
                input.wire = input.wire.and_then(|wire| Some(Wire { node: copy_of(wire.node)?, ..wire }));
            }
            Ok(copy.id)
        };
        ids.iter().map(fill).collect()
    }

    /// Removes a node with all its wires.
    pub fn remove(&mut self, id: NodeId) -> Result<(), Problem> {
        if self.get(id)?.kind.is_output {
            return Err(Problem::on(id, "the output node can't be removed"));
        }
        self.nodes.remove(self.place(id));
        self.places = Places::of(&self.nodes);
        for input in self.nodes.iter_mut().flat_map(|node| &mut node.inputs) {
            input.wire.take_if(|wire| wire.node == id);
        }
        Ok(())
    }

    /// Wires an output to an input, in place of any wire that it had. An output with no name is the first.
    pub fn connect(&mut self, from: NodeId, output: &str, to: NodeId, input: &str) -> Result<(), Problem> {
        let (source, target) = (self.get(from)?, self.get(to)?);
        let index = target.input(input)?;
        let wire = target.wire(index, source, source.output(output)?)?;
        if self.ordered([from]).contains(&self.place(to)) {
            let cause = if from == to { "itself".into() } else { format!("node {from}, which reads it,") };
            return Err(Problem::at(to, input, format!("a wire from {cause} would make a cycle")));
        }
        self.get_mut(to)?.inputs[index].wire = Some(wire);
        Ok(())
    }

    /// Takes the wire from an input, which goes back to its value.
    pub fn disconnect(&mut self, id: NodeId, input: &str) -> Result<(), Problem> {
        let node = self.get_mut(id)?;
        node.input(input).map(|index| node.inputs[index].wire = None)
    }

    /// Sets the one to four numbers that an input takes without a wire. None puts its default back.
    pub fn set_value(&mut self, id: NodeId, input: &str, numbers: &[f64]) -> Result<(), Problem> {
        let node = self.get_mut(id)?;
        let value = (!numbers.is_empty()).then(|| Value::new(numbers)).transpose();
        let (index, value) = (node.input(input)?, value.map_err(|cause| Problem::at(id, input, cause))?);
        node.inputs[index].value = value;
        Ok(())
    }

    /// Sets a node's text. Inputs whose names stay keep their wires and values.
    pub fn set_text(&mut self, id: NodeId, text: &str) -> Result<(), Problem> {
        let old = self.get(id)?;
        let mut node = Node { forced: old.forced, position: old.position, ..self.make(id, old.kind(), text)? };
        for (name, input) in old.inputs().zip(&old.inputs) {
            if let Ok(index) = node.input(name) {
                node.inputs[index] = *input;
            }
        }
        *self.get_mut(id)? = node;
        Ok(())
    }

    /// Makes a node work at a type, or at whatever its wires give it.
    pub fn set_type(&mut self, id: NodeId, ty: Option<Type>) -> Result<(), Problem> {
        let mut changed = self.get(id)?.clone();
        changed.force(ty)?;
        let after = |other: NodeId| if other == id { &changed } else { &self.nodes[self.place(other)] };
        for node in self.nodes.iter().map(|node| after(node.id)) {
            for (index, wire) in node.inputs.iter().enumerate().filter_map(|(index, input)| Some((index, input.wire?)))
            {
                node.wire(index, after(wire.node), wire.output.into())?;
            }
        }
        *self.get_mut(id)? = changed;
        Ok(())
    }

    /// Sets where an editor shows a node.
    pub fn set_position(&mut self, id: NodeId, position: [f64; 2]) -> Result<(), Problem> {
        self.get_mut(id)?.place(position)
    }

    /// Takes in a graph that ends with a SubgraphOutput, for Subgraph nodes to use by its name.
    pub fn add_subgraph(&mut self, graph: Self) -> Result<(), Problem> {
        if self.subgraphs().any(|name| name == graph.name) {
            return Err(Problem::new(format!("there is already a subgraph called {:?}; rename it", graph.name)));
        }
        Subgraph::new(graph).map(|subgraph| self.subgraphs.push(subgraph))
    }

    fn make(&self, id: NodeId, kind: &str, text: &str) -> Result<Node, Problem> {
        let node =
            Node::new(id, kind, text, |name| self.subgraphs.iter().find(|subgraph| subgraph.graph.name == name))?;
        if node.size() > 1 && self.size() + node.size() > MAX_NODES {
            return Err(Problem::new(format!("a graph has at most {MAX_NODES} nodes, with its subgraphs written out")));
        }
        node.belongs(self.purpose()).map(|()| node)
    }

    pub(crate) fn get(&self, id: NodeId) -> Result<&Node, Problem> {
        self.node(id).ok_or_else(|| Problem::on(id, "there is no such node"))
    }

    fn get_mut(&mut self, id: NodeId) -> Result<&mut Node, Problem> {
        self.get(id)?;
        let place = self.place(id);
        Ok(&mut self.nodes[place])
    }
}
