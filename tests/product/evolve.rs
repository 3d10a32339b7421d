//! `scumble evolve`. Runs are limited by evaluations, so they are the same on a slow machine.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use fastrand::Rng;
use scumble_evolve::testing::{self, Judge};
use scumble_graph::{Graph, Purpose};
use scumble_model::{Frame, score};

use crate::support::{Folder, GPU, ROOT, assert_says, opaque};

/// A folder with `target.png`, and the graph that drew it.
fn target(name: &str) -> (Folder, Graph) {
    let (folder, graph) = (Folder::new(), Graph::load(format!("{ROOT}/benchmarks/targets/{name}.json")).unwrap());
    folder.write("truth.json", graph.to_json());
    folder.run("graph preview truth.json --size 128x128 --out target.png");
    (folder, graph)
}

/// Evolves, and gives the graph with the score of its preview.
fn evolve(folder: &Folder, options: &str) -> (Graph, f64) {
    folder.run(&format!("evolve --target target.png --out bred.json {options}"));
    let target = folder.picture("target.png");
    folder
        .run(&format!("graph preview bred.json --shape quad --size {}x{} --out bred.png", target.width, target.height));
    (Graph::load(folder.path("bred.json")).unwrap(), score::psnr(&folder.picture("bred.png"), &target))
}

fn kinds(graph: &Graph) -> Vec<(u32, &str)> {
    graph.nodes().iter().map(|node| (node.id(), node.kind())).collect()
}

fn wires(graph: &Graph) -> Vec<Option<(u32, usize)>> {
    graph.nodes().iter().flat_map(|node| node.inputs().map(|input| node.source(input))).collect()
}

#[test]
fn phase_1_finds_the_values_of_noise_and_of_hard_edges_and_keeps_the_wires() {
    for name in ["marble", "checker"] {
        let (folder, truth) = target(name);
        folder.write("start.json", testing::scramble_values(&truth, &mut Rng::with_seed(1)).to_json());
        let (bred, psnr) = evolve(&folder, "--start start.json --phase 1 --evaluations 5000000");
        assert!(psnr > 45.0, "{psnr} dB on {name}");
        assert_eq!((kinds(&bred), wires(&bred)), (kinds(&truth), wires(&truth)));
    }
}

#[test]
fn phase_2_finds_the_wires_and_keeps_the_nodes() {
    let (folder, truth) = target("weave");
    folder.write("start.json", testing::scramble_wires(&truth, &mut Rng::with_seed(1)).to_json());
    let (bred, psnr) = evolve(&folder, "--start start.json --phase 2 --evaluations 3000000");
    assert!(psnr > 45.0, "{psnr} dB");
    assert_eq!(kinds(&bred), kinds(&truth));
}

#[test]
fn phase_2_mends_any_one_wrong_wire_of_a_large_graph() {
    let (folder, truth) = target("sunset");
    let readers =
        truth.nodes().iter().filter_map(|node| Some((node.id(), node.inputs().find(|it| node.source(it).is_some())?)));
    for (node, input) in readers.step_by(3) {
        let (mut start, split) =
            (truth.clone(), truth.nodes().iter().find(|it| it.kind() == "SplitVector").unwrap().id());
        if start.connect(split, "X", node, input).is_ok() {
            folder.write("start.json", start.to_json());
            let (_, psnr) = evolve(&folder, "--start start.json --phase 2 --evaluations 20000");
            assert!(psnr > 45.0, "{psnr} dB with node {node}'s {input} wrong");
        }
    }
}

#[test]
fn phase_3_gives_a_small_tidy_graph_and_its_front() {
    let (folder, _) = target("rings");
    let (bred, psnr) = evolve(&folder, "--evaluations 1500000 --front all --max-nodes 20");
    assert!(psnr > 45.0 && bred.nodes().len() < 10, "{psnr} dB with {bred:?}");
    assert_eq!(bred.upstream(bred.output().id()).len(), bred.nodes().len());
    assert!(bred.nodes().iter().any(|node| node.position()[0] < -500.0));
    assert!(!folder.text("bred.json").split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits.len() > 7));
    assert_eq!(folder.bytes(&format!("all/{}.json", bred.nodes().len())), folder.bytes("bred.json"));
    assert!(folder.picture("bred.front.png").width > 512);
}

