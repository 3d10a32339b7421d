//! The nodes and wires that are far from the pointer. A node costs the snarl some thirty widgets, so these are only
//! painted, just where it would put them.

use std::collections::HashMap;

use eframe::egui::{Color32, Pos2, Rect, Shape, Stroke, Ui, Vec2, epaint::CubicBezierShape, pos2, vec2};
use egui_snarl::ui::{PinInfo, SnarlStyle};
use scumble_graph::Node;

use super::{
    PIN, WIRE, WIRE_BEND, place,
    rows::{GAP, HEADER, ROW, WIDTH, has_text, header_frame},
    viewer::Viewer,
};
use crate::editor::theme;

/// From a node's rows to the edge of its frame.
const BORDER: Vec2 = vec2(11.5, 6.5);

/// Where a node's rows are.
struct Rows {
    header: Rect,
    outputs: Rect,
    inputs: Rect,
    text: Option<Rect>,
    all: Rect,
}

impl Rows {
    fn new(node: &Node, output_height: f32) -> Self {
        let row = |top: f32, height: f32| Rect::from_min_size(place(node) + vec2(0.0, top), vec2(WIDTH, height));
        let outputs = HEADER + 5.0 + GAP;
        let inputs = outputs + (node.outputs().len() as f32 * (output_height + GAP)).max(GAP);
        let end = inputs + node.inputs().len() as f32 * (ROW + GAP);
        let text = has_text(node).then(|| row(end, ROW));
        let all = row(
            0.0,
            end + if text.is_some() { ROW } else { 0.0 }
                - if node.inputs().len() > 0 && text.is_none() { GAP } else { 0.0 },
        );
        Self { header: row(0.0, HEADER), outputs: row(outputs, output_height), inputs: row(inputs, ROW), text, all }
    }

    /// A row, and its pin.
    fn socket(&self, is_input: bool, index: usize) -> (Rect, Pos2) {
        let (first, x) = if is_input {
            (self.inputs, self.all.left() - BORDER.x)
        } else {
            (self.outputs, self.all.right() + BORDER.x)
        };
        let row = first.translate(vec2(0.0, index as f32 * (first.height() + GAP)));
        (row, pos2(x, row.center().y))
    }
}

fn wire(ui: &Ui, [from, to]: [Pos2; 2], colour: Color32) {
    let bend = vec2(WIRE_BEND.min(from.distance(to) / 6.0), 0.0);
    let points = [from, from + bend, to - bend, to];
    if ui.is_rect_visible(Rect::from_points(&points).expand(WIRE)) {
        let curve = CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, Stroke::NONE);
        ui.painter().add(Shape::line(
            (0..=12).map(|step| curve.sample(step as f32 / 12.0)).collect(),
            Stroke::new(WIRE, colour),
        ));
    }
}

impl Viewer<'_> {
    pub(super) fn paint_far(&mut self, ui: &mut Ui, style: &SnarlStyle) {
        let nodes = self.graph.nodes();
        let rows: HashMap<_, _> =
            nodes.iter().map(|node| (node.id(), Rows::new(node, self.output_height(node)))).collect();
        for (node, input, (from, output)) in super::wires(self.graph) {
            if !(self.canvas.near.contains(&from) && self.canvas.near.contains(&node)) {
                let [start, end] = [(from, 1, output), (node, 0, input)]
                    .map(|(node, side, index)| theme::type_colour(self.document.socket_type(node, side, index)));
                wire(
                    ui,
                    [rows[&from].socket(false, output).1, rows[&node].socket(true, input).1],
                    start.lerp_to_gamma(end, 0.5),
                );
            }
        }
        for node in nodes {
            let (id, rows) = (node.id(), &rows[&node.id()]);
            if self.canvas.near.contains(&id) {
                continue;
            }
            self.canvas.rects.push((id, rows.all.expand2(BORDER)));
            if !ui.is_rect_visible(rows.all.expand(BORDER.x + PIN)) {
                continue;
            }
            ui.painter().extend([self.frame(id).paint(rows.all), header_frame(node).paint(rows.header)]);
            self.header(ui, rows.header, node);
            let draw = |ui: &Ui, pin: PinInfo, at| {
                _ = pin.draw(style, ui.style(), Rect::from_center_size(at, Vec2::splat(PIN)), ui.painter())
            };
            for (index, (row, at)) in (0..node.outputs().len()).map(|index| (index, rows.socket(false, index))) {
                draw(ui, self.output(ui, row, node, index), at);
            }
            for (index, (row, at)) in (0..node.inputs().len()).map(|index| (index, rows.socket(true, index))) {
                let pin = self.input(ui, row, node, index);
                draw(ui, pin, at);
            }
            rows.text.into_iter().for_each(|row| self.text(ui, row, node));
        }
    }
}
