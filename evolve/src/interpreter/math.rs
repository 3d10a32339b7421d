//! Functions of one number, written without calls or branches so that loops of them vectorise. They are good to about
//! 1e-6, as a GPU's are.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI, SQRT_2};

use super::clamp;

/// 1.5 × 2^23. Adding it leaves a small float's nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;
const MANTISSA_BITS: u32 = 23;

/// A whole number below 2^22 in size, in two's complement.
#[inline(always)]
pub(super) fn to_integer(x: f32) -> u32 {
    (x + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// The highest power's coefficient comes first.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[0];
    for coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

#[inline(always)]
pub(super) fn sin(x: f32) -> f32 {
    shifted_sin(x, 0.0)
}

#[inline(always)]
pub(super) fn cos(x: f32) -> f32 {
    shifted_sin(x, 0.5)
}

/// The sine of `x + phase * π`.
#[inline(always)]
fn shifted_sin(x: f32, phase: f32) -> f32 {
    let rounded = x * FRAC_1_PI + phase + ROUNDER;
    let half_turns = rounded - ROUNDER - phase;
    // π in two parts, of which the first multiplies exactly.
    let rest = clamp(x - half_turns * 3.140_625 - half_turns * 9.676_536e-4, -2.0, 2.0);
    let series = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    // The crests are exactly 1, since a Fract or a Floor of them would show any shortfall.
    let sine = clamp(rest * polynomial(rest * rest, series) * 1.000_000_2, -1.0, 1.0);
    let sign_if_odd = rounded.to_bits() << 31;
    f32::from_bits(sine.to_bits() ^ sign_if_odd)
}

#[inline(always)]
pub(super) fn exp2(x: f32) -> f32 {
    // The lower bound keeps products of the result clear of slow subnormal numbers.
    let x = clamp(x, -100.0, 127.0);
    let rounded = x + ROUNDER;
    let fraction = x - (rounded - ROUNDER);
    let series = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let near_one = polynomial(fraction * LN_2, series);
    let exponent = rounded.to_bits() << MANTISSA_BITS;
    f32::from_bits(near_one.to_bits().wrapping_add(exponent))
}

#[inline(always)]
pub(super) fn log2(x: f32) -> f32 {
    let exponent = x.to_bits().wrapping_sub((0.5 * SQRT_2).to_bits()).cast_signed() >> MANTISSA_BITS;
    let near_one = f32::from_bits(x.to_bits().wrapping_sub(exponent.cast_unsigned() << MANTISSA_BITS));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let series = [1.0 / 7.0, 0.2, 1.0 / 3.0, 1.0];
    exponent as f32 + 2.0 * LOG2_E * ratio * polynomial(ratio * ratio, series)
}

#[inline(always)]
pub(super) fn atan2(y: f32, x: f32) -> f32 {
    let is_steep = y.abs() > x.abs();
    let shorter = if is_steep { x.abs() } else { y.abs() };
    let longer = if is_steep { y.abs() } else { x.abs() };
    let tangent = shorter / longer;
    // The series converges faster for half the angle.
    let half_tangent = tangent / (1.0 + (1.0 + tangent * tangent).sqrt());
    let series = [1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 0.2, -1.0 / 3.0, 1.0];
    let in_octant = 2.0 * half_tangent * polynomial(half_tangent * half_tangent, series);
    let in_quadrant = if is_steep { FRAC_PI_2 - in_octant } else { in_octant };
    let in_half = if x < 0.0 { PI - in_quadrant } else { in_quadrant };
    in_half.copysign(y)
}
