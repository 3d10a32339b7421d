//! Noise on the values that a shader would round, so that training makes a network that bears 16-bit floats.
//!
//! Rounding's error grows with a number, so the noise is a factor near 1. The backward pass multiplies by the same factors,
//! and so sees both ways to lessen their harm: to amplify a value less, and to keep it small.

use std::sync::LazyLock;

use pulp::Simd;

use crate::{
    grid::RUN,
    vector::{Group, load},
};

/// The floats after which a plane's noise repeats.
const PERIOD: usize = 4096;
/// How far apart the noise of a group's channels starts. No tap of a window is that far from another.
const CHANNEL_SPACING: usize = 1021;

/// Spread evenly, with a mean of 0 and a variance of 1. A run may start anywhere in the first period.
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut noise = Vec::from_iter((0..PERIOD).map(|_| 12_f32.sqrt() * (rng.f32() - 0.5)));
    noise.extend_from_within(..RUN);
    noise
});

/// The noise of one tile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jitter {
    /// The standard deviation of the factors. With 0 there are none.
    pub size: f32,
    /// Chooses them.
    pub key: u32,
}

impl Jitter {
    /// Multiplies a group by the factors of the outputs that lie `at` floats into the planes from `first_plane` on.
    #[inline(always)]
    pub(crate) fn shake<S: Simd, const V: usize>(
        self,
        simd: S,
        first_plane: usize,
        at: usize,
        group: &mut Group<S, V>,
    ) {
        if self.size == 0.0 {
            return;
        }
        let start = ((first_plane as u32 ^ self.key).wrapping_mul(2_654_435_761) >> 16) as usize + at;
        let size = simd.splat_f32s(self.size);
        for (channel, vectors) in group.iter_mut().enumerate() {
            let noise = load::<S, V>(&NOISE, (start + channel * CHANNEL_SPACING) % PERIOD);
            for v in 0..V {
                vectors[v] = simd.mul_add_e_f32s(simd.mul_f32s(vectors[v], size), noise[v], vectors[v]);
            }
        }
    }
}
