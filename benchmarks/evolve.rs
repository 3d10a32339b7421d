//! Measures evolving, as medians of five seeds, with every result drawn by `scumble graph preview`.
//!
//!     cargo bench --workspace --bench evolve -- [phases] [baselines] [crossover] [speed] [FOLDER]
//!
//! With no part named it runs them all. FOLDER holds the graphs that draw the targets [default: benchmarks/targets].

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use fastrand::Rng;
use rayon::prelude::*;
use scumble_evolve::{
    Phase, Settings, evolve,
    testing::{self, Judge},
};
use scumble_graph::{Graph, Options, Target};
use scumble_model::{Frame, pictures, score};
use scumble_runtime::offscreen::{Gpu, Preview};

const SEEDS: u64 = 5;
/// Each phase, with the score to reach and the seconds to reach it in.
const PHASES: [(Phase, f64, f64); 3] =
    [(Phase::Values, 40.0, 10.0), (Phase::Wires, 35.0, 30.0), (Phase::Nodes, 30.0, 60.0)];
const EVALUATIONS: u64 = 100_000;

struct Case {
    truth: Graph,
    picture: Frame,
}

/// Scores above the limit of eight bits are all one.
fn psnr(graph: &Graph, picture: &Frame) -> f64 {
    score::psnr(&preview(graph), picture).min(60.0)
}

fn preview(graph: &Graph) -> Frame {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("graph.json"), graph.to_json()).unwrap();
    let line = "graph preview graph.json --size 128x128 --out drawn.png".split(' ');
    let program = env::var("SCUMBLE").unwrap_or(env!("CARGO_BIN_EXE_scumble").into());
    assert!(Command::new(program).args(line).current_dir(&folder).output().unwrap().status.success());
    pictures::read(&folder.path().join("drawn.png")).unwrap()
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
}

impl Case {
    fn scrambled(&self, phase: Phase, rng: &mut Rng) -> Option<Graph> {
        match phase {
            Phase::Values => Some(testing::scramble_values(&self.truth, rng)),
            Phase::Wires => Some(testing::scramble_wires(&self.truth, rng)),
            _ => None,
        }
    }

    fn evolve(&self, phase: Phase, seed: u64, choose: impl Fn(&mut Settings)) -> Graph {
        let mut settings = Settings::default();
        (settings.phase, settings.seed, settings.seconds) = (phase, seed, None);
        settings.start = self.scrambled(phase, &mut Rng::with_seed(seed));
        choose(&mut settings);
        evolve(&self.picture, &settings, &Default::default(), &mut |_| {}).unwrap().best().graph.clone()
    }

    fn random_search(&self, phase: Phase, seed: u64) -> Graph {
        let (judge, mut rng) = (Judge::new(&self.picture), Rng::with_seed(seed));
        let make = |seed| self.scrambled(phase, &mut Rng::with_seed(seed)).unwrap_or_else(|| judge.random_graph(seed));
        let seeds: Vec<_> = (0..EVALUATIONS).map(|_| rng.u64(..)).collect();
        let scored = seeds.into_par_iter().map(|seed| (judge.glance(make(seed), 2), seed));
        make(scored.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1)
    }

