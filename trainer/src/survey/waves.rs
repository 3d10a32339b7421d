//! Finding the waves of a pattern that is fixed to the screen, and fitting their frequencies to the pairs.

use std::f64::consts::TAU;

use rayon::prelude::*;
use rustfft::num_complex::{Complex32, Complex64};
use scumble_model::plan::Wave;

use super::{
    FoundWave,
    crops::Crop,
    spectrum::{self, Line},
};

/// How much of what is unexplained the strongest wave must account for, and each of the others.
const FIRST_SHARE: f64 = 0.02;
const LATER_SHARE: f64 = 0.001;
/// A network makes sums and multiples of its waves by itself. For 1, 2, 3 and more waves, a line that is a sum of so many
/// terms is taken for that. With more terms, a new wave would too often lie on such a sum by chance.
const MOST_TERMS: [usize; 4] = [16, 10, 7, 4];
const NEWTON_STEPS: usize = 4;
/// A pattern that repeats within so many whole pixels gets that period exactly,
const LONGEST_WHOLE_PERIOD: usize = 16;
/// if that moves it by no more than this share of a turn, over the period, across all the crops.
const ROUNDING_TURNS: f64 = 0.1;

/// An even number of waves, the strongest first.
pub(super) fn find(crops: &[Crop]) -> Vec<FoundWave> {
    let all = Vec::from_iter(crops);
    let alike = |crop: &Crop| {
        Vec::from_iter(crops.iter().filter(|it| it.origin == crop.origin && it.input.size() == crop.input.size()))
    };
    let Some(searched) = crops.iter().map(alike).max_by_key(|group| group.len() * group[0].input.area()) else {
        return Vec::new();
    };
    let energy: f64 = crops.iter().flat_map(|crop| &crop.residual).flatten().map(|&it| f64::from(it * it)).sum();
    let pixels = crops.iter().flat_map(|crop| &crop.is_visible).filter(|&&is_visible| is_visible).count();
    let measured = |wave: Wave| {
        // A wave's power is shared with its mirror image.
        let images = if is_own_mirror_image(wave.turns()) { 1.0 } else { 2.0 };
        FoundWave { wave, share: images * Sums::of(&all, wave.turns()).power() / pixels as f64 / energy }
    };
    let fitted = |line: Line| {
        // The fit starts where the line was found, and is then near enough for the whole screen.
        let turns = fit(&all, fit(&searched, line.turns, line), line);
        measured(Wave::from_turns(rounded(turns, &all)))
    };

    let mut waves: Vec<FoundWave> = Vec::new();
    let mut overtones = Vec::new();
    for line in spectrum::lines(&searched) {
        if let Some(sum) = sum_at(line, &waves) {
            overtones.push(sum);
            continue;
        }
        let found = fitted(line);
        if waves.len() == Wave::MOST || found.share < if waves.is_empty() { FIRST_SHARE } else { LATER_SHARE } {
            break;
        }
        waves.push(found);
    }
    if !waves.len().is_multiple_of(2) {
        // Waves come in pairs, and an overtone saves the network from making it.
        let twice = Wave(waves[0].wave.0.map(|phase| phase.wrapping_mul(2)));
        let opposite = |wave: Wave| Wave(wave.0.map(u32::wrapping_neg));
        let is_new = |&sum: &Wave| waves.iter().all(|found| ![sum, opposite(sum)].contains(&found.wave));
        // Twice a wave of two pixels is no wave at all, and then another such wave does no harm.
        let shortest = [[0.5, 0.0], [0.0, 0.5], [0.5, 0.5]].map(Wave::from_turns);
        let mut spares = overtones.into_iter().chain([twice]).chain(shortest).filter(|&wave| wave != Wave::default());
        waves.push(measured(spares.find(is_new).unwrap_or(twice)));
    }
    waves
}

