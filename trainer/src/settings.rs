//! What a user can choose, and the recipe that those choices come to.

use std::ops::RangeInclusive;

use scumble_model::{DepthCurve, Layer, Network, pictures::DepthEncoding};
use serde::{Deserialize, Serialize};

use crate::{DeviceChoice, TrainError, budget};

/// Weights times steps, by default: about a minute on two cores.
const EFFORT: usize = 31_000_000;

/// What training makes small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Loss {
    /// The squared error of each pixel.
    #[default]
    Pixel,
    /// The difference in the statistics of small patches, for targets that don't match pixel for pixel.
    Texture,
}

/// Choices about training. Whatever is `None` takes its default or, on resuming, the checkpoint's value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The layers. By default, those that use the budget best.
    pub network: Option<Network>,
    /// The most bytes that `effect.wgsl` may take: 8,192 by default.
    pub budget: Option<usize>,
    /// The most multiply-adds a pixel.
    pub max_cost: Option<usize>,
    /// Whether the network also reads the screen position, as a vignette needs.
    pub position: bool,
    /// What to make small.
    pub loss: Option<Loss>,
    /// The strength in 255ths, up to 32, of noise that the look learns to ignore. It trades score for steadiness.
    pub steady: Option<f32>,
    /// Steps to take, those that go with quantising included.
    pub steps: Option<usize>,
    /// Patches in a step: up to 1,024.
    pub batch: Option<usize>,
    /// A patch's side in pixels: up to 512. It is raised if the network's radius would leave nothing of it.
    pub patch: Option<usize>,
    /// Seeds the initial weights and the choice of patches.
    pub seed: Option<u64>,
    /// The highest learning rate.
    pub rate: Option<f64>,
    /// What depth pictures hold. `None` ignores them.
    pub depth: Option<DepthEncoding>,
    /// Where to train.
    pub device: DeviceChoice,
    /// Whether to go on from the checkpoint in the output folder.
    pub resume: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            network: None,
            budget: None,
            max_cost: None,
            position: false,
            loss: None,
            steady: None,
            steps: None,
            batch: None,
            patch: None,
            seed: None,
            rate: None,
            depth: Some(DepthEncoding::Reversed),
            device: DeviceChoice::Auto,
            resume: false,
        }
    }
}

/// Settings with every choice made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    #[serde(flatten, with = "network_file")]
    pub network: Network,
    pub budget: usize,
    pub loss: Loss,
    pub steady: f32,
    pub steps: usize,
    pub batch: usize,
    pub patch: usize,
    pub seed: u64,
    pub rate: f64,
}

impl Recipe {
    /// `earlier` is the recipe of the run that is being resumed.
    pub fn new(settings: &Settings, has_depth: bool, earlier: Option<&Self>) -> Result<Self, TrainError> {
        let budget = settings.budget.or(earlier.map(|it| it.budget)).unwrap_or(budget::DEFAULT);
        let reshapes =
            settings.budget.is_some() && earlier.is_none_or(|it| it.budget != budget) || settings.max_cost.is_some();
        let given = settings.network.as_ref().or(earlier.filter(|_| !reshapes).map(|it| &it.network));
        let complete = |network: Network| {
            let network = if settings.position && !network.reads_position() { with_position(network) } else { network };
            network.with_depth(has_depth.then_some(DepthCurve::Log))
        };
        let network = budget::choose(given, budget, settings.max_cost, complete)?;
        let defaults = Self {
            budget,
            loss: Loss::Pixel,
            steady: 0.0,
            steps: (EFFORT / network.weight_count() / 1000 * 1000).clamp(10_000, 40_000),
            batch: 16,
            patch: (8 * network.radius()).clamp(48, 256),
            seed: 0,
            rate: 0.01,
            network,
        };
        let usual = earlier.unwrap_or(&defaults);
        let recipe = Self {
            loss: settings.loss.unwrap_or(usual.loss),
            steady: settings.steady.unwrap_or(usual.steady),
            steps: settings.steps.unwrap_or(usual.steps),
            batch: settings.batch.unwrap_or(usual.batch),
            patch: settings.patch.unwrap_or(usual.patch),
            seed: settings.seed.unwrap_or(usual.seed),
            rate: settings.rate.unwrap_or(usual.rate),
            ..defaults
        };
        within("number of steps", recipe.steps as f64, 1.0..=1e9)?;
        within("batch", recipe.batch as f64, 1.0..=1024.0)?;
        within("patch", recipe.patch as f64, 1.0..=512.0)?;
        within("steadiness", recipe.steady.into(), 0.0..=32.0)?;
        within("learning rate", recipe.rate, 1e-9..=1e9)?;
        Ok(Self { patch: recipe.patch.max(2 * recipe.network.radius() + 4), ..recipe })
    }
}

fn within(name: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<(), TrainError> {
    range.contains(&value).then_some(()).ok_or(TrainError::Range { name, least: *range.start(), most: *range.end() })
}

/// Gives the position to the last hidden layer that reads the input again, or else to the first layer.
fn with_position(network: Network) -> Network {
    let mut layers = network.layers().to_vec();
    let index = layers[..layers.len() - 1].iter().rposition(|layer| layer.reads_input).unwrap_or(0);
    layers[index].reads_position = true;
    Network::new(layers, network.depth()).unwrap_or(network)
}

mod network_file {
    use serde::{Deserializer, Serializer, de::Error};

    use super::*;

    #[derive(Serialize, Deserialize)]
    struct NetworkFile {
        depth: Option<DepthCurve>,
        layers: Vec<Layer>,
    }

    pub fn serialize<S: Serializer>(network: &Network, serializer: S) -> Result<S::Ok, S::Error> {
        NetworkFile { depth: network.depth(), layers: network.layers().to_vec() }.serialize(serializer)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Network, D::Error> {
        let NetworkFile { depth, layers } = NetworkFile::deserialize(deserializer)?;
        Network::new(layers, depth).map_err(D::Error::custom)
    }
}
