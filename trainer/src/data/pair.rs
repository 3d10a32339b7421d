//! A pair in memory. Training reads its pictures here and nowhere else.

use scumble_pictures::{
    Frame, align,
    codecs::{PairFiles, PictureError, ReadOptions, Warning},
};

/// A painting with more pixels than this is shrunk to them, so that its marks are of a size that a network can draw.
const PAINTING_PIXELS: f64 = 1024.0 * 768.0;

/// Two pictures of one size.
pub(crate) struct Pair {
    pub input: Frame,
    pub target: Frame,
    /// That of the frame which the look is meant for, before any part of it was cut off.
    pub height: usize,
}

impl Pair {
    pub fn read(files: &PairFiles, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Result<Self, PictureError> {
        let [input, target] = files.read_with(options, warnings)?;
        let height = if options.align { files.input.read_with(options, &mut Vec::new())?.height } else { input.height };
        Ok(Self { input, target, height })
    }

    /// A painting as its own before and after, resized for marks of this size.
    pub fn of_painting(
        files: &PairFiles,
        options: &ReadOptions,
        mark_size: f32,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self, PictureError> {
        let painting = files.input.read_with(options, warnings)?;
        let shrinking = (PAINTING_PIXELS / painting.area() as f64).sqrt().min(1.0);
        let height = (shrinking * painting.height as f64).round().max(1.0) as usize;
        let factor = f64::from(mark_size) * shrinking;
        let painting =
            align::resized(&painting, painting.size().map(|side| (side as f64 * factor).round().max(1.0) as usize));
        Ok(Self { input: painting.clone(), target: painting, height })
    }
}
