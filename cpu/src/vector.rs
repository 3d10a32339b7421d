//! The inner loops, over any width of vector.

use pulp::{Arch, Simd};

/// With this many registers, a [`Group`] of four vectors a channel fits beside its operands. With fewer, two do.
pub(crate) const MANY_REGISTERS: usize = 32;

/// Four channels of `V` vectors each, held in registers.
pub(crate) type Group<S, const V: usize> = [[<S as Simd>::f32s; V]; 4];

/// Runs a closure whose plain loops are compiled for the vectors of `arch`. The closure, and whatever it calls in those
/// loops, must be `#[inline(always)]`.
#[inline(always)]
pub fn vectorise<R>(arch: Arch, work: impl FnOnce() -> R) -> R {
    // The bound makes the closure `FnOnce` alone. Handed straight to `dispatch` it would be `FnMut`, and be called
    // through a shim that is compiled for the baseline instructions.
    arch.dispatch(work)
}

#[inline(always)]
pub(crate) fn load<S: Simd, const V: usize>(floats: &[f32], at: usize) -> [S::f32s; V] {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&floats[at..at + V * S::F32_LANES]))
}

/// Loads from four planes that lie `plane` floats apart.
#[inline(always)]
pub(crate) fn load_group<S: Simd, const V: usize>(floats: &[f32], at: usize, plane: usize) -> Group<S, V> {
    [
        load::<S, V>(floats, at),
        load::<S, V>(floats, at + plane),
        load::<S, V>(floats, at + 2 * plane),
        load::<S, V>(floats, at + 3 * plane),
    ]
}

#[inline(always)]
pub(crate) fn store_group<S: Simd, const V: usize>(floats: &mut [f32], at: usize, plane: usize, group: &Group<S, V>) {
    for (channel, vectors) in group.iter().enumerate() {
        floats[at + channel * plane..][..V * S::F32_LANES].copy_from_slice(bytemuck::cast_slice(vectors));
    }
}

#[inline(always)]
pub(crate) fn add_group<S: Simd, const V: usize>(simd: S, sums: &mut Group<S, V>, terms: &Group<S, V>) {
    for c in 0..4 {
        for v in 0..V {
            sums[c][v] = simd.add_f32s(sums[c][v], terms[c][v]);
        }
    }
}

/// `start[c] + Σ weights[k][c] * floats[offsets[k] + at..]`, for four channels `c`. Offsets below zero wrap round.
#[inline(always)]
pub(crate) fn weighted_sum<S: Simd, const V: usize>(
    simd: S,
    floats: &[f32],
    at: usize,
    offsets: &[usize],
    weights: &[[f32; 4]],
    start: [f32; 4],
) -> Group<S, V> {
    let mut sums = [[simd.splat_f32s(0.0); V]; 4];
    for c in 0..4 {
        sums[c] = [simd.splat_f32s(start[c]); V];
    }
    for (&offset, weights) in offsets.iter().zip(weights) {
        let values = load::<S, V>(floats, offset.wrapping_add(at));
        for c in 0..4 {
            let weight = simd.splat_f32s(weights[c]);
            for v in 0..V {
                sums[c][v] = simd.mul_add_e_f32s(values[v], weight, sums[c][v]);
            }
        }
    }
    sums
}

/// Adds to `sums[o][i]` the lane-wise products of `outputs[o]` and `inputs[i]`, which are all of one length.
#[inline(always)]
pub(crate) fn correlate<S: Simd, const V: usize>(
    simd: S,
    outputs: [&[f32]; 4],
    inputs: [&[f32]; V],
    sums: &mut Group<S, V>,
) {
    let mut held = *sums;
    for vector in 0..outputs[0].len() / S::F32_LANES {
        let at = vector * S::F32_LANES;
        let mut values = [simd.splat_f32s(0.0); V];
        for i in 0..V {
            [values[i]] = load::<S, 1>(inputs[i], at);
        }
        for o in 0..4 {
            let [output] = load::<S, 1>(outputs[o], at);
            for i in 0..V {
                held[o][i] = simd.mul_add_e_f32s(output, values[i], held[o][i]);
            }
        }
    }
    *sums = held;
}

/// Adds to `sums[c]` the lane-wise total of `channels[c]`. They are all of one length.
#[inline(always)]
pub(crate) fn add_totals<S: Simd>(simd: S, channels: [&[f32]; 4], sums: &mut [S::f32s; 4]) {
    let mut totals = [simd.splat_f32s(0.0); 4];
    for at in (0..channels[0].len()).step_by(S::F32_LANES) {
        for c in 0..4 {
            let [values] = load::<S, 1>(channels[c], at);
            totals[c] = simd.add_f32s(totals[c], values);
        }
    }
    for c in 0..4 {
        sums[c] = simd.add_f32s(sums[c], totals[c]);
    }
}

/// `1 / (1 + exp(-slope * x))`, to a relative error of 3e-7.
#[inline(always)]
pub(crate) fn sigmoid<S: Simd>(simd: S, x: S::f32s, slope: f32) -> S::f32s {
    /// Adding this leaves a small float's nearest integer in the low bits.
    const ROUND: f32 = 12_582_912.0;
    /// 2^f for f in -0.5..0.5, highest power first.
    const POWER: [f32; 6] = [0.001_327_647, 0.009_675_541, 0.055_507_13, 0.240_221_2, 0.693_146_97, 1.000_000_1];

    let exponent = simd.mul_f32s(x, simd.splat_f32s(-slope * std::f32::consts::LOG2_E));
    // The limits keep both the result and the gradients clear of slow subnormal numbers.
    let exponent = simd.min_f32s(simd.max_f32s(exponent, simd.splat_f32s(-30.0)), simd.splat_f32s(30.0));
    let whole = simd.add_f32s(exponent, simd.splat_f32s(ROUND));
    let fraction = simd.sub_f32s(exponent, simd.sub_f32s(whole, simd.splat_f32s(ROUND)));
    let mut power = simd.splat_f32s(POWER[0]);
    for term in &POWER[1..] {
        power = simd.mul_add_e_f32s(power, fraction, simd.splat_f32s(*term));
    }
    // Adding to a float's exponent bits multiplies it by a power of two.
    let octaves = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(whole), simd.splat_u32s(23));
    let power = simd.transmute_f32s_u32s(simd.add_u32s(simd.transmute_u32s_f32s(power), octaves));
    let one = simd.splat_f32s(1.0);
    simd.div_f32s(one, simd.add_f32s(one, power))
}
