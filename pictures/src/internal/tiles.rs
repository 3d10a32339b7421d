//! Filtering a picture in place, a tile at a time, for pictures too large for a texture or to be held twice.

use crate::{Frame, Pixels, Rect};

/// Where a frame lies in the picture that it was cut from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The picture's column and row at the frame's top left.
    pub origin: [usize; 2],
    /// The picture's width and height.
    pub picture: [usize; 2],
}

impl Place {
    /// The place of a part of this frame.
    pub fn of(self, part: Rect) -> Self {
        Self { origin: [self.origin[0] + part.x, self.origin[1] + part.y], ..self }
    }
}

/// What a filter needs round a part of a picture, to give it as it would within the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halo {
    /// How many pixels away the picture can still change a result.
    pub radius: usize,
    /// What the filter is given must start at a column and a row that are multiples of this.
    pub alignment: usize,
}

impl Halo {
    /// What to read for this part of a picture of this size.
    pub fn around(self, part: Rect, picture: [usize; 2]) -> Rect {
        let grown = part.grown(self.radius, picture);
        let left = grown.x % self.alignment;
        let above = grown.y % self.alignment;
        Rect { x: grown.x - left, y: grown.y - above, width: grown.width + left, height: grown.height + above }
    }

    /// The most pixels that it adds to a part's width or height.
    pub fn most_added(self) -> usize {
        2 * self.radius + self.alignment - 1
    }
}

/// A filtered tile that waits to be written back.
struct FilteredTile {
    /// The filter's result for all of `read`.
    pixels: Pixels,
    /// The part of the picture that the filter was given.
    read: Rect,
    /// The part of `read` that is far enough from the cuts to be right.
    kept: Rect,
}

impl Frame {
    /// Replaces the pixels with what `filter` makes of them, handing it tiles of at most `limit` pixels each way that
    /// overlap by the halo, so that there is no seam. `limit` must be three times its radius and twice its alignment.
    #[doc(hidden)]
    pub fn filter_in_tiles<E>(
        &mut self,
        limit: [usize; 2],
        halo: Halo,
        mut filter: impl FnMut(&Frame, Place) -> Result<Pixels, E>,
    ) -> Result<(), E> {
        if self.width <= limit[0] && self.height <= limit[1] {
            self.pixels = filter(self, self.whole())?;
            return Ok(());
        }
        let kept_width = limit[0] - halo.most_added();
        let kept_height = limit[1] - halo.most_added();
        let mut row_above = Vec::new();
        for y in (0..self.height).step_by(kept_height) {
            let mut row = Vec::new();
            for x in (0..self.width).step_by(kept_width) {
                let width = kept_width.min(self.width - x);
                let height = kept_height.min(self.height - y);
                let kept = Rect { x, y, width, height };
                let read = halo.around(kept, self.size());
                let pixels = filter(&self.crop(read), self.whole().of(read))?;
                row.push(FilteredTile { pixels, read, kept });
            }
            // A row of tiles is written only once the row below has read its share of the original.
            self.write_back(row_above);
            row_above = row;
        }
        self.write_back(row_above);
        Ok(())
    }

    fn write_back(&mut self, tiles: Vec<FilteredTile>) {
        for FilteredTile { pixels, read, kept } in tiles {
            let kept_in_tile = Rect { x: kept.x - read.x, y: kept.y - read.y, ..kept };
            for (to, from) in kept.rows(self.width).zip(kept_in_tile.rows(read.width)) {
                match (&mut self.pixels, &pixels) {
                    (Pixels::Eight(all), Pixels::Eight(tile)) => all[to].copy_from_slice(&tile[from]),
                    (Pixels::Sixteen(all), Pixels::Sixteen(tile)) => all[to].copy_from_slice(&tile[from]),
                    _ => unreachable!("a filter keeps the bit depth"),
                }
            }
        }
    }
}
