//! Growing new nodes: chains from `motifs.txt`, and single nodes from the node table.

use std::sync::LazyLock;

use scumble_graph::{Graph, NodeId, NodeKind, Purpose, Type};

use super::prior::{self, Prior};
use crate::{
    context::Context,
    edit::{Edit, Input, Output},
};

#[derive(Clone, Copy, Debug)]
enum Argument {
    /// An output of the last node.
    Last(usize),
    /// A node of the chain, by its place.
    Earlier(usize),
    Number(f32),
    Drawn(&'static [Prior], usize),
}

#[derive(Debug, Default)]
pub(super) struct Motif {
    nodes: Vec<(&'static str, Vec<Argument>)>,
    output: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Place,
    Ramp,
    Field,
    Shape,
}

static MOTIFS: LazyLock<[Vec<(u32, Motif)>; 4]> = LazyLock::new(|| {
    let output = |word: &str| word.strip_prefix('_').map(|rest| rest.parse().unwrap_or(0));
    let argument = |word: &str| {
        let name = word.strip_suffix('2').unwrap_or(word);
        let drawn = prior::named(name).map(|priors| Argument::Drawn(priors, 1 + word.len() - name.len()));
        let earlier = word.strip_prefix('@').and_then(|place| place.parse().ok()).map(Argument::Earlier);
        let known = output(word).map(Argument::Last).or(drawn).or(earlier).or(word.parse().ok().map(Argument::Number));
        known.unwrap_or_else(|| panic!("motifs.txt: {word:?} is no argument"))
    };
    let motif = |line: &'static str| {
        let (mut words, mut motif) = (line.split(' '), Motif::default());
        let weight = words.next().and_then(|word| word.parse().ok()).expect("a motif has a weight");
        for word in words {
            match word.trim_end_matches(')').split_once('(') {
                Some((kind, arguments)) => motif.nodes.push((kind, arguments.split(',').map(argument).collect())),
                None => motif.output = output(word).expect("it is an output"),
            }
        }
        (weight, motif)
    };
    let lines = include_str!("motifs.txt").lines();
    ["place ", "ramp ", "field ", "shape "]
        .map(|stage| lines.clone().filter_map(|line| line.strip_prefix(stage)).map(motif).collect())
});

/// The kinds that work on floats and need no text, light, texture or point of view.
static KINDS: LazyLock<Vec<NodeKind>> = LazyLock::new(|| {
    let is_usable = |kind: &NodeKind| {
        let mut graph = Graph::new("", Purpose::Unlit);
        let (Some(uv), Ok(node)) = (graph.uv(), graph.add(kind.name(), "")) else { return false };
        let flat = graph.wire(uv, (node, 0)).and_then(|()| scumble_graph::flat::Flat::new(&graph).ok());
        flat.is_some_and(|flat| {
            let is_local = flat.steps.iter().all(|step| step.code != scumble_graph::flat::Code::Outside);
            is_local && flat.inputs(node).iter().chain(flat.outputs(node)).all(|slot| slot.ty.is_float())
        })
    };
    NodeKind::all().filter(|kind| kind.name() != "Fresnel").filter(is_usable).collect()
});

/// A random kind of those, which half the time is from the same section as `like`.
pub(super) fn kind(context: &mut Context, like: &str) -> &'static str {
    let section = KINDS.iter().find(|kind| kind.name() == like && context.rng.bool()).map(|kind| kind.section());
    let kinds: Vec<_> = KINDS.iter().filter(|kind| section.is_none_or(|it| it == kind.section())).collect();
    kinds[context.rng.usize(..kinds.len())].name()
}

/// Adds nodes to a graph, and notes the inputs whose numbers are yet to be drawn.
pub(super) struct Grower<'a> {
    pub graph: &'a mut Graph,
    /// What new nodes may read.
    pub signals: Vec<(Output, Type)>,
    pub undrawn: Vec<(Input, Option<&'static [Prior]>)>,
}

