//! Scumble's windows: the studio, and the live demo of a scene.
//!
//! ```
//! // With a scene that is there, this runs until its window is closed.
//! let outcome = scumble_studio::demo(Some("missing.toml".into()), Some("ink".into()), Default::default());
//! assert!(outcome.unwrap_err().to_string().starts_with("missing.toml"));
//! ```

/// Writes a line to stderr. If that fails there is nowhere to say so.
macro_rules! note {
    ($($format:tt)*) => {
        _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($format)*)))
    };
}

mod demo;
mod editor;
mod orbit;
mod pointer;
mod window;

pub use demo::demo;
#[doc(hidden)]
pub use editor::{Lesson, Report, Studio, Trainer, studio};
pub use window::WindowError;
