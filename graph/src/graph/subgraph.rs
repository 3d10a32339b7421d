//! A graph as a kind of node.

use std::sync::Arc;

use super::{Graph, Node, Purpose};
use crate::{
    Problem,
    fault::Fault,
    language::{Body, DefaultValue, Definition, Rule, Socket, TextRole, same_name},
    library::LIBRARY,
    types::Value,
};

/// How deep subgraphs can use or hold each other.
pub(crate) const MAX_SUBGRAPH_DEPTH: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Subgraph {
    pub graph: Arc<Graph>,
    /// The kind of the Subgraph nodes that name it.
    pub definition: Arc<Definition>,
}

impl Subgraph {
    pub fn new(graph: Graph) -> Result<Self, Problem> {
        let graph = Arc::new(graph);
        match define(&graph) {
            Ok(definition) => Ok(Self { graph, definition: Arc::new(definition) }),
            Err(fault) => Err(Problem::new(fault).in_subgraph(&graph.name)),
        }
    }
}

fn define(graph: &Arc<Graph>) -> Result<Definition, Fault> {
    if graph.purpose() != Purpose::Subgraph {
        return Err(Fault::NotASubgraph { output: graph.output().kind() });
    }
    let depth = 1 + deepest_within(graph);
    if depth > MAX_SUBGRAPH_DEPTH {
        return Err(Fault::SubgraphsTooDeep);
    }
    Ok(Definition {
        inputs: input_sockets(graph)?,
        reads_scene: graph.nodes.iter().any(|node| node.kind.reads_scene),
        body: Body::Subgraph { graph: Arc::clone(graph), size: graph.size(), depth },
        ..LIBRARY.definition("Subgraph").clone()
    })
}

/// The depth of the deepest subgraph that a graph uses or holds.
fn deepest_within(graph: &Graph) -> usize {
    let used = graph.nodes.iter().map(|node| &node.kind.body);
    let held = graph.subgraphs.iter().map(|subgraph| &subgraph.definition.body);
    let depths = used.chain(held).map(|body| match body {
        Body::Subgraph { depth, .. } => *depth,
        Body::Code { .. } => 0,
    });
    depths.max().unwrap_or(0)
}

/// One for each name among a graph's SubgraphInput nodes.
fn input_sockets(graph: &Graph) -> Result<Vec<Socket>, Fault> {
    let mut sockets: Vec<Socket> = Vec::new();
    for node in graph.nodes.iter().filter(|node| node.has_text_role(TextRole::InputName)) {
        if sockets.iter().any(|socket| same_name(&socket.name, &node.text)) {
            continue;
        }
        if sockets.len() == Node::MAX_INPUTS {
            return Err(Fault::TooManyInputs);
        }
        sockets.push(Socket {
            name: node.text.clone(),
            rule: node.forced_type.map_or(Rule::Free, Rule::Fixed),
            default: DefaultValue::Value(node.inputs[0].value.unwrap_or(Value::ZERO)),
            is_constant: false,
            is_optional: false,
        });
    }
    Ok(sockets)
}
