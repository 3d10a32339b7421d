//! Generations. Each child has a seed of its own and they are admitted in order, so threads don't change the result.

use std::sync::Arc;

use fastrand::Rng;
use rayon::prelude::*;
use scumble_graph::Graph;

use crate::{
    EvolveError, Phase, Settings,
    context::Context,
    genome::Genome,
    loss::{Detail, Target},
    population::{Front, Individual, Island},
    score::Scorer,
    tune::tune,
    vary::{self, Change, Child, Mending, Wiring},
};

const ISLANDS: usize = 6;
/// Children of each island in a generation.
const BROOD: usize = 8;
/// In the second phase, each island also has a wiring that drifts so many steps a generation.
const DRIFT: usize = 1000;
/// The start is mended for so many generations of it.
const MENDING: usize = 30;

/// One piece of a generation's work.
#[derive(Clone, Copy, PartialEq)]
enum Task {
    Breed,
    Polish,
    Drift,
    Mend,
    Found,
}

#[derive(Default)]
struct Born {
    graph: Option<Graph>,
    wiring: Option<Wiring>,
    mending: Option<Mending>,
    evaluations: u64,
}

pub(crate) struct Search<'a> {
    target: &'a Target,
    scorer: Scorer<'a>,
    pub settings: &'a Settings,
    start: Arc<Individual>,
    /// An island that is to be founded has none.
    islands: Vec<Option<Island>>,
    wirings: Vec<Option<Wiring>>,
    mending: Mending,
    rng: Rng,
    pub front: Front,
    pub evaluations: u64,
    pub generations: usize,
}

impl<'a> Search<'a> {
    pub fn new(scorer: Scorer<'a>, settings: &'a Settings, graph: Graph) -> Result<Self, EvolveError> {
        let start = Arc::new(Individual { error: scorer.errors(&[&graph])?[0], graph, is_polished: false });
        Ok(Self {
            target: scorer.target,
            scorer,
            settings,
            islands: (0..ISLANDS).map(|_| Some(Island::new(start.clone()))).collect(),
            wirings: vec![None; ISLANDS],
            mending: Mending::new(start.graph.clone()),
            rng: Rng::with_seed(settings.seed),
            front: Front(vec![start.clone()]),
            start,
            evaluations: 1,
            generations: 0,
        })
    }

    /// Breeds one. Says whether the evaluations allow another. Once `is_over`, no more children are begun.
    pub fn generation(&mut self, is_over: &(dyn Fn() -> bool + Sync)) -> Result<bool, EvolveError> {
        let mut tasks = Vec::new();
        for (index, island) in self.islands.iter().enumerate() {
            let Some(island) = island else {
                tasks.push((Task::Found, index));
                continue;
            };
            tasks.extend((!island.leader().is_polished).then_some((Task::Polish, index)));
            tasks.extend((self.settings.phase == Phase::Wires).then_some((Task::Drift, index)));
            tasks.extend(
                (self.settings.phase == Phase::Wires && index == 0 && self.generations < MENDING)
                    .then_some((Task::Mend, 0)),
            );
            tasks.extend([(Task::Breed, index); BROOD]);
        }
        // The long ones go first.
        tasks.sort_by_key(|(task, _)| *task == Task::Breed);
        let seeded: Vec<_> = tasks.iter().map(|&task| (task, self.rng.u64(..))).collect();
        let work =
            |&((task, island), seed): &_| if is_over() { Born::default() } else { self.work(task, island, seed) };
        let mut brood: Vec<_> = seeded.par_iter().with_max_len(1).map(work).collect();

        let limit = self.settings.evaluations.unwrap_or(u64::MAX);
        let fits = |born: &&Born| {
            let total = self.evaluations + born.evaluations + u64::from(born.graph.is_some());
            (total <= limit).then(|| self.evaluations = total).is_some()
        };
        brood.truncate(brood.iter().take_while(fits).count());
        let (goes_on, graphs) = (brood.len() == tasks.len(), brood.iter().filter_map(|born| born.graph.as_ref()));
        let mut errors = self.scorer.errors(&graphs.collect::<Vec<_>>())?.into_iter();
        for ((task, index), born) in tasks.into_iter().zip(brood) {
            if let Some(mending) = born.mending {
                self.mending = mending;
            }
            if born.wiring.is_some() {
                self.wirings[index] = born.wiring;
            }
            let Some((graph, error)) = born.graph.and_then(|graph| Some((graph, errors.next()?))) else { continue };
            let new = Arc::new(Individual { graph, error, is_polished: task == Task::Polish });
            self.front.offer(&new);
            match &mut self.islands[index] {
                Some(island) => island.admit(new, if self.settings.phase == Phase::Nodes { 14 } else { 5 }),
                None => self.islands[index] = Some(Island::new(new)),
            }
        }
        self.renew();
        Ok(goes_on)
    }

