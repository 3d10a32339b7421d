//! Tests on the pictures in `../shared`, which are not part of the repository: `.ci/run` runs them.

mod support;

use std::{collections::BTreeSet, fs, sync::atomic::AtomicBool};

use scumble_features::{Vgg, Weights, Workspace};
use scumble_model::{Frame, Pixels, score};
use support::{Folder, assert_within};

fn folder() -> Folder {
    let folder = Folder::new();
    folder.link("shared", "../shared");
    folder
}

/// The flags for the `train` or `val` pairs of two folders in `shared/pairs`.
fn pair_flags(before: &str, after: &str, set: &str) -> String {
    format!("--input shared/pairs/{before}/{set} --target shared/pairs/{after}/{set}")
}

/// One figure of a style's evaluation on the `val` pairs.
fn evaluate(folder: &Folder, style: &str, before: &str, after: &str, figure: &str) -> f64 {
    let report = folder.json(&format!("eval {style} {}", pair_flags(before, after, "val")));
    report[figure].as_f64().unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn interlaced_pngs_of_every_type_match_their_plain_twins() {
    let folder = folder();
    folder.run("apply identity shared/images/pngsuite --out out");
    let entries = fs::read_dir(folder.path("out")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    // PngSuite's names begin with `basi` if interlaced, and `basn` if not.
    let interlaced: Vec<_> = names.filter(|name| name.starts_with("basi")).collect();
    assert!(!interlaced.is_empty());
    for name in interlaced {
        let result = folder.picture(&format!("out/{name}"));
        let twin = folder.picture(&format!("out/{}", name.replace("basi", "basn")));
        assert_within(0.0, &result.pixels, &twin.pixels, &name);
        assert_eq!(matches!(result.pixels, Pixels::Sixteen(_)), name.ends_with("16.png"), "{name}");
    }
    assert!(!folder.picture("out/tbrn2c08.png").is_opaque());
}

#[test]
#[ignore = "needs ../shared"]
fn jpegs_are_turned_upright() {
    let folder = folder();
    let upright = folder.picture("shared/images/exif/Portrait_1.jpg");
    for orientation in [5, 6] {
        let turned = folder.picture(&format!("shared/images/exif/Portrait_{orientation}.jpg"));
        assert_eq!(turned.size(), upright.size());
        assert!(score::psnr(&turned, &upright) > 20.0);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_built_in_styles_reach_their_scores() {
    let folder = folder();
    for (style, before, after, least) in [
        ("grade", "before", "grade", 50.0),
        ("sharpen", "before", "sharpen", 50.0),
        ("ink", "before", "ink", 50.0),
        ("pencil", "before", "pencil", 50.0),
        ("toon", "before", "toon", 35.0),
        ("depth", "depth/before", "depth/after", 42.0),
        ("paint", "before", "paint", 28.5),
    ] {
        let psnr = evaluate(&folder, style, before, after, "psnr");
        assert!(psnr >= least, "{style} scores {psnr} dB");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_texture_loss_halves_the_distance_to_paint() {
    let folder = folder();
    let distance_with = |loss: &str| {
        folder.run(&format!("train {} --steps 2000 --loss {loss} --out look", pair_flags("before", "paint", "train")));
        evaluate(&folder, "look", "before", "paint", "texture_distance")
    };
    let pixel = distance_with("pixel");
    let texture = distance_with("texture");
    assert!(texture < pixel / 2.0, "{texture} against {pixel}");
}

#[test]
#[ignore = "needs ../shared"]
fn looks_are_learned_from_photographs() {
    let folder = folder();
    for (before, after, least) in [("before", "ink", 40.0), ("depth/before", "depth/after", 28.0)] {
        let training = folder.run(&format!("train {} --steps 2000 --out look", pair_flags(before, after, "train")));
        assert!(!training.stderr.contains("warning"), "{}", training.stderr);
        let psnr = evaluate(&folder, "look", before, after, "psnr");
        assert!(psnr > least, "{after} scores {psnr} dB");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn exported_models_are_framed_and_textured() {
    const SIDE: usize = 128;
    let folder = folder();
    for name in ["chest", "knight", "table"] {
        let output = folder.run(&format!("render shared/models/{name}.glb --size {SIDE}x{SIDE} --out a.png"));
        assert_eq!(output.stderr, "");
        let colour = folder.picture("a.png");
        let depth = folder.picture("a.depth.png");

        let mut covered_columns = BTreeSet::new();
        let mut red_or_brown_pixels = 0;
        for index in (0..depth.area()).filter(|&index| depth.pixels.eight(index)[0] > 0) {
            let column = index % SIDE;
            let row = index / SIDE;
            let inside = 1..SIDE - 1;
            assert!(inside.contains(&column) && inside.contains(&row), "{name} is cut off");
            covered_columns.insert(column);
            let [red, _, blue, _] = colour.pixels.eight(index);
            if red / 2 > blue {
                red_or_brown_pixels += 1;
            }
        }
        assert!(covered_columns.len() > SIDE / 2, "{name} spans only {} columns", covered_columns.len());
        assert!(red_or_brown_pixels > 10, "{name} has lost its texture");
    }
}

/// The mean distance between two pictures' Gram matrices on VGG-16's four maps, each relative to the painting's.
fn distance_of_marks(vgg: &Vgg, result: &Frame, painting: &Frame) -> f32 {
    let grams = |frame: &Frame| {
        let rgb = Vec::from_iter((0..frame.area()).map(|index| std::array::from_fn(|c| frame.pixels.unit(index)[c])));
        let mut workspace = Workspace::default();
        vgg.forward(&mut workspace, &rgb, frame.size());
        [0, 1, 2, 3].map(|map| workspace.gram(map).to_vec())
    };
    let relative_gap = |(found, wanted): (Vec<f32>, Vec<f32>)| {
        let gap: f32 = found.iter().zip(&wanted).map(|(a, b)| (a - b) * (a - b)).sum();
        (gap / wanted.iter().map(|b| b * b).sum::<f32>()).sqrt()
    };
    grams(result).into_iter().zip(grams(painting)).map(relative_gap).sum::<f32>() / 4.0
}

#[test]
#[ignore = "needs ../shared, and downloads VGG-16"]
fn painted_looks_have_their_paintings_marks() {
    let folder = folder();
    let vgg = Vgg::new(&Weights::cached_or_downloaded(&mut |_, _| {}, &AtomicBool::new(false)).unwrap());
    let pair = "--input shared/painted/pencil/before.jpg --target shared/painted/pencil/after.jpg";
    folder.run(&format!("train {pair} --loss paint --steps 300 --batch 2 --patch 64 --device cpu --out look"));
    // Left as they are, these pictures are at 0.85, 0.88 and 1.35.
    for (style, painting, test, most) in [
        ("starry", "starry", "bridge.jpg", 0.29),
        ("wave", "wave", "bridge.jpg", 0.42),
        ("look", "pencil", "pencil/test.jpg", 0.5),
    ] {
        folder.run(&format!("apply {style} shared/painted/{test} --path cpu --out result.png"));
        let painting = folder.picture(&format!("shared/painted/{painting}/after.jpg"));
        let distance = distance_of_marks(&vgg, &folder.picture("result.png"), &painting);
        assert!(distance <= most, "{style} is at {distance}");
    }
}
