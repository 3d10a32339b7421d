//! A node's name, path or expression, between its being typed and the graph's taking it.

use eframe::egui::{Context, Id};
use scumble_graph::{NodeId, Problem};

use super::Canvas;
use crate::editor::document::Document;

pub(super) struct TextDraft {
    pub text: String,
    /// Why the graph has refused this text. None while it is being typed.
    pub problem: Option<Problem>,
}

pub(super) fn text_field_id(node: NodeId) -> Id {
    Id::new(("text", node))
}

impl Canvas {
    /// Gives the graph the text of fields that have been left. What it refuses stays in its field, with the problem.
    pub fn commit_drafts(&mut self, document: &mut Document, context: &Context) {
        let mut accepted = Vec::new();
        for (&node, draft) in &mut self.drafts {
            let is_being_typed = context.memory(|memory| memory.has_focus(text_field_id(node)));
            if is_being_typed || draft.problem.is_some() {
                continue;
            }
            document.change(|graph| draft.problem = graph.set_text(node, &draft.text).err());
            if draft.problem.is_none() {
                accepted.push(node);
            }
            context.request_repaint();
        }
        for node in accepted {
            self.drafts.remove(&node);
        }
    }

    /// A node whose field has text that the graph doesn't.
    pub fn first_node_with_draft(&self) -> Option<NodeId> {
        self.drafts.keys().min().copied()
    }
}
