//! What a style's file says besides the network and its weights.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// What scores can be, with room for the rounding of a mean.
const DECIBELS: RangeInclusive<f64> = -1.0..=101.0;
const SIMILARITY: RangeInclusive<f64> = -1.01..=1.01;
const COUNT: RangeInclusive<f64> = 0.0..=1e9;
const HEIGHT: RangeInclusive<f64> = 1.0..=1e9;
const PAINT_LOSS: RangeInclusive<f64> = 0.0..=f32::MAX as f64;
const DEPTH: RangeInclusive<f64> = 0.0..=f32::MAX as f64;

/// What is known of a style besides its weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Notes {
    /// Whether 16-bit floats were measured to keep the picture within 2/255. If not, it runs in 32-bit floats.
    pub half_precision: bool,
    /// How many of its first layers, or rounds of cells, must stay in 32-bit floats for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub full_precision_layers: Option<usize>,
    /// The farthest and nearest depth (near/z) in the training pictures, leaving out the sky and a few outliers.
    pub depth_range: Option<[f32; 2]>,
    /// The height in pixels of the pictures that it learned from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub learned_height: Option<usize>,
    /// How it was trained.
    pub training: Option<Training>,
    /// How well it did.
    pub scores: Option<Scores>,
    /// The same for a painted look, by the loss that suits it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paint_scores: Option<PaintScores>,
}

/// The settings of the run that made a style.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Training {
    /// Pairs trained on.
    pub pairs: usize,
    /// Steps taken.
    pub steps: usize,
    /// Patches in a step.
    pub batch: usize,
    /// A patch's side in pixels.
    pub patch: usize,
    /// The seed of the initial weights and of the patches.
    pub seed: u64,
    /// The name of the loss.
    pub loss: String,
    /// `cpu` or `gpu`.
    pub device: String,
    /// Whether the run was stopped before its end, so that this is only the best so far.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_stopped: bool,
    /// How much it cared about flicker, if at all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub motion: Option<f32>,
}

/// Scores of the quantised weights, as means over pictures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// In dB, on 8-bit RGB.
    pub psnr: f64,
    /// Structural similarity.
    pub ssim: f64,
    /// In dB, where alpha was learned.
    pub alpha_psnr: Option<f64>,
    /// The PSNR of the same weights before rounding.
    pub unquantised_psnr: f64,
    /// The PSNR of the input, left as it is.
    pub input_psnr: f64,
    /// Which pictures were scored, in words.
    pub measured_on: String,
}

/// The paint loss on pictures that were not trained on. Lower is better. It compares runs on the same pictures with the
/// same controls and batch, and means little between others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PaintScores {
    /// That of the quantised weights.
    pub loss: f64,
    /// That of the same weights before rounding.
    pub unquantised_loss: f64,
    /// That of the input, left as it is.
    pub input_loss: f64,
}

/// A note that no training can have written.
#[derive(Debug, thiserror::Error)]
#[error("its `{name}` can't be {value:e}")]
pub(super) struct ImpossibleNote {
    name: &'static str,
    value: f64,
}

impl Notes {
    pub(super) fn check(&self) -> Result<(), ImpossibleNote> {
        for end in self.depth_range.into_iter().flatten() {
            check_note("depth_range", end.into(), DEPTH)?;
        }
        if let Some(height) = self.learned_height {
            check_note("learned_height", height as f64, HEIGHT)?;
        }
        check_note("full_precision_layers", self.full_precision_layers.unwrap_or(0) as f64, COUNT)?;
        if let Some(scores) = &self.paint_scores {
            check_note("loss", scores.loss, PAINT_LOSS)?;
            check_note("unquantised_loss", scores.unquantised_loss, PAINT_LOSS)?;
            check_note("input_loss", scores.input_loss, PAINT_LOSS)?;
        }
        if let Some(training) = &self.training {
            check_note("pairs", training.pairs as f64, COUNT)?;
            check_note("steps", training.steps as f64, COUNT)?;
            check_note("batch", training.batch as f64, COUNT)?;
            check_note("patch", training.patch as f64, COUNT)?;
            check_note("motion", training.motion.unwrap_or(0.0).into(), COUNT)?;
        }
        if let Some(scores) = &self.scores {
            check_note("psnr", scores.psnr, DECIBELS)?;
            check_note("unquantised_psnr", scores.unquantised_psnr, DECIBELS)?;
            check_note("input_psnr", scores.input_psnr, DECIBELS)?;
            check_note("alpha_psnr", scores.alpha_psnr.unwrap_or(0.0), DECIBELS)?;
            check_note("ssim", scores.ssim, SIMILARITY)?;
        }
        Ok(())
    }
}

fn check_note(name: &'static str, value: f64, possible: RangeInclusive<f64>) -> Result<(), ImpossibleNote> {
    if possible.contains(&value) { Ok(()) } else { Err(ImpossibleNote { name, value }) }
}
