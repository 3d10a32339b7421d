//! The range of a picture's depth, and comparing it with the range that a style learned from.

use super::DepthEncoding;
use crate::Frame;

/// About so many values of each picture place the ends of its range well enough.
const SAMPLES: usize = 8192;

/// A picture's nearest point may be this many times as far as the nearest that a style saw, without a warning.
const MOST_FARTHER: f32 = 8.0;

/// Or this many times as near.
const MOST_NEARER: f32 = 3.0;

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

/// Why a picture's depth is unlikely to give the look that was learned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DepthWarning {
    /// Nothing has a depth, which suggests the wrong encoding.
    AllSky,
    /// The nearest point is far from the nearest that the style saw.
    OutOfRange {
        /// The picture's farthest and nearest depth, once scaled.
        found: [f32; 2],
        /// The style's.
        learned: [f32; 2],
        /// The scale at which the two nearest points agree.
        better_scale: f32,
    },
}

impl ExpectedDepth {
    /// An expectation with these values.
    pub fn new(encoding: DepthEncoding, learned: Option<[f32; 2]>, scale: f32) -> Self {
        Self { encoding, learned, scale }
    }

    /// A warning, if a frame's depth is far outside what the style has seen.
    pub fn check(&self, frame: &Frame) -> Option<DepthWarning> {
        let learned = self.learned?;
        let depth = frame.depth.as_deref()?;
        let Some(unscaled) = depth_range([depth]) else {
            return Some(DepthWarning::AllSky);
        };
        let found = unscaled.map(|end| end * self.scale);
        let [_, nearest] = found;
        let [_, learned_nearest] = learned;
        if nearest < learned_nearest / MOST_FARTHER || nearest > learned_nearest * MOST_NEARER {
            let better_scale = self.scale * learned_nearest / nearest;
            return Some(DepthWarning::OutOfRange { found, learned, better_scale });
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warning(depth: [f32; 2], scale: f32) -> Option<DepthWarning> {
        let mut frame = Frame::from_fn(2, 1, |_, _| [255; 4]);
        frame.depth = Some(depth.into());
        ExpectedDepth::new(DepthEncoding::Reversed, Some([0.25, 1.0]), scale).check(&frame)
    }

    #[test]
    fn the_scale_that_a_warning_gives_ends_the_warning() {
        let distant = [0.031_25, 0.062_5];
        let expected = DepthWarning::OutOfRange { found: distant, learned: [0.25, 1.0], better_scale: 16.0 };
        assert_eq!(warning(distant, 1.0), Some(expected));
        assert_eq!(warning(distant, 16.0), None);
    }

    #[test]
    fn depth_that_is_all_sky_has_its_own_warning() {
        assert_eq!(warning([0.0, 0.0], 1.0), Some(DepthWarning::AllSky));
    }
}
