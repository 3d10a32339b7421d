//! Selecting nodes. A press chooses one, Shift or Ctrl adds or drops one, and a drag with Shift adds those in a box.

use std::collections::BTreeSet;

use eframe::egui::{Context, Pos2, Rect};
use scumble_graph::{Graph, Node, NodeId};

use super::{Canvas, notes, toggle};
use crate::editor::kinds::is_subgraph_call;

/// Where a button went down.
#[derive(Clone, Copy)]
pub(super) struct Press {
    pub position: Pos2,
    /// None on the background.
    pub node: Option<NodeId>,
}

impl Canvas {
    pub fn select_all(&mut self, graph: &Graph) {
        self.selection = graph.nodes().iter().map(Node::id).collect();
    }

    /// The name of the subgraph that the first selected node of its kind runs.
    pub fn selected_subgraph(&self, graph: &Graph) -> Option<String> {
        let mut nodes = self.selection.iter().filter_map(|&id| graph.node(id));
        nodes.find(|node| is_subgraph_call(node)).map(|node| node.text().into())
    }

    pub(super) fn update_selection(&mut self, context: &Context, graph: &Graph, pointer_anywhere: Option<Pos2>) {
        let buttons = context.input(|input| input.pointer.clone());
        let modifiers = context.input(|input| input.modifiers);
        let is_extending = modifiers.shift || modifiers.command;

        if buttons.any_pressed()
            && let Some(position) = self.pointer
        {
            self.begin_press(position, is_extending);
            self.carried = notes::with_contents(graph, &self.selection);
        }
        if buttons.any_down() {
            return;
        }

        let Some(press) = self.press.take() else { return };
        let Some(release) = pointer_anywhere else { return };
        if press.node.is_none() && modifiers.shift {
            self.selection.extend(self.layout.nodes_touching(Rect::from_two_pos(press.position, release)));
        } else if buttons.primary_clicked() && !is_extending {
            self.selection = press.node.into_iter().collect();
        }
    }

    /// A press on a selected node keeps the others, since it may begin a drag of them all.
    fn begin_press(&mut self, position: Pos2, is_extending: bool) {
        let node = self.layout.node_at(position);
        self.press = Some(Press { position, node });
        self.editable.note_press(node);

        let Some(node) = node else { return };
        if is_extending {
            toggle(&mut self.selection, node);
        } else if !self.selection.contains(&node) {
            self.selection = BTreeSet::from([node]);
        }
    }
}
