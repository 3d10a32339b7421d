//! Breeding a graph towards a picture, and watching the front.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
    time::{Duration, Instant},
};

use eframe::egui::{self, Button, Context, Image, ProgressBar, ScrollArea, TextureHandle, Ui, Vec2};
use scumble_evolve::{Bred, Loss, Outcome, Phase, Settings, evolve};
use scumble_graph::Graph;
use scumble_model::{Frame, pictures};

use super::{
    commands::Command,
    files::Errand,
    job::{Job, shrunk, texture},
    theme,
};

const SIDE: usize = 112;
/// Drawing the front takes time from breeding.
const SHOW_EVERY: Duration = Duration::from_millis(700);

enum News {
    Target(PathBuf, Arc<Frame>, TextureHandle),
    Share(f32),
    Front(Vec<(Bred, TextureHandle)>),
    Failed(String),
}

pub(super) struct Evolving {
    target: Option<(PathBuf, Arc<Frame>, TextureHandle)>,
    /// With none, it starts from nothing.
    phase: Option<Phase>,
    loss: Loss,
    seconds: f64,
    /// Each run has a seed of its own, so that trying again gives something else.
    runs: u64,
    job: Option<Job<News>>,
    share: f32,
    /// The best first.
    front: Vec<(Bred, TextureHandle)>,
    failure: Option<String>,
}

fn breed(context: &Context, target: &Frame, settings: &Settings, stop: &AtomicBool, send: &dyn Fn(News)) {
    let size = target.size().map(|side| (side * SIDE).div_ceil(target.width.max(target.height)));
    let show = |outcome: Outcome| {
        let drawn = outcome.front.into_iter().rev().map(|bred| (texture(context, &bred.draw(size)), bred));
        send(News::Front(drawn.map(|(picture, bred)| (bred, picture)).collect()));
    };
    let mut shown = None::<Instant>;
    let outcome = evolve(target, settings, stop, &mut |progress| {
        if shown.is_none_or(|last| last.elapsed() > SHOW_EVERY) {
            send(News::Share(progress.share));
            show(progress.outcome());
            shown = Some(Instant::now());
        }
    });
    outcome.map_or_else(|error| send(News::Failed(error.to_string())), show);
}

impl Evolving {
    pub fn new() -> Self {
        Self {
            target: None,
            phase: None,
            loss: Loss::Pixel,
            seconds: 30.0,
            runs: 0,
            job: None,
            share: 0.0,
            front: Vec::new(),
            failure: None,
        }
    }

    /// Stops any run.
    pub fn aim_at(&mut self, path: &Path, context: &Context) {
        let (path, own) = (path.to_owned(), context.clone());
        self.receive();
        (self.failure, self.share) = (None, 0.0);
        self.job = Some(Job::spawn(context, move |_, send| match pictures::read(&path) {
            Ok(frame) => {
                let picture = texture(&own, &shrunk(&frame, 2 * SIDE));
                send(News::Target(path, Arc::new(frame), picture));
            }
            Err(error) => send(News::Failed(error.to_string())),
        }));
    }

    pub fn receive(&mut self) {
        for news in Job::poll(&mut self.job) {
            match news {
                News::Target(path, frame, picture) => {
                    (self.target, self.front) = (Some((path, frame, picture)), Vec::new())
                }
                News::Share(share) => self.share = share,
                News::Front(front) => self.front = front,
                News::Failed(cause) => self.failure = Some(cause),
            }
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, graph: &Graph, commands: &mut Vec<Command>) {
        ui.horizontal_top(|ui| {
            let (button, hint) = match &self.target {
                Some((path, _, picture)) => (
                    Button::image(Image::new(picture).fit_to_exact_size(Vec2::splat(SIDE as f32))),
                    path.display().to_string(),
                ),
                None => (Button::new("Drop a picture,\nor choose one…"), "The picture to draw".into()),
            };
            if ui.add_sized(Vec2::splat(SIDE as f32 + 8.0), button.fill(theme::CANVAS)).on_hover_text(hint).clicked() {
                commands.push(Command::Browse(Errand::Target));
            }
            ui.add_enabled_ui(self.job.is_none(), |ui| ui.vertical(|ui| self.choices(ui)));
        });
        match (&self.job, &self.target) {
            (Some(job), _) => {
                job.stop_button(ui);
                ui.add(ProgressBar::new(self.share).desired_height(4.0).fill(theme::ACCENT));
            }
            (None, target) => {
                if let (true, Some((_, frame, _))) =
                    (ui.add_enabled(target.is_some(), theme::action(ui, "Start evolving")).clicked(), target)
                {
                    self.start(frame.clone(), graph, ui.ctx());
                }
            }
        }
        if let Some(cause) = &self.failure {
            theme::failure(ui, cause);
        }
        let columns = (ui.available_width() / (SIDE as f32 + 8.0)).max(1.0) as usize;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for row in self.front.chunks(columns) {
                ui.columns(columns, |cells| {
                    for (ui, (bred, picture)) in cells.iter_mut().zip(row) {
                        ui.spacing_mut().item_spacing.y = 2.0;
                        let image = ui.add(Image::new(picture).corner_radius(4).sense(egui::Sense::click()));
                        let label =
                            egui::RichText::new(format!("{} nodes, {:.1} dB", bred.graph.nodes().len(), bred.score))
                                .small();
                        if (image | ui.button(label)).on_hover_text("Take it into the canvas").clicked() {
                            commands.push(Command::Take(Box::new(bred.graph.clone())));
                        }
                    }
                });
            }
        });
    }

    fn choices(&mut self, ui: &mut Ui) {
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
            ui.add(egui::DragValue::new(&mut self.seconds).range(1.0..=3600.0).max_decimals(0).suffix(" s"));
        });
    }

    fn start(&mut self, target: Arc<Frame>, graph: &Graph, context: &Context) {
        let (mut settings, own) = (Settings::default(), context.clone());
        (settings.phase, settings.start) = (self.phase.unwrap_or_default(), self.phase.map(|_| graph.clone()));
        (settings.loss, settings.seconds, settings.seed) = (self.loss, Some(self.seconds), self.runs);
        (self.runs, self.share, self.failure) = (self.runs + 1, 0.0, None);
        self.job = Some(Job::spawn(context, move |stop, send| breed(&own, &target, &settings, stop, send)));
    }
}
