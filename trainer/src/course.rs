//! Training one network, or climbing a ladder of them until one reaches a goal.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use scumble_features::Weights;
use scumble_model::{Style, Training};

use crate::{
    Cost, Event, TrainError,
    checkpoint::{Checkpoint, Point},
    data::Dataset,
    device::Hardware,
    effort,
    export::StyleFolder,
    paint::Easel,
    precision,
    recipe::Recipe,
    report::{self, Exhibit},
    run::Run,
    scoring,
    subject::Subject,
};

/// In dB: what a network may gain after its audition, even if its score has stopped rising.
const LEAST_HOPE: f64 = 2.0;
/// How many times what it gained within its audition it may gain besides.
const HOPE_FACTOR: f64 = 1.5;

/// What all networks of a job are trained with.
pub(crate) struct Course<'a> {
    pub data: &'a Dataset,
    /// For the paint loss, until its one network is trained.
    pub features: Option<Weights>,
    pub hardware: &'a Hardware,
    pub folder: &'a StyleFolder,
    pub stop: &'a AtomicBool,
    pub observer: &'a mut dyn FnMut(Event),
}

/// A trained network.
pub(crate) struct Graduate {
    /// With all its notes.
    pub style: Style,
    pub history: Vec<Point>,
    pub exhibits: Vec<Exhibit>,
}

/// A network that was tried for a goal.
pub(crate) struct Attempt {
    pub weights: usize,
    pub psnr: f64,
    /// The size of `effect.wgsl`, unless it was given up after an audition.
    pub bytes: Option<usize>,
}

impl Graduate {
    /// What a goal is held against: the score of the colour, or that of a learned alpha if it is lower.
    fn psnr(&self) -> f64 {
        let scores = self.style.notes.scores.as_ref().expect("it has been scored");
        scores.alpha_psnr.map_or(scores.psnr, |alpha| alpha.min(scores.psnr))
    }
}

