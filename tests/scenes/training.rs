//! From a scene to pairs, to a style, and back onto the scene.

use scumble_model::score;
use scumble_runtime::scene::{PairFolder, PairRenderer, Scene};

use crate::support::{Folder, GPU, assert_says};

const SCENE: &str = "version = 1
object = [
    { shape = 'plane', size = 100, material.colour = '#6a8f55' },
    { shape = 'box', position = [2, 0.5, 0], repeat = { count = 5, turn = 72 }, material.colour = '#c05030' },
    { shape = 'sphere', size = 1.6, position = [0, 0.8, 0], material.colour = '#3060c0' },
    { shape = 'cone', size = [1, 2, 1], position = [5, 1, 2], repeat = { count = 7, turn = 51 } },
]
";

#[test]
fn a_graphs_outline_and_fog_are_distilled_into_a_style() {
    let folder = Folder::new();
    folder.link("fog.json", "data/graphs/fog.json");
    folder.write("scene.toml", format!("{SCENE}camera = {{ position = [0, 3, 8], target = [0, 0.6, 0] }}"));
    let output = folder.run("pairs scene.toml --look fog.json --count 40 --size 192x128 --out pairs");
    assert_says(&output.stdout, &["32 train and 8 val"]);
    folder.run("train --input pairs/before/train --target pairs/after/train --steps 3000 --out look");
    assert!(!folder.path("look/draft.style.json").exists());

    let moved = format!("{SCENE}camera = {{ position = [-6.5, 2.2, -4], target = [0.5, 0.8, 0] }}\n");
    folder.write("moved.toml", &moved);
    folder.write("graph.toml", moved + "post = [{ graph = 'fog.json' }]");
    let render = |scene: &str| {
        folder.run(&format!("render {scene} --size 192x128 --out out.png"));
        folder.picture("out.png")
    };
    let with_graph = render("graph.toml");
    let before = score::psnr(&render("moved.toml"), &with_graph);
    let after = score::psnr(&render("moved.toml --style look"), &with_graph);
    println!("{after:.1} dB, from {before:.1}");
    assert!(before < 20.0 && after >= 30.0, "{after} dB, from {before}");
}

#[test]
fn without_a_look_only_the_befores_are_written_and_paintings_are_kept() {
    let folder = Folder::new();
    folder.link("fog.json", "data/graphs/fog.json");
    folder.write("scene.toml", SCENE);
    let pairs = "pairs scene.toml --count 3 --size 32x24 --out pairs";
    folder.run(pairs);
    let first = folder.picture("pairs/before/train/000.png");
    let second = folder.picture("pairs/before/val/001.png");
    let third = folder.picture("pairs/before/train/002.png");
    assert!(first != second && second != third);
    assert!(folder.path("pairs/before/val/001.depth.png").exists());
    assert!(!folder.path("pairs/after").exists());

    // Pictures that would come out the same are no obstacle.
    folder.run(pairs);

    let painting = first;
    folder.save("pairs/after/train/002.png", &painting);
    folder.fails(&format!("{pairs} --look fog.json"), &["002.png", "--force"]);
    assert!(folder.picture("pairs/after/train/002.png") == painting);
    assert!(!folder.path("pairs/after/train/000.png").exists());
    folder.run(&format!("{pairs} --look fog.json --force"));
    assert!(folder.picture("pairs/after/train/002.png") != painting);

    let fewer = folder.run("pairs scene.toml --count 2 --size 32x24 --out pairs");
    assert_says(&fewer.stderr, &["002.png", "earlier run"]);

    folder.write("scene.toml", format!("{SCENE}depth_scale = 5"));
    folder.fails(pairs, &["000.depth.png", "--force"]);
}

#[test]
fn the_library_draws_the_pairs_that_the_command_writes() {
    let folder = Folder::new();
    folder.link("fog.json", "data/graphs/fog.json");
    folder.write("scene.toml", SCENE);
    folder.run("pairs scene.toml --look fog.json --count 2 --size 32x24 --out pairs");

    let mut scene = Scene::load(folder.path("scene.toml")).unwrap();
    scene.push_graph(folder.path("fog.json")).unwrap();
    let pair = PairRenderer::new(&GPU, &scene).unwrap().draw([32, 24], 1).unwrap();
    assert_eq!(pair.before.pixels, folder.picture("pairs/before/val/001.png").pixels);
    assert_eq!(pair.after, Some(folder.picture("pairs/after/val/001.png")));

    let pair_folder = PairFolder::new(folder.path("pairs"));
    assert_eq!(pair_folder.conflict(1, &pair), None);
    assert_eq!(pair_folder.conflict(0, &pair), Some(folder.path("pairs/before/train/000.depth.png")));
}
