//! Making a subgraph of some nodes.

use super::{Graph, Node, NodeId, Purpose, Wire};
use crate::{Problem, fault::Fault, flat::Flat, language::same_name, library::LIBRARY};

/// How far the nodes at a new subgraph's border lie from its others, and from each other.
const BORDER_SPACING: [f64; 2] = [260.0, 170.0];

/// A wire, with the node and the input that it goes into.
struct Crossing {
    wire: Wire,
    reader: NodeId,
    input: usize,
}

impl Graph {
    /// Moves some nodes into a new subgraph, and puts a node that runs it in their place. The output node and a
    /// subgraph's own inputs stay outside. The graph draws what it did.
    #[doc(hidden)]
    pub fn group(&mut self, ids: &[NodeId], name: &str) -> Result<NodeId, Problem> {
        let stays = |node: &Node| node.kind.is_output || node.kind() == "SubgraphInput";
        let inside: Vec<NodeId> =
            self.nodes.iter().filter(|node| ids.contains(&node.id) && !stays(node)).map(Node::id).collect();
        if inside.is_empty() {
            return Err(Problem::new(Fault::NothingToGroup));
        }
        let entering = self.crossings(|from, to| !inside.contains(&from) && inside.contains(&to))?;
        let leaving = self.crossings(|from, to| inside.contains(&from) && !inside.contains(&to))?;
        let [sources, results] = [&entering, &leaving].map(|crossings| distinct_wires(crossings));
        if results.len() > LIBRARY.definition("Subgraph").outputs.len() {
            return Err(Problem::new(Fault::TooManyGroupOutputs(results.len())));
        }
        if sources.iter().any(|wire| self.upstream(wire.node).iter().any(|id| inside.contains(id))) {
            return Err(Problem::new(Fault::GroupWouldCycle));
        }

        let mut outer = self.clone();
        outer.add_subgraph(self.inner_graph(name, &inside, &entering, &results)?)?;
        let group = outer.add("Subgraph", name)?;
        let [[left, top], [right, bottom]] = self.corners(&inside);
        let node = outer.get_mut(group)?;
        node.position = [((left + right) / 2.0).round(), ((top + bottom) / 2.0).round()];
        for (input, &wire) in node.inputs.iter_mut().zip(&sources) {
            input.wire = Some(wire);
        }
        for crossing in &leaving {
            let output = results.iter().position(|&wire| wire == crossing.wire).expect("each is a result") as u8;
            outer.get_mut(crossing.reader)?.inputs[crossing.input].wire = Some(Wire { node: group, output });
        }
        inside.iter().try_for_each(|&id| outer.remove(id))?;
        *self = outer;
        Ok(group)
    }

    /// The wires whose two nodes pass a test. Each must carry floats.
    fn crossings(&self, crosses: impl Fn(NodeId, NodeId) -> bool) -> Result<Vec<Crossing>, Problem> {
        let mut crossings = Vec::new();
        for node in &self.nodes {
            for (input, wire) in node.inputs.iter().enumerate().filter_map(|(index, input)| Some((index, input.wire?)))
            {
                if !crosses(wire.node, node.id) {
                    continue;
                }
                if !self.get(wire.node)?.gives_floats(wire.output.into()) {
                    return Err(Problem::on_node(wire.node, Fault::WholeNumberAcrossGroup));
                }
                crossings.push(Crossing { wire, reader: node.id, input });
            }
        }
        Ok(crossings)
    }

    /// It names the subgraphs that it uses, and leaves them with this graph.
    fn inner_graph(
        &self,
        name: &str,
        inside: &[NodeId],
        entering: &[Crossing],
        results: &[Wire],
    ) -> Result<Self, Problem> {
        let mut inner = Self::new(name, Purpose::Subgraph);
        inner.subgraphs = self.subgraphs.clone();
        let copies = inner.paste(self, inside)?;
        inner.subgraphs.clear();
        let copy_of = |id: NodeId| copies[inside.iter().position(|&other| other == id).expect("it is inside")];
        let [[left, top], [right, _]] = self.corners(inside);

        let flat = Flat::new(self)?;
        let mut names: Vec<String> = Vec::new();
        for wire in distinct_wires(entering) {
            let mut readers = entering.iter().filter(|crossing| crossing.wire == wire).peekable();
            let first = readers.peek().expect("the wire is one of theirs");
            let socket = &self.get(first.reader)?.kind.inputs[first.input].name;
            let mut numbered =
                (1..).map(|number| if number == 1 { socket.clone() } else { format!("{socket} {number}") });
            let name =
                numbered.find(|name| !names.iter().any(|other| same_name(other, name))).expect("numbers never run out");
            let input = inner.add("SubgraphInput", &name)?;
            inner.set_position(input, [left - BORDER_SPACING[0], top + BORDER_SPACING[1] * names.len() as f64])?;
            // By itself, the subgraph then has the types that it has in use.
            let width = flat.outputs(wire.node)[usize::from(wire.output)].ty.width();
            inner.set_value(input, "Value", &[0.0; 4][..width])?;
            names.push(name);
            for crossing in readers {
                inner.get_mut(copy_of(crossing.reader))?.inputs[crossing.input].wire =
                    Some(Wire { node: input, output: 0 });
            }
        }
        let output = inner.get_mut(inner.output)?;
        output.position = [right + BORDER_SPACING[0], top];
        for (input, &wire) in output.inputs.iter_mut().zip(results) {
            input.wire = Some(Wire { node: copy_of(wire.node), ..wire });
        }
        Ok(inner)
    }

    /// The least and the most of some nodes' positions.
    fn corners(&self, ids: &[NodeId]) -> [[f64; 2]; 2] {
        let along = |axis: usize| ids.iter().map(move |&id| self.nodes[self.index_of(id)].position[axis]);
        [
            [0, 1].map(|axis| along(axis).fold(f64::MAX, f64::min)),
            [0, 1].map(|axis| along(axis).fold(f64::MIN, f64::max)),
        ]
    }
}

fn distinct_wires(crossings: &[Crossing]) -> Vec<Wire> {
    let mut wires = Vec::new();
    for crossing in crossings {
        if !wires.contains(&crossing.wire) {
            wires.push(crossing.wire);
        }
    }
    wires
}
