//! One step of Newton's method towards the alignment at which the edges agree best.

use super::{Alignment, edges::Edges, level::Level};

/// The unknowns, in cells: the motion across at the centre and how much more it is at the right border, then the same
/// down.
type Motion = [f64; 4];

/// The furthest that one step goes, in cells. The slopes of the edges say nothing of what lies beyond.
const LONGEST_STEP: f64 = 1.0;
/// The shares of the mean curvature that are added in turn until the agreement has a peak to step to.
const DAMPINGS: [f64; 4] = [0.002, 0.05, 0.5, 5.0];

/// A better alignment, given the after's edges at this one. It is the same if there is no peak nearby.
pub(super) fn step(level: &Level, alignment: Alignment, after: &Edges) -> Alignment {
    let quadratic = Quadratic::new(&level.before_edges, after);
    let Some(motion) = DAMPINGS.into_iter().find_map(|damping| quadratic.peak(damping)) else {
        return alignment;
    };
    let length = (motion[0].abs() + motion[1].abs()).max(motion[2].abs() + motion[3].abs());
    let motion = motion.map(|part| part * LONGEST_STEP / length.max(LONGEST_STEP));

    let mut better = alignment;
    for axis in 0..2 {
        let at_centre = motion[2 * axis];
        let spread = motion[2 * axis + 1];
        let half_side = after.size[axis] as f64 / 2.0;
        better.shift[axis] += (at_centre - spread) * level.spacing * alignment.scale[axis];
        better.scale[axis] *= 1.0 + spread / half_side;
    }
    better
}

/// The agreement near an alignment, as a function of the motion.
#[derive(Default)]
struct Quadratic {
    slope: Motion,
    /// The negated second derivatives.
    curvature: [Motion; 4],
}

impl Quadratic {
    fn new(before: &Edges, after: &Edges) -> Self {
        let [width, height] = before.size;
        let from_centre = |cell: usize, length: usize| (2 * cell + 1) as f64 / length as f64 - 1.0;
        let mut quadratic = Self::default();
        for y in 0..height - 1 {
            for x in 0..width - 1 {
                let square = [0, 1, width, width + 1].map(|offset| y * width + x + offset);
                // Both must fade alike, or the border of one would pull the other towards its middle.
                let of_before = square.map(|index| before.vectors[index].map(|part| part * after.weights[index]));
                let of_after = square.map(|index| after.vectors[index].map(|part| part * before.weights[index]));
                quadratic.add_square(of_before, of_after, [from_centre(x, width), from_centre(y, height)]);
            }
        }
        quadratic
    }

    /// Adds a square of four cells at a position in -1..1.
    ///
    /// Every term is a product of the before and the after, so marks that only one of them has average out.
    #[inline]
    fn add_square(&mut self, before: [[f32; 2]; 4], after: [[f32; 2]; 4], position: [f64; 2]) {
        let mut slope = [0.0_f32; 2];
        let mut curvature = [[0.0_f32; 2]; 2];
        for part in 0..2 {
            let before = Plane::through(before.map(|vector| vector[part]));
            let after = Plane::through(after.map(|vector| vector[part]));
            for axis in 0..2 {
                slope[axis] += (before.value * after.slope[axis] - after.value * before.slope[axis]) / 2.0;
                curvature[axis][axis] += before.slope[axis] * after.slope[axis];
            }
            curvature[0][1] += (before.slope[0] * after.slope[1] + before.slope[1] * after.slope[0]) / 2.0;
        }
        curvature[1][0] = curvature[0][1];

        // How far each unknown moves this square along that unknown's axis.
        let effect = [1.0, position[0], 1.0, position[1]];
        for row in 0..4 {
            self.slope[row] += f64::from(slope[row / 2]) * effect[row];
            for column in 0..4 {
                self.curvature[row][column] += f64::from(curvature[row / 2][column / 2]) * effect[row] * effect[column];
            }
        }
    }

    /// The motion to the highest point, by Gauss-Jordan elimination, if there is such a point.
    fn peak(&self, damping: f64) -> Option<Motion> {
        let mut matrix = self.curvature;
        let mut motion = self.slope;
        let mean_curvature = (0..4).map(|index| matrix[index][index].abs()).sum::<f64>() / 4.0;
        for (index, row) in matrix.iter_mut().enumerate() {
            row[index] += damping * mean_curvature;
        }
        for pivot in 0..4 {
            let pivot_row = matrix[pivot];
            if pivot_row[pivot] <= 0.0 {
                return None;
            }
            for row in (0..4).filter(|&row| row != pivot) {
                let factor = matrix[row][pivot] / pivot_row[pivot];
                matrix[row] = std::array::from_fn(|column| matrix[row][column] - factor * pivot_row[column]);
                motion[row] -= factor * motion[pivot];
            }
        }
        Some(std::array::from_fn(|index| motion[index] / matrix[index][index]))
    }
}

/// The value and the slopes at the centre of a square of four cells.
struct Plane {
    value: f32,
    slope: [f32; 2],
}

impl Plane {
    #[inline]
    fn through([top_left, top_right, bottom_left, bottom_right]: [f32; 4]) -> Self {
        let across = (top_right - top_left + bottom_right - bottom_left) / 2.0;
        let down = (bottom_left - top_left + bottom_right - top_right) / 2.0;
        Self { value: (top_left + top_right + bottom_left + bottom_right) / 4.0, slope: [across, down] }
    }
}
