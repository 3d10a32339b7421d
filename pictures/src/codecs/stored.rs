//! A picture as its file stores it.

use image::DynamicImage;

use super::colour_space::ColourSpace;

/// What a format says of a file's fourth channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AlphaKind {
    Straight,
    /// Colour has been multiplied by it.
    Premultiplied,
    /// It is padding or data, and not transparency.
    Unused,
    /// The header says that there is none, as some programs write for a true alpha too.
    Undeclared,
}

/// A decoded picture, upright, with what its file states about its numbers.
pub(super) struct Stored {
    pub image: DynamicImage,
    pub alpha: AlphaKind,
    pub colour_space: ColourSpace,
    /// Whether this is the first of several frames or pages.
    pub has_more_frames: bool,
}

impl Stored {
    /// A still picture in sRGB with straight alpha, as a file is unless it says otherwise.
    pub fn plain(image: impl Into<DynamicImage>) -> Self {
        Self {
            image: image.into(),
            alpha: AlphaKind::Straight,
            colour_space: ColourSpace::Srgb,
            has_more_frames: false,
        }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.image.width() as usize, self.image.height() as usize]
    }

    /// 1 and 2 are integers, and 4 is a float.
    pub fn bytes_per_sample(&self) -> u8 {
        let layout = self.image.color();
        layout.bytes_per_pixel() / layout.channel_count()
    }
}
