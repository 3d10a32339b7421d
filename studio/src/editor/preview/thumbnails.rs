//! Nodes' thumbnails, drawn by the CPU's interpreter so that none needs a shader.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
    sync::Arc,
};

use scumble_graph::{Interpreter, Node, NodeId, Options};
use scumble_model::Frame;

use super::{request::Request, textures::TextureCache};
use crate::editor::{
    document::probe,
    kinds::{is_subgraph_call, is_texture_sample},
};

/// In pixels.
pub(super) const SIZE: [usize; 2] = [64, 64];

/// A hash of all that a node's picture depends on.
type Fingerprint = u64;

struct LastDrawn {
    fingerprint: Fingerprint,
    /// How many thumbnails had been drawn by then.
    turn: usize,
}

#[derive(Default)]
pub(super) struct Thumbnails {
    /// Of the nodes in view and of all that they read, as the graph is now.
    fingerprints: HashMap<NodeId, Fingerprint>,
    last_drawn: HashMap<NodeId, LastDrawn>,
    turn: usize,
    /// Of what any node may depend on besides its own inputs.
    surroundings: Fingerprint,
    /// What a screen graph reads, and the user's file that it shows.
    pub scene: Option<Arc<Frame>>,
    pub subject: Option<PathBuf>,
}

impl Thumbnails {
    /// Works out which thumbnails a request makes stale.
    pub fn update_fingerprints(&mut self, request: &Request, textures: &mut TextureCache) {
        let graph = &request.canvas;
        let mut hasher = DefaultHasher::new();
        // A subgraph's nodes show what they give where it is used, and so depend on all the rest.
        let whole = (!request.opened.is_empty()).then(|| request.graph.to_binary());
        (&request.base_file, &self.subject, &request.opened, graph.output().kind(), whole).hash(&mut hasher);
        self.surroundings = hasher.finish();
        self.fingerprints.clear();
        self.last_drawn.retain(|&id, _| graph.node(id).is_some());

        // Depth first, with a stack of its own, since a chain may be thousands of nodes long.
        let mut stack = request.thumbnails.clone();
        while let Some(node) = stack.last().and_then(|&id| graph.node(id)) {
            if let Some(source) = self.source_without_fingerprint(node) {
                stack.push(source);
            } else {
                let fingerprint = self.fingerprint(node, request, textures);
                self.fingerprints.insert(node.id(), fingerprint);
                stack.pop();
            }
        }
    }

    fn source_without_fingerprint(&self, node: &Node) -> Option<NodeId> {
        let sources = node.inputs().filter_map(|input| node.source(input));
        sources.map(|(source, _)| source).find(|source| !self.fingerprints.contains_key(source))
    }

    /// The nodes that it reads must have theirs already.
    fn fingerprint(&self, node: &Node, request: &Request, textures: &mut TextureCache) -> Fingerprint {
        let mut hasher = DefaultHasher::new();
        let time = request.canvas.may_move(node).then_some(request.time.to_bits());
        (node.kind(), node.text(), node.forced_type(), time, self.surroundings).hash(&mut hasher);
        if is_subgraph_call(node) {
            request.canvas.open_subgraph(node.text()).map(|inner| inner.to_binary()).hash(&mut hasher);
        }
        if is_texture_sample(node) {
            let picture = textures.read(&request.base_file, node.text()).ok();
            picture.map(Arc::as_ptr).hash(&mut hasher);
        }
        for input in node.inputs() {
            let wire = node.source(input).map(|(source, output)| (self.fingerprints[&source], output));
            wire.hash(&mut hasher);
            for number in node.value(input).unwrap_or_default() {
                number.to_bits().hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// The stale one in view that has waited longest. Those never drawn come first.
    pub fn next_stale(&self, request: &Request) -> Option<NodeId> {
        let stale = request.thumbnails.iter().copied().filter(|&id| self.is_stale(id));
        stale.min_by_key(|id| self.last_drawn.get(id).map(|drawn| drawn.turn))
    }

    fn is_stale(&self, node: NodeId) -> bool {
        let Some(&current) = self.fingerprints.get(&node) else { return false };
        self.last_drawn.get(&node).is_none_or(|drawn| drawn.fingerprint != current)
    }

    /// Draws a stale one. A node that can't be compiled has no picture, and is not tried again until it changes.
    pub fn draw(&mut self, node: NodeId, request: &Request, textures: &mut TextureCache) -> Option<Frame> {
        self.turn += 1;
        self.last_drawn.insert(node, LastDrawn { fingerprint: self.fingerprints[&node], turn: self.turn });

        let in_use = (!request.opened.is_empty()).then(|| probe(&request.graph, &request.opened, node)).flatten();
        let (graph, node) = in_use.as_ref().map_or((&*request.canvas, node), |(graph, node)| (graph, *node));
        let first_output = String::new();
        let mut options = Options::default();
        options.node = Some((node, first_output));
        let mut interpreter = Interpreter::new(graph, &options).ok()?;
        if interpreter.reads_normal() {
            options.sphere = Some(1.0);
            interpreter = Interpreter::new(graph, &options).ok()?;
        }
        let slots = textures.fill_slots(interpreter.textures(), &request.base_file, self.scene.as_ref());
        let slots: Vec<_> = slots.iter().map(Arc::as_ref).collect();
        Some(interpreter.draw(SIZE, request.time, &slots))
    }
}
