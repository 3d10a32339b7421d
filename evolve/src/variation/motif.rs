//! The chains of nodes in `motifs.txt`, which describes its own notation.

use std::sync::LazyLock;

use super::prior::{self, Priors};

/// A step in making a pattern.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    /// From coordinates to other coordinates.
    Transform,
    /// From coordinates to a number that rises steadily.
    Ramp,
    /// From coordinates to a number that is a pattern already.
    Field,
    /// From a number to another.
    Shape,
}

#[derive(Debug, Default)]
pub(super) struct Motif {
    pub nodes: Vec<MotifNode>,
    /// Which of the last node's outputs is the result.
    pub output: usize,
}

#[derive(Debug)]
pub(super) struct MotifNode {
    pub kind: &'static str,
    /// For its inputs, in order.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Argument {
    /// This output of the node before.
    Previous(usize),
    /// The chain's node of this index.
    Earlier(usize),
    Number(f32),
    /// A number to be drawn.
    Drawn(Priors),
    /// Two of them.
    DrawnPair(Priors),
}

/// By stage, each after its weight.
static MOTIFS: LazyLock<[Vec<(u32, Motif)>; 4]> = LazyLock::new(|| {
    let mut motifs: [Vec<_>; 4] = Default::default();
    for line in include_str!("motifs.txt").lines() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (stage, weight, motif) = parse_line(line).unwrap_or_else(|| panic!("motifs.txt: {line:?} is no motif"));
        motifs[stage as usize].push((weight, motif));
    }
    motifs
});

impl Stage {
    /// Each after its weight.
    pub fn motifs(self) -> &'static [(u32, Motif)] {
        &MOTIFS[self as usize]
    }
}

fn parse_line(line: &'static str) -> Option<(Stage, u32, Motif)> {
    let mut words = line.split(' ');
    let stage = match words.next()? {
        "transform" => Stage::Transform,
        "ramp" => Stage::Ramp,
        "field" => Stage::Field,
        "shape" => Stage::Shape,
        _ => return None,
    };
    let weight = words.next()?.parse().ok()?;
    let mut motif = Motif::default();
    for word in words {
        match word.split_once('(') {
            Some((kind, arguments)) => {
                let arguments = arguments.strip_suffix(')')?.split(',').map(parse_argument).collect::<Option<_>>()?;
                motif.nodes.push(MotifNode { kind, arguments });
            }
            None => motif.output = word.strip_prefix('_')?.parse().ok()?,
        }
    }
    Some((stage, weight, motif))
}

fn parse_argument(word: &str) -> Option<Argument> {
    if word == "_" {
        Some(Argument::Previous(0))
    } else if let Some(output) = word.strip_prefix('_') {
        output.parse().ok().map(Argument::Previous)
    } else if let Some(index) = word.strip_prefix('@') {
        index.parse().ok().map(Argument::Earlier)
    } else if let Ok(number) = word.parse() {
        Some(Argument::Number(number))
    } else if let Some(name) = word.strip_suffix('2') {
        prior::named(name).map(Argument::DrawnPair)
    } else {
        prior::named(word).map(Argument::Drawn)
    }
}
