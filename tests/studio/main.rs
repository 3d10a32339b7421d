//! The studio, driven through its real interface.

mod canvas;
mod examples;
mod files;
mod organising;
mod panels;
#[path = "../support.rs"]
mod support;
#[path = "../../cli/studio/trainer.rs"]
mod trainer;
mod user;
mod values;
mod window;
mod wires;
#[path = "../xvfb.rs"]
mod xvfb;
