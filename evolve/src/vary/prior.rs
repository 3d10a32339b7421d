//! What a number is likely to be, from what it is for.

use std::f32::consts::PI;

use scumble_graph::flat::Register;

use crate::{
    context::Context,
    edit::{Edit, Input},
    genome::Genome,
    machine::{LANES, Lanes},
    tune::{LARGEST, scale},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Prior {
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
    /// A gain that takes the node's wired input through some radians, or through some whole units.
    Radians,
    Cycles,
    /// Something that the node's wired input is, as an edge or a centre must be, or its negative.
    Near,
    Opposite,
    /// That channel of one of the target's pixels.
    Colour,
}

use Prior::*;

/// By the names that `motifs.txt` has for them. One of the list is chosen for each draw.
pub(super) fn named(name: &str) -> Option<&'static [Prior]> {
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

fn guessed(kind: &str, socket: &str) -> &'static [Prior] {
    match (kind, socket) {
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

/// A number to be drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Knob {
    pub number: usize,
    pub priors: &'static [Prior],
    /// The wired input of the node that takes it.
    pub beside: Option<Register>,
    /// Its place in its value.
    pub component: usize,
}

/// The numbers of an input that has no wire. Without priors, they are guessed from what reads it.
pub(crate) fn knobs(genome: &Genome, input: Input, priors: Option<&'static [Prior]>) -> impl Iterator<Item = Knob> {
    let (graph, numbers) = (&genome.graph, genome.numbers(input));
    let is_holder = |node| graph.kind(node).starts_with("Constant") || graph.kind(node) == "Parameter";
    let taker = if is_holder(input.0) { graph.readers(input.0).first().copied().unwrap_or(input) } else { input };
    let is_signal = |&other: &Input| match graph.source(other) {
        Some(from) => !is_holder(from.0),
        None => genome.numbers(other).is_empty(),
    };
    let beside = graph.sockets(taker.0).into_iter().find(is_signal).map(|other| genome.slot(other));
    let guess = if numbers.len() > 2 { &[Colour] } else { guessed(graph.kind(taker.0), graph.input_name(taker)) };
    numbers.enumerate().map(move |(component, number)| Knob {
        number,
        priors: priors.unwrap_or(guess),
        beside: beside.filter(|slot| slot.ty.is_float()).map(|slot| slot.registers()[component % slot.ty.width()]),
        component,
    })
}

impl Knob {
    /// `pixel` is the lane that the components of one value agree on. People like round numbers, so some draws are.
    pub fn draw(&self, context: &mut Context, was: f32, beside: Option<&Lanes>, pixel: usize) -> f32 {
        let (share, is_round) = (context.rng.f32(), context.rng.bool());
        let there = beside.map_or(share, |lanes| lanes[pixel % LANES]);
        let span = || {
            let [least, most] = beside.map_or([0.0, 1.0], |lanes| {
                lanes[..12].iter().fold([f32::MAX, f32::MIN], |[a, b], &it| [a.min(it), b.max(it)])
            });
            (most - least).max(0.01)
        };
        let finest = context.target.finest;
        let drawn = match self.priors[context.rng.usize(..self.priors.len())] {
            Kept => was,
            Around => context.magnitude(0.2, 5.0) * if context.chance(0.7) { was } else { -was.signum() * scale(was) },
            Unit => share,
            Signed => 2.0 * share - 1.0,
            Slight => 0.2 * share,
            Angle => PI * (2.0 * share - 1.0),
            Small if is_round => (1.0 + 7.0 * share * share).round(),
            Small => context.magnitude(0.25, 6.0),
            Scale if is_round => (1.5 + finest * share.powi(3) + 6.0 * share).round(),
            Scale => 1.0 + finest * share.powi(3) + 6.0 * share,
            Radians | Cycles if context.chance(0.12) => 0.0,
            Radians => context.sign() * (2.0 * finest * share.powi(4) + 16.0 * share) / span(),
            Cycles => context.sign() * (0.3 * finest * share.powi(4) + 4.0 * share) / span(),
            Near if context.chance(0.25) => (2.0 * there).round() / 2.0,
            Near => there,
            Opposite => -there,
            Colour => context.target.groups[0].wanted[self.component][pixel % LANES],
        };
        if drawn.abs() < LARGEST { drawn } else { was }
    }
}
