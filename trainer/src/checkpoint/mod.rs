//! `checkpoint.json`: how far a run has come before quantising.

pub(crate) mod floats;
mod read;

use std::{io, path::Path};

use serde::{Deserialize, Serialize};

pub use self::read::fuzz_checkpoint;
use crate::{Loss, TrainError, data::Fingerprint, learner::Snapshot, recipe::Recipe, survey::Survey};

pub(crate) const FILE: &str = "checkpoint.json";
/// Version 2 adds a layer's `sources`. Version 3 adds `pairs`, `trial` and the recipe's `alpha`. Version 4 adds levels,
/// waves, `survey`, and the recipe's `reach`, `goal`, `max_cost` and `position`. Version 5 adds cells, the paint loss and
/// the recipe's `marks`, and version 6 its `guide_channels` and `motion`. Version 7 adds `jitter`.
const NEWEST_VERSION: u64 = 7;
/// About twice what the largest network needs.
const MOST_BYTES: u64 = 128 << 20;
/// Training gives up when it has diverged more often than this.
pub(crate) const MOST_SETBACKS: i32 = 12;
/// Beyond this many points, a history is thinned.
const MOST_POINTS: usize = 2048;

/// The scores after some number of steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    pub step: usize,
    /// On one step's patches.
    pub loss: f32,
    /// On the held-back pictures. For a painted look, it is the paint loss there, in dB below 1.
    pub psnr: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    version: u64,
    pub recipe: Recipe,
    /// The options that decided how the pairs were read.
    reading: String,
    /// Versions 1 and 2 don't record them.
    pairs: Option<Fingerprint>,
    /// What the network was chosen by, unless it was given.
    pub survey: Option<Survey>,
    pub step: usize,
    /// The random start that is being tried, if `step` lies within one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trial: Option<Trial>,
    /// Whether the pairs bear out mirroring, once that has been tried.
    pub symmetric: Option<bool>,
    /// How often training has diverged. Each time lowers the rate.
    pub setbacks: i32,
    /// The size of the noise that stands for rounding, in the round that `step` lies in.
    #[serde(default)]
    pub jitter: f32,
    pub history: Vec<Point>,
    pub latest: Snapshot,
    /// The weights that have scored best.
    #[serde(with = "floats")]
    pub best: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trial {
    pub first_step: usize,
    pub latest: Snapshot,
}

/// Why a checkpoint can't be resumed. Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
enum ResumeError {
    #[error(transparent)]
    Read(io::Error),
    #[error("it is larger than {} MiB, which no checkpoint is", MOST_BYTES >> 20)]
    TooLarge,
    #[error("it is damaged ({0})")]
    Damaged(#[from] serde_json::Error),
    #[error("it has format version {0}, and this Scumble reads versions 1 to {NEWEST_VERSION}")]
    Version(u64),
    #[error("its numbers don't fit its layers")]
    Misfit,
    #[error("it is damaged (no training gives such numbers in `{0}`)")]
    Impossible(&'static str),
    #[error("it is damaged ({0})")]
    Recipe(Box<TrainError>),
    #[error("it has the layers {earlier}, and these settings give {now}")]
    OtherLayers { earlier: String, now: String },
    /// The two ways of reading the pairs, as checkpoints record them.
    #[error("it had {earlier}, and this run has {now}; give the same options again")]
    OtherReading { earlier: String, now: String },
    #[error("it was trained on other pairs ({earlier} then, {now} now); give the same pictures again")]
    OtherCount { earlier: usize, now: usize },
    #[error("it was trained on other pairs, or these have been changed since; give the same pictures again")]
    OtherPixels,
}

impl ResumeError {
    fn in_folder(self, folder: &Path) -> TrainError {
        TrainError::Checkpoint(folder.join(FILE), self.to_string())
    }
}

impl Checkpoint {
    pub fn initial(recipe: &Recipe, reading: &str, pairs: Fingerprint, survey: Option<Survey>) -> Self {
        let latest = Snapshot::initial(recipe.network.plan(), recipe.seed);
        // Levels learn a direction too slowly for the short trial of mirroring to show it.
        let has_direction = recipe.network.plan().halvings() > 0 && survey.as_ref().is_some_and(Survey::has_direction);
        Self {
            version: NEWEST_VERSION,
            recipe: recipe.clone(),
            reading: reading.into(),
            pairs: Some(pairs),
            survey,
            step: 0,
            trial: None,
            symmetric: (has_direction || recipe.loss == Loss::Paint).then_some(false),
            setbacks: 0,
            jitter: 0.0,
            history: Vec::new(),
            best: latest.weights.clone(),
            latest,
        }
    }

    /// Adds a point to the history.
    pub fn record(&mut self, point: Point) {
        self.history.push(point);
        self.thin_history();
    }

    /// Drops every other point of a long history, but never the last.
    fn thin_history(&mut self) {
        while self.history.len() > MOST_POINTS {
            self.history = self.history.iter().rev().step_by(2).rev().copied().collect();
        }
    }

    /// Goes on with new settings, which must keep the network and read the pairs in the same way.
    pub fn resume(self, recipe: &Recipe, reading: &str, folder: &Path) -> Result<Self, TrainError> {
        if self.reading != reading {
            return Err(ResumeError::OtherReading { earlier: self.reading, now: reading.into() }.in_folder(folder));
        }
        if self.recipe.marks.size != recipe.marks.size {
            let [earlier, now] = [&self.recipe, recipe].map(|it| format!("marks of size {}", it.marks.size));
            return Err(ResumeError::OtherReading { earlier, now }.in_folder(folder));
        }
        if self.recipe.network != recipe.network {
            let earlier = self.recipe.network.to_string();
            let now = recipe.network.to_string();
            return Err(ResumeError::OtherLayers { earlier, now }.in_folder(folder));
        }
        Ok(Self { recipe: recipe.clone(), ..self })
    }

    pub fn records_pairs(&self) -> bool {
        self.pairs.is_some()
    }

    /// Goes on with these pairs, which must be its own if it records any.
    pub fn with_pairs(self, pairs: Fingerprint, folder: &Path) -> Result<Self, TrainError> {
        match self.pairs {
            Some(earlier) if earlier.count != pairs.count => {
                Err(ResumeError::OtherCount { earlier: earlier.count, now: pairs.count }.in_folder(folder))
            }
            Some(earlier) if earlier != pairs => Err(ResumeError::OtherPixels.in_folder(folder)),
            _ => Ok(Self { version: NEWEST_VERSION, pairs: Some(pairs), ..self }),
        }
    }

    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a checkpoint is plain data")
    }
}
