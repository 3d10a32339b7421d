//! Searching the wirings of fixed nodes with fixed values.
//!
//! A wiring that is half right seldom looks half right, so a wiring is judged mostly by how well a linear mix of all
//! its nodes' outputs draws the target. A part that is right then counts before the output reads it. Wirings that a
//! person would not make are marked down.

use scumble_graph::{Graph, NodeId};

use crate::{
    context::Context,
    edit::{Edit, Input, Output},
    genome::Genome,
    loss::ROUNDING,
    machine::{LANES, Lanes, Machine, Program, within},
    system::System,
};

/// The most signals that are mixed.
const MOST_SIGNALS: usize = 48;

/// Changes a wire or a few. `usual` are the inputs that are likely to need one.
pub(crate) fn rewire(graph: &mut Graph, usual: &[Input], context: &mut Context) -> Option<()> {
    let (wires, nodes) = (graph.wires(), graph.nodes().iter().map(|node| node.id()).collect::<Vec<_>>());
    let unread: Vec<_> = nodes.iter().copied().filter(|&node| wires.iter().all(|wire| wire.0.0 != node)).collect();
    let node = context.pick(&unread).filter(|_| context.chance(0.3)).or(context.pick(&nodes))?;
    let (from, own) = ((node, context.rng.choice(0..graph.node(node)?.outputs().len())?), graph.sockets(node));
    let entry = |of: NodeId, context: &mut Context| {
        context.pick(&wires.iter().copied().filter(|it| it.1.0 == of).collect::<Vec<_>>())
    };
    let Some((old, input)) = context.pick(&wires) else {
        return graph.wire(from, context.pick(&graph.sockets(graph.output().id()))?);
    };
    let readers = |of: NodeId| wires.iter().filter(move |wire| wire.0.0 == of).map(|wire| wire.1);
    match context.rng.u8(..100) {
        ..40 => graph.wire(from, context.pick(usual).unwrap_or(input)),
        40..52 => {
            let (other, there) = context.pick(&wires)?;
            graph.unwire(there);
            graph.wire(other, input).and_then(|()| graph.wire(old, there))
        }
        // The node moves into a wire, often closing the gap that it leaves, and sometimes with what leads to it.
        52..82 => {
            let (mut before, mut first) = entry(node, context)?;
            while let Some(earlier) = entry(before.0, context).filter(|_| context.chance(0.35)) {
                (before, first) = earlier;
            }
            if context.chance(0.7) {
                readers(node).try_for_each(|reader| graph.wire(before, reader))?;
            }
            let old = graph.source(input)?;
            graph.unwire(input);
            graph.wire(old, first).and_then(|()| graph.wire(from, input))
        }
        // It changes places with another.
        82..92 => {
            let (mine, theirs) = (entry(node, context), entry(old.0, context));
            let swapped = |it: Output| {
                if it.0 == node {
                    old
                } else if it.0 == old.0 {
                    from
                } else {
                    it
                }
            };
            let mut moved: Vec<_> =
                wires.iter().filter(|it| [node, old.0].contains(&it.0.0)).map(|it| (swapped(it.0), it.1)).collect();
            if let Some((mine, theirs)) = mine.zip(theirs) {
                moved.extend([(swapped(mine.0), theirs.1), (swapped(theirs.0), mine.1)]);
                moved.retain(|wire| wire.0.0 != wire.1.0);
            }
            moved.iter().for_each(|wire| graph.unwire(wire.1));
            moved.into_iter().try_for_each(|(from, to)| graph.wire(from, to))
        }
        92..95 => graph.wire(old, context.pick(&own)?),
        95..97 => {
            graph.unwire(input);
            graph.wire(old, context.pick(&graph.sockets(input.0)).filter(|&other| other != input)?)
        }
        _ => {
            graph.unwire(
                context
                    .pick(&wires.iter().map(|wire| wire.1).filter(|it| !usual.contains(it)).collect::<Vec<_>>())
                    .unwrap_or(input),
            );
            Some(())
        }
    }
}

/// The inputs that have wires.
pub(crate) fn wired(graph: &Graph) -> Vec<Input> {
    graph.wires().into_iter().map(|wire| wire.1).collect()
}

