//! Picture files: finding them, pairing them up, reading and writing them.
//!
//! A file in `formats/` decodes one format into what it stores, and says what the format states of it. `picture.rs`
//! then applies one rule for colour and one for alpha, whatever the format was.

mod colour_space;
mod depth;
mod encode;
mod error;
mod formats;
mod guide;
mod hdr;
mod listing;
mod mask;
mod options;
mod pairing;
mod picture;
mod stored;
mod warning;

pub use self::{
    encode::{add, add_depth, add_guide, add_hdr, depth_beside, guide_beside, png_bytes},
    error::{PictureError, WantedLayer},
    guide::read_guide,
    hdr::Gains,
    listing::{PictureFile, list, list_with},
    mask::read_mask,
    options::{DepthPacking, ReadOptions},
    pairing::{Pair, PairFiles, Pairing, pair},
    picture::{read, read_embedded, read_texture, read_with},
    warning::{Concern, Warning},
};
pub use crate::depth::DepthEncoding;

/// The most pixels that a picture may have: 16,384 × 16,384.
// A fuzzer runs under a cap on memory that the largest picture would pass.
pub const MAX_PIXELS: u64 = if cfg!(fuzzing) { 1 << 16 } else { 1 << 28 };

/// A frame of the built-in scene, on which to show a look that has no pictures of its own.
#[doc(hidden)]
pub fn harbour() -> crate::Frame {
    read_embedded("harbour.jpg".as_ref(), include_bytes!("harbour.jpg")).expect("it is a JPEG")
}
