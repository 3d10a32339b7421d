//! A convolution's arithmetic as WGSL expressions, with every weight a literal.

use std::f32::consts::LOG2_E;

use scumble_model::{
    Style,
    plan::{Activation, Block, Convolution, Filter, Operation, Plan, Resampling, Value},
};

use super::float_list;

/// How many times their true values a convolution's sums and outputs are. The weights take these factors up, so that
/// the activation needs none of its own.
struct Gains {
    sums: f32,
    outputs: f32,
}

impl Gains {
    fn of(activation: Activation) -> Self {
        match activation {
            Activation::Linear | Activation::Clamp => Self { sums: 1.0, outputs: 1.0 },
            Activation::Leaky => Self { sums: 1.0, outputs: 2.0 / (1.0 + Activation::LEAK) },
            Activation::Silu => Self { sums: -LOG2_E, outputs: -LOG2_E },
            Activation::Gate => Self { sums: -4.0 * LOG2_E, outputs: -4.0 * LOG2_E },
        }
    }
}

/// How many times its true size a value is.
fn gain(plan: &Plan, value: Value) -> f32 {
    match &plan.step(value).operation {
        // The stem is worked out by plain functions.
        Operation::Source(_) | Operation::Resample(Resampling { filter: Filter::Mean, .. }) => 1.0,
        Operation::Resample(Resampling { value, .. }) | Operation::Perceive(value) => gain(plan, *value),
        Operation::Convolve(convolution) => Gains::of(convolution.activation).outputs,
    }
}

/// One convolution, with its weights scaled by the gains.
pub(super) struct Products {
    pub blocks: Vec<Block>,
    /// Groups of four outputs.
    pub groups: usize,
    activation: Activation,
    is_half: bool,
    /// By row, and then by group.
    weights: Vec<[f32; 4]>,
}

impl Products {
    pub fn new(style: &Style, convolution: &Convolution, is_half: bool) -> Self {
        let plan = style.network().plan();
        let columns = plan.matrix(convolution.matrix).columns;
        let blocks = plan.blocks(&convolution.reads);
        let sum_gain = Gains::of(convolution.activation).sums;
        let mut weights = Vec::new();
        for (index, weight) in style.quantised()[convolution.matrix.index()].values().enumerate() {
            // The biases come after the last block, and multiply nothing.
            let input_gain = blocks.get(index / columns / 4).map_or(1.0, |block| gain(plan, block.value));
            weights.push(weight * sum_gain / input_gain);
        }
        let weights = weights.as_chunks().0.to_vec();
        Self { blocks, groups: columns / 4, activation: convolution.activation, is_half, weights }
    }

    /// The type that it works in.
    pub fn vector(&self) -> &'static str {
        if self.is_half { "vec4h" } else { "vec4f" }
    }

    fn literal(&self, numbers: [f32; 4]) -> String {
        format!("{}({})", self.vector(), float_list(numbers))
    }

    pub fn biases(&self, group: usize) -> String {
        self.literal(self.weights[4 * self.blocks.len() * self.groups + group])
    }

    /// `sum` plus a block's `input` times its weights. It runs from left to right, so that each term is one
    /// multiply-add.
    pub fn add(&self, sum: &str, block: usize, input: &str, group: usize) -> String {
        let rows: [[f32; 4]; 4] = std::array::from_fn(|row| self.weights[(4 * block + row) * self.groups + group]);
        let mut text = sum.to_owned();
        for term in 0..4 {
            // 16-bit floats are multiplied in pairs, and NVIDIA's cards reach their full rate only if no half is
            // repeated. So their terms are the matrix's diagonals, and not its rows.
            let (weights, swizzle) = if self.is_half {
                (std::array::from_fn(|output| rows[output ^ term][output]), ["xyzw", "yxwz", "zwxy", "wzyx"][term])
            } else {
                (rows[term], ["x", "y", "z", "w"][term])
            };
            if weights != [0.0; 4] {
                text += &format!("\n    + {} * {input}.{swizzle}", self.literal(weights));
            }
        }
        text
    }

    /// The activation's formula, with the [`Gains`] taken out of it.
    pub fn activate(&self, x: &str) -> String {
        match self.activation {
            Activation::Linear => x.into(),
            Activation::Leaky => format!("{x} + {} * abs({x})", (1.0 - Activation::LEAK) / (1.0 + Activation::LEAK)),
            Activation::Silu => format!("{x} / (1.0 + exp2({x}))"),
            Activation::Gate => format!("{x} / (1.0 + exp2({x}.wxyz))"),
            Activation::Clamp => unreachable!("cells have a form of their own"),
        }
    }
}
