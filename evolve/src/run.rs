//! A whole run: checking the start, breeding until a limit, and simplifying the front.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use rayon::prelude::*;
use scumble_graph::{Graph, Purpose};
use scumble_model::Frame;

use crate::{
    EvolveError, Loss, Outcome, Phase, Settings,
    edit::Edit,
    genome::Genome,
    loss::{Target, Unscored, decibels, is_visible},
    population::{Individual, ParetoFront},
    repaint, scorer,
    search::Search,
    simplify::{error_for_real_colours, lay_out, simplify},
};

/// A score at which only rounding is left to differ.
const EXACT_SCORE: f32 = 56.0;
/// How long it goes on while the only exact match is not plain.
const GENERATIONS_FOR_A_PLAIN_MATCH: usize = 1000;
/// In pixels.
const SMALLEST_TEXTURE_SIDE: usize = 16;

/// How a run stands after a generation.
pub struct Progress<'a> {
    search: &'a Search<'a>,
    /// The share that is done, of the nearest limit.
    pub share: f32,
}

impl Progress<'_> {
    /// The best graph's score and number of nodes.
    pub fn best(&self) -> (f32, usize) {
        let best = self.search.front.best();
        (decibels(best.error), best.size())
    }

    /// The front as it stands, laid out but not yet pruned or rounded.
    pub fn outcome(&self) -> Outcome {
        let mut outcome = Outcome::new(&self.search.front, self.search.evaluations);
        for bred in &mut outcome.front {
            lay_out(&mut bred.graph, self.search.settings.phase);
        }
        outcome
    }
}

/// Breeds on all cores until a limit is reached or `stop` is set, telling `observer` of each generation.
pub fn evolve(
    picture: &Frame,
    settings: &Settings,
    stop: &AtomicBool,
    observer: &mut dyn FnMut(&Progress),
) -> Result<Outcome, EvolveError> {
    let began = Instant::now();
    let (target, start) = prepare(picture, settings)?;
    let mut search = Search::new(&target, settings, start.clone())?;

    let share_of_time = || settings.seconds.map_or(0.0, |limit| (began.elapsed().as_secs_f64() / limit) as f32);
    let should_stop = || stop.load(Ordering::Relaxed) || share_of_time() >= 1.0;
    // With nodes to shed, it goes on for a while after an exact match.
    let generations_after_match = if settings.phase == Phase::Nodes { 150 } else { 2 };
    let mut last_generation = usize::MAX;
    while !should_stop() && search.generations < last_generation {
        let has_evaluations_left = search.run_generation(&should_stop)?;
        if !has_evaluations_left {
            break;
        }
        let share_of_evaluations = settings.evaluations.map_or(0.0, |limit| search.evaluations as f32 / limit as f32);
        let progress = Progress { search: &search, share: share_of_time().max(share_of_evaluations).min(1.0) };
        observer(&progress);

        let (score, _) = progress.best();
        if settings.goal.is_some_and(|goal| score >= goal) {
            break;
        }
        if score >= EXACT_SCORE {
            let awaits_plain = search.plain_front.as_ref().is_some_and(|it| decibels(it.best().error) < EXACT_SCORE);
            let more = if awaits_plain { GENERATIONS_FOR_A_PLAIN_MATCH } else { generations_after_match };
            last_generation = last_generation.min(search.generations + more);
        }
    }
    let mut front = simplified_front(&search.front, &target, settings, &start)?;
    prefer_plain(&mut front, &search, &target, &start)?;
    Ok(Outcome::new(&front, search.evaluations))
}

/// The target, and the graph to start from.
fn prepare(picture: &Frame, settings: &Settings) -> Result<(Target, Graph), EvolveError> {
    let mut start = match &settings.start {
        Some(graph) => graph.clone(),
        None if settings.phase == Phase::Nodes => Graph::new("evolved", Purpose::Unlit),
        None => return Err(EvolveError::NoStart),
    };
    check(picture, settings, &start)?;

    let mut target = Target::new(picture, settings.loss, matches_alpha(picture, &start));
    if settings.start.is_none() {
        let channels = if target.is_grey { 1 } else { 3 };
        let mean_colour: Vec<_> = target.batches[0].wanted[..channels].iter().map(|channel| channel.mean()).collect();
        start.set_constant(start.colour_input(), &mean_colour);
    }
    if settings.phase == Phase::Nodes {
        start.prune();
        if target.is_texture() {
            target.spread_beyond_picture();
        }
    }
    target.unscored = Unscored::new(&start, target.scored_inputs());
    if Genome::new(start.clone(), &target)?.program.reads_outside() {
        return Err(EvolveError::Outside);
    }
    Ok((target, start))
}

fn check(picture: &Frame, settings: &Settings, start: &Graph) -> Result<(), EvolveError> {
    if !matches!(start.purpose(), Purpose::Unlit | Purpose::Surface) {
        return Err(EvolveError::Purpose);
    }
    let most_nodes = start.nodes().len().max(settings.max_nodes);
    if most_nodes > Settings::NODE_LIMIT {
        return Err(EvolveError::TooLarge(most_nodes));
    }
    if settings.loss == Loss::Texture && picture.width.min(picture.height) < SMALLEST_TEXTURE_SIDE {
        return Err(EvolveError::TooSmall(picture.size()));
    }
    if !(0..picture.area()).any(|index| is_visible(picture, index)) {
        return Err(EvolveError::Invisible);
    }
    Ok(())
}

/// An unlit graph's alpha is matched unless both it and the picture are opaque.
fn matches_alpha(picture: &Frame, start: &Graph) -> bool {
    let output = start.output();
    let sets_alpha = output.source("Alpha").is_some() || output.value("Alpha") != Some(&[1.0]);
    start.purpose() == Purpose::Unlit && (sets_alpha || !picture.is_opaque())
}

/// Puts the best plain graph in the place of a best one that isn't plain, if it is nearly as good.
fn prefer_plain(front: &mut ParetoFront, search: &Search, target: &Target, start: &Graph) -> Result<(), EvolveError> {
    let allowed_error = error_for_real_colours(search.front.best().error, search.settings);
    let Some(plain) = search.plain_front.as_ref().map(ParetoFront::best) else { return Ok(()) };
    if plain.error <= allowed_error && !repaint::is_plain(&Genome::new(front.best().graph.clone(), target)?, target) {
        let graph = simplify(plain, target, search.settings, start);
        let error = scorer::errors(target, &[&graph])?[0];
        front.crown(&Arc::new(Individual { graph, error, is_fully_tuned: true }));
    }
    Ok(())
}

/// Simplifying changes sizes and errors, so the front is sorted out afresh.
fn simplified_front(
    front: &ParetoFront,
    target: &Target,
    settings: &Settings,
    start: &Graph,
) -> Result<ParetoFront, EvolveError> {
    let members = front.representatives(Outcome::MOST_GRAPHS);
    let graphs: Vec<_> = members.into_par_iter().map(|member| simplify(member, target, settings, start)).collect();
    let errors = scorer::errors(target, &graphs.iter().collect::<Vec<_>>())?;
    let mut simplified = ParetoFront::default();
    for (graph, error) in graphs.into_iter().zip(errors) {
        simplified.offer(&Arc::new(Individual { graph, error, is_fully_tuned: true }));
    }
    Ok(simplified)
}
