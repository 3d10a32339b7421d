//! A whole run: checking the start, breeding until a limit, and finishing the front.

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
    EvolveError, Loss, Phase, Settings,
    edit::Edit,
    finish::{finish, lay_out},
    genome::Genome,
    loss::{Target, Unscored, decibels},
    machine::Card,
    population::{Front, Individual},
    score::Scorer,
    search::Search,
};

/// A score at which only rounding is left to differ.
const EXACT: f32 = 56.0;
/// The most graphs that are given of the front.
const SHOWN: usize = 9;

/// A graph, and how well it draws the target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bred {
    /// The graph.
    pub graph: Graph,
    /// In decibels: PSNR up to 58.9, or with the texture loss the same of the statistics' relative error.
    pub score: f32,
}

/// What a run has bred.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Up to nine graphs, each larger and better than the last.
    pub front: Vec<Bred>,
    /// How many drawings it took.
    pub evaluations: u64,
}

impl Outcome {
    /// The last of the front. Larger graphs that gained next to nothing have been left out.
    pub fn best(&self) -> &Bred {
        self.front.last().expect("the start is always there")
    }
}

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
        let mut outcome = outcome(self.search, &self.search.front);
        outcome.front.iter_mut().for_each(|bred| lay_out(&mut bred.graph, self.search.settings.phase));
        outcome
    }
}

/// The front up to its best, without those that are most like the next in score.
fn thinned(front: &Front) -> Vec<&Arc<Individual>> {
    let mut kept: Vec<_> = front.0.iter().filter(|it| it.size() <= front.best().size()).collect();
    while kept.len() > SHOWN {
        let span = |index: usize| kept[index.saturating_sub(1)].error / kept[index + 1].error;
        kept.remove((0..kept.len() - 1).min_by(|&a, &b| span(a).total_cmp(&span(b))).expect("there are several"));
    }
    kept
}

fn outcome(search: &Search, front: &Front) -> Outcome {
    let bred = |it: &Arc<Individual>| Bred { graph: it.graph.clone(), score: decibels(it.error) };
    Outcome { front: thinned(front).into_iter().map(bred).collect(), evaluations: search.evaluations }
}

/// The target, and the graph to start from.
fn prepare(picture: &Frame, settings: &Settings) -> Result<(Target, Graph), EvolveError> {
    let mut graph = match &settings.start {
        Some(graph) => graph.clone(),
        None if settings.phase == Phase::Nodes => Graph::new("evolved", Purpose::Unlit),
        None => return Err(EvolveError::NoStart),
    };
    match (graph.purpose(), graph.nodes().len().max(settings.max_nodes)) {
        (Purpose::Screen | Purpose::Subgraph, _) => return Err(EvolveError::Purpose),
        (_, size) if size > Settings::NODE_LIMIT => return Err(EvolveError::TooLarge(size)),
        _ if settings.loss == Loss::Texture && picture.width.min(picture.height) < 16 => {
            return Err(EvolveError::TooSmall(picture.size()));
        }
        _ => {}
    }
    let output = graph.output();
    let sets_alpha = output.source("Alpha").is_some() || output.value("Alpha") != Some(&[1.0]);
    let mut target =
        Target::new(picture, settings.loss, graph.purpose() == Purpose::Unlit && (sets_alpha || !picture.is_opaque()));
    if target.is_texture() && settings.phase == Phase::Nodes {
        target.extend();
    }
    if settings.start.is_none() {
        graph.hold(
            (output.id(), 0),
            &target.groups[0].wanted.map(|lanes| lanes.mean())[..if target.is_grey { 1 } else { 3 }],
        );
    }
    if settings.phase == Phase::Nodes {
        graph.prune();
    }
    target.unscored = Unscored::new(&graph, target.channels - 2);
    match Genome::new(graph.clone(), &target)?.reads_outside() {
        true => Err(EvolveError::Outside),
        false => Ok((target, graph)),
    }
}

/// Breeds on all cores until a limit is reached or `stop` is set, telling `observer` of each generation.
pub fn evolve(
    picture: &Frame,
    settings: &Settings,
    stop: &AtomicBool,
    observer: &mut dyn FnMut(&Progress),
) -> Result<Outcome, EvolveError> {
    let (began, (target, start)) = (Instant::now(), prepare(picture, settings)?);
    let card = settings.gpu.as_ref().filter(|_| !target.is_texture()).map(|gpu| Card::new(gpu, &target));
    let mut search = Search::new(Scorer { target: &target, card }, settings, start.clone())?;
    let timed = || settings.seconds.map_or(0.0, |seconds| (began.elapsed().as_secs_f64() / seconds) as f32);
    let is_over = || stop.load(Ordering::Relaxed) || timed() >= 1.0;
    let mut last = usize::MAX;
    while !is_over() && search.generations < last && search.generation(&is_over)? {
        let counted = settings.evaluations.map_or(0.0, |limit| search.evaluations as f32 / limit as f32);
        let progress = Progress { search: &search, share: timed().max(counted).min(1.0) };
        observer(&progress);
        match progress.best().0 {
            score if settings.goal.is_some_and(|goal| score >= goal) => break,
            // With nodes to shed, it goes on for a while.
            EXACT.. => last = last.min(search.generations + if settings.phase == Phase::Nodes { 150 } else { 2 }),
            _ => {}
        }
    }

    let finished =
        thinned(&search.front).into_par_iter().map(|it| finish(&it.graph, it.error, &target, settings, &start));
    let (finished, mut front) = (finished.collect::<Vec<_>>(), Front::default());
    let errors = Scorer { target: &target, card: None }.errors(&finished.iter().collect::<Vec<_>>())?;
    for (graph, error) in finished.into_iter().zip(errors) {
        front.offer(&Arc::new(Individual { graph, error, is_polished: true }));
    }
    Ok(outcome(&search, &front))
}
