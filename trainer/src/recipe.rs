//! Settings with every choice made.

use std::ops::RangeInclusive;

use scumble_model::{Cell, DepthCurve, LayerFile, Network, NetworkError, NetworkFile, plan::Wave};
use scumble_pictures::score::PERFECT;
use serde::{Deserialize, Serialize};

use crate::{Alpha, Loss, Settings, TrainError, budget::Budget, effort::Effort, fused::paint::LARGEST_BLOCK};

const RATE: f64 = 0.01;
const PAINT_RATE: f64 = 0.015;

/// In one step of the paint loss. Each takes about 4 kB.
const MOST_PAINTED_PIXELS: f64 = 1_048_576.0;

pub(crate) const MOST_STEPS: usize = 1_000_000_000;
/// The least is the 32-bit float nearest to a billionth, which is just below it.
const RATES: RangeInclusive<f64> = 1e-9_f32 as f64..=1e9;

/// Its fields mean what those of [`Settings`] do. Checkpoints store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "RecipeFile", try_from = "RecipeFile")]
pub(crate) struct Recipe {
    pub network: Network,
    pub budget: Budget,
    pub loss: Loss,
    pub steady: f32,
    pub motion: f32,
    pub steps: usize,
    pub batch: usize,
    pub patch: usize,
    pub seed: u64,
    pub rate: f64,
    /// `None` leaves it to the pictures.
    pub alpha: Option<Alpha>,
    pub reach: bool,
    pub goal: Option<f64>,
    pub max_cost: Option<usize>,
    pub position: bool,
    pub marks: Marks,
}

/// The artist's controls of the paint loss.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marks {
    pub size: f32,
    pub strength: f32,
    pub keep_colour: f32,
}

impl Default for Marks {
    fn default() -> Self {
        Self { size: 1.0, strength: 1.0, keep_colour: 0.0 }
    }
}

/// The settings that a network is chosen by, with those of the run that is being resumed where none are given.
#[derive(Clone, Copy)]
pub(crate) struct Brief {
    pub budget: Budget,
    pub loss: Loss,
    pub steady: f32,
    pub motion: f32,
    pub reach: bool,
    pub goal: Option<f64>,
    pub max_cost: Option<usize>,
    pub position: bool,
}

impl Brief {
    pub fn new(settings: &Settings, earlier: Option<&Recipe>) -> Self {
        Self {
            budget: Budget::new(settings, earlier.map(|it| it.budget)),
            loss: settings.loss.or(earlier.map(|it| it.loss)).unwrap_or_default(),
            steady: settings.steady.or(earlier.map(|it| it.steady)).unwrap_or(0.0),
            motion: settings.motion.or(earlier.map(|it| it.motion)).unwrap_or(0.0),
            reach: settings.reach || earlier.is_some_and(|it| it.reach),
            goal: settings.goal.or(earlier.and_then(|it| it.goal)),
            max_cost: settings.max_cost.or(earlier.and_then(|it| it.max_cost)),
            position: settings.position || earlier.is_some_and(|it| it.position),
        }
    }
}

impl Recipe {
    /// The recipe for a network. `earlier` is that of the run that is being resumed.
    pub fn new(
        settings: &Settings,
        network: Network,
        on_gpu: bool,
        earlier: Option<&Self>,
    ) -> Result<Self, TrainError> {
        let Brief { budget, loss, steady, motion, reach, goal, max_cost, position } = Brief::new(settings, earlier);
        let usual = Effort::usual(&network, loss, motion, on_gpu);
        let effort = earlier.map_or(usual, |earlier| usual.carried_over(earlier, &network));
        let marks = earlier.map(|it| it.marks).unwrap_or_default();
        let mut recipe = Self {
            network,
            budget,
            loss,
            steady,
            motion,
            steps: settings.steps.unwrap_or(effort.steps),
            batch: settings.batch.unwrap_or(effort.batch),
            patch: settings.patch.unwrap_or(effort.patch),
            seed: settings.seed.or(earlier.map(|it| it.seed)).unwrap_or(0),
            rate: settings.rate.or(earlier.map(|it| it.rate)).unwrap_or(if loss == Loss::Paint {
                PAINT_RATE
            } else {
                RATE
            }),
            alpha: settings.alpha.or(earlier.and_then(|it| it.alpha)),
            reach,
            goal,
            max_cost,
            position,
            marks: Marks {
                size: settings.mark_size.unwrap_or(marks.size),
                strength: settings.mark_strength.unwrap_or(marks.strength),
                keep_colour: settings.keep_colour.unwrap_or(marks.keep_colour),
            },
        };
        recipe.check()?;
        recipe.patch = match loss {
            Loss::Pixel | Loss::Texture => recipe.patch.max(2 * recipe.network.plan().near_radius() + 4),
            Loss::Paint => recipe.patch.next_multiple_of(LARGEST_BLOCK).max(2 * LARGEST_BLOCK),
        };
        Ok(recipe)
    }

