//! Reading a picture at evenly spaced points, through a separable filter.

use std::f64::consts::PI;

/// Evenly spaced points along one axis of a picture: the centres of `count` cells. Lengths are in its pixels.
#[derive(Clone, Copy)]
pub(super) struct Cells {
    /// Where the first cell begins.
    pub start: f64,
    pub spacing: f64,
    pub count: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Filter {
    /// Sharp, with three lobes. At the border, the pixels inside make up for those outside.
    Lanczos,
    /// Soft, and equally so at every fraction of a pixel. What lies outside the picture counts as 0.
    Gaussian,
}

const LANCZOS_LOBES: f64 = 3.0;
/// The standard deviation, in cells. Less would let the grid show in the edges.
const GAUSSIAN_SIGMA: f64 = 0.8;

impl Filter {
    /// The distance in cells beyond which the weight is 0.
    fn radius(self) -> f64 {
        match self {
            Self::Lanczos => LANCZOS_LOBES,
            Self::Gaussian => 3.5 * GAUSSIAN_SIGMA,
        }
    }

    fn weight(self, distance: f64) -> f64 {
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        match self {
            Self::Lanczos => sinc(distance) * sinc(distance / LANCZOS_LOBES),
            Self::Gaussian => (-0.5 * (distance / GAUSSIAN_SIGMA).powi(2)).exp(),
        }
    }
}

/// The weights of the run of pixels that makes one cell.
struct Taps {
    first: usize,
    weights: Vec<f32>,
}

impl Taps {
    fn new(filter: Filter, cells: Cells, index: usize, length: usize) -> Self {
        // As an index, so that the first pixel's centre is at 0.
        let centre = cells.start + (index as f64 + 0.5) * cells.spacing - 0.5;
        let is_inside = |pixel: i64| (0..length as i64).contains(&pixel);
        let is_one_pixel = cells.spacing == 1.0 && centre.fract() == 0.0 && is_inside(centre as i64);
        if is_one_pixel && matches!(filter, Filter::Lanczos) {
            return Self { first: centre as usize, weights: vec![1.0] };
        }

        // Shrinking widens the filter, which removes the detail that would alias.
        let width = cells.spacing.max(1.0);
        let reach = filter.radius() * width;
        let reached = (centre - reach).ceil() as i64..=(centre + reach).floor() as i64;
        let inside = reached.clone().filter(|&pixel| is_inside(pixel));
        let weight = |pixel: i64| filter.weight((pixel as f64 - centre) / width);
        let total: f64 = match filter {
            Filter::Lanczos => inside.clone().map(weight).sum(),
            Filter::Gaussian => reached.map(weight).sum(),
        };
        let first = inside.clone().next().unwrap_or(0) as usize;
        Self { first, weights: inside.map(|pixel| (weight(pixel) / total) as f32).collect() }
    }
}

/// The value of each cell, row by row. `pixel` gives the picture's premultiplied pixels by their index.
pub(super) fn resample(
    [width, height]: [usize; 2],
    pixel: impl Fn(usize) -> [f32; 4],
    [columns, rows]: [Cells; 2],
    filter: Filter,
) -> Vec<[f32; 4]> {
    let column_taps: Vec<Taps> = (0..columns.count).map(|x| Taps::new(filter, columns, x, width)).collect();
    let mut result = Vec::with_capacity(columns.count * rows.count);
    let mut blended_row = vec![[0.0; 4]; width];
    for y in 0..rows.count {
        let row_taps = Taps::new(filter, rows, y, height);
        blended_row.fill([0.0; 4]);
        for (row, &weight) in (row_taps.first..).zip(&row_taps.weights) {
            for (x, sum) in blended_row.iter_mut().enumerate() {
                add_weighted(sum, pixel(row * width + x), weight);
            }
        }
        for taps in &column_taps {
            let mut sum = [0.0; 4];
            for (&value, &weight) in blended_row[taps.first..].iter().zip(&taps.weights) {
                add_weighted(&mut sum, value, weight);
            }
            result.push(sum);
        }
    }
    result
}

#[inline]
fn add_weighted(sum: &mut [f32; 4], value: [f32; 4], weight: f32) {
    *sum = std::array::from_fn(|channel| sum[channel] + value[channel] * weight);
}

/// A premultiplied pixel with straight alpha.
#[inline]
pub(super) fn unpremultiply([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    if alpha > 0.0 { [red / alpha, green / alpha, blue / alpha, alpha] } else { [0.0; 4] }
}
