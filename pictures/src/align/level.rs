//! A pair of pictures seen on one grid of square cells, laid over the before.

use super::{Alignment, edges::Edges, pyramid::Pyramid, resample::Cells};

pub(super) struct Level<'a> {
    pub before: &'a Pyramid,
    pub after: &'a Pyramid,
    /// The side of a cell, in the before's pixels.
    pub spacing: f64,
    pub before_edges: Edges,
}

impl<'a> Level<'a> {
    pub fn new(before: &'a Pyramid, after: &'a Pyramid, spacing: f64) -> Self {
        let before_edges = Edges::new(before, grid(before.size, [spacing; 2]));
        Self { before, after, spacing, before_edges }
    }

    /// The after's edges in the same cells as the before's, if this is how the two lie.
    pub fn after_edges(&self, alignment: Alignment) -> Edges {
        let cells = [0, 1].map(|axis| Cells {
            start: alignment.shift[axis],
            spacing: self.spacing * alignment.scale[axis],
            count: self.before_edges.size[axis],
        });
        Edges::new(self.after, cells)
    }

    /// The most that two alignments differ, in cells.
    pub fn distance(&self, first: Alignment, second: Alignment) -> f64 {
        first.distance(second, self.before.size) / self.spacing
    }
}

/// Cells of this width and height that cover a picture.
pub(super) fn grid(size: [usize; 2], spacing: [f64; 2]) -> [Cells; 2] {
    [0, 1].map(|axis| {
        let count = (size[axis] as f64 / spacing[axis]).ceil() as usize;
        Cells { start: 0.0, spacing: spacing[axis], count }
    })
}
