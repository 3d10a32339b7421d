//! Generations. Each task has a seed of its own and results are admitted in order, so threads don't change the outcome.

use std::sync::Arc;

use fastrand::Rng;
use rayon::prelude::*;
use scumble_graph::Graph;

use crate::{
    EvolveError, Phase, Settings,
    context::Context,
    edit::{Edit, Input},
    genome::Genome,
    loss::{SampleSize, Target},
    population::{INVISIBLE_ERROR, Individual, Island, ParetoFront},
    repaint, scorer,
    tune::tune,
    variation::{self, Child, Operator, WireRepair, Wiring},
};

const ISLANDS: usize = 6;
/// So many of them breed only plain graphs, where they can: see [`repaint`].
const PLAIN_ISLANDS: usize = 3;
/// Of each island in a generation.
const CHILDREN: usize = 8;
/// Of a plain island, in a picture that plain graphs don't suit.
const LAGGING_CHILDREN: usize = 3;
/// Of each island's wiring in a generation.
const ANNEALING_STEPS: usize = 1000;
/// The start is repaired for so many generations.
const REPAIR_GENERATIONS: usize = 30;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// Make a child by one mutation or crossover.
    Breed,
    /// Tune the elite on every pixel.
    TuneElite,
    /// Take the island's wiring some steps further. Only in [`Phase::Wires`].
    Anneal,
    /// Try more changes of single wires of the start. Only in [`Phase::Wires`].
    Repair,
    /// Make a founder for an island that has been cleared.
    Restart,
}

/// One piece of a generation's work, for one island.
struct Task {
    work: Work,
    island: usize,
    seed: u64,
}

#[derive(Default)]
struct TaskResult {
    /// A newcomer to the island, which is yet to be scored.
    graph: Option<Graph>,
    /// The new state of the island's annealing, or of the repair.
    wiring: Option<Wiring>,
    repair: Option<WireRepair>,
    evaluations: u64,
}

pub(crate) struct Search<'a> {
    target: &'a Target,
    pub settings: &'a Settings,
    start: Arc<Individual>,
    /// The inputs that have wires in the start, and so are likely to need them.
    usual_inputs: Vec<Input>,
    /// An island that has been cleared is `None` until it has a new founder.
    islands: Vec<Option<Island>>,
    /// For each island, where its annealing has got to.
    wirings: Vec<Option<Wiring>>,
    repair: WireRepair,
    rng: Rng,
    pub front: ParetoFront,
    /// That of the plain islands alone, if there are any.
    pub plain_front: Option<ParetoFront>,
    pub evaluations: u64,
    pub generations: usize,
}

impl<'a> Search<'a> {
    pub fn new(target: &'a Target, settings: &'a Settings, graph: Graph) -> Result<Self, EvolveError> {
        let error = scorer::errors(target, &[&graph])?[0];
        let breeds_plain = settings.phase == Phase::Nodes
            && !target.is_texture()
            && repaint::is_plain(&Genome::new(graph.clone(), target)?, target);
        let start = Arc::new(Individual { graph, error, is_fully_tuned: false });
        let mut front = ParetoFront::default();
        front.offer(&start);
        Ok(Self {
            target,
            settings,
            usual_inputs: start.graph.wired_inputs(),
            islands: (0..ISLANDS).map(|_| Some(Island::new(start.clone()))).collect(),
            wirings: vec![None; ISLANDS],
            repair: WireRepair::new(start.graph.clone()),
            rng: Rng::with_seed(settings.seed),
            plain_front: breeds_plain.then(|| front.clone()),
            front,
            start,
            evaluations: 1,
            generations: 0,
        })
    }

    /// Breeds one generation, and says whether the limit on evaluations allows another. Once `should_stop`, no more of
    /// its tasks are begun.
    pub fn run_generation(&mut self, should_stop: &(dyn Fn() -> bool + Sync)) -> Result<bool, EvolveError> {
        let tasks = self.plan_tasks();
        let run = |task: &Task| if should_stop() { TaskResult::default() } else { self.run_task(task) };
        let mut results: Vec<_> = tasks.par_iter().with_max_len(1).map(run).collect();

        let affordable = self.spend_evaluations(&results);
        results.truncate(affordable);
        let newcomers: Vec<_> = results.iter().filter_map(|result| result.graph.as_ref()).collect();
        let mut errors = scorer::errors(self.target, &newcomers)?.into_iter();
        for (task, result) in tasks.iter().zip(results) {
            if let Some(repair) = result.repair {
                self.repair = repair;
            }
            if let Some(wiring) = result.wiring {
                self.wirings[task.island] = Some(wiring);
            }
            if let Some(graph) = result.graph {
                let error = errors.next().expect("each newcomer was scored");
                self.admit(task.island, Individual { graph, error, is_fully_tuned: task.work == Work::TuneElite });
            }
        }
        self.clear_stagnant_islands();
        self.generations += 1;
        Ok(affordable == tasks.len())
    }

