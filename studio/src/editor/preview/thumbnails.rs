//! Nodes' thumbnails, drawn by the CPU's interpreter so that none needs a shader.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use scumble_graph::{Interpreter, NodeId, Options};
use scumble_model::Frame;

use super::{Order, pictures::Pictures};

pub(super) const SIZE: [usize; 2] = [64, 64];

#[derive(Default)]
pub(super) struct Thumbnails {
    /// For each node, a hash of all that its picture depends on: now, and when it was drawn, with the turn it had then.
    wanted: HashMap<NodeId, u64>,
    drawn: HashMap<NodeId, (u64, usize)>,
    turn: usize,
    /// What a screen graph reads.
    pub scene: Option<Arc<Frame>>,
}

impl Thumbnails {
    pub fn follow(&mut self, order: &Order, pictures: &mut Pictures) {
        let graph = &order.graph;
        self.wanted.clear();
        self.drawn.retain(|&id, _| graph.node(id).is_some());
        let mut waiting = order.thumbnails.clone();
        while let Some(node) = waiting.last().and_then(|&id| graph.node(id)) {
            let mut sources = node.inputs().filter_map(|input| node.source(input));
            if let Some((from, _)) = sources.find(|(from, _)| !self.wanted.contains_key(from)) {
                waiting.push(from);
                continue;
            }
            let mut hasher = DefaultHasher::new();
            let time = graph.may_move(node).then_some(order.time.to_bits());
            (node.kind(), node.text(), node.forced_type(), time, &order.file).hash(&mut hasher);
            if node.kind() == "TextureSample" {
                pictures.read(&order.file, node.text()).ok().map(|picture| Arc::as_ptr(&picture)).hash(&mut hasher);
            }
            for input in node.inputs() {
                node.source(input).map(|(from, output)| (self.wanted[&from], output)).hash(&mut hasher);
                node.value(input).unwrap_or_default().iter().for_each(|number| number.to_bits().hash(&mut hasher));
            }
            self.wanted.insert(node.id(), hasher.finish());
            waiting.pop();
        }
    }

    /// Draws the stale one that has waited longest.
    pub fn next(&mut self, order: &Order, pictures: &mut Pictures) -> Option<(NodeId, Option<Frame>)> {
        let stale = self
            .wanted
            .iter()
            .filter(|&(id, hash)| order.thumbnails.contains(id) && self.drawn.get(id).is_none_or(|it| it.0 != *hash));
        let (&id, &hash) = stale.min_by_key(|&(id, _)| (self.drawn.get(id).map(|it| it.1), id))?;
        self.turn += 1;
        self.drawn.insert(id, (hash, self.turn));
        let mut options = Options::default();
        options.node = Some((id, String::new()));
        let draw = |interpreter: Interpreter| {
            let slots = pictures.slots(interpreter.textures(), &order.file, self.scene.as_ref());
            interpreter.draw(SIZE, order.time, &slots.iter().map(Arc::as_ref).collect::<Vec<_>>())
        };
        Some((id, Interpreter::new(&order.graph, &options).ok().map(draw)))
    }
}