    /// Ten individuals, roulette selection, crossover 0.8, mutation 0.1 by a uniform redraw, two elites, and summed
    /// absolute error. It redraws from the ranges that the start was scrambled in, which the search isn't told.
    fn enigma(&self, seed: u64) -> Graph {
        let (judge, values, mut rng) = (Judge::new(&self.picture), testing::values(&self.truth), Rng::with_seed(seed));
        let genes: Vec<_> =
            values.iter().flat_map(|(_, value)| value.iter().map(|&it| (it, value.len() > 2))).collect();
        let graph = |mut numbers: &[f64]| {
            let mut graph = self.truth.clone();
            for ((node, input), value) in &values {
                graph.set_value(*node, input, numbers.split_off(..value.len()).unwrap()).unwrap();
            }
            graph
        };
        let scored = |numbers: Vec<f64>| (1.0 / (f64::from(judge.glance(graph(&numbers), 1)) + 1e-9), numbers);
        let random = |rng: &mut Rng| genes.iter().map(|gene| testing::redrawn(gene.0, gene.1, rng)).collect::<Vec<_>>();
        let mut population: Vec<_> = (0..10).map(|_| scored(random(&mut rng))).collect();
        for _ in 0..EVALUATIONS / 8 {
            population.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut next = population[..2].to_vec();
            while next.len() < 10 {
                let [mother, father] = [(); 2].map(|()| {
                    let mut left = rng.f64() * population.iter().map(|it| it.0).sum::<f64>();
                    let is_hit = |it: &&(f64, Vec<f64>)| (left -= it.0, left <= 0.0).1;
                    &population.iter().find(is_hit).unwrap_or(&population[0]).1
                });
                let (cut, fresh) =
                    (if rng.f64() < 0.8 { rng.usize(..genes.len()) } else { genes.len() }, random(&mut rng));
                let gene =
                    |at: usize| if rng.f64() < 0.1 { fresh[at] } else { [father, mother][usize::from(at < cut)][at] };
                next.push(scored((0..genes.len()).map(gene).collect()));
            }
            population = next;
        }
        graph(&population.iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1)
    }

    fn median_psnr(&self, run: impl Fn(u64) -> Graph + Sync) -> f64 {
        median((0..SEEDS).into_par_iter().map(|seed| psnr(&run(seed), &self.picture)).collect::<Vec<_>>())
    }
}

/// A run stops 1 dB past the score to reach.
fn phases(cases: &[Case]) {
    println!("| target | nodes | phase 1 | phase 2 | phase 3 |\n| --- | --- | --- | --- | --- |");
    let mut reached = [0; 3];
    for case in cases {
        print!("| {} | {} |", case.truth.name, case.truth.nodes().len());
        for ((phase, goal, limit), reached) in PHASES.into_iter().zip(&mut reached) {
            let run = |seed| {
                let began = Instant::now();
                let graph =
                    case.evolve(phase, seed, |it| (it.goal, it.seconds) = (Some(goal as f32 + 1.0), Some(limit - 0.5)));
                [began.elapsed().as_secs_f64(), psnr(&graph, &case.picture), graph.nodes().len() as f64]
            };
            let runs: Vec<_> = (0..SEEDS).map(run).collect();
            let [seconds, score, nodes] = [0, 1, 2].map(|figure| median(runs.iter().map(|run| run[figure])));
            *reached += usize::from(score >= goal && seconds <= limit);
            let size = if phase == Phase::Nodes { format!(", {nodes} nodes") } else { String::new() };
            print!(" {score:.1} dB in {seconds:.1} s{size} |");
        }
        println!();
    }
    println!("| reached, of {} | | {} |\n", cases.len(), reached.map(|count| count.to_string()).join(" | "));
}

/// A name, and a search from a seed.
type Way<'a> = (&'a str, &'a (dyn Fn(&Case, u64) -> Graph + Sync));

/// Prints a row for each way of searching: its median over the targets, and on how many the first way beats it.
fn compare(cases: &[Case], phase: usize, ways: &[Way]) {
    let scores =
        ways.iter().map(|(_, run)| cases.iter().map(|case| case.median_psnr(|seed| run(case, seed))).collect());
    let scores: Vec<Vec<_>> = scores.collect();
    for ((name, _), own) in ways.iter().zip(&scores) {
        let count = |is: fn(f64) -> bool| scores[0].iter().zip(own).filter(|(first, own)| is(*first - *own)).count();
        let (worse, better) = (count(|gap| gap > 0.1), count(|gap| gap < -0.1));
        println!("| {phase} | {name} | {:.1} | {worse} | {better} |", median(own.iter().copied()));
    }
}

