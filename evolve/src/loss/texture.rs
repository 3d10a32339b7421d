//! A picture's statistics, from stars of single pixels.
//!
//! A star is a pixel and the eight round it at each of several distances. A block holds one point of 256 stars, so
//! filters are sums of blocks, and a graph is sampled just as the picture is, with no picture drawn in between.

use fastrand::Rng;
use scumble_model::Frame;

use super::{Group, centre};
use crate::machine::{LANES, Lanes, within};

/// Groups of stars that a graph is scored on, and that the target is measured on.
const GROUPS: usize = 12;
const MEASURED: usize = 48;
const MOST_RINGS: usize = 6;
/// Half of a ring. The other half lies opposite.
const WAYS: [[isize; 2]; 4] = [[1, 0], [1, 1], [0, 1], [-1, 1]];
/// Shares of the pixels, at whose brightness the histogram is compared.
const LEVELS: [f32; 11] = [0.01, 0.04, 0.12, 0.23, 0.36, 0.5, 0.64, 0.77, 0.88, 0.96, 0.99];
/// The statistics of one ring.
const RING: usize = 33;

pub(super) struct Statistics {
    pub finest: f32,
    rings: usize,
    /// Brightnesses, and the width over which a pixel passes each.
    levels: [f32; LEVELS.len()],
    softness: f32,
    wanted: Lanes,
    weights: Lanes,
}

#[inline(always)]
fn brightness(red: f32, green: f32, blue: f32) -> f32 {
    0.3 * red + 0.5 * green + 0.2 * blue
}

impl Statistics {
    /// Puts stars in place of the groups' pixels.
    pub fn new(picture: &Frame, groups: &mut Vec<Group>, rng: &mut Rng) -> Self {
        let side = picture.width.min(picture.height);
        // A large picture is looked at as if it had at most 384 pixels a side.
        let nearest = side.div_ceil(384);
        let rings = ((side / (4 * nearest)).max(1).ilog2() as usize + 1).min(MOST_RINGS);
        let around = |ring| {
            WAYS.into_iter()
                .flat_map(move |way| [1, -1].map(|sign| way.map(|it| sign * it * (nearest << ring) as isize)))
        };
        let offsets: Vec<_> = [[0, 0]].into_iter().chain((0..rings).flat_map(around)).collect();
        let mut sheets = Vec::new();
        for group in &mut groups[..MEASURED] {
            // One in each cell of a grid.
            let stars: [_; LANES] = std::array::from_fn(|at| {
                [(at % 16, picture.width), (at / 16, picture.height)]
                    .map(|(cell, side)| (cell * side + rng.usize(..side)) / 16)
            });
            let points = offsets.iter().map(|offset| {
                stars.map(|star| [0, 1].map(|axis| mirrored(star[axis] as isize + offset[axis], picture.size()[axis])))
            });
            let points: Vec<_> = points.collect();
            let channel = |c: usize| {
                points.iter().map(move |all| Lanes(all.map(|[x, y]| picture.pixels.unit(y * picture.width + x)[c])))
            };
            sheets.push((0..3).flat_map(channel).collect::<Vec<_>>());
            let block = |all: &[[usize; 2]; LANES]| {
                [0, 1].map(|axis| Lanes(all.map(|at| centre(at[axis], picture.size()[axis]))))
            };
            group.blocks = points.iter().map(block).collect();
        }
        groups.truncate(GROUPS);

        let middles = |sheet: &Vec<Lanes>| -> [f32; LANES] {
            std::array::from_fn(|at| brightness(sheet[0][at], sheet[offsets.len()][at], sheet[2 * offsets.len()][at]))
        };
        let mut sorted: Vec<_> = sheets.iter().flat_map(middles).collect();
        sorted.sort_by(f32::total_cmp);
        let levels = LEVELS.map(|share| sorted[(share * sorted.len() as f32) as usize]);
        let contrast = (levels[9] - levels[1]) / 3.5 + 0.01;
        let (finest, softness) = ((side / nearest) as f32 / 2.0, 0.6 * contrast);
        let mut this = Self { finest, rings, levels, softness, wanted: Lanes::ZERO, weights: Lanes::ZERO };
        for sheet in &sheets {
            let measured = this.measure(sheet);
            each!(this.wanted, |at| this.wanted[at] + measured[at] / MEASURED as f32);
        }
        let typical = |ring: usize| (0..4).map(|way| this.wanted[RING * ring + 6 * way + 1]).sum::<f32>() / 4.0;
        // The widest rings would insist on a regular pattern's exact period, which the eye doesn't.
        let ring_weights = (0..rings).flat_map(|ring| {
            [1.0 / (typical(ring) + 0.1 * contrast) / 1.3_f32.powi(ring.saturating_sub(3) as i32); RING]
        });
        let level_weights = LEVELS.map(|share| 1.0 / (share * (1.0 - share)).sqrt());
        let weights: Vec<_> = ring_weights.chain(level_weights).chain([2.0 / contrast; 9]).collect();
        let scale = (LANES as f32 / weights.len() as f32).sqrt();
        this.weights.iter_mut().zip(weights).for_each(|(lane, weight)| *lane = scale * weight);
        this
    }

    pub fn residual(&self, sheet: &[Lanes], result: &mut Lanes) {
        let measured = self.measure(sheet);
        each!(result, |at| (measured[at] - self.wanted[at]) * self.weights[at]);
    }

