//! Settings with every choice made.

use std::ops::RangeInclusive;

use scumble_model::{DepthCurve, LayerFile, Network, NetworkError, NetworkFile, plan::Wave};
use scumble_pictures::score::PERFECT;
use serde::{Deserialize, Serialize};

use crate::{Alpha, Loss, Settings, TrainError, budget};

/// Weights times steps, by default: about a minute on two cores.
const EFFORT: usize = 31_000_000;
pub(crate) const MOST_STEPS: usize = 1_000_000_000;
/// The least is the 32-bit float nearest to a billionth, which is just below it.
const RATES: RangeInclusive<f64> = 1e-9_f32 as f64..=1e9;

/// Its fields mean what those of [`Settings`] do. Checkpoints store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "RecipeFile", try_from = "RecipeFile")]
pub(crate) struct Recipe {
    pub network: Network,
    pub budget: usize,
    pub loss: Loss,
    pub steady: f32,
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
}

impl Recipe {
    /// The recipe for a network. `earlier` is that of the run that is being resumed.
    pub fn new(
        settings: &Settings,
        network: Network,
        on_gpu: bool,
        earlier: Option<&Self>,
    ) -> Result<Self, TrainError> {
        let defaults = Self::defaults(&network, on_gpu);
        let usual = earlier.map_or(defaults.clone(), |earlier| earlier.carried_over(&defaults));
        let mut recipe = Self {
            network,
            budget: settings.budget.unwrap_or(usual.budget),
            loss: settings.loss.unwrap_or(usual.loss),
            steady: settings.steady.unwrap_or(usual.steady),
            steps: settings.steps.unwrap_or(usual.steps),
            batch: settings.batch.unwrap_or(usual.batch),
            patch: settings.patch.unwrap_or(usual.patch),
            seed: settings.seed.unwrap_or(usual.seed),
            rate: settings.rate.unwrap_or(usual.rate),
            alpha: settings.alpha.or(usual.alpha),
            reach: settings.reach || usual.reach,
            goal: settings.goal.or(usual.goal),
            max_cost: settings.max_cost.or(usual.max_cost),
            position: settings.position || usual.position,
        };
        recipe.check()?;
        recipe.patch = recipe.patch.max(2 * recipe.network.plan().near_radius() + 4);
        Ok(recipe)
    }

    /// What a resumed run keeps for the network of these defaults. Another network gets its own steps and patches,
    /// unless they were asked for.
    fn carried_over(&self, defaults: &Self) -> Self {
        let mut recipe = self.clone();
        if self.network != defaults.network {
            let own = [false, true].map(|on_gpu| Self::defaults(&self.network, on_gpu));
            let carry = |field: fn(&Self) -> usize| {
                let was_default = own.iter().any(|own| field(own) == field(self));
                field(if was_default { defaults } else { self })
            };
            recipe.steps = carry(|it| it.steps);
            recipe.batch = carry(|it| it.batch);
            recipe.patch = carry(|it| it.patch);
        }
        recipe
    }

    /// Checks each number against its limits.
    pub fn check(&self) -> Result<(), TrainError> {
        check_range("number of steps", self.steps as f64, 1.0..=MOST_STEPS as f64)?;
        check_range("batch", self.batch as f64, 1.0..=1024.0)?;
        check_range("patch", self.patch as f64, 1.0..=512.0)?;
        check_range("steadiness", self.steady.into(), 0.0..=32.0)?;
        check_range("goal", self.goal.unwrap_or(0.0), 0.0..=PERFECT)?;
        check_range("learning rate", self.rate, RATES)
    }

    fn defaults(network: &Network, on_gpu: bool) -> Self {
        let plan = network.plan();
        let thousands_of_steps = EFFORT / network.weight_count() / 1000;
        let mut recipe = Self {
            network: network.clone(),
            budget: budget::DEFAULT,
            loss: Loss::Pixel,
            steady: 0.0,
            steps: 1000 * thousands_of_steps.clamp(10, 40),
            batch: 16,
            patch: if plan.radius() == 0 { 32 } else { (8 * plan.near_radius()).clamp(48, 256) },
            seed: 0,
            rate: 0.01,
            alpha: None,
            reach: false,
            goal: None,
            max_cost: None,
            position: false,
        };
        // Each patch has a context to work out. A CPU is best served by a few large patches, and a GPU by one for each
        // of its many cores.
        if plan.halvings() > 0 && on_gpu {
            recipe.steps = 3000;
            recipe.batch = 64;
        } else if plan.halvings() > 0 {
            recipe.steps = 10_000;
            recipe.batch = 6;
            recipe.patch = recipe.patch.max(64);
        }
        recipe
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    waves: Vec<Wave>,
    layers: Vec<LayerFile>,
    budget: usize,
    loss: Loss,
    steady: f32,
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
}

impl From<Recipe> for RecipeFile {
    fn from(recipe: Recipe) -> Self {
        let NetworkFile { depth, waves, layers } = NetworkFile::new(&recipe.network);
        let Recipe { budget, loss, steady, steps, batch, patch, seed, rate, alpha, .. } = recipe;
        let Recipe { reach, goal, max_cost, position, .. } = recipe;
        Self {
            depth,
            waves,
            layers,
            budget,
            loss,
            steady,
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
        }
    }
}

impl TryFrom<RecipeFile> for Recipe {
    type Error = NetworkError;

    fn try_from(file: RecipeFile) -> Result<Self, NetworkError> {
        let RecipeFile { budget, loss, steady, steps, batch, patch, seed, rate, alpha, .. } = file;
        let RecipeFile { depth, waves, layers, reach, goal, max_cost, position, .. } = file;
        let network = NetworkFile { depth, waves, layers }.network()?;
        Ok(Self {
            network,
            budget,
            loss,
            steady,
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
        })
    }
}
