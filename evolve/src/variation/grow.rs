//! Growing new nodes: motifs, and single primitives from the node table.

use std::sync::LazyLock;

use scumble_graph::{
    Graph, NodeId, NodeKind, Purpose, Type,
    flat::{Code, Flat},
};

use super::{
    motif::{Argument, Motif, Stage},
    prior::{FreeInput, genes},
    resample::random_search,
};
use crate::{
    context::Context,
    edit::{Edit, Input, LERP_ENDS, LERP_SHARE, Output},
    genome::{Genome, Signal},
};

/// The kinds of node that work on floats and need no text, light, texture or point of view.
static PRIMITIVES: LazyLock<Vec<NodeKind>> = LazyLock::new(|| NodeKind::all().filter(is_primitive).collect());

/// Sections and kinds that need a surface, or are short for a few other nodes and would only thin the search.
const LEFT_OUT: [&str; 12] = [
    "The sun",
    "Shapes",
    "Blend modes",
    "Your own",
    "Fresnel",
    "Noise3D",
    "FractalNoise3D",
    "Voronoi3D",
    "TriplanarAxes",
    "TilingOffset",
    "Posterize",
    "Derivatives",
];

fn is_primitive(kind: &NodeKind) -> bool {
    if kind.has_text() || LEFT_OUT.contains(&kind.section()) || LEFT_OUT.contains(&kind.name()) {
        return false;
    }
    let Some((graph, node)) = fed_with_uv(kind) else { return false };
    let flat = Flat::new(&graph).expect("two nodes compile");
    let reads_outside = flat.steps.iter().any(|step| step.code == Code::Outside);
    let inputs = graph.inputs_of(node).into_iter().map(|input| &flat.inputs(node)[input.index]);
    inputs.chain(flat.outputs(node)).all(|slot| slot.ty.is_float()) && !reads_outside
}

/// A graph with one node of a kind, if that can take the UV at its first input.
fn fed_with_uv(kind: &NodeKind) -> Option<(Graph, NodeId)> {
    let mut graph = Graph::new("", Purpose::Unlit);
    let uv = graph.uv()?;
    let node = graph.add_wired(kind.name(), Type::Float, &[(0, uv)])?;
    Some((graph, node))
}

pub(super) fn random_primitive(context: &mut Context) -> &'static str {
    context.pick(&PRIMITIVES).expect("the table has some").name()
}

/// Half the time it is from the same section of the table as another kind.
pub(super) fn random_primitive_like(context: &mut Context, other: &str) -> &'static str {
    match PRIMITIVES.iter().find(|kind| kind.name() == other) {
        Some(other) if context.rng.bool() => {
            let relative = context.pick_where(&PRIMITIVES, |kind| kind.section() == other.section());
            relative.expect("a kind is in its own section").name()
        }
        _ => random_primitive(context),
    }
}

/// Adds nodes to a graph, and notes the inputs whose numbers are yet to be drawn.
pub(super) struct Grower {
    pub graph: Graph,
    /// What new nodes may read.
    pub signals: Vec<Signal>,
    pub free_inputs: Vec<FreeInput>,
}

impl Grower {
    fn new(graph: Graph) -> Self {
        Self { graph, signals: Vec::new(), free_inputs: Vec::new() }
    }

    /// Adds to a copy of the parent what one node is to read. To make no cycle, it reads nothing that comes after that.
    pub fn ahead_of(parent: &Genome, reader: NodeId) -> Self {
        let later = parent.downstream(reader);
        let mut signals = parent.signals();
        signals.retain(|signal| !later.contains(&signal.output.node));
        Self { signals, ..Self::new(parent.graph.clone()) }
    }

    pub fn existing_signal(&self, context: &mut Context, ty: Type) -> Option<Output> {
        context.pick_where(&self.signals, |signal| signal.ty == ty).map(|signal| signal.output)
    }

    fn add_motif(&mut self, motif: &Motif, source: Output) -> Option<Output> {
        let mut previous = source;
        let mut added = Vec::new();
        for template in &motif.nodes {
            let node = self.graph.add(template.kind, "").ok()?;
            for (index, &argument) in template.arguments.iter().enumerate() {
                let input = Input::new(node, index);
                match argument {
                    Argument::Previous(output) => {
                        self.graph.wire(Output { index: previous.index + output, ..previous }, input)?;
                    }
                    Argument::Earlier(position) => self.graph.wire(added[position], input)?,
                    Argument::Number(number) => self.graph.set_constant(input, &[number])?,
                    Argument::Drawn(priors) => self.free_inputs.push(FreeInput { input, priors: Some(priors) }),
                    Argument::DrawnPair(priors) => {
                        self.graph.set_constant(input, &[0.5; 2])?;
                        self.free_inputs.push(FreeInput { input, priors: Some(priors) });
                    }
                }
            }
            previous = Output::first(node);
            added.push(previous);
        }
        Some(Output { index: previous.index + motif.output, ..previous })
    }

