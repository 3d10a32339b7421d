//! The part of a graph that mixes colours, and what is wrong with it for a person who wants to change them.

use scumble_graph::{NodeId, flat::Slot};

use crate::{
    edit::{Edit, GRADIENT_COLOURS, Input, LERP_ENDS, LERP_SHARE, Output},
    genome::Genome,
    interpreter::{Evaluator, Program, bounds},
    loss::Target,
};

/// So far beyond 0..1 a mask or a result still counts as inside.
const TOLERANCE: f32 = 0.03;
/// A signal's range is taken from so many batches.
const RANGE_BATCHES: usize = 8;
/// Of a fault: arithmetic on colours is allowed, but a mask is plainer.
const ARITHMETIC: f32 = 0.4;
/// Likewise for darkening a colour by a mask, which is plain enough, but hides a swatch where it stands for black.
const SHADING: f32 = 0.15;

/// The least and the most of a signal.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub least: f32,
    pub most: f32,
}

impl Range {
    /// Of a socket's first three components together.
    pub fn of(genome: &Genome, target: &Target, slot: Slot) -> Self {
        let registers = &slot.registers()[..slot.ty.width().min(3)];
        let program = Program::new(&genome.flat, registers);
        let mut evaluator = Evaluator::new(&program, &genome.flat.numbers);
        let mut range = Self { least: f32::MAX, most: f32::MIN };
        for batch in target.batches.iter().take(RANGE_BATCHES) {
            evaluator.draw(&batch.blocks[0]);
            for (least, most) in (0..registers.len()).map(|index| bounds(&evaluator.output(index).0)) {
                range = Self { least: range.least.min(least), most: range.most.max(most) };
            }
        }
        range
    }

    pub fn is_unit(self) -> bool {
        self.least >= -TOLERANCE && self.most <= 1.0 + TOLERANCE
    }
}

/// It is found by following colours back from the output, up to the masks that mix them.
pub(crate) struct Palette {
    /// The inputs that hold a colour: the swatches.
    pub(super) colours: Vec<Input>,
    /// The nodes that give a colour, each after those that it reads.
    pub(super) nodes: Vec<NodeId>,
    /// About one for each colour or mask beyond 0..1, and less for each piece of arithmetic on colours.
    pub faults: f32,
    /// Whether every colour, every mask and the result lie within 0..1.
    pub is_real: bool,
    /// Whether it is real, and its colours are only mixed and shaded.
    pub is_plain: bool,
}

impl Palette {
    pub fn of(genome: &Genome, target: &Target) -> Self {
        let mut palette = Self { colours: Vec::new(), nodes: Vec::new(), faults: 0.0, is_real: true, is_plain: true };
        let result = genome.graph.colour_input();
        palette.follow(genome, target, result);
        if !Range::of(genome, target, genome.input_slot(result)).is_unit() {
            palette.add_fault(0.5);
        }
        palette
    }

    fn add_fault(&mut self, weight: f32) {
        self.faults += weight;
        self.is_real = false;
        self.is_plain = false;
    }

    fn add_arithmetic(&mut self) {
        self.faults += ARITHMETIC;
        self.is_plain = false;
    }

    fn follow(&mut self, genome: &Genome, target: &Target, input: Input) {
        let Some(Output { node, .. }) = genome.graph.source(input) else { return self.add_colour(genome, input) };
        if self.nodes.contains(&node) {
            return;
        }
        let kind = genome.graph.kind(node);
        let inputs = colour_inputs(genome, target, node);
        for &input in &inputs {
            self.follow(genome, target, input);
        }
        let is_colour = |input: Input| genome.graph.source(input).map(|it| genome.output_slot(it).ty.width() > 2);
        // A mask that is made from a colour would move when that is changed.
        let masks = Vec::from_iter(genome.graph.inputs_of(node).into_iter().filter(|input| !inputs.contains(input)));
        let behind = genome.graph.nodes_behind(&masks).into_iter().flat_map(|node| genome.graph.inputs_of(node));
        if behind.chain(masks).any(|input| is_colour(input) == Some(true)) {
            self.add_arithmetic();
        }
        let is_outside = |slot| !Range::of(genome, target, slot).is_unit();
        let is_shade = |&input: &Input| is_colour(input) == Some(false);
        match kind {
            "Lerp" if is_outside(genome.input_slot(Input::new(node, LERP_SHARE))) => self.add_fault(1.0),
            "Lerp" | "Gradient" | "Saturate" => {}
            // A pattern that is used as it is, such as a shade that multiplies a colour.
            _ if inputs.is_empty() && is_outside(genome.input_slot(input)) => self.add_fault(1.0),
            _ if inputs.is_empty() => {}
            "Multiply" if inputs.iter().any(is_shade) => self.faults += SHADING,
            _ => self.add_arithmetic(),
        }
        self.nodes.push(node);
    }

    /// One that is far out counts for more, so that coming nearer is a gain.
    fn add_colour(&mut self, genome: &Genome, input: Input) {
        self.colours.push(input);
        let numbers = genome.flat.numbers[genome.numbers_of(input)].iter().take(3);
        let excess = numbers.map(|number| (number - 1.0).max(-number)).fold(0.0, f32::max);
        if excess > 0.0 {
            self.add_fault(0.5 + 0.5 * excess.min(1.0));
        }
    }

    /// Which of the flat numbers its colours are.
    pub(super) fn colour_numbers(&self, genome: &Genome) -> Vec<usize> {
        self.colours.iter().flat_map(|&input| genome.numbers_of(input)).collect()
    }
}

/// Those of a node that gives a colour. In a grey picture they are single numbers, so only the kind tells.
pub(super) fn colour_inputs(genome: &Genome, target: &Target, node: NodeId) -> Vec<Input> {
    let indices: &[usize] = match genome.graph.kind(node) {
        "Lerp" => &LERP_ENDS,
        "Gradient" => &GRADIENT_COLOURS,
        "Add" | "Multiply" if target.is_grey => &[0, 1],
        _ => {
            let inputs = genome.graph.inputs_of(node).into_iter();
            return inputs.filter(|&input| genome.input_slot(input).ty.width() > 2).collect();
        }
    };
    indices.iter().map(|&index| Input::new(node, index)).collect()
}
