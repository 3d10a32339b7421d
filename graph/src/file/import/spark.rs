//! SparkEngine's materials, as JSON.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, de::IgnoredAny};

use super::{ImportError, Imported, schema, socket_name, spark_node::Node, wired_input};
use crate::{
    NodeId, Problem, Purpose,
    language::{Definition, Socket, same_name},
};

const SURFACE_KEY: &str = "surfaceOutputNodeID";
const UNLIT_KEY: &str = "unlitOutputNodeID";

#[derive(Deserialize)]
pub(in crate::file) struct Material {
    #[serde(rename = "materialName")]
    name: Option<String>,
    nodes: Vec<Node>,
    connections: Option<Vec<Connection>>,
    #[serde(rename = "surfaceOutputNodeID")]
    surface_output: Option<NodeId>,
    #[serde(rename = "unlitOutputNodeID")]
    unlit_output: Option<NodeId>,
    #[serde(flatten)]
    other_keys: OtherKeys,
}

#[derive(Deserialize)]
struct Connection {
    #[serde(rename = "fromNodeID")]
    from: NodeId,
    #[serde(rename = "fromSocketIndex")]
    output: usize,
    #[serde(rename = "toNodeID")]
    to: NodeId,
    #[serde(rename = "toSocketIndex")]
    input: usize,
}

/// SparkEngine's structures have more fields than are read, so only a misspelling of one that is read is a fault.
pub(super) type OtherKeys = BTreeMap<String, IgnoredAny>;

pub(super) fn misspellings(other_keys: &OtherKeys, read_keys: &[&'static str]) -> Vec<ImportError> {
    let mut errors = Vec::new();
    for written in other_keys.keys() {
        if let Some(&key) = read_keys.iter().find(|key| same_name(key, written)) {
            errors.push(ImportError::MisspelledKey { written: written.clone(), key });
        }
    }
    errors
}

pub(in crate::file) fn import(material: Material) -> Imported {
    let mut importer = Importer::default();
    for error in misspellings(&material.other_keys, &["materialName", "connections", SURFACE_KEY, UNLIT_KEY]) {
        importer.problems.push(Problem::new(error));
    }
    for node in material.nodes {
        importer.add_node(node);
    }
    for connection in material.connections.into_iter().flatten() {
        importer.connect(connection);
    }
    // There, an id of 0 names no node.
    let surface = material.surface_output.filter(|&id| id > 0);
    let unlit = material.unlit_output.filter(|&id| id > 0);
    if let Err(problem) = importer.choose_output(surface, unlit) {
        importer.problems.push(problem);
    }
    let Importer { nodes, problems, warnings, .. } = importer;
    Imported { name: material.name.unwrap_or_default(), nodes, problems, warnings }
}

/// One of their nodes that has been added.
#[derive(Clone, Copy)]
struct Known {
    /// Its index among the importer's nodes.
    index: usize,
    /// It is `None` for a kind that we lack, which checking reports.
    definition: Option<&'static Definition>,
}

impl Known {
    fn inputs(self) -> &'static [Socket] {
        self.definition.map_or(&[], Definition::foreign_inputs)
    }

    fn outputs(self) -> &'static [Socket] {
        self.definition.map_or(&[], |definition| &definition.outputs)
    }
}

#[derive(Default)]
struct Importer {
    nodes: Vec<schema::Node>,
    problems: Vec<Problem>,
    warnings: Vec<Problem>,
    /// The first node with each id.
    known: FxHashMap<NodeId, Known>,
}

impl Importer {
    fn add_node(&mut self, theirs: Node) {
        let known = Known { index: self.nodes.len(), definition: theirs.definition() };
        if let Some(definition) = known.definition {
            self.warnings.extend(theirs.ignored(definition));
        }
        let ours = theirs.convert(known.definition, &mut self.problems);
        self.known.entry(ours.id).or_insert(known);
        self.nodes.push(ours);
    }

    fn connect(&mut self, Connection { from, output, to, input }: Connection) {
        let Some(target) = self.known.get(&to) else {
            self.problems.push(Problem::on_node(to, ImportError::WireIntoNothing { from }));
            return;
        };
        let outputs = self.known.get(&from).map_or(&[][..], |source| source.outputs());
        let wire = wired_input(socket_name(target.inputs(), input), from, socket_name(outputs, output));
        self.nodes[target.index].inputs.push(wire);
    }

    fn choose_output(&mut self, surface: Option<NodeId>, unlit: Option<NodeId>) -> Result<(), Problem> {
        match (surface, unlit) {
            (Some(id), None) => self.keep_output(id, SURFACE_KEY, Purpose::Surface),
            (None, Some(id)) => self.keep_output(id, UNLIT_KEY, Purpose::Unlit),
            (Some(surface), Some(unlit)) => {
                Err(Problem::on_node(unlit, ImportError::BothOutputsNamed { surface, unlit }))
            }
            // SparkEngine has no key for our screen graphs.
            (None, None) if self.nodes.iter().any(|node| node.kind == Purpose::Screen.output_kind()) => Ok(()),
            (None, None) => Err(Problem::new(ImportError::NoOutputNamed)),
        }
    }

    /// As in SparkEngine, the id under `key` decides between output nodes, and the others are dead.
    fn keep_output(&mut self, id: NodeId, key: &'static str, purpose: Purpose) -> Result<(), Problem> {
        let wanted = purpose.output_kind();
        let Some(known) = self.known.get(&id) else {
            return Err(Problem::on_node(id, ImportError::NamedOutputMissing { key, wanted }));
        };
        let found = &self.nodes[known.index].kind;
        if found != wanted {
            return Err(Problem::on_node(
                id,
                ImportError::NamedOutputOfWrongKind { key, wanted, found: found.clone() },
            ));
        }
        let output_kinds = [Purpose::Surface.output_kind(), Purpose::Unlit.output_kind()];
        self.nodes.retain(|node| node.id == id || !output_kinds.contains(&node.kind.as_str()));
        Ok(())
    }
}
