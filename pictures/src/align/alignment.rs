//! A scale and a shift along each axis.

use std::{array, fmt};

/// Where each point of the before lies in the after: at `scale * point + shift`, across and down.
///
/// Points are in pixels from the top left corner, so the first pixel's centre is at 0.5 and a pure resize has no shift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    /// The after's pixels for each pixel of the before: above 0.
    pub scale: [f64; 2],
    /// Where the before's top left corner lies, in the after's pixels.
    pub shift: [f64; 2],
}

impl Alignment {
    /// Nothing has moved. The after may still be larger or smaller at the right and the bottom.
    pub const IDENTITY: Self = Self { scale: [1.0; 2], shift: [0.0; 2] };

    /// The whole before stretched over the whole after.
    pub(super) fn resize(before: [usize; 2], after: [usize; 2]) -> Self {
        Self { scale: array::from_fn(|axis| after[axis] as f64 / before[axis] as f64), shift: [0.0; 2] }
    }

    /// Where a position along one axis of the before lies in the after.
    pub(super) fn to_after(self, axis: usize, position: f64) -> f64 {
        self.scale[axis] * position + self.shift[axis]
    }

    /// Where a position along one axis of the after lies in the before.
    pub(super) fn to_before(self, axis: usize, position: f64) -> f64 {
        (position - self.shift[axis]) / self.scale[axis]
    }

    /// The most that the two differ along either axis, over a before of this size and in its pixels.
    pub(super) fn distance(self, other: Self, before: [usize; 2]) -> f64 {
        let mut distance = 0.0_f64;
        for (axis, length) in before.into_iter().enumerate() {
            for end in [0.0, length as f64] {
                distance = distance.max((self.to_before(axis, other.to_after(axis, end)) - end).abs());
            }
        }
        distance
    }
}

impl fmt::Display for Alignment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let moved = format!("moved by ({:.2}, {:.2}) pixels", self.shift[0], self.shift[1]);
        let resized = format!("resized by {:.3} × {:.3}", self.scale[0], self.scale[1]);
        let is_moved = self.shift != Self::IDENTITY.shift;
        let is_resized = self.scale != Self::IDENTITY.scale;
        match (is_moved, is_resized) {
            (true, true) => write!(formatter, "{moved} and {resized}"),
            (true, false) => formatter.write_str(&moved),
            (false, true) => formatter.write_str(&resized),
            (false, false) => formatter.write_str("neither moved nor resized"),
        }
    }
}
