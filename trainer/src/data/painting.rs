//! A painting in the place of a pair.

use scumble_pictures::{
    align,
    codecs::{Pair, PairFiles, PictureError, ReadOptions, Warning},
};

/// A painting with more pixels than this is shrunk to them, so that its marks are of a size that a network can draw.
const PAINTING_PIXELS: f64 = 1024.0 * 768.0;

/// A painting as its own before and after, resized for marks of this size.
pub(super) fn read(
    files: &PairFiles,
    options: &ReadOptions,
    mark_size: f32,
    warnings: &mut Vec<Warning>,
) -> Result<Pair, PictureError> {
    let painting = files.input.read_with(options, warnings)?;
    let shrinking = (PAINTING_PIXELS / painting.area() as f64).sqrt().min(1.0);
    let height = (shrinking * painting.height as f64).round().max(1.0) as usize;
    let factor = f64::from(mark_size) * shrinking;
    let painting =
        align::resized(&painting, painting.size().map(|side| (side as f64 * factor).round().max(1.0) as usize));
    let mut pair = Pair::new(painting.clone(), painting);
    pair.height = height;
    Ok(pair)
}