#[test]
fn a_seed_and_evaluations_give_one_graph_on_any_number_of_threads() {
    let (folder, _) = target("sunset");
    let run = |seed: u32, threads: &str| {
        let line = format!("evolve --target target.png --out bred.pb --evaluations 60000 --seed {seed}");
        let said = folder.exits(0, folder.command(&line).env("RAYON_NUM_THREADS", threads)).stdout;
        let spent: u32 = said.split(' ').skip_while(|&word| word != "after").nth(1).unwrap().parse().unwrap();
        assert!((50_000..=60_000).contains(&spent), "{said}");
        folder.bytes("bred.pb")
    };
    assert!(run(1, "1") == run(1, "3") && run(1, "2") != run(2, "2"));
}

#[test]
fn the_gpu_scores_a_brood_as_the_cpu_does() {
    let judge = Judge::new(&opaque([128, 128], 0));
    let every = scumble_graph::testing::every_node().map(|(kind, ty)| scumble_graph::testing::showing(kind, ty));
    let graphs: Vec<_> = every.step_by(3).chain((0..20).map(|seed| judge.random_graph(seed))).collect();
    let graphs: Vec<_> = graphs.iter().collect();
    for ((cpu, gpu), graph) in
        judge.scorer(None)(&graphs).into_iter().zip(judge.scorer(Some(&GPU))(&graphs)).zip(graphs)
    {
        assert!((cpu / gpu - 1.0).abs() < 0.01, "{cpu} and {gpu} for {graph:?}");
    }
    let (folder, _) = target("rings");
    assert!(evolve(&folder, "--device gpu --goal 31 --evaluations 1500000").1 > 30.0);
}

#[test]
fn the_texture_loss_keeps_the_grain_that_the_pixel_loss_averages_away() {
    let (folder, mut rng) = (Folder::new(), Rng::with_seed(0));
    let rows: Vec<_> = (0..64 * 8).map(|_| rng.u8(60..200)).collect();
    let grain = Frame::from_fn(64, 64, |x, y| [rows[8 * y + x / 8], rows[8 * y + x / 8] / 2, 30, 255]);
    folder.save("target.png", &grain);
    let distance = |loss: &str| {
        evolve(&folder, &format!("--loss {loss} --evaluations 60000"));
        score::texture_distance(&folder.picture("bred.png"), &grain)
    };
    let (pixel, texture) = (distance("pixel"), distance("texture"));
    assert!(texture < 0.4 * pixel, "{texture} against {pixel}");
}

#[test]
fn alpha_is_matched_and_hidden_colour_is_not() {
    let (folder, mut rng) = (Folder::new(), Rng::with_seed(0));
    let is_inside = |x: usize, y: usize| (x as f32 - 40.0).hypot(y as f32 - 30.0) < 20.3;
    let sprite =
        Frame::from_fn(
            80,
            80,
            |x, y| if is_inside(x, y) { [200, 90, 20, 255] } else { [rng.u8(..), 0, rng.u8(..), 0] },
        );
    folder.save("target.png", &sprite);
    evolve(&folder, "--evaluations 600000");
    let bred = folder.picture("bred.png");
    assert!(score::alpha_psnr(&bred, &sprite) > 30.0);
    assert_eq!(bred.pixels.eight(30 * 80 + 40), [200, 90, 20, 255]);
}

#[test]
fn a_surface_has_its_albedo_matched_and_keeps_the_rest() {
    let folder = Folder::new();
    folder.save("target.png", &Frame::from_fn(1, 1, |_, _| [255, 51, 0, 255]));
    let mut start = Graph::new("paint", Purpose::Surface);
    start.set_value(0, "Albedo", &[0.5; 3]).and_then(|()| start.set_value(0, "Roughness", &[0.15])).unwrap();
    folder.write("start.json", start.to_json());
    let (bred, _) = evolve(&folder, "--start start.json --phase 1");
    let albedo = bred.output().value("Albedo").unwrap();
    assert!(albedo[0] >= 1.0 && albedo[1] == 0.2 && albedo[2] <= 0.0, "{albedo:?}");
    assert_eq!(bred.output().value("Roughness").unwrap(), [0.15]);
    assert_eq!(
        folder.picture("bred.front.png").pixels.eight(20 * folder.picture("bred.front.png").width + 300),
        [255, 51, 0, 255]
    );
}

