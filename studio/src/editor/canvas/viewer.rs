//! What the snarl asks about the nodes that it holds, and what it does to them.

use eframe::egui::{self, Frame, Id, Label, Painter, Rect, RichText, Ui, UiBuilder, emath::TSTransform, vec2};
use egui_snarl::{
    InPin, InPinId, NodeId as SnarlId, OutPin, OutPinId, Snarl,
    ui::{AnyPins, BackgroundPattern, NodeLayout, SnarlPin, SnarlStyle, SnarlViewer},
};
use scumble_graph::{Graph, Node, NodeId};

use super::{
    Canvas,
    geometry::{HEADER_HEIGHT, NODE_MARGIN, NODE_WIDTH, PlacedNode, ROW_HEIGHT, text_row_height},
    reroute::{self, Pin},
    rows::{has_text_row, header_frame},
    view::paint_grid,
    wires::{self, LooseWire, Socket, Wire},
};
use crate::editor::{commands::Command, document::Document, kinds::is_reroute, preview::Previews, theme, widgets};

/// All that drawing the nodes needs, for one frame.
pub(super) struct Viewer<'a> {
    /// As it was when the frame began. Edits go to the document.
    pub graph: &'a Graph,
    pub document: &'a mut Document,
    pub canvas: &'a mut Canvas,
    pub previews: &'a mut Previews,
    pub commands: &'a mut Vec<Command>,
    /// Whether the canvas has moved the view itself, so that the snarl must follow.
    pub has_moved_view: bool,
    pub has_screen_reader: bool,
}

impl<'a> Viewer<'a> {
    /// A node's number in the snarl is its index in the graph.
    fn node(&self, id: SnarlId) -> &'a Node {
        &self.graph.nodes()[id.0]
    }

    fn input_socket(&self, pin: InPinId) -> Socket {
        Socket { node: self.node(pin.node).id(), index: pin.input }
    }

    fn output_socket(&self, pin: OutPinId) -> Socket {
        Socket { node: self.node(pin.node).id(), index: pin.output }
    }

    fn disconnect_input(&mut self, input: Socket) {
        self.document.edit(|graph| wires::disconnect(graph, input));
    }
}

/// A reroute has no rows to show, so each stands for the whole of it.
fn allocate_row(ui: &mut Ui, node: &Node, height: f32) -> Rect {
    if is_reroute(node) {
        return reroute::rect(node).shrink2(vec2(NODE_MARGIN.leftf(), 0.0));
    }
    let (_, rect) = ui.allocate_space(vec2(NODE_WIDTH, height));
    rect
}

