//! What a Scumble network is: its layers, its quantised weights, the style file, the frames it works on, and the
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
pub mod files;
mod frame;
mod network;
mod notation;
#[cfg(feature = "pictures")]
pub mod pictures;
mod quantised;
pub mod reference;
pub mod score;
mod style;
#[doc(hidden)]
pub mod testing;
mod texture;
mod tiles;

pub use frame::{Controls, Frame, Pixels, Rect};
pub use network::{DepthCurve, Network, NetworkError};
pub use style::{Notes, Scores, Style, StyleError, Training};

#[doc(hidden)]
pub use self::{
    frame::Sample,
    network::{Activation, Layer, Source},
    quantised::QuantisedLayer,
    tiles::Place,
};
