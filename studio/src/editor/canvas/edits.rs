//! Adding, moving, copying and deleting nodes.

use eframe::egui::{Id, Pos2, Vec2, vec2};
use scumble_graph::{Graph, NodeId, Problem};

use super::{
    Canvas,
    geometry::{NODE_WIDTH, node_position},
    insert, notes,
    palette::Entry,
    wires::{self, LooseWire, Wire},
};
use crate::editor::{
    document::Document,
    kinds::{is_note, is_parameter, unused_name},
};

/// How far copies are from their originals while the pointer is not on the canvas.
const PASTE_OFFSET: Vec2 = vec2(30.0, 30.0);

/// Rounds to tenths, which keeps the graph's file tidy.
pub(super) fn set_position(graph: &mut Graph, node: NodeId, position: Pos2) -> Result<(), Problem> {
    let round = |coordinate: f32| (f64::from(coordinate) * 10.0).round() / 10.0;
    graph.set_position(node, [round(position.x), round(position.y)])
}

/// A drag of nodes, with what its end does to wires, is one step of the history.
pub(super) fn move_gesture() -> Id {
    Id::new("move")
}

/// A copy of a Parameter is a new parameter. Copies that shared a name go on sharing one.
fn rename_parameters(graph: &mut Graph, copies: &[NodeId]) -> Result<(), Problem> {
    let names = |graph: &Graph, are_copies: bool| -> Vec<(NodeId, String)> {
        let nodes = graph.nodes().iter().filter(|node| is_parameter(node) && copies.contains(&node.id()) == are_copies);
        nodes.map(|node| (node.id(), node.text().into())).collect()
    };
    let copied = names(graph, true);
    for (_, taken) in names(graph, false) {
        let new_name = unused_name(&taken, |name| graph.has_parameter(name));
        for (copy, _) in copied.iter().filter(|(_, name)| *name == taken) {
            graph.set_text(*copy, &new_name)?;
        }
    }
    Ok(())
}

fn move_nodes<'a>(graph: &mut Graph, nodes: impl IntoIterator<Item = &'a NodeId>, by: Vec2) -> Result<(), Problem> {
    for &node in nodes {
        if let Some(position) = graph.node(node).map(node_position) {
            set_position(graph, node, position + by)?;
        }
    }
    Ok(())
}

impl Canvas {
    pub fn add_node_in_view(&mut self, document: &mut Document, entry: &Entry) {
        self.add_node(document, entry, self.position_for_new_node(), None);
    }

    /// Adds a node, joins the wire to it, and selects it.
    pub(super) fn add_node(
        &mut self,
        document: &mut Document,
        entry: &Entry,
        mut position: Pos2,
        wire: Option<LooseWire>,
    ) {
        // A node that feeds the wire has its outputs, on its right, where the wire was dropped.
        if matches!(wire, Some(LooseWire::ToInput(_))) {
            position.x -= NODE_WIDTH;
        }
        let wire_under = self.layout.wire_at(position).filter(|_| wire.is_none());
        let added = document.edit(|graph| {
            let node = graph.add(entry.kind.name(), &entry.text)?;
            if let Some(wire) = wire_under {
                insert::splice(graph, wire, node);
            }
            if let Some(wire) = wire {
                wires::attach(graph, wire, node);
            }
            set_position(graph, node, position)?;
            Ok(node)
        });
        self.selection = added.into_iter().collect();
        if added.and_then(|id| document.graph().node(id)).is_some_and(is_note) {
            self.begin_renaming(document.graph());
        }
    }

    /// The subgraph has a name of its own, which the user can change after opening it.
    pub fn make_subgraph(&mut self, document: &mut Document) {
        let nodes = Vec::from_iter(notes::with_contents(document.graph(), &self.selection));
        let taken = [document.graph(), document.whole()]
            .map(|graph| Vec::from_iter(graph.subgraphs().map(String::from)))
            .concat();
        let name = unused_name("subgraph", |name| taken.iter().chain(document.opened()).any(|other| other == name));
        if let Some(node) = document.edit(|graph| graph.group(&nodes, &name)) {
            self.selection = [node].into();
        }
    }

    pub(super) fn move_selection(&self, document: &mut Document, by: Vec2) {
        if by != Vec2::ZERO {
            document.edit_in_gesture(move_gesture(), |graph| move_nodes(graph, &self.carried, by));
        }
    }

    /// If a drag went from an input with a wire to another input, the wire goes there.
    pub(super) fn move_wire(&self, document: &mut Document, drag_start: Pos2, drag_end: Pos2) {
        let Some(old_input) = self.layout.input_at(drag_start) else { return };
        let Some(new_input) = self.layout.input_at(drag_end) else { return };
        let Some(source) = wires::source_of(document.graph(), old_input) else { return };
        if old_input != new_input {
            document.edit(|graph| {
                wires::connect(graph, Wire { from: source, to: new_input })?;
                wires::disconnect(graph, old_input)
            });
        }
    }

    fn selection_without_output(&self, graph: &Graph) -> Vec<NodeId> {
        self.selection.iter().copied().filter(|&node| node != graph.output().id()).collect()
    }

    /// The output stays.
    pub fn delete_selection(&self, document: &mut Document) {
        let mut nodes = self.selection_without_output(document.graph());
        // If the output is all that was selected, the graph is asked all the same, and says why it refuses.
        if nodes.is_empty() {
            nodes.extend(&self.selection);
        }
        document.edit(|graph| {
            for node in nodes {
                graph.remove(node)?;
            }
            Ok(())
        });
    }

    /// The selected nodes as a graph of their own, if there are any besides the output.
    pub fn copy_selection(&self, graph: &Graph) -> Option<Graph> {
        let mut copy = Graph::new("copied", graph.purpose());
        let copied = copy.paste(graph, &self.selection_without_output(graph)).ok()?;
        if copied.is_empty() { None } else { Some(copy) }
    }

    pub fn duplicate_selection(&mut self, document: &mut Document) {
        if let Some(copy) = self.copy_selection(document.graph()) {
            self.paste(document, &copy);
        }
    }

    /// Puts in all of a graph but its output, at the pointer or a little way from where it was, and selects that.
    pub fn paste(&mut self, document: &mut Document, source: &Graph) {
        let nodes: Vec<_> = source.nodes().iter().filter(|node| node.id() != source.output().id()).collect();
        let ids: Vec<_> = nodes.iter().map(|node| node.id()).collect();
        let top_left = nodes.into_iter().map(node_position).reduce(Pos2::min);
        let offset = match (self.pointer, top_left) {
            (Some(pointer), Some(top_left)) => pointer - top_left,
            _ => PASTE_OFFSET,
        };
        let pasted = document.edit(|graph| {
            let copies = graph.paste(source, &ids)?;
            move_nodes(graph, &copies, offset)?;
            rename_parameters(graph, &copies)?;
            Ok(copies)
        });
        self.selection = pasted.unwrap_or_default().into_iter().collect();
    }
}
