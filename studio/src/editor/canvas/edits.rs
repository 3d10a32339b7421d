//! What the commands do to the selected nodes.

use eframe::egui::{Context, Id, Pos2, Vec2, vec2};
use scumble_graph::{Graph, NodeId, Problem};

use super::{
    Canvas, Loose, PIN,
    palette::Entry,
    place,
    rows::{WIDTH, text_field},
};
use crate::editor::document::Document;

fn put(graph: &mut Graph, id: NodeId, at: Pos2) -> Result<(), Problem> {
    graph.set_position(id, [at.x, at.y].map(|coordinate| (f64::from(coordinate) * 10.0).round() / 10.0))
}

fn moved(graph: &mut Graph, ids: impl IntoIterator<Item = NodeId>, by: Vec2) -> Result<(), Problem> {
    ids.into_iter().try_for_each(|id| graph.node(id).map(place).map_or(Ok(()), |at| put(graph, id, at + by)))
}

/// Joins a loose wire to the first of a new node's sockets that takes it. The input called V or T is the usual one.
fn join(graph: &mut Graph, new: NodeId, wire: Loose) -> Option<()> {
    let (node, before) = (graph.node(new)?.clone(), graph.clone());
    match wire {
        Loose::Input(to, input) => {
            let input = before.node(to)?.inputs().nth(input)?;
            node.outputs().find_map(|output| graph.connect(new, output, to, input).ok())
        }
        Loose::Output(from, output) => {
            let (output, usual) =
                (before.node(from)?.outputs().nth(output)?, node.inputs().filter(|it| ["V", "T"].contains(it)));
            usual.chain(node.inputs()).find_map(|input| graph.connect(from, output, new, input).ok())
        }
    }
}

impl Canvas {
    pub(super) fn add(&mut self, document: &mut Document, (kind, text): &Entry, at: Option<Pos2>, wire: Option<Loose>) {
        let at = at.unwrap_or_else(|| self.spot())
            - vec2(if matches!(wire, Some(Loose::Input(..))) { WIDTH } else { 0.0 }, 0.0);
        let added = document.edit(None, |graph| {
            let id = graph.add(kind.name(), text)?;
            wire.and_then(|wire| join(graph, id, wire));
            put(graph, id, at).map(|()| id)
        });
        self.selection = added.into_iter().collect();
    }

    pub fn add_in_view(&mut self, document: &mut Document, entry: &Entry) {
        self.add(document, entry, None, None);
    }

    pub(super) fn shift(&self, document: &mut Document, by: Vec2) {
        if by != Vec2::ZERO {
            document.edit(Some(Id::new("move")), |graph| moved(graph, self.selection.iter().copied(), by));
        }
    }

    /// A wire that is dragged from its input to another goes there.
    pub(super) fn move_wire(&self, document: &mut Document, from: Pos2, to: Pos2) -> Option<()> {
        let graph = document.graph().clone();
        let input = |at: Pos2| {
            let &(_, node, index) = self.inputs.iter().rev().find(|pin| pin.0.distance(at) < PIN)?;
            Some((node, graph.node(node)?.inputs().nth(index)?))
        };
        let (old, new) = input(from).zip(input(to)).filter(|(old, new)| old != new)?;
        let (source, output) = graph.node(old.0)?.source(old.1)?;
        let output = graph.node(source)?.outputs().nth(output)?;
        document.edit(None, |graph| {
            graph.connect(source, output, new.0, new.1).and_then(|()| graph.disconnect(old.0, old.1))
        })
    }

    /// Gives the graph the text of fields that have been left. What it refuses stays in its field, with the fault.
    pub fn commit(&mut self, document: &mut Document, context: &Context) {
        self.drafts.retain(|&id, (text, fault)| {
            if fault.is_some() || context.memory(|memory| memory.has_focus(text_field(id))) {
                return true;
            }
            document.change(None, |graph| *fault = graph.set_text(id, text).err().map(|problem| problem.message));
            context.request_repaint();
            fault.is_some()
        });
    }

    /// A node whose text the graph has refused.
    pub fn unfinished(&self) -> Option<NodeId> {
        self.drafts.keys().min().copied()
    }

    fn copyable(&self, graph: &Graph) -> Vec<NodeId> {
        self.selection.iter().copied().filter(|&id| id != graph.output().id()).collect()
    }

    /// The output stays, and says so if it was all that was chosen.
    pub fn delete(&mut self, document: &mut Document) {
        let others = Some(self.copyable(document.graph())).filter(|others| !others.is_empty());
        let doomed = others.unwrap_or_else(|| self.selection.iter().copied().collect());
        document.edit(None, |graph| doomed.into_iter().try_for_each(|id| graph.remove(id)));
    }

    /// The selected nodes as a graph of their own.
    pub fn copy(&self, document: &Document) -> Option<Graph> {
        let (graph, ids) = (document.graph(), self.copyable(document.graph()));
        let mut copy = Graph::new("copied", graph.purpose());
        copy.paste(graph, &ids).ok().filter(|ids| !ids.is_empty()).map(|_| copy)
    }

    /// Puts in all of a graph but its output, at the pointer or a little way from where it was.
    pub fn paste(&mut self, document: &mut Document, from: &Graph) {
        let nodes = from.nodes().iter().filter(|node| node.id() != from.output().id());
        let (ids, corner) =
            (nodes.clone().map(|node| node.id()).collect::<Vec<_>>(), nodes.map(place).reduce(Pos2::min));
        let by = self.pointer.zip(corner).map_or(vec2(30.0, 30.0), |(pointer, corner)| pointer - corner);
        let pasted = document.edit(None, |graph| {
            let copies = graph.paste(from, &ids)?;
            moved(graph, copies.iter().copied(), by).map(|()| copies)
        });
        self.selection = pasted.into_iter().flatten().collect();
    }
}
