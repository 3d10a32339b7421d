//! Reading a guide. Its numbers are data, so no profile or curve applies, and alpha is only a fourth channel.

use std::path::Path;

use super::{
    Concern, PictureError, ReadOptions, Warning,
    formats::{self, Pass},
    picture::integer_pixels,
};
use crate::{Frame, Pixels, Sample};

/// How far a filter's ringing may take a float past its range.
const TOLERANCE: f32 = 0.1;

/// Reads a guide, and adds to `warnings`. Grey fills the first three channels, and a missing fourth is 1.
///
/// Floats lie in 0..1. If any of the first three channels is negative, as in a renderer's normals, those lie in -1..1,
/// and where all three are 0, which is the sky, they stay so.
pub fn read_guide(path: &Path, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Result<Frame, PictureError> {
    let stored = formats::decode_file(path, Pass::Guide(options.guide_layer.as_deref()))?;
    let [width, height] = stored.size();
    let pixels = match stored.bytes_per_sample() {
        1 => Pixels::Eight(integer_pixels(stored.image.into_rgba8().into_raw(), false)),
        2 => Pixels::Sixteen(integer_pixels(stored.image.into_rgba16().into_raw(), false)),
        _ => Pixels::Sixteen(float_pixels(stored.image.into_rgba32f().as_chunks().0, path, warnings)?),
    };
    Ok(Frame { width, height, pixels, depth: None })
}

fn float_pixels(pixels: &[[f32; 4]], path: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<[u16; 4]>, PictureError> {
    if let Some(&value) = pixels.as_flattened().iter().find(|value| value.abs() > 1.0 + TOLERANCE) {
        return Err(PictureError::GuideRange(path.into(), value));
    }
    let is_signed = pixels.iter().any(|pixel| pixel[..3].iter().any(|&value| value < -TOLERANCE));
    if is_signed {
        warnings.push(Warning::new(path, Concern::SignedGuide));
    }
    let unit = |[x, y, z, w]: [f32; 4]| {
        if is_signed && [x, y, z] != [0.0; 3] { [x / 2.0 + 0.5, y / 2.0 + 0.5, z / 2.0 + 0.5, w] } else { [x, y, z, w] }
    };
    Ok(pixels.iter().map(|&pixel| unit(pixel).map(u16::from_unit)).collect())
}
