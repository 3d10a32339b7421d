//! Other programs' graphs, as the nodes of our form.

pub(super) mod enigma;
mod enigma_kinds;
pub(super) mod spark;
mod spark_node;

use thiserror::Error;

use self::spark_node::NumbersError;
use super::schema;
use crate::{NodeId, Problem, language::Socket};

/// The nodes are not yet checked.
pub(super) struct Imported {
    pub name: String,
    pub nodes: Vec<schema::Node>,
    /// The faults that can't be seen from the nodes.
    pub problems: Vec<Problem>,
    /// What was left out, and may not matter.
    pub warnings: Vec<Problem>,
}

/// A fault that only another program's form can have.
#[derive(Debug, Error)]
pub(crate) enum ImportError {
    #[error("there is no such node, but node {from} is wired to it")]
    WireIntoNothing { from: NodeId },

    // ENIGMA's.
    #[error("its kind or its operation is not set; choose one")]
    KindNotSet,
    #[error("ENIGMA's node has no such input")]
    NoSuchInputPort,
    #[error("ENIGMA's node has no such output")]
    NoSuchOutputPort,

    // SparkEngine's.
    #[error("write {written:?} as {key:?}")]
    MisspelledKey { written: String, key: &'static str },
    #[error("the graph names no output node; set surfaceOutputNodeID or unlitOutputNodeID")]
    NoOutputNamed,
    #[error("both outputs are set, to nodes {surface} and {unlit}; make one of the two ids 0")]
    BothOutputsNamed { surface: NodeId, unlit: NodeId },
    #[error("{key} names it as the output, but there is no such node; name a {wanted}")]
    NamedOutputMissing { key: &'static str, wanted: &'static str },
    #[error("{key} names it as the output, but it is a {found:?}; name a {wanted}")]
    NamedOutputOfWrongKind { key: &'static str, wanted: &'static str, found: String },
    #[error("the property is {text:?}, which {cause}")]
    BadProperty { text: String, cause: NumbersError },
    #[error("its property {key:?} is not read; call it {wanted:?}")]
    UnreadProperty { key: String, wanted: &'static str },
    #[error("its property {key:?} is ignored; a {kind} reads {known}")]
    IgnoredProperty { key: String, kind: &'static str, known: String },
    #[error("the value of its input {index} is ignored; a {kind} has {count} inputs, counted from 0")]
    IgnoredInput { index: usize, kind: &'static str, count: usize },
}

/// A socket's name, or else its number, which checking then reports.
fn socket_name(sockets: &[Socket], index: usize) -> String {
    sockets.get(index).map_or_else(|| index.to_string(), |socket| socket.name.clone())
}

fn wired_input(socket: String, from: NodeId, output: String) -> schema::Input {
    schema::Input { socket, from: Some(from), output, value: Vec::new() }
}

fn valued_input(socket: String, value: Vec<f64>) -> schema::Input {
    schema::Input { socket, from: None, output: String::new(), value }
}
