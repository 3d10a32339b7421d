//! The fixed filters through which a cell perceives its neighbours.

/// Each filter's weights over a 3×3 window, row by row: the pixel itself, Sobel's slopes across and down, and a
/// Laplacian. [`Operation::Perceive`](super::Operation::Perceive) gives every group of a value through the first, then
/// every group through the second, and so on.
pub const PERCEPTION: [[f32; 9]; 4] = [
    [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0],
    [-0.5, 0.0, 0.5, -1.0, 0.0, 1.0, -0.5, 0.0, 0.5],
    [-0.5, -1.0, -0.5, 0.0, 0.0, 0.0, 0.5, 1.0, 0.5],
    [0.25, 0.5, 0.25, 0.5, -3.0, 0.5, 0.25, 0.5, 0.25],
];

/// One tap of one of those filters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PerceivedTap {
    /// Pixels to the right.
    pub dx: i32,
    /// Pixels down.
    pub dy: i32,
    /// Never 0.
    pub weight: f32,
}

/// The taps of a filter that count.
pub fn perceived_taps(filter: usize) -> impl Iterator<Item = PerceivedTap> {
    let taps = (0..).zip(PERCEPTION[filter]).filter(|&(_, weight)| weight != 0.0);
    taps.map(|(tap, weight)| PerceivedTap { dx: tap % 3 - 1, dy: tap / 3 - 1, weight })
}
