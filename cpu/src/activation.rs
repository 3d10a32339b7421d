//! Activations and their gradients, on sums that are still in registers.
//!
//! The smooth activations are a sum times a gate. The forward pass keeps the gate, from which, with the output, the
//! gradient follows without another exponential.

use pulp::Simd;
use scumble_model::Activation;

use crate::vector::{Group, sigmoid};

pub(crate) fn has_gate(activation: Activation) -> bool {
    matches!(activation, Activation::Silu | Activation::Gate)
}

/// Activates the sums in place, and gives the gates, if there are any.
#[inline(always)]
pub(crate) fn activate<S: Simd, const V: usize>(
    simd: S,
    activation: Activation,
    sums: &mut Group<S, V>,
) -> Group<S, V> {
    let mut gates = *sums;
    for c in 0..4 {
        for v in 0..V {
            let (sum, neighbour) = (sums[c][v], sums[(c + 3) % 4][v]);
            match activation {
                Activation::Linear => {}
                Activation::Leaky => {
                    sums[c][v] = simd.max_f32s(sum, simd.mul_f32s(sum, simd.splat_f32s(Activation::LEAK)))
                }
                Activation::Silu => gates[c][v] = sigmoid(simd, sum, 1.0),
                Activation::Gate => gates[c][v] = sigmoid(simd, neighbour, 4.0),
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

/// Turns the gradient of one vector of a group's outputs into that of its sums.
#[inline(always)]
pub(crate) fn differentiate<S: Simd>(
    simd: S,
    activation: Activation,
    gradient: [S::f32s; 4],
    outputs: [S::f32s; 4],
    gates: [S::f32s; 4],
) -> [S::f32s; 4] {
    let (zero, one) = (simd.splat_f32s(0.0), simd.splat_f32s(1.0));
    let mut result = gradient;
    for c in 0..4 {
        // The channel whose gate this one's sum controls.
        let gated = if activation == Activation::Silu { c } else { (c + 1) % 4 };
        let (output, gate) = (outputs[gated], gates[gated]);
        let through_gate = simd.mul_f32s(simd.mul_f32s(gradient[gated], output), simd.sub_f32s(one, gate));
        let through_sum = simd.mul_f32s(gradient[c], gates[c]);
        result[c] = match activation {
            Activation::Linear => gradient[c],
            Activation::Leaky => {
                let leaked = simd.mul_f32s(gradient[c], simd.splat_f32s(Activation::LEAK));
                simd.select_f32s(simd.less_than_f32s(outputs[c], zero), leaked, gradient[c])
            }
            Activation::Silu => simd.add_f32s(through_gate, through_sum),
            Activation::Gate => simd.mul_add_e_f32s(through_gate, simd.splat_f32s(4.0), through_sum),
        };
    }
    result
}

/// Runs `$body` with `$name` a constant equal to `$activation`, so that the loops in it are compiled for each.
macro_rules! specialise {
    ($activation:expr, $name:ident => $body:expr) => {
        specialise!($activation, $name, $body, Linear Leaky Silu Gate)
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
