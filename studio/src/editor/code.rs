//! The generated shaders, to read and copy.

use std::sync::{Arc, Weak};

use eframe::egui::{self, Label, RichText, ScrollArea, TextStyle, Ui};
use scumble_graph::{Graph, Options, Target};

use super::theme;

pub(super) struct Code {
    target: Target,
    is_vertex: bool,
    /// The text, or why there is none, and what it was made from.
    text: Result<String, String>,
    source: (Weak<Graph>, Target, bool),
}

impl Code {
    pub fn new() -> Self {
        Self {
            target: Target::Wgsl,
            is_vertex: false,
            text: Ok(String::new()),
            source: (Weak::new(), Target::Wgsl, false),
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, graph: &Arc<Graph>) {
        let mut is_copied = false;
        ui.horizontal(|ui| {
            for (target, name) in [(Target::Wgsl, "WGSL"), (Target::Hlsl, "HLSL"), (Target::Glsl, "GLSL")] {
                ui.selectable_value(&mut self.target, target, name);
            }
            if self.target != Target::Wgsl {
                ui.separator();
                ui.selectable_value(&mut self.is_vertex, false, "Pixel");
                ui.selectable_value(&mut self.is_vertex, true, "Vertex");
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                is_copied = ui.button("Copy code").clicked()
            });
        });
        if (self.source.0.as_ptr(), self.source.1, self.source.2) != (Arc::as_ptr(graph), self.target, self.is_vertex) {
            self.source = (Arc::downgrade(graph), self.target, self.is_vertex);
            let compiled = graph.compile(self.target, &Options::default()).map_err(|problem| problem.to_string());
            self.text = compiled.map(|compiled| if self.is_vertex { compiled.vertex } else { compiled.pixel });
        }
        let text = match &self.text {
            Ok(text) => text,
            Err(cause) => return theme::failure(ui, cause),
        };
        if is_copied {
            ui.ctx().copy_text(text.clone());
        }
        egui::Frame::new().fill(theme::CANVAS).corner_radius(4).inner_margin(8).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let height = ui.text_style_height(&TextStyle::Monospace);
            ScrollArea::both().auto_shrink(false).show_rows(ui, height, text.lines().count(), |ui, rows| {
                for line in text.lines().skip(rows.start).take(rows.len()) {
                    let colour = if line.trim_start().starts_with("//") { theme::FAINT } else { theme::TEXT };
                    ui.add(Label::new(RichText::new(line).monospace().color(colour)).extend().selectable(true));
                }
            });
        });
    }
}
