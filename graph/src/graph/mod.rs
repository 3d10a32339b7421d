//! A graph that is known to be sound, and its nodes.

mod arrange;
mod edit;
mod node;
mod places;

use std::{fmt, sync::Arc};

pub use self::node::Node;
pub(crate) use self::{node::Input, places::Places};
use crate::{
    Problem, Type,
    language::{Body, Default, Definition, Rule, Socket, same_name},
    library::LIBRARY,
    types::Value,
};

/// The most nodes in a graph, with each use of a subgraph counting for all of its own.
pub(crate) const MAX_NODES: usize = 250_000;
/// How deep subgraphs can use or hold each other.
const MAX_DEPTH: usize = 16;

/// A node's number, which stays the same through edits and in files.
pub type NodeId = u32;

/// What a graph is for, which its output node decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Purpose {
    /// A lit material.
    Surface,
    /// A material whose colour is written as it is.
    Unlit,
    /// A pass over a frame, which can read the scene's colour and depth.
    Screen,
    /// A part of other graphs.
    Subgraph,
}

impl Purpose {
    pub(crate) const ALL: [Self; 4] = [Self::Surface, Self::Unlit, Self::Screen, Self::Subgraph];

    pub(crate) fn output(self) -> &'static str {
        ["SurfaceOutput", "UnlitOutput", "ScreenOutput", "SubgraphOutput"][self as usize]
    }
}

/// Nodes and the wires between them. It always has one output node, no cycle and no wire of an impossible type.
#[derive(Clone, PartialEq)]
pub struct Graph {
    /// For people, and for the Subgraph nodes of graphs that hold it.
    pub name: String,
    pub(crate) nodes: Vec<Node>,
    pub(crate) places: Places,
    pub(crate) output: NodeId,
    pub(crate) subgraphs: Vec<Subgraph>,
}

/// A graph as a kind of node.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Subgraph {
    pub graph: Arc<Graph>,
    pub definition: Arc<Definition>,
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json())
    }
}

impl Graph {
    /// Its nodes, oldest first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// One of them.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.places.get(id).map(|place| &self.nodes[place])
    }

    /// Its output node.
    pub fn output(&self) -> &Node {
        &self.nodes[self.place(self.output)]
    }

    /// What it is for.
    pub fn purpose(&self) -> Purpose {
        Purpose::ALL.into_iter().find(|purpose| purpose.output() == self.output().kind()).expect("it is an output")
    }

    /// The names of the subgraphs that it holds.
    pub fn subgraphs(&self) -> impl Iterator<Item = &str> {
        self.subgraphs.iter().map(|subgraph| subgraph.graph.name.as_str())
    }

    pub(crate) fn place(&self, id: NodeId) -> usize {
        self.places.get(id).expect("wires and the output name nodes that are there")
    }

    /// The places of these nodes and all that they read, each after its own inputs.
    pub(crate) fn ordered(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::with_capacity(self.nodes.len()), vec![false; self.nodes.len()]);
        let mut fresh = |id| Some((self.place(id), 0)).filter(|(place, _)| !std::mem::replace(&mut seen[*place], true));
        let mut path = Vec::new();
        for root in roots {
            path.extend(fresh(root));
            while let Some((place, socket)) = path.last_mut() {
                let Some(input) = self.nodes[*place].inputs.get(*socket) else {
                    order.extend(path.pop().map(|(place, _)| place));
                    continue;
                };
                *socket += 1;
                path.extend(input.wire.and_then(|wire| fresh(wire.node)));
            }
        }
        order
    }

    /// A node and all that it reads, each after its own inputs. It is empty if there is no such node.
    pub fn upstream(&self, id: NodeId) -> Vec<NodeId> {
        self.ordered(self.node(id).map(Node::id)).into_iter().map(|place| self.nodes[place].id).collect()
    }

    /// Whether one of its nodes may read the time.
    #[doc(hidden)]
    pub fn may_move(&self, node: &Node) -> bool {
        fn is_clock(node: &Node) -> bool {
            node.kind() == "Time" || node.kind() == "Custom" && node.text().to_lowercase().contains("time")
        }
        fn has_clock(subgraph: &Subgraph) -> bool {
            subgraph.graph.nodes.iter().any(is_clock) || subgraph.graph.subgraphs.iter().any(has_clock)
        }
        is_clock(node) || node.kind() == "Subgraph" && self.subgraphs.iter().any(has_clock)
    }

    /// The nodes that it comes to with its subgraphs written out.
    pub(crate) fn size(&self) -> usize {
        self.nodes.iter().map(Node::size).sum()
    }
}

impl Subgraph {
    pub fn new(graph: Graph) -> Result<Self, Problem> {
        let fault = |message: String| Problem { subgraph: Some(graph.name.clone()), ..Problem::new(message) };
        let inner = graph.nodes.iter().map(|node| &*node.kind).chain(graph.subgraphs.iter().map(|it| &*it.definition));
        let depth = |it: &Definition| if let Body::Subgraph { depth, .. } = it.body { depth } else { 0 };
        let depth = 1 + inner.map(depth).max().unwrap_or(0);
        if graph.purpose() != Purpose::Subgraph {
            return Err(fault(format!("the output is a {}; use a SubgraphOutput", graph.output().kind())));
        }
        if depth > MAX_DEPTH {
            return Err(fault(format!("subgraphs use or hold each other more than {MAX_DEPTH} deep; flatten some")));
        }
        let mut definition = LIBRARY.definitions[LIBRARY.index("Subgraph")].clone();
        for node in graph.nodes.iter().filter(|node| node.kind() == "SubgraphInput") {
            if definition.inputs.len() == Node::MOST_INPUTS {
                return Err(fault(format!("there are more than {} inputs; pass vectors", Node::MOST_INPUTS)));
            }
            if !definition.inputs.iter().any(|input| same_name(&input.name, &node.text)) {
                let default = Default::Value(node.inputs[0].value.unwrap_or(Value::ZERO));
                let rule = node.forced.filter(|&ty| ty != Type::Bool).map_or(Rule::Free, Rule::Fixed);
                definition.inputs.push(Socket { name: node.text.clone(), rule, default, is_constant: false });
            }
        }
        definition.reads_scene = graph.nodes.iter().any(|node| node.kind.reads_scene);
        let (size, graph) = (graph.size(), Arc::new(graph));
        definition.body = Body::Subgraph { graph: graph.clone(), size, depth };
        Ok(Self { graph, definition: Arc::new(definition) })
    }
}
