//! All that the menus, the keys and the panels can ask of the studio.

mod execute;
mod menus;
mod shortcuts;

use std::path::PathBuf;

use eframe::egui::{Button, Ui};
use scumble_graph::{Graph, Purpose};

use super::{dialog::DialogPurpose, export::ExportKind};

#[derive(Clone)]
pub(super) enum Command {
    New(Purpose),
    /// Opens the file dialog.
    Browse(DialogPurpose),
    Load(PathBuf),
    Save,
    SaveAs(PathBuf),
    ExportGraph(ExportKind),
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    /// Without the text, it asks the window for the clipboard's.
    Paste(Option<String>),
    Duplicate,
    Delete,
    SelectAll,
    AddNode,
    /// Labels the selected node, or edits a note.
    Rename,
    /// Puts a frame round the selection.
    Frame,
    MakeSubgraph,
    OpenSubgraph,
    /// Leaves all but so many of the open subgraphs, or else one.
    CloseSubgraphs(Option<usize>),
    Arrange,
    ShowAll,
    /// Puts a bred graph in place of the canvas's.
    TakeBred(Box<Graph>),
    Train,
    Resume,
    Export,
}

impl Command {
    fn label(&self) -> &'static str {
        match self {
            Self::New(Purpose::Surface) => "New surface",
            Self::New(Purpose::Unlit) => "New unlit graph",
            Self::New(_) => "New screen effect",
            Self::Browse(purpose) => purpose.button_label(),
            Self::Load(_) => "Open",
            Self::Save | Self::SaveAs(_) => "Save",
            Self::ExportGraph(kind) => kind.menu_label(),
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::Cut => "Cut",
            Self::Copy => "Copy",
            Self::Paste(_) => "Paste",
            Self::Duplicate => "Duplicate",
            Self::Delete => "Delete",
            Self::SelectAll => "Select all",
            Self::AddNode => "Add a node…",
            Self::Rename => "Rename",
            Self::Frame => "Put a frame round",
            Self::MakeSubgraph => "Make a subgraph",
            Self::OpenSubgraph => "Open the subgraph",
            Self::CloseSubgraphs(_) => "Leave the subgraph",
            Self::Arrange => "Arrange the nodes",
            Self::ShowAll => "Show all",
            Self::TakeBred(_) => "Take it into the canvas",
            Self::Train => "Train",
            Self::Resume => "Resume",
            Self::Export => "Export",
        }
    }

    /// Shows it with its first shortcut, and adds it to `commands` if it is clicked.
    pub fn show_menu_item(self, ui: &mut Ui, commands: &mut Vec<Self>) {
        self.show_menu_item_if(ui, true, commands);
    }

    fn show_menu_item_if(self, ui: &mut Ui, is_enabled: bool, commands: &mut Vec<Self>) {
        let shortcut = self.shortcuts().next().map(|shortcut| ui.ctx().format_shortcut(&shortcut));
        let button = Button::new(self.label()).shortcut_text(shortcut.unwrap_or_default());
        if ui.add_enabled(is_enabled, button).clicked() {
            commands.push(self);
        }
    }

    /// Shows its label alone, and adds it to `commands` if it is clicked.
    pub fn show_button(self, ui: &mut Ui, commands: &mut Vec<Self>) {
        if ui.button(self.label()).clicked() {
            commands.push(self);
        }
    }
}
