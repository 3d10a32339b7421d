//! The menus that a right-click opens, on a node or on an input's name.

use eframe::egui::Ui;
use scumble_graph::{Graph, Node, Problem, Purpose, Type};

use super::{
    toggle,
    value::{Input, widened},
    viewer::Viewer,
};
use crate::editor::{
    commands::Command,
    dialog::DialogPurpose,
    document::{Document, show_scene_if_blank},
    kinds::{is_note, is_reroute, is_subgraph_call, is_texture_sample, kind_of},
};

const WIDTHS: [(Type, &str); 4] = [
    (Type::Float, "One number"),
    (Type::Vec2, "Two numbers"),
    (Type::Vec3, "Three numbers, or a colour"),
    (Type::Vec4, "Four numbers"),
];

impl Viewer<'_> {
    pub(super) fn node_menu(&mut self, ui: &mut Ui, node: &Node) {
        let kind = kind_of(node);
        if node.outputs().len() > 0
            && !is_reroute(node)
            && ui.checkbox(&mut self.has_thumbnail(node), "Thumbnail").changed()
        {
            toggle(&mut self.canvas.toggled_thumbnails, node.id());
        }
        // The value of a node such as a Parameter has no name to right-click.
        if kind.has_text()
            && !is_note(node)
            && let Some(name) = node.inputs().next()
            && node.is_constant(name)
        {
            ui.menu_button("Value", |ui| input_menu(ui, self.document, Input { node, name, ty: Type::Vec4 }));
        }
        if !kind.types().is_empty() {
            ui.menu_button("Works at", |ui| type_menu(ui, self.document, node));
        }
        if is_texture_sample(node) {
            Command::Browse(DialogPurpose::Texture(node.id())).show_menu_item(ui, self.commands);
        }
        if is_subgraph_call(node) {
            Command::OpenSubgraph.show_menu_item(ui, self.commands);
        }
        if node.id() == self.graph.output().id() && self.document.opened().is_empty() {
            purpose_menu(ui, self.document);
            ui.separator();
        }
        for command in
            [Command::Rename, Command::Frame, Command::MakeSubgraph, Command::Copy, Command::Duplicate, Command::Delete]
        {
            command.show_menu_item(ui, self.commands);
        }
    }
}

fn purpose_menu(ui: &mut Ui, document: &mut Document) {
    for (purpose, label) in
        [(Purpose::Surface, "Surface"), (Purpose::Unlit, "Unlit"), (Purpose::Screen, "Screen effect")]
    {
        if ui.radio(document.graph().purpose() == purpose, label).clicked() {
            change_purpose(document, purpose);
        }
    }
}

fn change_purpose(document: &mut Document, purpose: Purpose) {
    let before = document.graph().clone();
    document.edit(|graph| graph.set_purpose(purpose).and_then(|()| show_scene_if_blank(graph)));

    // The first input is the colour, which every kind has.
    let blank = Graph::new("", before.purpose());
    let [old, new, blank] = [&*before, document.graph(), &blank].map(Graph::output);
    let was_set = |input: &&str| old.source(input).is_some() || old.value(input) != blank.value(input);
    let lost: Vec<_> =
        old.inputs().skip(1).filter(was_set).filter(|&input| new.inputs().all(|it| it != input)).collect();
    if !lost.is_empty() {
        document.notify(format!("This output has no {}. Undo brings back what was there.", lost.join(" or ")));
    }
}

fn type_menu(ui: &mut Ui, document: &mut Document, node: &Node) {
    if ui.radio(node.forced_type().is_none(), "its wires' type").clicked() {
        document.edit(|graph| graph.set_type(node.id(), None));
    }
    for &ty in kind_of(node).types() {
        if ui.radio(node.forced_type() == Some(ty), ty.name()).clicked() {
            document.edit(|graph| graph.set_type(node.id(), Some(ty)));
        }
    }
}

/// Takes off an input's wire, or chooses how many numbers its value has.
pub(super) fn input_menu(ui: &mut Ui, document: &mut Document, input: Input) {
    let node = input.node.id();
    if input.is_wired() {
        if ui.button("Disconnect").clicked() {
            document.edit(|graph| graph.disconnect(node, input.name));
        }
        return;
    }
    if input.ty.is_float() {
        for (ty, label) in WIDTHS {
            if ui.button(label).clicked() {
                document.edit(|graph| set_width(graph, input, ty));
            }
        }
    }
    if ui.button("Reset").clicked() {
        document.edit(|graph| graph.set_value(node, input.name, &[]));
    }
}

/// More numbers than the node works at make it work at that many.
fn set_width(graph: &mut Graph, input: Input, wanted: Type) -> Result<(), Problem> {
    let node = input.node.id();
    let takes_any_width = matches!(input.node.kind(), "Parameter" | "SubgraphInput" | "Custom" | "Subgraph");
    if wanted > input.ty && !takes_any_width {
        graph.set_type(node, Some(wanted))?;
    }
    graph.set_value(node, input.name, &widened(input.numbers(), wanted.width()))
}
