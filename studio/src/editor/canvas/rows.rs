//! What a node shows: its frames, and its rows, each of which has a fixed size.

use eframe::egui::{
    Align2, Color32, CornerRadius, Frame, Id, Image, Key, Pos2, Rect, Sense, Stroke, TextEdit, Ui, Vec2, WidgetInfo,
    WidgetType, vec2,
};
use egui_snarl::ui::PinInfo;
use scumble_graph::{Node, NodeId, Stops, Type};

use super::{
    drafts::{TextDraft, text_field_id},
    geometry::{NODE_MARGIN, PlacedInput, ROW_HEIGHT},
    menus, stops,
    text::{paint_text, truncated},
    value::{self, Input},
    view::{MIN_ZOOM_FOR_LABELS, MIN_ZOOM_FOR_SMALL_PRINT},
    viewer::Viewer,
    wires::Socket,
};
use crate::editor::{
    kinds::{is_reroute, is_subgraph_call, is_texture_sample, kind_of},
    theme,
};

const THUMBNAIL_SIDE: f32 = 72.0;
/// Of an input's name. Its value has the rest of the row.
const LABEL_WIDTH: f32 = 68.0;
const MAX_LABEL_LETTERS: usize = 10;
const MAX_TEXT_LETTERS: usize = 26;

/// Tells apart rows of one name.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) enum RowKind {
    Header,
    Output,
    Input,
    Text,
}

/// A Subgraph's text is its title.
pub(super) fn has_text_row(node: &Node) -> bool {
    kind_of(node).has_text() && !is_subgraph_call(node)
}

pub(super) fn header_frame(node: &Node) -> Frame {
    let top_corners = CornerRadius { nw: 6, ne: 6, sw: 0, se: 0 };
    let colour = theme::section_colour(kind_of(node).section());
    Frame::new().fill(colour).corner_radius(top_corners).inner_margin(NODE_MARGIN)
}

fn pin(ty: Type) -> PinInfo {
    let shape = if ty.is_float() { PinInfo::circle() } else { PinInfo::square() };
    shape.with_fill(theme::type_colour(ty)).with_stroke(Stroke::NONE)
}