const COMPARISON: &str =
    "| phase | search | median dB | targets where it is worse | better |\n| --- | --- | --- | --- | --- |";

fn baselines(cases: &[Case]) {
    println!("{EVALUATIONS} evaluations\n\n{COMPARISON}");
    for (number, (phase, ..)) in (1..).zip(PHASES) {
        let ours = |case: &Case, seed| case.evolve(phase, seed, |it| it.evaluations = Some(EVALUATIONS));
        let random = |case: &Case, seed| case.random_search(phase, seed);
        let ways: [Way; _] = [("Scumble", &ours), ("random", &random), ("ENIGMA's settings", &Case::enigma)];
        compare(cases, number, &ways[..if phase == Phase::Values { 3 } else { 2 }]);
    }
    println!();
}

fn crossover(cases: &[Case]) {
    println!("{} evaluations\n\n{COMPARISON}", 10 * EVALUATIONS);
    let run = |crosses| {
        move |case: &Case, seed| {
            case.evolve(Phase::Nodes, seed, |it| (it.evaluations, it.crosses) = (Some(10 * EVALUATIONS), crosses))
        }
    };
    compare(cases, 3, &[("Scumble", &run(true)), ("without crossover", &run(false))]);
    println!();
}

/// Each way takes distinct graphs to their errors on 128×128 pixels, on all cores.
fn speed(cases: &[Case]) {
    // Unseeded, so that no driver has these shaders in its cache.
    let (gpu, judge, mut rng) = (Gpu::new().unwrap(), Judge::new(&cases[0].picture), Rng::new());
    let graphs: Vec<_> =
        cases.iter().cycle().take(4096).map(|case| testing::scramble_values(&case.truth, &mut rng)).collect();
    let graphs: Vec<_> = graphs.iter().collect();
    let compile = |graphs: &[&Graph]| -> Vec<f32> {
        let draw = |graph: &&Graph| {
            Preview::new(&gpu, &graph.compile(Target::Wgsl, &Options::default()).unwrap()).draw([128; 2], 0.0, &[])
        };
        graphs.par_iter().map(|graph| score::psnr(&draw(graph).unwrap(), &cases[0].picture) as f32).collect()
    };
    let rate = |score: &dyn Fn(&[&Graph]) -> Vec<f32>, count: usize| {
        score(&graphs[count..][..cases.len()]);
        let began = Instant::now();
        score(&graphs[..count]).len() as f64 / began.elapsed().as_secs_f64()
    };
    println!(
        "{}, {} threads\n\n| way | evaluations a second | times |\n| --- | --- | --- |",
        gpu.name(),
        rayon::current_num_threads()
    );
    let compiling = rate(&compile, 240);
    let interpreted = [
        ("the CPU's interpreter", None, 4000),
        ("one dispatch", Some(&gpu), if gpu.is_software() { 48 } else { 4000 }),
    ];
    let interpreted = interpreted.map(|(name, gpu, count)| (name, rate(&judge.scorer(gpu), count)));
    for (name, rate) in [("a shader for each", compiling)].into_iter().chain(interpreted) {
        println!("| {name} | {rate:.0} | {:.0} |", rate / compiling);
    }
}

fn main() {
    let words: Vec<_> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let folder = words.iter().map(Path::new).find(|path| path.is_dir()).unwrap_or("benchmarks/targets".as_ref());
    let mut files: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let cases: Vec<_> = files
        .iter()
        .map(|file| Graph::load(file).unwrap())
        .map(|truth| Case { picture: preview(&truth), truth })
        .collect();
    let parts =
        [("phases", phases as fn(&[Case])), ("baselines", baselines), ("crossover", crossover), ("speed", speed)];
    let is_named = |name: &str| words.iter().any(|word| word == name);
    let runs_all = !parts.iter().any(|(name, _)| is_named(name));
    parts.iter().filter(|(name, _)| runs_all || is_named(name)).for_each(|(_, part)| part(&cases));
}
