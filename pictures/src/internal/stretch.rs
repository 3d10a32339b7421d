//! Laying one picture over another, with no filtering.

use std::borrow::Cow;

use super::Place;
use crate::{Frame, Pixels, Rect};

/// Which of a picture's `count` columns or rows shows at one of a frame's, when it is stretched over all `side` of those.
#[inline]
pub fn stretched_place(at: usize, side: usize, count: usize) -> usize {
    (2 * at + 1) * count / (2 * side)
}

impl Frame {
    /// A picture of these columns and rows of it, without depth.
    #[doc(hidden)]
    pub fn picked(&self, columns: &[usize], rows: &[usize]) -> Self {
        let indices = rows.iter().flat_map(|y| columns.iter().map(move |x| y * self.width + x));
        let pixels = match &self.pixels {
            Pixels::Eight(pixels) => Pixels::Eight(indices.map(|index| pixels[index]).collect()),
            Pixels::Sixteen(pixels) => Pixels::Sixteen(indices.map(|index| pixels[index]).collect()),
        };
        Self { width: columns.len(), height: rows.len(), pixels, depth: None }
    }

    /// Its pixels, stretched to this size.
    #[doc(hidden)]
    pub fn stretched(&self, size: [usize; 2]) -> Cow<'_, Self> {
        if self.size() == size {
            return Cow::Borrowed(self);
        }
        let [columns, rows] = [0, 1]
            .map(|axis| Vec::from_iter((0..size[axis]).map(|at| stretched_place(at, size[axis], self.size()[axis]))));
        Cow::Owned(self.picked(&columns, &rows))
    }

    /// What lies under a tile that was cut from a picture of its size.
    #[doc(hidden)]
    pub fn under(&self, tile: &Self, Place { origin: [x, y], .. }: Place) -> Cow<'_, Self> {
        if tile.size() == self.size() {
            return Cow::Borrowed(self);
        }
        Cow::Owned(self.crop(Rect { x, y, width: tile.width, height: tile.height }))
    }
}
