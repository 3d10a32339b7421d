//! What the studio does with the files that it is given.

use std::{path::Path, sync::Arc};

use eframe::egui::Context;
use scumble_graph::Purpose;
use scumble_model::Style;

use super::{
    Studio,
    canvas::Canvas,
    commands::Command,
    dialog::DialogPurpose,
    document::Document,
    layout::{Mode, Tab},
};

#[derive(Clone, Copy)]
pub(super) struct FileType {
    pub name: &'static str,
    endings: &'static [&'static str],
}

/// Graphs and styles.
pub(super) const SCUMBLE_FILES: FileType = FileType { name: "Scumble's files", endings: &["json", "pb", "bin"] };
pub(super) const PICTURES: FileType =
    FileType { name: "Pictures", endings: &["png", "jpg", "jpeg", "webp", "tga", "bmp", "tif", "tiff", "dds", "exr"] };
pub(super) const SCENES: FileType = FileType { name: "Scenes", endings: &["toml", "glb", "gltf", "wgsl"] };

impl FileType {
    pub fn matches(self, path: &Path) -> bool {
        let Some(ending) = path.extension() else { return false };
        self.endings.iter().any(|known| ending.eq_ignore_ascii_case(known))
    }
}

impl Studio {
    pub(super) fn set_document(&mut self, document: Document) {
        self.document = document;
        self.canvas = Canvas::new();
        self.mode = Mode::Graphs;
    }

    pub(super) fn load(&mut self, path: &Path) {
        match Document::open(path) {
            Ok(document) => self.set_document(document),
            Err(error) => self.alert(error),
        }
    }

    /// Asks for a name if the document has none that it may write to.
    pub(super) fn save(&mut self, context: &Context) {
        match self.document.save_path().map(Path::to_path_buf) {
            Some(path) => self.save_as(&path, context),
            None => self.open_dialog(DialogPurpose::SaveGraph),
        }
    }

    /// Saves, and then does what was waiting for that.
    pub(super) fn save_as(&mut self, path: &Path, context: &Context) {
        let waiting = self.after_saving.take();
        if let Err(error) = self.document.save(path) {
            self.alert(error);
        } else if let Some(command) = waiting {
            self.request(command, context);
        } else if let Some(node) = self.canvas.first_node_with_draft() {
            self.document.report_error(format!("saved, with node {node}'s old text, since the new has a fault"));
        }
    }

    /// `path` is a style's folder or its file. The preview's menu lists it by the folder's name.
    pub(super) fn load_preview_style(&mut self, path: &Path) {
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let name = format!("{}/", folder.file_name().unwrap_or_default().display());
        match Style::load(path) {
            Ok(style) => self.previews.use_style(name, Arc::new(style)),
            Err(error) => self.alert(error),
        }
    }

    /// A file that was dropped on the window is taken for what it is.
    pub(super) fn open_dropped(&mut self, path: &Path, context: &Context) {
        let is_style = path.ends_with(Style::FILE) || path.join(Style::FILE).exists();
        if is_style {
            self.load_preview_style(path);
        } else if SCUMBLE_FILES.matches(path) {
            self.request(Command::Load(path.into()), context);
        } else if self.mode == Mode::Looks || path.is_dir() {
            self.mode = Mode::Looks;
            self.looks.set_pictures(self.looks.side_to_fill(), path, context);
        } else if SCENES.matches(path) || self.document.whole().purpose() == Purpose::Screen {
            self.previews.use_subject(path.into());
        } else {
            self.tab = Tab::Evolve;
            self.evolving.load_target(path, context);
        }
    }
}
