//! From paths of pictures to a folder that holds a style.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use scumble_model::Style;
use scumble_pictures::codecs::Warning;

use crate::{
    Alpha, Loss, Settings, TrainError, advice,
    checkpoint::{self, Checkpoint},
    choice::{Chooser, Offered},
    course::Course,
    data::{Dataset, Listing},
    device::Hardware,
    effort,
    export::{DraftFile, StyleFolder},
    paint,
    recipe::Recipe,
    report,
    survey::Survey,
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
    /// Pictures that have no partner, or folders of them. They show the look more colours and scenes than the pairs do.
    pub also: Vec<PathBuf>,
    /// A picture to learn from alone, by [`Loss::Paint`]. The input, the target and the validation are then not used.
    pub painting: Option<PathBuf>,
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
            also: Vec::new(),
            painting: None,
        }
    }

    /// A job with default settings that learns from a painting alone.
    pub fn from_painting(painting: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self { painting: Some(painting.into()), ..Self::new("", "", out) }
    }

    /// Its settings, with the loss that a painting implies. `earlier` is the recipe of the run that is being resumed.
    fn checked_settings(&self, earlier: Option<&Recipe>) -> Result<Settings, TrainError> {
        let settings = &self.settings;
        let is_painting = self.painting.is_some();
        let loss = settings.loss.or(is_painting.then_some(Loss::Paint)).or(earlier.map(|it| it.loss));
        let is_painted = loss == Some(Loss::Paint);
        let misfits = [
            (is_painting && !is_painted, "a loss on pixels", "pairs"),
            (!is_painting && settings.mark_size.is_some(), "the size of the marks", "a painting alone"),
            (!is_painting && settings.keep_colour.is_some(), "keeping the scene's colour", "a painting alone"),
            (!is_painted && settings.mark_strength.is_some(), "the strength of the marks", "the paint loss"),
        ];
        match misfits.into_iter().find(|&(is_misfit, ..)| is_misfit) {
            Some((_, setting, suits)) => Err(TrainError::Unsuited { setting, suits }),
            None => Ok(Settings { loss, ..settings.clone() }),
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
        /// The score on held-back pictures, in dB. For a painted look, it is the paint loss in dB below 1.
        psnr: f64,
        /// For a painted look, its loss on those pictures.
        paint_loss: Option<f64>,
    },
    /// The best weights so far, roughly rounded, for a preview.
    Draft(Box<Style>),
    /// What the pictures made of alpha, which [`Settings::alpha`] overrides. The notice before it says why.
    AlphaChosen(Alpha),
    /// A picture that was read all the same, or left out.
    PictureWarning(Warning),
    /// The look plainly depends on things that only a network with [`Settings::reach`] can see.
    #[non_exhaustive]
    NeedsReach {
        /// About how far away they are.
        pixels: usize,
    },
    /// The shifts of the warnings before it can be undone by the `align` of [`Settings::reading`].
    NeedsAlignment,
    /// The targets have marks that a loss on pixels plainly can't place, and [`Loss::Paint`] would suit them.
    NeedsPaint,
    /// The feature network is being downloaded.
    #[non_exhaustive]
    Downloading {
        /// Those that have come.
        bytes: u64,
        /// Those that are needed.
        total: u64,
    },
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
    let earlier = if job.settings.resume { Checkpoint::load(&job.out)? } else { None };
    let earlier_recipe = earlier.as_ref().map(|it| it.recipe.clone());
    let settings = &job.checked_settings(earlier_recipe.as_ref())?;
    let is_painted = settings.loss == Some(Loss::Paint);
    let listing = Listing::new(job, is_painted, observer)?;
    let folder = StyleFolder::new(&job.out, listing.inputs.clone())?;
    let mut survey = earlier.as_ref().and_then(|it| it.survey.clone());
    let has_depth = listing.depth.is_some();
    let chooser_for =
        |guide_channels| Chooser::new(settings, Offered { depth: has_depth, guide_channels }, earlier_recipe.as_ref());
    // Only the pairs can say how many of a guide's channels are needed.
    let earlier_channels = earlier_recipe.as_ref().map_or(0, |recipe| recipe.network.guide_channels());
    let chooser = chooser_for(if listing.has_guide() { earlier_channels.max(1) } else { 0 });
    // This shows any fault in the settings before the pairs are read.
    let first_recipe = Recipe::new(settings, chooser.first(survey.as_ref())?, false, earlier_recipe.as_ref())?;
    let reading = listing.reading();
    let earlier = earlier.map(|earlier| earlier.resume(&first_recipe, &reading, &job.out)).transpose()?;
    let hardware = Hardware::open(settings.device)?;
    let mut data = Dataset::load(listing.clone(), &first_recipe, hardware.pool_bytes, observer)?;
    let earlier = earlier.map(|earlier| go_on_from(earlier, job, &data, observer)).transpose()?;
    let features = is_painted.then(|| paint::features(settings, stop, observer)).transpose()?;
    folder.check_writable()?;
    let was_resumed = earlier.is_some();
    if settings.resume && !was_resumed {
        let notice = format!("{} holds no checkpoint to resume, so training starts afresh", job.out.display());
        observer(Event::Notice(notice));
    }

    let chooser = chooser_for(data.pool.guide_channels());
    if !was_resumed && chooser.needs_survey() {
        survey = Some(Survey::of(&data, &first_recipe)?);
    }
    let mut ladder = Vec::from_iter(earlier);
    for network in chooser.still_to_train(survey.as_ref())? {
        let has_gpu_effort = hardware.adapter.is_some() && effort::is_worth_more(&network, data.is_painting);
        let mut recipe = Recipe::new(settings, network, has_gpu_effort, earlier_recipe.as_ref())?;
        // With the position, the pairs might suggest something else when they are read again.
        recipe.alpha = Some(if data.changes_alpha { Alpha::Learn } else { Alpha::Keep });
        ladder.push(Checkpoint::initial(&recipe, &reading, data.fingerprint, survey.clone()));
    }
    let largest = &ladder[ladder.len() - 1].recipe;
    if let Some(survey) = survey.as_ref().filter(|_| !was_resumed) {
        chooser.announce(survey, &largest.network, observer);
    }
    if !data.suits(&largest.network) && !stop.load(Ordering::Relaxed) {
        // Its memory is freed before the second reading takes as much. All that there is to say has been said.
        drop(data);
        data = Dataset::load(listing, largest, hardware.pool_bytes, &mut |_| {})?;
    }

    let mut draft = DraftFile::new(&folder);
    let mut drafting_observer = |mut event| {
        if let Event::Draft(style) = &mut event {
            style.notes.learned_height = Some(data.height);
            draft.offer(style);
        }
        observer(event);
    };
    let mut course =
        Course { data: &data, features, hardware: &hardware, folder: &folder, stop, observer: &mut drafting_observer };
    let (mut graduate, attempts) = course.climb(ladder)?;
    let was_stopped = stop.load(Ordering::Relaxed);
    if let Some(training) = &mut graduate.style.notes.training {
        training.was_stopped = was_stopped;
    }

    if !was_stopped && advice::needs_paint(&graduate.style, &data) {
        drafting_observer(Event::NeedsPaint);
    }
    let name = job.out.file_name().unwrap_or_default().to_string_lossy();
    let page = report::page(&name, &graduate, first_recipe.budget, survey.as_ref(), &attempts);
    // On the way to a goal, the folder's style may be of a smaller network that was trained to its end.
    folder.write_style(&graduate.style, &page, was_resumed && first_recipe.goal.is_none())?;
    Ok(Outcome { style: graduate.style, was_stopped })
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
