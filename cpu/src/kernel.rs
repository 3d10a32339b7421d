//! A plan's weights, rearranged in the order that the inner loops read them.

use scumble_model::plan::{Block, Convolution, MatrixId, Operation, Plan, Value};

/// A plan with weights, ready to run on [tiles](crate::Tile).
#[derive(Debug)]
pub struct Kernel<'a> {
    pub(crate) plan: &'a Plan,
    /// For each step.
    pub(crate) weights: Vec<PackedWeights>,
    pub(crate) arch: pulp::Arch,
}

/// The weights that one step needs, four channels at a time. A source has none.
#[derive(Debug, Default)]
pub(crate) struct PackedWeights {
    /// For each of its groups, a weight for each live row of its matrix.
    pub forward: Vec<[f32; 4]>,
    /// For each of its groups.
    pub biases: Vec<[f32; 4]>,
    /// For each of its groups, a weight for each [use](uses) of that group and each output of the reader.
    pub backward: Vec<[f32; 4]>,
}

impl<'a> Kernel<'a> {
    /// `weights` are the plan's [matrices](Plan::matrices) one after another, and need not be quantised.
    pub fn new(plan: &'a Plan, weights: &[f32]) -> Self {
        let mut packed = Vec::new();
        for (value, step) in plan.steps() {
            packed.push(match &step.operation {
                Operation::Source(_) => PackedWeights::default(),
                Operation::Convolve(convolution) => pack(plan, value, convolution, weights),
                Operation::Resample(_) | Operation::Perceive(_) => {
                    PackedWeights { backward: pack_backward(plan, value, weights), ..PackedWeights::default() }
                }
            });
        }
        Self { plan, weights: packed, arch: pulp::Arch::new() }
    }
}

fn pack(plan: &Plan, value: Value, convolution: &Convolution, weights: &[f32]) -> PackedWeights {
    let groups = plan.step(value).groups;
    let matrix = plan.matrix(convolution.matrix);
    let (vectors, _) = weights[matrix.span.clone()].as_chunks::<4>();
    let mut forward = Vec::with_capacity(vectors.len());
    for group in 0..groups {
        forward.extend(matrix.live_rows.iter().map(|row| vectors[row * groups + group]));
    }
    let biases = vectors[convolution.bias_row * groups..][..groups].to_vec();
    PackedWeights { forward, biases, backward: pack_backward(plan, value, weights) }
}

fn pack_backward(plan: &Plan, value: Value, weights: &[f32]) -> Vec<[f32; 4]> {
    let uses = uses(plan, value);
    let mut packed = Vec::new();
    for group in 0..plan.step(value).groups {
        for used in uses.iter().filter(|used| used.block.group == group) {
            let matrix = plan.matrix(used.matrix);
            let rows = &weights[matrix.span.start + used.first_row * matrix.columns..];
            let four_rows_at = |column| std::array::from_fn(|row| rows[row * matrix.columns + column]);
            packed.extend((0..matrix.columns).map(four_rows_at));
        }
    }
    packed
}

/// One place where a later step multiplies a group of a value by four rows of a matrix.
pub(crate) struct Use {
    pub reader: Value,
    pub block: Block,
    pub matrix: MatrixId,
    pub first_row: usize,
}

/// Every such use of a value. Each group has the same readers and taps, in the same order.
pub(crate) fn uses(plan: &Plan, value: Value) -> Vec<Use> {
    let mut uses = Vec::new();
    for &reader in &plan.step(value).readers {
        match &plan.step(reader).operation {
            Operation::Source(_) => unreachable!("a source reads nothing"),
            Operation::Resample(_) | Operation::Perceive(_) => {}
            Operation::Convolve(convolution) => {
                for (index, block) in plan.blocks(&convolution.reads).into_iter().enumerate() {
                    if block.value == value {
                        uses.push(Use { reader, block, matrix: convolution.matrix, first_row: 4 * index });
                    }
                }
            }
        }
    }
    uses
}
