//! The activations, each with its formula.

use serde::{Deserialize, Serialize};

use super::Formula;

/// What a convolution does to each group of four sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    /// Nothing.
    Linear,
    /// Negative sums are scaled down.
    Leaky,
    /// Each channel is gated by itself.
    Silu,
    /// Each channel is gated by its neighbour.
    Gate,
    /// Sums are kept within [`Activation::LIMIT`] of 0. Only a cell's state has it.
    #[serde(skip)]
    Clamp,
}

impl Activation {
    /// Every activation.
    pub const ALL: [Self; 5] = [Self::Linear, Self::Leaky, Self::Silu, Self::Gate, Self::Clamp];

    /// Those that a layer can have.
    pub const OF_LAYERS: [Self; 4] = [Self::Linear, Self::Leaky, Self::Silu, Self::Gate];

    /// The largest output of [`Activation::Clamp`].
    pub const LIMIT: f32 = 4.0;

    /// The slope of [`Activation::Leaky`] below zero.
    pub const LEAK: f32 = 0.125;

    /// Its word in a network's notation, which also names its function in shaders.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Leaky => "leaky",
            Self::Silu => "silu",
            Self::Gate => "gate",
            Self::Clamp => "limit",
        }
    }

    /// The outputs, from the sums `x`.
    pub fn formula(self) -> Formula {
        Formula::new(match self {
            Self::Linear => "x",
            Self::Leaky => "max(x, x / 8)",
            Self::Silu => "x / (1 + exp(-x))",
            Self::Gate => "x / (1 + exp(-4 * x.wxyz))",
            Self::Clamp => "saturate(x / 8 + 0.5) * 8 - 4",
        })
    }

    /// The twin of the [formula](Activation::formula).
    pub fn apply(self, sums: [f32; 4]) -> [f32; 4] {
        std::array::from_fn(|channel| {
            let x = sums[channel];
            let neighbour = sums[(channel + 3) % 4];
            match self {
                Self::Linear => x,
                Self::Leaky => x.max(x * Self::LEAK),
                Self::Silu => x / (1.0 + (-x).exp()),
                Self::Gate => x / (1.0 + (-4.0 * neighbour).exp()),
                Self::Clamp => x.clamp(-Self::LIMIT, Self::LIMIT),
            }
        })
    }
}
