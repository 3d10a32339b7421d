//! What the snarl asks about the nodes that it holds, and what it does to them.

use eframe::egui::{self, Color32, Id, Painter, Rect, Stroke, Ui, UiBuilder, emath::TSTransform, pos2, vec2};
use egui_snarl::{
    InPin, NodeId as Place, OutPin, Snarl,
    ui::{AnyPins, BackgroundPattern, SnarlPin, SnarlStyle, SnarlViewer},
};
use scumble_graph::{Graph, Node, NodeId, Type};

use super::{
    Canvas, Loose,
    rows::{HEADER, LEGIBLE, ROW, WIDTH, has_text, header_frame, kind},
    value,
};
use crate::editor::{commands::Command, document::Document, files::Errand, preview::Previews, theme};

/// A node's place in the snarl is its index in the graph.
pub(super) struct Viewer<'a> {
    pub graph: &'a Graph,
    pub document: &'a mut Document,
    pub canvas: &'a mut Canvas,
    pub previews: &'a mut Previews,
    pub commands: &'a mut Vec<Command>,
    /// Whether the canvas has moved the view itself.
    pub is_steered: bool,
    pub is_read_aloud: bool,
}

impl<'a> Viewer<'a> {
    fn node(&self, place: Place) -> &'a Node {
        &self.graph.nodes()[place.0]
    }
}

fn row(ui: &mut Ui, height: f32) -> Rect {
    ui.allocate_space(vec2(WIDTH, height)).1
}

