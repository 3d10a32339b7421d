//! The type at each socket, which follows from the wires.

use std::collections::HashMap;

use scumble_graph::{Graph, NodeId, Problem, Type, flat::Flat};

struct NodeTypes {
    inputs: Vec<Type>,
    outputs: Vec<Type>,
}

/// A socket that it doesn't know counts as a float.
#[derive(Default)]
pub(in crate::editor) struct SocketTypes {
    nodes: HashMap<NodeId, NodeTypes>,
}

impl SocketTypes {
    pub fn infer(graph: &Graph) -> Result<Self, Problem> {
        let flat = Flat::new(graph)?;
        let mut nodes = HashMap::with_capacity(flat.order.len());
        for &node in &flat.order {
            let inputs = flat.inputs(node).iter().map(|slot| slot.ty).collect();
            let outputs = flat.outputs(node).iter().map(|slot| slot.ty).collect();
            nodes.insert(node, NodeTypes { inputs, outputs });
        }
        Ok(Self { nodes })
    }

    pub fn input(&self, node: NodeId, index: usize) -> Type {
        self.nodes.get(&node).and_then(|types| types.inputs.get(index)).copied().unwrap_or(Type::Float)
    }

    pub fn output(&self, node: NodeId, index: usize) -> Type {
        self.nodes.get(&node).and_then(|types| types.outputs.get(index)).copied().unwrap_or(Type::Float)
    }
}
