//! What a run trains on and is steered by, which hangs on its loss.

use std::sync::Arc;

use burn::tensor::{Device, Tensor};

use crate::{
    TrainError,
    data::Dataset,
    fused::{self, Work},
    learner,
    paint::{Batch, Easel},
    patches::{Draw, Setup},
    recipe::Recipe,
    scoring,
};

#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    /// For the losses on pixels.
    Pairs(&'a Dataset),
    Painting(&'a Arc<Easel>),
}

impl Subject<'_> {
    pub fn setup(self, recipe: &Recipe) -> Setup {
        let plan = recipe.network.plan();
        let setup = match self {
            Self::Pairs(data) => Setup {
                learns_alpha: data.changes_alpha,
                draws_unpartnered: true,
                ..Setup::new(data.pool.clone(), plan, recipe.batch, recipe.patch)
            },
            Self::Painting(easel) => {
                Setup::new(easel.pool.clone(), plan, recipe.batch, easel.side + 2 * plan.near_radius())
            }
        };
        Setup {
            steady_noise: recipe.steady / 255.0,
            flicker_weight: recipe.motion * self.usual_flicker_weight(),
            ..setup
        }
    }

    /// Against the rest of the loss. For pixels, that is their mean squared error.
    fn usual_flicker_weight(self) -> f32 {
        match self {
            Self::Pairs(_) => 0.7,
            Self::Painting(_) => 40.0,
        }
    }

    /// The size of the largest buffer that a GPU would need.
    pub fn gpu_bytes(self, recipe: &Recipe) -> usize {
        match self {
            Self::Pairs(data) => fused::least_gpu_bytes(recipe, &data.pool),
            Self::Painting(easel) => fused::paint::gpu::largest_buffer(&self.setup(recipe), easel),
        }
    }

    pub fn work(self, draw: Draw) -> Work {
        match self {
            Self::Pairs(_) => Work::Patches(draw),
            Self::Painting(easel) => Work::Crops(Batch::new(easel, draw)),
        }
    }

    /// The loss on what is held back, in dB below 1. For pixels, that is the PSNR.
    pub fn score(self, weights: &[f32], like: &Draw, device: &Device) -> Result<f64, TrainError> {
        match self {
            Self::Pairs(data) => Ok(scoring::probe_psnr(&like.setup.plan, weights, data)),
            Self::Painting(easel) => {
                let batches = Batch::held_back(easel, like);
                let share = 1.0 / batches.len() as f64;
                let mut loss = 0.0;
                for batch in batches {
                    let parts = learner::read(fused::losses(Tensor::from_data(weights, device), Work::Crops(batch)))?;
                    loss += share * f64::from(parts.iter().sum::<f32>());
                }
                Ok((-10.0 * loss.log10()).clamp(f64::MIN, scumble_pictures::score::PERFECT))
            }
        }
    }
}

/// The loss that has this score.
pub(crate) fn loss_of(score: f64) -> f64 {
    10_f64.powf(-score / 10.0)
}
