//! Learning a look from pictures, watching it, and exporting it.

mod curve;
mod export;
mod lesson;
mod pictures;
mod run;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use eframe::egui::{
    self, CentralPanel, Context, Panel, ProgressBar, RichText, Slider, TextEdit, TextureHandle, Ui, vec2,
};
use scumble_model::Style;
use tempfile::TempDir;

pub use self::lesson::{Lesson, Report, Trainer};
use self::{export::Extra, run::News};
use super::{
    commands::Command,
    files::Errand,
    job::{Job, texture},
    paths::typed,
    theme,
};

pub(super) struct Looks {
    trainer: Trainer,
    /// Before and after, as typed.
    paths: [String; 2],
    budget: usize,
    is_painterly: bool,
    pub out: String,
    extras: Vec<Extra>,

    // Before the folders that it writes in.
    job: Option<Job<News>>,
    is_training: bool,
    /// Where the look is, and where the next will be once its pictures have been read.
    folders: [Option<TempDir>; 2],
    pair: Option<[TextureHandle; 2]>,
    result: Option<TextureHandle>,
    curve: Vec<(f32, f64)>,
    notices: Vec<String>,
    failure: Option<String>,
    style: Option<Arc<Style>>,
    /// The size of its `effect.wgsl`.
    bytes: usize,
    is_exported: bool,
}

impl Looks {
    pub fn new(trainer: Trainer) -> Self {
        Self {
            trainer,
            paths: Default::default(),
            budget: 8192,
            is_painterly: false,
            out: "looks/mine".into(),
            extras: Vec::new(),
            job: None,
            is_training: false,
            folders: [None, None],
            pair: None,
            result: None,
            curve: Vec::new(),
            notices: Vec::new(),
            failure: None,
            style: None,
            bytes: 0,
            is_exported: false,
        }
    }

    /// Whether there is training that would be lost.
    pub fn is_unsaved(&self) -> bool {
        self.is_training || self.style.is_some() && !self.is_exported
    }

    pub fn out(&self) -> PathBuf {
        typed(&self.out)
    }

    /// With no side given, it fills the first that is empty, or else the second.
    pub fn choose(&mut self, side: Option<usize>, path: &Path, context: &Context) {
        self.paths[side.unwrap_or(usize::from(!self.paths[0].is_empty()))] = path.display().to_string();
        self.show_pair(context);
    }

    /// A look that has been learned keeps the pictures that it is shown on.
    fn show_pair(&mut self, context: &Context) {
        if self.job.is_none() && self.paths.iter().all(|path| !path.trim().is_empty()) {
            let (paths, own) = (self.paths.each_ref().map(|path| typed(path)), context.clone());
            self.failure = None;
            self.job = Some(Job::spawn(context, move |_, send| {
                send(
                    run::first_pair(&paths)
                        .map_or_else(News::Failed, |pair| News::Pair(pair.map(|frame| texture(&own, &frame)))),
                );
            }));
        }
    }

    pub fn train(&mut self, context: &Context) {
        let folder = match tempfile::tempdir() {
            Ok(folder) => folder,
            Err(error) => return self.failure = Some(format!("there is no room for temporary files: {error}")),
        };
        let [before, after] = self.paths.each_ref().map(|path| typed(path));
        let lesson =
            Lesson { before, after, budget: self.budget, is_painterly: self.is_painterly, out: folder.path().into() };
        let (trainer, own) = (self.trainer.clone(), context.clone());
        self.job = Some(Job::spawn(context, move |stop, send| {
            run::train(&own, &trainer, &lesson, stop, send).unwrap_or_else(|cause| send(News::Failed(cause)));
        }));
        (self.folders[1], self.is_training, self.failure) = (Some(folder), true, None);
    }

    /// Gives a look that has just been learned.
    pub fn receive(&mut self) -> Option<Arc<Style>> {
        let mut learned = None;
        for news in Job::poll(&mut self.job) {
            match news {
                News::Pair(pair) if self.is_training => {
                    (self.style, self.result, self.curve, self.notices, self.is_exported) = Default::default();
                    (self.folders[0], self.pair) = (self.folders[1].take(), Some(pair));
                }
                News::Pair(pair) if self.style.is_none() => self.pair = Some(pair),
                News::Pair(_) => {}
                News::Result(picture) => self.result = Some(picture),
                News::Notice(text) => self.notices.push(text),
                News::Progress(share, psnr) => self.curve.push((share, psnr)),
                News::Failed(cause) => self.failure = Some(cause),
                News::Done(style) => {
                    let share = self.curve.last().map_or(0.0, |point| point.0);
                    self.curve.extend(style.notes.scores.as_ref().map(|scores| (share, scores.psnr)));
                    self.notices.retain(|text| text.starts_with("Warning"));
                    self.bytes = scumble_shaders::Effect::new(&style).wgsl.len();
                    learned = Some(self.style.insert(style.into()).clone());
                }
            }
        }
        self.is_training &= self.job.is_some();
        learned
    }

