//! What one pair shows of the shape of its holes, and of what the input looks like in them and outside them.

use fastrand::Rng;
use scumble_model::plan::surround::Placement;
use scumble_pictures::{Frame, saturate};

use super::{HOLE, Pair, coverage};

/// About so many of a picture's pixels are looked at.
const MOST_PIXELS: usize = 1 << 18;
/// A pixel is well inside its area if the area reaches this far from it each way.
const INTERIOR: isize = 2;
/// It is near a border if the area doesn't reach this far.
const BORDER: isize = 4;
/// The samples of each kind from all pairs together, and the fewest from one pair.
const SAMPLES: usize = 512;
const FEWEST_SAMPLES: usize = 16;

#[derive(Default)]
pub(in crate::data) struct Evidence {
    pub(super) has_holes: bool,
    /// The pixels that are at least half covered, and those of them that lie well inside their area.
    pub(super) painted: usize,
    pub(super) interior: usize,
    pub(super) samples: Vec<Sample>,
}

/// One pixel.
pub(super) struct Sample {
    pub is_painted: bool,
    /// Whether it was drawn from beside the borders, or else from all over the picture.
    pub is_near_border: bool,
    /// The target's colour.
    pub paint: [f32; 4],
    /// What a network could know there.
    pub features: Vec<f32>,
}

impl Evidence {
    /// `pairs` is how many there are in all.
    pub fn new(pair: &Pair, pairs: usize, reads_position: bool) -> Self {
        let mut evidence = Self::default();
        // By whether they are painted.
        let mut anywhere = [Vec::new(), Vec::new()];
        let mut near_borders = [Vec::new(), Vec::new()];
        let mut rng = Rng::with_seed(0);
        let area = pair.input.area();
        let stride = area.div_ceil(MOST_PIXELS);
        for start in (0..area).step_by(stride) {
            let index = rng.usize(start..area.min(start + stride));
            let Some(own) = coverage(pair, index) else { continue };
            let is_painted = own >= 0.5;
            let is_alike = |other: usize| coverage(pair, other).is_none_or(|other| (other >= 0.5) == is_painted);
            let reaches = |distance| neighbours(&pair.input, index, distance).into_iter().all(is_alike);

            evidence.has_holes |= own < HOLE;
            evidence.painted += usize::from(is_painted);
            // Pixels on a border itself are mixtures of both sides.
            if !reaches(1) {
                continue;
            }
            evidence.interior += usize::from(is_painted && reaches(INTERIOR));
            anywhere[usize::from(is_painted)].push(index);
            if !reaches(BORDER) {
                near_borders[usize::from(is_painted)].push(index);
            }
        }

        let count = (SAMPLES / pairs).max(FEWEST_SAMPLES);
        for (is_near_border, classes) in [(false, anywhere), (true, near_borders)] {
            for (is_painted, indices) in [false, true].into_iter().zip(classes) {
                for index in (0..count).filter_map(|_| rng.choice(&indices).copied()) {
                    let paint = pair.target.pixels.unit(index);
                    let features = features(&pair.input, index, reads_position);
                    evidence.samples.push(Sample { is_painted, is_near_border, paint, features });
                }
            }
        }
        evidence
    }
}

/// The pixels at this distance to the left, to the right, above and below, as far as the picture goes.
fn neighbours(frame: &Frame, index: usize, distance: isize) -> [usize; 4] {
    [[-distance, 0], [distance, 0], [0, -distance], [0, distance]].map(|[dx, dy]| {
        let x = (index % frame.width).saturating_add_signed(dx).min(frame.width - 1);
        let y = (index / frame.width).saturating_add_signed(dy).min(frame.height - 1);
        y * frame.width + x
    })
}

/// Colour and depth with their products, which can enclose a key colour or a band of depth; then edges and position.
fn features(input: &Frame, index: usize, reads_position: bool) -> Vec<f32> {
    let colour = |index: usize| input.pixels.unit(index);
    let brightness = |index: usize| colour(index)[..3].iter().sum::<f32>() / 3.0;
    let depth = |index: usize| input.depth.as_ref().map_or(0.0, |depth| saturate(depth[index]));
    let log_depth = |index: usize| (depth(index) + 1.0 / 256.0).log2() / 8.0 + 0.5;
    let colour_gap = |other: usize| (0..3).map(|c| (colour(other)[c] - colour(index)[c]).abs()).sum::<f32>();
    let depth_gap = |other: usize| (log_depth(other) - log_depth(index)).abs();
    let around =
        |distance, value: &dyn Fn(usize) -> f32| neighbours(input, index, distance).map(value).iter().sum::<f32>();

    let [red, green, blue, _] = colour(index).map(|value| value - 0.5);
    let own = [red, green, blue, log_depth(index)];
    let mut features = own.to_vec();
    for (place, first) in own.iter().enumerate() {
        features.extend(own[place..].iter().map(|second| first * second));
    }
    // A key often asks whether one channel is above both others.
    features.extend([(red - green).abs(), (green - blue).abs(), (blue - red).abs()]);
    features.push(brightness(index) - around(2, &brightness) / 4.0);
    features.push(around(1, &colour_gap).sqrt());
    features.push(around(3, &colour_gap).sqrt());
    features.push(around(2, &depth_gap).sqrt());
    if reads_position {
        let [u, v] = Placement::from(input.whole()).uv(index % input.width, index / input.width);
        features.extend([u, v, u * u, v * v]);
    }
    features
}
