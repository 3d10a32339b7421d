//! The File and Edit menus.

use eframe::egui::Ui;
use scumble_graph::Purpose;

use super::Command::{self, *};
use crate::editor::{Studio, dialog::DialogPurpose, export::ExportKind, layout::Mode};

/// Groups of items, with a line between them.
type Menu = &'static [&'static [Command]];

const FILE_MENU: Menu = &[
    &[New(Purpose::Surface), New(Purpose::Unlit), New(Purpose::Screen)],
    &[Browse(DialogPurpose::OpenGraph), Save, Browse(DialogPurpose::SaveGraph)],
    &[ExportGraph(ExportKind::Shader), ExportGraph(ExportKind::Function), ExportGraph(ExportKind::Maps)],
    &[Quit],
];

const EDIT_MENU: Menu = &[
    &[Undo, Redo],
    &[Cut, Copy, Paste(None), Duplicate, Delete, SelectAll],
    &[AddNode, Rename, Frame],
    &[MakeSubgraph, OpenSubgraph, CloseSubgraphs(None)],
    &[Arrange, ShowAll],
];

impl Studio {
    pub(in crate::editor) fn show_menus(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        ui.menu_button("File", |ui| show_items(ui, FILE_MENU, |_| true, commands));
        ui.menu_button("Edit", |ui| show_items(ui, EDIT_MENU, |command| self.can_edit(command), commands));
    }

    fn can_edit(&self, command: &Command) -> bool {
        if self.mode != Mode::Graphs {
            return false;
        }
        match command {
            Undo => self.document.can_undo(),
            Redo => self.document.can_redo(),
            Cut | Copy | Duplicate | Delete | Rename | Frame | MakeSubgraph => !self.canvas.selection.is_empty(),
            OpenSubgraph => self.canvas.selected_subgraph(self.document.graph()).is_some(),
            CloseSubgraphs(_) => !self.document.opened().is_empty(),
            _ => true,
        }
    }
}

fn show_items(ui: &mut Ui, menu: Menu, is_enabled: impl Fn(&Command) -> bool, commands: &mut Vec<Command>) {
    for (index, &group) in menu.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for command in group {
            command.clone().show_menu_item_if(ui, is_enabled(command), commands);
        }
    }
}
