//! Depth pictures, in the forms that engines write them.

use std::path::Path;

use image::DynamicImage;

use super::{PictureError, decode::decode};
use crate::Sample;

/// What the numbers in a depth picture mean. Integer pictures run from 0 to 1, and no gamma is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum DepthEncoding {
    /// near/z, as a reversed-Z projection with an infinite far plane writes it: 1 is near, 0 the sky.
    #[default]
    Reversed,
    /// Distance along the view axis. Zero and infinity are the sky.
    Linear {
        /// The distance that becomes 1. By default, the picture's smallest.
        near: Option<f32>,
        /// The distance that the value 1 stands for, which is the sky. By default, values are distances.
        far: Option<f32>,
    },
    /// A standard depth buffer: 0 at the near plane, and 1 at the far plane, which is the sky.
    Standard {
        /// The near distance divided by the far one; 0 for a far plane at infinity.
        near_over_far: f32,
    },
}

impl DepthEncoding {
    /// Reads a depth picture's first channel as near/z, and gives its size.
    pub(super) fn read(self, path: &Path) -> Result<(Vec<f32>, [usize; 2]), PictureError> {
        let image = decode(path)?;
        let size = [image.width() as usize, image.height() as usize];
        let mut values: Vec<f32> = match image {
            DynamicImage::ImageLuma8(grey) => grey.iter().map(|value| value.to_unit()).collect(),
            DynamicImage::ImageLuma16(grey) => grey.iter().map(|value| value.to_unit()).collect(),
            other => other.into_rgba32f().pixels().map(|pixel| pixel[0]).collect(),
        };
        self.convert(&mut values);
        Ok((values, size))
    }

    fn convert(self, values: &mut [f32]) {
        let near_value = match self {
            Self::Linear { near: Some(near), far } => near / far.unwrap_or(1.0),
            _ => values.iter().copied().filter(|&value| value > 0.0).fold(f32::MAX, f32::min),
        };
        for value in values {
            // NaN fails every comparison, and so becomes the sky.
            *value = match (self, *value) {
                (Self::Reversed, value) if value > 0.0 => value.min(f32::MAX),
                (Self::Linear { far, .. }, value) if value > 0.0 && (far.is_none() || value < 1.0) => {
                    near_value / value
                }
                (Self::Standard { near_over_far }, value) if value < 1.0 => {
                    1.0 - value.max(0.0) * (1.0 - near_over_far)
                }
                _ => 0.0,
            };
        }
    }
}

/// The farthest and nearest of these depths, leaving out the sky and the outermost hundredth at each end.
#[doc(hidden)]
pub fn depth_range<'a>(depths: impl IntoIterator<Item = &'a [f32]>) -> Option<[f32; 2]> {
    // A few thousand values a picture place the ends well enough. An odd stride doesn't keep to a few columns.
    let sample = |depth: &'a [f32]| depth.iter().step_by((depth.len() / 8192) | 1).copied();
    let mut values: Vec<f32> = depths.into_iter().flat_map(sample).filter(|&value| value > 0.0).collect();
    values.sort_by(f32::total_cmp);
    let cut = values.len() / 100;
    Some([*values.get(cut)?, values[values.len() - 1 - cut]])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_near_over_z() {
        // Distances 2, 4 and 8, then the sky, seen with the near plane at 2 and the far plane at 10.
        let cases = [
            (DepthEncoding::Reversed, [1.0, 0.5, 0.25, f32::NAN]),
            (DepthEncoding::Linear { near: None, far: None }, [2.0, 4.0, 8.0, f32::INFINITY]),
            (DepthEncoding::Linear { near: Some(2.0), far: Some(10.0) }, [0.2, 0.4, 0.8, 1.0]),
            (DepthEncoding::Standard { near_over_far: 0.2 }, [0.0, 0.625, 0.9375, 1.0]),
        ];
        for (encoding, mut values) in cases {
            encoding.convert(&mut values);
            let right = values.iter().zip([1.0, 0.5, 0.25, 0.0]).all(|(got, want)| (got - want).abs() < 1e-6);
            assert!(right, "{encoding:?} gave {values:?}");
        }
    }
}
