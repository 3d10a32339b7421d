//! `scumble evolve`. Runs are limited by evaluations, so they are the same on a slow machine.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    sync::atomic::AtomicBool,
};

use fastrand::Rng;
use scumble_evolve::{Destination, EvolveError, Loss, Phase, SaveError, Settings, testing};
use scumble_graph::{Graph, NodeId, Purpose};
use scumble_model::{Frame, score};

use crate::support::{Folder, ROOT, assert_says, opaque};

fn benchmark_graph(name: &str) -> Graph {
    Graph::load(format!("{ROOT}/benchmarks/targets/{name}.json")).unwrap()
}

/// A folder whose `target.png` is a drawing of a graph.
fn folder_with_target(truth: &Graph) -> Folder {
    let folder = Folder::new();
    folder.write("truth.json", truth.to_json());
    folder.run("graph preview truth.json --size 128x128 --out target.png");
    folder
}

/// Draws `NAME.json` to `NAME.png`, and scores that against the target.
fn preview_psnr(folder: &Folder, name: &str) -> f64 {
    let target = folder.picture("target.png");
    let [width, height] = target.size();
    folder.run(&format!("graph preview {name}.json --shape quad --size {width}x{height} --out {name}.png"));
    score::psnr(&folder.picture(&format!("{name}.png")), &target)
}

/// Evolves to `bred.json`, and gives the graph with the score of its preview, `bred.png`.
fn evolve(folder: &Folder, options: &str) -> (Graph, f64) {
    folder.run(&format!("evolve --target target.png --out bred.json {options}"));
    (Graph::load(folder.path("bred.json")).unwrap(), preview_psnr(folder, "bred"))
}

fn kinds(graph: &Graph) -> Vec<(NodeId, &str)> {
    graph.nodes().iter().map(|node| (node.id(), node.kind())).collect()
}

/// What is wired to each input of each node.
fn wires(graph: &Graph) -> Vec<Option<(NodeId, usize)>> {
    graph.nodes().iter().flat_map(|node| node.inputs().map(|input| node.source(input))).collect()
}

#[test]
fn phase_1_finds_the_values_of_noise_and_of_hard_edges_and_keeps_the_wires() {
    for name in ["marble", "checker"] {
        let truth = benchmark_graph(name);
        let folder = folder_with_target(&truth);
        folder.write("start.json", testing::scramble_values(&truth, &mut Rng::with_seed(1)).to_json());
        let (bred, psnr) = evolve(&folder, "--start start.json --phase 1 --evaluations 5000000");
        assert!(psnr > 45.0, "{psnr} dB on {name}");
        assert_eq!(kinds(&bred), kinds(&truth));
        assert_eq!(wires(&bred), wires(&truth));
    }
}

#[test]
fn phase_2_finds_the_wires_and_keeps_the_nodes() {
    let truth = benchmark_graph("weave");
    let folder = folder_with_target(&truth);
    folder.write("start.json", testing::scramble_wires(&truth, &mut Rng::with_seed(1)).to_json());
    let (bred, psnr) = evolve(&folder, "--start start.json --phase 2 --evaluations 3000000");
    assert!(psnr > 45.0, "{psnr} dB");
    assert_eq!(kinds(&bred), kinds(&truth));
}

#[test]
fn phase_2_repairs_a_wrong_wire_into_any_node_of_a_large_graph() {
    // In `sunset.json`. The distance reads only the UV, so it can be wired to the split without a cycle.
    const SPLIT: NodeId = 2;
    const DISTANCE: NodeId = 5;
    let truth = benchmark_graph("sunset");
    let folder = folder_with_target(&truth);
    for node in truth.nodes().iter().filter(|node| node.kind() != "UVCoords") {
        let id = node.id();
        let input = node.inputs().find(|input| node.source(input).is_some()).expect("it reads another node");
        let mut start = truth.clone();
        if id == SPLIT {
            start.connect(DISTANCE, "", id, input).unwrap();
        } else if node.source(input) == Some((SPLIT, 0)) {
            start.connect(SPLIT, "Y", id, input).unwrap();
        } else {
            start.connect(SPLIT, "X", id, input).unwrap();
        }
        folder.write("start.json", start.to_json());

        let before = preview_psnr(&folder, "start");
        assert!(before < 35.0, "node {id}'s {input} is hardly wrong, at {before} dB");
        let (_, after) = evolve(&folder, "--start start.json --phase 2 --evaluations 20000");
        assert!(after > 45.0, "{after} dB with node {id}'s {input} wrong");
    }
}

