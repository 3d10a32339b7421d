//! Where a tile's pixels lie within a plane, and the clamped border round them.

use std::ops::Range;

use scumble_model::Rect;

/// Floats that the inner loops handle at once. Every range that they run over is a whole number of blocks.
pub(crate) const BLOCK: usize = 64;

/// Which sides of a tile are edges of its picture. Those are clamped; along the others, outputs within the network's
/// radius mean nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Edges {
    pub left: bool,
    pub right: bool,
    pub top: bool,
    pub bottom: bool,
}

impl Edges {
    /// The edges of a whole picture.
    pub const ALL: Self = Self { left: true, right: true, top: true, bottom: true };

    /// The edges of a part of a tile that has these edges and this size.
    pub fn of_part(self, part: Rect, [width, height]: [usize; 2]) -> Self {
        Self {
            left: self.left && part.x == 0,
            right: self.right && part.x + part.width == width,
            top: self.top && part.y == 0,
            bottom: self.bottom && part.y + part.height == height,
        }
    }

    /// The part of a tile of this size that is right after layers with this radius. It may be empty.
    pub fn valid(self, [width, height]: [usize; 2], radius: usize) -> Rect {
        let inset = |is_edge: bool| if is_edge { 0 } else { radius };
        let (x, y) = (inset(self.left).min(width), inset(self.top).min(height));
        let (width, height) = (width - x, height - y);
        Rect { x, y, width: width.saturating_sub(inset(self.right)), height: height.saturating_sub(inset(self.bottom)) }
    }
}

/// A plane is rows of `stride` floats, each ending in the pad to its right and the pad to the left of the next, with
/// a margin before the first and after the last. Loops run straight through the pads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Grid {
    pub width: usize,
    pub height: usize,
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
        let origin = 2 * (pad * stride + pad + BLOCK).next_multiple_of(BLOCK);
        // Planes a whole number of pages apart would compete for the same cache sets.
        let plane = (2 * origin + height * stride).next_multiple_of(1024) + 144;
        Self { width, height, stride, origin, plane }
    }

    pub fn size(self) -> [usize; 2] {
        [self.width, self.height]
    }

    pub fn row(self, y: usize) -> Range<usize> {
        let start = self.origin + y * self.stride;
        start..start + self.width
    }

    /// Whole blocks that cover a rectangle's rows, and `reach` pixels in every direction beyond.
    pub fn blocks(self, rows: Rect, reach: usize) -> Range<usize> {
        let start = self.origin + rows.y * self.stride - reach * (self.stride + 1);
        let end = self.origin + (rows.y + rows.height + reach) * self.stride;
        // Starting on a cache line keeps the loads of the centre tap aligned.
        let start = start / 16 * 16;
        start..start + (end - start).next_multiple_of(BLOCK)
    }

    /// The top and bottom rows with `reach` pixels of pad, each with the distance to the next row outwards.
    fn end_rows(self, edges: Edges, reach: usize) -> impl Iterator<Item = (Range<usize>, isize)> {
        let ends = [(edges.top, 0, -(self.stride as isize)), (edges.bottom, self.height - 1, self.stride as isize)];
        let padded = move |y| self.row(y).start - reach..self.row(y).end + reach;
        ends.into_iter().filter(|end| end.0).map(move |(_, y, outwards)| (padded(y), outwards))
    }

    /// Calls `visit` with each left or right edge pixel and each of the `reach` pad pixels beside it.
    #[inline(always)]
    fn for_sides(self, edges: Edges, reach: usize, mut visit: impl FnMut(usize, usize)) {
        for distance in 1..=reach {
            if edges.left {
                (0..self.height).map(|y| self.row(y).start).for_each(|edge| visit(edge, edge - distance));
            }
            if edges.right {
                (0..self.height).map(|y| self.row(y).end - 1).for_each(|edge| visit(edge, edge + distance));
            }
        }
    }

    /// Repeats the edge pixels `reach` pixels outwards.
    pub fn clamp(self, plane: &mut [f32], edges: Edges, reach: usize) {
        self.for_sides(edges, reach, |edge, pad| plane[pad] = plane[edge]);
        for (row, outwards) in self.end_rows(edges, reach) {
            for distance in 1..=reach as isize {
                plane.copy_within(row.clone(), row.start.wrapping_add_signed(distance * outwards));
            }
        }
    }

    /// The gradient of [`Grid::clamp`]: moves what lies in the pads onto the edge pixels that they repeat.
    pub fn fold(self, plane: &mut [f32], edges: Edges, reach: usize) {
        for (row, outwards) in self.end_rows(edges, reach) {
            for distance in 1..=reach as isize {
                for edge in row.clone() {
                    plane[edge] += std::mem::take(&mut plane[edge.wrapping_add_signed(distance * outwards)]);
                }
            }
        }
        self.for_sides(edges, reach, |edge, pad| plane[edge] += std::mem::take(&mut plane[pad]));
    }
}
