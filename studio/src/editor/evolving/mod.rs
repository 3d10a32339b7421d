//! The Evolve tab: breeding a graph towards a picture, and watching the front.

mod run;

use std::path::Path;

use eframe::egui::{Button, Context, DragValue, Image, RichText, ScrollArea, Sense, Ui, Vec2};
use scumble_evolve::{Loss, Phase, Settings};
use scumble_graph::Graph;

use self::run::{Candidate, Message, PICTURE_SIDE, Target};
use super::{commands::Command, dialog::DialogPurpose, job::Job, theme, widgets};

/// A picture with its margin, in points.
const CELL_SIDE: f32 = PICTURE_SIDE as f32 + 8.0;

pub(super) struct EvolvePanel {
    target: Option<Target>,
    /// How much of the canvas's graph may change. With none, it starts from nothing.
    phase: Option<Phase>,
    loss: Loss,
    seconds: f64,
    /// Each run has a seed of its own, so that trying again gives something else.
    next_seed: u64,

    /// Reading the target, or breeding.
    job: Option<Job<Message>>,
    /// The share of the run that is done.
    progress: f32,
    /// The best first.
    front: Vec<Candidate>,
    error_message: Option<String>,
}

impl EvolvePanel {
    pub fn new() -> Self {
        Self {
            target: None,
            phase: None,
            loss: Loss::Pixel,
            seconds: 30.0,
            next_seed: 0,
            job: None,
            progress: 0.0,
            front: Vec::new(),
            error_message: None,
        }
    }

    /// Stops any run, and keeps what that has sent so far.
    pub fn load_target(&mut self, path: &Path, context: &Context) {
        self.receive();
        let path = path.to_owned();
        self.set_job(Job::spawn(context, move |job| run::load_target(job, path)));
    }

    fn start(&mut self, graph: &Graph, context: &Context) {
        let Some(target) = &self.target else { return };
        let target = target.frame.clone();

        let mut settings = Settings::default();
        settings.phase = self.phase.unwrap_or_default();
        settings.start = self.phase.is_some().then(|| graph.clone());
        settings.loss = self.loss;
        settings.seconds = Some(self.seconds);
        settings.seed = self.next_seed;
        self.next_seed += 1;

        self.set_job(Job::spawn(context, move |job| run::breed(job, &target, &settings)));
    }

    fn set_job(&mut self, job: Job<Message>) {
        self.job = Some(job);
        self.progress = 0.0;
        self.error_message = None;
    }

    pub fn receive(&mut self) {
        for message in Job::poll(&mut self.job) {
            match message {
                Message::Target(target) => {
                    self.target = Some(target);
                    self.front.clear();
                }
                Message::Progress(share) => self.progress = share,
                Message::Front(front) => self.front = front,
                Message::Failed(message) => self.error_message = Some(message),
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, graph: &Graph, commands: &mut Vec<Command>) {
        ui.horizontal_top(|ui| {
            self.show_target(ui, commands);
            ui.add_enabled_ui(self.job.is_none(), |ui| ui.vertical(|ui| self.show_settings(ui)));
        });
        if let Some(job) = &self.job {
            job.show_progress(ui, self.progress);
        } else if widgets::main_button(ui, "Start evolving", self.target.is_some()).clicked() {
            self.start(graph, ui.ctx());
        }
        for warning in self.target.iter().flat_map(|target| &target.warnings) {
            ui.colored_label(ui.visuals().warn_fg_color, warning.to_string());
        }
        if let Some(message) = &self.error_message {
            widgets::error(ui, message);
        }
        self.show_front(ui, commands);
    }

    /// A button that chooses another.
    fn show_target(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let button = match &self.target {
            Some(target) => {
                Button::image(Image::new(&target.picture).fit_to_exact_size(Vec2::splat(PICTURE_SIDE as f32)))
            }
            None => Button::new("Drop a picture,\nor choose one…"),
        };
        let tooltip = match &self.target {
            Some(target) => target.path.display().to_string(),
            None => "The picture to draw".into(),
        };
        if ui.add_sized(Vec2::splat(CELL_SIDE), button.fill(theme::CANVAS)).on_hover_text(tooltip).clicked() {
            commands.push(Command::Browse(DialogPurpose::EvolveTarget));
        }
    }

    fn show_settings(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.radio_value(&mut self.phase, Some(Phase::Values), "Tune this graph's values");
        ui.radio_value(&mut self.phase, Some(Phase::Wires), "Its wires too");
        ui.radio_value(&mut self.phase, Some(Phase::Nodes), "Its nodes too");
        ui.radio_value(&mut self.phase, None, "Start from nothing");
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.loss, Loss::Pixel, "Pixels").on_hover_text("Draw the picture itself");
            ui.selectable_value(&mut self.loss, Loss::Texture, "Texture")
                .on_hover_text("Draw something like it, for wood, stone and cloud");
            ui.add(DragValue::new(&mut self.seconds).range(1.0..=3600.0).max_decimals(0).suffix(" s"));
        });
    }

    fn show_front(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let columns = (ui.available_width() / CELL_SIDE).max(1.0) as usize;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for row in self.front.chunks(columns) {
                ui.columns(columns, |cells| {
                    for (cell, candidate) in cells.iter_mut().zip(row) {
                        show_candidate(cell, candidate, commands);
                    }
                });
            }
        });
    }
}

fn show_candidate(ui: &mut Ui, candidate: &Candidate, commands: &mut Vec<Command>) {
    let bred = &candidate.bred;
    ui.spacing_mut().item_spacing.y = 2.0;
    let picture = ui.add(Image::new(&candidate.picture).corner_radius(4).sense(Sense::click()));
    let label = format!("{} nodes, {:.1} dB", bred.graph.nodes().len(), bred.score);
    let button = ui.button(RichText::new(label).small());
    if picture.union(button).on_hover_text("Take it into the canvas").clicked() {
        commands.push(Command::TakeBred(Box::new(bred.graph.clone())));
    }
}
