//! Searching the wirings of fixed nodes with fixed values.
//!
//! A wiring that is half right seldom looks half right, so a wiring is judged mostly by how well a linear mix of all
//! its nodes' outputs draws the target. A part that is right then counts before the output reads it.

use scumble_graph::Graph;

use crate::{
    genome::{Context, Edit, Genome, Input, Output},
    loss::ROUNDING,
    machine::{LANES, Lanes, Machine, Program, within},
    system::System,
};

/// The most signals that are mixed.
const MOST_SIGNALS: usize = 48;

/// Changes one wire or two. A socket that has a wire is likelier to be one that needs it.
pub(crate) fn rewire(graph: &mut Graph, context: &mut Context) -> Option<()> {
    let (mut inputs, mut wires, mut outputs) =
        (Vec::<Input>::new(), Vec::<(Output, Input)>::new(), Vec::<Output>::new());
    for node in graph.nodes() {
        for (index, name) in node.inputs().enumerate() {
            inputs.push((node.id(), index));
            wires.extend(node.source(name).map(|from| (from, (node.id(), index))));
        }
        outputs.extend((0..node.outputs().len()).map(|index| (node.id(), index)));
    }
    let unread: Vec<_> =
        outputs.iter().copied().filter(|output| wires.iter().all(|wire| wire.0.0 != output.0)).collect();
    let from = context.pick(&unread).filter(|_| context.chance(0.4)).or(context.pick(&outputs))?;
    let Some((old, input)) = context.pick(&wires).filter(|_| context.chance(0.92)) else {
        return graph.wire(from, context.pick(&inputs)?);
    };
    match context.rng.u8(..20) {
        ..11 => graph.wire(from, input).filter(|()| from != old),
        11..14 => {
            let (other, there) = context.pick(&wires)?;
            graph.unwire(there);
            graph.wire(other, input).and_then(|()| graph.wire(old, there))
        }
        // Puts a node into the wire.
        14..18 => {
            let entry =
                context.pick(&wires.iter().map(|wire| wire.1).filter(|it| it.0 == from.0).collect::<Vec<_>>())?;
            graph.unwire(input);
            graph.wire(old, entry).and_then(|()| graph.wire(from, input))
        }
        18 => {
            graph.unwire(input);
            graph.wire(old, context.pick(&graph.sockets(input.0)).filter(|&other| other != input)?)
        }
        _ => {
            graph.unwire(input);
            Some(())
        }
    }
}

/// Lower is better. It is in units of the logarithm of an error.
fn merit(genome: &Genome, context: &mut Context) -> f32 {
    let (target, flat) = (context.target, &genome.flat);
    let error = genome.error(context, &target.groups[..1]) + ROUNDING;
    let idle = flat.order.len() - genome.graph.upstream(genome.graph.output().id()).len();
    if target.is_texture() {
        return error.ln();
    }
    let slots = flat.order.iter().flat_map(|&node| flat.outputs(node)).filter(|slot| slot.ty.is_float());
    let mut registers: Vec<_> = slots.flat_map(|slot| slot.registers().iter().take(3)).copied().collect();
    registers.sort_unstable();
    registers.dedup();
    let program = Program::new(flat, &registers);
    let (mut machine, group) = (Machine::new(&program, &flat.numbers), &target.groups[0]);
    machine.draw(&group.blocks[0]);
    let mut signals = Vec::with_capacity(MOST_SIGNALS + 3);
    let drawn = program.roots.iter().filter(|&&root| program.varies(root)).map(|&root| machine.get(root));
    for lanes in drawn.rev().take(MOST_SIGNALS).chain(&group.wanted[..3]) {
        let mut signal = Lanes::ZERO;
        wide!({
            each!(signal, |at| within(lanes[at], -200.0, 200.0));
            let mean = total!(|at| signal[at]) / LANES as f32;
            each!(signal, |at| signal[at] - mean);
        });
        signals.push(signal);
    }
    let (signals, channels) = signals.split_at(signals.len() - 3);
    let unexplained = System::unexplained(signals, channels) / (3 * LANES) as f32;
    (unexplained.max(0.0) + 2e-3 * target.variance + ROUNDING).ln() + 0.4 * error.ln() + 0.01 * idle as f32
}

/// A wiring, and its merit.
#[derive(Clone)]
pub(crate) struct Wiring {
    pub graph: Graph,
    pub merit: f32,
}

impl Wiring {
    pub fn new(graph: Graph, context: &mut Context) -> Option<Self> {
        let genome = Genome::new(graph, context.target).ok()?;
        Some(Self { merit: merit(&genome, context), graph: genome.graph })
    }

    /// Mutates so many times, keeping what is no worse and, by the temperature, some of what is. Gives the best that
    /// it passed.
    pub fn drift(&mut self, context: &mut Context, steps: usize, temperature: f32) -> Self {
        let mut best = self.clone();
        for _ in 0..steps {
            let mut graph = self.graph.clone();
            let changed = (0..1 + usize::from(context.chance(0.25))).try_for_each(|_| rewire(&mut graph, context));
            let Some(next) = changed.and_then(|()| Self::new(graph, context)) else { continue };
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
