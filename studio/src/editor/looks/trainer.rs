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
    /// A picture, or a folder of them.
    pub before: PathBuf,
    /// The same with the look on.
    pub after: PathBuf,
    /// The most bytes that `effect.wgsl` may take.
    pub budget: usize,
    /// Whether to match the statistics of small patches, in place of pixels.
    pub is_painterly: bool,
    /// The folder for what `scumble train` writes.
    pub out: PathBuf,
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
