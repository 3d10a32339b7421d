//! Putting the after back on the before's pixel grid.

use std::{array, ops::Range};

use super::{
    Alignment,
    resample::{Cells, Filter, resample, unpremultiply},
};
use crate::{Frame, Rect};

impl Alignment {
    /// The before and the after on the before's pixel grid, both cropped to [`Self::shared_part`].
    ///
    /// A shift by whole pixels is an exact copy. Otherwise the after is resampled, and loses its depth if it had any.
    ///
    /// # Panics
    ///
    /// If the pictures share no pixel. They always share some under the alignment that [`super::find`] gave for them.
    pub fn undo(&self, before: &Frame, after: &Frame) -> [Frame; 2] {
        let part = self.shared_part(before.size(), after.size());
        assert!(part.width > 0 && part.height > 0, "the aligned pictures share no pixel");
        let corner = [self.to_after(0, part.x as f64), self.to_after(1, part.y as f64)];
        if self.scale == [1.0; 2] && corner.iter().all(|position| position.fract() == 0.0) {
            let part_of_after = Rect { x: corner[0] as usize, y: corner[1] as usize, ..part };
            return [before.crop(part), after.crop(part_of_after)];
        }

        let size = [part.width, part.height];
        let cells = array::from_fn(|axis| Cells { start: corner[axis], spacing: self.scale[axis], count: size[axis] });
        [before.crop(part), resampled(after, cells)]
    }

    /// The pixels of the before whose centres lie in the after, given the width and height of each. It may be empty.
    pub fn shared_part(&self, before: [usize; 2], after: [usize; 2]) -> Rect {
        let [columns, rows]: [Range<usize>; 2] = array::from_fn(|axis| {
            let first_pixel_from = |position: f64| {
                let pixel = (self.to_before(axis, position) - 0.5).ceil();
                pixel.clamp(0.0, before[axis] as f64) as usize
            };
            first_pixel_from(0.0)..first_pixel_from(after[axis] as f64)
        });
        Rect { x: columns.start, y: rows.start, width: columns.len(), height: rows.len() }
    }
}

/// A picture stretched to this width and height, without its depth. At its own size it is an exact copy.
pub fn resized(frame: &Frame, size: [usize; 2]) -> Frame {
    let spacing = |axis: usize| frame.size()[axis] as f64 / size[axis] as f64;
    resampled(frame, array::from_fn(|axis| Cells { start: 0.0, spacing: spacing(axis), count: size[axis] }))
}

fn resampled(frame: &Frame, cells: [Cells; 2]) -> Frame {
    let premultiplied = |index| {
        let [red, green, blue, alpha] = frame.pixels.unit(index);
        [red * alpha, green * alpha, blue * alpha, alpha]
    };
    let values = resample(frame.size(), premultiplied, cells, Filter::Lanczos);
    let pixels = frame.pixels.alike(values.into_iter().map(unpremultiply));
    Frame { width: cells[0].count, height: cells[1].count, pixels, depth: None }
}
