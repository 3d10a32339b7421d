//! Measures evolving, as medians of five seeds, with every result drawn by `scumble graph preview`.
//!
//!     cargo bench --workspace --bench evolve -- [phases] [baselines] [crossover] [speed] [untuned] [FOLDER]
//!
//! With no part named it runs them all. FOLDER holds the graphs that draw the targets [default: benchmarks/targets].
//! `untuned` has targets of its own in benchmarks/pictures, which no graph drew and nothing was tuned on: keep it so.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::atomic::AtomicBool,
    time::Instant,
};

use fastrand::Rng;
use rayon::prelude::*;
use scumble_evolve::{
    Outcome, Phase, Settings, evolve,
    testing::{self, Fitness, Metric, Value},
};
use scumble_graph::{Graph, Options, Purpose, Target};
use scumble_model::{Frame, pictures, score};
use scumble_runtime::offscreen::{Gpu, Preview};

const SEEDS: u64 = 5;
/// For each search that is compared with a baseline.
const EVALUATIONS: u64 = 100_000;

/// The score for a phase to reach, and the time to reach it in.
struct Goal {
    number: usize,
    phase: Phase,
    decibels: f64,
    seconds: f64,
}

const GOALS: [Goal; 3] = [
    Goal { number: 1, phase: Phase::Values, decibels: 40.0, seconds: 10.0 },
    Goal { number: 2, phase: Phase::Wires, decibels: 35.0, seconds: 30.0 },
    Goal { number: 3, phase: Phase::Nodes, decibels: 30.0, seconds: 60.0 },
];

fn preview(graph: &Graph) -> Frame {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("graph.json"), graph.to_json()).unwrap();
    let arguments = "graph preview graph.json --size 128x128 --out drawn.png".split(' ');
    let program = env::var("SCUMBLE").unwrap_or(env!("CARGO_BIN_EXE_scumble").into());
    let output = Command::new(program).args(arguments).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    pictures::read(&folder.path().join("drawn.png")).unwrap()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
}

/// A target, and the graph that drew it.
struct Case {
    truth: Graph,
    picture: Frame,
}

impl Case {
    /// Scores above the limit of eight bits are all one.
    fn psnr(&self, graph: &Graph) -> f64 {
        score::psnr(&preview(graph), &self.picture).min(60.0)
    }

    /// The truth, with what the phase may change scrambled. The third phase starts from nothing.
    fn scrambled(&self, phase: Phase, seed: u64) -> Option<Graph> {
        let rng = &mut Rng::with_seed(seed);
        match phase {
            Phase::Values => Some(testing::scramble_values(&self.truth, rng)),
            Phase::Wires => Some(testing::scramble_wires(&self.truth, rng)),
            _ => None,
        }
    }

    /// They have no limit yet.
    fn settings(&self, phase: Phase, seed: u64) -> Settings {
        let mut settings = Settings::default();
        settings.phase = phase;
        settings.seed = seed;
        settings.seconds = None;
        settings.start = self.scrambled(phase, seed);
        settings
    }

    fn evolve(&self, settings: &Settings) -> Outcome {
        evolve(&self.picture, settings, &AtomicBool::new(false), &mut |_| {}).unwrap()
    }

    fn random_search(&self, phase: Phase, seed: u64) -> Graph {
        let fitness = Fitness::new(&self.picture);
        let candidate = |seed| self.scrambled(phase, seed).unwrap_or_else(|| fitness.random_graph(seed));
        let mut rng = Rng::with_seed(seed);
        let seeds: Vec<_> = (0..EVALUATIONS).map(|_| rng.u64(..)).collect();
        let scored = seeds.into_par_iter().map(|seed| (seed, fitness.coarse_error(candidate(seed), Metric::Squared)));
        let (best_seed, _) = scored.min_by(|(_, a), (_, b)| a.total_cmp(b)).unwrap();
        candidate(best_seed)
    }
}

