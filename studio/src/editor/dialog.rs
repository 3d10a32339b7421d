//! The dialog that chooses a file or a folder.

use std::path::{Path, PathBuf};

use eframe::egui::{Align2, Context};
use egui_file_dialog::{DialogState, FileDialog, Filter};
use scumble_graph::NodeId;

use super::{
    Studio,
    commands::Command,
    document::Document,
    files::{FileType, PICTURES, SCUMBLE_FILES},
    looks::Side,
    paths,
};

/// What a file is being chosen for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DialogPurpose {
    OpenGraph,
    SaveGraph,
    GraphExportFolder,
    PreviewStyle,
    PreviewSubject,
    EvolveTarget,
    Texture(NodeId),
    TrainingPicture(Side),
    TrainingFolder(Side),
    ExportFolder,
}

impl DialogPurpose {
    /// Of the button or the menu's item that opens the dialog.
    pub fn button_label(self) -> &'static str {
        match self {
            Self::OpenGraph => "Open…",
            Self::SaveGraph => "Save as…",
            Self::PreviewStyle => "Other…",
            Self::PreviewSubject => "Yours…",
            Self::EvolveTarget | Self::Texture(_) | Self::TrainingPicture(_) => "Picture…",
            Self::TrainingFolder(_) | Self::ExportFolder | Self::GraphExportFolder => "Folder…",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::OpenGraph => "Open a graph",
            Self::SaveGraph => "Save the graph",
            Self::PreviewStyle => "Choose a look's style.json",
            Self::GraphExportFolder => "Choose a folder to export into",
            Self::PreviewSubject => "Choose a model, a scene or a screenshot",
            Self::EvolveTarget => "Choose a picture to evolve towards",
            Self::Texture(_) => "Choose a texture",
            Self::TrainingPicture(side) | Self::TrainingFolder(side) => match side {
                Side::Before => "Choose what is before the look",
                Side::After => "Choose what is after the look",
                Side::Painting => "Choose a painting",
                Side::Also => "Choose more unpainted frames",
                Side::Test => "Choose a picture to show the look on",
            },
            Self::ExportFolder => "Choose a folder for the look",
        }
    }

    fn file_type(self) -> Option<FileType> {
        match self {
            Self::OpenGraph | Self::PreviewStyle => Some(SCUMBLE_FILES),
            Self::EvolveTarget | Self::Texture(_) | Self::TrainingPicture(_) => Some(PICTURES),
            Self::SaveGraph
            | Self::TrainingFolder(_)
            | Self::ExportFolder
            | Self::GraphExportFolder
            | Self::PreviewSubject => None,
        }
    }
}

pub(super) struct Dialog {
    widget: FileDialog,
    purpose: DialogPurpose,
}

impl Dialog {
    /// It starts in the document's folder.
    fn open(purpose: DialogPurpose, document: &Document) -> Self {
        let folder = document.path().and_then(Path::parent).filter(|folder| folder.is_dir());
        let mut widget = FileDialog::new()
            .title(purpose.title())
            .anchor(Align2::CENTER_CENTER, [0.0; 2])
            .default_size([760.0, 520.0])
            .initial_directory(folder.unwrap_or(Path::new(".")).into())
            .default_file_name(&suggested_name(document));
        if let Some(file_type) = purpose.file_type() {
            let filter = Filter::new(move |path: &Path| file_type.matches(path));
            widget = widget.add_file_filter(file_type.name, filter).default_file_filter(file_type.name);
        }
        match purpose {
            DialogPurpose::SaveGraph => widget.save_file(),
            DialogPurpose::TrainingFolder(_) | DialogPurpose::ExportFolder | DialogPurpose::GraphExportFolder => {
                widget.pick_directory()
            }
            _ => widget.pick_file(),
        }
        Self { widget, purpose }
    }
}

/// Never that of another program's file.
fn suggested_name(document: &Document) -> String {
    let stem = Path::new(&document.name()).with_extension("");
    let ending = if document.is_foreign() { "scumble.json" } else { "json" };
    format!("{}.{ending}", stem.display())
}

impl Studio {
    pub(super) fn open_dialog(&mut self, purpose: DialogPurpose) {
        self.dialog = Some(Dialog::open(purpose, &self.document));
    }

    pub(super) fn show_dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        dialog.widget.update(context);
        if let Some(path) = dialog.widget.take_picked() {
            self.use_chosen_path(dialog.purpose, path, context);
        } else if matches!(dialog.widget.state(), DialogState::Open) {
            self.dialog = Some(dialog);
        } else {
            // It was cancelled, and so is whatever waited for it.
            self.after_saving = None;
        }
    }

    fn use_chosen_path(&mut self, purpose: DialogPurpose, path: PathBuf, context: &Context) {
        match purpose {
            DialogPurpose::OpenGraph => self.request(Command::Load(path), context),
            // The dialog has asked about replacing only the name that was typed.
            DialogPurpose::SaveGraph if path.extension().is_none() => {
                self.request(Command::SaveAs(path.with_extension("json")), context);
            }
            DialogPurpose::SaveGraph => self.save_as(&path, context),
            DialogPurpose::PreviewStyle => self.load_preview_style(&path),
            DialogPurpose::GraphExportFolder => self.export.set_folder(&path),
            DialogPurpose::PreviewSubject => self.previews.use_subject(path),
            DialogPurpose::EvolveTarget => self.evolving.load_target(&path, context),
            DialogPurpose::Texture(node) => {
                let name = paths::texture_name(self.document.base_file(), &path);
                self.document.edit(|graph| graph.set_text(node, &name));
            }
            DialogPurpose::TrainingPicture(side) | DialogPurpose::TrainingFolder(side) => {
                self.looks.set_pictures(side, &path, context);
            }
            DialogPurpose::ExportFolder => self.looks.set_export_folder(&path),
        }
    }
}
