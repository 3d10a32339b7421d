//! The texture loss: how far apart the output's and the target's small windows are as sets, wherever each one lies.
//!
//! Windows less their means are projected onto random directions, and each projection of the output is pulled towards
//! the target's of the same rank. That descends a sliced Wasserstein distance.

use fastrand::Rng;
use ndarray::{Array2, Axis};

use crate::knob;

/// A square of `side` cells, each the mean of `cell` pixels squared.
#[derive(Clone, Copy)]
struct Scale {
    side: usize,
    cell: usize,
    directions: usize,
    weight: f32,
}

const WINDOWS: usize = 256;

/// Red, green and blue for each pixel, row by row.
pub(super) struct Pictures<'a> {
    pub size: [usize; 2],
    pub output: &'a [f32],
    pub target: &'a [f32],
}

pub(super) fn add_gradient(pictures: &Pictures, key: u32, gradient: &mut [f32]) {
    let mut rng = Rng::with_seed(key.into());
    let scales = [
        Scale { side: 2, cell: 1, directions: 8, weight: knob("K_T2", 1.0) as f32 },
        Scale { side: 7, cell: 1, directions: 16, weight: knob("K_T7", 1.0) as f32 },
        Scale { side: 4, cell: 3, directions: 8, weight: knob("K_T12", 1.0) as f32 },
    ];
    for scale in scales.into_iter().filter(|scale| scale.weight > 0.0 && pictures.size.iter().all(|&side| side >= scale.side * scale.cell)) {
        scale.add_gradient(pictures, &mut rng, gradient);
    }
}

impl Scale {
    /// Rows of unit length, each summing to zero in each channel.
    fn directions(self, rng: &mut Rng) -> Array2<f32> {
        let cells = self.side * self.side;
        let mut directions = ndarray::Array3::from_shape_simple_fn((self.directions, cells, 3), || rng.f32() - 0.5);
        directions -= &(directions.sum_axis(Axis(1)) / cells as f32).insert_axis(Axis(1));
        let mut directions = directions.into_shape_with_order((self.directions, 3 * cells)).expect("it is contiguous");
        directions.rows_mut().into_iter().for_each(|mut row| row /= row.dot(&row).sqrt());
        directions
    }

    fn add_gradient(self, &Pictures { size: [width, height], output, target }: &Pictures, rng: &mut Rng, gradient: &mut [f32]) {
        let Self { side, cell, .. } = self;
        // The pictures are pooled on a grid at a random offset.
        let origin = [width, height].map(|size| rng.usize(..cell.min(size + 1 - side * cell)));
        let [across, down] = [(width - origin[0]) / cell, (height - origin[1]) / cell];
        let pairs = || (0..down * cell).flat_map(move |y| (0..across * cell).map(move |x| (3 * ((origin[1] + y) * width + origin[0] + x), 3 * (y / cell * across + x / cell))));
        let corners: Vec<_> = (0..WINDOWS).map(|_| 3 * (rng.usize(..=down - side) * across + rng.usize(..=across - side))).collect();
        let rows = || corners.iter().flat_map(|corner| (0..side).map(move |y| corner + 3 * y * across..corner + 3 * (y * across + side)));
        let directions = self.directions(rng);
        let [mut pulls, goals] = [output, target].map(|picture| {
            let mut pooled = vec![0.0; 3 * across * down];
            if cell == 1 { pooled.copy_from_slice(picture) } else { pairs().for_each(|(from, to)| (0..3).for_each(|c| pooled[to + c] += picture[from + c])); }
            let mut windows = Vec::with_capacity(WINDOWS * directions.ncols());
            rows().for_each(|row| windows.extend_from_slice(&pooled[row]));
            let windows = Array2::from_shape_vec((WINDOWS, directions.ncols()), windows).expect("each window is a row");
            directions.dot(&windows.t()).as_standard_layout().into_owned()
        });
        let mode = knob("K_TMODE", 0.0) as i32;
        let scale = self.weight * (width * height) as f32 / (WINDOWS * self.directions * cell) as f32;
        for (mut pull, goal) in pulls.rows_mut().into_iter().zip(goals.rows()) {
            let mut goal = goal.to_vec();
            goal.sort_unstable_by(f32::total_cmp);
            let mut order: Vec<_> = pull.iter().copied().zip(0..).collect();
            order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            for (rank, &(value, index)) in order.iter().enumerate() {
                let index: usize = index;
                pull[index] = scale * match mode {
                    0 => (rank as f32 + 0.5 - goal.partition_point(|&goal| goal < value) as f32) / WINDOWS as f32 * 10.0,
                    1 => (value - goal[rank]).signum(),
                    _ => (value - goal[rank]) * 100.0 / cell as f32,
                };
            }
        }
        let (windows, mut pooled) = (pulls.t().dot(&directions).as_standard_layout().into_owned(), vec![0.0; 3 * across * down]);
        for (row, values) in rows().zip(windows.as_slice().expect("it is contiguous").chunks(3 * side)) {
            pooled[row].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
        if cell == 1 { gradient.iter_mut().zip(pooled).for_each(|(a, b)| *a += b) } else { pairs().for_each(|(to, from)| (0..3).for_each(|c| gradient[to + c] += pooled[from + c])); }
    }
}