/// Counts what is odd: nodes that the output doesn't reach or that nothing reads, wires that lose components or
/// stand for a vector with one number, nodes that only add up constants, and wires where the start had none.
fn oddness(genome: &Genome, usual: &[Input], program: &Program) -> f32 {
    let (graph, wires) = (&genome.graph, genome.graph.wires());
    let idle = graph.nodes().len() - graph.upstream(graph.output().id()).len();
    let strays = wires.iter().filter(|wire| !usual.contains(&wire.1)).count();
    let varies =
        |output: Output| program.place(genome.gives(output).registers()[0]).is_none_or(|it| program.varies(it));
    let mut odd = 0;
    for &(from, to) in &wires {
        let (given, taken) = (genome.gives(from).ty.width(), genome.slot(to).ty.width());
        let wants_vector = ["SplitVector", "DotProduct", "Distance", "Length"].contains(&graph.kind(to.0))
            || graph.input_name(to) == "UV";
        odd += usize::from(
            given.min(3) > taken || (given == 2 && taken > 2 && !wants_vector) || (given != 2 && wants_vector),
        );
        odd += usize::from(!genome.flat.outputs(to.0).is_empty() && !varies((to.0, 0)));
    }
    for setting in genome.flat.settings.iter() {
        let input = (setting.node, setting.input);
        let given = graph.node(input.0).and_then(|it| it.value(graph.input_name(input))).map_or(0, <[f64]>::len);
        odd += usize::from(given.min(3) > genome.slot(input).ty.width());
    }
    0.03 * idle as f32 + 0.1 * odd as f32 + 0.12 * (2 * strays + usual.len() - wires.len()) as f32
}

/// Lower is better. It is in units of the logarithm of an error.
fn merit(genome: &Genome, usual: &[Input], context: &mut Context) -> f32 {
    let (target, flat) = (context.target, &genome.flat);
    let slots = flat.order.iter().flat_map(|&node| flat.outputs(node)).filter(|slot| slot.ty.is_float());
    let mut registers: Vec<_> = slots.flat_map(|slot| slot.registers().iter().take(3)).copied().collect();
    registers.sort_unstable();
    registers.dedup();
    let program = Program::new(flat, &registers);
    let (error, oddness) = (genome.error(context, &target.groups[..1]) + ROUNDING, oddness(genome, usual, &program));
    if target.is_texture() {
        return error.ln() + oddness;
    }
    let (mut machine, group) = (Machine::new(&program, &flat.numbers), &target.groups[0]);
    machine.draw(&group.blocks[0]);
    let mut signals = Vec::with_capacity(MOST_SIGNALS + 3);
    let drawn = program.roots.iter().filter(|&&root| program.varies(root)).map(|&root| machine.get(root));
    for lanes in drawn.rev().take(MOST_SIGNALS).chain(&group.wanted[..3]) {
        let mut signal = Lanes::ZERO;
        wide!({
            each!(signal, |at| within(lanes[at], -200.0, 200.0));
            let mean = signal.mean();
            each!(signal, |at| signal[at] - mean);
        });
        signals.push(signal);
    }
    let (signals, channels) = signals.split_at(signals.len() - 3);
    let unexplained = System::unexplained(signals, channels) / (3 * LANES) as f32;
    let spent = 1.5 * signals.len() as f32 / LANES as f32;
    (unexplained.max(0.0) + 2e-3 * target.variance + ROUNDING).ln() + spent + 0.3 * error.ln() + oddness
}

/// A wiring, and its merit.
#[derive(Clone)]
pub(crate) struct Wiring {
    pub graph: Graph,
    pub merit: f32,
}

impl Wiring {
    pub fn new(graph: Graph, usual: &[Input], context: &mut Context) -> Option<Self> {
        let genome = Genome::new(graph, context.target).ok().filter(|it| it.is_fair(context.target))?;
        Some(Self { merit: merit(&genome, usual, context), graph: genome.graph })
    }

    /// Mutates so many times, keeping what is no worse and, by the temperature, some of what is. Gives the best that
    /// it passed.
    pub fn drift(&mut self, usual: &[Input], context: &mut Context, steps: usize, temperature: f32) -> Self {
        let mut best = self.clone();
        for _ in 0..steps {
            let mut graph = self.graph.clone();
            let changed =
                (0..1 + usize::from(context.chance(0.2))).try_for_each(|_| rewire(&mut graph, usual, context));
            let Some(next) = changed.and_then(|()| Self::new(graph, usual, context)) else { continue };
            if next.merit <= self.merit - temperature * context.rng.f32().ln() {
                *self = next;
            }
            if self.merit < best.merit {
                best = self.clone();
            }
        }
        best
    }
}
