//! Scumble's windows.
//!
//! ```no_run
//! scumble_studio::demo(Some("data/scenes/harbour.toml".into()), Some("ink".into()), Default::default())?;
//! # Ok::<(), scumble_studio::WindowError>(())
//! ```

/// Writes a line to stderr. If that fails there is nowhere to say so.
macro_rules! note {
    ($($format:tt)*) => {
        _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($format)*)))
    };
}

mod demo;
mod orbit;
mod window;

pub use demo::demo;
pub use window::WindowError;
