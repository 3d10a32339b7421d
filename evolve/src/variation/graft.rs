//! Joining a feature, new or a mate's, to one of a graph's wires.
//!
//! The feature goes through a Lerp, whose two ends give it a gain and an offset, and then meets the wire:
//!
//! ```text
//! feature ─▶ Lerp ─▶ Add or Multiply ─▶ site
//!            wire ───┘
//! ```
//!
//! The Lerp starts with no effect, so the graph draws what its parent did while the feature's numbers are searched for.

use scumble_graph::{Graph, NodeId, Type, flat::Register};

use super::{
    Child,
    child::require,
    desired::DesiredSignal,
    fit::{LinearScaling, fit},
    grow::Grower,
    motif::Stage,
    nodes::transplant,
    prior::{Gene, genes},
    resample::random_search_with,
};
use crate::{
    context::Context,
    edit::{Edit, Input, LERP_ENDS, LERP_SHARE, Output},
    genome::Genome,
    interpreter::Lanes,
    loss::Target,
};

/// Where a feature comes from.
#[derive(Clone, Copy)]
pub(super) enum Feature<'a> {
    New,
    /// What comes to the site already, in a new shape.
    Reshaped,
    FromMate(&'a Genome),
}

/// How the feature meets the wire.
#[derive(Clone, Copy, PartialEq)]
enum Join {
    Add,
    Multiply,
    /// The feature is a mask, through which a constant covers the wire. It is searched for as if it were added.
    Cover,
    /// It is searched for as if it were added and the wire were taken away.
    Replace,
}

/// The input that is grafted on to, as it is in the parent.
struct Site {
    input: Input,
    ty: Type,
    /// What comes to it. There is nothing if it holds a constant.
    wire: Option<Output>,
    /// What each of its components takes on a block of pixels.
    values: Vec<Lanes>,
}

impl Site {
    fn is_constant(&self) -> bool {
        self.wire.is_none()
    }

    fn is_colour(&self) -> bool {
        self.ty.width() > 2
    }
}

pub(super) fn graft(parent: &Genome, context: &mut Context, origin: Feature) -> Option<Child> {
    let input = choose_site(parent, context, origin)?;
    let slot = parent.input_slot(input);
    let mut grower = Grower::ahead_of(parent, input.node);
    let wire = match grower.graph.source(input) {
        _ if !parent.numbers_of(input).is_empty() => None,
        Some(source) => Some(source),
        // It defaults to the UV.
        None => Some(grower.graph.uv()?),
    };
    let site = Site { input, ty: slot.ty, wire, values: parent.trace(context.target, slot.registers()) };

    let feature = grow_feature(&mut grower, context, origin, &site)?;
    let Grower { mut graph, free_inputs, .. } = grower;
    // Squares of flat colour have the statistics of a photograph's grain, and none of its look.
    if context.target.is_texture() && graph.upstream(feature.node).iter().any(|&node| graph.kind(node) == "Random") {
        return None;
    }
    let join = choose_join(context, origin, &site, graph.kind(feature.node));
    let graft = Graft::attach(&mut graph, context, site, feature, join)?;

    let mut genome = Genome::new(graph, context.target).ok()?;
    let genes = genes(&genome, free_inputs);
    if context.target.is_texture() {
        graft.search_by_loss(&mut genome, context, &genes);
    } else {
        graft.fit_to_desired_signal(&mut genome, context, &genes)?;
    }
    graft.finish(genome, context)
}

fn choose_site(parent: &Genome, context: &mut Context, origin: Feature) -> Option<Input> {
    let sites = parent.mutation_sites(context.target);
    let wired: Vec<_> = sites.iter().copied().filter(|&site| parent.numbers_of(site).is_empty()).collect();
    let roll = context.rng.f32();
    if matches!(origin, Feature::Reshaped) {
        context.pick(&wired)
    } else if roll < 0.35 {
        Some(parent.graph.colour_input())
    } else if roll < 0.8 && !wired.is_empty() {
        context.pick(&wired)
    } else {
        context.pick(&sites)
    }
}