/// Each value of three numbers, as a colour of eight bits, with the input that holds it.
fn swatches(graph: &Graph) -> Vec<(NodeId, String, [i32; 3])> {
    let mut swatches = Vec::new();
    for node in graph.nodes() {
        for input in node.inputs().filter(|input| node.source(input).is_none()) {
            if let Some(&[r, g, b]) = node.value(input).filter(|_| input != "Offset") {
                swatches.push((node.id(), input.into(), [r, g, b].map(|channel| (255.0 * channel).round() as i32)));
            }
        }
    }
    swatches
}

#[test]
fn a_flags_three_colours_are_three_swatches_and_each_recolours_its_own_stripe() {
    let flags = [[[0, 85, 164], [250, 250, 250], [239, 65, 53]], [[20, 10, 10], [221, 0, 0], [255, 206, 0]]];
    for (colours, seed) in flags.into_iter().flat_map(|colours| [(colours, 0), (colours, 1)]) {
        let folder = Folder::new();
        let stripes = |x: usize, _| colours[x / 30].map(|channel: i32| channel as u8);
        let with_alpha = |[r, g, b]: [u8; 3]| [r, g, b, 255];
        folder.save("target.png", &Frame::from_fn(90, 60, |x, y| with_alpha(stripes(x, y))));
        let (bred, psnr) = evolve(&folder, &format!("--evaluations 1000000 --seed {seed}"));
        let swatches = swatches(&bred);
        assert!(psnr > 50.0 && swatches.len() == 3, "{psnr} dB with {bred:?}");

        for (stripe, colour) in colours.iter().enumerate() {
            let is_near = |found: &[i32; 3]| found.iter().zip(colour).all(|(a, b)| (a - b).abs() <= 1);
            let (node, input, _) = swatches.iter().find(|(.., found)| is_near(found)).expect("each has a swatch");
            let mut edited = bred.clone();
            edited.set_value(*node, input, &[0.0, 1.0, 0.0]).unwrap();
            folder.write("edited.json", edited.to_json());
            preview_psnr(&folder, "edited");
            let drawn = folder.picture("edited.png");
            let is_green = [15, 45, 75].map(|x| drawn.pixels.eight(x) == [0, 255, 0, 255]);
            assert_eq!(is_green, [0, 1, 2].map(|it| it == stripe), "{bred:?}");
        }
    }
}

#[test]
fn phase_3_gives_a_small_tidy_graph_and_its_front() {
    let folder = folder_with_target(&benchmark_graph("rings"));
    let (bred, psnr) = evolve(&folder, "--evaluations 1500000 --front all --max-nodes 20");
    let size = bred.nodes().len();
    assert!(psnr > 45.0 && size < 10, "{psnr} dB with {bred:?}");
    assert_eq!(bred.upstream(bred.output().id()).len(), size, "every node is used");
    assert!(bred.nodes().iter().any(|node| node.position()[0] < -500.0), "it is laid out");

    let text = folder.text("bred.json");
    let mut runs_of_digits = text.split(|letter: char| !letter.is_ascii_digit());
    assert!(runs_of_digits.all(|digits| digits.len() <= 7), "a number is long in {text}");
    assert_eq!(folder.bytes(&format!("all/{size}.json")), folder.bytes("bred.json"));
    assert!(folder.picture("bred.front.png").width > 512);
}

#[test]
fn a_seed_and_evaluations_give_one_graph_on_any_number_of_threads() {
    let folder = folder_with_target(&benchmark_graph("sunset"));
    let run = |seed: u32, threads: &str| {
        let line = format!("evolve --target target.png --out bred.pb --evaluations 60000 --seed {seed}");
        let said = folder.exits(0, folder.command(&line).env("RAYON_NUM_THREADS", threads)).stdout;
        let spent: u32 = said.split(' ').skip_while(|&word| word != "after").nth(1).unwrap().parse().unwrap();
        assert!((50_000..=60_000).contains(&spent), "{said}");
        folder.bytes("bred.pb")
    };
    assert_eq!(run(1, "1"), run(1, "3"));
    assert_ne!(run(1, "2"), run(2, "2"));
}

#[test]
fn asking_for_the_gpu_is_accepted() {
    let folder = folder_with_target(&benchmark_graph("rings"));
    let (_, psnr) = evolve(&folder, "--device gpu --goal 31 --evaluations 1500000");
    assert!(psnr > 30.0, "{psnr} dB");
}

