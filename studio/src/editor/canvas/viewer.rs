//! Drawing nodes. Every row has a fixed size, so one that can't be seen or read costs only its space.

use std::{collections::HashMap, sync::LazyLock};

use eframe::egui::{
    self, Align2, Color32, CornerRadius, Id, Margin, Painter, Pos2, Rect, Sense, Stroke, TextEdit, Ui, WidgetInfo,
    WidgetType, emath::TSTransform, pos2, vec2,
};
use egui_snarl::{
    InPin, OutPin, Snarl,
    ui::{AnyPins, BackgroundPattern, PinInfo, SnarlPin, SnarlStyle, SnarlViewer},
};
use scumble_graph::{Graph, Node, NodeId, NodeKind, Type};

use super::{Canvas, Loose, lettering::write, value};
use crate::editor::{commands::Command, document::Document, preview::Previews, theme};

/// Inside a node's frame.
pub(super) const WIDTH: f32 = 176.0;
const ROW: f32 = 20.0;
const THUMBNAIL: f32 = 72.0;
const LABEL: f32 = 68.0;
/// Below this zoom, nodes have no fields and no labels.
const LEGIBLE: f32 = 0.4;
/// Below this one, they have no small print.
const CLOSE: f32 = 0.6;

static KINDS: LazyLock<HashMap<&str, NodeKind>> =
    LazyLock::new(|| NodeKind::all().map(|kind| (kind.name(), kind)).collect());

pub(crate) fn kind(node: &Node) -> NodeKind {
    KINDS[node.kind()]
}

/// The snarl's nodes are the graph's, in the same order.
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
    fn node(&self, place: egui_snarl::NodeId) -> &'a Node {
        &self.graph.nodes()[place.0]
    }

    fn is_legible(&self, ui: &Ui, rect: Rect) -> bool {
        self.canvas.view.scaling >= LEGIBLE && ui.is_rect_visible(rect)
    }

    fn small_print(&self, ui: &Ui, end: Pos2, text: impl ToString, colour: Color32) {
        if self.canvas.view.scaling >= CLOSE {
            write(ui, end, Align2::RIGHT_CENTER, text, 11.0, colour);
        }
    }

    /// Constants have none until asked for.
    fn has_thumbnail(&self, node: &Node) -> bool {
        node.outputs().len() > 0 && (kind(node).section() == "Constants") == self.canvas.toggled.contains(&node.id())
    }

    fn error(&self, node: NodeId) -> Option<&str> {
        let refusal =
            self.document.notice.as_ref().filter(|notice| notice.node == Some(node)).map(|notice| &notice.text);
        let draft = self.canvas.drafts.get(&node).map(|(_, error)| error);
        let text = draft.or(refusal).or(self.previews.problem(node))?;
        // On the node, its number says nothing.
        Some(text.strip_prefix(&format!("node {node}")).map_or(text, |rest| rest.trim_start_matches([',', ':', ' '])))
    }

    /// Takes a row's space, and names it for screen readers.
    fn row(&self, ui: &mut Ui, height: f32, node: &Node, socket: &str) -> Rect {
        let (id, rect) = ui.allocate_space(vec2(WIDTH, height));
        if self.is_read_aloud {
            let name =
                || WidgetInfo::labeled(WidgetType::Label, true, format!("{} {} {socket}", node.kind(), node.id()));
            ui.interact(rect, id, Sense::hover()).widget_info(name);
        }
        rect
    }

    fn text_field(&mut self, ui: &mut Ui, node: &Node) {
        let id = node.id();
        let mut text = self.canvas.drafts.get(&id).map_or(node.text(), |(draft, _)| draft).to_owned();
        let hint = if node.kind() == "TextureSample" { "a picture's path" } else { "" };
        let field =
            TextEdit::singleline(&mut text).id(Id::new(("text", id))).hint_text(hint).desired_width(WIDTH - 8.0);
        if ui.add(field.font(egui::TextStyle::Monospace)).changed() {
            // Half-typed text stays in the field, with its fault, and the graph keeps the last that was sound.
            let mut fault = None;
            self.document.change(Some(Id::new(("text", id))), |graph| fault = graph.set_text(id, &text).err());
            match fault {
                Some(problem) => self.canvas.drafts.insert(id, (text, problem.message)),
                None => self.canvas.drafts.remove(&id),
            };
        }
    }
}

