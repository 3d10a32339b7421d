//! Levels: the sizes at which a plan's steps run, and the filters that take a value from one to the next.
//!
//! Along each axis, pixel `i` of a level lies over pixels `2i - 2` and `2i - 1` of the finer one. So a level reaches a
//! pixel or two beyond the picture, and what it repeats beyond its own edge is the picture's edge, not a mean of what
//! lies inside. Without that margin, a wide blur goes wrong along every border.

use std::ops::Range;

use super::Value;

/// The size at which a step runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Full size, on the way to the first halving. Its steps have no window, so shaders never need to store them.
    Stem,
    /// Full size.
    Full,
    /// Halved so many times, from 1 on.
    Halved(usize),
}

impl Level {
    /// The most halvings. A pixel of the coarsest level then covers 64 of the picture's each way.
    pub const MOST_HALVINGS: usize = 6;

    /// How often the picture has been halved.
    pub fn halvings(self) -> usize {
        match self {
            Self::Stem | Self::Full => 0,
            Self::Halved(halvings) => halvings,
        }
    }

    /// The level that halving leads to. Only the stem is halved from full size.
    pub fn coarser(self) -> Option<Self> {
        match self {
            Self::Full | Self::Halved(Self::MOST_HALVINGS..) => None,
            Self::Stem | Self::Halved(_) => Some(Self::Halved(self.halvings() + 1)),
        }
    }

    /// The level that doubling leads to.
    pub fn finer(self) -> Option<Self> {
        match self {
            Self::Stem | Self::Full => None,
            Self::Halved(1) => Some(Self::Full),
            Self::Halved(halvings) => Some(Self::Halved(halvings - 1)),
        }
    }

    /// Its width and height, for a picture of this size.
    pub fn size(self, picture: [usize; 2]) -> [usize; 2] {
        picture.map(|side| (0..self.halvings()).fold(side, |side, _| side.div_ceil(2) + 2))
    }

    /// Along an axis on which it has `length` pixels, those whose centres lie within `reach` of these of the picture's.
    pub fn within(self, pixels: Range<usize>, reach: usize, length: usize) -> Range<usize> {
        // In halves of the picture's pixels, the centre of pixel `i` is at `i * spacing - offset`.
        let spacing = 2 << self.halvings();
        let offset = 3 * (spacing / 2 - 1);
        let first = (2 * pixels.start + offset).saturating_sub(2 * reach).div_ceil(spacing);
        let last = (2 * (pixels.end + reach) + offset).saturating_sub(2) / spacing;
        first.min(length)..(last + 1).min(length)
    }
}

/// A value at the next level up or down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resampling {
    /// What is read.
    pub value: Value,
    /// How it is read.
    pub filter: Filter,
}

/// A filter between neighbouring levels. It is the same across and down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Halves the stem by the mean of 2×2 pixels, so that each of the stem's pixels is worked out only once.
    Mean,
    /// Halves any other level in the same way, so that a pixel is the mean of a square of the picture's.
    Average,
    /// Halves by the taps 1 3 3 1.
    Halve,
    /// Doubles bilinearly.
    Double,
}

impl Filter {
    /// How many pixels before `2i` the four [weights](Filter::weights) start.
    pub const LEAD: usize = 3;

    /// The weights that join pixel `i` of the coarser level to pixels `2i - 3` to `2i` of the finer one.
    #[inline(always)]
    pub fn weights(self) -> [f32; 4] {
        match self {
            Self::Mean | Self::Average => [0.0, 0.5, 0.5, 0.0],
            Self::Halve => [0.125, 0.375, 0.375, 0.125],
            Self::Double => [0.25, 0.75, 0.75, 0.25],
        }
    }

    /// Along an axis, the pixels that this one is made of, with their weights. The value that is read has `length`
    /// pixels, and its edges repeat.
    pub fn taps(self, pixel: usize, length: usize) -> Vec<(usize, f32)> {
        let weights = self.weights();
        match self {
            Self::Mean | Self::Average | Self::Halve => {
                let finer = |tap: usize| (2 * pixel + tap).saturating_sub(Self::LEAD).min(length - 1);
                (0..4).map(|tap| (finer(tap), weights[tap])).collect()
            }
            Self::Double => {
                let first = pixel.div_ceil(2);
                [first, first + 1].map(|coarser| (coarser, weights[pixel + Self::LEAD - 2 * coarser])).into()
            }
        }
    }

    /// How far its taps lie from the pixel that they make, in the picture's pixels and rounded up, if it reads `from`.
    pub(super) fn span(self, from: Level) -> usize {
        let quarters: usize = match self {
            Self::Mean | Self::Average => 2,
            Self::Halve => 6,
            Self::Double => 3,
        };
        (quarters << from.halvings()).div_ceil(4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_add_up_to_one_and_lie_within_the_span() {
        let moves = [
            (Filter::Mean, Level::Stem, Level::Halved(1)),
            (Filter::Average, Level::Halved(1), Level::Halved(2)),
            (Filter::Halve, Level::Halved(1), Level::Halved(2)),
            (Filter::Halve, Level::Halved(3), Level::Halved(4)),
            (Filter::Double, Level::Halved(4), Level::Halved(3)),
            (Filter::Double, Level::Halved(1), Level::Full),
        ];
        for (filter, from, to) in moves {
            for side in [1_usize, 2, 7, 64, 101] {
                let [from_length, _] = from.size([side, 1]);
                let [to_length, _] = to.size([side, 1]);
                for (start, reach) in [(0, 0), (side / 2, 9), (side - 1, 20)] {
                    let read = from.within(start..start + 1, reach + filter.span(from), from_length);
                    for pixel in to.within(start..start + 1, reach, to_length) {
                        let taps = filter.taps(pixel, from_length);
                        assert_eq!(taps.iter().map(|(_, weight)| weight).sum::<f32>(), 1.0);
                        let is_within = |&(tap, weight): &(usize, f32)| weight == 0.0 || read.contains(&tap);
                        assert!(taps.iter().all(is_within), "{filter:?} from {from:?}, at {pixel} of {side}");
                    }
                }
            }
        }
    }
}
