//! What breeding one child works with: the target, its own random numbers, and a count of its evaluations.
//!
//! A seed's result depends on the order of the random draws, so moving one, or making one conditional, changes it.

use fastrand::Rng;

use crate::loss::{Batch, SampleSize, Target};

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

    /// A random part of the target.
    pub fn sample(&mut self, size: SampleSize) -> &'a [Batch] {
        self.target.sample(size, &mut self.rng)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.rng.f32() < probability
    }

    /// Keeps a candidate with some probability. Nothing is drawn if there is none.
    pub fn sometimes<T>(&mut self, probability: f32, candidate: Option<T>) -> Option<T> {
        candidate.filter(|_| self.chance(probability))
    }

    pub fn uniform(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    pub fn log_uniform(&mut self, low: f32, high: f32) -> f32 {
        low * (high / low).powf(self.rng.f32())
    }

    pub fn sign(&mut self) -> f32 {
        if self.rng.bool() { 1.0 } else { -1.0 }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        self.rng.choice(choices).copied()
    }

    /// One of the choices that pass a test.
    pub fn pick_where<T: Copy>(&mut self, choices: &[T], test: impl Fn(T) -> bool) -> Option<T> {
        let passed: Vec<_> = choices.iter().copied().filter(|&choice| test(choice)).collect();
        self.pick(&passed)
    }

    /// Each choice comes after its weight.
    pub fn pick_weighted<'b, T>(&mut self, choices: &'b [(u32, T)]) -> &'b T {
        let total: u32 = choices.iter().map(|(weight, _)| weight).sum();
        let mut ticket = self.rng.u32(..total);
        for (weight, choice) in choices {
            if ticket < *weight {
                return choice;
            }
            ticket -= weight;
        }
        unreachable!("the ticket is less than the sum of the weights")
    }
}
