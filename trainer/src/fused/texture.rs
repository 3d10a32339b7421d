//! The texture loss: how far apart the output's and the target's small windows are as sets, wherever each one lies.
//! `texture.wgsl` does the same on the GPU.
//!
//! Windows less their means are projected onto random directions. Each projection of the output is pulled towards the
//! target's of the same rank, which descends a sliced Wasserstein distance. A window with a hidden pixel projects to 0
//! in both pictures, which moves both ranks of every other window alike, and nothing pulls it.

use std::sync::LazyLock;

use fastrand::Rng;
use ndarray::{Array2, Array3, ArrayView2, Axis, s};
use scumble_cpu::vectorise;

use crate::patches::hash;

/// Windows of `side` pixels squared, which lie `spacing` apart.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub side: usize,
    pub spacing: usize,
    /// How many directions a patch is projected onto, in fours.
    pub groups: usize,
    pub weight: f32,
}

pub(super) const SCALES: [Scale; 3] = [
    Scale { side: 2, spacing: 1, groups: 2, weight: 1.0 },
    Scale { side: 7, spacing: 1, groups: 4, weight: 1.5 },
    Scale { side: 4, spacing: 4, groups: 2, weight: 0.3 },
];
/// Windows drawn from a patch at each scale.
pub(super) const WINDOWS: usize = 256;
/// The directions to choose from, in fours.
pub(super) const BANK: usize = 64;
/// A projection whose rank is out by fewer places than this is pulled more gently, since that may be chance.
pub(super) const SLACK: f32 = 8.0;

/// For each scale, columns of unit length with a row for each pixel and channel. Each sums to zero in each channel, so
/// it ignores a window's mean.
pub(super) static DIRECTIONS: LazyLock<[Array2<f32>; 3]> = LazyLock::new(|| {
    let mut rng = Rng::with_seed(1);
    SCALES.map(|scale| random_directions(scale.side * scale.side, &mut rng))
});

fn random_directions(pixels: usize, rng: &mut Rng) -> Array2<f32> {
    let mut bank = Array3::from_shape_simple_fn((pixels, 3, 4 * BANK), || rng.f32() - 0.5);
    let means = bank.sum_axis(Axis(0)) / pixels as f32;
    bank -= &means;
    let mut bank = bank.into_shape_with_order((3 * pixels, 4 * BANK)).expect("it is contiguous");
    for mut direction in bank.columns_mut() {
        direction /= direction.dot(&direction).sqrt();
    }
    bank
}

/// Red, green and blue for each pixel, row by row.
pub(super) struct Pictures<'a> {
    pub size: [usize; 2],
    pub output: &'a [[f32; 3]],
    pub target: &'a [[f32; 3]],
    pub visible: &'a [bool],
}

/// The loss's gradient by the output, as a sum over pixels. `key` decides the windows and directions.
pub(super) fn gradient(pictures: &Pictures, key: u32) -> Vec<[f32; 3]> {
    let mut gradient = vec![[0.0; 3]; pictures.output.len()];
    for (index, (scale, bank)) in SCALES.iter().zip(&*DIRECTIONS).enumerate() {
        if pictures.size.iter().all(|&side| side > scale.reach()) {
            scale.add_gradient(pictures, bank, hash(key.wrapping_add(index as u32)), &mut gradient);
        }
    }
    gradient
}

impl Scale {
    /// Pixels from a window's first column to its last.
    fn reach(self) -> usize {
        (self.side - 1) * self.spacing
    }

    fn add_gradient(self, pictures: &Pictures, bank: &Array2<f32>, key: u32, gradient: &mut [[f32; 3]]) {
        let windows = Windows::draw(self, pictures, key);
        let first_group = key as usize % (BANK + 1 - self.groups);
        let directions = bank.slice(s![.., 4 * first_group..4 * (first_group + self.groups)]);
        let outputs = windows.project(pictures.output, directions);
        let targets = windows.project(pictures.target, directions);

        let [width, height] = pictures.size;
        let strength = self.weight * (width * height) as f32 / outputs.len() as f32;
        let pulls = vectorise(
            pulp::Arch::new(),
            #[inline(always)]
            || pulls(outputs.as_chunks().0, targets.as_chunks().0, strength),
        );
        windows.scatter(pulls.t().dot(&directions.t()).view(), gradient);
    }
}