    /// They come first.
    fn plain_islands(&self) -> usize {
        if self.plain_front.is_some() { PLAIN_ISLANDS } else { 0 }
    }

    /// Whether it is over 3 dB behind, while the others still have something to gain.
    fn plain_front_lags(&self) -> bool {
        let best = self.front.best().error;
        best > INVISIBLE_ERROR && self.plain_front.as_ref().is_some_and(|front| front.best().error > 2.0 * best)
    }

    fn plan_tasks(&mut self) -> Vec<Task> {
        let plain_children = if self.plain_front_lags() { LAGGING_CHILDREN } else { CHILDREN };
        let mut tasks = Vec::new();
        for (index, island) in self.islands.iter().enumerate() {
            let mut add = |work| tasks.push(Task { work, island: index, seed: 0 });
            let Some(island) = island else {
                add(Work::Restart);
                continue;
            };
            if !island.elite().is_fully_tuned {
                add(Work::TuneElite);
            }
            if self.settings.phase == Phase::Wires {
                add(Work::Anneal);
                if index == 0 && self.generations < REPAIR_GENERATIONS {
                    add(Work::Repair);
                }
            }
            let children = if index < self.plain_islands() { plain_children } else { CHILDREN };
            for _ in 0..children {
                add(Work::Breed);
            }
        }
        // The long ones go first, so that no core is left with one at the end.
        tasks.sort_by_key(|task| task.work == Work::Breed);
        for task in &mut tasks {
            task.seed = self.rng.u64(..);
        }
        tasks
    }

    /// Counts the results' evaluations, in order, and gives how many of the results fit the limit.
    fn spend_evaluations(&mut self, results: &[TaskResult]) -> usize {
        let limit = self.settings.evaluations.unwrap_or(u64::MAX);
        for (index, result) in results.iter().enumerate() {
            let scoring = u64::from(result.graph.is_some());
            let total = self.evaluations + result.evaluations + scoring;
            if total > limit {
                return index;
            }
            self.evaluations = total;
        }
        results.len()
    }

    fn admit(&mut self, island: usize, newcomer: Individual) {
        let newcomer = Arc::new(newcomer);
        self.front.offer(&newcomer);
        if let Some(front) = self.plain_front.as_mut().filter(|_| island < PLAIN_ISLANDS) {
            front.offer(&newcomer);
        }
        let capacity = if self.settings.phase == Phase::Nodes { 14 } else { 5 };
        match &mut self.islands[island] {
            Some(island) => island.admit(newcomer, capacity),
            None => self.islands[island] = Some(Island::new(newcomer)),
        }
    }

    /// The island with the best record is spared, and so is the plain one with the best.
    fn clear_stagnant_islands(&mut self) {
        let patience = if self.settings.phase == Phase::Nodes && !self.target.is_texture() { 120 } else { 25 };
        let best_of = |islands: &[Option<Island>]| {
            let best_record = islands.iter().flatten().map(Island::record).fold(f32::MAX, f32::min);
            islands.iter().position(|island| island.as_ref().map(Island::record) == Some(best_record))
        };
        let spared = [best_of(&self.islands), best_of(&self.islands[..self.plain_islands()])];
        for index in 0..ISLANDS {
            let Some(island) = &mut self.islands[index] else { continue };
            island.end_generation();
            if island.is_stagnant(patience) && !spared.contains(&Some(index)) {
                self.islands[index] = None;
                self.wirings[index] = None;
            }
        }
    }

    fn run_task(&self, task: &Task) -> TaskResult {
        let context = &mut Context::new(self.target, task.seed);
        let island = || self.islands[task.island].as_ref().expect("a cleared island is only restarted");
        let is_plain = task.island < self.plain_islands();
        let mut result = TaskResult::default();
        match task.work {
            Work::Breed => result.graph = self.breed(island(), is_plain, context),
            Work::TuneElite => result.graph = self.tune_elite(island(), is_plain, context),
            Work::Restart => result.graph = self.new_founder(context),
            Work::Anneal => {
                result.wiring = match &self.wirings[task.island] {
                    Some(wiring) => Some(wiring.clone()),
                    None => Wiring::new(self.start.graph.clone(), &self.usual_inputs, context),
                };
                let best = result.wiring.as_mut().and_then(|wiring| self.anneal(wiring, context));
                result.graph = best.and_then(|graph| self.challenge_elite(graph, island(), context));
            }
            Work::Repair => {
                let mut repair = self.repair.clone();
                let best = repair.expand_best(&self.usual_inputs, context);
                result.graph = best.and_then(|graph| self.challenge_elite(graph, island(), context));
                result.repair = Some(repair);
            }
        }
        result.evaluations = context.evaluations;
        result
    }

