//! The training pictures, packed so that the CPU and the GPU can draw patches from them in constant time.

use std::sync::OnceLock;

use burn::cubecl::server::Handle;
use fastrand::Rng;
use scumble_cpu::Edges;
use scumble_model::{DepthCurve, Frame, Pixels, Rect};

/// One pixel of a pair.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Texel {
    pub input: [u16; 4],
    pub target: [u16; 4],
    /// The network's fourth input.
    pub depth: f32,
}

/// A rectangle of a pair: all of it, unless there are more pictures than the pool holds.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Window {
    /// The index of its first texel.
    pub start: u32,
    /// From the lowest bit: whether its left, top, right and bottom are the picture's.
    pub edges: u32,
    pub size: [u32; 2],
    /// The position input `(u, v)` at its top left pixel, and the change from one pixel to the next.
    pub position: [f32; 2],
    pub pitch: [f32; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Pool {
    pub texels: Vec<Texel>,
    pub windows: Vec<Window>,
    /// The same two on the GPU.
    pub uploaded: OnceLock<[Handle; 2]>,
}

impl Pool {
    /// These parts of a pair.
    pub fn cut([input, target]: &[Frame; 2], parts: &[Rect], curve: Option<DepthCurve>) -> Self {
        let sixteen = |frame: &Frame, index: usize| match &frame.pixels {
            Pixels::Eight(pixels) => pixels[index].map(|sample| u16::from(sample) * 257),
            Pixels::Sixteen(pixels) => pixels[index],
        };
        let texel = |index: usize| Texel {
            input: sixteen(input, index),
            target: sixteen(target, index),
            depth: curve.zip(input.depth.as_ref()).map_or(0.0, |(curve, depth)| curve.apply(depth[index])),
        };
        let mut pool = Self::default();
        pool.texels.reserve_exact(parts.iter().map(|part| part.width * part.height).sum());
        for &part in parts {
            let Edges { left, top, right, bottom } = Edges::ALL.of_part(part, input.size());
            let [u, v, ..] = input.whole().position(part.x, part.y);
            pool.windows.push(Window {
                start: pool.texels.len() as u32,
                edges: [bottom, right, top, left].into_iter().fold(0, |bits, edge| bits << 1 | u32::from(edge)),
                size: [part.width as u32, part.height as u32],
                position: [u, v],
                pitch: input.size().map(|side| 2.0 / side as f32),
            });
            pool.texels.extend(part.rows(input.width).flatten().map(texel));
        }
        pool
    }

    pub fn join(pools: Vec<Self>) -> Self {
        let mut joined = Self::default();
        joined.texels.reserve_exact(pools.iter().map(|pool| pool.texels.len()).sum());
        for pool in pools {
            let offset = joined.texels.len() as u32;
            joined.windows.extend(pool.windows.iter().map(|window| Window { start: window.start + offset, ..*window }));
            joined.texels.extend(pool.texels);
        }
        joined
    }

    /// Whether any target's alpha differs from its input's by more than rounding.
    pub fn changes_alpha(&self) -> bool {
        self.texels.iter().any(|texel| texel.input[3].abs_diff(texel.target[3]) > 128)
    }
}

/// The parts of `whole` to keep, given a share of the pool in pixels: all of it, or a random choice of the cells of a
/// grid. A cell is at most `side` pixels each way.
pub(super) fn choose_parts(whole: Rect, share: usize, side: usize, seed: u64) -> Vec<Rect> {
    if whole.width * whole.height <= share {
        return vec![whole];
    }
    let side = side.min(share.isqrt());
    let (width, height) = (side.min(whole.width), side.min(whole.height));
    // Cells overlap a little, so that they end at the picture's edges.
    let starts = |total: usize, size: usize| {
        let count = total.div_ceil(size);
        (0..count).map(move |index| index * (total - size) / (count - 1).max(1))
    };
    let row = |y| starts(whole.width, width).map(move |x| Rect { x, y, width, height });
    let mut cells: Vec<_> = starts(whole.height, height).flat_map(row).collect();
    Rng::with_seed(seed).shuffle(&mut cells);
    cells.truncate(share / (width * height));
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_picture_keeps_to_its_share() {
        let whole = Rect { x: 0, y: 0, width: 1920, height: 1080 };
        assert_eq!(choose_parts(whole, 3_000_000, 256, 0), [whole]);
        for share in [5_000, 270_000, 2_000_000] {
            let parts = choose_parts(whole, share, 256, 0);
            let kept: usize = parts.iter().map(|part| part.width * part.height).sum();
            assert!(kept <= share && kept > share / 2, "{kept} of {share}");
            assert!(parts.iter().all(|part| part.x + part.width <= 1920 && part.y + part.height <= 1080));
        }
    }
}
