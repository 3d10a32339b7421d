//! Breeds a shader graph that draws a picture.
//!
//! ```
//! use scumble_evolve::{Settings, evolve};
//! use scumble_model::Frame;
//!
//! let ramp = Frame::from_fn(64, 64, |x, _| [4 * x as u8, 40, 200, 255]);
//! let mut settings = Settings::default();
//! settings.goal = Some(45.0);
//! let outcome = evolve(&ramp, &settings, &Default::default(), &mut |_| {})?;
//! assert!(outcome.best().score > 44.0 && outcome.best().graph.nodes().len() < 12);
//! # Ok::<(), scumble_evolve::EvolveError>(())
//! ```

#[macro_use]
mod machine;
mod context;
mod edit;
mod finish;
mod genome;
mod loss;
mod population;
mod run;
mod score;
mod search;
mod settings;
mod sheet;
mod system;
#[doc(hidden)]
pub mod testing;
mod tune;
mod vary;

pub use run::{Bred, Outcome, Progress, evolve};
pub use settings::{EvolveError, Loss, Phase, Settings};
#[doc(hidden)]
pub use sheet::contact_sheet;
