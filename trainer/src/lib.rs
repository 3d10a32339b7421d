//! Learns a Scumble style from before/after pictures, on burn.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use scumble_trainer::{Job, train};
//!
//! # let folder = tempfile::tempdir()?;
//! # let before = folder.path().join("before.png");
//! # let after = before.clone();
//! # let out = folder.path().join("look");
//! # std::fs::write(&before, scumble_pictures::codecs::png_bytes(&scumble_model::testing::frame(32, 32, 1)))?;
//! let mut job = Job::new(before, after, &out);
//! job.settings.steps = Some(10);
//! let outcome = train(&job, &AtomicBool::new(false), &mut |_event| {})?;
//! assert!(out.join("effect.wgsl").exists() && !outcome.was_stopped);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod algebra;
mod budget;
mod checkpoint;
mod choice;
mod course;
mod data;
mod device;
mod effort;
mod error;
mod evaluate;
mod export;
mod fused;
mod job;
mod launch;
mod learner;
mod motion;
mod paint;
mod patches;
mod precision;
mod quantise;
mod recipe;
mod report;
mod run;
mod scoring;
mod settings;
mod shapes;
mod soap;
mod speed;
mod subject;
mod survey;

pub use budget::Cost;
#[doc(hidden)]
pub use checkpoint::fuzz_checkpoint;
pub use device::DeviceChoice;
pub use error::TrainError;
pub use evaluate::{Evaluation, evaluate, evaluate_with_guide};
pub use job::{Event, Job, Outcome, train};
pub use settings::{Alpha, Loss, Settings};
#[doc(hidden)]
pub use speed::step_time;
