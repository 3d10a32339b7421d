//! What the commands do to the selected nodes.

use eframe::egui::{Id, Pos2, Vec2, vec2};
use scumble_graph::{Graph, NodeId, Problem};

use super::{Canvas, Loose, palette::Entry, place, rows::WIDTH};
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
