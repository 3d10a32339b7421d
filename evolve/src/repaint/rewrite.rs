//! Other ways to write a part of a graph's palette. Each starts from numbers that draw about the same.

use scumble_graph::{Graph, NodeId, Type, flat::Slot};

use super::palette::{Palette, Range, colour_inputs};
use crate::{
    edit::{Edit, Input, LERP_ENDS, LERP_SHARE, Output},
    genome::Genome,
    loss::Target,
    variation::bypassed,
};

/// The rewrites of each node of the palette that has any, and then the graph itself, whose colours may only need bounds.
pub(super) fn by_place(genome: &Genome, target: &Target) -> Vec<Vec<Graph>> {
    let rewriter = Rewriter { genome, target };
    let mut places = vec![vec![genome.graph.clone()]];
    places.extend(Palette::of(genome, target).nodes.into_iter().map(|node| rewriter.rewrites(node)));
    places.retain(|rewrites| !rewrites.is_empty());
    places
}

/// The graph with a Saturate before its output, if its result runs past 0..1. The picture is the same.
pub(super) fn saturated(graph: &Graph, target: &Target) -> Option<Graph> {
    let genome = Genome::new(graph.clone(), target).ok()?;
    let result = graph.colour_input();
    let source = graph.source(result).filter(|_| !Range::of(&genome, target, genome.input_slot(result)).is_unit())?;
    let mut graph = genome.graph;
    let saturate = graph.add_wired("Saturate", Type::Float, &[(0, source)])?;
    graph.wire(Output::first(saturate), result)?;
    Some(graph)
}

/// How a signal is brought into 0..1.
#[derive(Clone, Copy)]
enum Masking {
    /// What lies beyond is cut off.
    Cut,
    /// Its range is stretched over 0..1, in a line or by a SmoothStep.
    Stretch,
    Ease,
}

struct Rewriter<'a> {
    genome: &'a Genome,
    target: &'a Target,
}

