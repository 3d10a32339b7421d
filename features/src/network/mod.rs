//! VGG-16's first eight layers on the CPU, forward and backward, with vector instructions chosen at run time.
//!
//! Maps have their channels last, so a vector holds several channels of one pixel. Nearly all the time goes to matrix
//! products, which share one [kernel].

mod buffer;
mod finish;
mod first;
mod gram;
mod kernel;
mod map;
mod matrix;
mod passes;
#[cfg(test)]
mod tests;
mod transform;
mod winograd;
mod workspace;

use std::fmt;

use pulp::{Arch, Simd, WithSimd};

use self::passes::Network;
pub use self::workspace::Workspace;
use crate::Weights;

/// The network, ready to run. It takes 93 MB, and threads share it, each with a [`Workspace`] of its own.
pub struct Vgg {
    network: Box<dyn Passes>,
}

/// A [`Network`] for any kind of vector.
trait Passes: Send + Sync {
    fn forward(&self, workspace: &mut Workspace, rgb: &[[f32; 3]], size: [usize; 2]);
    fn backward(&self, workspace: &mut Workspace, gram_gradients: [&[f32]; 4]);
}

impl Vgg {
    /// Transforms and packs the weights for this processor.
    pub fn new(weights: &Weights) -> Self {
        struct Build<'a>(&'a Weights);

        impl WithSimd for Build<'_> {
            type Output = Vgg;

            fn with_simd<S: Simd>(self, simd: S) -> Vgg {
                Vgg::with_vectors(simd, self.0)
            }
        }

        Arch::new().dispatch(Build(weights))
    }

    fn with_vectors<S: Simd>(simd: S, weights: &Weights) -> Self {
        Self { network: Box::new(Network::new(simd, weights)) }
    }

    /// Leaves a picture's [maps](Workspace::map) and [Gram matrices](Workspace::gram) in `workspace`.
    ///
    /// `rgb` is row by row, in 0..=1, and `size` is the width and height.
    ///
    /// # Panics
    ///
    /// If a side is zero or no multiple of [`SIDE_MULTIPLE`](crate::SIDE_MULTIPLE), or `rgb` is not of that size.
    pub fn forward(&self, workspace: &mut Workspace, rgb: &[[f32; 3]], size: [usize; 2]) {
        self.network.forward(workspace, rgb, size);
    }

    /// The gradient of a loss with respect to the `rgb` of the last forward pass in `workspace`.
    ///
    /// `gram_gradients` are the loss's gradients with respect to the Gram matrices, and must be symmetric. The maps and
    /// Gram matrices stay as they are.
    ///
    /// # Panics
    ///
    /// If there has been no forward pass, or a gradient is not the size of its Gram matrix.
    pub fn backward<'a>(&self, workspace: &'a mut Workspace, gram_gradients: [&[f32]; 4]) -> &'a [[f32; 3]] {
        self.network.backward(workspace, gram_gradients);
        &workspace.rgb_gradient
    }
}

impl fmt::Debug for Vgg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Vgg").finish_non_exhaustive()
    }
}

/// Runs a closure that is compiled for the instructions of `simd`. The closure, and whatever it calls that works on
/// vectors, must be `#[inline(always)]`.
#[inline(always)]
fn vectorise<S: Simd>(simd: S, work: impl FnOnce()) {
    // The bound makes the closure `FnOnce` alone. As an `FnMut` it would be called through a shim that is compiled for
    // the baseline instructions.
    simd.vectorize(work);
}