    /// Adds a node that reads some `sources`. Each of its other inputs gets a number or, now and then, a signal.
    pub fn add_node(&mut self, context: &mut Context, kind: &str, sources: &[Output]) -> Option<NodeId> {
        let node = self.graph.add(kind, "").ok()?;
        let mut inputs = self.graph.inputs_of(node);
        // The first source usually goes to the input called V or T, or else to the first.
        if context.chance(0.25) {
            context.rng.shuffle(&mut inputs);
        } else if let Some(main) = inputs.iter().position(|&input| matches!(self.graph.input_name(input), "V" | "T")) {
            inputs.swap(0, main);
        }
        for (position, &input) in inputs.iter().enumerate() {
            let signal = context.pick(&self.signals).map(|signal| signal.output);
            let extra_source = context.sometimes(0.15, signal);
            match sources.get(position).copied().or(extra_source) {
                Some(source) => self.graph.wire(source, input)?,
                None => self.free_inputs.push(FreeInput::guessed(input)),
            }
        }
        Some(node)
    }

    /// Adds one of a stage's motifs or, now and then, any primitive.
    pub fn add_stage(&mut self, context: &mut Context, stage: Stage, source: Output) -> Option<Output> {
        if context.chance(0.08) {
            let kind = random_primitive(context);
            return self.add_node(context, kind, &[source]).map(Output::first);
        }
        self.add_motif(context.pick_weighted(stage.motifs()), source)
    }

    /// A new pattern over the picture, or over some coordinates that the graph has.
    fn add_pattern(&mut self, context: &mut Context) -> Option<Output> {
        let existing = self.existing_signal(context, Type::Vec2);
        let coordinates = match context.sometimes(0.4, existing) {
            Some(coordinates) => coordinates,
            None => self.graph.uv()?,
        };
        let transformed = self.add_stage(context, Stage::Transform, coordinates)?;
        let is_ramp = context.chance(0.45);
        let stage = if is_ramp { Stage::Ramp } else { Stage::Field };
        let pattern = self.add_stage(context, stage, transformed)?;
        self.sometimes_shape(context, if is_ramp { 0.75 } else { 0.2 }, pattern)
    }

    fn sometimes_shape(&mut self, context: &mut Context, probability: f32, source: Output) -> Option<Output> {
        if context.chance(probability) { self.add_stage(context, Stage::Shape, source) } else { Some(source) }
    }

    /// Combines a signal with another, or with a new pattern.
    fn add_combination(&mut self, context: &mut Context, first: Output) -> Option<Output> {
        let existing = self.existing_signal(context, Type::Float);
        let second = match context.sometimes(0.4, existing) {
            Some(signal) => signal,
            None => self.add_pattern(context)?,
        };
        let kind = context.pick(&["Multiply", "Multiply", "Min", "Max", "Step"])?;
        self.graph.add_wired(kind, Type::Float, &[(0, first), (1, second)]).map(Output::first)
    }

    /// A feature is a number for each pixel: a new pattern, a signal of the graph's in a new shape, or two combined.
    pub fn add_feature(&mut self, context: &mut Context) -> Option<Output> {
        let existing = self.existing_signal(context, Type::Float);
        let feature = match context.sometimes(0.3, existing) {
            None => self.add_pattern(context)?,
            Some(signal) if context.chance(0.2) => signal,
            Some(signal) if context.chance(0.6) => self.add_stage(context, Stage::Shape, signal)?,
            Some(signal) => self.add_combination(context, signal)?,
        };
        self.sometimes_shape(context, 0.1, feature)
    }
}

/// Fills an empty graph with up to four features, each blending towards a colour, as a baseline for the search.
pub(crate) fn random_graph(empty: Graph, context: &mut Context) -> Option<Graph> {
    let mut open_input = empty.colour_input();
    let mut grower = Grower::new(empty);
    for _ in 0..context.rng.usize(1..5) {
        let feature = grower.add_feature(context)?;
        grower.signals.push(Signal { output: feature, ty: Type::Float });
        let lerp = grower.graph.add_wired("Lerp", Type::Vec3, &[(LERP_SHARE, feature)])?;
        for end in LERP_ENDS {
            grower.graph.set_constant(Input::new(lerp, end), &[0.5; 3])?;
            grower.free_inputs.push(FreeInput::guessed(Input::new(lerp, end)));
        }
        grower.graph.wire(Output::first(lerp), open_input)?;
        open_input = Input::new(lerp, LERP_ENDS[0]);
    }
    let mut genome = Genome::new(grower.graph, context.target).ok()?;
    let genes = genes(&genome, grower.free_inputs);
    random_search(&mut genome, context, &genes, 1);
    Some(genome.into_graph())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_motif_grows() {
        for stage in [Stage::Transform, Stage::Ramp, Stage::Field, Stage::Shape] {
            assert!(!stage.motifs().is_empty());
            for (_, motif) in stage.motifs() {
                let mut grower = Grower::new(Graph::new("", Purpose::Unlit));
                let uv = grower.graph.uv().unwrap();
                let result = grower.add_motif(motif, uv).expect("its nodes exist");
                let colour = grower.graph.colour_input();
                assert!(grower.graph.wire(result, colour).is_some(), "{motif:?}");
            }
        }
    }

    #[test]
    fn the_primitives_are_the_tables_pure_float_nodes() {
        let has = |name| PRIMITIVES.iter().any(|kind| kind.name() == name);
        for name in ["Tanh", "Voronoi", "Hsv", "If", "Reflect"] {
            assert!(has(name), "{name}");
        }
        for name in ["Bump", "Fresnel", "TextureSample", "SceneColor", "BitwiseAnd", "Less", "ConstantFloat"] {
            assert!(!has(name), "{name}");
        }
    }
}
