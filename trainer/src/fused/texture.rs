//! The texture loss: how far apart the output's and the target's small windows are as sets, wherever each one lies.
//! `texture.wgsl` does the same on the GPU.
//!
//! Windows less their means are projected onto random directions. Each projection of the output is pulled towards the
//! target's of the same rank, which descends a sliced Wasserstein distance.

use std::sync::LazyLock;

use fastrand::Rng;
use ndarray::{Array2, Array3, Axis, s};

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
    SCALES.map(|Scale { side, .. }| {
        let mut bank = Array3::from_shape_simple_fn((side * side, 3, 4 * BANK), || rng.f32() - 0.5);
        bank -= &(bank.sum_axis(Axis(0)) / (side * side) as f32);
        let mut bank = bank.into_shape_with_order((3 * side * side, 4 * BANK)).expect("it is contiguous");
        bank.columns_mut().into_iter().for_each(|mut column| column /= column.dot(&column).sqrt());
        bank
    })
});

/// Red, green and blue for each pixel, row by row.
pub(super) struct Pictures<'a> {
    pub size: [usize; 2],
    pub output: &'a [[f32; 3]],
    pub target: &'a [[f32; 3]],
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
    fn reach(self) -> usize {
        (self.side - 1) * self.spacing
    }

    fn add_gradient(self, pictures: &Pictures, bank: &Array2<f32>, key: u32, gradient: &mut [[f32; 3]]) {
        let (Self { side, spacing, groups, weight }, [width, height]) = (self, pictures.size);
        let corner = |window| {
            let bits = hash(key.wrapping_add(window as u32)) as usize;
            (bits >> 16) % (height - self.reach()) * width + (bits & 0xffff) % (width - self.reach())
        };
        let corners: Vec<_> = (0..WINDOWS).map(corner).collect();
        let cells: Vec<_> = (0..side * side).map(|cell| spacing * (cell / side * width + cell % side)).collect();
        let first = key as usize % (BANK + 1 - groups);
        let directions = bank.slice(s![.., 4 * first..4 * (first + groups)]);
        let [outputs, targets] = [pictures.output, pictures.target].map(|picture| {
            let mut windows = Vec::with_capacity(WINDOWS * cells.len());
            corners.iter().for_each(|corner| windows.extend(cells.iter().map(|cell| picture[corner + cell])));
            let windows = Array2::from_shape_vec((WINDOWS, bank.nrows()), windows.into_flattened());
            directions.t().dot(&windows.expect("each window is a row").t()).into_iter().collect::<Vec<_>>()
        });

        let mut pulls = Array2::zeros((4 * groups, WINDOWS));
        let strength = weight * (width * height) as f32 / pulls.len() as f32;
        let projections = outputs.as_chunks::<WINDOWS>().0.iter().zip(targets.as_chunks::<WINDOWS>().0);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (mut pulls, (outputs, targets)) in pulls.rows_mut().into_iter().zip(projections) {
                    let mut leads = [0_i32; WINDOWS];
                    for (output, target) in outputs.iter().zip(targets) {
                        for (lead, own) in leads.iter_mut().zip(outputs) {
                            *lead += i32::from(target < own) - i32::from(output < own);
                        }
                    }
                    for (pull, lead) in pulls.iter_mut().zip(leads) {
                        *pull = strength * ((lead as f32 - 0.5) / SLACK).clamp(-1.0, 1.0);
                    }
                }
            },
        );

        let windows = pulls.t().dot(&directions.t());
        let windows = windows.as_standard_layout();
        let values = windows.as_slice().expect("it is contiguous").as_chunks::<3>().0;
        for (corner, values) in corners.iter().zip(values.chunks(cells.len())) {
            for (cell, value) in cells.iter().zip(values) {
                (0..3).for_each(|c| gradient[corner + cell][c] += value[c]);
            }
        }
    }
}
