//! What a user can choose.

use std::path::PathBuf;

use scumble_model::Network;
use scumble_pictures::codecs::{DepthEncoding, ReadOptions};
use serde::{Deserialize, Serialize};

use crate::DeviceChoice;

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
    /// The difference in marks, as VGG-16 sees them, for painted targets. See [`Settings::features`].
    Paint,
}

impl Loss {
    /// Its name in a style's notes.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pixel => "pixel",
            Self::Texture => "texture",
            Self::Paint => "paint",
        }
    }

    /// A run whose loss passes this has diverged. No picture has a larger mean squared error than 1.
    pub(crate) fn largest(self) -> f32 {
        match self {
            Self::Pixel | Self::Texture => 1.0,
            Self::Paint => 1e6,
        }
    }
}

/// What becomes of alpha, where the targets' differs from the inputs'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Alpha {
    /// The targets' transparency is a part of the look.
    Learn,
    /// It only marks what was left unpainted. The look carries each picture's own alpha through.
    Keep,
}

/// Choices about training. Whatever is `None` takes its default or, on resuming, the checkpoint's value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The layers. By default, those that suit the pairs and use the budget best.
    pub network: Option<Network>,
    /// The most bytes that `effect.wgsl` may take: 8,192 by default.
    pub budget: Option<usize>,
    /// The most multiply-adds a pixel.
    pub max_cost: Option<usize>,
    /// Whether the network reads the screen position, as a vignette needs, even if the pairs don't show that it must.
    pub position: bool,
    /// What to make small.
    pub loss: Option<Loss>,
    /// The strength in 255ths, up to 32, of noise that the look learns to ignore. It trades score for steadiness.
    pub steady: Option<f32>,
    /// Steps to take, those that go with quantising included: up to a billion.
    pub steps: Option<usize>,
    /// Patches in a step: up to 1,024, or 32 for [`Loss::Paint`].
    pub batch: Option<usize>,
    /// A patch's side in pixels: up to 512, or 256 for [`Loss::Paint`]. It is raised if the network's radius would leave nothing of it.
    pub patch: Option<usize>,
    /// Seeds the initial weights and the choice of patches.
    pub seed: Option<u64>,
    /// The highest learning rate: from 1e-9 to 1e9.
    pub rate: Option<f64>,
    /// What depth pictures hold. `None` ignores them.
    pub depth: Option<DepthEncoding>,
    /// Where to train.
    pub device: DeviceChoice,
    /// Whether to go on from the checkpoint in the output folder.
    pub resume: bool,
    /// Whether the look changes alpha. By default the pictures decide.
    pub alpha: Option<Alpha>,
    /// How pictures are read. [`Settings::depth`] and [`Settings::guide`] take the place of its own.
    pub reading: ReadOptions,
    /// Whether the network may have levels, if the pairs show that it needs to see far. It then runs in several passes.
    pub reach: bool,
    /// A score in dB, up to 100. The smallest network within the budget that reaches it is chosen, or else the best.
    pub goal: Option<f64>,
    /// A safetensors file with VGG-16's weights, for [`Loss::Paint`]. Without it, the 12 MB that are needed are
    /// downloaded from huggingface.co, once, into the user's cache folder.
    pub features: Option<PathBuf>,
    /// For a painting alone, how large its marks come out: from 0.25 to 4, and 1 by default. At 1 they are as many pixels
    /// wide as in the painting, once that has been shrunk to at most the pixels of 1024×768.
    pub mark_size: Option<f32>,
    /// For [`Loss::Paint`], how far marks may stray from the scene's shapes: from 0.25 to 4, and 1 by default.
    pub mark_strength: Option<f32>,
    /// For a painting alone, how much of the scene's own hue stays: from 0, the default, to 1.
    pub keep_colour: Option<f32>,
    /// Whether to learn from the inputs' guides, if they have any, as it does by default.
    pub guide: bool,
    /// How much to care about flicker when the camera creeps: from 0, the default, to 10. 1 is the amount to recommend.
    pub motion: Option<f32>,
    /// The most bytes that `effect.wgsl` may take after brotli. With it, [`Settings::budget`] has no default.
    pub compressed_budget: Option<usize>,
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
            alpha: None,
            reading: ReadOptions::default(),
            reach: false,
            goal: None,
            features: None,
            mark_size: None,
            mark_strength: None,
            keep_colour: None,
            guide: true,
            motion: None,
            compressed_budget: None,
        }
    }
}
