//! The nodes and wires that are far from the pointer. They are only painted, just where the snarl would put them.

use std::collections::HashMap;

use eframe::egui::{Color32, Pos2, Rect, Shape, Stroke, Ui, Vec2, epaint::CubicBezierShape, pos2, vec2};
use egui_snarl::ui::{PinInfo, SnarlStyle};
use scumble_graph::{Node, NodeId};

use super::{
    geometry::{
        HEADER_HEIGHT, NODE_MARGIN, NODE_WIDTH, PIN_SIZE, PlacedNode, PlacedWire, ROW_GAP, ROW_HEIGHT, WIRE_BEND,
        WIRE_WIDTH, node_position, text_row_height,
    },
    reroute,
    rows::{has_text_row, header_frame},
    viewer::Viewer,
    wires,
};
use crate::editor::{
    kinds::{is_note, is_reroute},
    theme,
};

/// From a node's rows to the edge of its frame: the margin and the outline.
const BORDER: Vec2 = vec2(11.5, 6.5);
/// The straight pieces of a wire.
const WIRE_SEGMENTS: usize = 12;

/// Where a node's rows are. From the top: its header, outputs, inputs and text.
struct NodeRows {
    header: Rect,
    first_output: Rect,
    first_input: Rect,
    text: Option<Rect>,
    all: Rect,
}

impl NodeRows {
    fn new(node: &Node, output_height: f32) -> Self {
        if is_reroute(node) {
            let all = reroute::rect(node).shrink2(BORDER);
            return Self { header: all, first_output: all, first_input: all, text: None, all };
        }
        let corner = node_position(node);
        let row = |top: f32, height: f32| Rect::from_min_size(corner + vec2(0.0, top), vec2(NODE_WIDTH, height));

        let outputs_top = HEADER_HEIGHT + NODE_MARGIN.bottomf() + ROW_GAP;
        // The snarl leaves a gap even for no outputs.
        let outputs_height = (node.outputs().len() as f32 * (output_height + ROW_GAP)).max(ROW_GAP);
        let inputs_top = outputs_top + outputs_height;
        let text_top = inputs_top + node.inputs().len() as f32 * (ROW_HEIGHT + ROW_GAP);
        let text = has_text_row(node).then(|| row(text_top, text_row_height(node)));
        let height = if let Some(text) = text {
            text_top + text.height()
        } else if node.inputs().len() > 0 {
            text_top - ROW_GAP
        } else {
            text_top
        };
        Self {
            header: row(0.0, HEADER_HEIGHT),
            first_output: row(outputs_top, output_height),
            first_input: row(inputs_top, ROW_HEIGHT),
            text,
            all: row(0.0, height),
        }
    }

    fn output_row(&self, index: usize) -> Rect {
        nth_row(self.first_output, index)
    }

    fn input_row(&self, index: usize) -> Rect {
        nth_row(self.first_input, index)
    }

    fn output_pin(&self, index: usize) -> Pos2 {
        pos2(self.all.right() + BORDER.x, self.output_row(index).center().y)
    }

    fn input_pin(&self, index: usize) -> Pos2 {
        pos2(self.all.left() - BORDER.x, self.input_row(index).center().y)
    }
}

fn nth_row(first: Rect, index: usize) -> Rect {
    first.translate(vec2(0.0, index as f32 * (first.height() + ROW_GAP)))
}

impl Viewer<'_> {
    pub(super) fn paint_far(&mut self, ui: &mut Ui, style: &SnarlStyle) {
        let nodes = self.graph.nodes();
        let rows: HashMap<_, _> =
            nodes.iter().map(|node| (node.id(), NodeRows::new(node, self.output_height(node)))).collect();
        self.show_notes(ui);
        self.paint_far_wires(ui, &rows);
        for node in nodes.iter().filter(|node| !is_note(node)) {
            if is_reroute(node) {
                self.paint_reroute(ui, node);
            }
            if !self.canvas.near.contains(&node.id()) {
                self.paint_far_node(ui, style, node, &rows[&node.id()]);
            }
        }
    }

    /// Notes where each is, and paints all but those with both ends in the snarl.
    fn paint_far_wires(&mut self, ui: &Ui, rows: &HashMap<NodeId, NodeRows>) {
        let types = self.document.socket_types();
        for wire @ wires::Wire { from, to } in wires::all(self.graph) {
            let start = rows[&from.node].output_pin(from.index);
            let end = rows[&to.node].input_pin(to.index);
            let Some(points) = wire_points(ui, start, end) else { continue };
            if self.canvas.wire_under_node == Some(wire) {
                ui.painter()
                    .add(Shape::line(points.clone(), Stroke::new(4.0 * WIRE_WIDTH, theme::ACCENT.gamma_multiply(0.6))));
            }
            self.canvas.layout.wires.push(PlacedWire { wire, points: points.clone() });
            if self.canvas.near.contains(&from.node) && self.canvas.near.contains(&to.node) {
                continue;
            }
            let start_colour = theme::type_colour(types.output(from.node, from.index));
            let end_colour = theme::type_colour(types.input(to.node, to.index));
            ui.painter().add(Shape::line(points, Stroke::new(WIRE_WIDTH, start_colour.lerp_to_gamma(end_colour, 0.5))));
        }
    }

    fn paint_far_node(&mut self, ui: &mut Ui, style: &SnarlStyle, node: &Node, rows: &NodeRows) {
        self.canvas.layout.nodes.push(PlacedNode { id: node.id(), rect: rows.all.expand2(BORDER) });
        if !ui.is_rect_visible(rows.all.expand(BORDER.x + PIN_SIZE)) {
            return;
        }
        if !is_reroute(node) {
            ui.painter().extend([self.body_frame(node.id()).paint(rows.all), header_frame(node).paint(rows.header)]);
        }
        self.header_row(ui, rows.header, node);
        for index in 0..node.outputs().len() {
            let pin = self.output_row(ui, rows.output_row(index), node, index);
            paint_pin(ui, style, &pin, rows.output_pin(index));
        }
        for index in 0..node.inputs().len() {
            let pin = self.input_row(ui, rows.input_row(index), node, index);
            paint_pin(ui, style, &pin, rows.input_pin(index));
        }
        if let Some(rect) = rows.text {
            self.text_row(ui, rect, node);
        }
    }
}

fn paint_pin(ui: &Ui, style: &SnarlStyle, pin: &PinInfo, centre: Pos2) {
    // It gives the look of the pin's wires, which only the snarl needs.
    _ = pin.draw(style, ui.style(), Rect::from_center_size(centre, Vec2::splat(PIN_SIZE)), ui.painter());
}

/// It is `None` for a wire that is out of view.
fn wire_points(ui: &Ui, start: Pos2, end: Pos2) -> Option<Vec<Pos2>> {
    let bend = vec2(WIRE_BEND.min(start.distance(end) / 6.0), 0.0);
    let control_points = [start, start + bend, end - bend, end];
    if !ui.is_rect_visible(Rect::from_points(&control_points).expand(WIRE_WIDTH)) {
        return None;
    }
    let curve = CubicBezierShape::from_points_stroke(control_points, false, Color32::TRANSPARENT, Stroke::NONE);
    Some((0..=WIRE_SEGMENTS).map(|step| curve.sample(step as f32 / WIRE_SEGMENTS as f32)).collect())
}