impl Grower<'_> {
    pub fn old(&self, context: &mut Context, ty: Type) -> Option<Output> {
        context.pick(&self.signals.iter().filter(|signal| signal.1 == ty).map(|signal| signal.0).collect::<Vec<_>>())
    }

    fn chain(&mut self, motif: &Motif, mut last: Output) -> Option<Output> {
        let mut made = Vec::new();
        for (kind, arguments) in &motif.nodes {
            let node = self.graph.add(kind, "").ok()?;
            for (index, &argument) in arguments.iter().enumerate() {
                match argument {
                    Argument::Last(output) => self.graph.wire((last.0, last.1 + output), (node, index))?,
                    Argument::Earlier(place) => self.graph.wire(made[place], (node, index))?,
                    Argument::Number(number) => self.graph.hold((node, index), &[number])?,
                    Argument::Drawn(priors, width) => {
                        if width == 2 {
                            self.graph.hold((node, index), &[0.5; 2])?;
                        }
                        self.undrawn.push(((node, index), Some(priors)));
                    }
                }
            }
            last = (node, 0);
            made.push(last);
        }
        Some((last.0, last.1 + motif.output))
    }

    /// A node that takes the first of some wires at a random input and the rest at others.
    pub fn node(&mut self, context: &mut Context, kind: &str, wires: &[Output]) -> Option<NodeId> {
        let node = self.graph.add(kind, "").ok()?;
        let mut inputs = self.graph.sockets(node);
        // The input to wire is usually the first, or the one called V or T.
        match inputs.iter().position(|&input| ["V", "T"].contains(&self.graph.input_name(input))) {
            _ if context.chance(0.25) => context.rng.shuffle(&mut inputs),
            main => inputs.swap(0, main.unwrap_or(0)),
        }
        for (index, &input) in inputs.iter().enumerate() {
            let spare = context.pick(&self.signals).filter(|_| context.chance(0.15)).map(|signal| signal.0);
            match wires.get(index).copied().or(spare) {
                Some(from) => self.graph.wire(from, input)?,
                None => self.undrawn.push((input, None)),
            }
        }
        Some(node)
    }

    pub fn stage(&mut self, context: &mut Context, stage: Stage, last: Output) -> Option<Output> {
        if context.chance(0.08) {
            let kind = kind(context, "");
            return Some((self.node(context, kind, &[last])?, 0));
        }
        self.chain(context.weighted(&MOTIFS[stage as usize]), last)
    }

    /// A new pattern over the picture, or over some coordinates that the graph has.
    fn pattern(&mut self, context: &mut Context) -> Option<Output> {
        let old = self.old(context, Type::Vec2).filter(|_| context.chance(0.4));
        let start = old.or_else(|| self.graph.uv())?;
        let (place, is_ramp) = (self.stage(context, Stage::Place, start)?, context.chance(0.45));
        let field = self.stage(context, if is_ramp { Stage::Ramp } else { Stage::Field }, place)?;
        if context.chance(if is_ramp { 0.75 } else { 0.2 }) {
            self.stage(context, Stage::Shape, field)
        } else {
            Some(field)
        }
    }

    /// A number for each pixel: a new pattern, something that the graph has in a new shape, or both joined.
    pub fn feature(&mut self, context: &mut Context) -> Option<Output> {
        let feature = match self.old(context, Type::Float).filter(|_| context.chance(0.3)) {
            None => self.pattern(context)?,
            Some(old) if context.chance(0.2) => old,
            Some(old) if context.chance(0.6) => self.stage(context, Stage::Shape, old)?,
            Some(old) => {
                let other =
                    self.old(context, Type::Float).filter(|_| context.chance(0.4)).or_else(|| self.pattern(context))?;
                let kind = context.pick(&["Multiply", "Multiply", "Min", "Max", "Step"])?;
                (self.graph.grow(kind, Type::Float, &[(0, old), (1, other)])?, 0)
            }
        };
        if context.chance(0.1) { self.stage(context, Stage::Shape, feature) } else { Some(feature) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_motif_grows() {
        for (_, motif) in MOTIFS.iter().flatten() {
            let mut graph = Graph::new("", Purpose::Unlit);
            let uv = graph.uv().unwrap();
            let end = Grower { graph: &mut graph, signals: vec![], undrawn: vec![] }.chain(motif, uv);
            assert!(graph.wire(end.expect("its nodes exist"), (0, 0)).is_some(), "{motif:?}");
        }
    }

    #[test]
    fn the_table_gives_its_pure_float_nodes() {
        let has = |name| KINDS.iter().any(|kind| kind.name() == name);
        assert!(["Tanh", "Voronoi", "Hsv", "If", "Reflect"].into_iter().all(has));
        assert!(
            !["Bump", "Fresnel", "TextureSample", "SceneColor", "BitwiseAnd", "Less", "ConstantFloat"]
                .into_iter()
                .any(has)
        );
    }
}
