//! What the studio asks of a trainer, which the program hands it so that this crate needn't know burn.

use std::{
    error::Error,
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use scumble_model::Style;

/// Learns a look. Once the flag is set, it writes and gives the best so far.
pub type Trainer = Arc<
    dyn Fn(&TrainingRequest, &AtomicBool, &mut dyn FnMut(TrainingEvent)) -> Result<Style, TrainerError> + Send + Sync,
>;

/// A look to learn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainingRequest {
    /// What it learns from.
    pub material: Material,
    /// More befores, which have no partner: a picture, or a folder of them.
    pub also: Option<PathBuf>,
    /// The most bytes that `effect.wgsl` may take.
    pub budget: usize,
    /// How much to care about flicker.
    pub motion: f32,
    /// For marks, how far they may stray from the scene's shapes.
    pub mark_strength: f32,
    /// For marks, VGG-16's weights, if they are not to be downloaded.
    pub features: Option<PathBuf>,
    /// Whether to go on from the checkpoint in `out`.
    pub resume: bool,
    /// The folder for what `scumble train` writes.
    pub out: PathBuf,
}

/// What a look learns from.
#[derive(Clone, Debug)]
pub enum Material {
    /// Pictures before and after.
    Pairs {
        /// A picture, or a folder of them.
        before: PathBuf,
        /// The same with the look on.
        after: PathBuf,
        /// What the look is to get right.
        matching: Matching,
        /// Whether to undo a shift, crop or change of size between them.
        align: bool,
    },
    /// A painting alone.
    Painting {
        /// Its file.
        path: PathBuf,
        /// How large its marks come out.
        mark_size: f32,
        /// How much of the scene's own colour stays.
        keep_colour: f32,
    },
}

/// What a look that learns from pairs is to get right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// Each pixel.
    Pixels,
    /// The statistics of small patches.
    Grain,
    /// A painter's marks.
    Marks,
}

/// How training is going.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TrainingEvent {
    /// A line that is shown until training ends.
    Notice(String),
    /// A line that stays afterwards.
    Warning(String),
    /// A new score.
    Progress {
        /// The share of training that is done.
        share: f32,
        /// In dB.
        psnr: f64,
        /// For a painted look, the loss that the score is of.
        paint_loss: Option<f64>,
    },
    /// The best so far.
    Draft(Box<Style>),
}

/// A [`Trainer`]'s own error, whose type this crate doesn't know.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct TrainerError(Box<dyn Error + Send + Sync>);

impl TrainerError {
    /// The studio shows the cause's message.
    pub fn new(cause: impl Error + Send + Sync + 'static) -> Self {
        Self(Box::new(cause))
    }
}