/// A genetic algorithm with ENIGMA's settings: ten individuals, roulette selection, crossover 0.8, mutation 0.1 by a
/// uniform redraw, two elites, and summed absolute error. It redraws from the ranges that the start was scrambled in,
/// which Scumble's search isn't told.
struct Enigma<'a> {
    truth: &'a Graph,
    values: Vec<Value>,
    fitness: Fitness,
    rng: Rng,
}

#[derive(Clone)]
struct Individual {
    /// The numbers of all the values, one after another.
    genes: Vec<f64>,
    fitness: f64,
}

impl Enigma<'_> {
    const POPULATION: usize = 10;
    const ELITES: usize = 2;

    fn search(case: &Case, seed: u64) -> Graph {
        let mut enigma = Enigma {
            truth: &case.truth,
            values: testing::values(&case.truth),
            fitness: Fitness::new(&case.picture),
            rng: Rng::with_seed(seed),
        };
        let mut population = Vec::new();
        for _ in 0..Self::POPULATION {
            let genes = enigma.random_genes();
            population.push(enigma.evaluate(genes));
        }
        for _ in 0..EVALUATIONS / (Self::POPULATION - Self::ELITES) as u64 {
            population.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
            let mut next = population[..Self::ELITES].to_vec();
            while next.len() < Self::POPULATION {
                next.push(enigma.breed(&population));
            }
            population = next;
        }
        let best = population.iter().max_by(|a, b| a.fitness.total_cmp(&b.fitness)).unwrap();
        enigma.graph(&best.genes)
    }

    fn random_genes(&mut self) -> Vec<f64> {
        self.values.iter().flat_map(|value| value.scrambled(&mut self.rng)).collect()
    }

    fn graph(&self, mut genes: &[f64]) -> Graph {
        let mut graph = self.truth.clone();
        for value in &self.values {
            let numbers = genes.split_off(..value.numbers.len()).unwrap();
            graph.set_value(value.node, &value.input, numbers).unwrap();
        }
        graph
    }

    fn evaluate(&self, genes: Vec<f64>) -> Individual {
        let error = self.fitness.coarse_error(self.graph(&genes), Metric::Absolute);
        Individual { genes, fitness: 1.0 / (f64::from(error) + 1e-9) }
    }

    fn roulette<'p>(&mut self, population: &'p [Individual]) -> &'p Individual {
        let total: f64 = population.iter().map(|individual| individual.fitness).sum();
        let mut ticket = self.rng.f64() * total;
        for individual in population {
            ticket -= individual.fitness;
            if ticket <= 0.0 {
                return individual;
            }
        }
        &population[0]
    }

    fn breed(&mut self, population: &[Individual]) -> Individual {
        let mut genes = self.roulette(population).genes.clone();
        let mate = self.roulette(population);
        if self.rng.f64() < 0.8 {
            let cut = self.rng.usize(..genes.len());
            genes[cut..].copy_from_slice(&mate.genes[cut..]);
        }
        for (gene, mutant) in genes.iter_mut().zip(self.random_genes()) {
            if self.rng.f64() < 0.1 {
                *gene = mutant;
            }
        }
        self.evaluate(genes)
    }
}

/// Medians of some runs.
struct Medians {
    seconds: f64,
    psnr: f64,
    nodes: f64,
}

/// A run stops 1 dB past the goal.
fn run_to_goal(case: &Case, goal: &Goal) -> Medians {
    let mut seconds = Vec::new();
    let mut psnr = Vec::new();
    let mut nodes = Vec::new();
    for seed in 0..SEEDS {
        let began = Instant::now();
        let mut settings = case.settings(goal.phase, seed);
        settings.goal = Some(goal.decibels as f32 + 1.0);
        settings.seconds = Some(goal.seconds - 0.5);
        let outcome = case.evolve(&settings);
        seconds.push(began.elapsed().as_secs_f64());
        psnr.push(case.psnr(&outcome.best().graph));
        nodes.push(outcome.best().graph.nodes().len() as f64);
    }
    Medians { seconds: median(seconds), psnr: median(psnr), nodes: median(nodes) }
}

