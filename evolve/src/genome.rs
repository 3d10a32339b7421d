//! A graph that is being changed, beside its flat form.

use scumble_graph::{
    Graph, Problem, Type,
    flat::{Code, Flat, Register, Slot},
};

use crate::{
    context::Context,
    edit::{Edit, Input, Output},
    loss::{Group, Target},
    machine::{Lanes, Machine, Program},
};

#[derive(Clone)]
pub(crate) struct Genome {
    /// Its values are stale: those of `flat` count.
    pub graph: Graph,
    pub flat: Flat,
    /// Draws the channels.
    pub program: Program,
}

impl Genome {
    pub fn new(graph: Graph, target: &Target) -> Result<Self, Problem> {
        let flat = Flat::new(&graph)?;
        let inputs = &flat.inputs(graph.output().id())[..target.channels - 2];
        let program = Program::new(&flat, &inputs.iter().flat_map(Slot::registers).copied().collect::<Vec<_>>());
        Ok(Self { graph, flat, program })
    }

    /// Whether what is scored reads a texture or a slope, which the machine can't draw.
    pub fn reads_outside(&self) -> bool {
        self.program.ops.iter().any(|op| op.code == Code::Outside)
    }

    /// Whether its score tells all that has changed in it.
    pub fn is_fair(&self, target: &Target) -> bool {
        !self.reads_outside() && target.unscored.is_kept_in(&self.graph)
    }

    pub fn into_graph(self) -> Graph {
        let Self { mut graph, flat, .. } = self;
        for setting in &flat.settings {
            let name = graph.input_name((setting.node, setting.input)).to_owned();
            let mut value = graph.node(setting.node).and_then(|node| node.value(&name)).unwrap_or_default().to_vec();
            let changed =
                value.iter_mut().zip(&flat.numbers[setting.numbers.clone()]).filter(|(old, new)| **old as f32 != **new);
            if changed.map(|(old, &new)| *old = new.into()).count() > 0 {
                _ = graph.set_value(setting.node, &name, &value);
            }
        }
        graph
    }

    pub fn error(&self, context: &mut Context, groups: &[Group]) -> f32 {
        context.evaluations += 1;
        context.target.error(&mut Machine::new(&self.program, &self.flat.numbers), groups)
    }

    pub fn slot(&self, (node, index): Input) -> Slot {
        self.flat.inputs(node)[index]
    }

    pub fn gives(&self, (node, index): Output) -> Slot {
        self.flat.outputs(node)[index]
    }

    /// What some registers hold on one block of pixels.
    pub fn values(&self, target: &Target, registers: &[Register]) -> Vec<Lanes> {
        let program = Program::new(&self.flat, registers);
        let mut machine = Machine::new(&program, &self.flat.numbers);
        machine.draw(&target.groups[0].blocks[0]);
        program.roots.iter().map(|&root| *machine.get(root)).collect()
    }

    /// The float outputs that differ from pixel to pixel and show in the picture, each after those that it reads.
    pub fn signals(&self) -> Vec<(Output, Type)> {
        let shows = |&register: &Register| self.program.place(register).is_some_and(|place| self.program.varies(place));
        let outputs = self
            .flat
            .order
            .iter()
            .flat_map(|&node| (0..).zip(self.flat.outputs(node)).map(move |(at, slot)| ((node, at), slot)));
        let signals = outputs.filter(|(_, slot)| slot.ty.is_float() && slot.registers().iter().any(shows));
        signals.map(|(output, slot)| (output, slot.ty)).collect()
    }

    /// The float inputs that show in the picture and can take a wire.
    pub fn sites(&self, target: &Target) -> Vec<Input> {
        let ends = &self.graph.sockets(self.graph.output().id())[..target.channels - 2];
        let mut nodes: Vec<_> = ends
            .iter()
            .filter_map(|&end| self.graph.source(end))
            .flat_map(|from| self.graph.upstream(from.0))
            .collect();
        nodes.sort_unstable();
        nodes.dedup();
        let is_open = |&input: &Input| {
            self.slot(input).ty.is_float()
                && self.graph.node(input.0).is_some_and(|node| !node.is_constant(self.graph.input_name(input)))
        };
        ends.iter()
            .copied()
            .chain(nodes.into_iter().flat_map(|node| self.graph.sockets(node)).filter(is_open))
            .collect()
    }

    /// The indices of an input's numbers.
    pub fn numbers(&self, input: Input) -> std::ops::Range<usize> {
        let setting = self.flat.settings.iter().find(|setting| (setting.node, setting.input) == input);
        setting.map_or(0..0, |setting| setting.numbers.clone())
    }
}
