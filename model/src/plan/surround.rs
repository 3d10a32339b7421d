//! What surrounds a plan: how a frame becomes what the sources see, and how the output becomes a colour again.

use scumble_pictures::{Place, saturate};

use super::Formula;

/// A pixel's colour, from its colour `before`, the plan's output `change` and the `strength`. It lies outside 0..1
/// only if the strength does, and whoever stores it clamps it.
pub const FINISH: Formula = Formula::new("mix(before, saturate(before + change), strength)");

/// The twin of [`FINISH`], for one channel.
#[inline(always)]
pub fn finish(before: f32, change: f32, strength: f32) -> f32 {
    let after = (before + change).clamp(0.0, 1.0);
    before + strength * (after - before)
}

/// The [depth](super::Given::Depth) that sources see, from a frame's. NaN counts as the sky.
#[inline(always)]
pub fn scaled_depth(depth: f32, depth_scale: f32) -> f32 {
    saturate(depth * depth_scale)
}

/// The [pixel](super::Given::Pixel) of the whole picture that lies at a column and row of a frame.
#[inline(always)]
pub fn pixel(place: Place, x: usize, y: usize) -> [u32; 2] {
    [(place.origin[0] + x) as u32, (place.origin[1] + y) as u32]
}

/// The [position](super::Given::Uv) of the centre of the same pixel.
#[inline(always)]
pub fn uv(place: Place, x: usize, y: usize) -> [f32; 2] {
    let along = |axis: usize, at: usize| (2 * (place.origin[axis] + at) + 1) as f32 / place.picture[axis] as f32 - 1.0;
    [along(0, x), along(1, y)]
}
