//! Writing our own form.

use std::path::Path;

use prost::Message;

use super::{VERSION, schema};
use crate::{
    Graph, Node, Problem,
    fault::Fault,
    graph::{Input, Wire},
};

/// Those of pictures, shaders and scenes.
const OTHER_EXTENSIONS: [&str; 17] = [
    "bmp", "dds", "exr", "glb", "glsl", "gltf", "hlsl", "html", "jpeg", "jpg", "png", "tga", "tif", "tiff", "toml",
    "webp", "wgsl",
];

impl Graph {
    /// Our form as binary protobuf.
    pub fn to_binary(&self) -> Vec<u8> {
        file_message(self).encode_to_vec()
    }

    /// Our form as JSON, with a line for each node.
    pub fn to_json(&self) -> String {
        graph_json(&file_message(self), "") + "\n"
    }

    /// Our form for a file: JSON if its name ends with `.json`, and otherwise binary. It refuses the name of a picture,
    /// a shader or a scene.
    pub fn to_bytes_for(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "json" {
            Ok(self.to_json().into_bytes())
        } else if OTHER_EXTENSIONS.iter().any(|&other| extension == other) {
            Err(Problem::new(Fault::MisleadingExtension(path.into())))
        } else {
            Ok(self.to_binary())
        }
    }
}

/// Only the outermost graph has a version.
pub(super) fn file_message(graph: &Graph) -> schema::Graph {
    let message = graph_message(graph);
    schema::Graph { version: if has_labels(&message) { VERSION } else { 1 }, ..message }
}

fn has_labels(graph: &schema::Graph) -> bool {
    graph.nodes.iter().any(|node| !node.label.is_empty()) || graph.subgraphs.iter().any(has_labels)
}

pub(super) fn graph_message(graph: &Graph) -> schema::Graph {
    schema::Graph {
        version: 0,
        name: graph.name.clone(),
        nodes: graph.nodes.iter().map(|node| node_message(graph, node)).collect(),
        subgraphs: graph.subgraphs.iter().map(|subgraph| graph_message(&subgraph.graph)).collect(),
    }
}

fn node_message(graph: &Graph, node: &Node) -> schema::Node {
    let mut inputs = Vec::new();
    for (socket, &Input { wire, value }) in node.inputs().zip(&node.inputs) {
        if wire.is_some() || value.is_some() {
            inputs.push(schema::Input {
                socket: socket.into(),
                from: wire.map(|wire| wire.node),
                output: wire.map_or("", |wire| output_name(graph, wire)).into(),
                value: value.map_or(Vec::new(), |value| value.numbers().into()),
            });
        }
    }
    let [x, y] = node.position;
    schema::Node {
        id: node.id,
        kind: node.kind().into(),
        r#type: node.forced_type.map_or("", |ty| ty.name()).into(),
        text: node.text.clone(),
        inputs,
        x,
        y,
        label: node.label.clone(),
    }
}

/// A first output goes without its name.
fn output_name(graph: &Graph, wire: Wire) -> &str {
    if wire.output == 0 {
        return "";
    }
    let source = &graph.nodes[graph.index_of(wire.node)];
    &source.kind.outputs[usize::from(wire.output)].name
}

/// `indent` is that of the graph's braces.
fn graph_json(graph: &schema::Graph, indent: &str) -> String {
    let field_indent = format!("{indent}  ");
    let item_indent = format!("{indent}    ");
    let mut fields = Vec::new();
    if graph.version > 0 {
        fields.push(format!("\"version\": {}", graph.version));
    }
    fields.push(format!("\"name\": {}", compact_json(&graph.name)));
    let nodes: Vec<String> = graph.nodes.iter().map(compact_json).collect();
    fields.push(format!("\"nodes\": [{}]", one_to_a_line(&nodes, &field_indent)));
    if !graph.subgraphs.is_empty() {
        let subgraphs: Vec<String> = graph.subgraphs.iter().map(|inner| graph_json(inner, &item_indent)).collect();
        fields.push(format!("\"subgraphs\": [{}]", one_to_a_line(&subgraphs, &field_indent)));
    }
    format!("{{{}}}", one_to_a_line(&fields, indent))
}

/// What goes between two brackets that have this indent.
fn one_to_a_line(items: &[String], indent: &str) -> String {
    let separator = format!(",\n{indent}  ");
    format!("\n{indent}  {}\n{indent}", items.join(&separator))
}

fn compact_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("a graph is plain data")
}
