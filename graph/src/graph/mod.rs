//! A graph that is known to be sound, and its nodes.

mod arrange;
mod edit;
mod group;
mod indices;
mod node;
mod subgraph;

use std::fmt;

pub use self::node::Node;
pub(crate) use self::{
    indices::NodeIndices,
    node::{Input, Wire},
    subgraph::{MAX_SUBGRAPH_DEPTH, Subgraph},
};
use crate::{Problem, fault::Fault};

/// The most nodes in a graph, with each use of a subgraph counting for all of its own.
pub(crate) const MAX_NODES: usize = 250_000;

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
    const ALL: [Self; 4] = [Self::Surface, Self::Unlit, Self::Screen, Self::Subgraph];

    /// The kind of node that such a graph ends with.
    pub(crate) fn output_kind(self) -> &'static str {
        match self {
            Self::Surface => "SurfaceOutput",
            Self::Unlit => "UnlitOutput",
            Self::Screen => "ScreenOutput",
            Self::Subgraph => "SubgraphOutput",
        }
    }

    /// That of a graph which ends with this output node.
    pub(crate) fn of(output: &Node) -> Self {
        Self::ALL.into_iter().find(|purpose| purpose.output_kind() == output.kind()).expect("it is an output node")
    }
}

/// How a graph covers what lies behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transparency {
    /// Wholly.
    Opaque,
    /// By its alpha, which the host must blend with.
    Blended,
    /// Wholly, but its shader discards some pixels.
    Clipped,
}

/// Nodes and the wires between them. It always has one output node, no cycle and no wire of an impossible type.
#[derive(Clone, PartialEq)]
pub struct Graph {
    /// For people, and for the Subgraph nodes of graphs that hold it.
    pub name: String,
    pub(crate) nodes: Vec<Node>,
    pub(crate) indices: NodeIndices,
    pub(crate) output: NodeId,
    pub(crate) subgraphs: Vec<Subgraph>,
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
        self.indices.get(id).map(|index| &self.nodes[index])
    }

    /// Its output node.
    pub fn output(&self) -> &Node {
        &self.nodes[self.index_of(self.output)]
    }

    /// What it is for.
    pub fn purpose(&self) -> Purpose {
        Purpose::of(self.output())
    }

    /// What its output's Alpha does.
    pub fn transparency(&self) -> Transparency {
        let output = self.output();
        let is_set = |input, is_default: fn(f64) -> bool| {
            output.source(input).is_some() || output.value(input).is_some_and(|numbers| !is_default(numbers[0]))
        };
        if is_set("Clip", |clip| clip <= 0.0) {
            Transparency::Clipped
        } else if is_set("Alpha", |alpha| alpha >= 1.0) {
            Transparency::Blended
        } else {
            Transparency::Opaque
        }
    }

    /// The names of the subgraphs that it holds.
    pub fn subgraphs(&self) -> impl Iterator<Item = &str> {
        self.subgraphs.iter().map(|subgraph| subgraph.graph.name.as_str())
    }

    /// A node and all that it reads, each after its own inputs. It is empty if there is no such node.
    pub fn upstream(&self, id: NodeId) -> Vec<NodeId> {
        if self.node(id).is_none() {
            return Vec::new();
        }
        self.dependency_order([id]).into_iter().map(|index| self.nodes[index].id).collect()
    }

    /// A node that a user named.
    pub(crate) fn get(&self, id: NodeId) -> Result<&Node, Problem> {
        self.node(id).ok_or_else(|| Problem::on_node(id, Fault::NoSuchNode))
    }

    /// The index in `nodes` of a node that is known to be there.
    pub(crate) fn index_of(&self, id: NodeId) -> usize {
        self.indices.get(id).expect("wires and the output name nodes that are there")
    }

    /// The indices of these nodes and all that they read, each after its own inputs.
    pub(crate) fn dependency_order(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<usize> {
        struct Visit {
            node: usize,
            next_input: usize,
        }

        let mut order = Vec::with_capacity(self.nodes.len());
        let mut seen = vec![false; self.nodes.len()];
        let mut enter = |id: NodeId, path: &mut Vec<Visit>| {
            let node = self.index_of(id);
            if !seen[node] {
                seen[node] = true;
                path.push(Visit { node, next_input: 0 });
            }
        };
        // The search is depth-first, with a stack of its own because chains can be long.
        let mut path = Vec::new();
        for root in roots {
            enter(root, &mut path);
            while let Some(visit) = path.last_mut() {
                if let Some(input) = self.nodes[visit.node].inputs.get(visit.next_input) {
                    visit.next_input += 1;
                    if let Some(wire) = input.wire {
                        enter(wire.node, &mut path);
                    }
                } else {
                    order.push(visit.node);
                    path.pop();
                }
            }
        }
        order
    }

    /// The nodes that it comes to with its subgraphs written out.
    pub(crate) fn size(&self) -> usize {
        self.nodes.iter().map(Node::size).sum()
    }

    fn subgraph(&self, name: &str) -> Option<&Subgraph> {
        self.subgraphs.iter().find(|subgraph| subgraph.graph.name == name)
    }
}
