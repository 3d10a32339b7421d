//! What a node shows: its frames, and its rows, each of which has a fixed size.

use std::{collections::HashMap, sync::LazyLock};

use eframe::egui::{
    self, Align2, Color32, CornerRadius, Frame, Id, Key, Margin, Pos2, Rect, Sense, Stroke, TextEdit, Ui, WidgetInfo,
    WidgetType, vec2,
};
use egui_snarl::ui::PinInfo;
use scumble_graph::{Node, NodeId, NodeKind, Type};

use super::{lettering::write, value, viewer::Viewer};
use crate::editor::theme;

/// Inside a node's frame.
pub(super) const WIDTH: f32 = 176.0;
pub(super) const HEADER: f32 = 16.0;
pub(super) const ROW: f32 = 20.0;
pub(super) const GAP: f32 = 2.0;
const THUMBNAIL: f32 = 72.0;
const LABEL: f32 = 68.0;
const MARGIN: Margin = Margin::symmetric(10, 5);
/// Below this zoom, nodes have no fields and no labels.
pub(super) const LEGIBLE: f32 = 0.4;
/// Below this one, they have no small print.
const CLOSE: f32 = 0.6;

static KINDS: LazyLock<HashMap<&str, NodeKind>> =
    LazyLock::new(|| NodeKind::all().map(|kind| (kind.name(), kind)).collect());

pub(crate) fn kind(node: &Node) -> NodeKind {
    KINDS[node.kind()]
}

/// A Subgraph's text is its title.
pub(super) fn has_text(node: &Node) -> bool {
    kind(node).has_text() && node.kind() != "Subgraph"
}

pub(super) fn text_field(node: NodeId) -> Id {
    Id::new(("text", node))
}

pub(super) fn header_frame(node: &Node) -> Frame {
    let corners = CornerRadius { nw: 6, ne: 6, sw: 0, se: 0 };
    Frame::new().fill(theme::section_colour(kind(node).section())).corner_radius(corners).inner_margin(MARGIN)
}

fn pin(ty: Type) -> PinInfo {
    let shape = if ty.is_float() { PinInfo::circle() } else { PinInfo::square() };
    shape.with_fill(theme::type_colour(ty)).with_stroke(Stroke::NONE)
}

