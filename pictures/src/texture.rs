//! How alike two pictures' textures are, wherever in them each detail lies.

use fastrand::Rng;
use ndarray::{Array2, Array3, Axis};

use crate::Frame;

const SIDE: usize = 7;
const DIRECTIONS: usize = 64;
const MOST_WINDOWS: usize = 16_384;

/// The sliced Wasserstein distance in 255ths between two pictures' 7×7 windows, each less its mean colour: the mean
/// gap between their sorted projections onto fixed random directions. The pictures are of one size.
pub fn texture_distance(a: &Frame, b: &Frame) -> f64 {
    let mut rng = Rng::with_seed(0);
    let mut directions = Array3::from_shape_simple_fn((DIRECTIONS, SIDE * SIDE, 3), || rng.f32() - 0.5);
    // A direction with no mean ignores a window's.
    directions -= &(directions.sum_axis(Axis(1)) / (SIDE * SIDE) as f32).insert_axis(Axis(1));
    let mut directions = directions.into_shape_with_order((DIRECTIONS, 3 * SIDE * SIDE)).expect("it is contiguous");
    directions.rows_mut().into_iter().for_each(|mut row| row /= row.dot(&row).sqrt());

    let mut corner = || a.size().map(|size| rng.usize(..=size.saturating_sub(SIDE)));
    let corners: Vec<_> = (0..a.area().min(MOST_WINDOWS)).map(|_| corner()).collect();
    let [a, b] = [a, b].map(|frame| {
        let mut windows = Array2::zeros((corners.len(), directions.ncols()));
        for (mut window, [left, top]) in windows.rows_mut().into_iter().zip(&corners) {
            for cell in 0..SIDE * SIDE {
                let (x, y) = ((left + cell % SIDE).min(frame.width - 1), (top + cell / SIDE).min(frame.height - 1));
                let pixel = frame.pixels.eight(y * frame.width + x);
                (0..3).for_each(|c| window[3 * cell + c] = f32::from(pixel[c]));
            }
        }
        let mut projections: Vec<f32> = directions.dot(&windows.t()).into_iter().collect();
        projections.chunks_mut(corners.len()).for_each(|row| row.sort_unstable_by(f32::total_cmp));
        projections
    });
    a.iter().zip(&b).map(|(a, b)| f64::from((a - b).abs())).sum::<f64>() / a.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moving_or_brightening_costs_little_and_blurring_much() {
        let stripes = |shift: usize, low: u8, high: u8| {
            Frame::from_fn(
                96,
                64,
                |x, _| if (x + shift) % 6 < 3 { [low, low, low, 255] } else { [high, high, high, 255] },
            )
        };
        let distance = |other| texture_distance(&stripes(0, 50, 150), &other);
        assert!(distance(stripes(0, 100, 200)) < 1e-3);
        assert!(distance(stripes(3, 50, 150)) < distance(stripes(0, 75, 125)) / 10.0);
    }
}
