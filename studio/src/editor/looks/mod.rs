//! Learning a look from pictures, watching it, and exporting it.

mod curve;
mod export;
mod form;
mod pictures;
mod results;
mod run;
mod trainer;
mod viewer;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use eframe::egui::{self, CentralPanel, Context, Panel, ScrollArea, Ui};
use scumble_model::Style;
use scumble_pictures::files::ScratchFolder;

pub(super) use self::export::ExportError;
pub use self::trainer::{Matching, Material, Trainer, TrainerError, TrainingEvent, TrainingRequest};
use self::{
    export::TrainingFiles,
    form::Form,
    pictures::{PairPictures, Subject},
    results::Results,
    run::{Message, TrainingError},
    viewer::Viewer,
};
use super::{commands::Command, job::Job, paths, theme};

/// The file from which training goes on.
const CHECKPOINT: &str = "checkpoint.json";

/// One of the form's fields for pictures.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Before,
    After,
    Painting,
    /// More befores, which have no partner.
    Also,
    /// What the look is shown on.
    Test,
}

pub(super) struct Looks {
    trainer: Trainer,
    form: Form,

    /// Reading the first pair, or training.
    job: Option<Job<Message>>,
    is_training: bool,
    /// Whether that training goes on with the look in `results`.
    is_resumed: bool,
    /// Those of the look in `results`.
    training_files: TrainingFiles,

    first_pair: Option<PairPictures>,
    results: Results,
    viewer: Viewer,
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
            is_resumed: false,
            training_files: TrainingFiles::default(),
            first_pair: None,
            results: Results::default(),
            viewer: Viewer::new(),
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
        if self.form.is_painting {
            Side::Painting
        } else if self.form.before.is_empty() {
            Side::Before
        } else {
            Side::After
        }
    }

    /// `path` is a picture or a folder of them.
    pub fn set_pictures(&mut self, side: Side, path: &Path, context: &Context) {
        *self.form.path_mut(side) = path.display().to_string();
        self.read_pictures(side, context);
    }

    /// Shows what a field has been changed to.
    fn read_pictures(&mut self, side: Side, context: &Context) {
        if side == Side::Test {
            self.viewer.set_own_picture(self.form.test_picture());
        } else if self.job.is_none() && self.form.is_complete() {
            let request = self.form.training_request(Path::new(""), false);
            self.job = Some(Job::spawn(context, move |job| {
                if let Err(error) = run::load_first_pair(job, &request) {
                    job.send(Message::Failed(error));
                }
            }));
            self.error = None;
        }
    }

    /// Whether there is a checkpoint to go on from: that of a look that was stopped, or else the export folder's.
    fn can_resume(&self) -> bool {
        match self.results.style() {
            Some(_) => self.results.was_stopped(),
            None => self.export_folder().join(CHECKPOINT).is_file(),
        }
    }

    /// A temporary folder to train in, with the checkpoint if it is to `resume`.
    fn training_folder(&self, resume: bool) -> Result<ScratchFolder, TrainingError> {
        let folder = ScratchFolder::create().map_err(TrainingError::TemporaryFolder)?;
        let copy = folder.path().join(CHECKPOINT);
        if resume {
            match self.training_files.written.get(OsStr::new(CHECKPOINT)).filter(|_| self.results.style().is_some()) {
                Some(bytes) => fs::write(copy, bytes),
                None => fs::copy(self.export_folder().join(CHECKPOINT), copy).map(drop),
            }
            .map_err(TrainingError::Checkpoint)?;
        }
        Ok(folder)
    }

    pub fn train(&mut self, resume: bool, context: &Context) {
        let folder = match self.training_folder(resume) {
            Ok(folder) => folder,
            Err(error) => {
                self.error = Some(error);
                return;
            }
        };
        let request = self.form.training_request(folder.path(), resume);
        let trainer = self.trainer.clone();
        self.job = Some(Job::spawn(context, move |job| {
            if let Err(error) = run::train(job, &trainer, &request) {
                job.send(Message::Failed(error));
            }
            drop(folder);
        }));
        self.is_training = true;
        self.is_resumed = resume;
        self.error = None;
    }

    /// Takes in the job's messages. Gives a look that has just been learned.
    pub fn receive(&mut self) -> Option<Arc<Style>> {
        let mut learned = None;
        for message in Job::poll(&mut self.job) {
            match message {
                Message::FirstPair(pair, shown) => self.receive_first_pair(pair, &shown),
                Message::Draft(style) => self.viewer.set_draft(style),
                Message::Notice(notice) => self.results.notices.push(notice),
                Message::Progress(point) => self.results.curve.push(point),
                Message::Failed(error) => self.error = Some(error),
                Message::Done { style, files } => {
                    self.training_files = files;
                    self.is_exported = false;
                    self.results.finish(style.clone());
                    self.viewer.set_style(Some(style.clone()));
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
    fn receive_first_pair(&mut self, pair: PairPictures, shown: &Subject) {
        if self.is_training && !self.is_resumed {
            self.results = Results::default();
            self.viewer.set_style(None);
        }
        // A look that has been learned keeps the pictures that it is shown on.
        if self.results.style().is_none() {
            self.first_pair = Some(pair);
            self.viewer.set_usual_picture(shown);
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
            let area = pictures::show(ui, self.first_pair.as_ref());
            self.viewer.show(ui, area);
            ui.add_space(4.0);
            self.viewer.show_controls(ui);
            self.results.show(ui, self.is_training);
        });
    }
}
