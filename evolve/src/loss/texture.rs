//! The texture loss: the weighted difference between a drawing's statistics and the picture's.
//!
//! The statistics fill the first lanes of one block: those of each ring of the stars, then the histogram's, then the
//! colours'. The constant factors in them say how much each matters beside the others.

use fastrand::Rng;
use scumble_model::Frame;

use super::{
    Batch, Drawing, Visible, block_of, channel_of,
    stars::{DIRECTIONS, RING_POINTS, Star},
};
use crate::interpreter::{LANES, Lanes, clamp};

/// Batches of stars that a graph is scored on, and that the target is measured on.
const SCORED_BATCHES: usize = 12;
const MEASURED_BATCHES: usize = 48;
/// Shares of the pixels, at whose brightness the histogram is compared.
const QUANTILES: [f32; 11] = [0.01, 0.04, 0.12, 0.23, 0.36, 0.5, 0.64, 0.77, 0.88, 0.96, 0.99];

/// How many statistics each of the functions below gives.
const PER_DIRECTION: usize = 6;
const PER_RING: usize = DIRECTIONS.len() * PER_DIRECTION + 7 + 2;
const OF_COLOURS: usize = 9;
/// Where the ridges' strength is among a direction's statistics.
const RIDGE_STRENGTH: usize = 1;

/// The block that holds the stars' centres.
const CENTRE: usize = 0;
/// Takes a sum over the lanes to their mean.
const MEAN: f32 = 1.0 / LANES as f32;

/// The brightness at a ring's points.
type Ring = [Lanes; RING_POINTS];

pub(super) struct TextureLoss {
    pub finest_scale: f32,
    /// The picture's brightness at each of the quantiles.
    levels: [f32; QUANTILES.len()],
    /// The width in brightness over which a pixel passes a level.
    softness: f32,
    wanted: Lanes,
    weights: Lanes,
}

impl TextureLoss {
    /// Measures the picture, and puts stars in place of the batches' pixels.
    pub fn new(picture: &Frame, visible: &Visible, batches: &mut Vec<Batch>, rng: &mut Rng) -> Self {
        let star = Star::fitting(picture);
        let mut samples = Vec::new();
        for batch in &mut batches[..MEASURED_BATCHES] {
            let points = star.scatter(picture, visible, rng);
            let mut sample = Drawing::blank(3, points.len());
            for (block, pixels) in points.iter().enumerate() {
                for channel in 0..3 {
                    *sample.get_mut(channel, block) = channel_of(picture, pixels, channel);
                }
            }
            samples.push(sample);
            batch.blocks = points.iter().map(|pixels| block_of(picture, pixels)).collect();
        }
        batches.truncate(SCORED_BATCHES);

        let levels = brightness_quantiles(&samples);
        // About a standard deviation: 4% of a normal distribution lie 1.75 of them off to each side.
        let contrast = (levels[9] - levels[1]) / 3.5 + 0.01;
        let mut loss = Self {
            finest_scale: (picture.width.min(picture.height) / star.inner_radius) as f32 / 2.0,
            levels,
            softness: 0.6 * contrast,
            wanted: Lanes::ZERO,
            weights: Lanes::ZERO,
        };
        for sample in &samples {
            let measured = loss.measure(sample);
            set_lanes!(loss.wanted, |i| loss.wanted[i] + measured[i] / MEASURED_BATCHES as f32);
        }
        loss.weights = weights(&loss.wanted, star.rings, contrast);
        loss
    }

    pub fn residual(&self, drawing: &Drawing, result: &mut Lanes) {
        let measured = self.measure(drawing);
        set_lanes!(result, |i| (measured[i] - self.wanted[i]) * self.weights[i]);
    }

