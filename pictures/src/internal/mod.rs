//! What Scumble's other crates need of frames. It is hidden from the docs, and may change in any release.

mod sample;
mod stretch;
mod tiles;

use std::ops::Range;

pub use sample::{Sample, saturate};
pub use stretch::stretched_place;
pub use tiles::{Halo, Place};

use crate::{Frame, Pixels, Rect};

impl Pixels {
    /// New pixels of the same bit depth as these, from values in 0..1.
    #[doc(hidden)]
    pub fn alike(&self, values: impl Iterator<Item = [f32; 4]>) -> Self {
        match self {
            Self::Eight(_) => Self::Eight(values.map(|pixel| pixel.map(Sample::from_unit)).collect()),
            Self::Sixteen(_) => Self::Sixteen(values.map(|pixel| pixel.map(Sample::from_unit)).collect()),
        }
    }
}

impl Rect {
    /// The rectangle with a margin round it, as far as a picture of this size goes.
    #[doc(hidden)]
    pub fn grown(self, margin: usize, [width, height]: [usize; 2]) -> Self {
        let left = self.x.saturating_sub(margin);
        let top = self.y.saturating_sub(margin);
        let right = (self.x + self.width + margin).min(width);
        let bottom = (self.y + self.height + margin).min(height);
        Self { x: left, y: top, width: right - left, height: bottom - top }
    }

    /// The index ranges of its rows, in a picture `stride` pixels wide.
    #[doc(hidden)]
    pub fn rows(self, stride: usize) -> impl Iterator<Item = Range<usize>> {
        (self.y..self.y + self.height).map(move |y| {
            let start = y * stride + self.x;
            start..start + self.width
        })
    }
}

impl Frame {
    /// The place of a frame that is the whole picture.
    #[doc(hidden)]
    pub fn whole(&self) -> Place {
        Place { origin: [0, 0], picture: self.size() }
    }

    /// A picture of the same size with other pixels and no depth.
    #[doc(hidden)]
    pub fn with_pixels(&self, pixels: Pixels) -> Self {
        Self { width: self.width, height: self.height, pixels, depth: None }
    }
}