    fn genome(&self, graph: &Graph) -> Option<Genome> {
        Genome::new(graph.clone(), self.target).ok()
    }

    fn breed(&self, island: &Island, is_plain: bool, context: &mut Context) -> Option<Graph> {
        let parent = island.tournament(context);
        let operator = Operator::choose(self.settings.phase, context);
        if operator.is_crossover() && !self.settings.crossover {
            return None;
        }
        let other_island = self.islands[context.rng.usize(..ISLANDS)].as_ref();
        let mates_island = context.sometimes(0.5, other_island).unwrap_or(island);
        let mate = mates_island.tournament(context);

        let parent_genome = self.genome(&parent.graph)?;
        let mut child = operator.apply(&parent_genome, &mate.graph, context)?;
        if is_plain {
            child = repaint::made_plain(child, context)?;
        }
        let size = child.genome.graph.nodes().len();
        if size > self.settings.max_nodes.max(self.start.size()) {
            return None;
        }
        let error_to_beat = self.error_to_beat(island, parent, size);
        let graph = child.tune_if_promising(context, &parent_genome, error_to_beat / parent.error)?;
        // Tuning may take a mask beyond 0..1.
        (!is_plain || repaint::is_plain(&self.genome(&graph)?, self.target)).then_some(graph)
    }

    /// The error that a child of this size must get under to be kept.
    fn error_to_beat(&self, island: &Island, parent: &Individual, size: usize) -> f32 {
        if self.settings.phase != Phase::Nodes {
            return parent.error;
        }
        // A smaller graph may be a good deal worse than its parent, and new nodes must pay for themselves.
        let allowance = if size < parent.size() { 4.0 } else { (-0.005 * (size - parent.size()) as f32).exp() };
        island.error_to_beat(size).min(parent.error * allowance)
    }

    fn tune_elite(&self, island: &Island, is_plain: bool, context: &mut Context) -> Option<Graph> {
        let mut genome = self.genome(&island.elite().graph)?;
        let batches = context.sample(SampleSize::All);
        let iterations = if self.target.is_texture() { 2 } else { 12 };
        if is_plain {
            repaint::bound_colours(&mut genome, self.target);
        }
        tune(&mut genome, context, batches, iterations, |_| true);
        let has_strayed = is_plain && !repaint::is_plain(&genome, self.target);
        Some(if has_strayed { island.elite().graph.clone() } else { genome.into_graph() })
    }

    fn new_founder(&self, context: &mut Context) -> Option<Graph> {
        let mut genome = self.genome(&self.start.graph)?;
        if self.settings.phase == Phase::Values {
            variation::resample_all(&mut genome, context);
        }
        Some(genome.into_graph())
    }

    /// Takes a wiring further, sometimes after crossing it with another island's, and gives the best graph on the way.
    fn anneal(&self, wiring: &mut Wiring, context: &mut Context) -> Option<Graph> {
        let mate = self.wirings[context.rng.usize(..ISLANDS)].as_ref();
        if self.settings.crossover
            && let Some(mate) = context.sometimes(0.2, mate)
        {
            let graph = variation::homologous_crossover(&self.genome(&wiring.graph)?, &mate.graph, context)?;
            let child = Wiring::new(graph, &self.usual_inputs, context)?;
            if child.cost.total_cmp(&wiring.cost).is_le() {
                *wiring = child;
            }
        }
        let temperature = context.log_uniform(0.02, 0.12);
        let steps = if self.target.is_texture() { ANNEALING_STEPS / 10 } else { ANNEALING_STEPS };
        Some(wiring.anneal(&self.usual_inputs, context, steps, temperature).graph)
    }

    /// A new wiring, tuned, if that makes it better than an island's elite.
    fn challenge_elite(&self, graph: Graph, island: &Island, context: &mut Context) -> Option<Graph> {
        let elite = self.genome(&island.elite().graph)?;
        Child::new(graph, context)?.tune_if_promising(context, &elite, 1.0)
    }
}
