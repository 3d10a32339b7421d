//! A graph that is being changed, beside the forms that it is drawn and tuned in.

use std::ops::Range;

use scumble_graph::{
    Graph, NodeId, Problem, Type,
    flat::{Flat, Register, Setting, Slot},
};

use crate::{
    context::Context,
    edit::{Edit, Input, Output},
    interpreter::{Evaluator, Lanes, Program},
    loss::{Batch, Target},
};

#[derive(Clone)]
pub(crate) struct Genome {
    /// Its values may be stale: the numbers of `flat` count, until [`Genome::into_graph`] copies them back.
    pub graph: Graph,
    pub flat: Flat,
    /// Its outputs are the channels that are scored.
    pub program: Program,
    /// The numbers that tuning keeps within 0..1.
    pub bounded: Vec<usize>,
}

/// A float output that differs from pixel to pixel, and so is worth reading.
#[derive(Clone, Copy)]
pub(crate) struct Signal {
    pub output: Output,
    pub ty: Type,
}

/// The input whose value a setting is.
pub(crate) fn input_of(setting: &Setting) -> Input {
    Input::new(setting.node, setting.input)
}

impl Genome {
    pub fn new(graph: Graph, target: &Target) -> Result<Self, Problem> {
        let mut flat = Flat::new(&graph)?;
        if let Some(mistake) = flat.mistake.take() {
            return Err(mistake);
        }
        let scored = &flat.inputs(graph.output().id())[..target.scored_inputs()];
        let channels: Vec<_> = scored.iter().flat_map(Slot::registers).copied().collect();
        let program = Program::new(&flat, &channels);
        Ok(Self { graph, flat, program, bounded: Vec::new() })
    }

    /// Whether its error tells all that has changed in it.
    pub fn is_admissible(&self, target: &Target) -> bool {
        !self.program.reads_outside() && target.unscored.is_kept_in(&self.graph)
    }

    pub fn into_graph(self) -> Graph {
        let Self { mut graph, flat, .. } = self;
        for setting in &flat.settings {
            let input = input_of(setting);
            let mut value = graph.value(input).expect("a setting is an input's value").to_vec();
            let mut has_changed = false;
            // A number that wasn't tuned keeps all the digits of its double.
            for (old, &new) in value.iter_mut().zip(&flat.numbers[setting.numbers.clone()]) {
                if *old as f32 != new {
                    *old = new.into();
                    has_changed = true;
                }
            }
            if has_changed {
                // One that isn't finite is refused, and the old value stays.
                graph.store_value(input, &value);
            }
        }
        graph
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.program, &self.flat.numbers)
    }

    /// It counts as an evaluation.
    pub fn error(&self, context: &mut Context, batches: &[Batch]) -> f32 {
        context.evaluations += 1;
        context.target.error(&mut self.evaluator(), batches)
    }

    pub fn input_slot(&self, input: Input) -> Slot {
        self.flat.inputs(input.node)[input.index]
    }

    pub fn output_slot(&self, output: Output) -> Slot {
        self.flat.outputs(output.node)[output.index]
    }

    /// Which of the flat numbers are an input's value. It has none if it takes a wire, or a default such as the UV.
    pub fn numbers_of(&self, input: Input) -> Range<usize> {
        let setting = self.flat.settings.iter().find(|setting| input_of(setting) == input);
        setting.map_or(0..0, |setting| setting.numbers.clone())
    }

    /// What some registers hold on one block of the target's pixels.
    pub fn trace(&self, target: &Target, registers: &[Register]) -> Vec<Lanes> {
        let program = Program::new(&self.flat, registers);
        let mut evaluator = Evaluator::new(&program, &self.flat.numbers);
        evaluator.draw(&target.batches[0].blocks[0]);
        (0..registers.len()).map(|index| *evaluator.output(index)).collect()
    }

    /// The same of a socket's first component.
    pub fn trace_first(&self, target: &Target, slot: Slot) -> Lanes {
        self.trace(target, &slot.registers()[..1])[0]
    }

    /// Those that show in the picture, each after those that it reads.
    pub fn signals(&self) -> Vec<Signal> {
        let shows = |&register: &Register| self.program.address(register).is_some_and(|at| self.program.varies(at));
        let mut signals = Vec::new();
        for &node in &self.flat.order {
            for (index, slot) in self.flat.outputs(node).iter().enumerate() {
                if slot.ty.is_float() && slot.registers().iter().any(shows) {
                    signals.push(Signal { output: Output { node, index }, ty: slot.ty });
                }
            }
        }
        signals
    }

    /// Where a mutation can act: the float inputs that show in the picture and can take a wire, the colour first.
    pub fn mutation_sites(&self, target: &Target) -> Vec<Input> {
        let mut sites = self.graph.inputs_of(self.graph.output().id());
        sites.truncate(target.scored_inputs());
        for id in self.graph.nodes_behind(&sites) {
            let node = self.graph.node(id).expect("wires come from nodes of the graph");
            for (index, name) in node.inputs().enumerate() {
                let input = Input::new(id, index);
                if self.input_slot(input).ty.is_float() && !node.is_constant(name) {
                    sites.push(input);
                }
            }
        }
        sites
    }

    /// A node and all that depend on it.
    pub fn downstream(&self, node: NodeId) -> Vec<NodeId> {
        let mut found = vec![node];
        let later = self.flat.order.iter().skip_while(|&&other| other != node).skip(1);
        for &other in later {
            if self.graph.sources_of(other).iter().any(|source| found.contains(&source.node)) {
                found.push(other);
            }
        }
        found
    }
}