impl Rewriter<'_> {
    fn rewrites(&self, node: NodeId) -> Vec<Graph> {
        let graph = &self.genome.graph;
        let inputs = colour_inputs(self.genome, self.target, node);
        let mut rewrites = Vec::new();
        match (graph.kind(node), &inputs[..]) {
            ("Lerp", _) => {
                if !self.is_plain_mix(node) {
                    let maskings = [Masking::Cut, Masking::Stretch, Masking::Ease];
                    rewrites.extend(maskings.into_iter().filter_map(|masking| self.with_mask(node, masking)));
                }
                return rewrites;
            }
            ("Gradient", _) | (_, []) => return rewrites,
            ("Add" | "Subtract" | "Multiply" | "Min" | "Max", &[first, second]) => {
                for (below, layer) in [(first, second), (second, first)] {
                    rewrites.extend(LERP_ENDS.into_iter().filter_map(|kept| self.as_layer(below, layer, kept)));
                    rewrites.extend(self.as_mix(below, layer));
                }
            }
            _ => {}
        }
        // Other colours may do without the arithmetic.
        for source in inputs.iter().filter_map(|&input| graph.source(input)) {
            rewrites.extend(bypassed(graph, node, source));
        }
        rewrites
    }

    fn range(&self, input: Input) -> Range {
        Range::of(self.genome, self.target, self.genome.input_slot(input))
    }

    /// Whether a Lerp's share is a mask, and the ends that it holds are real colours.
    fn is_plain_mix(&self, lerp: NodeId) -> bool {
        let is_real = |end| self.genome.graph.source(end).is_some() || self.range(end).is_unit();
        self.range(Input::new(lerp, LERP_SHARE)).is_unit()
            && LERP_ENDS.into_iter().all(|end| is_real(Input::new(lerp, end)))
    }

    /// The mean of what an input takes, with each pixel weighted by a function of a signal.
    fn mean(&self, slot: Slot, signal: Input, weight: impl Fn(f32) -> f32) -> Vec<f32> {
        let signal = self.genome.trace_first(self.target, self.genome.input_slot(signal));
        let total = signal.iter().map(|&value| weight(value)).sum::<f32>().max(1e-9);
        let components = self.genome.trace(self.target, &slot.registers()[..slot.ty.width().min(3)]);
        let weighted =
            |lanes: &[f32]| lanes.iter().zip(signal.iter()).map(|(value, &at)| value * weight(at)).sum::<f32>();
        components.iter().map(|lanes| weighted(&lanes.0) / total).collect()
    }

    /// A Lerp whose share has been made a mask.
    fn with_mask(&self, lerp: NodeId, masking: Masking) -> Option<Graph> {
        let share = Input::new(lerp, LERP_SHARE);
        let range = self.range(share);
        let mut graph = self.genome.graph.clone();
        let mask = add_mask(&mut graph, self.genome.graph.source(share)?, range, masking)?;
        graph.wire(mask, share)?;
        let [start, end] = LERP_ENDS.map(|end| Input::new(lerp, end));
        if !matches!(masking, Masking::Cut) {
            let [from, to] = [start, end].map(|input| self.mean(self.genome.input_slot(input), share, |_| 1.0));
            for (input, at) in [(start, range.least), (end, range.most)] {
                let colour: Vec<f32> = from.iter().zip(&to).map(|(from, to)| from + at * (to - from)).collect();
                if graph.source(input).is_none() {
                    graph.set_constant(input, &colour)?;
                }
            }
        }
        Some(graph)
    }

    /// The arithmetic of `below` with a Lerp becomes one colour that covers `below`, through that Lerp's mask. `kept` is
    /// the end at which `below` shows.
    fn as_layer(&self, below: Input, layer: Input, kept: usize) -> Option<Graph> {
        let old = &self.genome.graph;
        let node = below.node;
        let lerp = old.source(layer).filter(|source| old.kind(source.node) == "Lerp")?.node;
        let share = Input::new(lerp, LERP_SHARE);
        let range = self.range(share);
        let nearness = |end: usize| {
            let [near, far] = if end == LERP_ENDS[0] { [range.least, range.most] } else { [range.most, range.least] };
            move |share: f32| ((share - far) / (near - far)).powi(8)
        };
        let covering = LERP_ENDS.into_iter().find(|&end| end != kept)?;
        let result = self.genome.output_slot(Output::first(node));

        let mut graph = old.clone();
        let layer_at_kept = self.mean(self.genome.input_slot(layer), share, nearness(kept));
        match old.kind(node) {
            "Add" => {
                self.recolour(&mut graph, below, &|channel, old| old + layer_at_kept[channel % layer_at_kept.len()])?
            }
            "Multiply" => {
                self.recolour(&mut graph, below, &|channel, old| old * layer_at_kept[channel % layer_at_kept.len()])?
            }
            _ => {}
        }
        let source = old.source(share)?;
        let mask = if range.is_unit() { source } else { add_mask(&mut graph, source, range, Masking::Stretch)? };
        let ty = result.ty.min(Type::Vec3);
        let cover = graph.add_wired("Lerp", ty, &[(LERP_SHARE, mask), (kept, old.source(below)?)])?;
        graph.set_constant(Input::new(cover, covering), &self.mean(result, share, nearness(covering)))?;
        graph.redirect_readers(node, Output::first(cover))?;
        graph.prune();
        Some(graph)
    }

    /// The arithmetic of a constant colour with a pattern becomes a Lerp of two colours, with the pattern as its mask.
    fn as_mix(&self, colour: Input, pattern: Input) -> Option<Graph> {
        let old = &self.genome.graph;
        let is_scalar = |&source: &Output| self.genome.output_slot(source).ty == Type::Float;
        let source = old.source(pattern).filter(is_scalar).filter(|_| old.source(colour).is_none())?;
        let range = self.range(pattern);
        let result = self.genome.output_slot(Output::first(colour.node));

        let mut graph = old.clone();
        let mask = if range.is_unit() { source } else { add_mask(&mut graph, source, range, Masking::Stretch)? };
        let mix = graph.add_wired("Lerp", result.ty.min(Type::Vec3), &[(LERP_SHARE, mask)])?;
        for (end, far) in LERP_ENDS.into_iter().zip([range.most, range.least]) {
            graph.set_constant(Input::new(mix, end), &self.mean(result, pattern, |at| (at - far).powi(8)))?;
        }
        graph.redirect_readers(colour.node, Output::first(mix))?;
        graph.prune();
        Some(graph)
    }

    /// Changes each channel of the colours that are mixed into an input. Of a sum or a product, one side is changed.
    fn recolour(&self, graph: &mut Graph, input: Input, change: &dyn Fn(usize, f32) -> f32) -> Option<()> {
        let Some(source) = self.genome.graph.source(input) else {
            let width = self.genome.input_slot(input).ty.width().min(3);
            let numbers = self.genome.flat.numbers[self.genome.numbers_of(input)].iter().cycle().take(width);
            return graph
                .set_constant(input, &Vec::from_iter(numbers.enumerate().map(|(channel, &old)| change(channel, old))));
        };
        let mut inputs = colour_inputs(self.genome, self.target, source.node);
        if !matches!(self.genome.graph.kind(source.node), "Lerp" | "Gradient") {
            inputs.truncate(1);
        }
        inputs.into_iter().try_for_each(|input| self.recolour(graph, input, change))
    }
}

fn add_mask(graph: &mut Graph, signal: Output, range: Range, masking: Masking) -> Option<Output> {
    let mut with_range = |kind, signal_input, range_inputs: [usize; 2]| {
        let node = graph.add_wired(kind, Type::Float, &[(signal_input, signal)])?;
        graph.set_constant(Input::new(node, range_inputs[0]), &[range.least])?;
        graph.set_constant(Input::new(node, range_inputs[1]), &[range.most])?;
        Some(Output::first(node))
    };
    let uncut = match masking {
        Masking::Cut => signal,
        Masking::Stretch => with_range("Remap", 0, [1, 2])?,
        Masking::Ease => return with_range("SmoothStep", 2, [0, 1]),
    };
    graph.add_wired("Saturate", Type::Float, &[(0, uncut)]).map(Output::first)
}
