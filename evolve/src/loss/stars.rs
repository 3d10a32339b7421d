//! The pixels that a texture's statistics are taken from.
//!
//! A star is a pixel and a ring of eight round it at each of several distances. A block holds one point of 256 stars, so
//! filters are sums of blocks, and a graph is sampled just as the picture is, with no picture drawn in between.

use fastrand::Rng;
use scumble_model::Frame;

use super::{Pixel, Visible, is_visible, pixel_at};
use crate::interpreter::LANES;

/// A ring has a point ahead in each direction, and after it the one behind.
pub(super) const DIRECTIONS: [[isize; 2]; 4] = [[1, 0], [1, 1], [0, 1], [-1, 1]];
pub(super) const RING_POINTS: usize = 2 * DIRECTIONS.len();
const MOST_RINGS: usize = 6;
/// A large picture is looked at as if it had at most so many pixels a side.
const LARGEST_SIDE: usize = 384;
/// A block has a star in each cell of a square grid of this side.
const GRID: usize = LANES.isqrt();

pub(super) struct Star {
    /// The innermost ring's distance in pixels. Each next ring has twice the last one's.
    pub inner_radius: usize,
    pub rings: usize,
    /// The centre, and then ring after ring.
    offsets: Vec<[isize; 2]>,
}

impl Star {
    pub fn fitting(picture: &Frame) -> Self {
        let side = picture.width.min(picture.height);
        let inner_radius = side.div_ceil(LARGEST_SIDE);
        // The outermost ring reaches at most a quarter of the way across.
        let doublings = (side / (4 * inner_radius)).max(1).ilog2() as usize;
        let rings = (doublings + 1).min(MOST_RINGS);
        let mut offsets = vec![[0, 0]];
        for ring in 0..rings {
            let radius = (inner_radius << ring) as isize;
            for [x, y] in DIRECTIONS {
                offsets.push([x * radius, y * radius]);
                offsets.push([-x * radius, -y * radius]);
            }
        }
        Self { inner_radius, rings, offsets }
    }

    /// Scatters stars over what is visible of a picture, and gives a block of pixels for each of their points.
    pub fn scatter(&self, picture: &Frame, visible: &Visible, rng: &mut Rng) -> Vec<Vec<Pixel>> {
        let mut blocks = vec![Vec::new(); self.offsets.len()];
        for cell in 0..LANES {
            let x = (cell % GRID * picture.width + rng.usize(..picture.width)) / GRID;
            let y = (cell / GRID * picture.height + rng.usize(..picture.height)) / GRID;
            let mut centre = [x, y];
            if !is_visible(picture, y * picture.width + x) {
                centre = pixel_at(picture, visible.index(rng.usize(..visible.count())));
            }
            for (block, &offset) in blocks.iter_mut().zip(&self.offsets) {
                block.push(visible_point(picture, centre, offset));
            }
        }
        blocks
    }
}

/// The pixel at an offset from a visible one. If that is hidden, it is the opposite one, or else one that is nearer.
fn visible_point(picture: &Frame, [x, y]: Pixel, [mut dx, mut dy]: [isize; 2]) -> Pixel {
    loop {
        for sign in [1, -1] {
            let column = mirrored(x as isize + sign * dx, picture.width);
            let row = mirrored(y as isize + sign * dy, picture.height);
            if is_visible(picture, row * picture.width + column) {
                return [column, row];
            }
        }
        dx /= 2;
        dy /= 2;
    }
}

/// A coordinate, reflected back at the picture's borders.
fn mirrored(coordinate: isize, side: usize) -> usize {
    let folded = coordinate.rem_euclid(2 * side as isize) as usize;
    folded.min(2 * side - 1 - folded)
}
