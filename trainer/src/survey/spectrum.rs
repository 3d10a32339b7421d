//! The lines in the spectrum of what is left unexplained.

use rayon::prelude::*;
use rustfft::{FftPlanner, num_complex::Complex32};

use super::crops::Crop;

/// How many times the power round it a line has, at the least. The highest peak of noise has about 20 times.
const LEAST_PROMINENCE: f32 = 50.0;
/// How many times as prominent it is as the inputs' own power there. Otherwise it is a pattern that they show.
const LEAST_EXCESS: f32 = 10.0;
/// In bins: how far from a peak the power round it is measured. Nearer to zero than this lies no wave, but shading.
const RING: isize = 8;
const MOST_LINES: usize = 64;

/// A peak of the spectrum.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    /// For each pixel across and down, from -0.5 to 0.5.
    pub turns: [f64; 2],
    /// The distance between bins, in the same units.
    pub resolution: [f64; 2],
}

/// Power by frequency, row by row.
struct Spectrum {
    size: [usize; 2],
    power: Vec<f32>,
}

/// The lines of some crops that all show the same part of the screen, the strongest first.
pub(super) fn lines(crops: &[&Crop]) -> Vec<Line> {
    let size = crops[0].input.size();
    if size[0].min(size[1]) < RING as usize {
        return Vec::new();
    }
    // A wave has the same phase in every picture, so it stands out of their sum.
    let mut sums = [(); 4].map(|_| vec![0.0; size[0] * size[1]]);
    for crop in crops {
        for (sum, plane) in sums.iter_mut().zip(crop.residual.iter().chain([&crop.grey()])) {
            sum.iter_mut().zip(plane).for_each(|(sum, value)| *sum += value);
        }
    }
    let mut spectra: Vec<Spectrum> = sums.par_iter().map(|plane| Spectrum::of(plane, size)).collect();
    let input = spectra.pop().expect("the grey input is the fourth");
    let residual = spectra.into_iter().reduce(Spectrum::plus).expect("there are three channels");

    let [width, height] = residual.size.map(|side| side as isize);
    let mut peaks = Vec::new();
    // The other half is the same, turned round.
    for bin in (0..=height / 2).flat_map(|y| (-width / 2..width / 2).map(move |x| [x, y])) {
        if bin[0].abs().max(bin[1]) > RING && residual.is_peak(bin) {
            let prominence = residual.prominence(bin);
            if prominence > LEAST_PROMINENCE && prominence > LEAST_EXCESS * input.prominence(bin) {
                peaks.push(bin);
            }
        }
    }
    peaks.sort_by(|&a, &b| residual.at(b).total_cmp(&residual.at(a)));
    let resolution = residual.size.map(|side| 1.0 / side as f64);
    let line = |[x, y]: [isize; 2]| Line { turns: [x as f64 * resolution[0], y as f64 * resolution[1]], resolution };
    peaks.into_iter().take(MOST_LINES).map(line).collect()
}

impl Spectrum {
    /// Through a Hann window, and padded to twice the size so that no line falls far between bins.
    fn of(plane: &[f32], [width, height]: [usize; 2]) -> Self {
        let size = [2 * width, 2 * height];
        let window = |length: usize| {
            Vec::from_iter(
                (0..length).map(|at| (std::f32::consts::PI * (at as f32 + 0.5) / length as f32).sin().powi(2)),
            )
        };
        let across = window(width);
        let down = window(height);
        let mean = plane.iter().sum::<f32>() / plane.len() as f32;
        let mut rows = vec![Complex32::ZERO; size[0] * height];
        for (index, value) in plane.iter().enumerate() {
            let [x, y] = [index % width, index / width];
            rows[y * size[0] + x].re = (value - mean) * across[x] * down[y];
        }
        let mut planner = FftPlanner::new();
        planner.plan_fft_forward(size[0]).process(&mut rows);
        let mut columns = vec![Complex32::ZERO; size[0] * size[1]];
        for (index, &value) in rows.iter().enumerate() {
            columns[index % size[0] * size[1] + index / size[0]] = value;
        }
        planner.plan_fft_forward(size[1]).process(&mut columns);
        let power = (0..columns.len()).map(|index| columns[index % size[0] * size[1] + index / size[0]].norm_sqr());
        Self { size, power: power.collect() }
    }

    fn plus(mut self, other: Self) -> Self {
        self.power.iter_mut().zip(other.power).for_each(|(sum, power)| *sum += power);
        self
    }

    fn at(&self, [x, y]: [isize; 2]) -> f32 {
        let [width, height] = self.size;
        self.power[y.rem_euclid(height as isize) as usize * width + x.rem_euclid(width as isize) as usize]
    }

    fn is_peak(&self, [x, y]: [isize; 2]) -> bool {
        let own = self.at([x, y]);
        own > 0.0 && (-2..=2).all(|dy| (-2..=2).all(|dx| self.at([x + dx, y + dy]) <= own))
    }

    /// A bin's power over the median of a square ring round it.
    fn prominence(&self, [x, y]: [isize; 2]) -> f32 {
        let sides =
            (-RING..RING).step_by(2).flat_map(|along| [[along, -RING], [RING, along], [-along, RING], [-RING, -along]]);
        let mut ring = Vec::from_iter(sides.map(|[dx, dy]| self.at([x + dx, y + dy])));
        let middle = ring.len() / 2;
        let (_, median, _) = ring.select_nth_unstable_by(middle, f32::total_cmp);
        self.at([x, y]) / median.max(f32::MIN_POSITIVE)
    }
}