fn grow_feature(grower: &mut Grower, context: &mut Context, origin: Feature, site: &Site) -> Option<Output> {
    match origin {
        Feature::New => grower.add_feature(context),
        Feature::Reshaped => grow_reshaped(grower, context, site),
        Feature::FromMate(mate) => {
            let signal = context.pick_where(&mate.signals(), |signal| signal.ty == Type::Float)?;
            transplant(&mut grower.graph, &mate.graph, signal.output)
        }
    }
}

/// Gives a new shape to a number that the site's wire depends on, most likely a late one, or to a colour's brightness.
fn grow_reshaped(grower: &mut Grower, context: &mut Context, site: &Site) -> Option<Output> {
    let wire = site.wire?;
    let upstream = grower.graph.upstream(wire.node);
    grower.signals.retain(|signal| signal.ty == Type::Float && upstream.contains(&signal.output.node));
    let steps_back = (context.rng.f32().powi(2) * grower.signals.len() as f32) as usize;
    let source = if site.is_colour() && context.chance(0.3) {
        Output::first(grower.graph.add_wired("Luminance", Type::Float, &[(0, wire)])?)
    } else {
        grower.signals.iter().nth_back(steps_back)?.output
    };
    grower.add_stage(context, Stage::Shape, source)
}

fn choose_join(context: &mut Context, origin: Feature, site: &Site, feature_kind: &str) -> Join {
    let is_mask = matches!(feature_kind, "Step" | "SmoothStep" | "Saturate");
    if site.is_constant() {
        Join::Add
    } else if matches!(origin, Feature::Reshaped) {
        Join::Replace
    } else if is_mask && context.chance(0.5) {
        Join::Cover
    } else {
        *context.pick_weighted(&[(11, Join::Add), (6, Join::Multiply), (3, Join::Replace)])
    }
}

/// A feature that has been wired in.
struct Graft {
    site: Site,
    feature: Output,
    join: Join,
    lerp: NodeId,
    /// For each of the Lerp's components, the value at which it has no effect.
    neutral: Vec<f32>,
    /// What the site now reads: the Add or the Multiply, or the Lerp itself in place of a constant.
    joint: NodeId,
}

impl Graft {
    fn attach(graph: &mut Graph, context: &mut Context, site: Site, feature: Output, join: Join) -> Option<Self> {
        let joint_type = if context.target.is_grey && site.is_colour() { Type::Float } else { site.ty };
        let lerp_type = if join == Join::Multiply && context.chance(0.6) { Type::Float } else { joint_type };
        let neutral = if site.is_constant() {
            site.values[..lerp_type.width()].iter().map(|lanes| lanes[0]).collect()
        } else if join == Join::Multiply {
            vec![1.0; lerp_type.width()]
        } else {
            vec![0.0; lerp_type.width()]
        };
        let lerp = graph.add_wired("Lerp", lerp_type, &[(LERP_SHARE, feature)])?;
        for end in LERP_ENDS {
            graph.set_constant(Input::new(lerp, end), &neutral)?;
        }
        let joint_kind = if join == Join::Multiply { "Multiply" } else { "Add" };
        let joint = match site.wire {
            Some(wire) => graph.add_wired(joint_kind, joint_type, &[(0, wire), (1, Output::first(lerp))])?,
            None => lerp,
        };
        graph.wire(Output::first(joint), site.input)?;
        Some(Self { site, feature, join, lerp, neutral, joint })
    }

    fn feature_register(&self, genome: &Genome) -> Register {
        genome.output_slot(self.feature).registers()[0]
    }

    fn trace_feature(&self, genome: &Genome, target: &Target) -> Lanes {
        genome.trace_first(target, genome.output_slot(self.feature))
    }

    /// About how far the Lerp's output can move before the picture is another one.
    fn natural_scale(&self) -> f32 {
        if self.join == Join::Multiply {
            1.0
        } else if self.site.is_constant() {
            0.2 + 0.2 * self.neutral[0].abs()
        } else {
            self.site.values[0].standard_deviation().max(0.02)
        }
    }

