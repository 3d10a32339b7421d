//! Checking a picture's depth: that it can be what its kind says, and that it lies in the range that a style learned from.

use super::{DepthEncoding, encoding::SKY};

/// About so many values of each picture place the ends of its range well enough.
const SAMPLES: usize = 8192;

/// A picture's nearest point may be this many times as far as the nearest that a style saw, without a warning.
const MOST_FARTHER: f32 = 8.0;

/// Or this many times as near.
const MOST_NEARER: f32 = 3.0;

/// No near/z is this large, however it was scaled, and a renderer's distance to the sky is.
const SURELY_A_DISTANCE: f32 = 1e4;

/// The farthest and nearest of these depths, leaving out the sky and the outermost hundredth at each end. `None` if
/// all is sky.
pub fn depth_range<'a>(depths: impl IntoIterator<Item = &'a [f32]>) -> Option<[f32; 2]> {
    let mut values: Vec<f32> = Vec::new();
    for depth in depths {
        // An odd stride doesn't keep to a few columns.
        let stride = (depth.len() / SAMPLES) | 1;
        values.extend(depth.iter().step_by(stride).filter(|&&value| value > 0.0));
    }
    if values.is_empty() {
        return None;
    }
    values.sort_by(f32::total_cmp);
    let outliers = values.len() / 100;
    Some([values[outliers], values[values.len() - 1 - outliers]])
}

/// How depth is read for a style that uses it, and what that style expects of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExpectedDepth {
    /// What the depth pictures hold.
    pub encoding: DepthEncoding,
    /// The farthest and nearest depth that the style learned from, if it records them.
    pub learned: Option<[f32; 2]>,
    /// What depth is multiplied by before the style sees it.
    pub scale: f32,
}

/// Why a picture's depth is unlikely to give the look that is wanted. Each message follows "holds depth that".
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DepthWarning {
    /// The file's values are too large for an encoding that runs from 0 to 1.
    #[error("reaches {largest}, so it is distances, and does not run from 0 to 1")]
    Distances {
        /// The value of the greatest size.
        largest: f32,
    },
    /// This is what a standard buffer gives if it is read as a reversed one, and the other way round.
    #[error("lies almost all on the near plane, so it is of another kind")]
    AtNearPlane {
        /// What it was read as.
        read_as: DepthEncoding,
    },
    /// Nothing has a depth.
    #[error("is all sky")]
    AllSky,
    /// An empty pass, or one that was cut off when it was saved.
    #[error("is the same everywhere; check how it was saved")]
    Flat,
    /// The nearest point is far from the nearest that the style saw.
    #[error(
        "runs from {:.4} to {:.4}, but the style learned from {:.4} to {:.4}",
        found[0], found[1], learned[0], learned[1]
    )]
    OutOfRange {
        /// The picture's farthest and nearest depth, once scaled.
        found: [f32; 2],
        /// The style's.
        learned: [f32; 2],
        /// The scale at which the two nearest points agree. It is finite, and above 0.
        better_scale: f32,
    },
}

impl ExpectedDepth {
    /// An expectation with these values.
    pub fn new(encoding: DepthEncoding, learned: Option<[f32; 2]>, scale: f32) -> Self {
        Self { encoding, learned, scale }
    }

    /// Turns a depth picture's values into near/z, and gives the first thing that is doubtful about them.
    pub fn convert(&self, values: &mut [f32]) -> Option<DepthWarning> {
        let distances = self.check_not_distances(values);
        self.encoding.convert(values);
        distances.or_else(|| self.check_spread(values)).or_else(|| self.check_range(values))
    }

    fn check_not_distances(&self, stored: &[f32]) -> Option<DepthWarning> {
        let finite = || stored.iter().copied().filter(|&value| value.is_finite() && value != 0.0);
        let largest = finite().max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        let limit = match self.encoding {
            DepthEncoding::Linear { far: None, .. } => return None,
            // A user may know that near/z is stored larger, and scale it down.
            DepthEncoding::Reversed => self.scale.recip().max(1.0),
            _ => 1.0,
        };
        let are_most_beyond = finite().filter(|value| value.abs() > limit).count() > finite().count() / 2;
        (are_most_beyond || largest.abs() > SURELY_A_DISTANCE * limit).then_some(DepthWarning::Distances { largest })
    }

