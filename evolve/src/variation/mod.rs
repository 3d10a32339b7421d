//! The variation operators: mutation and crossover, and the searches of wirings that the second phase adds to them.

mod child;
mod desired;
mod fit;
mod graft;
mod grow;
mod motif;
mod nodes;
mod prior;
mod repair;
mod resample;
mod values;
mod wires;
mod wiring;

use scumble_graph::Graph;

use self::graft::{Feature, graft};
pub(crate) use self::{
    child::Child,
    grow::random_graph,
    nodes::{bypassed, with_mean_at},
    repair::WireRepair,
    values::{homologous_crossover, resample_all},
    wiring::Wiring,
};
use crate::{Phase, context::Context, genome::Genome};

/// A way to make a child. [`Operator::apply`] names the function that tells more of each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    ResampleValues,
    RefitValues,
    SoftenEdges,
    StepDiscreteValue,
    HomologousCrossover,
    MutateWires,
    GraftNewFeature,
    ReshapeSignal,
    InsertNode,
    ReplaceNode,
    DeleteNode,
    RewireInput,
    UntieComponents,
    BlendToGradient,
    GraftCrossover,
    SubgraphCrossover,
}

/// Each phase's operators, after their weights.
const VALUE_OPERATORS: &[(u32, Operator)] = &[
    (30, Operator::ResampleValues),
    (50, Operator::RefitValues),
    (4, Operator::SoftenEdges),
    (4, Operator::StepDiscreteValue),
    (12, Operator::HomologousCrossover),
];
const WIRE_OPERATORS: &[(u32, Operator)] = &[
    (15, Operator::ResampleValues),
    (20, Operator::RefitValues),
    (2, Operator::SoftenEdges),
    (2, Operator::StepDiscreteValue),
    (8, Operator::HomologousCrossover),
    (50, Operator::MutateWires),
];
const NODE_OPERATORS: &[(u32, Operator)] = &[
    (3, Operator::ResampleValues),
    (6, Operator::RefitValues),
    (1, Operator::SoftenEdges),
    (1, Operator::StepDiscreteValue),
    (100, Operator::GraftNewFeature),
    (16, Operator::ReshapeSignal),
    (5, Operator::InsertNode),
    (8, Operator::ReplaceNode),
    (10, Operator::DeleteNode),
    (4, Operator::RewireInput),
    (1, Operator::UntieComponents),
    (2, Operator::BlendToGradient),
    (8, Operator::GraftCrossover),
    (3, Operator::SubgraphCrossover),
];

impl Operator {
    pub fn choose(phase: Phase, context: &mut Context) -> Self {
        let operators = match phase {
            Phase::Values => VALUE_OPERATORS,
            Phase::Wires => WIRE_OPERATORS,
            Phase::Nodes => NODE_OPERATORS,
        };
        *context.pick_weighted(operators)
    }

    pub fn is_crossover(self) -> bool {
        matches!(self, Self::HomologousCrossover | Self::GraftCrossover | Self::SubgraphCrossover)
    }

    /// There is no child if the parent has nothing that the operator acts on, or the graph refuses the change.
    pub fn apply(self, parent: &Genome, mate: &Graph, context: &mut Context) -> Option<Child> {
        let target = context.target;
        let mate_genome = || Genome::new(mate.clone(), target).ok();
        let mut child = match self {
            Self::ResampleValues => values::resample(parent, context)?,
            Self::RefitValues => values::refit(parent, context)?,
            Self::SoftenEdges => Child::from(parent.clone()),
            Self::StepDiscreteValue => values::step_discrete(parent, context)?,
            Self::HomologousCrossover => Child::new(homologous_crossover(parent, mate, context)?, context)?,
            Self::MutateWires => wires::mutate(parent, context)?,
            Self::GraftNewFeature => graft(parent, context, Feature::New)?,
            Self::ReshapeSignal => graft(parent, context, Feature::Reshaped)?,
            Self::InsertNode => nodes::insert(parent, context)?,
            Self::ReplaceNode => nodes::replace(parent, context)?,
            Self::DeleteNode => nodes::delete(parent, context)?,
            Self::RewireInput => nodes::rewire_input(parent, context)?,
            Self::UntieComponents => nodes::untie_components(parent, context)?,
            Self::BlendToGradient => nodes::blend_to_gradient(parent, context)?,
            Self::GraftCrossover => graft(parent, context, Feature::FromMate(&mate_genome()?))?,
            Self::SubgraphCrossover => nodes::subgraph_crossover(parent, &mate_genome()?, context)?,
        };
        if self == Self::SoftenEdges || context.chance(0.3) {
            values::soften_edges(&mut child.genome, context);
        }
        Some(child)
    }
}