fn phases(cases: &[Case]) {
    println!("| target | nodes | phase 1 | phase 2 | phase 3 |\n| --- | --- | --- | --- | --- |");
    let mut reached = [0; GOALS.len()];
    for case in cases {
        print!("| {} | {} |", case.truth.name, case.truth.nodes().len());
        for (goal, reached) in GOALS.iter().zip(&mut reached) {
            let Medians { seconds, psnr, nodes } = run_to_goal(case, goal);
            if psnr >= goal.decibels && seconds <= goal.seconds {
                *reached += 1;
            }
            let size = if goal.phase == Phase::Nodes { format!(", {nodes} nodes") } else { String::new() };
            print!(" {psnr:.1} dB in {seconds:.1} s{size} |");
        }
        println!();
    }
    println!("| reached, of {} | | {} |\n", cases.len(), reached.map(|count| count.to_string()).join(" | "));
}

/// For each target, the median score of a search that takes a seed.
fn scores(cases: &[Case], search: impl Fn(&Case, u64) -> Graph + Sync) -> Vec<f64> {
    let of_seeds = |case: &Case| (0..SEEDS).into_par_iter().map(|seed| case.psnr(&search(case, seed))).collect();
    cases.iter().map(|case| median(of_seeds(case))).collect()
}

fn scumble_scores(cases: &[Case], phase: Phase, evaluations: u64, crossover: bool) -> Vec<f64> {
    scores(cases, |case, seed| {
        let mut settings = case.settings(phase, seed);
        settings.evaluations = Some(evaluations);
        settings.crossover = crossover;
        case.evolve(&settings).best().graph.clone()
    })
}

const COMPARISON_HEADER: &str =
    "| phase | search | median dB | targets where it is worse | better |\n| --- | --- | --- | --- | --- |";

/// A search's median over the targets, and on how many it is worse or better than Scumble's.
fn print_comparison(phase: usize, name: &str, scores: &[f64], scumble: &[f64]) {
    let gains: Vec<_> = scores.iter().zip(scumble).map(|(own, scumble)| own - scumble).collect();
    let worse = gains.iter().filter(|&&gain| gain < -0.1).count();
    let better = gains.iter().filter(|&&gain| gain > 0.1).count();
    println!("| {phase} | {name} | {:.1} | {worse} | {better} |", median(scores.to_vec()));
}

fn baselines(cases: &[Case]) {
    println!("{EVALUATIONS} evaluations\n\n{COMPARISON_HEADER}");
    for Goal { number, phase, .. } in GOALS {
        let scumble = scumble_scores(cases, phase, EVALUATIONS, true);
        print_comparison(number, "Scumble", &scumble, &scumble);
        let random = scores(cases, |case, seed| case.random_search(phase, seed));
        print_comparison(number, "random", &random, &scumble);
        if phase == Phase::Values {
            print_comparison(number, "ENIGMA's settings", &scores(cases, Enigma::search), &scumble);
        }
    }
    println!();
}

fn crossover(cases: &[Case]) {
    let evaluations = 10 * EVALUATIONS;
    println!("{evaluations} evaluations\n\n{COMPARISON_HEADER}");
    let with = scumble_scores(cases, Phase::Nodes, evaluations, true);
    print_comparison(3, "Scumble", &with, &with);
    let without = scumble_scores(cases, Phase::Nodes, evaluations, false);
    print_comparison(3, "without crossover", &without, &with);
    println!();
}

