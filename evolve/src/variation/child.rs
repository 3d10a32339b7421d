//! A new child is tuned from coarse to fine, and dropped as soon as it looks hopeless.

use scumble_graph::{Graph, NodeId};

use crate::{context::Context, genome::Genome, loss::SampleSize, tune::tune};

/// A graph that has been changed and not yet tuned.
pub(crate) struct Child {
    pub genome: Genome,
    /// The numbers to tune before the rest, which would otherwise move to make up for them.
    pub(super) tuned_first: Vec<usize>,
}

impl From<Genome> for Child {
    fn from(genome: Genome) -> Self {
        Self { genome, tuned_first: Vec::new() }
    }
}

impl Child {
    /// There is none if the graph doesn't compile.
    pub fn new(graph: Graph, context: &Context) -> Option<Self> {
        Genome::new(graph, context.target).ok().map(Self::from)
    }

    /// The same, with the numbers of some changed nodes to be tuned first.
    pub(super) fn with_changed(graph: Graph, context: &Context, nodes: &[NodeId]) -> Option<Self> {
        let mut child = Self::new(graph, context)?;
        for setting in &child.genome.flat.settings {
            if nodes.contains(&setting.node) {
                child.tuned_first.extend(setting.numbers.clone());
            }
        }
        Some(child)
    }

    /// One whose colours have been bounded, and are to be tuned first.
    pub fn with_colours_first(genome: Genome) -> Self {
        Self { tuned_first: genome.bounded.clone(), genome }
    }

    /// Gives the tuned graph, if its error gets under `ratio_to_beat` times the `rival`'s.
    pub fn tune_if_promising(self, context: &mut Context, rival: &Genome, ratio_to_beat: f32) -> Option<Graph> {
        let Self { mut genome, tuned_first } = self;
        if !genome.is_admissible(context.target) {
            return None;
        }
        // Statistics cost far more than pixels, so with them fewer children get the benefit of the doubt.
        let is_texture = context.target.is_texture();
        let size = if genome.flat.numbers.len() > 40 { SampleSize::Medium } else { SampleSize::Small };
        let coarse = context.sample(size);
        let error_to_beat = ratio_to_beat * rival.error(context, coarse);

        if !tuned_first.is_empty() {
            let error = tune(&mut genome, context, coarse, 2, |number| tuned_first.contains(&number));
            if is_texture {
                require(error < 2.5 * error_to_beat)?;
            }
        }
        let leeway = if is_texture { 1.25 } else { 2.0 };
        let error = tune(&mut genome, context, coarse, 2, |_| true);
        require(error < leeway * error_to_beat)?;
        let error = tune(&mut genome, context, coarse, 8, |_| true);
        require(error < error_to_beat)?;

        // On pixels that it wasn't tuned on, it has the handicap of having seen few.
        let fine = context.sample(SampleSize::Large);
        let handicap = if context.chance(0.1) { 1.3 } else { 1.01 };
        let error = genome.error(context, fine);
        require(error < handicap * ratio_to_beat * rival.error(context, fine))?;
        tune(&mut genome, context, fine, 6, |_| true);
        Some(genome.into_graph())
    }
}

/// With `?`, gives a child up unless a condition holds. A comparison with NaN doesn't.
pub(super) fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