    fn measure(&self, drawing: &Drawing) -> Lanes {
        let mut statistics = Vec::with_capacity(LANES);
        let mut shades: Vec<Lanes> = bytemuck::zeroed_vec(drawing.blocks());
        vectorised!({
            for (block, shade) in shades.iter_mut().enumerate() {
                brightness(drawing.rgb(block), shade);
            }
            let centre = &shades[CENTRE];
            let (rings, _) = shades[1..].as_chunks::<RING_POINTS>();
            let outermost = rings.len() - 1;
            for (index, ring) in rings.iter().enumerate() {
                let wider_ring = &rings[(index + 2).min(outermost)];
                push_shapes(centre, ring, wider_ring, self.softness, &mut statistics);
                let diagonal_point = 1 + RING_POINTS * index + 2;
                push_hue_changes(drawing.rgb(CENTRE), drawing.rgb(diagonal_point), &mut statistics);
            }
            self.push_histogram(&rings[outermost], &mut statistics);
            push_colours(drawing.rgb(CENTRE), centre, self.softness, &mut statistics);
        });
        padded(&statistics)
    }

    /// The share of the pixels that are darker than each level.
    #[inline(always)]
    fn push_histogram(&self, ring: &Ring, statistics: &mut Vec<f32>) {
        let steepness = 1.0 / self.softness;
        for level in self.levels {
            let mut darker = 0.0;
            for point in ring {
                darker += sum_lanes!(|i| clamp((level - point[i]) * steepness + 0.5, 0.0, 1.0));
            }
            statistics.push(darker / (RING_POINTS * LANES) as f32);
        }
    }
}

fn padded(values: &[f32]) -> Lanes {
    let mut lanes = Lanes::ZERO;
    lanes[..values.len()].copy_from_slice(values);
    lanes
}

#[inline(always)]
fn brightness([red, green, blue]: [&Lanes; 3], result: &mut Lanes) {
    set_lanes!(result, |i| 0.3 * red[i] + 0.5 * green[i] + 0.2 * blue[i]);
}

fn brightness_quantiles(samples: &[Drawing]) -> [f32; QUANTILES.len()] {
    let mut sorted = Vec::new();
    let mut shade = Lanes::ZERO;
    for sample in samples {
        brightness(sample.rgb(CENTRE), &mut shade);
        sorted.extend(shade.0);
    }
    sorted.sort_by(f32::total_cmp);
    QUANTILES.map(|share| sorted[(share * sorted.len() as f32) as usize])
}

/// What makes each statistic's error a relative one.
fn weights(wanted: &Lanes, rings: usize, contrast: f32) -> Lanes {
    let mut weights: Vec<f32> = Vec::new();
    for ring in 0..rings {
        let strengths = (0..4).map(|direction| wanted[PER_RING * ring + PER_DIRECTION * direction + RIDGE_STRENGTH]);
        let typical = strengths.sum::<f32>() / 4.0;
        // The widest rings would insist on a regular pattern's exact period, which the eye doesn't.
        let leniency = 1.3_f32.powi(ring.saturating_sub(3) as i32);
        weights.extend([1.0 / (typical + 0.1 * contrast) / leniency; PER_RING]);
    }
    weights.extend(QUANTILES.map(|share| 1.0 / (share * (1.0 - share)).sqrt()));
    weights.extend([2.0 / contrast; OF_COLOURS]);

    // The error is a mean over all the lanes, of which only some hold a statistic.
    let scale = (LANES as f32 / weights.len() as f32).sqrt();
    for weight in &mut weights {
        *weight *= scale;
    }
    padded(&weights)
}

/// How a filter's response is distributed.
struct Moments {
    /// Its root mean square.
    strength: f32,
    /// How far it is strong in a few places and weak in the rest.
    sparsity: f32,
    /// Whether its large values are positive or negative.
    skew: f32,
}

impl Moments {
    #[inline(always)]
    fn of(response: &Lanes) -> Self {
        let strength = (MEAN * response.sum_of_squares()).sqrt();
        Self {
            strength,
            sparsity: 4.0 * (strength - MEAN * sum_lanes!(|i| response[i].abs())),
            skew: MEAN * sum_lanes!(|i| response[i] * response[i].abs()) / (strength + 1e-4),
        }
    }
}