impl SnarlViewer<NodeId> for Viewer<'_> {
    /// Not used, since `show_header` paints the title.
    fn title(&mut self, _: &NodeId) -> String {
        String::new()
    }

    fn inputs(&mut self, &id: &NodeId) -> usize {
        self.graph.node(id).map_or(0, |node| node.inputs().len())
    }

    fn outputs(&mut self, &id: &NodeId) -> usize {
        self.graph.node(id).map_or(0, |node| node.outputs().len())
    }

    fn node_frame(&mut self, _: Frame, id: SnarlId, _: &[InPin], _: &[OutPin], _: &Snarl<NodeId>) -> Frame {
        let node = self.node(id);
        if is_reroute(node) { Frame::NONE } else { self.body_frame(node.id()) }
    }

    fn header_frame(&mut self, _: Frame, id: SnarlId, _: &[InPin], _: &[OutPin], _: &Snarl<NodeId>) -> Frame {
        let node = self.node(id);
        if is_reroute(node) { Frame::NONE } else { header_frame(node) }
    }

    fn node_layout(
        &mut self,
        usual: NodeLayout,
        id: SnarlId,
        _: &[InPin],
        _: &[OutPin],
        _: &Snarl<NodeId>,
    ) -> NodeLayout {
        if is_reroute(self.node(id)) { NodeLayout::coil() } else { usual }
    }

    fn show_header(&mut self, id: SnarlId, _: &[InPin], _: &[OutPin], ui: &mut Ui, _: &mut Snarl<NodeId>) {
        let node = self.node(id);
        if is_reroute(node) {
            ui.allocate_space(reroute::SIZE);
        }
        let rect = allocate_row(ui, node, HEADER_HEIGHT);
        self.header_row(ui, rect, node);
    }

    fn show_output(&mut self, pin: &OutPin, ui: &mut Ui, _: &mut Snarl<NodeId>) -> impl SnarlPin + 'static {
        let node = self.node(pin.id.node);
        let rect = allocate_row(ui, node, self.output_height(node));
        let centre = is_reroute(node).then(|| reroute::rect(node).right_center());
        Pin { look: self.output_row(ui, rect, node, pin.id.output), centre }
    }

    fn show_input(&mut self, pin: &InPin, ui: &mut Ui, _: &mut Snarl<NodeId>) -> impl SnarlPin + 'static {
        let node = self.node(pin.id.node);
        let rect = allocate_row(ui, node, ROW_HEIGHT);
        let centre = is_reroute(node).then(|| reroute::rect(node).left_center());
        Pin { look: self.input_row(ui, rect, node, pin.id.input), centre }
    }

    fn has_footer(&mut self, &id: &NodeId) -> bool {
        self.graph.node(id).is_some_and(has_text_row) || self.error_on(id).is_some()
    }

    fn show_footer(&mut self, id: SnarlId, _: &[InPin], _: &[OutPin], ui: &mut Ui, _: &mut Snarl<NodeId>) {
        let node = self.node(id);
        ui.vertical(|ui| {
            ui.set_width(NODE_WIDTH);
            if has_text_row(node) {
                let rect = allocate_row(ui, node, text_row_height(node));
                self.text_row(ui, rect, node);
            }
            if let Some(error) = self.error_on(node.id()) {
                let text = RichText::new(widgets::capitalised(error)).small().color(theme::ERROR);
                ui.add(Label::new(text).wrap());
            }
        });
    }

    fn final_node_rect(&mut self, id: SnarlId, rect: Rect, _: &mut Ui, _: &mut Snarl<NodeId>) {
        let id = self.node(id).id();
        self.canvas.layout.nodes.push(PlacedNode { id, rect });
    }

    fn has_node_menu(&mut self, _: &NodeId) -> bool {
        true
    }

    fn show_node_menu(&mut self, id: SnarlId, _: &[InPin], _: &[OutPin], ui: &mut Ui, _: &mut Snarl<NodeId>) {
        self.node_menu(ui, self.node(id));
    }

    fn connect(&mut self, from: &OutPin, to: &InPin, _: &mut Snarl<NodeId>) {
        let wire = Wire { from: self.output_socket(from.id), to: self.input_socket(to.id) };
        self.document.edit(|graph| wires::connect(graph, wire));
    }

    fn disconnect(&mut self, _: &OutPin, to: &InPin, _: &mut Snarl<NodeId>) {
        self.disconnect_input(self.input_socket(to.id));
    }

    fn drop_inputs(&mut self, pin: &InPin, _: &mut Snarl<NodeId>) {
        self.disconnect_input(self.input_socket(pin.id));
    }

    /// The wires to far nodes go too, though the snarl doesn't know them.
    fn drop_outputs(&mut self, pin: &OutPin, _: &mut Snarl<NodeId>) {
        let output = self.output_socket(pin.id);
        let outgoing = wires::all(self.graph).filter(|wire| wire.from == output);
        self.document.edit(|graph| {
            for wire in outgoing {
                wires::disconnect(graph, wire.to)?;
            }
            Ok(())
        });
    }

    /// This is how the snarl tells of a wire dropped on the canvas. One that was pulled off its input comes away, and
    /// any other opens the canvas's own palette, so the snarl is never to show a menu.
    fn has_dropped_wire_menu(&mut self, pins: AnyPins, _: &mut Snarl<NodeId>) -> bool {
        match pins {
            AnyPins::In(&[pin, ..]) => {
                let input = self.input_socket(pin);
                if wires::source_of(self.graph, input).is_some() {
                    self.disconnect_input(input);
                } else {
                    self.canvas.open_palette_for(LooseWire::ToInput(input));
                }
            }
            AnyPins::Out(&[pin, ..]) => {
                let output = self.output_socket(pin);
                self.canvas.open_palette_for(LooseWire::FromOutput(output));
            }
            AnyPins::In([]) | AnyPins::Out([]) => {}
        }
        false
    }

    fn current_transform(&mut self, to_screen: &mut TSTransform, _: &mut Snarl<NodeId>) {
        if self.has_moved_view {
            *to_screen = self.canvas.view;
        } else {
            self.canvas.view = *to_screen;
        }
    }

    /// The far nodes are part of the background.
    fn draw_background(
        &mut self,
        _: Option<&BackgroundPattern>,
        visible: &Rect,
        style: &SnarlStyle,
        _: &egui::Style,
        painter: &Painter,
        _: &Snarl<NodeId>,
    ) {
        paint_grid(painter, *visible, self.canvas.zoom());
        let builder = UiBuilder::new().layer_id(painter.layer_id()).max_rect(*visible);
        let mut ui = Ui::new(painter.ctx().clone(), Id::new("far"), builder);
        self.paint_far(&mut ui, style);
    }
}
