//! What surrounds a plan: how a frame becomes what the sources see, and how the output becomes a colour again.
//!
//! `wgsl/frames/surround.wgsl` and `grid.wgsl` in the shaders' crate are the twins of these files, for every language.

mod apply;
mod detail;
mod grid;
mod placement;

use scumble_pictures::saturate;

pub use self::{
    apply::{Engine, apply},
    detail::Detail,
    grid::{Grid, Scaling},
    placement::Placement,
};
use super::Formula;

/// A pixel's colour, from its colour `before`, the plan's output `change` and the `strength`. It lies outside 0..1
/// only if the strength does, and whoever stores it clamps it.
pub const FINISH: Formula = Formula::new("mix(before, saturate(before + change), strength)");

/// The twin of [`FINISH`], for one channel.
#[inline(always)]
pub fn finish(before: f32, change: f32, strength: f32) -> f32 {
    finish_over(before, before, change, strength)
}

/// The same, where a strength of 0 gives another colour than the frame's.
#[inline(always)]
fn finish_over(under: f32, before: f32, change: f32, strength: f32) -> f32 {
    let after = (before + change).clamp(0.0, 1.0);
    under + strength * (after - under)
}

/// The [depth](super::Given::Depth) that sources see, from a frame's. NaN counts as the sky.
#[inline(always)]
pub fn scaled_depth(depth: f32, depth_scale: f32) -> f32 {
    saturate(depth * depth_scale)
}
