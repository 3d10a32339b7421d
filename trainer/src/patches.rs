//! Drawing patches from the pool. `fused/patches.wgsl` draws the same ones on the GPU.

use std::sync::{Arc, OnceLock};

use scumble_cpu::Edges;
use scumble_model::{Network, Rect};

use crate::{
    data::{Pool, Texel},
    fused::GpuPlan,
};

/// What stays the same from step to step.
#[derive(Debug)]
pub(crate) struct Plan {
    pub pool: Arc<Pool>,
    pub network: Network,
    pub batch: usize,
    pub patch: usize,
    /// The standard deviation of noise added to the inputs' colour.
    pub noise: f32,
    pub learns_alpha: bool,
    /// For the pixel loss, and for the texture loss.
    pub gpu: [OnceLock<GpuPlan>; 2],
}

/// What is done with a patch's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Objective {
    Pixel,
    /// The pixel loss, with the pull of the texture loss added to its gradient.
    Texture,
    /// Each output's gradient is a random sign. The covariance of the weights' gradients is then the curvature of
    /// the pixel loss. CPU only.
    Curvature,
}

/// One step's patches.
#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub plan: Arc<Plan>,
    /// Decides every random choice.
    pub key: u32,
    /// Whether patches are also mirrored and transposed.
    pub symmetric: bool,
    /// The layers before this one need no gradient.
    pub first_layer: usize,
    pub objective: Objective,
}

/// A rectangle of a window, perhaps mirrored and transposed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    /// The texel at its top left, and the distances to the next across and down.
    corner: usize,
    steps: [isize; 2],
    pub size: [usize; 2],
    pub edges: Edges,
    /// Decides the random choices of its loss.
    pub key: u32,
    position: [f32; 2],
    pitch: [f32; 2],
}

/// The PCG hash of Jarzynski and Olano (2020).
#[inline(always)]
pub(crate) fn hash(value: u32) -> u32 {
    let state = value.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = ((state >> ((state >> 28) + 4)) ^ state).wrapping_mul(277_803_737);
    (word >> 22) ^ word
}

/// The key of one of a seed's draws.
pub(crate) fn key(seed: u64, index: usize) -> u32 {
    hash(hash(hash((seed >> 32) as u32) ^ seed as u32).wrapping_add(index as u32))
}

impl Draw {
    pub fn patch(&self, index: usize) -> Patch {
        let Plan { pool, network, patch, .. } = &*self.plan;
        let random = |choice: usize| hash(self.key.wrapping_add((4 * index + choice) as u32)) as usize;
        let texel = (random(0) % pool.texels.len()) as u32;
        let window = pool.windows[pool.windows.partition_point(|window| window.start <= texel) - 1];
        let symmetry = if self.symmetric { random(1) % 8 } else { 0 };

        let mut corner = window.start as usize;
        let axes = [0, 1].map(|axis| {
            let (side, mut step) = (window.size[axis] as usize, [1, window.size[0] as isize][axis]);
            let size = side.min(*patch);
            // Patches overhang and are pushed back, so that a picture's edges are learned as well as its middle.
            let overhang = size.saturating_sub(2 * network.radius()) / 2;
            let start = (random(2 + axis) % (side - size + 1 + 2 * overhang)).saturating_sub(overhang).min(side - size);
            let mut ends = [(axis, start == 0), (axis + 2, start + size == side)]
                .map(|(bit, at)| at && window.edges >> bit & 1 == 1);
            let is_mirrored = symmetry >> axis & 1 == 1;
            let first = if is_mirrored { start + size - 1 } else { start };
            corner += first * step as usize;
            let mut position = window.position[axis] + first as f32 * window.pitch[axis];
            if is_mirrored {
                (step, position, ends) = (-step, -position, [ends[1], ends[0]]);
            }
            (step, size, ends, position, window.pitch[axis])
        });
        let [x, y] = if symmetry < 4 { axes } else { [axes[1], axes[0]] };
        let edges = Edges { left: x.2[0], right: x.2[1], top: y.2[0], bottom: y.2[1] };
        let key = hash(!self.key.wrapping_add(4 * index as u32));
        Patch { corner, key, steps: [x.0, y.0], size: [x.1, y.1], edges, position: [x.3, y.3], pitch: [x.4, y.4] }
    }

    /// What the sum of squared errors is multiplied by, to give their mean over red, green and blue.
    pub fn scale(&self) -> f32 {
        let area = |index| {
            let Rect { width, height, .. } = self.patch(index).valid(&self.plan.network);
            width * height
        };
        1.0 / (3 * (0..self.plan.batch).map(area).sum::<usize>().max(1)) as f32
    }

    /// Copies a row of a patch, with its noise.
    #[inline(always)]
    pub fn read_row(&self, patch: &Patch, y: usize, row: &mut [Texel]) {
        let Plan { pool, noise, .. } = &*self.plan;
        let start = patch.corner.wrapping_add_signed(y as isize * patch.steps[1]);
        let index = |x: usize| start.wrapping_add_signed(x as isize * patch.steps[0]);
        row.iter_mut().enumerate().for_each(|(x, texel)| *texel = pool.texels[index(x)]);
        for (x, texel) in row.iter_mut().enumerate().filter(|_| *noise > 0.0) {
            let bits = hash(self.key ^ index(x) as u32);
            for (channel, sample) in texel.input[..3].iter_mut().enumerate() {
                let uniform = (bits >> (10 * channel) & 1023) as f32 / 511.5 - 1.0;
                *sample = (f32::from(*sample) + 65_535.0 * 3_f32.sqrt() * noise * uniform + 0.5) as u16;
            }
        }
    }
}

impl Patch {
    /// The part whose outputs are right.
    pub fn valid(&self, network: &Network) -> Rect {
        self.edges.valid(self.size, network.radius())
    }

    /// The position input at a pixel.
    pub fn position(&self, x: usize, y: usize) -> [f32; 4] {
        let (u, v) = (self.position[0] + x as f32 * self.pitch[0], self.position[1] + y as f32 * self.pitch[1]);
        [u, v, u * u, v * v]
    }
}
