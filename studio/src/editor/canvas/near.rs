//! Choosing the few nodes that are widgets in this frame, and so can be handled.

use eframe::egui::Pos2;
use scumble_graph::{Graph, NodeId};

use super::{
    Canvas,
    geometry::{estimated_rect, squared_distance_to_line},
    wires::{self, Wire},
};
use crate::editor::{document::Document, kinds::is_note, preview::Previews};

/// How many round the pointer the snarl holds.
const NEAR_NODES: usize = 24;
const NEAR_WIRES: usize = 8;

/// The nodes whose values and text are widgets too. Those of other nodes are only painted.
#[derive(Default)]
pub(super) struct EditableNodes {
    hovered: Option<NodeId>,
    pressed: Option<NodeId>,
    /// A field on this one may have text to give as it loses the focus.
    pressed_before: Option<NodeId>,
}

impl EditableNodes {
    /// With no node, the press was on the background.
    pub fn note_press(&mut self, node: Option<NodeId>) {
        self.pressed_before = self.pressed;
        self.pressed = node;
        self.hovered = node;
    }

    fn iter(&self) -> impl Iterator<Item = NodeId> {
        [self.hovered, self.pressed, self.pressed_before].into_iter().flatten()
    }

    pub fn contains(&self, node: NodeId) -> bool {
        self.iter().any(|editable| editable == node)
    }
}

impl Canvas {
    pub(super) fn choose_near_nodes(
        &mut self,
        document: &Document,
        previews: &Previews,
        pointer_on_screen: Option<Pos2>,
    ) {
        let graph = document.graph();
        let pointer = pointer_on_screen.map(|position| self.to_graph_space(position));
        let centre = pointer.unwrap_or_else(|| self.to_graph_space(self.area.center()));
        self.editable.hovered = pointer.and_then(|pointer| self.layout.node_at(pointer));

        // While a button is down no node leaves, since it may be what is held.
        if self.press.is_none() {
            self.near.clear();
        }
        self.near.extend(nearest_nodes(graph, centre));
        // A wire can be clicked only if the snarl has both its ends.
        for wire in nearest_wires(graph, centre) {
            self.near.insert(wire.from.node);
            self.near.insert(wire.to.node);
        }
        self.near.extend(self.editable.iter());

        // Only the snarl can lay out an error under a node.
        self.near.extend(previews.faulty_nodes());
        self.near.extend(self.drafts.keys());
        self.near.extend(document.notice().and_then(|notice| notice.node));
        self.near.retain(|&id| graph.node(id).is_some_and(|node| !is_note(node)));
    }
}

fn nearest_nodes(graph: &Graph, centre: Pos2) -> impl Iterator<Item = NodeId> {
    let by_distance = graph.nodes().iter().map(|node| (estimated_rect(node).center().distance_sq(centre), node.id()));
    nearest(by_distance.collect(), NEAR_NODES)
}

fn nearest_wires(graph: &Graph, centre: Pos2) -> impl Iterator<Item = Wire> {
    let by_distance = wires::all(graph).filter_map(|wire| Some((squared_distance(graph, wire, centre)?, wire)));
    nearest(by_distance.collect(), NEAR_WIRES)
}

/// From a point to a wire, which is taken to run straight between its nodes.
fn squared_distance(graph: &Graph, wire: Wire, point: Pos2) -> Option<f32> {
    let start = estimated_rect(graph.node(wire.from.node)?).right_center();
    let end = estimated_rect(graph.node(wire.to.node)?).left_center();
    Some(squared_distance_to_line(point, start, end))
}

fn nearest<T>(mut by_distance: Vec<(f32, T)>, count: usize) -> impl Iterator<Item = T> {
    by_distance.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
    by_distance.into_iter().take(count).map(|(_, item)| item)
}
