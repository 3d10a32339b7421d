//! Opening, saving and choosing files, and asking before anything is lost.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use eframe::egui::{Align2, Context, Id, Modal, RichText, ViewportCommand};
use egui_file_dialog::FileDialog;
use scumble_model::Style;

use super::{Mode, Studio, Tab, canvas::Canvas, commands::Command, document::Document, recovery::Locker, theme};

/// What a file is being chosen for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Errand {
    Open,
    Save,
    Style,
    Target,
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
            Self::Pictures { side: 0, .. } => "Choose what is before the look",
            Self::Pictures { .. } => "Choose what is after the look",
            Self::Export => "Choose a folder for the look",
        }
    }
}

/// What the user must answer before going on.
pub(super) enum Question {
    /// The command would lose changes to the graph.
    Unsaved(Command),
    /// It would lose this.
    Loses(Command, String),
    Recover(Locker, Box<Document>),
    Failure(String),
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
            (Ok(()), None) => {}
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
            Errand::Save => self.save(Some(path), context),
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
        } else if path
            .extension()
            .is_some_and(|it| ["json", "pb", "bin"].iter().any(|ending| it.eq_ignore_ascii_case(ending)))
        {
            self.obey(Command::Load(path.into()), context);
        } else if self.mode == Mode::Looks || path.is_dir() {
            self.mode = Mode::Looks;
            self.looks.choose(None, path, context);
        } else {
            self.tab = Tab::Evolve;
            self.evolving.aim_at(path, context);
        }
    }

    pub(super) fn offer_recovery(&mut self) {
        self.question = self.recovery.abandoned().map(|locker| match locker.read() {
            Ok(document) => Question::Recover(locker, Box::new(document)),
            Err(cause) => Question::Failure(format!("unsaved work can't be recovered: {cause}")),
        });
    }

    pub(super) fn show_question(&mut self, context: &Context) {
        let Some(question) = self.question.take() else { return };
        let (text, answers) = match &question {
            Question::Unsaved(_) => {
                (format!("{} has changes that aren't saved.", self.document.name()), &["Save", "Discard", "Cancel"][..])
            }
            Question::Loses(_, what) => (what.clone(), &["Go on", "Cancel"][..]),
            Question::Recover(_, document) => {
                let (name, count) = (document.name(), document.graph().nodes().len());
                (
                    format!("The studio didn't close properly, and left unsaved work: {name}, with {count} nodes."),
                    &["Recover", "Discard", "Later"][..],
                )
            }
            Question::Failure(cause) => (theme::sentence(cause), &["OK"][..]),
        };
        let shown = Modal::new(Id::new("question")).show(context, |ui| {
            ui.set_width(440.0);
            eframe::egui::ScrollArea::vertical()
                .max_height(400.0)
                .show(ui, |ui| ui.label(RichText::new(text).size(14.0)));
            ui.add_space(8.0);
            ui.horizontal(|ui| answers.iter().copied().filter(|answer| ui.button(*answer).clicked()).last()).inner
        });
        match (shown.inner, question) {
            (Some("Save"), Question::Unsaved(command)) => {
                self.after_saving = Some(command);
                self.obey(Command::Save, context);
            }
            (Some("Discard"), Question::Unsaved(command)) => self.obey_unsaved(command, context),
            (Some("Go on"), Question::Loses(command, _)) => self.perform(command, context),
            (Some("Recover"), Question::Recover(locker, document)) => {
                self.replace(*document);
                self.recovery.adopt(locker);
            }
            (Some("Discard"), Question::Recover(locker, _)) => {
                locker.discard();
                self.offer_recovery();
            }
            (None, question) if !shown.should_close() => self.question = Some(question),
            _ => {}
        }
    }

    pub(super) fn quit(&mut self, context: &Context) {
        self.recovery.clear();
        self.is_closing = true;
        context.send_viewport_cmd(ViewportCommand::Close);
    }
}
