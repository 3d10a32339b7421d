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

// Where to begin: `run` prepares the target and calls `search` for each generation. That selects parents from
// `population`, makes children in `variation`, tunes their numbers in `tune`, and has `scorer` score them. All of those
// draw a `genome` with the `interpreter` and measure it by the `loss`. At the end `simplify` tidies the best graphs,
// and `repaint`, which also keeps some islands plain, gives them real colours.

#[macro_use]
mod interpreter;
mod contact_sheet;
mod context;
mod destination;
mod edit;
mod error;
mod genome;
mod least_squares;
mod loss;
mod outcome;
mod population;
mod repaint;
mod run;
mod scorer;
mod search;
mod settings;
mod simplify;
#[doc(hidden)]
pub mod testing;
mod tune;
mod variation;

pub use destination::{Destination, SaveError};
pub use error::EvolveError;
pub use outcome::{Bred, Outcome};
pub use run::{Progress, evolve};
pub use settings::{Loss, Phase, Settings};