#[test]
fn what_only_a_surfaces_other_inputs_read_is_left_alone() {
    let ((folder, _), start) = (target("marble"), Graph::load(format!("{ROOT}/data/graphs/brick.json")).unwrap());
    folder.write("start.json", start.to_json());
    let parts = |graph: &Graph| {
        let inputs = |id| graph.node(id).into_iter().flat_map(|node| node.inputs().map(move |name| (node, name)));
        let others = [11, 12, 13, 14].into_iter().flat_map(inputs).filter(|(_, name)| *name != "Albedo");
        others.map(|(node, name)| (node.source(name), node.value(name).map(<[f64]>::to_vec))).collect::<Vec<_>>()
    };
    for phase in 1..=3 {
        let (bred, _) = evolve(&folder, &format!("--start start.json --phase {phase} --evaluations 200000"));
        assert_eq!(parts(&bred), parts(&start), "phase {phase}");
        assert!(
            bred != start && bred.output().source("Albedo").is_none_or(|from| !bred.upstream(from.0).contains(&12))
        );
    }
}

#[test]
fn the_saved_graph_reaches_the_goal_and_the_front_starts_small() {
    let (folder, _) = target("sunset");
    for seed in 0..4 {
        let said = folder.run(&format!(
            "evolve --target target.png --out bred.json --goal 24 --evaluations 9000000 --seed {seed} --front all{seed}"
        ));
        assert!(said.stdout.split(' ').next().unwrap().parse::<f64>().unwrap() >= 24.0, "{}", said.stdout);
        assert!((1..8).any(|nodes| folder.path(&format!("all{seed}/{nodes}.json")).exists()));
    }
}

#[test]
fn an_earlier_front_is_kept_and_named() {
    let (folder, _) = target("sunset");
    let line = "evolve --target target.png --out bred.json --evaluations 5000 --front all";
    folder.run(line);
    assert!(!folder.run(line).stderr.contains("earlier"));
    folder.write("all/99.json", "{}");
    assert_says(&folder.run(line).stderr, &["earlier run", "99.json"]);
    assert_eq!(folder.text("all/99.json"), "{}");
}

#[test]
fn ctrl_c_saves_the_best_so_far() {
    let folder = Folder::new();
    folder.save("target.png", &opaque([64, 64], 0));
    let mut command = folder.command("evolve --target target.png --out bred.json --evaluations 2000000");
    let mut child = command.stderr(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert_says(&lines.next().unwrap(), &["dB with"]);
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_says(&lines.collect::<String>(), &["--start", "to go on"]);
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert!(Graph::load(folder.path("bred.json")).unwrap().nodes().len() > 1);
}

#[test]
fn what_cannot_be_evolved_is_named() {
    let folder = Folder::new();
    folder.save("target.png", &opaque([8, 8], 0));
    let mut textured = Graph::new("textured", Purpose::Unlit);
    textured.add("TextureSample", "a.png").and_then(|node| textured.connect(node, "", 0, "Color")).unwrap();
    folder.write("textured.json", textured.to_json());
    folder.write("screen.json", Graph::new("screen", Purpose::Screen).to_json());
    folder.write("all/1.json", Graph::new("small", Purpose::Unlit).to_json());
    folder.write("long.json", scumble_graph::testing::chain(251));
    for (options, words) in [
        ("--out a.json --start textured.json", ["textured.json", "TextureSample"]),
        ("--out a.json --start screen.json", ["screen.json", "UnlitOutput"]),
        ("--out a.json --start long.json", ["long.json", "250"]),
        ("--out a.png", ["a.png", ".json"]),
        ("--out a.json --loss texture", ["target.png", "8x8"]),
        ("--out screen.json --start screen.json", ["screen.json", "overwritten"]),
        ("--out a.json --start all/1.json --front all", ["1.json", "overwritten"]),
        ("--out target.png/a.json", ["target.png", "folder"]),
    ] {
        folder.fails(&format!("evolve --target target.png {options}"), &words);
    }
    assert_says(
        &folder.exits(2, &mut folder.command("evolve --target target.png --out a.json --phase 1")).stderr,
        &["--start"],
    );
    assert!(!folder.path("a.json").exists());
}
