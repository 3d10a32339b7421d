//! Pictures in memory and on disk, and how alike two of them are.

#[cfg(feature = "codecs")]
pub mod codecs;
pub mod files;
mod frame;
pub mod score;
mod texture;
mod tiles;

pub use frame::{Frame, Pixels, Rect, Sample, saturate};
pub use tiles::Place;
