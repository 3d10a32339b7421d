//! Making one frame's egui-snarl from the graph.

use std::collections::{BTreeSet, HashMap};

use eframe::egui::{Color32, Frame, Stroke, Vec2};
use egui_snarl::{
    InPinId, OutPinId, Snarl,
    ui::{NodeLayout, PinPlacement, SelectionStyle, SnarlStyle, WireStyle},
};
use scumble_graph::{Graph, NodeId};

use super::{
    geometry::{PIN_SIZE, WIRE_BEND, WIRE_WIDTH, node_position},
    view::{MAX_ZOOM, MIN_ZOOM},
    wires,
};
use crate::editor::theme;

/// A snarl of the near nodes, in which a node's number is its index in the graph.
pub(super) fn build(graph: &Graph, near: &BTreeSet<NodeId>) -> Snarl<NodeId> {
    // The snarl numbers nodes as they are put in, so the far ones go in too, and are then taken out.
    let mut snarl = Snarl::new();
    for node in graph.nodes() {
        snarl.insert_node(node_position(node), node.id());
    }
    let mut snarl_ids = HashMap::with_capacity(near.len());
    for (index, node) in graph.nodes().iter().enumerate() {
        let snarl_id = egui_snarl::NodeId(index);
        if near.contains(&node.id()) {
            snarl_ids.insert(node.id(), snarl_id);
        } else {
            snarl.remove_node(snarl_id);
        }
    }

    for wire in wires::all(graph) {
        if let Some(&from) = snarl_ids.get(&wire.from.node)
            && let Some(&to) = snarl_ids.get(&wire.to.node)
        {
            snarl.connect(OutPinId { node: from, output: wire.from.index }, InPinId { node: to, input: wire.to.index });
        }
    }
    snarl
}

pub(super) fn style() -> SnarlStyle {
    SnarlStyle {
        node_layout: Some(NodeLayout::flipped_sandwich()),
        collapsible: Some(false),
        header_drag_space: Some(Vec2::ZERO),
        pin_placement: Some(PinPlacement::Edge),
        pin_size: Some(PIN_SIZE),
        wire_width: Some(WIRE_WIDTH),
        wire_frame_size: Some(WIRE_BEND),
        wire_style: Some(WireStyle::Bezier3),
        wire_smoothness: Some(0.3),
        bg_frame: Some(Frame::new().fill(theme::CANVAS)),
        min_scale: Some(MIN_ZOOM),
        max_scale: Some(MAX_ZOOM),
        centering: Some(false),
        select_stoke: Some(Stroke::new(1.0, theme::ACCENT)),
        select_fill: Some(theme::ACCENT.gamma_multiply(0.1)),
        // The snarl's own selection can't be set, so the canvas keeps one, and shows that.
        select_style: Some(SelectionStyle { fill: Color32::TRANSPARENT, stroke: Stroke::NONE, ..Default::default() }),
        ..SnarlStyle::new()
    }
}
