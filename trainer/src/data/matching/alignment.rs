//! Noticing that a target is its input moved by a few pixels.

use scumble_pictures::{Frame, Rect};

use super::{Pair, Visibility, edge_strength};

/// The largest shift that is looked for.
const REACH: usize = 8;
/// The side of the piece that is compared.
const SIDE: usize = 176;
/// A shift is believed if its correlation is above the first, and beats its rivals' by the second.
const LEAST_CORRELATION: f32 = 0.3;
const LEAST_LEAD: f32 = 0.1;
/// Fewer visible pixels than this match by chance.
const FEWEST_PIXELS: usize = 1024;

/// How far right and down the target's edges lie from the input's, if they clearly match better when moved.
pub(super) fn shift(pair: &Pair, visibility: &Visibility) -> Option<[i32; 2]> {
    let Pair { input, target, .. } = pair;
    let part = visibility.focus(Rect { x: 0, y: 0, width: input.width, height: input.height }, [SIDE; 2]);
    if part.width.min(part.height) < 4 * REACH || visibility.count(part) < FEWEST_PIXELS {
        return None;
    }
    let before = EdgeMap::new(input, part);
    let after = EdgeMap::new(target, part);

    let mut best = [0, 0];
    let mut highest = f32::NEG_INFINITY;
    let reach = REACH as i32;
    for dy in -reach..=reach {
        for dx in -reach..=reach {
            let correlation = before.correlation(&after, [dx, dy]);
            if correlation >= highest {
                best = [dx, dy];
                highest = correlation;
            }
        }
    }
    // A look that draws lines beside edges is more alike to either side of them, but equally so.
    let opposite = before.correlation(&after, [-best[0], -best[1]]);
    let unmoved = before.correlation(&after, [0, 0]);
    let is_clear = highest > LEAST_CORRELATION && highest > unmoved.max(opposite) + LEAST_LEAD;
    is_clear.then_some(best)
}

/// The strength of edges in a part of a picture, less its mean. It is `None` at and beside hidden pixels.
struct EdgeMap {
    strengths: Vec<Option<f32>>,
    width: usize,
    height: usize,
}

impl EdgeMap {
    fn new(frame: &Frame, part: Rect) -> Self {
        let mut strengths = Vec::new();
        for y in part.y..part.y + part.height {
            for x in part.x..part.x + part.width {
                strengths.push(edge_strength(frame, x, y));
            }
        }
        let visible = || strengths.iter().flatten();
        let mean = visible().sum::<f32>() / visible().count() as f32;
        let strengths = strengths.iter().map(|strength| strength.map(|strength| strength - mean)).collect();
        Self { strengths, width: part.width, height: part.height }
    }

    /// From -1 to 1, over what is visible in both, with the other map read at an offset. A border of `REACH` is left out.
    fn correlation(&self, other: &Self, [dx, dy]: [i32; 2]) -> f32 {
        let length = self.width - 2 * REACH;
        let offset = dy as isize * self.width as isize + dx as isize;
        let mut products = 0.0_f32;
        let mut own_squares = 0.0_f32;
        let mut other_squares = 0.0_f32;
        for y in REACH..self.height - REACH {
            let start = y * self.width + REACH;
            let own_row = &self.strengths[start..][..length];
            let other_row = &other.strengths[start.wrapping_add_signed(offset)..];
            for (a, b) in own_row.iter().zip(other_row) {
                if let (Some(a), Some(b)) = (a, b) {
                    products += a * b;
                    own_squares += a * a;
                    other_squares += b * b;
                }
            }
        }
        products / (own_squares * other_squares).sqrt().max(1e-9)
    }
}
