//! Where a plan's values lie in a workgroup's working memory, and how each convolution finds what it reads.
//!
//! The memory is planes, each of which holds one group of four channels for a tile and its halo. The structs here have
//! twins in `convolution.wgsl`.

use scumble_model::plan::{Activation, Convolution, MatrixId, Operation, Plan, Source, Value};

/// The pixels of a 3×3 window.
const TAPS: usize = 9;

#[derive(Default)]
pub(super) struct Layout {
    pub sources: Vec<SourceLayout>,
    /// In the plan's order.
    pub convolutions: Vec<ConvolutionLayout>,
    /// How many planes there are.
    pub planes: usize,
    /// The first plane of each step's value.
    value_planes: Vec<usize>,
}

pub(super) struct SourceLayout {
    pub source: Source,
    pub plane: usize,
}

pub(super) struct ConvolutionLayout {
    pub value: Value,
    pub matrix: MatrixId,
    pub activation: Activation,
    pub dilation: usize,
    pub windowed: Vec<Operand>,
    pub pointwise: Vec<Operand>,
    /// The first planes of its sums and of its value.
    pub sums: usize,
    pub activated: usize,
    /// The first plane in which its value's gradient is added up. Only a value that is read more than once needs any.
    pub partial_gradient: Option<usize>,
    /// Each time that a later step reads its value.
    pub uses: Vec<Use>,
}

/// One of the values that a convolution reads in its window, or one of those that it reads at its own pixel.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    value: Value,
    /// The groups of the operands before it in the same list.
    pub first_group: usize,
    groups: usize,
    pub plane: usize,
}

/// One place where a value is read.
pub(super) struct Use {
    pub reader: Value,
    pub is_windowed: bool,
    /// The first block of the reader's matrix that multiplies the value.
    pub first_block: usize,
}

impl Layout {
    pub fn new(plan: &Plan) -> Self {
        let mut layout = Self::default();
        for (value, step) in plan.steps() {
            match &step.operation {
                Operation::Source(source) => layout.add_source(*source),
                Operation::Convolve(convolution) => layout.add_convolution(plan, value, convolution),
            }
        }
        for index in 0..layout.convolutions.len() {
            let value = layout.convolutions[index].value;
            let uses: Vec<_> = layout.convolutions.iter().flat_map(|reader| reader.uses_of(value)).collect();
            if uses.len() > 1 {
                layout.convolutions[index].partial_gradient = Some(layout.take_planes(plan.step(value).groups));
            }
            layout.convolutions[index].uses = uses;
        }
        layout
    }

    /// The length of the longest list of operands.
    pub fn most_operands(&self) -> usize {
        self.convolutions.iter().map(|step| step.windowed.len().max(step.pointwise.len())).max().unwrap_or(1)
    }

    fn take_planes(&mut self, count: usize) -> usize {
        let first = self.planes;
        self.planes += count;
        first
    }

    fn add_source(&mut self, source: Source) {
        let plane = self.take_planes(1);
        self.value_planes.push(plane);
        self.sources.push(SourceLayout { source, plane });
    }

    fn add_convolution(&mut self, plan: &Plan, value: Value, convolution: &Convolution) {
        let groups = plan.step(value).groups;
        let sums = self.take_planes(groups);
        let activated = self.take_planes(groups);
        self.value_planes.push(activated);
        self.convolutions.push(ConvolutionLayout {
            value,
            matrix: convolution.matrix,
            activation: convolution.activation,
            dilation: convolution.reads.dilation,
            windowed: self.operands(plan, &convolution.reads.windowed),
            pointwise: self.operands(plan, &convolution.reads.pointwise),
            sums,
            activated,
            partial_gradient: None,
            uses: Vec::new(),
        });
    }

    fn operands(&self, plan: &Plan, values: &[Value]) -> Vec<Operand> {
        let mut operands = Vec::new();
        let mut first_group = 0;
        for &value in values {
            let groups = plan.step(value).groups;
            operands.push(Operand { value, first_group, groups, plane: self.value_planes[value.index()] });
            first_group += groups;
        }
        operands
    }
}

impl ConvolutionLayout {
    /// The groups that it reads at each tap.
    pub fn window_groups(&self) -> usize {
        self.windowed.iter().map(|operand| operand.groups).sum()
    }

    /// Where it reads a value, in the [order of its matrix's blocks](Plan::blocks).
    fn uses_of(&self, value: Value) -> Vec<Use> {
        let mut uses = Vec::new();
        for operand in self.windowed.iter().filter(|operand| operand.value == value) {
            uses.push(Use { reader: self.value, is_windowed: true, first_block: operand.first_group });
        }
        for operand in self.pointwise.iter().filter(|operand| operand.value == value) {
            let first_block = TAPS * self.window_groups() + operand.first_group;
            uses.push(Use { reader: self.value, is_windowed: false, first_block });
        }
        uses
    }
}
