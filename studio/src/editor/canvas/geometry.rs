//! The sizes of a node's parts, and where nodes are. All are in the graph's space.

use eframe::egui::{Margin, Pos2, Rect, vec2};
use scumble_graph::{Node, NodeId};

use super::{
    notes, reroute, stops,
    wires::{Socket, Wire},
};
use crate::editor::kinds::{is_note, is_reroute};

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

pub(super) fn is_on_title(node: &Node, point: Pos2) -> bool {
    !is_reroute(node) && point.y < node_position(node).y + HEADER_HEIGHT + NODE_MARGIN.bottomf()
}

/// Of the row under a node's inputs: a line of text, a ramp or a curve.
pub(super) fn text_row_height(node: &Node) -> f32 {
    stops::height(node).unwrap_or(ROW_HEIGHT)
}

/// About what a node takes, without laying it out.
pub(super) fn estimated_rect(node: &Node) -> Rect {
    if is_note(node) {
        return notes::rect(node);
    }
    if is_reroute(node) {
        return reroute::rect(node);
    }
    let rows = node.inputs().len() + node.outputs().len();
    let height = 60.0 + text_row_height(node) + (ROW_HEIGHT + ROW_GAP) * rows as f32;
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

pub(super) struct PlacedWire {
    pub wire: Wire,
    /// The ends of its straight pieces.
    pub points: Vec<Pos2>,
}

impl PlacedWire {
    pub fn distance(&self, point: Pos2) -> f32 {
        self.points
            .windows(2)
            .map(|ends| squared_distance_to_line(point, ends[0], ends[1]))
            .fold(f32::MAX, f32::min)
            .sqrt()
    }
}

pub(super) fn squared_distance_to_line(point: Pos2, start: Pos2, end: Pos2) -> f32 {
    let share_along = (point - start).dot(end - start) / start.distance_sq(end).max(1.0);
    start.lerp(end, share_along.clamp(0.0, 1.0)).distance_sq(point)
}

/// Where one frame drew things, from the back to the front.
#[derive(Default)]
pub(super) struct FrameLayout {
    pub nodes: Vec<PlacedNode>,
    pub inputs: Vec<PlacedInput>,
    /// Those in view.
    pub wires: Vec<PlacedWire>,
}

impl FrameLayout {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.inputs.clear();
        self.wires.clear();
    }

    pub fn node_at(&self, position: Pos2) -> Option<NodeId> {
        self.nodes.iter().rev().find(|node| node.rect.contains(position)).map(|node| node.id)
    }

    pub fn input_at(&self, position: Pos2) -> Option<Socket> {
        self.inputs.iter().rev().find(|input| input.pin.distance(position) < PIN_SIZE).map(|input| input.socket)
    }

    pub fn wire_at(&self, position: Pos2) -> Option<Wire> {
        self.nearest_wire(position, 3.0 * WIRE_WIDTH)
    }

    pub fn nearest_wire(&self, position: Pos2, within: f32) -> Option<Wire> {
        let distances = self.wires.iter().map(|placed| (placed.distance(position), placed.wire));
        distances.filter(|(distance, _)| *distance < within).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, wire)| wire)
    }

    pub fn nodes_touching(&self, rect: Rect) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().filter(move |node| node.rect.intersects(rect)).map(|node| node.id)
    }
}