/// The gradient of each of the output's projections, with a row for each direction and a column for each window.
#[inline(always)]
fn pulls(outputs: &[[f32; WINDOWS]], targets: &[[f32; WINDOWS]], strength: f32) -> Array2<f32> {
    let mut pulls = Array2::zeros((outputs.len(), WINDOWS));
    for (mut row, (outputs, targets)) in pulls.rows_mut().into_iter().zip(outputs.iter().zip(targets)) {
        for (pull, lead) in row.iter_mut().zip(rank_leads(outputs, targets)) {
            *pull = strength * ((lead as f32 - 0.5) / SLACK).clamp(-1.0, 1.0);
        }
    }
    pulls
}

/// For each output, its rank among the targets less its rank among the outputs. Counting vectorises; sorting doesn't.
#[inline(always)]
fn rank_leads(outputs: &[f32; WINDOWS], targets: &[f32; WINDOWS]) -> [i32; WINDOWS] {
    let mut leads = [0; WINDOWS];
    for (output, target) in outputs.iter().zip(targets) {
        for (lead, own) in leads.iter_mut().zip(outputs) {
            *lead += i32::from(target < own) - i32::from(output < own);
        }
    }
    leads
}

/// Where one scale's windows lie in a picture.
struct Windows {
    /// The index of each window's top left pixel, or `None` if the window has a hidden pixel.
    corners: Vec<Option<usize>>,
    /// The distance in indices from there to each of its pixels.
    offsets: Vec<usize>,
}

impl Windows {
    fn draw(scale: Scale, pictures: &Pictures, key: u32) -> Self {
        let [width, height] = pictures.size;
        let mut offsets = Vec::with_capacity(scale.side * scale.side);
        for row in 0..scale.side {
            for column in 0..scale.side {
                offsets.push(scale.spacing * (row * width + column));
            }
        }
        let is_all_visible = !pictures.visible.contains(&false);
        let mut corners = Vec::with_capacity(WINDOWS);
        for window in 0..WINDOWS {
            let bits = hash(key.wrapping_add(window as u32)) as usize;
            let x = (bits & 0xffff) % (width - scale.reach());
            let y = (bits >> 16) % (height - scale.reach());
            let corner = y * width + x;
            let is_visible = is_all_visible || offsets.iter().all(|offset| pictures.visible[corner + offset]);
            corners.push(is_visible.then_some(corner));
        }
        Self { corners, offsets }
    }

    /// Every window's projection onto the first direction, then onto the second, and so on.
    fn project(&self, picture: &[[f32; 3]], directions: ArrayView2<f32>) -> Vec<f32> {
        let mut pixels = Vec::with_capacity(WINDOWS * self.offsets.len());
        for corner in &self.corners {
            match corner {
                Some(corner) => pixels.extend(self.offsets.iter().map(|offset| picture[corner + offset])),
                None => pixels.resize(pixels.len() + self.offsets.len(), [0.0; 3]),
            }
        }
        let shape = (WINDOWS, directions.nrows());
        let windows = Array2::from_shape_vec(shape, pixels.into_flattened()).expect("each window is a row");
        directions.t().dot(&windows.t()).into_iter().collect()
    }

    /// Adds each row of `windows` to the pixels that its window covers.
    fn scatter(&self, windows: ArrayView2<f32>, picture: &mut [[f32; 3]]) {
        let windows = windows.as_standard_layout();
        let (pixels, _) = windows.as_slice().expect("it is contiguous").as_chunks::<3>();
        for (corner, window) in self.corners.iter().zip(pixels.chunks(self.offsets.len())) {
            let Some(corner) = corner else { continue };
            for (offset, pixel) in self.offsets.iter().zip(window) {
                for (sum, value) in picture[corner + offset].iter_mut().zip(pixel) {
                    *sum += value;
                }
            }
        }
    }
}
