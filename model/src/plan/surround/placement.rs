//! Where on the screen the pixels lie that a plan is run on.

use scumble_pictures::{Place, Rect};

/// What a picture's columns and rows stand for. The picture is a frame, a tile of one, or a phase of a [grid](super::Grid).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The columns and rows that have been cut off its left and top.
    pub(super) cut: [usize; 2],
    /// What is given at the top left before any cut, and its change from one pixel to the next.
    pub(super) first_pixel: [u32; 2],
    pub(super) pixel_step: u32,
    pub(super) first_uv: [f32; 2],
    pub(super) uv_step: [f32; 2],
}

impl From<Place> for Placement {
    fn from(place: Place) -> Self {
        Self {
            cut: place.origin,
            first_pixel: [0; 2],
            pixel_step: 1,
            first_uv: place.picture.map(|side| 1.0 / side as f32 - 1.0),
            uv_step: place.picture.map(|side| 2.0 / side as f32),
        }
    }
}

impl Placement {
    /// That of a part of the picture.
    pub fn of(self, part: Rect) -> Self {
        Self { cut: [self.cut[0] + part.x, self.cut[1] + part.y], ..self }
    }

    /// The [pixel](crate::plan::Given::Pixel) that is given at a column and row.
    #[inline(always)]
    pub fn pixel(self, x: usize, y: usize) -> [u32; 2] {
        let along = |axis: usize, at: usize| {
            self.first_pixel[axis].wrapping_add(((self.cut[axis] + at) as u32).wrapping_mul(self.pixel_step))
        };
        [along(0, x), along(1, y)]
    }

    /// The [position](crate::plan::Given::Uv) of its centre.
    #[inline(always)]
    pub fn uv(self, x: usize, y: usize) -> [f32; 2] {
        let along = |axis: usize, at: usize| self.first_uv[axis] + (self.cut[axis] + at) as f32 * self.uv_step[axis];
        [along(0, x), along(1, y)]
    }
}
