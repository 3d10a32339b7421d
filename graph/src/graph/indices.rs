//! Finding a node by its id.

use rustc_hash::FxHashMap;

use super::{Node, NodeId};

const ABSENT: u32 = u32::MAX;

/// Each node's index in a graph's list. Editors count ids up from 0, so those are kept in a table, which a walk along
/// a large graph reads in order. In a hash map, each step would miss the cache.
#[derive(Clone)]
pub(crate) struct NodeIndices {
    small_ids: Vec<u32>,
    large_ids: FxHashMap<NodeId, u32>,
}

impl NodeIndices {
    pub fn with_capacity(nodes: usize) -> Self {
        Self { small_ids: vec![ABSENT; 2 * nodes + 16], large_ids: FxHashMap::default() }
    }

    pub fn of(nodes: &[Node]) -> Self {
        let mut indices = Self::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            indices.insert(node.id, index);
        }
        indices
    }

    pub fn get(&self, id: NodeId) -> Option<usize> {
        let index = *self.small_ids.get(id as usize).or_else(|| self.large_ids.get(&id))?;
        (index != ABSENT).then_some(index as usize)
    }

    /// Changes nothing, and gives false, if the id is taken.
    pub fn insert(&mut self, id: NodeId, index: usize) -> bool {
        let entry = match self.small_ids.get_mut(id as usize) {
            Some(entry) => entry,
            None => self.large_ids.entry(id).or_insert(ABSENT),
        };
        let is_free = *entry == ABSENT;
        if is_free {
            *entry = index as u32;
        }
        is_free
    }
}

/// They follow from the nodes, which a graph compares.
impl PartialEq for NodeIndices {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
