//! The memory that one thread's passes work in.

use std::fmt;

use super::{buffer::Buffer, first, map::Map, matrix::Packed, winograd};
use crate::layer::SHAPES;

/// One picture's maps, and room to work. A size that it has seen before costs no allocation.
///
/// It takes about 1 kB a pixel for the forward pass, and 0.5 kB more for the backward pass.
#[derive(Default)]
pub struct Workspace {
    /// Each layer's output, after ReLU.
    pub(super) activations: [Map; SHAPES.len()],
    /// The input of the next layer that pools.
    pub(super) pooled: Map,
    pub(super) grams: [Buffer; 4],
    /// The gradients before ReLU of two neighbouring layers.
    pub(super) gradients: [Map; 2],
    pub(super) rgb_gradient: Vec<[f32; 3]>,
    pub(super) first_scratch: first::Scratch,
    pub(super) winograd_scratch: winograd::Scratch,
    pub(super) gram_scratch: Packed,
}

impl Workspace {
    /// Kept map 0 to 3 of the last forward pass, as `[pixel][channel]`. Its sides are the picture's over `1 << kept`.
    pub fn map(&self, kept: usize) -> &[f32] {
        let layer = SHAPES.iter().position(|shape| shape.kept == Some(kept)).expect("there are four kept maps");
        self.activations[layer].floats()
    }

    /// The Gram matrix of a [kept map](Self::map), `FᵀF / pixels`, whole and exactly symmetric.
    pub fn gram(&self, kept: usize) -> &[f32] {
        self.grams[kept].floats()
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Workspace").field("size", &self.activations[0].size()).finish_non_exhaustive()
    }
}
