//! Opening, saving and choosing files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use eframe::egui::{Align2, Context};
use egui_file_dialog::{FileDialog, Filter};
use scumble_graph::NodeId;
use scumble_model::Style;

use super::{Mode, Studio, Tab, canvas::Canvas, commands::Command, document::Document, paths, question::Question};

const GRAPHS: [&str; 3] = ["json", "pb", "bin"];
const PICTURES: [&str; 10] = ["png", "jpg", "jpeg", "webp", "tga", "bmp", "tif", "tiff", "dds", "exr"];

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|it| endings.iter().any(|ending| it.eq_ignore_ascii_case(ending)))
}

/// What a file is being chosen for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Errand {
    Open,
    Save,
    Style,
    Target,
    Texture(NodeId),
    Pictures { side: usize, is_folder: bool },
    Export,
}

impl Errand {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a graph",
            Self::Save => "Save the graph",
            Self::Style => "Choose a look's style.json",
            Self::Target => "Choose a picture to evolve towards",
            Self::Texture(_) => "Choose a texture",
            Self::Pictures { side: 0, .. } => "Choose what is before the look",
            Self::Pictures { .. } => "Choose what is after the look",
            Self::Export => "Choose a folder for the look",
        }
    }
}

impl Studio {
    pub(super) fn replace(&mut self, document: Document) {
        (self.document, self.canvas, self.mode) = (document, Canvas::new(), Mode::Graphs);
    }

    pub(super) fn browse(&mut self, errand: Errand) {
        let folder = self.document.path.as_deref().and_then(Path::parent).filter(|folder| folder.is_dir());
        let name = match Path::new(&self.document.name()).with_extension("") {
            stem if self.document.is_foreign => format!("{}.scumble.json", stem.display()),
            stem => format!("{}.json", stem.display()),
        };
        let mut dialog = FileDialog::new()
            .title(errand.title())
            .anchor(Align2::CENTER_CENTER, [0.0; 2])
            .default_size([760.0, 520.0])
            .initial_directory(folder.unwrap_or(".".as_ref()).into())
            .default_file_name(&name);
        let filter = match errand {
            Errand::Open | Errand::Style => Some(("Scumble's files", &GRAPHS[..])),
            Errand::Target | Errand::Texture(_) | Errand::Pictures { is_folder: false, .. } => {
                Some(("Pictures", &PICTURES[..]))
            }
            _ => None,
        };
        if let Some((name, endings)) = filter {
            dialog = dialog
                .add_file_filter(name, Filter::new(|path: &Path| has_ending(path, endings)))
                .default_file_filter(name);
        }
        match errand {
            Errand::Save => dialog.save_file(),
            Errand::Export | Errand::Pictures { is_folder: true, .. } => dialog.pick_directory(),
            _ => dialog.pick_file(),
        }
        self.dialog = Some((dialog, errand));
    }

    /// Saves, and then does what was waiting for that.
    pub(super) fn save(&mut self, path: Option<PathBuf>, context: &Context) {
        let Some(path) = path else { return self.browse(Errand::Save) };
        match (self.document.save(&path), self.after_saving.take()) {
            (Err(cause), _) => self.question = Some(Question::Failure(cause)),
            (Ok(()), Some(command)) => self.obey(command, context),
            (Ok(()), None) => {
                if let Some(node) = self.canvas.unfinished() {
                    self.document
                        .refuse(format!("saved, with node {node}'s old text, since the new has a fault"), None);
                }
            }
        }
    }

    pub(super) fn show_dialog(&mut self, context: &Context) {
        let Some((mut dialog, errand)) = self.dialog.take() else { return };
        dialog.update(context);
        let Some(path) = dialog.take_picked() else {
            match dialog.state() {
                egui_file_dialog::DialogState::Open => self.dialog = Some((dialog, errand)),
                _ => self.after_saving = None,
            }
            return;
        };
        match errand {
            Errand::Open => self.obey(Command::Load(path), context),
            // The dialog has asked about replacing only the name that was typed.
            Errand::Save if path.extension().is_none() => {
                self.obey(Command::SaveAs(path.with_extension("json")), context)
            }
            Errand::Save => self.save(Some(path), context),
            Errand::Texture(node) => {
                let name = paths::texture_name(self.document.file(), &path);
                self.document.edit(None, |graph| graph.set_text(node, &name));
            }
            Errand::Style => self.wear(&path),
            Errand::Target => self.evolving.aim_at(&path, context),
            Errand::Pictures { side, .. } => self.looks.choose(Some(side), &path, context),
            Errand::Export => self.looks.out = path.display().to_string(),
        }
    }

    fn wear(&mut self, path: &Path) {
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        match Style::load(path) {
            Ok(style) => {
                self.previews.wear(format!("{}/", folder.file_name().unwrap_or_default().display()), Arc::new(style))
            }
            Err(error) => self.question = Some(Question::Failure(error.to_string())),
        }
    }

    /// A file that was dropped on the window is taken for what it is.
    pub(super) fn take_dropped(&mut self, path: &Path, context: &Context) {
        if path.ends_with(Style::FILE) || path.join(Style::FILE).exists() {
            self.wear(path);
        } else if has_ending(path, &GRAPHS) {
            self.obey(Command::Load(path.into()), context);
        } else if self.mode == Mode::Looks || path.is_dir() {
            self.mode = Mode::Looks;
            self.looks.choose(None, path, context);
        } else {
            self.tab = Tab::Evolve;
            self.evolving.aim_at(path, context);
        }
    }
}
