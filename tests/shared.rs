//! Tests on the pictures in `../shared`, which are not part of the repository: `.ci/run` runs them.

mod support;

use std::collections::BTreeSet;

use scumble_model::score;
use support::{Folder, assert_within};

fn folder() -> Folder {
    let folder = Folder::new();
    folder.link("shared", "../shared");
    folder
}

#[test]
#[ignore = "needs ../shared"]
fn interlaced_pngs_of_every_type_match_their_plain_twins() {
    let folder = folder();
    folder.run("apply identity shared/images/pngsuite --out out");
    let names =
        std::fs::read_dir(folder.path("out")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let interlaced: Vec<_> = names.filter(|name| name.starts_with("basi")).collect();
    assert!(!interlaced.is_empty());
    for name in interlaced {
        let [result, twin] = [&name, &name.replace("basi", "basn")].map(|name| folder.picture(&format!("out/{name}")));
        assert_within(0.0, &result.pixels, &twin.pixels, &name);
        assert_eq!(matches!(result.pixels, scumble_model::Pixels::Sixteen(_)), name.ends_with("16.png"), "{name}");
    }
    assert!(!folder.picture("out/tbrn2c08.png").is_opaque());
}

#[test]
#[ignore = "needs ../shared"]
fn jpegs_are_turned_upright() {
    let folder = folder();
    let [upright, others @ ..] =
        [1, 5, 6].map(|turn| folder.picture(&format!("shared/images/exif/Portrait_{turn}.jpg")));
    for other in others {
        assert!(other.size() == upright.size() && score::psnr(&other, &upright) > 20.0);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_built_in_styles_reach_their_scores() {
    let folder = folder();
    let least = [50.0, 50.0, 50.0, 50.0, 35.0, 42.0, 28.5];
    for (look, least) in ["grade", "sharpen", "ink", "pencil", "toon", "depth", "paint"].into_iter().zip(least) {
        let (before, after) = if look == "depth" { ("depth/before", "depth/after") } else { ("before", look) };
        let report =
            folder.json(&format!("eval {look} --input shared/pairs/{before}/val --target shared/pairs/{after}/val"));
        assert!(report["psnr"].as_f64().unwrap() >= least, "{look} scores {} dB", report["psnr"]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_texture_loss_halves_the_distance_to_paint() {
    let folder = folder();
    let pairs = |set| format!("--input shared/pairs/before/{set} --target shared/pairs/paint/{set}");
    let [pixel, texture] = ["pixel", "texture"].map(|loss| {
        folder.run(&format!("train {} --steps 2000 --loss {loss} --out look", pairs("train")));
        folder.json(&format!("eval look {}", pairs("val")))["texture_distance"].as_f64().unwrap()
    });
    assert!(texture < pixel / 2.0, "{texture} against {pixel}");
}

#[test]
#[ignore = "needs ../shared"]
fn looks_are_learned_from_photographs() {
    let folder = folder();
    for (before, after, least) in [("before", "ink", 40.0), ("depth/before", "depth/after", 28.0)] {
        let pairs = |set| format!("--input shared/pairs/{before}/{set} --target shared/pairs/{after}/{set}");
        let stderr = folder.run(&format!("train {} --steps 2000 --out look", pairs("train"))).stderr;
        assert!(!stderr.contains("warning"), "{stderr}");
        let psnr = folder.json(&format!("eval look {}", pairs("val")))["psnr"].as_f64().unwrap();
        assert!(psnr > least, "{after} scores {psnr} dB");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn exported_models_are_framed_and_textured() {
    let folder = folder();
    for name in ["chest", "knight", "table"] {
        assert_eq!(folder.run(&format!("render shared/models/{name}.glb --size 128x128 --out a.png")).stderr, "");
        let (colour, depth) = (folder.picture("a.png"), folder.picture("a.depth.png"));
        let covered: Vec<_> = (0..depth.area()).filter(|&index| depth.pixels.eight(index)[0] > 0).collect();
        let is_inside = |index: &usize| [index % 128, index / 128].iter().all(|place| (1..127).contains(place));
        assert!(covered.iter().all(is_inside), "{name} is cut off");
        let columns: BTreeSet<_> = covered.iter().map(|index| index % 128).collect();
        assert!(columns.len() > 64, "{name} spans only {} columns", columns.len());
        let is_red_or_brown = |&&index: &&usize| matches!(colour.pixels.eight(index), [r, _, b, _] if r / 2 > b);
        assert!(covered.iter().filter(is_red_or_brown).count() > 10, "{name} has lost its texture");
    }
}
