//! What a Scumble network is: its layers, the plan that they lower to, the style file, and the
//! plain CPU reference that every faster way of running is tested against.
//!
//! ```
//! use scumble_model::{Controls, Frame, Style, reference};
//!
//! let style = Style::load("identity")?;
//! let frame = Frame::from_fn(4, 3, |x, y| [x as u8 * 60, y as u8 * 80, 128, 255]);
//! assert_eq!(reference::apply(&style, &frame, Controls::default()), frame.pixels);
//! # Ok::<(), scumble_model::StyleError>(())
//! ```

mod builtin;
mod controls;
mod network;
#[doc(hidden)]
pub mod plan;
pub mod reference;
mod style;
#[doc(hidden)]
pub mod testing;

pub use controls::{Controls, Extras};
pub use network::{DepthCurve, Network, NetworkError};
pub use scumble_pictures::{Frame, Pixels, Rect};
pub use style::{Notes, PaintScores, Scores, Style, StyleError, Training};

#[doc(hidden)]
pub use controls::Guided;
#[doc(hidden)]
pub use network::{Cell, LayerFile, NetworkFile};

// These modules name each item, so that what `scumble-pictures` gains does not become a promise of this crate.

/// Writing files whole or not at all.
pub mod files {
    pub use scumble_pictures::files::{Batch, WriteError, write};
}

/// Picture files: finding them, pairing them up, reading and writing them.
#[cfg(feature = "pictures")]
pub mod pictures {
    pub use scumble_pictures::{
        codecs::{MAX_PIXELS, PairFiles, Pairing, PictureError, PictureFile, add, add_depth, list, pair, read},
        depth::DepthEncoding,
    };
}

/// How alike two pictures of one size are. All scores are on 8-bit values.
pub mod score {
    pub use scumble_pictures::score::{PERFECT, alpha_psnr, psnr, ssim, texture_distance};
}
