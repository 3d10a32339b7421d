//! Scumble's windows: the studio, and the live demo of a scene.
//!
//! ```
//! // With a scene that is there, this runs until its window is closed.
//! let outcome = scumble_studio::demo(Some("missing.toml".into()), Some("ink".into()), Default::default());
//! assert!(outcome.unwrap_err().to_string().starts_with("missing.toml"));
//! ```

mod demo;
mod device;
mod editor;
mod orbit;
mod pointer;
mod window;

pub use demo::{DemoEvent, demo, demo_with_observer};
// What the `scumble` program, its tests and its benchmarks need of the editor. Not part of the promised API.
#[doc(hidden)]
pub use editor::{Matching, Material, Studio, Trainer, TrainerError, TrainingEvent, TrainingRequest, studio};
pub use window::WindowError;
