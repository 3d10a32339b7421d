//! What lies round a pixel at each distance, as features for a regression.

use super::crops::Crop;

/// Red, green, blue, the square of grey, and the logarithm of depth. Glows come from the brightest parts.
const CHANNELS: usize = 5;
const DEPTH: usize = 4;
const BRIGHT: usize = 3;
pub(super) const DIRECTED: usize = 8;
type Channels = [f32; CHANNELS];

/// A crop, with a table of sums from which the mean of any box follows.
pub(super) struct Surround<'a> {
    crop: &'a Crop,
    /// The sums of all pixels above and to the left of each corner.
    sums: Vec<[f64; CHANNELS]>,
}

fn grey([red, green, blue, ..]: Channels) -> f32 {
    (red + green + blue) / 3.0
}

impl<'a> Surround<'a> {
    pub fn new(crop: &'a Crop) -> Self {
        let [width, height] = crop.input.size();
        let mut surround = Self { crop, sums: vec![[0.0; CHANNELS]; (width + 1) * (height + 1)] };
        for y in 0..height {
            let mut in_row = [0.0; CHANNELS];
            for x in 0..width {
                let own = surround.own([x, y]);
                let above = surround.sums[y * (width + 1) + x + 1];
                in_row = std::array::from_fn(|channel| in_row[channel] + f64::from(own[channel]));
                surround.sums[(y + 1) * (width + 1) + x + 1] =
                    std::array::from_fn(|channel| above[channel] + in_row[channel]);
            }
        }
        surround
    }

    fn own(&self, [x, y]: [usize; 2]) -> Channels {
        let input = &self.crop.input;
        let index = y * input.width + x;
        let [red, green, blue, _] = input.pixels.unit(index);
        let depth = input.depth.as_ref().map_or(0.0, |depth| (depth[index] + 0.0625).log2() / 4.0 + 1.0);
        [red, green, blue, ((red + green + blue) / 3.0).powi(2), depth]
    }

    /// The mean of a square, or of the nearest part of the crop.
    fn mean(&self, corner: [isize; 2], side: usize) -> Channels {
        let size = self.crop.input.size();
        let [left, top] = [0, 1].map(|axis| corner[axis].clamp(0, size[axis] as isize - 1) as usize);
        let [right, bottom] = [0, 1].map(|axis| (corner[axis] + side as isize).clamp(1, size[axis] as isize) as usize);
        let at = |x: usize, y: usize| self.sums[y * (size[0] + 1) + x];
        let [a, b, c, d] = [at(right, bottom), at(left, bottom), at(right, top), at(left, top)];
        let area = ((right - left) * (bottom - top)) as f64;
        std::array::from_fn(|channel| ((a[channel] - b[channel] - c[channel] + d[channel]) / area) as f32)
    }

    /// What a look may scale an effect by: 1, and powers of the pixel's grey and depth.
    pub fn factors(&self, pixel: [usize; 2]) -> Vec<f32> {
        let own = self.own(pixel);
        let grey = grey(own) - 0.5;
        let depth = own[DEPTH] - 0.5;
        let mut factors = vec![1.0, grey, grey * grey];
        if self.crop.input.depth.is_some() {
            factors.extend([depth, depth * depth]);
        }
        factors
    }

    /// Adds the features of the pixel itself.
    pub fn push_own(&self, pixel: [usize; 2], features: &mut Vec<f32>) {
        let [red, green, blue, ..] = self.own(pixel);
        for factor in self.factors(pixel) {
            features.extend([1.0, red - green, blue - green].map(|term| term * factor));
        }
    }

    /// Adds the features of a grid of 3×3 squares round the pixel, each of this side. The last [`DIRECTED`] of them change
    /// when the picture is mirrored or turned.
    pub fn push_around(&self, pixel: [usize; 2], side: usize, features: &mut Vec<f32>) {
        let own = self.own(pixel);
        let squares: [Channels; 9] = std::array::from_fn(|index| {
            let place = [index % 3, index / 3];
            let corner = [0, 1].map(|axis| (pixel[axis] + place[axis] * side) as isize - (3 * side / 2) as isize);
            self.mean(corner, side)
        });
        let gaps: Channels =
            std::array::from_fn(|channel| squares.iter().map(|it| it[channel]).sum::<f32>() / 9.0 - own[channel]);
        let mut terms = vec![gaps[0], gaps[1], gaps[2], gaps[BRIGHT], grey(gaps).abs()];
        if self.crop.input.depth.is_some() {
            terms.extend([gaps[DEPTH], gaps[DEPTH].abs()]);
        }
        for factor in self.factors(pixel) {
            features.extend(terms.iter().map(|term| term * factor));
        }
        for [nw, n, ne, w, _, e, sw, s, se] in [squares.map(grey), squares.map(|square| square[BRIGHT])] {
            let slopes = [ne + e + se - nw - w - sw, sw + s + se - nw - n - ne];
            features.extend(slopes.into_iter().chain([w + e - n - s, nw + se - ne - sw]));
        }
    }
}
