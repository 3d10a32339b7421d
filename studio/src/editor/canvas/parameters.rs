//! The Parameters tab: every Parameter node of the canvas, to rename, to change and to find.

use eframe::egui::{Id, ScrollArea, Ui, vec2};
use scumble_graph::Node;

use super::{
    Canvas,
    geometry::{NODE_WIDTH, ROW_HEIGHT},
    palette::Entry,
    value::{self, Input},
};
use crate::editor::{document::Document, kinds::is_parameter, widgets};

const NAME_WIDTH: f32 = 112.0;

impl Canvas {
    pub fn show_parameters(&mut self, ui: &mut Ui, document: &mut Document) {
        let graph = document.graph().clone();
        let used = graph.upstream(graph.output().id());
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for node in graph.nodes().iter().filter(|node| is_parameter(node)) {
                ui.horizontal(|ui| self.show_parameter(ui, node, document));
                if !used.contains(&node.id()) {
                    ui.weak("This doesn't reach the output.");
                }
            }
            if !document.opened().is_empty() {
                ui.weak("Only this subgraph's are listed. Ctrl+Up leaves it.");
            }
            if ui.button("Add a parameter").clicked() {
                self.add_node_in_view(document, &Entry::of_kind("Parameter", &graph));
            }
            ui.weak("A scene or an engine can set these. Right-click one's node to give it more numbers, or a colour.");
        });
    }

    fn show_parameter(&mut self, ui: &mut Ui, node: &Node, document: &mut Document) {
        let id = Id::new(("parameter", node.id()));
        if let Some(name) = widgets::settled_text(ui, id.with("name"), node.text(), NAME_WIDTH, None) {
            document.edit(|graph| graph.set_text(node.id(), &name));
        }
        let (_, row) = ui.allocate_space(vec2(NODE_WIDTH, ROW_HEIGHT));
        let input = Input { node, name: "Value", ty: document.socket_types().input(node.id(), 0) };
        value::edit(ui, id, row, input, document);
        if ui.button("Find").clicked() {
            self.selection = [node.id()].into();
            self.centre_on(node);
        }
    }
}
