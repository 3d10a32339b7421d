//! From paths of pictures to a folder that holds a style.

use std::{
    fs,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use scumble_cpu::Kernel;
use scumble_model::{
    Scores, Style, Training,
    files::{self, Batch},
    score,
};

use crate::{
    Settings, TrainError,
    checkpoint::Checkpoint,
    data::{Dataset, Listing},
    device::Hardware,
    patches::Plan,
    precision,
    report::{self, Exhibit},
    run::Run,
    settings::Recipe,
};

/// Where a style that was there before is kept, when a run that was stopped takes its place.
const PREVIOUS: &str = "previous.style.json";
/// Whoever shows a draft has to compile it.
const DRAFT_EVERY: Duration = Duration::from_secs(2);

/// Removes the draft, however training ends.
struct DraftFile(PathBuf);

impl Drop for DraftFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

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
    let listing = Listing::new(job, &mut |warning| observer(Event::Warning(warning)))?;
    let earlier = if job.settings.resume { Checkpoint::load(&job.out)? } else { None };
    let hardware = Hardware::open(job.settings.device)?;
    let on_gpu = hardware.adapter.is_some();
    let recipe = Recipe::new(&job.settings, listing.depth.is_some(), earlier.as_ref().map(|it| &it.recipe))?;
    let checkpoint = match earlier {
        Some(earlier) => earlier.resume(&recipe, &listing.reading(), &job.out)?,
        None => Checkpoint::initial(&recipe, &listing.reading()),
    };
    let data = listing.load(&recipe, hardware.pool_bytes, &mut |warning| observer(Event::Warning(warning)))?;
    // A folder that can't be written shows now, and not after the training.
    Batch::default().add(&job.out.join(Style::FILE), "")?;

    if job.settings.resume {
        observer(Event::Notice(match checkpoint.step {
            0 => format!("{} holds no checkpoint to resume, so training starts afresh", job.out.display()),
            step => format!("resuming from step {step}"),
        }));
    }
    observer(Event::Notice(format!(
        "training {} weights on {} pair{}{}{}, on {}",
        recipe.network.weight_count(),
        data.trained_pairs,
        if data.trained_pairs == 1 { "" } else { "s" },
        if listing.depth.is_some() { " with depth" } else { "" },
        if data.changes_alpha { ", learning alpha" } else { "" },
        hardware.adapter.as_deref().unwrap_or("the CPU"),
    )));
    let plan = Arc::new(Plan {
        pool: data.pool.clone(),
        network: recipe.network.clone(),
        batch: recipe.batch,
        patch: recipe.patch,
        noise: recipe.steady / 255.0,
        learns_alpha: data.changes_alpha,
        gpu: Default::default(),
    });
    let (draft, mut drafted) = (DraftFile(job.out.join(Style::DRAFT)), None::<Instant>);
    let observer = &mut |event| {
        if let Event::Draft(style) = &event
            && drafted.is_none_or(|last| last.elapsed() > DRAFT_EVERY)
        {
            // Training is worth more than its preview, and the checkpoint reports a folder that can't be written.
            _ = files::write(&draft.0, style.to_json());
            drafted = Some(Instant::now());
        }
        observer(event);
    };
    let trained = Run { recipe: &recipe, data: &data, device: &hardware.device, stop, observer, plan }
        .finish(checkpoint, &job.out)?;
    let was_stopped = stop.load(Ordering::Relaxed);

    let mut style = Style::new(recipe.network.clone(), trained.layers).expect("the layers were made for the network");
    let (scores, exhibits) = examine(&style, &trained.unquantised, &data)?;
    let mut training = Training::default();
    (training.pairs, training.steps, training.seed) = (data.trained_pairs, trained.steps, recipe.seed);
    (training.batch, training.patch) = (recipe.batch, recipe.patch);
    training.loss = format!("{:?}", recipe.loss).to_lowercase();
    training.device = if on_gpu { "gpu" } else { "cpu" }.into();
    style.notes.half_precision = precision::survives_half(&style, &data.probes);
    (style.notes.depth_range, style.notes.training, style.notes.scores) =
        (data.depth_range, Some(training), Some(scores));

    let mut batch = Batch::default();
    if was_stopped
        && !job.settings.resume
        && let Ok(earlier) = fs::read(job.out.join(Style::FILE))
    {
        batch.add(&job.out.join(PREVIOUS), earlier)?;
    }
    for file in scumble_shaders::bake_wgsl(&style) {
        batch.add(&job.out.join(file.name), file.text)?;
    }
    let name = job.out.file_name().unwrap_or_default().to_string_lossy();
    batch.add(&job.out.join("report.html"), report::page(&name, &style, recipe.budget, &trained.history, &exhibits))?;
    batch.add(&job.out.join(Style::FILE), style.to_json())?;
    batch.commit()?;
    Ok(Outcome { style, was_stopped })
}

/// Scores a style on everything that was held back, and keeps a few of the results to show.
fn examine(style: &Style, unquantised: &[f32], data: &Dataset) -> Result<(Scores, Vec<Exhibit>), TrainError> {
    let network = style.network();
    let (kernel, unrounded) = (Kernel::new(network, &style.weights()), Kernel::new(network, unquantised));
    let (mut scores, mut exhibits, share) = (Scores::default(), Vec::new(), 1.0 / data.held.len() as f64);
    for held in &data.held {
        let probe = held.read(network.radius())?;
        let (before, result, target) = (probe.before(), probe.result(&kernel), &probe.target);
        let psnr = score::psnr(&result, target);
        scores.psnr += share * psnr;
        scores.ssim += share * score::ssim(&result, target);
        scores.input_psnr += share * score::psnr(&before, target);
        scores.unquantised_psnr += share * score::psnr(&probe.result(&unrounded), target);
        if data.changes_alpha {
            *scores.alpha_psnr.get_or_insert(0.0) += share * score::alpha_psnr(&result, target);
        }
        if exhibits.len() < Exhibit::MOST {
            exhibits.push(Exhibit::new(&probe.name, psnr, [&before, &result, target]));
        }
    }
    scores.measured_on = data.measured_on.clone();
    Ok((scores, exhibits))
}
