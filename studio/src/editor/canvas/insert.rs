//! Putting a node into the middle of a wire.

use eframe::egui::Pos2;
use scumble_graph::{Graph, Node, NodeId};

use super::{
    Canvas,
    edits::{move_gesture, set_position},
    geometry::estimated_rect,
    reroute,
    wires::{self, LooseWire, Wire},
};
use crate::editor::document::Document;

/// Leads a wire through a node, and says whether it could. If not, the graph is as it was.
pub(super) fn splice(graph: &mut Graph, wire: Wire, node: NodeId) -> bool {
    let mut spliced = graph.clone();
    let fits = wires::attach(&mut spliced, LooseWire::FromOutput(wire.from), node)
        && wires::attach(&mut spliced, LooseWire::ToInput(wire.to), node);
    if fits {
        *graph = spliced;
    }
    fits
}

impl Canvas {
    /// The wire under a node that is being dragged, if that node is alone, has no wires yet, and would fit.
    pub(super) fn wire_to_insert_into(&self, graph: &Graph, held: &Node) -> Option<Wire> {
        let is_wired = wires::all(graph).any(|wire| wire.from.node == held.id() || wire.to.node == held.id());
        if is_wired || self.carried.len() > 1 {
            return None;
        }
        let rect = estimated_rect(held);
        let wire = self.layout.nearest_wire(rect.center(), rect.height() / 2.0)?;
        splice(&mut graph.clone(), wire, held.id()).then_some(wire)
    }

    /// Call it when the button is let go.
    pub(super) fn insert_dropped_node(&mut self, document: &mut Document) {
        if let (Some(wire), Some(node)) = (self.wire_under_node.take(), self.press.and_then(|press| press.node)) {
            document.edit_in_gesture(move_gesture(), |graph| {
                splice(graph, wire, node);
                Ok(())
            });
        }
    }

    /// Leads a wire through a new Reroute.
    pub(super) fn reroute(&mut self, document: &mut Document, wire: Wire, centre: Pos2) {
        let ty = document.socket_types().output(wire.from.node, wire.from.index);
        let added = document.edit(|graph| {
            let node = graph.add("Reroute", "")?;
            // Left to its wires, it would pass on a condition or a whole number as a float.
            graph.set_type(node, Some(ty).filter(|ty| !ty.is_float()))?;
            set_position(graph, node, centre - reroute::SIZE / 2.0)?;
            splice(graph, wire, node);
            Ok(node)
        });
        self.selection = added.into_iter().collect();
    }
}
