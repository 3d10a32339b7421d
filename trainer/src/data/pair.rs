//! A pair in memory. Training reads its pictures here and nowhere else.

use scumble_pictures::{
    Frame,
    codecs::{DepthEncoding, PairFiles, PictureError},
};

/// Two pictures of one size.
pub(crate) struct Pair {
    pub input: Frame,
    pub target: Frame,
}

impl Pair {
    pub fn read(files: &PairFiles, depth: Option<DepthEncoding>) -> Result<Self, PictureError> {
        let [input, target] = files.read(depth)?;
        Ok(Self { input, target })
    }
}
