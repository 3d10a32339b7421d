//! Scumble's networks on the CPU, forward and backward, with vector instructions chosen at run time.
//!
//! A picture is worked on in tiles small enough to stay in cache. A tile's channels lie in flat, padded planes, so
//! every tap of every convolution is the same loop at another offset.
//!
//! ```
//! use scumble_model::{Controls, Frame, Style};
//!
//! let mut frame = Frame::from_fn(64, 48, |x, y| [x as u8, y as u8, 0, 255]);
//! let before = frame.clone();
//! scumble_cpu::apply(&Style::load("identity")?, &mut frame, Controls::default());
//! assert_eq!(frame, before);
//! # Ok::<(), scumble_model::StyleError>(())
//! ```

mod activation;
mod backward;
mod edges;
mod forward;
mod grid;
mod jitter;
mod kernel;
mod layout;
mod perceive;
mod picture;
mod resample;
mod slots;
#[cfg(test)]
mod tests;
mod tile;
mod vector;

pub use self::picture::{apply, apply_with};
// What the trainer needs. It is not part of the promised API.
#[doc(hidden)]
pub use self::{
    edges::{Bounds, Edges},
    jitter::Jitter,
    kernel::Kernel,
    slots::Purpose,
    tile::Tile,
    vector::vectorise,
};
