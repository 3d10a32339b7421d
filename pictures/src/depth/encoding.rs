//! Depth pictures, in the forms that engines write them.

/// The near/z of what is infinitely far away.
pub(super) const SKY: f32 = 0.0;

/// Renderers give the sky a distance of at least this. Blender's is 1e10.
const SKY_DISTANCE: f32 = 1e9;

/// What the numbers in a depth picture mean. Integer pictures run from 0 to 1, and no gamma is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum DepthEncoding {
    /// near/z, as a reversed-Z projection with an infinite far plane writes it: 1 is near, 0 the sky.
    #[default]
    Reversed,
    /// Distance along the view axis. Zero, and 1e9 or more, are the sky.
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
    /// Turns a depth picture's values into near/z. NaN fails every comparison here, and so becomes the sky.
    pub(super) fn convert(self, values: &mut [f32]) {
        match self {
            Self::Reversed => {
                for value in values {
                    *value = if *value > 0.0 { value.min(f32::MAX) } else { SKY };
                }
            }
            Self::Linear { near, far } => {
                let sky_value = if far.is_some() { 1.0 } else { SKY_DISTANCE };
                // A camera that looks down -z, as OpenGL's does, gives every distance a minus sign. Beside positive
                // distances, a negative one is a background.
                if !values.iter().any(|&value| value > 0.0 && value < sky_value) {
                    values.iter_mut().for_each(|value| *value = -*value);
                }
                let near_value = match near {
                    Some(near) => near / far.unwrap_or(1.0),
                    None => smallest_positive(values),
                };
                for value in values {
                    *value = if *value > 0.0 && *value < sky_value { near_value / *value } else { SKY };
                }
            }
            Self::Standard { near_over_far } => {
                for value in values {
                    *value = if *value < 1.0 { 1.0 - value.max(0.0) * (1.0 - near_over_far) } else { SKY };
                }
            }
        }
    }
}

fn smallest_positive(values: &[f32]) -> f32 {
    values.iter().copied().filter(|&value| value > 0.0).fold(f32::MAX, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_sky_does_not_decide_the_sign_of_distances() {
        for (sign, sky) in [(1.0, -1.0), (1.0, f32::NEG_INFINITY), (-1.0, 0.0), (-1.0, 1e10), (-1.0, f32::NAN)] {
            let mut values = [2.0 * sign, 4.0 * sign, sky, sky, sky];
            DepthEncoding::Linear { near: None, far: None }.convert(&mut values);
            assert_eq!(values, [1.0, 0.5, SKY, SKY, SKY], "a sky of {sky}");
        }
    }

    #[test]
    fn every_encoding_gives_near_over_z() {
        // Distances 2, 4 and 8, then the sky, seen with the near plane at 2 and the far plane at 10.
        let cases = [
            (DepthEncoding::Reversed, [1.0, 0.5, 0.25, f32::NAN]),
            (DepthEncoding::Linear { near: None, far: None }, [2.0, 4.0, 8.0, f32::INFINITY]),
            (DepthEncoding::Linear { near: None, far: None }, [-2.0, -4.0, -8.0, -1e10]),
            (DepthEncoding::Linear { near: Some(2.0), far: Some(10.0) }, [0.2, 0.4, 0.8, 1.0]),
            (DepthEncoding::Standard { near_over_far: 0.2 }, [0.0, 0.625, 0.9375, 1.0]),
        ];
        for (encoding, mut values) in cases {
            encoding.convert(&mut values);
            for (value, expected) in values.iter().zip([1.0, 0.5, 0.25, 0.0]) {
                assert!((value - expected).abs() < 1e-6, "{encoding:?} gave {values:?}");
            }
        }
    }
}