impl Viewer<'_> {
    pub(super) fn body_frame(&self, node: NodeId) -> Frame {
        Frame::new().fill(theme::NODE).corner_radius(7).inner_margin(NODE_MARGIN).stroke(self.outline(node))
    }

    pub(super) fn outline(&self, node: NodeId) -> Stroke {
        let colour = if self.error_on(node).is_some() {
            theme::ERROR
        } else if self.canvas.selection.contains(&node) {
            theme::ACCENT
        } else {
            Color32::TRANSPARENT
        };
        Stroke::new(1.5, colour)
    }

    /// Constants have none until asked for.
    pub(super) fn has_thumbnail(&self, node: &Node) -> bool {
        if node.outputs().len() == 0 || is_reroute(node) {
            return false;
        }
        let by_default = kind_of(node).section() != "Constants";
        if self.canvas.toggled_thumbnails.contains(&node.id()) { !by_default } else { by_default }
    }

    /// The thumbnail lies beside all the outputs, which share its height.
    pub(super) fn output_height(&self, node: &Node) -> f32 {
        if !self.has_thumbnail(node) {
            return ROW_HEIGHT;
        }
        ROW_HEIGHT.max((THUMBNAIL_SIDE + 6.0) / node.outputs().len() as f32)
    }

    /// Why its text was refused, or else the last edit, or else why it can't be previewed.
    pub(super) fn error_on(&self, node: NodeId) -> Option<&str> {
        let message: &str = if let Some(TextDraft { problem: Some(problem), .. }) = self.canvas.drafts.get(&node) {
            &problem.message
        } else if let Some(notice) = self.document.notice().filter(|notice| notice.node == Some(node)) {
            &notice.text
        } else {
            self.previews.fault_on(node)?
        };
        // On the node, its number says nothing.
        match message.strip_prefix(&format!("node {node}")) {
            Some(rest) => Some(rest.trim_start_matches([',', ':', ' '])),
            None => Some(message),
        }
    }

    pub(super) fn header_row(&self, ui: &Ui, rect: Rect, node: &Node) {
        self.name_for_screen_readers(ui, rect, node, RowKind::Header, "header");
        if !ui.is_rect_visible(rect) || is_reroute(node) {
            return;
        }
        // From afar the title is all that can be read, so it is larger, with fewer letters.
        let size = if self.is_legible(ui, rect) { 14.0 } else { 24.0 };
        let max_letters = (280.0 / size) as usize;
        let kind = if is_subgraph_call(node) { node.text() } else { node.kind() };
        let title = if node.label().is_empty() { kind } else { node.label() };
        paint_text(ui, rect.left_center(), Align2::LEFT_CENTER, truncated(title, max_letters), size, Color32::WHITE);
        self.paint_small_print(ui, rect.right_center(), node.id(), Color32::from_white_alpha(110));
    }

    /// Gives the pin that belongs beside it.
    pub(super) fn output_row(&mut self, ui: &Ui, rect: Rect, node: &Node, index: usize) -> PinInfo {
        let name = node.outputs().nth(index).unwrap_or_default();
        let ty = self.document.socket_types().output(node.id(), index);
        if index == 0 && self.has_thumbnail(node) {
            self.paint_thumbnail(ui, rect.min + vec2(0.0, 4.0), node.id());
        }
        self.name_for_screen_readers(ui, rect, node, RowKind::Output, name);
        if self.is_legible(ui, rect) && !is_reroute(node) {
            let label = paint_text(ui, rect.right_center(), Align2::RIGHT_CENTER, name, 13.0, theme::TEXT);
            let type_colour = theme::type_colour(ty).gamma_multiply(0.7);
            self.paint_small_print(ui, label.left_center() - vec2(6.0, 0.0), ty.name(), type_colour);
        }
        pin(ty)
    }

    fn paint_thumbnail(&mut self, ui: &Ui, corner: Pos2, node: NodeId) {
        let square = Rect::from_min_size(corner, Vec2::splat(THUMBNAIL_SIDE));
        if !ui.is_rect_visible(square) {
            return;
        }
        if let Some(picture) = self.previews.thumbnail(node) {
            Image::new(picture).paint_at(ui, square);
        } else {
            ui.painter().rect_filled(square, 0, theme::CANVAS);
        }
    }

    /// Gives the pin that belongs beside it. An input that takes no wire has no pin to be seen.
    pub(super) fn input_row(&mut self, ui: &mut Ui, rect: Rect, node: &Node, index: usize) -> PinInfo {
        let name = node.inputs().nth(index).unwrap_or_default();
        let input = Input { node, name, ty: self.document.socket_types().input(node.id(), index) };
        let takes_wire = !node.is_constant(name);

        let pin_position = rect.left_center() - vec2(NODE_MARGIN.leftf(), 0.0);
        self.canvas.layout.inputs.push(PlacedInput { socket: Socket { node: node.id(), index }, pin: pin_position });
        self.name_for_screen_readers(ui, rect, node, RowKind::Input, name);

        if self.is_legible(ui, rect) && !is_reroute(node) {
            if name != "Value" || takes_wire {
                let (label_rect, value_rect) = rect.split_left_right_at_x(rect.left() + LABEL_WIDTH);
                self.input_label(ui, label_rect, input, index);
                self.input_value(ui, value_rect, input);
            } else {
                self.input_value(ui, rect, input);
            }
        }
        if takes_wire { pin(input.ty) } else { pin(input.ty).with_fill(Color32::TRANSPARENT) }
    }

    fn input_label(&mut self, ui: &Ui, rect: Rect, input: Input, index: usize) {
        let label = truncated(input.name, MAX_LABEL_LETTERS);
        paint_text(ui, rect.left_center(), Align2::LEFT_CENTER, label, 12.5, theme::TEXT);
        if self.canvas.editable.contains(input.node.id()) {
            ui.interact(rect, Id::new(("label", input.node.id(), index)), Sense::CLICK)
                .on_hover_text(format!("{}, a {}. Right-click for more", input.name, input.ty))
                .context_menu(|ui| menus::input_menu(ui, self.document, input));
        }
    }

    /// A wired input shows none.
    fn input_value(&mut self, ui: &mut Ui, rect: Rect, input: Input) {
        if input.is_wired() {
            return;
        }
        if input.node.value(input.name).is_none() {
            self.paint_small_print(ui, rect.right_center(), "from the surface", theme::FAINT);
        } else if self.canvas.editable.contains(input.node.id()) {
            value::edit(ui, Id::new((input.node.id(), input.name)), rect, input, self.document);
        } else {
            value::paint(ui, rect, input);
        }
    }

    /// A node's name, path, expression or stops.
    pub(super) fn text_row(&mut self, ui: &mut Ui, rect: Rect, node: &Node) {
        self.name_for_screen_readers(ui, rect, node, RowKind::Text, "text");
        if let Some(own) = Stops::of(node).filter(|_| ui.is_rect_visible(rect)) {
            let is_editable = self.is_legible(ui, rect) && self.canvas.editable.contains(node.id());
            return stops::show(ui, rect, node, &own, is_editable.then_some(self.document));
        }
        if !self.is_legible(ui, rect) {
            return;
        }
        let text = self.canvas.drafts.get(&node.id()).map_or(node.text(), |draft| &draft.text);
        let hint = if is_texture_sample(node) { "a picture's path" } else { "" };
        if self.canvas.editable.contains(node.id()) {
            self.edit_text(ui, rect, node.id(), text.to_owned(), hint);
        } else if text.is_empty() {
            paint_text_field(ui, rect, hint, theme::FAINT);
        } else {
            paint_text_field(ui, rect, text, theme::TEXT);
        }
    }

    /// What is typed is a draft until the field is left.
    fn edit_text(&mut self, ui: &mut Ui, rect: Rect, node: NodeId, mut text: String, hint: &str) {
        let id = text_field_id(node);
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let response = ui.place(rect, TextEdit::singleline(&mut text).id(id).hint_text(hint).clip_text(!has_focus));
        if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
            self.canvas.drafts.remove(&node);
        } else if response.changed() {
            self.canvas.drafts.insert(node, TextDraft { text, problem: None });
        } else if text.len() > MAX_TEXT_LETTERS {
            response.on_hover_text(text);
        }
    }

    fn is_legible(&self, ui: &Ui, rect: Rect) -> bool {
        self.canvas.zoom() >= MIN_ZOOM_FOR_LABELS && ui.is_rect_visible(rect)
    }

    fn paint_small_print(&self, ui: &Ui, right_end: Pos2, text: impl ToString, colour: Color32) {
        if self.canvas.zoom() >= MIN_ZOOM_FOR_SMALL_PRINT {
            paint_text(ui, right_end, Align2::RIGHT_CENTER, text, 11.0, colour);
        }
    }

    /// Painted text is no widget, so a screen reader would not find it.
    pub(super) fn name_for_screen_readers(&self, ui: &Ui, rect: Rect, node: &Node, kind: RowKind, name: &str) {
        if self.has_screen_reader {
            let row = ui.interact(rect, Id::new(("row", node.id(), name, kind)), Sense::hover());
            row.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Label, true, format!("{} {} {name}", node.kind(), node.id()))
            });
        }
    }
}

/// What a text field looks like, at a small part of its cost.
fn paint_text_field(ui: &Ui, rect: Rect, text: &str, colour: Color32) {
    ui.painter().rect_filled(rect, 2, theme::CANVAS);
    let start = rect.left_center() + vec2(4.0, 0.0);
    paint_text(ui, start, Align2::LEFT_CENTER, truncated(text, MAX_TEXT_LETTERS), 13.0, colour);
}
