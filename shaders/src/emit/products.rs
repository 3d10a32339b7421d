//! A convolution's arithmetic as WGSL expressions, with every weight a literal.

use std::f32::consts::LOG2_E;

use scumble_model::{
    Style,
    plan::{Activation, Block, Convolution, Level, Operation, Plan, Precision, Resampling, Value},
};

use super::float_list;

/// In place of a 16-bit weight of 0. NVIDIA's driver drops a product with 0, and then no longer pairs its neighbours.
pub(super) const NEARLY_ZERO: f32 = 1e-6;

/// How many times their true values a convolution's sums and outputs are. The weights take these factors up, so that
/// the activation needs none of its own.
#[derive(Clone, Copy)]
pub(super) struct Gains {
    pub sums: f32,
    pub outputs: f32,
}

impl Gains {
    pub const NONE: Self = Self { sums: 1.0, outputs: 1.0 };

    pub fn of(activation: Activation, is_half: bool) -> Self {
        match activation {
            Activation::Linear | Activation::Clamp => Self::NONE,
            Activation::Leaky => Self { sums: 1.0, outputs: 2.0 / (1.0 + Activation::LEAK) },
            Activation::Silu if is_half => Self { sums: 0.5, outputs: 1.0 },
            Activation::Gate if is_half => Self { sums: 2.0, outputs: 4.0 },
            Activation::Silu => Self { sums: -LOG2_E, outputs: -LOG2_E },
            Activation::Gate => Self { sums: -4.0 * LOG2_E, outputs: -4.0 * LOG2_E },
        }
    }
}

/// How many times its true size a value is, given the gains of each step with its activation.
pub(super) fn gain_of(plan: &Plan, value: Value, gains: impl Fn(Value, Activation) -> Gains) -> f32 {
    match &plan.step(value).operation {
        Operation::Source(_) => 1.0,
        Operation::Resample(Resampling { value, .. }) | Operation::Perceive(value) => gain_of(plan, *value, gains),
        Operation::Convolve(convolution) => gains(value, convolution.activation).outputs,
    }
}

/// One convolution, with its weights scaled by the gains.
pub(super) struct Products {
    pub blocks: Vec<Block>,
    /// Groups of four outputs.
    pub groups: usize,
    activation: Activation,
    pub is_half: bool,
    /// By row, and then by group.
    weights: Vec<[f32; 4]>,
}

impl Products {
    pub fn new(style: &Style, step: Value, convolution: &Convolution, precision: Precision) -> Self {
        let plan = style.network().plan();
        let columns = plan.matrix(convolution.matrix).columns;
        let blocks = plan.blocks(&convolution.reads);
        let gains = |value: Value, activation| {
            // The stem is worked out by plain functions.
            if plan.step(value).level == Level::Stem {
                Gains::NONE
            } else {
                Gains::of(activation, precision.is_half(plan, value))
            }
        };
        let sum_gain = gains(step, convolution.activation).sums;
        let input_gains = Vec::from_iter(blocks.iter().map(|block| gain_of(plan, block.value, gains)));
        let mut weights = Vec::new();
        for (index, weight) in style.quantised()[convolution.matrix.index()].values().enumerate() {
            // The biases come after the last block, and multiply nothing.
            weights.push(weight * sum_gain / input_gains.get(index / columns / 4).unwrap_or(&1.0));
        }
        let weights = weights.as_chunks().0.to_vec();
        let is_half = precision.is_half(plan, step);
        Self { blocks, groups: columns / 4, activation: convolution.activation, is_half, weights }
    }

    /// The type that it works in.
    pub fn vector(&self) -> &'static str {
        if self.is_half { "vec4h" } else { "vec4f" }
    }

    fn literal(&self, numbers: [f32; 4]) -> String {
        format!("{}({})", self.vector(), float_list(numbers))
    }

    /// How many vectors hold the sums of a group of outputs.
    ///
    /// 16-bit floats are multiplied in pairs, and NVIDIA's cards reach their full rate only if a pair is read as it lies.
    /// So there each output has a pair of sums, for its even and its odd inputs. That also keeps smaller what is rounded.
    pub fn sums(&self) -> usize {
        if self.is_half { 4 } else { 1 }
    }

    /// One of those, plus a block's `input` times its weights. It is `None` while it has no term.
    pub fn add(&self, sum: Option<String>, part: usize, block: usize, input: &str, group: usize) -> Option<String> {
        let rows: [[f32; 4]; 4] = std::array::from_fn(|row| self.weights[(4 * block + row) * self.groups + group]);
        let mut sum = sum;
        let mut add = |weights: String, inputs: String| {
            sum = Some(match sum.take() {
                Some(sum) => format!("fma({weights}, {inputs}, {sum})"),
                None => format!("{weights} * {inputs}"),
            });
        };
        if self.is_half {
            let weights = rows.map(|row| if row[part] == 0.0 { NEARLY_ZERO } else { row[part] });
            for (pair, swizzle) in weights.chunks(2).zip(["xy", "zw"]) {
                add(format!("vec2h({:e}, {:e})", pair[0], pair[1]), format!("{input}.{swizzle}"));
            }
        } else {
            for (row, swizzle) in
                rows.into_iter().zip(["xxxx", "yyyy", "zzzz", "wwww"]).filter(|(row, _)| *row != [0.0; 4])
            {
                add(self.literal(row), format!("{input}.{swizzle}"));
            }
        }
        sum
    }

    /// A group's sums as one, with the biases, which come last since they may be large.
    ///
    /// `one` is 1, but no driver can see that. It would regroup the 16-bit terms, and break up their pairs.
    pub fn total(&self, sums: &[Option<String>], group: usize, one: &str) -> String {
        let biases = self.literal(self.weights[4 * self.blocks.len() * self.groups + group]);
        match sums {
            [Some(a), Some(b), Some(c), Some(d)] => {
                let [even, odd] =
                    ["x", "y"].map(|half| format!("vec4({a}.{half}, {b}.{half}, {c}.{half}, {d}.{half})"));
                format!("fma({odd}, vec4(f16({one})), {even}) + {biases}")
            }
            [Some(sum)] => format!("{sum} + {biases}"),
            _ => biases,
        }
    }

    /// The activation's formula, with the [`Gains`] taken out of it.
    pub fn activate(&self, x: &str) -> String {
        match self.activation {
            Activation::Linear => x.into(),
            Activation::Leaky => format!("{x} + {} * abs({x})", (1.0 - Activation::LEAK) / (1.0 + Activation::LEAK)),
            // A 16-bit tanh is one instruction, and a 32-bit one is many.
            Activation::Silu if self.is_half => format!("fma({x}, tanh({x}), {x})"),
            Activation::Gate if self.is_half => format!("fma({x}, tanh({x}.wxyz), {x})"),
            Activation::Silu => format!("{x} / (1.0 + exp2({x}))"),
            Activation::Gate => format!("{x} / (1.0 + exp2({x}.wxyz))"),
            Activation::Clamp => unreachable!("cells have a form of their own"),
        }
    }
}
