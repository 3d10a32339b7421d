//! Keeping a graph plain while it breeds: real colours, mixed by masks and by nothing else.

use super::{Palette, rewrite};
use crate::{
    context::Context,
    genome::Genome,
    loss::{SampleSize, Target},
    variation::Child,
};

/// One change seldom spoils more nodes of a palette than this.
const MOST_REWRITES: usize = 2;

pub(crate) fn is_plain(genome: &Genome, target: &Target) -> bool {
    Palette::of(genome, target).is_plain
}

/// Brings its colours into 0..1, where tuning will keep them.
pub(crate) fn bound_colours(genome: &mut Genome, target: &Target) {
    genome.bounded = Palette::of(genome, target).colour_numbers(genome);
    for &index in &genome.bounded {
        genome.flat.numbers[index] = genome.flat.numbers[index].clamp(0.0, 1.0);
    }
}

/// The child of a plain graph, made plain again: what was added to a colour covers it, through a mask.
pub(crate) fn made_plain(mut child: Child, context: &mut Context) -> Option<Child> {
    let target = context.target;
    let batches = context.sample(SampleSize::Small);
    for _ in 0..=MOST_REWRITES {
        let unbounded = child.genome.clone();
        bound_colours(&mut child.genome, target);
        if is_plain(&child.genome, target) {
            return Some(child);
        }
        let unbounded = Genome::new(unbounded.into_graph(), target).ok()?;
        let rewrites = rewrite::by_place(&unbounded, target).pop()?;
        let scored = rewrites.into_iter().filter_map(|graph| {
            let mut genome = Genome::new(graph, target).ok()?;
            bound_colours(&mut genome, target);
            Some((genome.error(context, batches), genome))
        });
        let (_, best) = scored.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        child = Child::with_colours_first(best);
    }
    None
}
