//! From paths of pictures to a folder that holds a style.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use scumble_model::{Style, Training};
use scumble_pictures::codecs::Warning;

use crate::{
    Alpha, Settings, TrainError,
    checkpoint::{self, Checkpoint},
    data::{Dataset, Listing},
    device::Hardware,
    export::{DraftFile, StyleFolder},
    fused, precision,
    recipe::Recipe,
    report,
    run::Run,
    scoring,
};

/// What to learn, and where to put it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Job {
    /// The picture before, or a folder of them.
    pub input: PathBuf,
    /// The picture after, or a folder of them.
    pub target: PathBuf,
    /// Inputs and targets to score on. Without them, a part of the pairs is held back.
    pub validation: Option<[PathBuf; 2]>,
    /// The folder for the style, its shaders, the report and the checkpoint.
    pub out: PathBuf,
    /// How to train.
    pub settings: Settings,
}

impl Job {
    /// A job with default settings.
    pub fn new(input: impl Into<PathBuf>, target: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            input: input.into(),
            target: target.into(),
            validation: None,
            out: out.into(),
            settings: Settings::default(),
        }
    }
}

/// Something to tell the user while training.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// What is being done.
    Notice(String),
    /// Something that may make the look worse.
    Warning(String),
    /// How far it has come.
    #[non_exhaustive]
    Progress {
        /// Steps taken.
        step: usize,
        /// Steps in all.
        steps: usize,
        /// The score on held-back pictures, in dB.
        psnr: f64,
    },
    /// The best weights so far, roughly rounded, for a preview.
    Draft(Box<Style>),
    /// What the pictures made of alpha, which [`Settings::alpha`] overrides. The notice before it says why.
    AlphaChosen(Alpha),
    /// A picture that was read all the same, or left out.
    PictureWarning(Warning),
}

/// What was written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The style, with its scores.
    pub style: Style,
    /// Whether it is only the best so far.
    pub was_stopped: bool,
}

/// Learns a style and writes its folder. Once `stop` is set, the best so far is written within a few seconds.
pub fn train(job: &Job, stop: &AtomicBool, observer: &mut dyn FnMut(Event)) -> Result<Outcome, TrainError> {
    let listing = Listing::new(job, observer)?;
    let folder = StyleFolder::new(&job.out, listing.inputs.clone())?;
    let earlier = if job.settings.resume { Checkpoint::load(&job.out)? } else { None };
    let recipe = Recipe::new(&job.settings, listing.depth.is_some(), earlier.as_ref().map(|it| &it.recipe))?;
    let reading = listing.reading();
    let earlier = earlier.map(|earlier| earlier.resume(&recipe, &reading, &job.out)).transpose()?;
    let hardware = Hardware::open(job.settings.device)?;
    let data = Dataset::load(listing, &recipe, hardware.pool_bytes, observer)?;
    let was_resumed = earlier.is_some();
    let checkpoint = match earlier {
        Some(earlier) => go_on_from(earlier, job, &data, observer)?,
        None => Checkpoint::initial(&recipe, &reading, data.fingerprint),
    };
    folder.check_writable()?;

    if job.settings.resume && !was_resumed {
        let notice = format!("{} holds no checkpoint to resume, so training starts afresh", job.out.display());
        observer(Event::Notice(notice));
    }
    let hardware = with_room_for(&recipe, &data, hardware, observer);
    observer(Event::Notice(starting_notice(&recipe, &data, &hardware)));
    let mut draft = DraftFile::new(&folder);
    let mut drafting_observer = |event| {
        if let Event::Draft(style) = &event {
            draft.offer(style);
        }
        observer(event);
    };
    let run = Run::new(&recipe, &data, &hardware.device, &folder, stop, &mut drafting_observer);
    let trained = run.finish(checkpoint)?;
    let was_stopped = stop.load(Ordering::Relaxed);

    let mut style = trained.style;
    let (scores, exhibits) = scoring::final_scores(&style, &trained.unquantised, &data)?;
    style.notes.half_precision = precision::survives_half(&style, &data.probes);
    style.notes.depth_range = data.depth_range;
    let mut training = training_notes(&recipe, &data, &hardware, trained.steps);
    training.was_stopped = was_stopped;
    style.notes.training = Some(training);
    style.notes.scores = Some(scores);

    let name = job.out.file_name().unwrap_or_default().to_string_lossy();
    let page = report::page(&name, &style, recipe.budget, &trained.history, &exhibits);
    folder.write_style(&style, &page, was_resumed)?;
    Ok(Outcome { style, was_stopped })
}

/// Checks that a checkpoint is of these pairs, and says where it goes on from.
fn go_on_from(
    earlier: Checkpoint,
    job: &Job,
    data: &Dataset,
    observer: &mut dyn FnMut(Event),
) -> Result<Checkpoint, TrainError> {
    if !earlier.records_pairs() {
        let file = job.out.join(checkpoint::FILE);
        let warning = format!("{} is too old to record its pairs; be sure that these are the same", file.display());
        observer(Event::Warning(warning));
    }
    let checkpoint = earlier.with_pairs(data.fingerprint, &job.out)?;
    observer(Event::Notice(format!("resuming from step {}", checkpoint.step)));
    Ok(checkpoint)
}

/// The CPU, if a GPU's buffers can't hold one patch of this network.
fn with_room_for(recipe: &Recipe, data: &Dataset, hardware: Hardware, observer: &mut dyn FnMut(Event)) -> Hardware {
    if hardware.largest_buffer.is_none_or(|bytes| fused::least_gpu_bytes(recipe, &data.pool) <= bytes) {
        return hardware;
    }
    let warning = "patches of this size don't fit the graphics adapter with these layers, so the CPU trains them";
    observer(Event::Warning(warning.into()));
    Hardware::cpu()
}

fn starting_notice(recipe: &Recipe, data: &Dataset, hardware: &Hardware) -> String {
    let weights = recipe.network.weight_count();
    let pairs = data.trained_pairs;
    let plural = if pairs == 1 { "" } else { "s" };
    let depth = if recipe.network.depth().is_some() { " with depth" } else { "" };
    let alpha = if data.changes_alpha { ", learning alpha" } else { "" };
    let device = hardware.adapter.as_deref().unwrap_or("the CPU");
    format!("training {weights} weights on {pairs} pair{plural}{depth}{alpha}, on {device}")
}

fn training_notes(recipe: &Recipe, data: &Dataset, hardware: &Hardware, steps: usize) -> Training {
    let mut training = Training::default();
    training.pairs = data.trained_pairs;
    training.steps = steps;
    training.batch = recipe.batch;
    training.patch = recipe.patch;
    training.seed = recipe.seed;
    training.loss = recipe.loss.name().into();
    training.device = if hardware.adapter.is_some() { "gpu" } else { "cpu" }.into();
    training
}