#[test]
fn the_texture_loss_keeps_the_grain_that_the_pixel_loss_averages_away() {
    let mut rng = Rng::with_seed(0);
    let streaks: Vec<_> = (0..64 * 8).map(|_| rng.u8(60..200)).collect();
    let grain = Frame::from_fn(64, 64, |x, y| {
        let shade = streaks[8 * y + x / 8];
        [shade, shade / 2, 30, 255]
    });
    let folder = Folder::new();
    folder.save("target.png", &grain);
    let distance = |loss: &str| {
        evolve(&folder, &format!("--loss {loss} --evaluations 60000"));
        score::texture_distance(&folder.picture("bred.png"), &grain)
    };
    let pixel = distance("pixel");
    let texture = distance("texture");
    assert!(texture < 0.4 * pixel, "{texture} against {pixel}");
}

#[test]
fn alpha_is_matched_and_hidden_colour_is_not() {
    let mut rng = Rng::with_seed(0);
    let sprite = Frame::from_fn(80, 80, |x, y| {
        let is_inside = (x as f32 - 40.0).hypot(y as f32 - 30.0) < 20.3;
        if is_inside { [200, 90, 20, 255] } else { [rng.u8(..), 0, rng.u8(..), 0] }
    });
    let folder = Folder::new();
    folder.save("target.png", &sprite);
    evolve(&folder, "--evaluations 600000");
    let bred = folder.picture("bred.png");
    assert!(score::alpha_psnr(&bred, &sprite) > 30.0);
    assert_eq!(bred.pixels.eight(30 * 80 + 40), [200, 90, 20, 255]);
}

/// A sawtooth that is visible only in a disc.
fn disc(hidden: [u8; 3]) -> Frame {
    let [r, g, b] = hidden;
    Frame::from_fn(32, 32, |x, y| {
        let is_inside = (x as f32 - 12.0).hypot(y as f32 - 12.0) < 9.0;
        if is_inside { [(37 * x + 91 * y) as u8, 90, 20, 255] } else { [r, g, b, 0] }
    })
}

#[test]
fn hidden_colour_changes_nothing_that_is_bred() {
    for (loss, purpose) in [(Loss::Pixel, None), (Loss::Pixel, Some(Purpose::Surface)), (Loss::Texture, None)] {
        let mut settings = Settings::default();
        settings.loss = loss;
        settings.start = purpose.map(|purpose| Graph::new("", purpose));
        settings.seconds = None;
        settings.evaluations = Some(1000);
        let [over_black, over_green] = [[0; 3], [0, 255, 0]].map(|hidden| {
            scumble_evolve::evolve(&disc(hidden), &settings, &AtomicBool::new(false), &mut |_| {}).unwrap()
        });
        assert_eq!(over_black.best().graph, over_green.best().graph);
        assert_eq!(over_black.best().score, over_green.best().score);
    }
}

#[test]
fn hidden_pixels_do_not_raise_the_score() {
    let mut settings = Settings::default();
    settings.start = Some(Graph::new("", Purpose::Surface));
    settings.phase = Phase::Values;
    settings.evaluations = Some(1000);
    let evolve = |picture: &Frame| scumble_evolve::evolve(picture, &settings, &AtomicBool::new(false), &mut |_| {});
    let stripes = |visible_rows: usize| {
        Frame::from_fn(32, 32, |x, y| {
            let grey = if x % 2 == 0 { 102 } else { 153 };
            [grey, grey, grey, if y < visible_rows { 255 } else { 0 }]
        })
    };
    // One colour misses each stripe by a tenth.
    for visible_rows in [32, 2] {
        let score = evolve(&stripes(visible_rows)).unwrap().best().score;
        assert!((score - 20.0).abs() < 0.1, "{score} dB with {visible_rows} rows");
    }
    assert!(matches!(evolve(&stripes(0)), Err(EvolveError::Invisible)));
}

#[test]
fn a_surface_has_its_albedo_matched_and_keeps_the_rest() {
    let folder = Folder::new();
    folder.save("target.png", &Frame::from_fn(1, 1, |_, _| [255, 51, 0, 255]));
    let mut start = Graph::new("paint", Purpose::Surface);
    let output = start.output().id();
    start.set_value(output, "Albedo", &[0.5; 3]).unwrap();
    start.set_value(output, "Roughness", &[0.15]).unwrap();
    folder.write("start.json", start.to_json());

    let (bred, _) = evolve(&folder, "--start start.json --phase 1");
    let albedo = bred.output().value("Albedo").unwrap();
    assert!(albedo[0] >= 1.0 && albedo[1] == 0.2 && albedo[2] <= 0.0, "{albedo:?}");
    assert_eq!(bred.output().value("Roughness").unwrap(), [0.15]);
    let sheet = folder.picture("bred.front.png");
    let in_second_thumbnail = 20 * sheet.width + 300;
    assert_eq!(sheet.pixels.eight(in_second_thumbnail), [255, 51, 0, 255]);
}