    /// Gives what to tell the user.
    pub fn export(&mut self) -> Result<String, String> {
        let (folder, style) =
            self.folders[0].as_ref().zip(self.style.as_ref()).ok_or("there is no look to export yet")?;
        export::export(folder.path(), style, &self.extras, &self.out()).map_err(|error| error.to_string())?;
        self.is_exported = true;
        Ok(format!("Exported {}", self.out().join("effect.wgsl").display()))
    }

    pub fn ui(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(14);
        Panel::left("lesson").exact_size(320.0).resizable(false).frame(frame).show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| self.form(ui, commands));
        });
        CentralPanel::default().frame(frame.fill(theme::CANVAS)).show(ui, |ui| {
            pictures::show(ui, self.pair.as_ref(), self.result.as_ref());
            ui.add_space(8.0);
            let scores = self.style.as_ref().and_then(|style| style.notes.scores.as_ref());
            if let Some(psnr) = scores.map(|scores| scores.psnr).or(self.curve.last().map(|point| point.1)) {
                ui.horizontal(|ui| {
                    ui.label(RichText::new(format!("{psnr:.2} dB")).size(26.0).color(theme::ACCENT));
                    let about = |it: &scumble_model::Scores| {
                        format!(
                            "in {} bytes, on {}. The input scores {:.2}.",
                            self.bytes, it.measured_on, it.input_psnr
                        )
                    };
                    ui.weak(scores.map_or("so far".into(), about));
                });
            }
            curve::show(ui, &self.curve, ui.available_height().max(60.0));
        });
    }

    fn form(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        ui.add_enabled_ui(!self.is_training, |ui| {
            for (side, name) in ["Before", "After"].into_iter().enumerate() {
                if path_field(ui, name, &mut self.paths[side], "a picture or a folder") {
                    self.show_pair(ui.ctx());
                }
                ui.horizontal(|ui| {
                    [false, true].map(|is_folder| {
                        Command::Browse(Errand::Pictures { side, is_folder }).plain_button(ui, commands)
                    })
                });
            }
            theme::caption(ui, "Budget");
            ui.spacing_mut().slider_width = 185.0;
            ui.add(Slider::new(&mut self.budget, 2500..=65_536).logarithmic(true).suffix(" bytes"));
            ui.checkbox(&mut self.is_painterly, "The after pictures are painted or generated")
                .on_hover_text("Matches the statistics of small patches, where matching pixels would blur");
        });
        ui.add_space(6.0);
        match self.job.as_ref().filter(|_| self.is_training) {
            Some(job) => {
                job.stop_button(ui);
                ui.add(
                    ProgressBar::new(self.curve.last().map_or(0.0, |point| point.0))
                        .desired_height(4.0)
                        .fill(theme::ACCENT),
                );
            }
            None => {
                let is_ready = self.paths.iter().all(|path| !path.trim().is_empty());
                commands
                    .extend(ui.add_enabled(is_ready, theme::action(ui, "Train")).clicked().then_some(Command::Train));
            }
        }
        self.notices.iter().for_each(|notice| _ = ui.label(RichText::new(theme::sentence(notice)).small().weak()));
        if let Some(cause) = &self.failure {
            theme::failure(ui, cause);
        }
        ui.add_space(10.0);
        ui.separator();
        ui.add_enabled_ui(self.style.is_some(), |ui| {
            path_field(ui, "Export to", &mut self.out, "a folder");
            Command::Browse(Errand::Export).plain_button(ui, commands);
            ui.weak("The style, its WGSL and a report, and also:");
            ui.horizontal(|ui| {
                for (extra, name) in export::extras().map(|it| (it, it.label())) {
                    if ui.checkbox(&mut self.extras.contains(&extra), name).changed()
                        && self.extras.extract_if(.., |it| *it == extra).count() == 0
                    {
                        self.extras.push(extra);
                    }
                }
            });
            commands.extend(
                ui.add_enabled(!self.out.trim().is_empty(), theme::action(ui, "Export"))
                    .clicked()
                    .then_some(Command::Export),
            );
        });
    }
}

/// Says whether the user has just left it.
fn path_field(ui: &mut Ui, name: &str, text: &mut String, hint: &str) -> bool {
    theme::caption(ui, name);
    let field = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).margin(vec2(6.0, 4.0)));
    ui.ctx().accesskit_node_builder(field.id, |node| node.set_label(name));
    field.lost_focus()
}
