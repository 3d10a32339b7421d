//! A pair in memory. Training reads its pictures here and nowhere else.

use scumble_pictures::{
    Frame,
    codecs::{PairFiles, PictureError, ReadOptions, Warning},
};

/// Two pictures of one size.
pub(crate) struct Pair {
    pub input: Frame,
    pub target: Frame,
}

impl Pair {
    pub fn read(files: &PairFiles, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Result<Self, PictureError> {
        let [input, target] = files.read_with(options, warnings)?;
        Ok(Self { input, target })
    }
}
