//! Which sides of a tile are edges of its picture, and so which of its pixels come out right.

use scumble_model::plan::Level;
use scumble_pictures::Rect;

/// Where a tile lies.
///
/// The steps before the last doubling need far more of the picture than the others, so they run on a larger part of it
/// that holds the tile: its context. That is treated as a picture of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// The tile within its context.
    pub tile: Rect,
    /// The tile's.
    pub edges: Edges,
    /// The context's size.
    pub context: [usize; 2],
}

impl Bounds {
    /// The size of what runs at a level.
    pub(crate) fn size_at(self, level: Level) -> [usize; 2] {
        if level == Level::Full { [self.tile.width, self.tile.height] } else { level.size(self.context) }
    }

    /// Where that lies within the context.
    pub(crate) fn origin_at(self, level: Level) -> [usize; 2] {
        if level == Level::Full { [self.tile.x, self.tile.y] } else { [0, 0] }
    }

    /// Which of its sides are clamped.
    pub(crate) fn edges_at(self, level: Level) -> Edges {
        if level == Level::Full { self.edges } else { Edges::ALL }
    }
}

/// Which sides of a tile are edges of its picture. Those are clamped; along the others, outputs within the plan's
/// near radius mean nothing.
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
