//! Counting a file's nodes without keeping them, since a parsed node can be sixty times the size of its bytes.

use prost::Message;
use serde::{Deserialize, de::IgnoredAny};

use crate::{fault::Fault, graph::MAX_NODES};

/// A node takes two bytes at the least, so a file of this size can't have too many.
const SURELY_SMALL_BYTES: usize = 2 * MAX_NODES;

/// All three forms call their nodes the same in JSON. A list of what has no size takes no memory.
#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonOutline {
    nodes: Vec<IgnoredAny>,
    subgraphs: Vec<JsonOutline>,
}

/// The tags are those of `proto/`.
#[derive(Message)]
struct BinaryOutline {
    #[prost(message, repeated, tag = "2")]
    enigma_nodes: Vec<()>,
    #[prost(message, repeated, tag = "12")]
    nodes: Vec<()>,
    #[prost(message, repeated, tag = "13")]
    subgraphs: Vec<BinaryOutline>,
}

impl JsonOutline {
    fn is_too_large(&self) -> bool {
        self.nodes.len() > MAX_NODES || self.subgraphs.iter().any(Self::is_too_large)
    }
}

impl BinaryOutline {
    fn is_too_large(&self) -> bool {
        self.nodes.len().max(self.enigma_nodes.len()) > MAX_NODES || self.subgraphs.iter().any(Self::is_too_large)
    }
}

/// Any other fault is left for the real parser to report.
pub(super) fn check_json(text: &[u8]) -> Result<(), Fault> {
    check(text, || serde_json::from_slice::<JsonOutline>(text).is_ok_and(|outline| outline.is_too_large()))
}

/// Likewise. The nodes before a fault count, since the real parser would take memory for them.
pub(super) fn check_binary(bytes: &[u8]) -> Result<(), Fault> {
    check(bytes, || {
        let mut outline = BinaryOutline::default();
        _ = outline.merge(bytes);
        outline.is_too_large()
    })
}

fn check(bytes: &[u8], is_too_large: impl FnOnce() -> bool) -> Result<(), Fault> {
    if bytes.len() > SURELY_SMALL_BYTES && is_too_large() { Err(Fault::TooManyNodes) } else { Ok(()) }
}
