//! A graph that is being changed, beside its flat form.

use fastrand::Rng;
use scumble_graph::{
    Graph, NodeId, Problem, Type,
    flat::{Flat, Register, Slot},
};

use crate::{
    loss::{Detail, Group, Target},
    machine::{Lanes, Machine, Program},
};

/// A node's output, by its place.
pub(crate) type Output = (NodeId, usize);
/// A node's input, by its place.
pub(crate) type Input = (NodeId, usize);

/// What breeding one child works with.
pub(crate) struct Context<'a> {
    pub target: &'a Target,
    pub rng: Rng,
    /// Counts each drawing of one graph with one set of numbers, on however many pixels.
    pub evaluations: u64,
}

impl<'a> Context<'a> {
    pub fn new(target: &'a Target, seed: u64) -> Self {
        Self { target, rng: Rng::with_seed(seed), evaluations: 0 }
    }

    pub fn sample(&mut self, detail: Detail) -> &'a [Group] {
        self.target.sample(detail, &mut self.rng)
    }

    pub fn chance(&mut self, of: f32) -> bool {
        self.rng.f32() < of
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    /// Evenly over the ratios from one to the other.
    pub fn magnitude(&mut self, low: f32, high: f32) -> f32 {
        low * (high / low).powf(self.rng.f32())
    }

    pub fn sign(&mut self) -> f32 {
        if self.rng.bool() { 1.0 } else { -1.0 }
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> Option<T> {
        self.rng.choice(from).copied()
    }

    pub fn weighted<'b, T>(&mut self, from: &'b [(u32, T)]) -> &'b T {
        let mut left = self.rng.u32(..from.iter().map(|(weight, _)| weight).sum::<u32>());
        let is_hit = |(weight, _): &&(u32, T)| left.checked_sub(*weight).map(|rest| left = rest).is_none();
        &from.iter().find(is_hit).expect("the weights add up to more").1
    }
}

/// A graph's edits, with sockets by their places. One that the graph refuses gives `None`.
pub(crate) trait Edit {
    fn source(&self, input: Input) -> Option<Output>;
    fn input_name(&self, input: Input) -> &str;
    fn kind(&self, node: NodeId) -> &'static str;
    /// Every input, in order.
    fn sockets(&self, node: NodeId) -> Vec<Input>;
    fn readers(&self, node: NodeId) -> Vec<Input>;
    fn wire(&mut self, from: Output, to: Input) -> Option<()>;
    fn unwire(&mut self, input: Input);
    /// Takes any wire away.
    fn hold(&mut self, input: Input, numbers: &[f32]) -> Option<()>;
    /// Adds a node that works at a type, with these wires.
    fn grow(&mut self, kind: &str, ty: Type, wires: &[(usize, Output)]) -> Option<NodeId>;
    /// The graph's UVCoords node, which is added if need be.
    fn uv(&mut self) -> Option<Output>;
    /// Removes what the output doesn't reach.
    fn prune(&mut self);
}

impl Edit for Graph {
    fn source(&self, input: Input) -> Option<Output> {
        self.node(input.0)?.source(self.input_name(input))
    }

    fn input_name(&self, (node, index): Input) -> &str {
        self.node(node).and_then(|node| node.inputs().nth(index)).unwrap_or_default()
    }

    fn kind(&self, node: NodeId) -> &'static str {
        self.node(node).map_or("", |node| node.kind())
    }

    fn sockets(&self, node: NodeId) -> Vec<Input> {
        (0..self.node(node).map_or(0, |node| node.inputs().len())).map(|index| (node, index)).collect()
    }

    fn readers(&self, node: NodeId) -> Vec<Input> {
        let wires = self
            .nodes()
            .iter()
            .flat_map(|it| it.inputs().enumerate().map(|(at, name)| ((it.id(), at), it.source(name))));
        wires.filter(|(_, source)| source.is_some_and(|source| source.0 == node)).map(|(input, _)| input).collect()
    }

    fn wire(&mut self, from: Output, to: Input) -> Option<()> {
        let (output, input) = (self.node(from.0)?.outputs().nth(from.1)?.to_owned(), self.input_name(to).to_owned());
        self.connect(from.0, &output, to.0, &input).ok()
    }

    fn unwire(&mut self, input: Input) {
        let name = self.input_name(input).to_owned();
        _ = self.disconnect(input.0, &name);
    }

    fn hold(&mut self, input: Input, numbers: &[f32]) -> Option<()> {
        let name = self.input_name(input).to_owned();
        self.set_value(input.0, &name, &numbers.iter().map(|&number| number.into()).collect::<Vec<_>>()).ok()?;
        self.disconnect(input.0, &name).ok()
    }

    fn grow(&mut self, kind: &str, ty: Type, wires: &[(usize, Output)]) -> Option<NodeId> {
        let node = self.add(kind, "").ok()?;
        if ty != Type::Float {
            self.set_type(node, Some(ty)).ok()?;
        }
        wires.iter().try_for_each(|&(input, from)| self.wire(from, (node, input))).map(|()| node)
    }

    fn uv(&mut self) -> Option<Output> {
        let known = self.nodes().iter().find(|node| node.kind() == "UVCoords").map(|node| node.id());
        Some((known.or_else(|| self.add("UVCoords", "").ok())?, 0))
    }

    fn prune(&mut self) {
        let reached = self.upstream(self.output().id());
        let idle: Vec<_> = self.nodes().iter().map(|node| node.id()).filter(|id| !reached.contains(id)).collect();
        idle.into_iter().for_each(|id| _ = self.remove(id));
    }
}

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
