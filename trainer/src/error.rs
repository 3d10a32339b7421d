//! Why training can't start or finish.

use std::{io, path::PathBuf};

use scumble_model::NetworkError;
use scumble_pictures::{
    codecs::PictureError,
    files::{OutputError, WriteError},
};

/// Why no style was made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum TrainError {
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("the {name} must be from {} to {}", *.least as f32, *.most as f32)]
    #[non_exhaustive]
    Range { name: &'static str, least: f64, most: f64 },
    #[error("a budget of {budget} bytes is too small; the minimum{what} is {least} bytes")]
    #[non_exhaustive]
    Budget { budget: usize, least: usize, what: &'static str },
    #[error("a compressed budget of {budget} bytes is too small; the minimum{what} is {least} bytes")]
    #[non_exhaustive]
    CompressedBudget { budget: usize, least: usize, what: &'static str },
    #[error("a cost of {cap} multiply-adds a pixel is too small; the minimum{what} is {least}")]
    #[non_exhaustive]
    Cost { cap: usize, least: usize, what: &'static str },
    #[error("{} has a depth picture but {} has none; give each input a NAME.depth.png", .0.display(), .1.display())]
    MixedDepth(PathBuf, PathBuf),
    #[error("there is no graphics adapter to train on ({0}); install a driver")]
    NoAdapter(String),
    #[error("the graphics adapter failed ({0})")]
    Device(String),
    #[error("training diverged, even at a far lower learning rate")]
    Diverged,
    #[error("cannot resume from {}: {}", .0.display(), .1)]
    Checkpoint(PathBuf, String),
    #[error("these layers would have too many weights if they also read the position; make one of them narrower")]
    NoRoomForPosition,
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(
        "no pixel is visible both in {} and in {}, so there is nothing to learn or to score; check their alpha",
        input.display(), target.display()
    )]
    #[non_exhaustive]
    NothingVisible { input: PathBuf, target: PathBuf },
    #[error("cannot read {} to keep it ({}), so it is left as it is; move it away, and resume", .0.display(), .1)]
    EarlierStyle(PathBuf, io::Error),
    #[error(
        "these layers would keep {0} bytes a pixel between passes, and hosts have {most}; make those at half size \
         narrower, or fewer of them 3x3",
        most = crate::budget::MOST_SCRATCH_BYTES
    )]
    Scratch(usize),
    #[error("the feature network could not be read: {0}")]
    Features(String),
    #[error("the feature network is not in the cache, and {0}")]
    Download(String),
    #[error("{} is a folder, but a painting is one picture", .0.display())]
    PaintingIsFolder(PathBuf),
    #[error("{setting} is only for {suits}")]
    #[non_exhaustive]
    Unsuited { setting: &'static str, suits: &'static str },
    #[error("{} has a guide but {} has none; give each input a NAME.guide.png", .0.display(), .1.display())]
    MixedGuides(PathBuf, PathBuf),
    #[error("with a guide, {0}")]
    NoRoomForGuide(NetworkError),
}
