//! The node table's noises, each as one loop that stays in registers. A test holds them to the table.

use super::{
    Lanes,
    math::{sin, whole},
};

#[inline(always)]
fn hash(x: u32) -> u32 {
    let state = x.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = ((state >> ((state >> 28) + 4)) ^ state).wrapping_mul(277_803_737);
    (word >> 22) ^ word
}

/// `row` is the hash of the cell's row.
#[inline(always)]
fn random(column: u32, row: u32) -> [f32; 2] {
    let bits = hash(column.wrapping_add(row));
    [(bits & 65_535).cast_signed() as f32 / 65_536.0, (bits >> 16).cast_signed() as f32 / 65_536.0]
}

/// The random numbers at the corners of a point's cell, row by row, and the point's place in it.
#[inline(always)]
fn corners(x: f32, y: f32) -> ([[f32; 2]; 4], f32, f32) {
    let (left, top) = (whole(x.floor()), whole(y.floor()));
    let (right, above, below) = (left.wrapping_add(1), hash(top), hash(top.wrapping_add(1)));
    (
        [random(left, above), random(right, above), random(left, below), random(right, below)],
        x - x.floor(),
        y - y.floor(),
    )
}

#[inline(always)]
fn blend([a, b, c, d]: [f32; 4], across: f32, down: f32) -> f32 {
    let (top, bottom) = (a + across * (b - a), c + across * (d - c));
    top + down * (bottom - top)
}

#[inline(always)]
pub(super) fn value(x: f32, y: f32) -> f32 {
    let ([a, b, c, d], x, y) = corners(x, y);
    blend([a[0], b[0], c[0], d[0]], x * x * (3.0 - 2.0 * x), y * y * (3.0 - 2.0 * y))
}

#[inline(always)]
fn slope([a, b]: [f32; 2], x: f32, y: f32) -> f32 {
    (2.4 * a - 1.2) * x + (2.4 * b - 1.2) * y
}

#[inline(always)]
fn ease(t: f32) -> f32 {
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}

#[inline(always)]
pub(super) fn gradient(x: f32, y: f32) -> f32 {
    let ([a, b, c, d], x, y) = corners(x, y);
    let heights = [slope(a, x, y), slope(b, x - 1.0, y), slope(c, x, y - 1.0), slope(d, x - 1.0, y - 1.0)];
    blend(heights, ease(x), ease(y))
}

/// The nearest point's distance (0), the second nearest's (1), or the nearest's number (2).
#[inline(always)]
pub(super) fn cells([x, y, scatter]: [&Lanes; 3], component: u8, result: &mut Lanes) {
    let far = Lanes([64.0; _]);
    let (mut nearest, mut second, mut number) = (far, far, Lanes::ZERO);
    for cell in 0..9 {
        let (across, down) = ((cell % 3 - 1) as f32, (cell / 3 - 1) as f32);
        each!(nearest, |lane| {
            let (left, top) = (x[lane].floor() + across, y[lane].floor() + down);
            let [first, other] = random(whole(left), hash(whole(top)));
            let dx = x[lane] - left - 0.5 - 0.5 * sin(scatter[lane] * other, 0.0);
            let dy = y[lane] - top - 0.5 - 0.5 * sin(scatter[lane] * first, 0.5);
            let (square, least, next) = (dx * dx + dy * dy, nearest[lane], second[lane]);
            let loser = if square < least { least } else { square };
            second[lane] = if loser < next { loser } else { next };
            number[lane] = if square < least { first } else { number[lane] };
            if square < least { square } else { least }
        });
    }
    match component {
        0 => each!(result, |lane| nearest[lane].sqrt()),
        1 => each!(result, |lane| second[lane].sqrt()),
        _ => *result = number,
    }
}
