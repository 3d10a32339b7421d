//! What breeding one child works with: the target, its own random numbers, and a count of its drawings.

use fastrand::Rng;

use crate::loss::{Detail, Group, Target};

pub(crate) struct Context<'a> {
    pub target: &'a Target,
    pub rng: Rng,
    /// Counts each drawing of one graph with one set of numbers, on however many pixels.
    pub evaluations: u64,
}

impl<'a> Context<'a> {
    pub fn new(target: &'a Target, seed: u64) -> Self {
        Self { target, rng: Rng::with_seed(seed), evaluations: 0 }
    }

    pub fn sample(&mut self, detail: Detail) -> &'a [Group] {
        self.target.sample(detail, &mut self.rng)
    }

    pub fn chance(&mut self, of: f32) -> bool {
        self.rng.f32() < of
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    /// Evenly over the ratios from one to the other.
    pub fn magnitude(&mut self, low: f32, high: f32) -> f32 {
        low * (high / low).powf(self.rng.f32())
    }

    pub fn sign(&mut self) -> f32 {
        if self.rng.bool() { 1.0 } else { -1.0 }
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> Option<T> {
        self.rng.choice(from).copied()
    }

    pub fn weighted<'b, T>(&mut self, from: &'b [(u32, T)]) -> &'b T {
        let mut left = self.rng.u32(..from.iter().map(|(weight, _)| weight).sum::<u32>());
        let is_hit = |(weight, _): &&(u32, T)| left.checked_sub(*weight).map(|rest| left = rest).is_none();
        &from.iter().find(is_hit).expect("the weights add up to more").1
    }
}
