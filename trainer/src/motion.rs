//! Making up the frames before and after a patch, as a creeping camera would draw them. `fused/gpu/motion.wgsl` is the
//! twin of this file.
//!
//! Two things make a look flicker. The picture slides by a fraction of a pixel, and a steep look turns that into a jump.
//! And a renderer's few samples make each pixel a little unsteady, which the look magnifies.

use scumble_pictures::Sample;

use crate::{
    data::Texel,
    patches::{Patch, hash},
};

/// The most that a patch slides from one frame to the next, in pixels each way.
pub(crate) const SLIDE: f32 = 0.3;
/// The most that a pixel's brightness changes by itself, with white as 1.
pub(crate) const GRAIN: f32 = 12.0 / 255.0;

/// One of three frames in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    Earlier = -1,
    /// The picture as it is.
    Now = 0,
    Later = 1,
}

/// Three numbers in -1..1, each from ten of the bits.
#[inline(always)]
pub(crate) fn uniform(bits: u32) -> [f32; 3] {
    [0, 10, 20].map(|shift| (bits >> shift & 1023) as f32 / 511.5 - 1.0)
}

/// How far a patch has moved at its moment, across and down.
fn slide(patch: &Patch) -> [f32; 2] {
    let [across, down, _] = uniform(hash(patch.key ^ 1));
    [across, down].map(|share| SLIDE * share * patch.moment as i32 as f32)
}

/// Where a pixel now finds its depth and its guide. Those aren't anti-aliased, so they move by a whole pixel or not at all:
/// when the slide crosses a pixel's edge from a random place within it.
pub(crate) fn whole_step(patch: &Patch) -> [isize; 2] {
    let [across, down, _] = uniform(hash(patch.key ^ 2));
    let [x, y] = slide(patch);
    [x + 0.499 * across, y + 0.499 * down].map(|offset| (offset + 0.5).floor() as isize)
}

/// Moves the inputs of a row of a patch, which has been copied from the pool's `texels`.
#[inline(always)]
pub(crate) fn move_row(texels: &[Texel], patch: &Patch, y: usize, row: &mut [Texel]) {
    let slide = slide(patch);
    let step = whole_step(patch);
    let key = hash(patch.key.wrapping_add_signed(3 * patch.moment as i32));
    for (x, texel) in row.iter_mut().enumerate() {
        let [grain, ..] = uniform(hash(key ^ patch.texel(x, y) as u32));
        let mut colour = texel.before().map(|value| value + GRAIN * grain);
        for (distance, [dx, dy]) in slide.into_iter().zip([[1, 0], [0, 1]]) {
            // Along the slope. Interpolating would also blur, which motion doesn't.
            let [behind, ahead] = [-1, 1].map(|sign| texels[patch.texel_beside(x, y, [sign * dx, sign * dy])].before());
            for c in 0..3 {
                colour[c] += 0.5 * distance * (ahead[c] - behind[c]);
            }
        }
        texel.input[..3].copy_from_slice(&colour.map(u16::from_unit));
        texel.depth = texels[patch.texel_beside(x, y, step)].depth;
    }
}
