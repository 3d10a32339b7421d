//! End-to-end tests. They need a graphics adapter and Tint, which `scripts/test` installs.

mod budget;
mod commands;
mod composer;
mod effect;
mod evolve;
mod exports;
mod formats;
mod hosted;
mod interrupt;
mod long_wgsl;
mod noise;
mod paths;
mod pictures;
mod steering;
#[path = "../support.rs"]
mod support;
mod tint;
mod training;
