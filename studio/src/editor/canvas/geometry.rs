//! The sizes of a node's parts, and where nodes are. All are in the graph's space.

use eframe::egui::{Margin, Pos2, Rect, vec2};
use scumble_graph::{Node, NodeId};

use super::wires::Socket;

/// Inside a node's frame.
pub(super) const NODE_WIDTH: f32 = 176.0;
pub(super) const NODE_MARGIN: Margin = Margin::symmetric(10, 5);
pub(super) const HEADER_HEIGHT: f32 = 16.0;
pub(super) const ROW_HEIGHT: f32 = 20.0;
pub(super) const ROW_GAP: f32 = 2.0;
pub(super) const PIN_SIZE: f32 = 11.0;
pub(super) const WIRE_WIDTH: f32 = 2.5;
/// How far a long wire's control points are from its ends.
pub(super) const WIRE_BEND: f32 = 120.0;

/// The corner of its header, kept to where a float can still tell pixels apart.
pub(super) fn node_position(node: &Node) -> Pos2 {
    Pos2::from(node.position().map(|coordinate| coordinate.clamp(-1e6, 1e6) as f32))
}

/// About what a node takes, without laying it out.
pub(super) fn estimated_rect(node: &Node) -> Rect {
    let rows = node.inputs().len() + node.outputs().len();
    let height = 80.0 + (ROW_HEIGHT + ROW_GAP) * rows as f32;
    Rect::from_min_size(node_position(node), vec2(NODE_WIDTH, height))
}

pub(super) struct PlacedNode {
    pub id: NodeId,
    pub rect: Rect,
}

pub(super) struct PlacedInput {
    pub socket: Socket,
    pub pin: Pos2,
}

/// Where one frame drew things, from the back to the front.
#[derive(Default)]
pub(super) struct FrameLayout {
    pub nodes: Vec<PlacedNode>,
    pub inputs: Vec<PlacedInput>,
}

impl FrameLayout {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.inputs.clear();
    }

    pub fn node_at(&self, position: Pos2) -> Option<NodeId> {
        self.nodes.iter().rev().find(|node| node.rect.contains(position)).map(|node| node.id)
    }

    pub fn input_at(&self, position: Pos2) -> Option<Socket> {
        self.inputs.iter().rev().find(|input| input.pin.distance(position) < PIN_SIZE).map(|input| input.socket)
    }

    pub fn nodes_touching(&self, rect: Rect) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().filter(move |node| node.rect.intersects(rect)).map(|node| node.id)
    }
}