fn pin(ty: Type) -> PinInfo {
    let shape = if ty.is_float() { PinInfo::circle() } else { PinInfo::square() };
    shape.with_fill(theme::type_colour(ty)).with_stroke(Stroke::NONE)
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
        place: egui_snarl::NodeId,
        _: &[InPin],
        _: &[OutPin],
        _: &Snarl<NodeId>,
    ) -> egui::Frame {
        let id = self.node(place).id();
        let colour = match () {
            _ if self.error(id).is_some() => theme::ERROR,
            _ if self.canvas.selection.contains(&id) => theme::ACCENT,
            _ => Color32::TRANSPARENT,
        };
        egui::Frame::new()
            .fill(theme::NODE)
            .corner_radius(7)
            .inner_margin(Margin::symmetric(10, 5))
            .stroke(Stroke::new(1.5, colour))
    }

    fn header_frame(
        &mut self,
        _: egui::Frame,
        place: egui_snarl::NodeId,
        _: &[InPin],
        _: &[OutPin],
        _: &Snarl<NodeId>,
    ) -> egui::Frame {
        let (fill, corners) =
            (theme::section_colour(kind(self.node(place)).section()), CornerRadius { nw: 6, ne: 6, sw: 0, se: 0 });
        egui::Frame::new().fill(fill).corner_radius(corners).inner_margin(Margin::symmetric(10, 5))
    }

    fn show_header(
        &mut self,
        place: egui_snarl::NodeId,
        _: &[InPin],
        _: &[OutPin],
        ui: &mut Ui,
        _: &mut Snarl<NodeId>,
    ) {
        let node = self.node(place);
        let rect = self.row(ui, 16.0, node, "header");
        if ui.is_rect_visible(rect) {
            let title = if node.kind() == "Subgraph" { node.text() } else { node.kind() };
            let size = if self.is_legible(ui, rect) { 14.0 } else { 24.0 };
            write(ui, rect.left_center(), Align2::LEFT_CENTER, title, size, Color32::WHITE);
        }
        self.small_print(ui, rect.right_center(), node.id(), Color32::from_white_alpha(110));
    }

    fn show_output(&mut self, output: &OutPin, ui: &mut Ui, _: &mut Snarl<NodeId>) -> impl SnarlPin + 'static {
        let (node, index) = (self.node(output.id.node), output.id.output);
        let (name, ty) =
            (node.outputs().nth(index).unwrap_or_default(), self.document.socket_type(node.id(), 1, index));
        // The thumbnail lies beside all the outputs, which share its height.
        let height =
            if self.has_thumbnail(node) { ROW.max((THUMBNAIL + 6.0) / node.outputs().len() as f32) } else { ROW };
        let rect = self.row(ui, height, node, name);
        let square = Rect::from_min_size(rect.min + vec2(0.0, 4.0), vec2(THUMBNAIL, THUMBNAIL));
        if index == 0 && self.has_thumbnail(node) && ui.is_rect_visible(square) {
            match self.previews.thumbnail(node.id()) {
                Some(texture) => egui::Image::new(texture).paint_at(ui, square),
                None => _ = ui.painter().rect_filled(square, 0, theme::CANVAS),
            }
        }
        if self.is_legible(ui, rect) {
            let text = write(ui, rect.right_center(), Align2::RIGHT_CENTER, name, 13.0, theme::TEXT);
            let (at, colour) = (text.left_center() - vec2(6.0, 0.0), theme::type_colour(ty).gamma_multiply(0.7));
            self.small_print(ui, at, ty.name(), colour);
        }
        pin(ty)
    }

    fn show_input(&mut self, input: &InPin, ui: &mut Ui, _: &mut Snarl<NodeId>) -> impl SnarlPin + 'static {
        let (node, index) = (self.node(input.id.node), input.id.input);
        let (name, ty) = (node.inputs().nth(index).unwrap_or_default(), self.document.socket_type(node.id(), 0, index));
        let (row, is_constant) = (self.row(ui, ROW, node, name), node.is_constant(name));
        if self.is_legible(ui, row) {
            let (label, rest) = row.split_left_right_at_x(row.left() + if is_constant { 0.0 } else { LABEL });
            let is_awake = self.canvas.awake.contains(&Some(node.id()));
            if !is_constant {
                write(ui, label.left_center(), Align2::LEFT_CENTER, name, 12.5, theme::TEXT);
            }
            if is_awake && !is_constant {
                ui.interact(label, Id::new(("label", node.id(), index)), Sense::click())
                    .on_hover_text(format!("{ty}. Right-click for more"))
                    .context_menu(|ui| value::menu(ui, self.document, node, name, ty));
            }
            match (node.source(name), node.value(name)) {
                (Some(_), _) => {}
                (None, Some(_)) if is_awake => value::edit(ui, self.document, node, name, ty, rest),
                (None, Some(_)) => value::show(ui, node, name, ty, rest),
                (None, None) => self.small_print(ui, rest.right_center(), "from the surface", theme::FAINT),
            }
        }
        if is_constant { PinInfo::circle().with_fill(Color32::TRANSPARENT).with_stroke(Stroke::NONE) } else { pin(ty) }
    }

    fn has_footer(&mut self, &id: &NodeId) -> bool {
        self.graph.node(id).is_some_and(|node| kind(node).has_text() && node.kind() != "Subgraph")
            || self.error(id).is_some()
    }

    fn show_footer(
        &mut self,
        place: egui_snarl::NodeId,
        _: &[InPin],
        _: &[OutPin],
        ui: &mut Ui,
        _: &mut Snarl<NodeId>,
    ) {
        let node = self.node(place);
        ui.vertical(|ui| {
            ui.set_width(WIDTH);
            if kind(node).has_text() && node.kind() != "Subgraph" {
                self.text_field(ui, node);
            }
            if let Some(error) = self.error(node.id()) {
                ui.add(
                    egui::Label::new(egui::RichText::new(theme::sentence(error)).small().color(theme::ERROR)).wrap(),
                );
            }
        });
    }

    fn final_node_rect(&mut self, place: egui_snarl::NodeId, rect: Rect, _: &mut Ui, _: &mut Snarl<NodeId>) {
        let id = self.node(place).id();
        self.canvas.rects.push((id, rect));
    }

    fn has_node_menu(&mut self, _: &NodeId) -> bool {
        true
    }

    fn show_node_menu(
        &mut self,
        place: egui_snarl::NodeId,
        _: &[InPin],
        _: &[OutPin],
        ui: &mut Ui,
        _: &mut Snarl<NodeId>,
    ) {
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
        let readers: Vec<_> = pin.remotes.iter().map(|remote| (self.node(remote.node), remote.input)).collect();
        self.document.edit(None, |graph| {
            readers.iter().try_for_each(|(node, input)| {
                graph.disconnect(node.id(), node.inputs().nth(*input).unwrap_or_default())
            })
        });
    }

    /// A wire that is pulled off its input comes away. Any other asks for a node to end at.
    fn has_dropped_wire_menu(&mut self, pins: AnyPins, snarl: &mut Snarl<NodeId>) -> bool {
        match pins {
            AnyPins::In(&[pin, ..]) if !snarl.in_pin(pin).remotes.is_empty() => {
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
        _: &SnarlStyle,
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
    }
}