    fn check_spread(&self, depth: &[f32]) -> Option<DepthWarning> {
        if depth.iter().all(|&value| value == SKY) {
            return Some(DepthWarning::AllSky);
        }
        if depth.len() > 1 && depth.iter().all(|&value| value == depth[0]) {
            return Some(DepthWarning::Flat);
        }
        // Distances are measured against the nearest of them, so a wall may well give this.
        let is_distance = matches!(self.encoding, DepthEncoding::Linear { .. });
        // A weapon in the player's hand, or a border, may be otherwise.
        let are_all_near = depth.iter().filter(|value| !(0.5..=1.0).contains(*value)).count() <= depth.len() / 10;
        let are_most_on_plane = depth.iter().filter(|&&value| value > 0.9).count() > depth.len() / 2;
        (!is_distance && are_all_near && are_most_on_plane)
            .then_some(DepthWarning::AtNearPlane { read_as: self.encoding })
    }

    fn check_range(&self, depth: &[f32]) -> Option<DepthWarning> {
        let learned = self.learned?;
        let unscaled = depth_range([depth])?;
        let found = unscaled.map(|end| end * self.scale);
        let [_, nearest] = found;
        let [_, learned_nearest] = learned;
        if nearest < learned_nearest / MOST_FARTHER || nearest > learned_nearest * MOST_NEARER {
            let better_scale = (learned_nearest / unscaled[1]).clamp(1e-30, 1e30);
            return Some(DepthWarning::OutOfRange { found, learned, better_scale });
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STANDARD: DepthEncoding = DepthEncoding::Standard { near_over_far: 0.0 };
    const LINEAR: DepthEncoding = DepthEncoding::Linear { near: None, far: None };

    fn warning<const N: usize>(mut values: [f32; N], encoding: DepthEncoding, scale: f32) -> Option<DepthWarning> {
        ExpectedDepth::new(encoding, Some([0.25, 1.0]), scale).convert(&mut values)
    }

    #[test]
    fn the_scale_that_a_warning_gives_ends_the_warning() {
        let distant = [0.031_25, 0.062_5];
        let expected = DepthWarning::OutOfRange { found: distant, learned: [0.25, 1.0], better_scale: 16.0 };
        assert_eq!(warning(distant, DepthEncoding::Reversed, 1.0), Some(expected));
        assert_eq!(warning(distant, DepthEncoding::Reversed, 16.0), None);
    }

    #[test]
    fn depth_of_one_value_has_its_own_warnings() {
        assert_eq!(warning([0.0, 0.0], DepthEncoding::Reversed, 1.0), Some(DepthWarning::AllSky));
        assert_eq!(warning([1.0, 1.0], DepthEncoding::Reversed, 1.0), Some(DepthWarning::Flat));
    }

    #[test]
    fn distances_are_noticed_unless_they_are_expected() {
        for encoding in [DepthEncoding::Reversed, STANDARD] {
            assert_eq!(warning([3.0, 9.0, 0.0], encoding, 1.0), Some(DepthWarning::Distances { largest: 9.0 }));
            assert_eq!(warning([0.4, 0.8, 1e10], encoding, 1.0), Some(DepthWarning::Distances { largest: 1e10 }));
        }
        assert_eq!(warning([3.0, 9.0, 1e10], LINEAR, 1.0), None);
        assert_eq!(warning([3.0, 9.0, 0.0], DepthEncoding::Reversed, 0.1), None);
    }

    #[test]
    fn a_standard_buffer_and_a_reversed_one_are_told_apart() {
        let standard = [0.7, 0.95, 0.99, 1.0];
        let reversed = standard.map(|value| 1.0 - value);
        let at_near_plane = |read_as| Some(DepthWarning::AtNearPlane { read_as });
        assert_eq!(warning(standard, DepthEncoding::Reversed, 1.0), at_near_plane(DepthEncoding::Reversed));
        assert_eq!(warning(reversed, STANDARD, 1.0), at_near_plane(STANDARD));
        assert_eq!(warning(standard, STANDARD, 1.0), None);
        assert_eq!(warning(reversed, DepthEncoding::Reversed, 1.0), None);
    }
}
