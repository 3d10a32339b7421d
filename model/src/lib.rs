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

pub use controls::Controls;
pub use network::{DepthCurve, Network, NetworkError};
#[cfg(feature = "pictures")]
pub use scumble_pictures::codecs as pictures;
pub use scumble_pictures::{Frame, Pixels, Rect, files, score};
#[doc(hidden)]
pub use scumble_pictures::{Place, Sample};
pub use style::{Notes, Scores, Style, StyleError, Training};

#[doc(hidden)]
pub use network::NetworkFile;