    fn measure(&self, sheet: &[Lanes]) -> Lanes {
        let (mut all, points) = (Vec::with_capacity(LANES), sheet.len() / 3);
        let colour = |point: usize| [&sheet[point], &sheet[points + point], &sheet[2 * points + point]];
        let mut shades: Vec<Lanes> = bytemuck::zeroed_vec(points);
        wide!({
            for (point, shade) in shades.iter_mut().enumerate() {
                let [red, green, blue] = colour(point);
                each!(shade, |at| brightness(red[at], green[at], blue[at]));
            }
            let (middle, rings) = (&shades[0], shades[1..].as_chunks().0);
            for (index, ring) in rings.iter().enumerate() {
                shapes(middle, ring, &rings[(index + 2).min(self.rings - 1)], self.softness, &mut all);
                tints(colour(0), colour(3 + 8 * index), &mut all);
            }
            self.histogram(&rings[self.rings - 1], &mut all);
            colours(colour(0), middle, self.softness, &mut all);
        });
        Lanes(std::array::from_fn(|at| all.get(at).copied().unwrap_or(0.0)))
    }

    #[inline(always)]
    fn histogram(&self, points: &[Lanes; 8], all: &mut Vec<f32>) {
        let steepness = 1.0 / self.softness;
        for level in self.levels {
            let mut below = 0.0;
            for lanes in points {
                below += total!(|at| within((level - lanes[at]) * steepness + 0.5, 0.0, 1.0));
            }
            all.push(below / (8 * LANES) as f32);
        }
    }
}

fn mirrored(at: isize, side: usize) -> usize {
    let folded = at.rem_euclid(2 * side as isize) as usize;
    folded.min(2 * side - 1 - folded)
}

const MEAN: f32 = 1.0 / LANES as f32;

/// A filter's strength, how sparse it is, and whether its ridges are bright or dark.
#[inline(always)]
fn moments(response: &Lanes) -> [f32; 3] {
    let strength = (MEAN * response.energy()).sqrt();
    let lean = MEAN * total!(|at| response[at] * response[at].abs()) / (strength + 1e-4);
    [strength, 4.0 * (strength - MEAN * total!(|at| response[at].abs())), lean]
}

/// Edges and ridges each way, with the side that they are lit from and how far they run, which the `outer` ring shows.
/// Then spots, the calmest and the roughest way, and whether it is the bright or the dark places that are rough.
#[inline(always)]
fn shapes(middle: &Lanes, ring: &[Lanes; 8], outer: &[Lanes; 8], contrast: f32, all: &mut Vec<f32>) {
    let (mut ridge, mut rise, mut slope, mut spot) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
    let (mut calmest, mut roughest, grey) = (Lanes::ONE, Lanes::ZERO, middle.mean());
    for (way, [ahead, behind]) in ring.as_chunks().0.iter().enumerate() {
        each!(ridge, |at| middle[at] - 0.5 * (ahead[at] + behind[at]));
        each!(rise, |at| 0.5 * ((ahead[at] - middle[at]).abs() + (behind[at] - middle[at]).abs()));
        each!(slope, |at| ahead[at] - middle[at]);
        each!(spot, |at| spot[at] + 0.25 * ridge[at]);
        each!(calmest, |at| within(rise[at], 0.0, calmest[at]));
        each!(roughest, |at| within(rise[at], roughest[at], 1.0));
        all.push(rise.mean());
        all.extend(moments(&ridge));
        let [left, right] = &outer.as_chunks().0[(way + 2) % 4];
        let runs = MEAN * total!(|at| ridge[at] * (left[at] + right[at] - 2.0 * grey));
        all.extend([moments(&slope)[2], runs / contrast]);
    }
    let ([strength, _, lean], rough) = (moments(&spot), roughest.mean());
    all.extend([2.0 * strength, 2.0 * lean, 8.0 * calmest.mean(), rough, 2.0 * roughest.spread()]);
    all.push(MEAN * total!(|at| (roughest[at] - rough) * (middle[at] - grey)) / contrast);
    // No part of a photograph is dead flat.
    all.push(6.0 * rough * MEAN * total!(|at| within(1.0 - 8.0 * roughest[at] / (rough + 1e-4), 0.0, 1.0)));
}

/// How much the hue differs between two points.
#[inline(always)]
fn tints([red, green, blue]: [&Lanes; 3], other: [&Lanes; 3], all: &mut Vec<f32>) {
    all.push(MEAN * total!(|at| (red[at] - green[at] - other[0][at] + other[1][at]).abs()));
    all.push(MEAN * total!(|at| (blue[at] - green[at] - other[2][at] + other[1][at]).abs()));
}

/// Each channel's mean, how it follows the brightness, and how far it strays from it.
#[inline(always)]
fn colours(channels: [&Lanes; 3], bright: &Lanes, contrast: f32, all: &mut Vec<f32>) {
    let grey = bright.mean();
    for channel in channels {
        let tint = MEAN * total!(|at| channel[at] - bright[at]);
        let follows = MEAN * total!(|at| (channel[at] - bright[at] - tint) * (bright[at] - grey)) / contrast;
        all.extend([grey / 2.0 + 5.0 * tint, follows, MEAN * total!(|at| (channel[at] - bright[at] - tint).abs())]);
    }
}
