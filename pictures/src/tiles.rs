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

    /// The position input `(u, v, u², v²)` at a pixel of the frame.
    #[inline]
    pub fn position(self, x: usize, y: usize) -> [f32; 4] {
        let along =
            |axis: usize, at: usize| (2 * (self.origin[axis] + at) + 1) as f32 / self.picture[axis] as f32 - 1.0;
        let (u, v) = (along(0, x), along(1, y));
        [u, v, u * u, v * v]
    }
}

/// A filtered tile that waits to be written back.
struct Finished {
    pixels: Pixels,
    /// What was read, and what of that is right.
    read: Rect,
    kept: Rect,
}

impl Frame {
    /// Replaces the pixels with what `filter` makes of them, handing it tiles of at most `limit` pixels each way that
    /// overlap by `radius`, so that there is no seam. `limit` must be at least three times `radius`.
    #[doc(hidden)]
    pub fn filter_in_tiles<E>(
        &mut self,
        limit: [usize; 2],
        radius: usize,
        mut filter: impl FnMut(&Frame, Place) -> Result<Pixels, E>,
    ) -> Result<(), E> {
        if self.width <= limit[0] && self.height <= limit[1] {
            self.pixels = filter(self, self.whole())?;
            return Ok(());
        }
        let [across, down] = limit.map(|side| side - 2 * radius);
        let mut above = Vec::new();
        for y in (0..self.height).step_by(down) {
            let row = (0..self.width).step_by(across).map(|x| {
                let kept = Rect { x, y, width: across.min(self.width - x), height: down.min(self.height - y) };
                let read = kept.grown(radius, self.size());
                Ok(Finished { pixels: filter(&self.crop(read), self.whole().of(read))?, read, kept })
            });
            let row = row.collect::<Result<_, E>>()?;
            // A row of tiles is written only once the row below has read its share of the original.
            self.write_back(std::mem::replace(&mut above, row));
        }
        self.write_back(above);
        Ok(())
    }

    fn write_back(&mut self, tiles: Vec<Finished>) {
        for Finished { pixels, read, kept } in tiles {
            let within = Rect { x: kept.x - read.x, y: kept.y - read.y, ..kept };
            for (to, from) in kept.rows(self.width).zip(within.rows(read.width)) {
                match (&mut self.pixels, &pixels) {
                    (Pixels::Eight(all), Pixels::Eight(tile)) => all[to].copy_from_slice(&tile[from]),
                    (Pixels::Sixteen(all), Pixels::Sixteen(tile)) => all[to].copy_from_slice(&tile[from]),
                    _ => unreachable!("a filter keeps the bit depth"),
                }
            }
        }
    }
}
