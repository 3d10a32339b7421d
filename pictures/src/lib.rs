//! Pictures in memory and on disk, and how alike two of them are.
//!
//! The feature `codecs` adds picture files and folders of them, and the feature `video` adds video files.
//!
//! ```
//! use scumble_pictures::{Frame, score};
//!
//! let ramp = Frame::from_fn(64, 48, |x, y| [x as u8, y as u8, 0, 255]);
//! let bluer = Frame::from_fn(64, 48, |x, y| [x as u8, y as u8, 2, 255]);
//! assert!(score::psnr(&ramp, &bluer) > 40.0);
//! ```

#[doc(hidden)]
pub mod align;
mod alpha;
#[cfg(feature = "codecs")]
pub mod codecs;
pub mod colour;
pub mod depth;
pub mod files;
#[cfg(feature = "codecs")]
pub mod folder;
mod frame;
mod internal;
#[cfg(any(feature = "codecs", feature = "video"))]
mod overlap;
pub mod score;
#[cfg(feature = "video")]
pub mod video;

pub use frame::{Frame, Pixels, Rect};
#[doc(hidden)]
pub use internal::{Halo, Place, Sample, saturate, stretched_place};
