//! Making a child: one mutation or crossover, and then tuning from coarse to fine for as long as it looks hopeful.

mod aim;
mod dials;
mod graft;
mod mending;
mod motif;
mod nodes;
mod numbers;
mod prior;
mod wiring;

use scumble_graph::{Graph, NodeId};

use self::graft::{Feature, graft};
pub(crate) use self::{
    mending::Mending,
    nodes::{bypassed, random, stilled},
    numbers::{inherit, restart},
    wiring::{Wiring, wired},
};
use crate::{Phase, context::Context, genome::Genome, loss::Detail, tune::tune};

/// A graph that has been changed and not yet tuned.
pub(crate) struct Child {
    pub genome: Genome,
    /// The numbers to tune before the rest, which would otherwise move to make up for them.
    first: Vec<usize>,
}

impl Child {
    pub fn new(genome: Genome) -> Self {
        Self { genome, first: Vec::new() }
    }

    fn leading(graph: Graph, context: &Context, nodes: &[NodeId]) -> Option<Self> {
        let genome = Genome::new(graph, context.target).ok()?;
        let settings = genome.flat.settings.iter().filter(|setting| nodes.contains(&setting.node));
        Some(Self { first: settings.flat_map(|setting| setting.numbers.clone()).collect(), genome })
    }

    /// `bar` is the error that it must get under to be kept, as a share of the `parent`'s.
    pub fn raise(self, context: &mut Context, parent: &Genome, bar: f32) -> Option<Graph> {
        let Self { mut genome, first } = self;
        genome.is_fair(context.target).then_some(())?;
        let coarse = context.sample(if genome.flat.numbers.len() > 40 { Detail::Medium } else { Detail::Coarse });
        let wanted = bar * parent.error(context, coarse);
        // Statistics cost far more than pixels, so fewer children get the benefit of the doubt.
        let hope = if context.target.is_texture() { 1.25 } else { 2.0 };
        if !first.is_empty() {
            let error = tune(&mut genome, context, coarse, 2, |number| first.contains(&number));
            (!context.target.is_texture() || error < 2.5 * wanted).then_some(())?;
        }
        (tune(&mut genome, context, coarse, 2, |_| true) < hope * wanted).then_some(())?;
        (tune(&mut genome, context, coarse, 8, |_| true) < wanted).then_some(())?;
        // On pixels that it wasn't tuned on, it has the handicap of having seen few.
        let fine = context.sample(Detail::Fine);
        let handicap = if context.chance(0.1) { 1.3 } else { 1.01 };
        (genome.error(context, fine) < handicap * bar * parent.error(context, fine)).then_some(())?;
        tune(&mut genome, context, fine, 6, |_| true);
        Some(genome.into_graph())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Redraw,
    Reaim,
    Soften,
    Count,
    Inherit,
    Wires,
    Graft,
    Reshape,
    Insert,
    Exchange,
    Remove,
    Rewire,
    Untie,
    Ramp,
    Borrow,
    Swap,
}

impl Change {
    pub fn choose(phase: Phase, context: &mut Context) -> Self {
        use Change::*;
        *context.weighted(match phase {
            Phase::Values => &[(30, Redraw), (50, Reaim), (4, Soften), (4, Count), (12, Inherit)],
            Phase::Wires => &[(15, Redraw), (20, Reaim), (2, Soften), (2, Count), (8, Inherit), (50, Wires)],
            Phase::Nodes => &[
                (3, Redraw),
                (6, Reaim),
                (1, Soften),
                (1, Count),
                (100, Graft),
                (16, Reshape),
                (5, Insert),
                (8, Exchange),
                (10, Remove),
                (4, Rewire),
                (1, Untie),
                (2, Ramp),
                (8, Borrow),
                (3, Swap),
            ],
        })
    }

    pub fn is_crossover(self) -> bool {
        matches!(self, Self::Inherit | Self::Borrow | Self::Swap)
    }

    pub fn apply(self, parent: &Genome, mate: &Graph, context: &mut Context) -> Option<Child> {
        let target = context.target;
        let flat_mate = || Genome::new(mate.clone(), target).ok();
        let mut child = match self {
            Self::Redraw => numbers::redraw(parent, context),
            Self::Reaim => numbers::reaim(parent, context),
            Self::Soften => Some(Child::new(parent.clone())),
            Self::Count => numbers::count(parent, context),
            Self::Inherit => Child::leading(inherit(parent, mate, context)?, context, &[]),
            Self::Wires => {
                let mut graph = parent.graph.clone();
                (0..context.rng.usize(1..3)).try_for_each(|_| wiring::rewire(&mut graph, &[], context))?;
                Child::leading(graph, context, &[])
            }
            Self::Graft => graft(parent, context, Feature::New),
            Self::Reshape => graft(parent, context, Feature::Reshaped),
            Self::Insert => nodes::insert(parent, context),
            Self::Exchange => nodes::exchange(parent, context),
            Self::Remove => nodes::remove(parent, context),
            Self::Rewire => nodes::rewire(parent, context),
            Self::Untie => nodes::untie(parent, context),
            Self::Ramp => nodes::ramp(parent, context),
            Self::Borrow => graft(parent, context, Feature::Mate(&flat_mate()?)),
            Self::Swap => nodes::swap(parent, &flat_mate()?, context),
        }?;
        if self == Self::Soften || context.chance(0.3) {
            numbers::soften(&mut child.genome, context);
        }
        Some(child)
    }
}
