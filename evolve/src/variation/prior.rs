//! What a number is likely to be, from what it is for.

use std::f32::consts::PI;

use scumble_graph::{Graph, NodeId, flat::Register};

use crate::{
    context::Context,
    edit::{Edit, Input},
    genome::Genome,
    interpreter::{Lanes, bounds},
    tune::{LARGEST_NUMBER, natural_scale},
};

/// A distribution to draw a number from. Some depend on the signal that the number's node takes at another input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Prior {
    /// What it was.
    Kept,
    /// What it was, times a random factor.
    Around,
    /// From 0 to 1.
    Unit,
    /// From -1 to 1.
    Signed,
    /// From 0 to 0.2.
    Slight,
    /// From -π to π.
    Angle,
    /// An exponent or a count.
    Small,
    /// Cells across the picture.
    Scale,
    /// A gain that takes the signal through some radians.
    Radians,
    /// A gain that takes the signal through some whole units.
    Cycles,
    /// A value that the signal has somewhere, as an edge or a centre must be.
    Near,
    /// The negative of such a value.
    Opposite,
    /// That channel of one of the target's pixels.
    Colour,
}

use Prior::*;

/// One of them is chosen for each draw.
pub(super) type Priors = &'static [Prior];

/// By the names that `motifs.txt` has for them.
pub(super) fn named(name: &str) -> Option<Priors> {
    Some(match name {
        "usual" => &[Kept, Kept, Kept, Around],
        "unit" => &[Unit],
        "signed" => &[Signed],
        "slight" => &[Slight],
        "angle" => &[Angle],
        "small" => &[Small],
        "scale" => &[Scale],
        "radians" => &[Radians],
        "cycles" => &[Cycles],
        "near" => &[Near],
        _ => return None,
    })
}

fn guessed(kind: &str, input: &str) -> Priors {
    match (kind, input) {
        (_, "Scale") => &[Scale],
        ("Voronoi", _) => &[Kept, Around, Scale],
        (_, "Angle") => &[Angle],
        (_, "Roughness" | "Middle" | "T" | "Saturation" | "Center" | "Alpha") | ("Hsv", _) => &[Unit, Unit, Kept],
        ("Power" | "Modulo", _) => &[Small],
        ("Divide", _) => &[Around, Unit, Small],
        ("Multiply" | "DotProduct" | "Lerp", _) | (_, "OutMin" | "OutMax") => {
            &[Radians, Radians, Cycles, Scale, Signed, Around, Kept]
        }
        ("Add", _) => &[Angle, Opposite, Signed],
        ("Subtract", _) => &[Near, Near, Angle],
        ("Step" | "SmoothStep" | "Distance" | "Min" | "Max" | "Clamp" | "Remap" | "If", _) => &[Near],
        _ if kind.starts_with("Less") || kind.starts_with("Greater") => &[Near],
        _ => &[Around, Signed, Unit, Radians, Scale, Near],
    }
}

/// An input whose value is to be drawn. Without priors, they are guessed from what reads it.
#[derive(Clone, Copy)]
pub(super) struct FreeInput {
    pub input: Input,
    pub priors: Option<Priors>,
}

impl FreeInput {
    pub fn guessed(input: Input) -> Self {
        Self { input, priors: None }
    }
}

/// One number to be drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gene {
    /// Its index among the flat graph's numbers.
    pub number: usize,
    /// Its index in its value.
    pub component: usize,
    /// The same component of the signal that it is combined with.
    pub signal: Option<Register>,
    priors: Priors,
}

fn only_holds_a_value(graph: &Graph, node: NodeId) -> bool {
    let kind = graph.kind(node);
    kind.starts_with("Constant") || kind == "Parameter"
}

/// The input at which a value is put to use. For a constant's or a parameter's, that is the first that reads it.
fn point_of_use(graph: &Graph, input: Input) -> Input {
    if only_holds_a_value(graph, input.node) {
        graph.readers(input.node).first().copied().unwrap_or(input)
    } else {
        input
    }
}

/// An input with neither a wire nor numbers takes the pixel's UV or the like.
fn takes_signal(genome: &Genome, input: Input) -> bool {
    match genome.graph.source(input) {
        Some(source) => !only_holds_a_value(&genome.graph, source.node),
        None => genome.numbers_of(input).is_empty(),
    }
}

/// The numbers of some inputs.
pub(super) fn genes(genome: &Genome, inputs: impl IntoIterator<Item = FreeInput>) -> Vec<Gene> {
    let graph = &genome.graph;
    let mut genes = Vec::new();
    for FreeInput { input, priors } in inputs {
        let numbers = genome.numbers_of(input);
        let user = point_of_use(graph, input);
        let signal_input = graph.inputs_of(user.node).into_iter().find(|&other| takes_signal(genome, other));
        let signal_slot = signal_input.map(|input| genome.input_slot(input)).filter(|slot| slot.ty.is_float());
        let priors = match priors {
            Some(priors) => priors,
            None if numbers.len() > 2 => &[Colour],
            None => guessed(graph.kind(user.node), graph.input_name(user)),
        };
        for (component, number) in numbers.enumerate() {
            let signal = signal_slot.map(|slot| slot.registers()[component % slot.ty.width()]);
            genes.push(Gene { number, component, signal, priors });
        }
    }
    genes
}

/// About how far a signal ranges, by a few of its pixels.
fn span(signal: Option<&Lanes>) -> f32 {
    let Some(signal) = signal else { return 1.0 };
    let (least, most) = bounds(&signal[..12]);
    (most - least).max(0.01)
}

impl Gene {
    /// The components of one value are given the same `lane`, so that together they are one pixel's place or colour.
    pub fn draw(&self, context: &mut Context, old: f32, signal: Option<&Lanes>, lane: usize) -> f32 {
        let unit = context.rng.f32();
        // People like round numbers.
        let is_round = context.rng.bool();
        let prior = self.priors[context.rng.usize(..self.priors.len())];
        let signal_value = signal.map_or(unit, |signal| signal[lane]);
        let finest = context.target.finest_scale;
        let drawn = match prior {
            Kept => old,
            Around => {
                let factor = context.log_uniform(0.2, 5.0);
                let keeps_sign = context.chance(0.7);
                factor * if keeps_sign { old } else { -old.signum() * natural_scale(old) }
            }
            Unit => unit,
            Signed => 2.0 * unit - 1.0,
            Slight => 0.2 * unit,
            Angle => PI * (2.0 * unit - 1.0),
            Small if is_round => (1.0 + 7.0 * unit * unit).round(),
            Small => context.log_uniform(0.25, 6.0),
            Scale if is_round => (1.5 + finest * unit.powi(3) + 6.0 * unit).round(),
            Scale => 1.0 + finest * unit.powi(3) + 6.0 * unit,
            Radians | Cycles if context.chance(0.12) => 0.0,
            Radians => context.sign() * (2.0 * finest * unit.powi(4) + 16.0 * unit) / span(signal),
            Cycles => context.sign() * (0.3 * finest * unit.powi(4) + 4.0 * unit) / span(signal),
            Near if context.chance(0.25) => (2.0 * signal_value).round() / 2.0,
            Near => signal_value,
            Opposite => -signal_value,
            Colour => context.target.batches[0].wanted[self.component][lane],
        };
        if drawn.abs() < LARGEST_NUMBER { drawn } else { old }
    }
}