impl Viewer<'_> {
    pub(super) fn frame(&self, id: NodeId) -> Frame {
        let colour = match () {
            _ if self.error(id).is_some() => theme::ERROR,
            _ if self.canvas.selection.contains(&id) => theme::ACCENT,
            _ => Color32::TRANSPARENT,
        };
        Frame::new().fill(theme::NODE).corner_radius(7).inner_margin(MARGIN).stroke(Stroke::new(1.5, colour))
    }

    /// Constants have none until asked for.
    pub(super) fn has_thumbnail(&self, node: &Node) -> bool {
        node.outputs().len() > 0 && (kind(node).section() == "Constants") == self.canvas.toggled.contains(&node.id())
    }

    /// The thumbnail lies beside all the outputs, which share its height.
    pub(super) fn output_height(&self, node: &Node) -> f32 {
        if self.has_thumbnail(node) { ROW.max((THUMBNAIL + 6.0) / node.outputs().len() as f32) } else { ROW }
    }

    pub(super) fn error(&self, node: NodeId) -> Option<&str> {
        let refusal =
            self.document.notice.as_ref().filter(|notice| notice.node == Some(node)).map(|notice| &notice.text);
        let draft = self.canvas.drafts.get(&node).and_then(|(_, error)| error.as_ref());
        let text = draft.or(refusal).or(self.previews.problem(node))?;
        // On the node, its number says nothing.
        Some(text.strip_prefix(&format!("node {node}")).map_or(text, |rest| rest.trim_start_matches([',', ':', ' '])))
    }

    /// Names a row for screen readers, and says whether it can be read on the screen.
    fn begin(&self, ui: &Ui, rect: Rect, node: &Node, socket: &str, side: usize) -> bool {
        if self.is_read_aloud {
            let name =
                || WidgetInfo::labeled(WidgetType::Label, true, format!("{} {} {socket}", node.kind(), node.id()));
            ui.interact(rect, Id::new(("row", node.id(), socket, side)), Sense::hover()).widget_info(name);
        }
        self.canvas.view.scaling >= LEGIBLE && ui.is_rect_visible(rect)
    }

    fn small_print(&self, ui: &Ui, end: Pos2, text: impl ToString, colour: Color32) {
        if self.canvas.view.scaling >= CLOSE {
            write(ui, end, Align2::RIGHT_CENTER, text, 11.0, colour);
        }
    }

    fn is_awake(&self, node: &Node) -> bool {
        self.canvas.awake.contains(&Some(node.id()))
    }

    pub(super) fn header(&self, ui: &Ui, rect: Rect, node: &Node) {
        let size = if self.begin(ui, rect, node, "header", 2) { 14.0 } else { 24.0 };
        if ui.is_rect_visible(rect) {
            let title = if node.kind() == "Subgraph" { node.text() } else { node.kind() };
            write(ui, rect.left_center(), Align2::LEFT_CENTER, cut(title, 280.0 / size), size, Color32::WHITE);
            self.small_print(ui, rect.right_center(), node.id(), Color32::from_white_alpha(110));
        }
    }

    pub(super) fn output(&mut self, ui: &Ui, rect: Rect, node: &Node, index: usize) -> PinInfo {
        let (name, ty) =
            (node.outputs().nth(index).unwrap_or_default(), self.document.socket_type(node.id(), 1, index));
        let square = Rect::from_min_size(rect.min + vec2(0.0, 4.0), vec2(THUMBNAIL, THUMBNAIL));
        if index == 0 && self.has_thumbnail(node) && ui.is_rect_visible(square) {
            match self.previews.thumbnail(node.id()) {
                Some(texture) => egui::Image::new(texture).paint_at(ui, square),
                None => _ = ui.painter().rect_filled(square, 0, theme::CANVAS),
            }
        }
        if self.begin(ui, rect, node, name, 1) {
            let text = write(ui, rect.right_center(), Align2::RIGHT_CENTER, name, 13.0, theme::TEXT);
            self.small_print(
                ui,
                text.left_center() - vec2(6.0, 0.0),
                ty.name(),
                theme::type_colour(ty).gamma_multiply(0.7),
            );
        }
        pin(ty)
    }

    pub(super) fn input(&mut self, ui: &mut Ui, rect: Rect, node: &Node, index: usize) -> PinInfo {
        let (name, ty) = (node.inputs().nth(index).unwrap_or_default(), self.document.socket_type(node.id(), 0, index));
        let is_constant = node.is_constant(name);
        self.canvas.inputs.push((rect.left_center() - vec2(MARGIN.leftf(), 0.0), node.id(), index));
        if self.begin(ui, rect, node, name, 0) {
            let (label, rest) = rect.split_left_right_at_x(rect.left() + if is_constant { 0.0 } else { LABEL });
            if !is_constant {
                write(ui, label.left_center(), Align2::LEFT_CENTER, cut(name, 10.0), 12.5, theme::TEXT);
            }
            if self.is_awake(node) && !is_constant {
                ui.interact(label, Id::new(("label", node.id(), index)), Sense::CLICK)
                    .on_hover_text(format!("{name}, a {ty}. Right-click for more"))
                    .context_menu(|ui| value::menu(ui, self.document, node, name, ty));
            }
            match (node.source(name), node.value(name)) {
                (Some(_), _) => {}
                (None, Some(_)) if self.is_awake(node) => value::edit(ui, self.document, node, name, ty, rest),
                (None, Some(_)) => value::show(ui, node, name, ty, rest),
                (None, None) => self.small_print(ui, rest.right_center(), "from the surface", theme::FAINT),
            }
        }
        if is_constant { pin(ty).with_fill(Color32::TRANSPARENT) } else { pin(ty) }
    }

    pub(super) fn text(&mut self, ui: &mut Ui, rect: Rect, node: &Node) {
        let (id, field) = (node.id(), text_field(node.id()));
        let mut text = self.canvas.drafts.get(&id).map_or(node.text(), |(draft, _)| draft).to_owned();
        let hint = if node.kind() == "TextureSample" { "a picture's path" } else { "" };
        if !self.begin(ui, rect, node, "text", 2) {
            return;
        }
        if !self.is_awake(node) {
            let (shown, colour) = if text.is_empty() { (hint, theme::FAINT) } else { (&text[..], theme::TEXT) };
            ui.painter().rect_filled(rect, 2, theme::CANVAS);
            write(ui, rect.left_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, cut(shown, 26.0), 13.0, colour);
            return;
        }
        let edit =
            TextEdit::singleline(&mut text).id(field).hint_text(hint).clip_text(!ui.memory(|it| it.has_focus(field)));
        let response = ui.place(rect, edit);
        if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
            self.canvas.drafts.remove(&id);
        } else if response.changed() {
            self.canvas.drafts.insert(id, (text, None));
        } else if text.len() > 26 {
            response.on_hover_text(text);
        }
    }
}

/// With at most so many letters.
fn cut(text: &str, letters: f32) -> String {
    text.char_indices().nth(letters as usize).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