impl Course<'_> {
    /// Trains from each checkpoint in turn until one reaches its recipe's goal. If none does, gives the best.
    pub fn climb(&mut self, ladder: Vec<Checkpoint>) -> Result<(Graduate, Vec<Attempt>), TrainError> {
        let rungs = ladder.len();
        let mut attempts = Vec::new();
        let mut best: Option<Graduate> = None;
        for (index, mut checkpoint) in ladder.into_iter().enumerate() {
            let Some(goal) = checkpoint.recipe.goal else { return Ok((self.train(checkpoint)?, attempts)) };
            let weights = checkpoint.recipe.network.weight_count();
            if index + 1 < rungs && checkpoint.step == 0 {
                let [shorter, longer] = self.audition(&mut checkpoint)?;
                let psnr = longer.max(shorter);
                if psnr + LEAST_HOPE + HOPE_FACTOR * (psnr - shorter) < goal && !self.is_stopped() {
                    self.notice(format!(
                        "{weights} weights come to {psnr:.1} dB in a short trial, which is too far off"
                    ));
                    attempts.push(Attempt { weights, psnr, bytes: None });
                    continue;
                }
            }

            let graduate = self.train(checkpoint)?;
            let psnr = graduate.psnr();
            let bytes = Cost::of(&graduate.style).bytes;
            self.notice(format!("{weights} weights score {psnr:.2} dB in {bytes} bytes"));
            attempts.push(Attempt { weights, psnr, bytes: Some(bytes) });
            if best.as_ref().is_none_or(|best| psnr > best.psnr()) {
                best = Some(graduate);
            }
            if psnr >= goal || self.is_stopped() {
                break;
            }
            if index + 1 == rungs {
                self.notice(format!("no network within the limits reaches {goal} dB, so this is the best of them"));
            }
        }
        Ok((best.expect("the last rung is always trained"), attempts))
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn notice(&mut self, text: String) {
        (self.observer)(Event::Notice(text));
    }

    fn audition(&mut self, checkpoint: &mut Checkpoint) -> Result<[f64; 2], TrainError> {
        let recipe = checkpoint.recipe.clone();
        let subject = Subject::Pairs(self.data);
        // A GPU would take longer to compile each network than the CPU takes to try it, unless it has levels.
        let is_quick = recipe.network.plan().halvings() == 0 || !self.has_room_for(subject, &recipe);
        let hardware = if is_quick { &Hardware::cpu() } else { self.hardware };
        Run::new(&recipe, subject, &hardware.device, self.folder, self.stop, self.observer).audition(checkpoint)
    }

    /// Whether the device's buffers can hold what a step of this network needs.
    fn has_room_for(&self, subject: Subject, recipe: &Recipe) -> bool {
        self.hardware.largest_buffer.is_none_or(|bytes| subject.gpu_bytes(recipe) <= bytes)
    }

    fn train(&mut self, mut checkpoint: Checkpoint) -> Result<Graduate, TrainError> {
        let mut recipe = checkpoint.recipe.clone();
        let easel = self.features.take().map(|features| Arc::new(Easel::new(self.data, &recipe, features)));
        let subject = easel.as_ref().map_or(Subject::Pairs(self.data), Subject::Painting);
        let mut hardware = self.hardware.clone();
        if !self.has_room_for(subject, &recipe) {
            let warning =
                "patches of this size don't fit the graphics adapter with these layers, so the CPU trains them";
            (self.observer)(Event::Warning(warning.into()));
            hardware = Hardware::cpu();
            if checkpoint.step == 0 {
                effort::suit_the_cpu(&mut recipe);
                checkpoint.recipe = recipe.clone();
            }
        }
        self.notice(starting_notice(&recipe, self.data, &hardware));
        let run = Run::new(&recipe, subject, &hardware.device, self.folder, self.stop, self.observer);
        let trained = run.finish(checkpoint)?;

        let mut style = trained.style;
        let (scores, mut exhibits) = scoring::final_scores(&style, &trained.unquantised, self.data)?;
        if easel.is_some() {
            exhibits = report::painted::exhibits(&style, self.data, exhibits);
        }
        style.notes.paint_scores = trained.paint_scores;
        precision::measure(&mut style, self.data);
        style.notes.depth_range = self.data.depth_range;
        style.notes.learned_height = Some(self.data.height);
        style.notes.training = Some(training_notes(&recipe, self.data, &hardware, trained.steps));
        style.notes.scores = (!self.data.is_painting).then_some(scores);
        Ok(Graduate { style, history: trained.history, exhibits })
    }
}

fn starting_notice(recipe: &Recipe, data: &Dataset, hardware: &Hardware) -> String {
    let weights = recipe.network.weight_count();
    let pictures = match data.trained_pairs {
        0 => "a painting".into(),
        1 => "1 pair".into(),
        pairs => format!("{pairs} pairs"),
    };
    let companions = match (recipe.network.depth().is_some(), recipe.network.guide_channels() > 0) {
        (true, true) => " with depth and guides",
        (true, false) => " with depth",
        (false, true) => " with guides",
        (false, false) => "",
    };
    let alpha = if data.changes_alpha { ", learning alpha" } else { "" };
    let device = hardware.adapter.as_deref().unwrap_or("the CPU");
    format!("training {weights} weights on {pictures}{companions}{alpha}, on {device}")
}

fn training_notes(recipe: &Recipe, data: &Dataset, hardware: &Hardware, steps: usize) -> Training {
    let mut training = Training::default();
    training.pairs = data.trained_pairs;
    training.steps = steps;
    training.batch = recipe.batch;
    training.patch = recipe.patch;
    training.seed = recipe.seed;
    training.motion = Some(recipe.motion).filter(|&motion| motion > 0.0);
    training.loss = recipe.loss.name().into();
    training.device = if hardware.adapter.is_some() { "gpu" } else { "cpu" }.into();
    training
}
