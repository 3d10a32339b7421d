//! The Help tab: what a node does, and how to use the canvas.

use eframe::egui::{Grid, RichText, Ui};
use scumble_graph::Node;

use super::{kinds::kind_of, theme, widgets};

const HINTS: [(&str, &str); 11] = [
    ("Space, or right-click", "add a node"),
    ("Drag a socket", "wire it, or add a node at its end"),
    ("Right-click a wire", "remove it"),
    ("Double-click a wire", "reroute it"),
    ("Drop a node on a wire", "insert it"),
    ("Double-click a title", "label it, or open its subgraph"),
    ("Drag or click a number", "change it"),
    ("Shift-drag, Shift-click", "select several"),
    ("Drag, wheel, F", "pan, zoom, show all"),
    ("Right-click a node", "its type, or the output's kind"),
    ("Drop a picture", "evolve towards it"),
];

pub(super) fn show(ui: &mut Ui, node: &Node) {
    let kind = kind_of(node);
    ui.add_space(4.0);
    ui.label(RichText::new(kind.name()).size(16.0).color(theme::ACCENT));
    ui.label(kind.help());

    widgets::caption(ui, "On the canvas");
    Grid::new("hints").show(ui, |ui| {
        for (gesture, effect) in HINTS {
            ui.label(gesture);
            ui.weak(effect);
            ui.end_row();
        }
    });
}
