//! Finding a node by its id.

use rustc_hash::FxHashMap;

use super::{Node, NodeId};

const ABSENT: u32 = u32::MAX;

/// Where each node is in a graph's list. Editors count ids up from 0, so those are kept in a table, which a walk along
/// a large graph reads in order. In a hash map, each step would miss the cache.
#[derive(Clone)]
pub(crate) struct Places {
    low: Vec<u32>,
    high: FxHashMap<NodeId, u32>,
}

impl Places {
    pub fn for_nodes(count: usize) -> Self {
        Self { low: vec![ABSENT; 2 * count + 16], high: FxHashMap::default() }
    }

    pub fn of(nodes: &[Node]) -> Self {
        let mut places = Self::for_nodes(nodes.len());
        nodes.iter().enumerate().for_each(|(place, node)| _ = places.insert(node.id, place));
        places
    }

    pub fn get(&self, id: NodeId) -> Option<usize> {
        let place = *self.low.get(id as usize).or_else(|| self.high.get(&id))?;
        (place != ABSENT).then_some(place as usize)
    }

    /// Changes nothing, and gives false, if the id is taken.
    pub fn insert(&mut self, id: NodeId, place: usize) -> bool {
        let slot = self.low.get_mut(id as usize).unwrap_or_else(|| self.high.entry(id).or_insert(ABSENT));
        let is_free = *slot == ABSENT;
        if is_free {
            *slot = place as u32;
        }
        is_free
    }
}

/// They follow from the nodes, which a graph compares.
impl PartialEq for Places {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
