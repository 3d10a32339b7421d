//! The Code tab: the generated shaders, to read and copy.

use std::sync::{Arc, Weak};

use eframe::egui::{self, Label, RichText, ScrollArea, TextStyle, Ui};
use scumble_graph::{Graph, Options, Problem, Target};

use super::{theme, widgets};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Pixel,
    Vertex,
}

/// One shader's text, and what it was made from.
struct Listing {
    graph: Weak<Graph>,
    target: Target,
    stage: Stage,
    text: Result<String, Problem>,
}

impl Listing {
    fn compile(graph: &Arc<Graph>, target: Target, stage: Stage) -> Self {
        let text = graph.compile(target, &Options::default()).map(|compiled| match stage {
            Stage::Pixel => compiled.pixel,
            Stage::Vertex => compiled.vertex,
        });
        Self { graph: Arc::downgrade(graph), target, stage, text }
    }

    fn is_of(&self, graph: &Arc<Graph>, target: Target, stage: Stage) -> bool {
        self.graph.as_ptr() == Arc::as_ptr(graph) && self.target == target && self.stage == stage
    }
}

pub(super) struct CodePanel {
    target: Target,
    stage: Stage,
    listing: Option<Listing>,
}

impl CodePanel {
    pub fn new() -> Self {
        Self { target: Target::Wgsl, stage: Stage::Pixel, listing: None }
    }

    pub fn show(&mut self, ui: &mut Ui, graph: &Arc<Graph>) {
        let mut wants_copy = false;
        ui.horizontal_wrapped(|ui| {
            self.show_choices(ui);
            wants_copy = ui.button("Copy code").clicked();
        });
        match &self.current_listing(graph).text {
            Ok(text) => {
                if wants_copy {
                    ui.ctx().copy_text(text.clone());
                }
                let frame = egui::Frame::new().fill(theme::CANVAS).corner_radius(4).inner_margin(8);
                frame.show(ui, |ui| show_lines(ui, text));
            }
            Err(problem) => widgets::error(ui, problem),
        }
    }

    fn show_choices(&mut self, ui: &mut Ui) {
        ui.selectable_value(&mut self.target, Target::Wgsl, "WGSL");
        ui.selectable_value(&mut self.target, Target::Hlsl, "HLSL");
        ui.selectable_value(&mut self.target, Target::Glsl, "GLSL");
        ui.selectable_value(&mut self.target, Target::Godot, "Godot");
        // The others have both stages in one text.
        if matches!(self.target, Target::Hlsl | Target::Glsl) {
            ui.separator();
            ui.selectable_value(&mut self.stage, Stage::Pixel, "Pixel");
            ui.selectable_value(&mut self.stage, Stage::Vertex, "Vertex");
        }
    }

    /// Compiles only when the graph or a choice has changed.
    fn current_listing(&mut self, graph: &Arc<Graph>) -> &Listing {
        let listing = match self.listing.take() {
            Some(listing) if listing.is_of(graph, self.target, self.stage) => listing,
            _ => Listing::compile(graph, self.target, self.stage),
        };
        self.listing.insert(listing)
    }
}

/// Only the lines in view are laid out.
fn show_lines(ui: &mut Ui, text: &str) {
    ui.spacing_mut().item_spacing.y = 1.0;
    let line_height = ui.text_style_height(&TextStyle::Monospace);
    ScrollArea::both().auto_shrink(false).show_rows(ui, line_height, text.lines().count(), |ui, visible| {
        for line in text.lines().skip(visible.start).take(visible.len()) {
            let is_comment = line.trim_start().starts_with("//");
            let colour = if is_comment { theme::FAINT } else { theme::TEXT };
            ui.add(Label::new(RichText::new(line).monospace().color(colour)).extend().selectable(true));
        }
    });
}
