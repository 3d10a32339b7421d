//! The node table's noises, each as one loop that stays in registers. A test holds them to the table.

use super::{
    LANES, Lanes,
    math::{cos, sin, to_integer},
};

/// The PCG hash.
#[inline(always)]
fn hash(x: u32) -> u32 {
    let state = x.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = ((state >> ((state >> 28) + 4)) ^ state).wrapping_mul(277_803_737);
    (word >> 22) ^ word
}

/// Two numbers from 0 to 1 for a point of the lattice.
#[inline(always)]
fn random(column: u32, row_hash: u32) -> [f32; 2] {
    let bits = hash(column.wrapping_add(row_hash));
    let low = (bits & 65_535).cast_signed();
    let high = (bits >> 16).cast_signed();
    [low as f32 / 65_536.0, high as f32 / 65_536.0]
}

/// The lattice's cell that a point is in.
struct Cell {
    /// The corners' random numbers, row by row.
    corners: [[f32; 2]; 4],
    /// Where the point is in the cell, from 0 to 1.
    x: f32,
    y: f32,
}

impl Cell {
    #[inline(always)]
    fn around(x: f32, y: f32) -> Self {
        let left = to_integer(x.floor());
        let right = left.wrapping_add(1);
        let row = to_integer(y.floor());
        let above = hash(row);
        let below = hash(row.wrapping_add(1));
        Self {
            corners: [random(left, above), random(right, above), random(left, below), random(right, below)],
            x: x - x.floor(),
            y: y - y.floor(),
        }
    }
}

#[inline(always)]
fn bilinear([a, b, c, d]: [f32; 4], across: f32, down: f32) -> f32 {
    let top = a + across * (b - a);
    let bottom = c + across * (d - c);
    top + down * (bottom - top)
}

#[inline(always)]
fn smoothstep(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

#[inline(always)]
fn smootherstep(t: f32) -> f32 {
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}

#[inline(always)]
pub(super) fn value(x: f32, y: f32) -> f32 {
    let Cell { corners: [a, b, c, d], x, y } = Cell::around(x, y);
    bilinear([a[0], b[0], c[0], d[0]], smoothstep(x), smoothstep(y))
}

/// The height of a corner's random plane, at an offset from that corner.
#[inline(always)]
fn height([a, b]: [f32; 2], x: f32, y: f32) -> f32 {
    (2.4 * a - 1.2) * x + (2.4 * b - 1.2) * y
}

#[inline(always)]
pub(super) fn gradient(x: f32, y: f32) -> f32 {
    let Cell { corners: [a, b, c, d], x, y } = Cell::around(x, y);
    let heights = [height(a, x, y), height(b, x - 1.0, y), height(c, x, y - 1.0), height(d, x - 1.0, y - 1.0)];
    bilinear(heights, smootherstep(x), smootherstep(y))
}

/// Voronoi noise. The `component` is the nearest point's distance (0), the second nearest's (1), or the nearest's
/// random number (2).
#[inline(always)]
pub(super) fn cells(x: &Lanes, y: &Lanes, scatter: &Lanes, component: u8, result: &mut Lanes) {
    // These two are squares of distances.
    let mut nearest = Lanes([64.0; LANES]);
    let mut second = Lanes([64.0; LANES]);
    let mut nearest_number = Lanes::ZERO;
    for neighbour in 0..9 {
        let across = (neighbour % 3 - 1) as f32;
        let down = (neighbour / 3 - 1) as f32;
        for lane in 0..LANES {
            let left = x[lane].floor() + across;
            let top = y[lane].floor() + down;
            let [number, other_number] = random(to_integer(left), hash(to_integer(top)));
            let dx = x[lane] - left - 0.5 - 0.5 * sin(scatter[lane] * other_number);
            let dy = y[lane] - top - 0.5 - 0.5 * cos(scatter[lane] * number);
            let square = dx * dx + dy * dy;

            let old_nearest = nearest[lane];
            let old_second = second[lane];
            let is_nearest = square < old_nearest;
            let loser = if is_nearest { old_nearest } else { square };
            second[lane] = if loser < old_second { loser } else { old_second };
            nearest_number[lane] = if is_nearest { number } else { nearest_number[lane] };
            nearest[lane] = if is_nearest { square } else { old_nearest };
        }
    }
    match component {
        0 => set_lanes!(result, |lane| nearest[lane].sqrt()),
        1 => set_lanes!(result, |lane| second[lane].sqrt()),
        _ => *result = nearest_number,
    }
}