impl SnarlViewer<NodeId> for Viewer<'_> {
    fn title(&mut self, _: &NodeId) -> String {
        String::new()
    }

    fn inputs(&mut self, &id: &NodeId) -> usize {
        self.graph.node(id).map_or(0, |node| node.inputs().len())
    }

    fn outputs(&mut self, &id: &NodeId) -> usize {
        self.graph.node(id).map_or(0, |node| node.outputs().len())
    }

    fn node_frame(
        &mut self,
        _: egui::Frame,
        place: Place,
        _: &[InPin],
        _: &[OutPin],
        _: &Snarl<NodeId>,
    ) -> egui::Frame {
        self.frame(self.node(place).id())
    }

    fn header_frame(
        &mut self,
        _: egui::Frame,
        place: Place,
        _: &[InPin],
        _: &[OutPin],
        _: &Snarl<NodeId>,
    ) -> egui::Frame {
        header_frame(self.node(place))
    }

    fn show_header(&mut self, place: Place, _: &[InPin], _: &[OutPin], ui: &mut Ui, _: &mut Snarl<NodeId>) {
        let rect = row(ui, HEADER);
        self.header(ui, rect, self.node(place));
    }

    fn show_output(&mut self, pin: &OutPin, ui: &mut Ui, _: &mut Snarl<NodeId>) -> impl SnarlPin + 'static {
        let node = self.node(pin.id.node);
        let rect = row(ui, self.output_height(node));
        self.output(ui, rect, node, pin.id.output)
    }

    fn show_input(&mut self, pin: &InPin, ui: &mut Ui, _: &mut Snarl<NodeId>) -> impl SnarlPin + 'static {
        let rect = row(ui, ROW);
        self.input(ui, rect, self.node(pin.id.node), pin.id.input)
    }

    fn has_footer(&mut self, &id: &NodeId) -> bool {
        self.graph.node(id).is_some_and(has_text) || self.error(id).is_some()
    }

    fn show_footer(&mut self, place: Place, _: &[InPin], _: &[OutPin], ui: &mut Ui, _: &mut Snarl<NodeId>) {
        let node = self.node(place);
        ui.vertical(|ui| {
            ui.set_width(WIDTH);
            if has_text(node) {
                let rect = row(ui, ROW);
                self.text(ui, rect, node);
            }
            if let Some(error) = self.error(node.id()) {
                ui.add(
                    egui::Label::new(egui::RichText::new(theme::sentence(error)).small().color(theme::ERROR)).wrap(),
                );
            }
        });
    }

    fn final_node_rect(&mut self, place: Place, rect: Rect, _: &mut Ui, _: &mut Snarl<NodeId>) {
        let id = self.node(place).id();
        self.canvas.rects.push((id, rect));
    }

    fn has_node_menu(&mut self, _: &NodeId) -> bool {
        true
    }

    fn show_node_menu(&mut self, place: Place, _: &[InPin], _: &[OutPin], ui: &mut Ui, _: &mut Snarl<NodeId>) {
        let (node, id) = (self.node(place), self.node(place).id());
        if node.outputs().len() > 0
            && ui.checkbox(&mut self.has_thumbnail(node), "Thumbnail").changed()
            && !self.canvas.toggled.remove(&id)
        {
            self.canvas.toggled.insert(id);
        }
        if let Some(input) = node.inputs().next().filter(|&input| node.is_constant(input) && kind(node).has_text()) {
            ui.menu_button("Value", |ui| value::menu(ui, self.document, node, input, Type::Vec4));
        }
        if !kind(node).types().is_empty() {
            ui.menu_button("Works at", |ui| {
                for ty in [None].into_iter().chain(kind(node).types().iter().copied().map(Some)) {
                    if ui.radio(node.forced_type() == ty, ty.map_or("its wires' type", Type::name)).clicked() {
                        self.document.edit(None, |graph| graph.set_type(id, ty));
                    }
                }
            });
        }
        if node.kind() == "TextureSample" {
            Command::Browse(Errand::Texture(id)).button(ui, true, self.commands);
        }
        for command in [Command::Copy, Command::Duplicate, Command::Delete] {
            command.button(ui, true, self.commands);
        }
    }

    fn connect(&mut self, from: &OutPin, to: &InPin, _: &mut Snarl<NodeId>) {
        let (source, target) = (self.node(from.id.node), self.node(to.id.node));
        if let Some((output, input)) = source.outputs().nth(from.id.output).zip(target.inputs().nth(to.id.input)) {
            self.document.edit(None, |graph| graph.connect(source.id(), output, target.id(), input));
        }
    }

    fn disconnect(&mut self, _: &OutPin, to: &InPin, snarl: &mut Snarl<NodeId>) {
        self.drop_inputs(to, snarl);
    }

    fn drop_inputs(&mut self, pin: &InPin, _: &mut Snarl<NodeId>) {
        let node = self.node(pin.id.node);
        self.document
            .edit(None, |graph| graph.disconnect(node.id(), node.inputs().nth(pin.id.input).unwrap_or_default()));
    }

    fn drop_outputs(&mut self, pin: &OutPin, _: &mut Snarl<NodeId>) {
        let (graph, from) = (self.graph, (self.node(pin.id.node).id(), pin.id.output));
        let name = |node, input| graph.node(node).and_then(|node| node.inputs().nth(input)).unwrap_or_default();
        let mut readers = super::wires(graph).filter(|wire| wire.2 == from);
        self.document
            .edit(None, |graph| readers.try_for_each(|(node, input, _)| graph.disconnect(node, name(node, input))));
    }

    /// A wire that is pulled off its input comes away. Any other asks for a node to end at.
    fn has_dropped_wire_menu(&mut self, pins: AnyPins, snarl: &mut Snarl<NodeId>) -> bool {
        let is_wired = |node: &Node, input| node.inputs().nth(input).is_some_and(|name| node.source(name).is_some());
        match pins {
            AnyPins::In(&[pin, ..]) if is_wired(self.node(pin.node), pin.input) => {
                self.drop_inputs(&snarl.in_pin(pin), snarl)
            }
            AnyPins::In(&[pin, ..]) => self.canvas.ask(Some(Loose::Input(self.node(pin.node).id(), pin.input))),
            AnyPins::Out(&[pin, ..]) => self.canvas.ask(Some(Loose::Output(self.node(pin.node).id(), pin.output))),
            _ => {}
        }
        false
    }

    fn current_transform(&mut self, to_global: &mut TSTransform, _: &mut Snarl<NodeId>) {
        if self.is_steered {
            *to_global = self.canvas.view;
        }
        self.canvas.view = *to_global;
    }

    fn draw_background(
        &mut self,
        _: Option<&BackgroundPattern>,
        view: &Rect,
        style: &SnarlStyle,
        _: &egui::Style,
        painter: &Painter,
        _: &Snarl<NodeId>,
    ) {
        let zoom = self.canvas.view.scaling;
        let (step, stroke) =
            (if zoom < LEGIBLE { 200.0 } else { 50.0 }, Stroke::new(1.0 / zoom, Color32::from_rgb(28, 30, 35)));
        let lines = |from: f32, length: f32| {
            (0..=(length / step) as usize).map(move |line| ((from / step).ceil() + line as f32) * step)
        };
        lines(view.left(), view.width())
            .for_each(|x| _ = painter.line_segment([pos2(x, view.top()), pos2(x, view.bottom())], stroke));
        lines(view.top(), view.height())
            .for_each(|y| _ = painter.line_segment([pos2(view.left(), y), pos2(view.right(), y)], stroke));
        let builder = UiBuilder::new().layer_id(painter.layer_id()).max_rect(*view);
        self.paint_far(&mut Ui::new(painter.ctx().clone(), Id::new("far"), builder), style);
    }
}
