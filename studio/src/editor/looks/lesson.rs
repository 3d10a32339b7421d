//! What the studio asks of a trainer, which the program hands it so that this crate needn't know burn.

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use scumble_model::Style;

/// A look to learn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lesson {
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
pub enum Report {
    /// A line for the user.
    Notice(String),
    /// The share that is done, and the score in dB.
    Progress(f32, f64),
    /// The best so far.
    Draft(Box<Style>),
}

/// Learns a look. Once the flag is set, it writes and gives the best so far.
pub type Trainer = Arc<dyn Fn(&Lesson, &AtomicBool, &mut dyn FnMut(Report)) -> Result<Style, String> + Send + Sync>;
