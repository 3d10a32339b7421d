//! Which sides of a tile are edges of its picture, and so which of its pixels come out right.

use scumble_pictures::Rect;

/// Which sides of a tile are edges of its picture. Those are clamped; along the others, outputs within the plan's
/// radius mean nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is a side")]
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

    /// The part of a tile of this size that is right after steps with this radius. It may be empty.
    pub fn valid(self, [width, height]: [usize; 2], radius: usize) -> Rect {
        let inset = |is_edge: bool| if is_edge { 0 } else { radius };
        let x = inset(self.left).min(width);
        let y = inset(self.top).min(height);
        Rect {
            x,
            y,
            width: (width - x).saturating_sub(inset(self.right)),
            height: (height - y).saturating_sub(inset(self.bottom)),
        }
    }
}
