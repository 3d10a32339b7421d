//! How long a network is trained, and on what patches, unless that is given.

use scumble_model::Network;

use crate::{Loss, recipe::Recipe};

/// Weights times steps, for a loss on pixels: about a minute on two cores.
const WORK: usize = 31_000_000;

/// The most weights of a network that has one cell.
const ONE_CELL: usize = 2500;

#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub steps: usize,
    pub batch: usize,
    pub patch: usize,
}

impl Effort {
    pub fn usual(network: &Network, loss: Loss, motion: f32, on_gpu: bool) -> Self {
        let plan = network.plan();
        let patch = if plan.radius() == 0 { 32 } else { (8 * plan.near_radius()).clamp(48, 256) };
        if loss == Loss::Paint {
            return if on_gpu {
                Self { steps: 6400, batch: 12, patch: 128 }
            } else {
                Self { steps: 2400, batch: 4, patch: 128 }
            };
        }
        if plan.halvings() == 0 {
            let thousands_of_steps = WORK / network.weight_count() / 1000;
            let steps = 1000 * thousands_of_steps.clamp(10, 40);
            // The pull against flicker makes each step noisier.
            return Self { steps: if motion > 0.0 { steps * 3 / 2 } else { steps }, batch: 16, patch };
        }
        // Each patch has a context to work out. A CPU is best served by a few large patches, and a GPU by one for each
        // of its many cores.
        if on_gpu {
            Self { steps: 3000, batch: 64, patch }
        } else {
            Self { steps: 10_000, batch: 6, patch: patch.max(64) }
        }
    }

    /// What a resumed run keeps for a network. Another than its own gets the usual, unless something else was asked for.
    pub fn carried_over(self, earlier: &Recipe, network: &Network) -> Self {
        let kept = Self { steps: earlier.steps, batch: earlier.batch, patch: earlier.patch };
        if earlier.network == *network {
            return kept;
        }
        let own = [false, true].map(|on_gpu| Self::usual(&earlier.network, earlier.loss, earlier.motion, on_gpu));
        let carry = |field: fn(&Self) -> usize| {
            let was_usual = own.iter().any(|own| field(own) == field(&kept));
            field(if was_usual { &self } else { &kept })
        };
        Self { steps: carry(|it| it.steps), batch: carry(|it| it.batch), patch: carry(|it| it.patch) }
    }
}

/// Whether a network gains by the longer training that a GPU has time for. With a painting alone, one cell doesn't: it
/// gets better at the collages, and worse at real scenes.
pub(crate) fn is_worth_more(network: &Network, is_painting: bool) -> bool {
    !is_painting || network.weight_count() > ONE_CELL
}

/// Gives a recipe that has a GPU's usual steps and batch the CPU's.
pub(crate) fn suit_the_cpu(recipe: &mut Recipe) {
    let [on_cpu, on_gpu] =
        [false, true].map(|on_gpu| Effort::usual(&recipe.network, recipe.loss, recipe.motion, on_gpu));
    if recipe.steps == on_gpu.steps && recipe.batch == on_gpu.batch {
        recipe.steps = on_cpu.steps;
        recipe.batch = on_cpu.batch;
    }
}
