//! The graphs of ENIGMA's visual shader editor, as protobuf's binary or JSON.

use rustc_hash::FxHashMap;

pub(in crate::file) use self::generated::Shader;
use super::{ImportError, Imported, enigma_kinds::Equivalent, schema, socket_name, valued_input, wired_input};
use crate::{Node, NodeId, Problem, Type, language::Rule, library::LIBRARY};

#[allow(clippy::all, reason = "generated")]
pub(super) mod generated {
    include!(concat!(env!("OUT_DIR"), "/enigma.rs"));
    include!(concat!(env!("OUT_DIR"), "/enigma.serde.rs"));
}

/// Takes the place of a node whose kind is not set. It has inputs enough that its wires raise no further problems.
const PLACEHOLDER_KIND: &str = "Remap";
/// Every comparison of theirs has a tolerance at this port, though only equality uses it.
const TOLERANCE_PORT: usize = 2;
/// How far above and to the left of its reader an added comparison is placed.
const COMPARISON_OFFSET: f64 = 120.0;

pub(in crate::file) fn import(shader: &Shader) -> Imported {
    let mut importer = Importer::default();
    for node in &shader.nodes {
        importer.add_node(node);
    }
    for connection in &shader.connections {
        if let Err(problem) = importer.connect(connection) {
            importer.problems.push(problem);
        }
    }
    Imported { name: String::new(), nodes: importer.nodes, problems: importer.problems, warnings: Vec::new() }
}

/// One of their nodes that has been added.
struct Known {
    /// Its index among the importer's nodes.
    index: usize,
    /// Ours, without wires or values, to ask about its sockets.
    node: Node,
    equivalent: Equivalent,
}

#[derive(Default)]
struct Importer {
    nodes: Vec<schema::Node>,
    problems: Vec<Problem>,
    /// The first node with each id.
    known: FxHashMap<NodeId, Known>,
    /// Every id below this one is taken.
    next_spare_id: NodeId,
}

impl Importer {
    fn add_node(&mut self, theirs: &generated::Node) {
        let id = theirs.id.cast_unsigned();
        let mut equivalent = theirs.kind.as_ref().map(Equivalent::of).unwrap_or_default();
        let definition = match LIBRARY.node(equivalent.kind) {
            Some(definition) => definition,
            None => {
                self.problems.push(Problem::on_node(id, ImportError::KindNotSet));
                equivalent.ty = None;
                LIBRARY.definition(PLACEHOLDER_KIND)
            }
        };
        // Their output has no alpha, so ours keeps its default.
        let sockets = definition.foreign_inputs().iter().filter(|socket| socket.name != "Alpha");
        let inputs = sockets.map(|socket| valued_input(socket.name.clone(), equivalent.value(&socket.name))).collect();
        let index = self.nodes.len();
        self.nodes.push(schema::Node {
            id,
            kind: definition.name.into(),
            r#type: equivalent.ty.map_or("", Type::name).into(),
            text: String::new(),
            label: String::new(),
            inputs,
            x: theirs.x_coordinate,
            y: theirs.y_coordinate,
        });
        let node = Node { forced_type: equivalent.ty, ..Node::plain(id, definition) };
        self.known.entry(id).or_insert(Known { index, node, equivalent });
    }

    fn connect(&mut self, connection: &generated::Connection) -> Result<(), Problem> {
        let from = connection.from_node_id.cast_unsigned();
        let to = connection.to_node_id.cast_unsigned();
        let output = connection.from_port_index as usize;
        let input = connection.to_port_index as usize;
        // Checking reports a missing source, but would never see a wire whose target is missing.
        let source = self.known.get(&from);
        let target = self.known.get(&to).ok_or_else(|| Problem::on_node(to, ImportError::WireIntoNothing { from }))?;
        if !target.equivalent.has_input_port(input) {
            return Err(Problem::on_socket(to, &input.to_string(), ImportError::NoSuchInputPort));
        }
        if source.is_some_and(|source| !source.equivalent.has_output_port(output)) {
            return Err(Problem::on_socket(from, &output.to_string(), ImportError::NoSuchOutputPort));
        }
        if input == TOLERANCE_PORT && is_comparison_without_tolerance(&target.node) {
            return Ok(());
        }

        let output_name = match source {
            Some(source) if output == 0 => source.equivalent.first_output.into(),
            Some(source) => socket_name(&source.node.kind.outputs, output),
            None => output.to_string(),
        };
        let gives_floats = source.is_some_and(|Known { node, .. }| {
            node.output_index(&output_name).is_ok_and(|output| node.gives_floats(output))
        });
        let takes_condition = input < target.node.inputs.len() && target.node.takes_condition(input);
        let socket = socket_name(target.node.kind.foreign_inputs(), input);
        let reader = target.index;
        let wire = if gives_floats && takes_condition {
            let comparison = self.add_comparison(from, output_name, reader);
            wired_input(socket, comparison, String::new())
        } else {
            wired_input(socket, from, output_name)
        };
        self.nodes[reader].inputs.push(wire);
        Ok(())
    }

    /// There, a float above 0 is true. Here that takes a node, which goes beside the one at the index `reader`.
    fn add_comparison(&mut self, from: NodeId, output: String, reader: usize) -> NodeId {
        while self.known.contains_key(&self.next_spare_id) {
            self.next_spare_id += 1;
        }
        let id = self.next_spare_id;
        self.next_spare_id += 1;
        self.nodes.push(schema::Node {
            id,
            kind: "Greater".into(),
            r#type: Type::Float.name().into(),
            text: String::new(),
            label: String::new(),
            inputs: vec![wired_input("A".into(), from, output)],
            x: self.nodes[reader].x - COMPARISON_OFFSET,
            y: self.nodes[reader].y - COMPARISON_OFFSET,
        });
        id
    }
}

fn is_comparison_without_tolerance(node: &Node) -> bool {
    node.inputs.len() == 2 && node.kind.outputs[0].rule == Rule::Fixed(Type::Bool)
}
