//! Writing our own form.

use super::schema;
use crate::{Graph, Node, graph::Input};

pub(super) fn message(graph: &Graph) -> schema::Graph {
    let input = |(socket, &Input { wire, value }): (&str, &Input)| {
        let named = wire.filter(|wire| wire.output > 0);
        let output = named.and_then(|wire| graph.node(wire.node)?.outputs().nth(wire.output.into()));
        (wire.is_some() || value.is_some()).then(|| schema::Input {
            socket: socket.into(),
            from: wire.map(|wire| wire.node),
            output: output.unwrap_or_default().into(),
            value: value.map_or(Vec::new(), |value| value.numbers().into()),
        })
    };
    let node = |node: &Node| schema::Node {
        id: node.id,
        kind: node.kind().into(),
        r#type: node.forced.map_or("", |ty| ty.name()).into(),
        text: node.text.clone(),
        inputs: node.inputs().zip(&node.inputs).filter_map(input).collect(),
        x: node.position[0],
        y: node.position[1],
    };
    schema::Graph {
        version: 0,
        name: graph.name.clone(),
        nodes: graph.nodes.iter().map(node).collect(),
        subgraphs: graph.subgraphs.iter().map(|subgraph| message(&subgraph.graph)).collect(),
    }
}

pub(super) fn json(graph: &schema::Graph, indent: &str) -> String {
    fn compact(value: &impl serde::Serialize) -> String {
        serde_json::to_string(value).expect("a graph is plain data")
    }
    let inner = format!("{indent}    ");
    let list = |name: &str, items: Vec<String>| {
        format!("\"{name}\": [\n{inner}{}\n{indent}  ]", items.join(&format!(",\n{inner}")))
    };
    let subgraphs: Vec<_> = graph.subgraphs.iter().map(|subgraph| json(subgraph, &inner)).collect();
    let fields = [
        (graph.version > 0).then(|| format!("\"version\": {}", graph.version)),
        Some(format!("\"name\": {}", compact(&graph.name))),
        Some(list("nodes", graph.nodes.iter().map(compact).collect())),
        (!subgraphs.is_empty()).then(|| list("subgraphs", subgraphs)),
    ];
    let fields: Vec<_> = fields.into_iter().flatten().collect();
    format!("{{\n{indent}  {}\n{indent}}}", fields.join(&format!(",\n{indent}  ")))
}
