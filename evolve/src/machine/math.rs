//! Functions of one number, written without calls or branches so that loops of them vectorise. They are good to about
//! 1e-6, as a GPU's are.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI, SQRT_2};

use super::within;

/// Adding this leaves a small float's nearest integer in the low bits.
const ROUND: f32 = 12_582_912.0;

/// A whole number below 2^22 in size, in two's complement.
#[inline(always)]
pub(super) fn whole(x: f32) -> u32 {
    (x + ROUND).to_bits().wrapping_sub(ROUND.to_bits())
}

/// Highest power first.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, terms: [f32; N]) -> f32 {
    let mut sum = terms[0];
    for term in &terms[1..] {
        sum = sum * x + term;
    }
    sum
}

/// The sine of `x + turn * π`.
#[inline(always)]
pub(super) fn sin(x: f32, turn: f32) -> f32 {
    let rounded = x * FRAC_1_PI + turn + ROUND;
    let halves = rounded - ROUND - turn;
    // π in two parts, of which the first multiplies exactly.
    let rest = within(x - halves * 3.140_625 - halves * 9.676_536e-4, -2.0, 2.0);
    let terms = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    // The crests are exactly 1, since a Fract or a Floor of them would show any shortfall.
    let size = within(rest * polynomial(rest * rest, terms) * 1.000_000_2, -1.0, 1.0);
    f32::from_bits(size.to_bits() ^ rounded.to_bits() << 31)
}

#[inline(always)]
pub(super) fn exp2(x: f32) -> f32 {
    // The lower bound keeps products of the result clear of slow subnormal numbers.
    let x = within(x, -100.0, 127.0);
    let rounded = x + ROUND;
    let terms = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    f32::from_bits(polynomial((x - (rounded - ROUND)) * LN_2, terms).to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[inline(always)]
pub(super) fn log2(x: f32) -> f32 {
    let octaves = x.to_bits().wrapping_sub((0.5 * SQRT_2).to_bits()).cast_signed() >> 23;
    let near_one = f32::from_bits(x.to_bits().wrapping_sub(octaves.cast_unsigned() << 23));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    octaves as f32 + 2.0 * LOG2_E * ratio * polynomial(ratio * ratio, [1.0 / 7.0, 0.2, 1.0 / 3.0, 1.0])
}

#[inline(always)]
pub(super) fn atan2(y: f32, x: f32) -> f32 {
    let is_steep = y.abs() > x.abs();
    let slope = if is_steep { x.abs() } else { y.abs() } / if is_steep { y.abs() } else { x.abs() };
    let half = slope / (1.0 + (1.0 + slope * slope).sqrt());
    let terms = [1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 0.2, -1.0 / 3.0, 1.0];
    let angle = 2.0 * half * polynomial(half * half, terms);
    let angle = if is_steep { FRAC_PI_2 - angle } else { angle };
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}
