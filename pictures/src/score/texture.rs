//! How alike two pictures' textures are, wherever in them each detail lies.

use fastrand::Rng;
use ndarray::{Array2, Array3, Axis};

use crate::Frame;

/// A window's side, in pixels.
const SIDE: usize = 7;
const WINDOW_PIXELS: usize = SIDE * SIDE;
/// Red, green and blue for each of a window's pixels.
const WINDOW_VALUES: usize = 3 * WINDOW_PIXELS;
const DIRECTIONS: usize = 64;
const MOST_WINDOWS: usize = 16_384;

/// The sliced Wasserstein distance in 255ths between two pictures' 7×7 windows, each less its mean colour: the mean
/// gap between their sorted projections onto fixed random directions. The pictures are of one size.
/// Windows in which `b` has hidden pixels are left out.
pub fn texture_distance(a: &Frame, b: &Frame) -> f64 {
    let mut rng = Rng::with_seed(0);
    let directions = random_directions(&mut rng);
    let mut corners = random_corners(&mut rng, a);
    // Thin lines on a clear sheet fill no window. They are then compared with the colour that spreads from them.
    let is_whole = |corner: &[usize; 2]| window_pixels(b, *corner).all(|index| !b.pixels.is_hidden(index));
    if corners.iter().any(is_whole) {
        corners.retain(is_whole);
    }
    let projections_a = sorted_projections(a, &corners, &directions);
    let projections_b = sorted_projections(b, &corners, &directions);
    let gaps = projections_a.iter().zip(&projections_b).map(|(a, b)| f64::from((a - b).abs()));
    gaps.sum::<f64>() / projections_a.len() as f64
}

/// A unit vector in each row. Its mean in each channel is 0, so it ignores a window's mean colour.
fn random_directions(rng: &mut Rng) -> Array2<f32> {
    let mut directions = Array3::from_shape_simple_fn((DIRECTIONS, WINDOW_PIXELS, 3), || rng.f32() - 0.5);
    let means = directions.sum_axis(Axis(1)) / WINDOW_PIXELS as f32;
    directions -= &means.insert_axis(Axis(1));
    let mut directions = directions.into_shape_with_order((DIRECTIONS, WINDOW_VALUES)).expect("it is contiguous");
    for mut direction in directions.rows_mut() {
        let length = direction.dot(&direction).sqrt();
        direction /= length;
    }
    directions
}

/// The left column and top row of each window that is compared.
fn random_corners(rng: &mut Rng, frame: &Frame) -> Vec<[usize; 2]> {
    let mut corners = Vec::new();
    for _ in 0..frame.area().min(MOST_WINDOWS) {
        let left = rng.usize(..=frame.width.saturating_sub(SIDE));
        let top = rng.usize(..=frame.height.saturating_sub(SIDE));
        corners.push([left, top]);
    }
    corners
}

/// For each direction in turn, every window's projection onto it, in ascending order.
fn sorted_projections(frame: &Frame, corners: &[[usize; 2]], directions: &Array2<f32>) -> Vec<f32> {
    let windows = read_windows(frame, corners);
    let mut projections: Vec<f32> = directions.dot(&windows.t()).into_iter().collect();
    for along_one_direction in projections.chunks_mut(corners.len()) {
        along_one_direction.sort_unstable_by(f32::total_cmp);
    }
    projections
}

/// The indices of a window's pixels. A picture smaller than a window has its edges repeated.
fn window_pixels(frame: &Frame, [left, top]: [usize; 2]) -> impl Iterator<Item = usize> {
    (0..WINDOW_PIXELS).map(move |cell| {
        let x = (left + cell % SIDE).min(frame.width - 1);
        let y = (top + cell / SIDE).min(frame.height - 1);
        y * frame.width + x
    })
}

/// A window in each row.
fn read_windows(frame: &Frame, corners: &[[usize; 2]]) -> Array2<f32> {
    let mut windows = Array2::zeros((corners.len(), WINDOW_VALUES));
    for (mut window, &corner) in windows.rows_mut().into_iter().zip(corners) {
        for (cell, index) in window_pixels(frame, corner).enumerate() {
            let [red, green, blue, _] = frame.pixels.eight(index);
            window[3 * cell] = f32::from(red);
            window[3 * cell + 1] = f32::from(green);
            window[3 * cell + 2] = f32::from(blue);
        }
    }
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripes(shift: usize, dark: u8, light: u8) -> Frame {
        Frame::from_fn(96, 64, |x, _| {
            let grey = if (x + shift) % 6 < 3 { dark } else { light };
            [grey, grey, grey, 255]
        })
    }

    #[test]
    fn moving_or_brightening_costs_little_and_blurring_much() {
        let original = stripes(0, 50, 150);
        let brightened = texture_distance(&original, &stripes(0, 100, 200));
        let moved = texture_distance(&original, &stripes(3, 50, 150));
        let blurred = texture_distance(&original, &stripes(0, 75, 125));
        assert!(brightened < 1e-3);
        assert!(moved < blurred / 10.0);
    }
}
