//! Typing a node's label, a frame's title or a comment, in a field over it.

use eframe::egui::{Area, Frame, Id, Key, KeyboardShortcut, Modifiers, Order, TextEdit, Ui};
use scumble_graph::{Graph, NodeId};

use super::{Canvas, geometry::node_position};
use crate::editor::{document::Document, kinds::is_note, widgets::select_all};

const FIELD_WIDTH: f32 = 210.0;

pub(super) struct Renaming {
    node: NodeId,
    text: String,
    is_first_frame: bool,
}

impl Canvas {
    /// For the first selected node.
    pub fn begin_renaming(&mut self, graph: &Graph) {
        let Some(node) = self.selection.first().and_then(|&id| graph.node(id)) else { return };
        let text = if is_note(node) { node.text() } else { node.label() };
        self.renaming = Some(Renaming { node: node.id(), text: text.into(), is_first_frame: true });
    }

    /// Enter or a click elsewhere takes the text, and Escape drops it. In a comment, Shift+Enter starts a line.
    pub(super) fn show_renaming(&mut self, ui: &Ui, document: &mut Document) {
        let Some(mut renaming) = self.renaming.take() else { return };
        let graph = document.graph().clone();
        let Some(node) = graph.node(renaming.node) else { return };
        let id = Id::new("rename");
        if renaming.is_first_frame {
            // The key that opened it is not for the field.
            ui.input_mut(|input| input.events.clear());
            select_all(ui.ctx(), id, renaming.text.chars().count());
        }
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift);

        let corner = self.area.clamp(self.view * node_position(node));
        let area = Area::new(id.with("area")).order(Order::Foreground).fixed_pos(corner).show(ui.ctx(), |ui| {
            let field = if node.kind() == "Comment" {
                TextEdit::multiline(&mut renaming.text).return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter))
            } else {
                TextEdit::singleline(&mut renaming.text)
            };
            let field = field.id(id).desired_width(FIELD_WIDTH).hint_text(node.kind());
            Frame::popup(ui.style()).show(ui, |ui| ui.add(field)).inner
        });

        let field = area.inner;
        if renaming.is_first_frame {
            field.request_focus();
            // A new area is first laid out unseen, and can't take the focus then.
            renaming.is_first_frame = !field.enabled();
        } else if ui.input(|input| input.key_pressed(Key::Escape)) {
            return;
        } else if is_entered || !field.has_focus() {
            field.surrender_focus();
            let set = if is_note(node) { Graph::set_text } else { Graph::set_label };
            document.edit(|graph| set(graph, node.id(), renaming.text.trim()));
            return;
        }
        self.renaming = Some(renaming);
    }
}
