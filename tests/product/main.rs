//! End-to-end tests. They need a graphics adapter and Tint, which `scripts/test` installs.

mod budget;
mod commands;
mod composer;
mod effect;
mod evolve;
mod formats;
mod hosted;
mod interrupt;
mod noise;
mod paths;
mod pictures;
#[path = "../support.rs"]
mod support;
mod training;
