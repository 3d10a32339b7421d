//! VGG-16's features, for the texture loss: its first eight layers' weights, and both passes on the CPU.
//!
//! This crate is plumbing between Scumble's crates. It is not part of the promised API.
//!
//! ```
//! use scumble_features::{Vgg, Weights, Workspace};
//!
//! let vgg = Vgg::new(&Weights::random(1));
//! let mut workspace = Workspace::default();
//! vgg.forward(&mut workspace, &[[0.2, 0.5, 0.7]; 16 * 8], [16, 8]);
//!
//! // Half the sum of a matrix's squares has that matrix as its gradient.
//! let grams = [0, 1, 2, 3].map(|kept| workspace.gram(kept).to_vec());
//! let gradient = vgg.backward(&mut workspace, grams.each_ref().map(Vec::as_slice));
//! assert_eq!(gradient.len(), 16 * 8);
//! ```

mod layer;
mod network;
mod weights;

#[doc(hidden)]
pub use self::{
    layer::{Direction, INPUT_DEVIATION, INPUT_MEAN, KEPT_CHANNELS, Layer, SHAPES, SIDE_MULTIPLE, Shape},
    network::{Vgg, Workspace},
    weights::{OfflineCause, Weights, WeightsError},
};