/// Six statistics of the edges and ridges in each direction, and then seven of all directions together.
#[inline(always)]
fn push_shapes(centre: &Lanes, ring: &Ring, wider_ring: &Ring, contrast: f32, statistics: &mut Vec<f32>) {
    let grey = centre.mean();
    let (pairs, _) = ring.as_chunks::<2>();
    let (wider_pairs, _) = wider_ring.as_chunks::<2>();
    let mut ridge = Lanes::ZERO;
    let mut change = Lanes::ZERO;
    let mut slope = Lanes::ZERO;
    let mut spot = Lanes::ZERO;
    // Each star's change in the direction where it is least, and where it is most.
    let mut calmest = Lanes::ONE;
    let mut roughest = Lanes::ZERO;
    for (direction, [ahead, behind]) in pairs.iter().enumerate() {
        set_lanes!(ridge, |i| centre[i] - 0.5 * (ahead[i] + behind[i]));
        set_lanes!(change, |i| 0.5 * ((ahead[i] - centre[i]).abs() + (behind[i] - centre[i]).abs()));
        set_lanes!(slope, |i| ahead[i] - centre[i]);
        set_lanes!(spot, |i| spot[i] + 0.25 * ridge[i]);
        set_lanes!(calmest, |i| clamp(change[i], 0.0, calmest[i]));
        set_lanes!(roughest, |i| clamp(change[i], roughest[i], 1.0));

        let ridges = Moments::of(&ridge);
        let lit_side = Moments::of(&slope).skew;
        // A ridge runs at right angles to the direction that crosses it.
        let [left, right] = &wider_pairs[(direction + 2) % DIRECTIONS.len()];
        let ridge_length = MEAN * sum_lanes!(|i| ridge[i] * (left[i] + right[i] - 2.0 * grey)) / contrast;
        statistics.extend([change.mean(), ridges.strength, ridges.sparsity, ridges.skew, lit_side, ridge_length]);
    }

    let spots = Moments::of(&spot);
    let roughness = roughest.mean();
    let rough_where_bright = MEAN * sum_lanes!(|i| (roughest[i] - roughness) * (centre[i] - grey)) / contrast;
    // No part of a photograph is dead flat.
    let flat_stars = sum_lanes!(|i| clamp(1.0 - 8.0 * roughest[i] / (roughness + 1e-4), 0.0, 1.0));
    statistics.extend([
        2.0 * spots.strength,
        2.0 * spots.skew,
        8.0 * calmest.mean(),
        roughness,
        2.0 * roughest.standard_deviation(),
        rough_where_bright,
        6.0 * roughness * MEAN * flat_stars,
    ]);
}

/// Two statistics of how much the hue differs between two points.
#[inline(always)]
fn push_hue_changes(here: [&Lanes; 3], there: [&Lanes; 3], statistics: &mut Vec<f32>) {
    let [red, green, blue] = here;
    let [other_red, other_green, other_blue] = there;
    statistics.push(MEAN * sum_lanes!(|i| (red[i] - green[i] - other_red[i] + other_green[i]).abs()));
    statistics.push(MEAN * sum_lanes!(|i| (blue[i] - green[i] - other_blue[i] + other_green[i]).abs()));
}

/// Each channel's mean, how it follows the brightness, and how far it strays from it.
#[inline(always)]
fn push_colours(channels: [&Lanes; 3], shade: &Lanes, contrast: f32, statistics: &mut Vec<f32>) {
    let grey = shade.mean();
    for channel in channels {
        let tint = MEAN * sum_lanes!(|i| channel[i] - shade[i]);
        let follows = MEAN * sum_lanes!(|i| (channel[i] - shade[i] - tint) * (shade[i] - grey)) / contrast;
        let strays = MEAN * sum_lanes!(|i| (channel[i] - shade[i] - tint).abs());
        statistics.extend([grey / 2.0 + 5.0 * tint, follows, strays]);
    }
}
