//! Where a tile's pixels lie within a plane, and the clamped border round them.

use std::ops::Range;

use crate::Edges;

/// Floats that the inner loops handle at once. Every range that they run over is a whole number of runs.
pub(crate) const RUN: usize = 64;
/// Floats in a cache line.
pub(crate) const LINE: usize = 16;
/// Floats in a page of memory.
const PAGE: usize = 1024;

/// A plane is rows of `stride` floats, each ending in the pad to its right and the pad to the left of the next, with
/// a margin before the first and after the last. Loops run straight through the pads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Grid {
    pub width: usize,
    pub height: usize,
    /// Pixels of room on every side.
    pub pad: usize,
    pub stride: usize,
    /// The index of the top left pixel.
    pub origin: usize,
    /// Floats from one plane to the next.
    pub plane: usize,
}

impl Grid {
    pub fn new([width, height]: [usize; 2], pad: usize) -> Self {
        let stride = width + 2 * pad;
        // The backward pass runs over the pad rows, and reads as far again beyond them.
        let origin = 2 * (pad * stride + pad + RUN).next_multiple_of(RUN);
        // Planes a whole number of pages apart would compete for the same cache sets.
        let plane = (2 * origin + height * stride).next_multiple_of(PAGE) + 9 * LINE;
        Self { width, height, pad, stride, origin, plane }
    }

    /// The floats from a pixel to the one `dx` to its right and `dy` below it.
    pub fn shift(self, dx: i32, dy: i32) -> isize {
        dy as isize * self.stride as isize + dx as isize
    }

    #[inline(always)]
    pub fn row(self, y: usize) -> Range<usize> {
        let start = self.origin + y * self.stride;
        start..start + self.width
    }

    /// Whole runs that cover these rows, and `border` pixels in every direction beyond.
    pub fn runs(self, rows: Range<usize>, border: usize) -> Range<usize> {
        let start = self.origin + rows.start * self.stride - border * (self.stride + 1);
        let end = self.origin + (rows.end + border) * self.stride;
        // Starting on a cache line keeps the loads of the centre tap aligned.
        let start = start / LINE * LINE;
        start..start + (end - start).next_multiple_of(RUN)
    }

    /// Whole runs that cover the tile and all of its pads.
    pub fn padded_runs(self) -> Range<usize> {
        self.runs(0..self.height, self.pad)
    }

    /// Repeats the edge pixels `border` pixels outwards.
    pub fn clamp(self, plane: &mut [f32], edges: Edges, border: usize) {
        self.visit_sides(edges, border, |edge, pad| plane[pad] = plane[edge]);
        self.visit_ends(edges, border, |edge_row, pad_start| plane.copy_within(edge_row, pad_start));
    }

    /// The gradient of [`Grid::clamp`]: moves what lies in the pads onto the edge pixels that they repeat.
    pub fn fold(self, plane: &mut [f32], edges: Edges, border: usize) {
        let mut move_onto_edge = |edge: usize, pad: usize| {
            plane[edge] += plane[pad];
            plane[pad] = 0.0;
        };
        self.visit_ends(edges, border, |edge_row, pad_start| {
            for (edge, pad) in edge_row.zip(pad_start..) {
                move_onto_edge(edge, pad);
            }
        });
        self.visit_sides(edges, border, move_onto_edge);
    }

    /// Calls `visit` with each left or right edge pixel and each of the `border` pad pixels beside it.
    #[inline(always)]
    fn visit_sides(self, edges: Edges, border: usize, mut visit: impl FnMut(usize, usize)) {
        for distance in 1..=border {
            if edges.left {
                for y in 0..self.height {
                    let edge = self.row(y).start;
                    visit(edge, edge - distance);
                }
            }
            if edges.right {
                for y in 0..self.height {
                    let edge = self.row(y).end - 1;
                    visit(edge, edge + distance);
                }
            }
        }
    }

    /// Calls `visit` with the top or bottom edge row, widened by `border` pixels each way, and the start of each of
    /// the `border` pad rows beyond it.
    #[inline(always)]
    fn visit_ends(self, edges: Edges, border: usize, mut visit: impl FnMut(Range<usize>, usize)) {
        let widened = |y| self.row(y).start - border..self.row(y).end + border;
        if edges.top {
            let row = widened(0);
            for distance in 1..=border {
                visit(row.clone(), row.start - distance * self.stride);
            }
        }
        if edges.bottom {
            let row = widened(self.height - 1);
            for distance in 1..=border {
                visit(row.clone(), row.start + distance * self.stride);
            }
        }
    }
}
