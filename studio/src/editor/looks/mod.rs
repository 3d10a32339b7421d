//! Learning a look from pictures, watching it, and exporting it.

mod curve;
mod export;
mod form;
mod pictures;
mod results;
mod run;
mod trainer;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use eframe::egui::{self, CentralPanel, Context, Panel, ScrollArea, Ui};
use scumble_model::Style;
use scumble_pictures::files::ScratchFolder;

pub(super) use self::export::ExportError;
pub use self::trainer::{Trainer, TrainerError, TrainingEvent, TrainingRequest};
use self::{
    export::TrainingFiles,
    form::Form,
    pictures::PairPictures,
    results::Results,
    run::{Message, TrainingError},
};
use super::{commands::Command, job::Job, paths, theme};

/// One half of a pair of pictures.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Before,
    After,
}

pub(super) struct Looks {
    trainer: Trainer,
    form: Form,

    /// Reading the first pair, or training.
    job: Option<Job<Message>>,
    is_training: bool,
    /// Those of the look in `results`.
    training_files: TrainingFiles,

    first_pair: Option<PairPictures>,
    results: Results,
    is_exported: bool,
    error: Option<TrainingError>,
}

impl Looks {
    pub fn new(trainer: Trainer) -> Self {
        Self {
            trainer,
            form: Form::new(),
            job: None,
            is_training: false,
            training_files: TrainingFiles::default(),
            first_pair: None,
            results: Results::default(),
            is_exported: false,
            error: None,
        }
    }

    /// Whether there is training that would be lost.
    pub fn has_unexported_work(&self) -> bool {
        self.is_training || (self.results.style().is_some() && !self.is_exported)
    }

    pub fn export_folder(&self) -> PathBuf {
        paths::from_typed(&self.form.export_folder)
    }

    pub fn set_export_folder(&mut self, folder: &Path) {
        self.form.export_folder = folder.display().to_string();
    }

    /// The side that a dropped file is for.
    pub fn side_to_fill(&self) -> Side {
        if self.form.before.is_empty() { Side::Before } else { Side::After }
    }

    /// `path` is a picture or a folder of them.
    pub fn set_pictures(&mut self, side: Side, path: &Path, context: &Context) {
        *self.form.path_mut(side) = path.display().to_string();
        self.load_first_pair(context);
    }

    fn load_first_pair(&mut self, context: &Context) {
        if self.job.is_some() || !self.form.has_both_paths() {
            return;
        }
        let before = paths::from_typed(&self.form.before);
        let after = paths::from_typed(&self.form.after);
        self.job = Some(Job::spawn(context, move |job| {
            if let Err(error) = run::load_first_pair(job, &before, &after) {
                job.send(Message::Failed(error));
            }
        }));
        self.error = None;
    }

    pub fn train(&mut self, context: &Context) {
        let folder = match ScratchFolder::create() {
            Ok(folder) => folder,
            Err(cause) => {
                self.error = Some(TrainingError::TemporaryFolder(cause));
                return;
            }
        };
        let request = self.form.training_request(folder.path());
        let trainer = self.trainer.clone();
        self.job = Some(Job::spawn(context, move |job| {
            if let Err(error) = run::train(job, &trainer, &request) {
                job.send(Message::Failed(error));
            }
            drop(folder);
        }));
        self.is_training = true;
        self.error = None;
    }

    /// Takes in the job's messages. Gives a look that has just been learned.
    pub fn receive(&mut self) -> Option<Arc<Style>> {
        let mut learned = None;
        for message in Job::poll(&mut self.job) {
            match message {
                Message::FirstPair(pair) => self.receive_first_pair(pair),
                Message::Styled(picture) => self.results.styled_picture = Some(picture),
                Message::Notice(notice) => self.results.notices.push(notice),
                Message::Progress(point) => self.results.curve.push(point),
                Message::Failed(error) => self.error = Some(error),
                Message::Done { style, files } => {
                    self.training_files = files;
                    self.results.finish(style.clone());
                    learned = Some(style);
                }
            }
        }
        if self.job.is_none() {
            self.is_training = false;
        }
        learned
    }

    /// Training drops the last look only once it has read its pictures, so that a mistyped path costs no look.
    fn receive_first_pair(&mut self, pair: PairPictures) {
        if self.is_training {
            self.results = Results::default();
            self.is_exported = false;
        }
        // A look that has been learned keeps the pictures that it is shown on.
        if self.results.style().is_none() {
            self.first_pair = Some(pair);
        }
    }

    /// Gives the path of the exported shader.
    pub fn export(&mut self) -> Result<PathBuf, ExportError> {
        let style = self.results.style().ok_or(ExportError::NoLook)?;
        let out = self.export_folder();
        export::export(style, &self.training_files, &self.form.extras, &out)?;
        self.is_exported = true;
        Ok(out.join("effect.wgsl"))
    }

    pub fn show(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(14);
        Panel::left("training form").exact_size(320.0).resizable(false).frame(frame).show(ui, |ui| {
            ScrollArea::vertical().show(ui, |ui| self.show_form(ui, commands));
        });
        CentralPanel::default().frame(frame.fill(theme::CANVAS)).show(ui, |ui| {
            self.results.show(ui, self.first_pair.as_ref());
        });
    }
}