    /// Clears the islands that have stopped gaining, but for the best.
    fn renew(&mut self) {
        self.generations += 1;
        let record = self.islands.iter().flatten().map(Island::record).fold(f32::MAX, f32::min);
        let (patience, mut is_spared) =
            (if self.settings.phase == Phase::Nodes && !self.target.is_texture() { 120 } else { 25 }, false);
        for (place, wiring) in self.islands.iter_mut().zip(&mut self.wirings) {
            let Some(island) = place else { continue };
            let is_best = island.record() == record && !std::mem::replace(&mut is_spared, true);
            if island.is_spent(patience) && !is_best {
                (*place, *wiring) = (None, None);
            }
        }
    }

    fn work(&self, task: Task, index: usize, seed: u64) -> Born {
        let (mut context, mut wiring, mut mending) = (Context::new(self.target, seed), None, None);
        let graph = match (task, &self.islands[index]) {
            (Task::Breed, Some(island)) => self.breed(island, &mut context),
            (Task::Drift, Some(island)) => self.drift(index, island, &mut wiring, &mut context),
            (Task::Mend, Some(island)) => {
                let mended = mending.insert(self.mending.clone()).step(&vary::wired(&self.start.graph), &mut context);
                mended.and_then(|graph| self.raise(graph, island, &mut context))
            }
            (_, Some(island)) => self.genome(island.leader()).map(|mut genome| {
                let all = context.sample(Detail::Full);
                tune(&mut genome, &mut context, all, if self.target.is_texture() { 2 } else { 12 }, |_| true);
                genome.into_graph()
            }),
            (_, None) => self.genome(&self.start).map(|mut genome| {
                if self.settings.phase == Phase::Values {
                    vary::restart(&mut genome, &mut context);
                }
                genome.into_graph()
            }),
        };
        Born { graph, wiring, mending, evaluations: context.evaluations }
    }

    fn genome(&self, individual: &Individual) -> Option<Genome> {
        Genome::new(individual.graph.clone(), self.target).ok()
    }

    fn breed(&self, island: &Island, context: &mut Context) -> Option<Graph> {
        let (parent, change) = (island.choose(context), Change::choose(self.settings.phase, context));
        (self.settings.crosses || !change.is_crossover()).then_some(())?;
        let abroad = self.islands[context.rng.usize(..ISLANDS)].as_ref().filter(|_| context.chance(0.5));
        let (mate, genome) = (abroad.unwrap_or(island).choose(context), self.genome(parent)?);
        let child = change.apply(&genome, &mate.graph, context)?;
        let size = child.genome.graph.nodes().len();
        (size <= self.settings.max_nodes.max(self.start.size())).then_some(())?;
        let bar = match self.settings.phase {
            // New nodes must pay for themselves.
            Phase::Nodes => island.bar(size).min(
                parent.error
                    * (-0.005 * (size as f32 - parent.size() as f32)).exp().max(f32::from(size < parent.size()) * 4.0),
            ),
            _ => parent.error,
        };
        child.raise(context, &genome, bar / parent.error)
    }

    fn drift(&self, index: usize, island: &Island, kept: &mut Option<Wiring>, context: &mut Context) -> Option<Graph> {
        let usual = &vary::wired(&self.start.graph);
        let start = || Wiring::new(self.start.graph.clone(), usual, context);
        let wiring = kept.insert(self.wirings[index].clone().or_else(start)?);
        let mate = self.wirings[context.rng.usize(..ISLANDS)]
            .as_ref()
            .filter(|_| self.settings.crosses && context.chance(0.2));
        if let Some(mate) = mate {
            let graph = vary::inherit(&Genome::new(wiring.graph.clone(), self.target).ok()?, &mate.graph, context)?;
            *wiring = [Wiring::new(graph, usual, context)?, wiring.clone()]
                .into_iter()
                .min_by(|a, b| a.merit.total_cmp(&b.merit))?;
        }
        let temperature = context.magnitude(0.02, 0.12);
        let best = wiring.drift(usual, context, if self.target.is_texture() { DRIFT / 10 } else { DRIFT }, temperature);
        self.raise(best.graph, island, context)
    }

    /// Tunes a new wiring, if that makes it better than an island's leader.
    fn raise(&self, graph: Graph, island: &Island, context: &mut Context) -> Option<Graph> {
        Child::new(Genome::new(graph, self.target).ok()?).raise(context, &self.genome(island.leader())?, 1.0)
    }
}
