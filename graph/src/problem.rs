//! What is wrong with a graph, for people.

use std::fmt;

use crate::{NodeId, fault::Fault};

/// One fault, and where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The subgraph that it is in, if any.
    pub subgraph: Option<String>,
    /// The node that it is on.
    pub node: Option<NodeId>,
    /// The socket of that node.
    pub socket: Option<String>,
    /// The cause, and what to do.
    pub message: String,
}

impl Problem {
    /// A fault of the graph as a whole.
    pub(crate) fn new(fault: impl Into<Fault>) -> Self {
        Self { subgraph: None, node: None, socket: None, message: fault.into().to_string() }
    }

    pub(crate) fn on_node(node: NodeId, fault: impl Into<Fault>) -> Self {
        Self { node: Some(node), ..Self::new(fault) }
    }

    pub(crate) fn on_socket(node: NodeId, socket: &str, fault: impl Into<Fault>) -> Self {
        Self { socket: Some(socket.into()), ..Self::on_node(node, fault) }
    }

    /// A problem is named after the innermost subgraph that it is in.
    pub(crate) fn in_subgraph(mut self, name: &str) -> Self {
        self.subgraph.get_or_insert_with(|| name.into());
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(subgraph) = &self.subgraph {
            write!(f, "in the subgraph {subgraph:?}, ")?;
        }
        match (self.node, &self.socket) {
            (Some(node), Some(socket)) => write!(f, "node {node}, socket {}: ", socket.escape_debug())?,
            (Some(node), None) => write!(f, "node {node}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// Every fault of a graph's file. It prints as a line for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problems(pub Vec<Problem>);

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = &self.0[..] {
            return only.fmt(f);
        }
        write!(f, "{} problems", self.0.len())?;
        for problem in &self.0 {
            write!(f, "\n  {problem}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Problems {}