#[test]
fn what_only_a_surfaces_other_inputs_read_is_left_alone() {
    // In `brick.json`: the output node, and the nodes that its albedo doesn't read.
    const UNSCORED: [NodeId; 4] = [11, 12, 13, 14];
    const BUMP: NodeId = 12;
    let start = Graph::load(format!("{ROOT}/data/graphs/brick.json")).unwrap();
    let folder = folder_with_target(&benchmark_graph("marble"));
    folder.write("start.json", start.to_json());
    for phase in 1..=3 {
        let (bred, _) = evolve(&folder, &format!("--start start.json --phase {phase} --evaluations 200000"));
        assert_ne!(bred, start, "phase {phase}");
        for id in UNSCORED {
            let before = start.node(id).unwrap();
            let after = bred.node(id).unwrap();
            assert_eq!(after.kind(), before.kind(), "phase {phase}, node {id}");
            for input in before.inputs().filter(|&input| input != "Albedo") {
                assert_eq!(after.source(input), before.source(input), "phase {phase}, node {id}'s {input}");
                assert_eq!(after.value(input), before.value(input), "phase {phase}, node {id}'s {input}");
            }
        }
        let (albedo, _) = bred.output().source("Albedo").expect("marble is no flat colour");
        assert!(!bred.upstream(albedo).contains(&BUMP), "phase {phase}");
    }
}

#[test]
fn the_saved_graph_reaches_the_goal_and_the_front_starts_small() {
    let folder = folder_with_target(&benchmark_graph("sunset"));
    for seed in 0..4 {
        let options = format!("--goal 24 --evaluations 9000000 --seed {seed} --front all{seed}");
        let said = folder.run(&format!("evolve --target target.png --out bred.json {options}")).stdout;
        let score: f64 = said.split(' ').next().unwrap().parse().unwrap();
        assert!(score >= 24.0, "{said}");
        assert!((1..8).any(|nodes| folder.path(&format!("all{seed}/{nodes}.json")).exists()));
    }
}

#[test]
fn an_earlier_front_is_kept_and_named() {
    let folder = folder_with_target(&benchmark_graph("sunset"));
    let line = "evolve --target target.png --out bred.json --evaluations 5000 --front all";
    folder.run(line);
    assert!(!folder.run(line).stderr.contains("earlier"));
    folder.write("all/99.json", "{}");
    assert_says(&folder.run(line).stderr, &["earlier run", "99.json"]);
    assert_eq!(folder.text("all/99.json"), "{}");
}

#[test]
fn the_library_saves_the_files_that_the_command_does() {
    let folder = folder_with_target(&benchmark_graph("sunset"));
    folder.run("evolve --target target.png --out command/bred.json --evaluations 5000 --front command");

    let mut destination = Destination::new(folder.path("library/bred.json"));
    destination.front_folder = Some(folder.path("library"));
    destination.check().unwrap();
    assert_eq!(folder.path("library").read_dir().unwrap().count(), 0, "checking leaves no file");
    let target = folder.picture("target.png");
    let mut settings = Settings::default();
    settings.seconds = None;
    settings.evaluations = Some(5000);
    let outcome = scumble_evolve::evolve(&target, &settings, &AtomicBool::new(false), &mut |_| {}).unwrap();
    destination.save(&outcome, &target).unwrap();

    let mut names = vec!["bred.json".to_owned(), "bred.front.png".to_owned()];
    names.extend(outcome.front.iter().map(|bred| format!("{}.json", bred.graph.nodes().len())));
    for name in names {
        assert!(folder.bytes(&format!("library/{name}")) == folder.bytes(&format!("command/{name}")), "{name}");
    }
    assert!(matches!(Destination::new(folder.path("a.png")).check(), Err(SaveError::GraphName(_))));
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
    let sample = textured.add("TextureSample", "a.png").unwrap();
    textured.connect(sample, "", textured.output().id(), "Color").unwrap();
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
    let mut without_start = folder.command("evolve --target target.png --out a.json --phase 1");
    assert_says(&folder.exits(2, &mut without_start).stderr, &["--start"]);
    assert!(!folder.path("a.json").exists());
}