    /// Sets the Lerp's ends, so that each component is the scaled feature on top of its neutral value.
    fn set_scalings(&self, genome: &mut Genome, scalings: &[LinearScaling; 4]) {
        let [starts, ends] = LERP_ENDS.map(|end| genome.numbers_of(Input::new(self.lerp, end)));
        for (component, (start, end)) in starts.zip(ends).enumerate() {
            let LinearScaling { gain, offset } = scalings[component];
            genome.flat.numbers[start] = self.neutral[component] + offset;
            genome.flat.numbers[end] = self.neutral[component] + offset + gain;
        }
    }

    /// For the texture loss, which has no desired signal: the best of some random draws, each with a random gain.
    fn search_by_loss(&self, genome: &mut Genome, context: &mut Context, genes: &[Gene]) {
        let stands_alone = self.site.is_constant() || self.join == Join::Replace;
        let least_strength = if stands_alone { 0.5 } else { context.log_uniform(0.05, 0.5) };
        let wanted_deviation = if self.site.is_colour() || self.join == Join::Multiply {
            context.target.variance.sqrt()
        } else {
            self.natural_scale()
        };
        let draws = 4 + 4 * genes.len().min(4);
        random_search_with(genome, context, genes, draws, |genome, context| {
            let feature = self.trace_feature(genome, context.target);
            let strength = context.sign() * context.log_uniform(least_strength, 1.2);
            let gain = strength * wanted_deviation / (feature.standard_deviation() + 0.01);
            self.set_scalings(genome, &[LinearScaling { gain, offset: -gain * feature.mean() }; 4]);
        });
        if self.join == Join::Replace {
            // The wire's mean stays when the wire goes.
            for end in LERP_ENDS {
                for (number, values) in genome.numbers_of(Input::new(self.lerp, end)).zip(&self.site.values) {
                    genome.flat.numbers[number] += values.mean();
                }
            }
        }
    }

    /// For the pixel loss. It gives up unless the feature promises enough.
    fn fit_to_desired_signal(&self, genome: &mut Genome, context: &mut Context, genes: &[Gene]) -> Option<()> {
        let lerp = genome.output_slot(Output::first(self.lerp));
        let joint = genome.output_slot(Output::first(self.joint));
        let replaced = if self.join == Join::Replace { joint.registers() } else { &[] };
        let step = self.natural_scale() * context.log_uniform(0.03, 0.5);
        let desired = DesiredSignal::new(genome, context, lerp.registers(), step, replaced)?;
        let feature = self.feature_register(genome);
        let fit = fit(genome, context, &desired, feature, genes);
        // A replacement may shed nodes, so it needn't gain.
        let ratio_to_beat = if self.join == Join::Replace { 1.3 } else { 0.975 };
        require(fit.error_ratio < ratio_to_beat)?;
        self.set_scalings(genome, &fit.scalings);
        Some(())
    }

    /// Rewires the joins that were searched for as sums.
    fn finish(self, genome: Genome, context: &mut Context) -> Option<Child> {
        let is_mostly_off = self.trace_feature(&genome, context.target).mean() < context.uniform(0.3, 0.7);
        let mut graph = genome.into_graph();
        if self.join == Join::Cover {
            // The wire stays on the larger part of the picture.
            let [off, on] = LERP_ENDS.map(|end| Input::new(self.lerp, end));
            let kept = if is_mostly_off { off } else { on };
            let covered = if is_mostly_off { on } else { off };
            let means: Vec<_> = self.site.values[..self.neutral.len()].iter().map(Lanes::mean).collect();
            graph.wire(self.site.wire?, kept)?;
            graph.set_constant(covered, &means)?;
        }
        if matches!(self.join, Join::Cover | Join::Replace) {
            graph.wire(Output::first(self.lerp), self.site.input)?;
        }
        graph.prune();
        Child::with_changed(graph, context, &[self.lerp])
    }
}
