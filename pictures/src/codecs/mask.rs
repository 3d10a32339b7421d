//! Reading a mask. Its numbers are data, so no profile or curve applies.

use std::path::Path;

use super::{
    PictureError,
    formats::{self, Pass},
    stored::AlphaKind,
};
use crate::{Frame, Pixels, Sample, saturate};

/// Reads a mask as an opaque grey picture. Colour counts by the mean of its channels, and what is transparent as black.
pub fn read_mask(path: &Path) -> Result<Frame, PictureError> {
    let stored = formats::decode_file(path, Pass::Colour(None))?;
    let [width, height] = stored.size();
    let samples = stored.image.into_rgba32f();
    let pixels = samples.as_chunks::<4>().0;
    let has_alpha = matches!(stored.alpha, AlphaKind::Straight | AlphaKind::Undeclared)
        && pixels.iter().any(|&[.., alpha]| alpha > 0.0);
    let greys = pixels.iter().map(|&[red, green, blue, alpha]| {
        let grey = u16::from_unit((red + green + blue) / 3.0 * if has_alpha { saturate(alpha) } else { 1.0 });
        [grey, grey, grey, u16::MAX]
    });
    Ok(Frame { width, height, pixels: Pixels::Sixteen(greys.collect()), depth: None })
}