/// Whether a line lies at this frequency or at its opposite, as far as its bins can tell.
fn is_at(line: Line, turns: [f64; 2]) -> bool {
    [1.0, -1.0].into_iter().any(|sign| {
        (0..2).all(|axis| {
            let gap = line.turns[axis] - sign * turns[axis];
            (gap - gap.round()).abs() <= 0.8 * line.resolution[axis]
        })
    })
}

/// Whether it repeats within two pixels across and down.
fn is_own_mirror_image(turns: [f64; 2]) -> bool {
    turns.iter().all(|turns| (2.0 * turns - (2.0 * turns).round()).abs() < 1e-9)
}

/// The sum or difference of a few of these waves that lies at a line, if any does.
fn sum_at(line: Line, waves: &[FoundWave]) -> Option<Wave> {
    let most_terms = MOST_TERMS[waves.len().clamp(1, MOST_TERMS.len()) - 1];
    // Each sum, with how many terms it has.
    let mut sums = vec![([0_u32; 2], 0)];
    for found in waves {
        let mut extended = Vec::new();
        for (sum, terms) in sums {
            let spare = (most_terms - terms) as i32;
            for times in -spare..=spare {
                let plus = |axis: usize| sum[axis].wrapping_add(found.wave.0[axis].wrapping_mul(times as u32));
                extended.push(([plus(0), plus(1)], terms + times.unsigned_abs() as usize));
            }
        }
        sums = extended;
    }
    let at_line = sums.into_iter().filter(|&(sum, _)| is_at(line, Wave(sum).turns()));
    at_line.min_by_key(|&(_, terms)| terms).map(|(sum, _)| Wave(sum))
}

/// The frequency near `turns` at which one wave explains the most, by Newton's method.
fn fit(crops: &[&Crop], mut turns: [f64; 2], line: Line) -> [f64; 2] {
    // Such a wave has no phase that could drift.
    if is_own_mirror_image(line.turns) {
        return line.turns;
    }
    for _ in 0..NEWTON_STEPS {
        let Some(step) = Sums::of(crops, turns).newton_step() else { break };
        for axis in 0..2 {
            turns[axis] += step[axis].clamp(-line.resolution[axis], line.resolution[axis]);
        }
    }
    turns
}

/// Scanlines and ordered dither repeat in whole pixels, and would drift on a large screen if they were only nearly right.
fn rounded(turns: [f64; 2], crops: &[&Crop]) -> [f64; 2] {
    [0, 1].map(|axis| {
        let extent = crops.iter().map(|crop| crop.origin[axis] + crop.input.size()[axis]).max().unwrap_or(1);
        let with_period = |period: usize| {
            let whole = (turns[axis] * period as f64).round() / period as f64;
            ((whole - turns[axis]).abs() * ((extent * period) as f64) < ROUNDING_TURNS).then_some(whole)
        };
        (1..=LONGEST_WHOLE_PERIOD).find_map(with_period).unwrap_or(turns[axis])
    })
}

/// For each channel, the sum of the residual times a wave, and its first and second moments in x and y.
#[derive(Clone, Copy, Default)]
struct Sums {
    channels: [Moments; 3],
}

/// In the order 1, x, y, x², xy and y².
type Moments = [Complex64; 6];

impl Sums {
    fn of(crops: &[&Crop], turns: [f64; 2]) -> Self {
        // They are added up in order, so that the result doesn't depend on the number of threads.
        let parts: Vec<[Moments; 3]> = crops.par_iter().map(|crop| crop_moments(crop, turns)).collect();
        let mut sums = Self::default();
        for part in parts {
            sums.channels.as_flattened_mut().iter_mut().zip(part.as_flattened()).for_each(|(sum, term)| *sum += term);
        }
        sums
    }

    fn power(&self) -> f64 {
        self.channels.iter().map(|moments| moments[0].norm_sqr()).sum()
    }

