//! Activations and their gradients, on sums that are still in registers.
//!
//! The smooth activations are a sum times a gate. The forward pass keeps the gate, from which, with the output, the
//! gradient follows without another exponential.

use pulp::Simd;
use scumble_model::plan::Activation;

use crate::vector::{Group, sigmoid};

/// What [`Activation::Gate`] multiplies the neighbour's sum by.
const GATE_SLOPE: f32 = 4.0;

#[inline(always)]
pub(crate) fn has_gate(activation: Activation) -> bool {
    match activation {
        Activation::Linear | Activation::Leaky | Activation::Clamp => false,
        Activation::Silu | Activation::Gate => true,
    }
}

/// Activates the sums in place, and gives the gates. Those mean nothing unless the activation [has some](has_gate).
#[inline(always)]
pub(crate) fn activate<S: Simd, const V: usize>(
    simd: S,
    activation: Activation,
    sums: &mut Group<S, V>,
) -> Group<S, V> {
    let mut gates = *sums;
    for c in 0..4 {
        for v in 0..V {
            let sum = sums[c][v];
            let neighbour = sums[(c + 3) % 4][v];
            match activation {
                Activation::Linear => {}
                Activation::Leaky => sums[c][v] = simd.max_f32s(sum, leak(simd, sum)),
                Activation::Clamp => {
                    let above_floor = simd.max_f32s(sum, simd.splat_f32s(-Activation::LIMIT));
                    sums[c][v] = simd.min_f32s(above_floor, simd.splat_f32s(Activation::LIMIT));
                }
                Activation::Silu => gates[c][v] = sigmoid(simd, sum, 1.0),
                Activation::Gate => gates[c][v] = sigmoid(simd, neighbour, GATE_SLOPE),
            }
        }
    }
    if has_gate(activation) {
        for c in 0..4 {
            for v in 0..V {
                sums[c][v] = simd.mul_f32s(sums[c][v], gates[c][v]);
            }
        }
    }
    gates
}

/// Turns the gradient of a group's outputs into that of its sums.
#[inline(always)]
pub(crate) fn differentiate<S: Simd, const V: usize>(
    simd: S,
    activation: Activation,
    gradient: &Group<S, V>,
    outputs: &Group<S, V>,
    gates: &Group<S, V>,
) -> Group<S, V> {
    let mut result = *gradient;
    for v in 0..V {
        for c in 0..4 {
            let own = gradient[c][v];
            result[c][v] = match activation {
                Activation::Linear => own,
                Activation::Leaky => {
                    let is_negative = simd.less_than_f32s(outputs[c][v], simd.splat_f32s(0.0));
                    simd.select_f32s(is_negative, leak(simd, own), own)
                }
                Activation::Clamp => {
                    let is_free = simd.less_than_f32s(simd.abs_f32s(outputs[c][v]), simd.splat_f32s(Activation::LIMIT));
                    simd.select_f32s(is_free, own, simd.splat_f32s(0.0))
                }
                Activation::Silu => {
                    let through_gate = through_gate(simd, own, outputs[c][v], gates[c][v]);
                    simd.add_f32s(through_gate, simd.mul_f32s(own, gates[c][v]))
                }
                Activation::Gate => {
                    // The channel whose gate this one's sum controls.
                    let gated = (c + 1) % 4;
                    let through_gate = through_gate(simd, gradient[gated][v], outputs[gated][v], gates[gated][v]);
                    simd.mul_add_e_f32s(through_gate, simd.splat_f32s(GATE_SLOPE), simd.mul_f32s(own, gates[c][v]))
                }
            };
        }
    }
    result
}

#[inline(always)]
fn leak<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    simd.mul_f32s(x, simd.splat_f32s(Activation::LEAK))
}

/// The gradient of `x`, from that of `output = sum * gate`, where `gate` is the sigmoid of `x`.
#[inline(always)]
fn through_gate<S: Simd>(simd: S, gradient: S::f32s, output: S::f32s, gate: S::f32s) -> S::f32s {
    simd.mul_f32s(simd.mul_f32s(gradient, output), simd.sub_f32s(simd.splat_f32s(1.0), gate))
}

/// Runs `$body` with `$name` a constant equal to `$activation`, so that the loops in it are compiled for each.
macro_rules! specialise {
    ($activation:expr, $name:ident => $body:expr) => {
        specialise!($activation, $name, $body, Linear Leaky Silu Gate Clamp)
    };
    ($activation:expr, $name:ident, $body:expr, $($variant:ident)*) => {
        match $activation {
            $(Activation::$variant => {
                let $name = Activation::$variant;
                $body
            })*
        }
    };
}
pub(crate) use specialise;
