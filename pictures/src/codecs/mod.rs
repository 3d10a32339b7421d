//! Picture files: finding them, pairing them up, reading and writing them.

mod dds;
mod decode;
mod encode;
mod error;
mod exr;
mod jpeg;
mod listing;
mod pairing;
mod png;

pub use self::{
    decode::{read, read_embedded},
    encode::{add, add_depth, png_bytes},
    error::PictureError,
    listing::{PictureFile, list},
    pairing::{PairFiles, Pairing, pair},
};
pub use crate::depth::DepthEncoding;

/// The most pixels that a picture may have: 16,384 × 16,384.
pub const MAX_PIXELS: u64 = 1 << 28;