/// Each way takes distinct graphs to their errors on 128×128 pixels, on all cores.
fn speed(cases: &[Case]) {
    let gpu = Gpu::new().unwrap();
    let picture = &cases[0].picture;
    let fitness = Fitness::new(picture);
    // Unseeded, so that no driver has these shaders in its cache.
    let mut rng = Rng::new();
    let truths = cases.iter().map(|case| &case.truth).cycle().take(4096);
    let graphs: Vec<_> = truths.map(|truth| testing::scramble_values(truth, &mut rng)).collect();
    let graphs: Vec<_> = graphs.iter().collect();

    let score_by_shader = |graph: &Graph| {
        let shader = graph.compile(Target::Wgsl, &Options::default()).unwrap();
        let drawn = Preview::new(&gpu, &shader).draw([128; 2], 0.0, &[]).unwrap();
        score::psnr(&drawn, picture) as f32
    };
    let rate = |score: &dyn Fn(&[&Graph]) -> Vec<f32>, count: usize| {
        let (timed, others) = graphs.split_at(count);
        let warm_up = &others[..cases.len()];
        score(warm_up);
        let began = Instant::now();
        score(timed).len() as f64 / began.elapsed().as_secs_f64()
    };
    let compiled = rate(&|graphs| graphs.par_iter().map(|graph| score_by_shader(graph)).collect(), 240);
    let on_cpu = rate(&|graphs| fitness.errors(graphs), 4000);

    println!("{}, {} threads\n", gpu.name(), rayon::current_num_threads());
    println!("| way | evaluations a second | times |\n| --- | --- | --- |");
    for (name, rate) in [("a shader for each", compiled), ("the CPU's interpreter", on_cpu)] {
        println!("| {name} | {rate:.0} | {:.0} |", rate / compiled);
    }
    println!();
}

/// From nothing, for ten seconds each. Beside it is the picture's mean colour, where the search starts.
fn untuned_pictures(_: &[Case]) {
    println!("| picture | one colour | bred | nodes | seeds with real colours |\n| --- | --- | --- | --- | --- |");
    let mut medians = Vec::new();
    for file in files_in(Path::new("benchmarks/pictures")) {
        let case = Case { truth: Graph::new("", Purpose::Unlit), picture: pictures::read(&file).unwrap() };
        let bred = |seed, seconds| {
            let mut settings = case.settings(Phase::Nodes, seed);
            settings.seconds = Some(seconds);
            case.evolve(&settings).best().graph.clone()
        };
        let graphs: Vec<_> = (0..SEEDS).map(|seed| bred(seed, 10.0)).collect();
        let psnr = median(graphs.iter().map(|graph| case.psnr(graph)).collect());
        let nodes = median(graphs.iter().map(|graph| graph.nodes().len() as f64).collect());
        let fitness = Fitness::new(&case.picture);
        let real = graphs.iter().filter(|graph| fitness.has_real_colours(graph)).count();
        let name = file.file_stem().unwrap().display();
        println!("| {name} | {:.1} dB | {psnr:.1} dB | {nodes} | {real} |", case.psnr(&bred(0, 1e-9)));
        medians.push(psnr);
    }
    println!("| median | | {:.1} dB | | |\n", median(medians));
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn load_cases(folder: &Path) -> Vec<Case> {
    let truths = files_in(folder).into_iter().map(|file| Graph::load(file).unwrap());
    truths.map(|truth| Case { picture: preview(&truth), truth }).collect()
}

type Part = fn(&[Case]);

const PARTS: [(&str, Part); 5] = [
    ("phases", phases),
    ("baselines", baselines),
    ("crossover", crossover),
    ("speed", speed),
    ("untuned", untuned_pictures),
];

fn main() {
    let words: Vec<_> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let folder = words.iter().map(Path::new).find(|path| path.is_dir());
    let cases = load_cases(folder.unwrap_or(Path::new("benchmarks/targets")));
    let is_named = |name: &str| words.iter().any(|word| word == name);
    let runs_all = !PARTS.iter().any(|(name, _)| is_named(name));
    for (name, part) in PARTS {
        if runs_all || is_named(name) {
            part(&cases);
        }
    }
}
