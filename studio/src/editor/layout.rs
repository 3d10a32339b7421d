//! Where each panel goes, and the bars above and below them.

use std::{sync::Arc, time::Duration};

use eframe::egui::{self, Align, CentralPanel, Layout, Margin, Panel, RichText, Ui};
use scumble_graph::Graph;

use super::{Studio, canvas::Placement, commands::Command, help, theme, widgets};

/// How long a notice stays in the status bar.
const NOTICE_TIME: Duration = Duration::from_secs(6);

/// What fills the window.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Graphs,
    Looks,
}

/// What is under the preview.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Help,
    Parameters,
    Code,
    Evolve,
}

impl Studio {
    pub(super) fn show_panels(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(10, 5));
        Panel::top("menus").frame(frame).show(ui, |ui| {
            egui::MenuBar::new().ui(ui, |ui| self.show_top_bar(ui, commands));
        });
        Panel::bottom("status").frame(frame).show(ui, |ui| self.show_status_bar(ui));
        match self.mode {
            Mode::Graphs => self.show_graph_panels(ui, commands),
            Mode::Looks => self.looks.show(ui, commands),
        }
    }

    fn show_top_bar(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        ui.spacing_mut().button_padding = egui::vec2(8.0, 3.0);
        ui.label(RichText::new("Scumble").color(theme::ACCENT).size(16.0));
        self.show_menus(ui, commands);
        ui.separator();
        ui.selectable_value(&mut self.mode, Mode::Graphs, "Graphs");
        ui.selectable_value(&mut self.mode, Mode::Looks, "Looks");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let state = if self.document.has_unsaved_changes() { ", not saved" } else { "" };
            ui.weak(format!("{}{state}", self.document.name()));
        });
    }

    fn show_status_bar(&mut self, ui: &mut Ui) {
        self.document.drop_notice_older_than(NOTICE_TIME);
        let text = match self.document.notice() {
            Some(notice) => {
                ui.ctx().request_repaint_after(NOTICE_TIME.saturating_sub(notice.since.elapsed()));
                let colour = if notice.is_error { theme::ERROR } else { theme::TEXT };
                RichText::new(widgets::capitalised(&notice.text)).color(colour)
            }
            None => RichText::new(self.idle_status()).weak(),
        };
        ui.add(egui::Label::new(text).truncate());
    }

    fn idle_status(&self) -> String {
        match self.mode {
            Mode::Looks => "NAME.depth.png beside a before picture is its depth.".into(),
            Mode::Graphs => {
                let purpose = self.graph().purpose();
                let nodes = self.graph().nodes().len();
                let selected = self.canvas.selection.len();
                let kind =
                    if self.document.opened().is_empty() { format!("{purpose:?} graph") } else { "Subgraph".into() };
                format!("{kind}. Nodes: {nodes}. Selected: {selected}.")
            }
        }
    }

    /// The palette, the preview with its tabs, and the canvas between them.
    fn show_graph_panels(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let graph = self.document.graph().clone();
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(10);
        Panel::left("palette panel").default_size(176.0).size_range(140.0..=300.0).frame(frame).show(ui, |ui| {
            if let Some(entry) = self.palette.show(ui, &graph, Placement::Panel) {
                self.canvas.add_node_in_view(&mut self.document, &entry);
            }
        });
        Panel::right("preview panel").default_size(390.0).size_range(370.0..=900.0).frame(frame).show(ui, |ui| {
            self.previews.show(ui, self.document.whole(), commands);
            ui.separator();
            self.show_tabs(ui, &graph, commands);
        });
        if !self.document.opened().is_empty() {
            Panel::top("subgraph bar")
                .frame(frame)
                .show(ui, |ui| ui.horizontal(|ui| self.show_subgraph_bar(ui, commands)));
        }
        CentralPanel::no_frame().show(ui, |ui| self.canvas.show(ui, &mut self.document, &mut self.previews, commands));
    }

    /// A button for each graph on the way to the open subgraph, and a field for that one's name.
    fn show_subgraph_bar(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let (name, outer) = self.document.opened().split_last().expect("one is open");
        for (depth, name) in [self.document.name()].iter().chain(outer).enumerate() {
            if ui.button(name).clicked() {
                commands.push(Command::CloseSubgraphs(Some(depth)));
            }
            ui.weak("›");
        }
        let label = ui.label("Subgraph");
        if let Some(typed) = widgets::settled_text(ui, egui::Id::new("subgraph name"), name, 180.0, Some(label.id)) {
            self.document.change(|graph| graph.name = typed);
        }
    }

    fn show_tabs(&mut self, ui: &mut Ui, graph: &Arc<Graph>, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            for (tab, name) in
                [(Tab::Help, "Help"), (Tab::Parameters, "Parameters"), (Tab::Code, "Code"), (Tab::Evolve, "Evolve")]
            {
                ui.selectable_value(&mut self.tab, tab, RichText::new(name).size(14.0));
            }
        });
        match self.tab {
            Tab::Help => {
                let selected = self.canvas.selection.first().and_then(|&id| graph.node(id));
                help::show(ui, selected.unwrap_or(graph.output()));
            }
            Tab::Parameters => self.canvas.show_parameters(ui, &mut self.document),
            Tab::Code => self.code.show(ui, self.document.whole()),
            Tab::Evolve => self.evolving.show(ui, self.document.whole(), commands),
        }
    }
}