    /// Checks each number against its limits.
    pub fn check(&self) -> Result<(), TrainError> {
        check_range("number of steps", self.steps as f64, 1.0..=MOST_STEPS as f64)?;
        check_range("batch", self.batch as f64, 1.0..=if self.loss == Loss::Paint { 32.0 } else { 1024.0 })?;
        check_range("patch", self.patch as f64, 1.0..=if self.loss == Loss::Paint { 256.0 } else { 512.0 })?;
        if self.loss == Loss::Paint {
            self.check_painted()?;
        }
        check_range("steadiness", self.steady.into(), 0.0..=32.0)?;
        check_range("weight of motion", self.motion.into(), 0.0..=10.0)?;
        check_range("goal", self.goal.unwrap_or(0.0), 0.0..=PERFECT)?;
        check_range("size of the marks", self.marks.size.into(), 0.25..=4.0)?;
        check_range("strength of the marks", self.marks.strength.into(), 0.25..=4.0)?;
        check_range("share of the scene's colour", self.marks.keep_colour.into(), 0.0..=1.0)?;
        check_range("learning rate", self.rate, RATES)
    }

    fn check_painted(&self) -> Result<(), TrainError> {
        let suits = "the losses on pixels";
        if self.goal.is_some() {
            return Err(TrainError::Unsuited { setting: "a goal in dB", suits });
        }
        if self.position || self.network.reads_position() {
            return Err(TrainError::Unsuited { setting: "the screen position", suits });
        }
        if self.alpha == Some(Alpha::Learn) {
            return Err(TrainError::Unsuited { setting: "learning alpha", suits });
        }
        let pixels = self.batch * self.patch * self.patch;
        check_range("batch times the square of the patch", pixels as f64, 1.0..=MOST_PAINTED_PIXELS)
    }
}

fn check_range(name: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<(), TrainError> {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(TrainError::Range { name, least: *range.start(), most: *range.end() })
    }
}

/// A recipe in a checkpoint. The network's fields are spelt out, since serde's `flatten` would first gather whatever
/// the file holds there, at many times its size.
#[derive(Serialize, Deserialize)]
struct RecipeFile {
    depth: Option<DepthCurve>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    guide_channels: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    waves: Vec<Wave>,
    layers: Vec<LayerFile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    cells: Vec<Cell>,
    budget: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    compressed_budget: Option<usize>,
    loss: Loss,
    steady: f32,
    #[serde(default)]
    motion: f32,
    steps: usize,
    batch: usize,
    patch: usize,
    seed: u64,
    rate: f64,
    alpha: Option<Alpha>,
    #[serde(default)]
    reach: bool,
    goal: Option<f64>,
    max_cost: Option<usize>,
    #[serde(default)]
    position: bool,
    #[serde(default)]
    marks: Marks,
}

impl From<Recipe> for RecipeFile {
    fn from(recipe: Recipe) -> Self {
        let NetworkFile { depth, guide_channels, waves, layers, cells } = NetworkFile::new(&recipe.network);
        let Recipe { budget, loss, steady, motion, steps, batch, patch, seed, rate, alpha, .. } = recipe;
        let Recipe { reach, goal, max_cost, position, marks, .. } = recipe;
        Self {
            depth,
            guide_channels,
            waves,
            layers,
            cells,
            budget: budget.bytes,
            compressed_budget: budget.compressed,
            loss,
            steady,
            motion,
            steps,
            batch,
            patch,
            seed,
            rate,
            alpha,
            reach,
            goal,
            max_cost,
            position,
            marks,
        }
    }
}

impl TryFrom<RecipeFile> for Recipe {
    type Error = NetworkError;

    fn try_from(file: RecipeFile) -> Result<Self, NetworkError> {
        let RecipeFile { budget, loss, steady, motion, steps, batch, patch, seed, rate, alpha, .. } = file;
        let RecipeFile { depth, guide_channels, waves, layers, cells, reach, goal, max_cost, position, marks, .. } =
            file;
        let network = NetworkFile { depth, guide_channels, waves, layers, cells }.network()?;
        Ok(Self {
            network,
            budget: Budget { bytes: budget, compressed: file.compressed_budget },
            loss,
            steady,
            motion,
            steps,
            batch,
            patch,
            seed,
            rate,
            alpha,
            reach,
            goal,
            max_cost,
            position,
            marks,
        })
    }
}