    /// The change of frequency that leads to the most power, unless this is not near a top.
    fn newton_step(&self) -> Option<[f64; 2]> {
        let mut slope = [0.0; 2];
        // The curvature's entries for xx, xy and yy, negated.
        let mut bend = [0.0; 3];
        for [sum, x, y, xx, xy, yy] in self.channels {
            slope[0] += (sum.conj() * x).im;
            slope[1] += (sum.conj() * y).im;
            for (bend, (second, a, b)) in bend.iter_mut().zip([(xx, x, x), (xy, x, y), (yy, y, y)]) {
                *bend += TAU * (sum.conj() * second - a.conj() * b).re;
            }
        }
        // These terms make it the curvature of the power's logarithm. The power itself bends so little half a bin from
        // its top that a step from there would go past it.
        let [x, y] = slope;
        for (bend, product) in bend.iter_mut().zip([x * x, x * y, y * y]) {
            *bend += 2.0 * TAU * product / self.power();
        }
        let [xx, xy, yy] = bend;
        let determinant = xx * yy - xy * xy;
        let step = [yy * slope[0] - xy * slope[1], xx * slope[1] - xy * slope[0]].map(|part| part / determinant);
        (xx > 0.0 && determinant > 0.0).then_some(step)
    }
}

fn crop_moments(crop: &Crop, turns: [f64; 2]) -> [Moments; 3] {
    let [left, top] = crop.origin;
    let phasor = |axis: usize, at: usize| Complex64::cis(-TAU * turns[axis] * at as f64);
    let across = Vec::from_iter((left..left + crop.input.width).map(|x| phasor(0, x)));
    let across = Vec::from_iter(across.iter().map(|it| Complex32::new(it.re as f32, it.im as f32)));
    crop.residual.each_ref().map(|plane| {
        let mut moments = Moments::default();
        for (y, row) in (top..).zip(plane.chunks(crop.input.width)) {
            let mut in_row = [Complex32::ZERO; 3];
            for ((x, &value), phasor) in (left..).zip(row).zip(&across) {
                let term = phasor * value;
                in_row[0] += term;
                in_row[1] += term * x as f32;
                in_row[2] += term * (x as f32 * x as f32);
            }
            let [sum, by_x, by_xx] = in_row.map(|it| phasor(1, y) * Complex64::new(it.re.into(), it.im.into()));
            let y = y as f64;
            for (moment, term) in moments.iter_mut().zip([sum, by_x, sum * y, by_xx, by_x * y, sum * y * y]) {
                *moment += term;
            }
        }
        moments
    })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use scumble_pictures::Frame;

    use super::*;

    const SIDE: usize = 96;

    /// A noisy part of the screen that shows a wave.
    fn crop(origin: [usize; 2], turns: [f64; 2], rng: &mut Rng) -> Crop {
        let wave = |index: usize| {
            let [x, y] = [origin[0] + index % SIDE, origin[1] + index / SIDE];
            (TAU * (turns[0] * x as f64 + turns[1] * y as f64)).cos() as f32
        };
        Crop {
            input: Frame::from_fn(SIDE, SIDE, |_, _| [128; 4]),
            origin,
            uv: [0.0; 2],
            uv_step: [0.0; 2],
            is_visible: vec![true; SIDE * SIDE],
            residual: [(); 3].map(|_| (0..SIDE * SIDE).map(|index| wave(index) + rng.f32() - 0.5).collect()),
        }
    }

    #[test]
    fn a_wave_is_fitted_across_the_screen_wherever_it_lies_between_bins() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..40 {
            let turns = [0.8 * rng.f64() - 0.4, 0.1 + 0.3 * rng.f64()];
            let crops = [[900, 40], [0, 0], [300, 700]].map(|origin| crop(origin, turns, &mut rng));
            let found = find(&crops).first().map(|found| found.wave.turns());
            let is_close = |found: [f64; 2]| (0..2).all(|axis| (found[axis] - turns[axis]).abs() < 2e-5);
            assert!(found.is_some_and(is_close), "{found:?} for {turns:?}");
        }
    }
}
