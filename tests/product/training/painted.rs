//! Painted looks. VGG's weights are random here, so that nothing is downloaded; `tests/shared.rs` has the real ones.

use scumble_features::Weights;
use scumble_model::{Frame, Style, testing};

use crate::support::{Folder, assert_says, map, opaque};

const QUICK: &str = "--features vgg.safetensors --layers cell:8:1-2-1:blind1 --patch 32 --batch 2 --device cpu";

/// Slanting strokes of two blues.
fn painting([width, height]: [usize; 2]) -> Frame {
    Frame::from_fn(width, height, |x, y| if (x + y) / 3 % 2 == 0 { [20, 40, 150, 255] } else { [110, 150, 240, 255] })
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("vgg.safetensors", Weights::random(1).to_bytes());
    folder.save("painting.png", &painting([70, 50]));
    folder.save("red.png", &Frame::from_fn(48, 48, |_, _| [200, 70, 60, 255]));
    folder
}

/// What a look makes of flat red.
fn on_red(folder: &Folder, look: &str, flags: &str) -> Frame {
    folder.run(&format!("apply {look} red.png --path cpu --out result.png {flags}"));
    folder.picture("result.png")
}

/// The mean of red less blue, in 255ths.
fn warmth(frame: &Frame) -> f32 {
    let of_pixel = |index| 255.0 * (frame.pixels.unit(index)[0] - frame.pixels.unit(index)[2]);
    (0..frame.area()).map(of_pixel).sum::<f32>() / frame.area() as f32
}

#[test]
fn a_painting_gives_its_colours_and_marks_that_the_seed_moves() {
    let folder = folder();
    let output = folder.run(&format!("train --painting painting.png {QUICK} --steps 250"));
    assert_says(&output.stdout, &["paint loss", "looks/painting/effect.wgsl"]);
    let scores = Style::load(folder.path("looks/painting")).unwrap().notes.paint_scores.unwrap();
    assert!(scores.loss < scores.input_loss / 3.0 && scores.loss < 1.1 * scores.unquantised_loss, "{scores:?}");
    assert_says(&folder.text("looks/painting/report.html"), &["which was not trained on", "What it learned from"]);

    let result = on_red(&folder, "looks/painting", "");
    assert!(warmth(&result) < -60.0, "{}", warmth(&result));
    assert_eq!(on_red(&folder, "looks/painting", "--marks-seed 0"), result);
    let other = on_red(&folder, "looks/painting", "--marks-seed 7");
    assert!(testing::largest_difference(&other.pixels, &result.pixels) > 10.0);

    folder.run(&format!("train --painting painting.png {QUICK} --steps 250 --keep-colour 1 --mark-size 2 --out kept"));
    let kept = warmth(&on_red(&folder, "kept", ""));
    assert!(kept > 80.0, "{kept}");
}

#[test]
fn a_resumed_run_ends_as_it_did_and_must_have_the_same_pictures() {
    let folder = folder();
    for name in ["a", "b", "c"] {
        folder.save(&format!("scenes/{name}.png"), &opaque([60, 20], u64::from(name.as_bytes()[0])));
    }
    let train = "train --painting painting.png --out look --features vgg.safetensors";
    folder
        .run(&format!("train --painting painting.png --input scenes {QUICK} --steps 40 --mark-strength 2 --out look"));
    assert_says(&folder.text("look/report.html"), &["c, which was not trained on"]);
    let shader = folder.text("look/effect.wgsl");
    assert_says(&folder.run(&format!("{train} --input scenes --resume --device cpu")).stderr, &["resuming from step"]);
    assert_eq!(folder.text("look/effect.wgsl"), shader);
    folder.fails(&format!("{train} --resume"), &["same pictures"]);
    folder.fails(&format!("{train} --input scenes --resume --mark-size 2"), &["marks of size 1"]);
    folder.fails("train --input red.png --target red.png --out look --resume", &["--painting"]);
}

#[test]
fn a_pair_that_is_tiny_or_painted_only_in_part_is_learned() {
    let folder = folder();
    let before = opaque([150, 90], 1);
    let strokes = painting([150, 90]);
    let in_part = |x, y| if (40..90).contains(&x) && y < 45 { strokes.pixels.eight(y * 150 + x) } else { [0; 4] };
    folder.save("before.png", &before);
    folder.save("part.png", &Frame::from_fn(150, 90, in_part));
    folder.save("dot.png", &opaque([1, 1], 1));
    folder.save("blue.png", &map(&opaque([1, 1], 1), |_| [0, 0, 255, 255]));
    for pair in ["--input before.png --target part.png", "--input dot.png --target blue.png"] {
        let flags = QUICK.replace("--patch 32", "--patch 64");
        folder.run(&format!("train {pair} --loss paint --also red.png {flags} --steps 60 --out look"));
        let style = Style::load(folder.path("look")).unwrap();
        let scores = style.notes.paint_scores.as_ref().unwrap();
        assert!(scores.loss < scores.input_loss && !style.changes_alpha(), "{pair}: {scores:?}");
    }
}

#[test]
fn the_default_network_fits_the_budget() {
    let folder = folder();
    for (budget, least_weights) in [(4096, 400), (8192, 2000), (32_768, 10_000)] {
        let flags = "--features vgg.safetensors --patch 32 --batch 1 --steps 1 --device cpu --out look";
        folder.run(&format!("train --painting painting.png --budget {budget} {flags}"));
        let info = folder.json("info look");
        assert!(
            info["bytes"].as_u64().unwrap() <= budget && info["weights"].as_u64().unwrap() >= least_weights,
            "{info}"
        );
    }
}

#[test]
fn offline_the_error_says_how_to_give_the_features() {
    let folder = folder();
    let mut command = folder.command("train --painting painting.png --out look");
    command.env("HF_HUB_OFFLINE", "1").env("XDG_CACHE_HOME", folder.path("cache")).env("HOME", folder.path("home"));
    assert_says(&folder.exits(1, &mut command).stderr, &["timm/vgg16.tv_in1k", "--features FILE"]);
    assert!(!folder.path("look").exists());
}

#[test]
fn what_does_not_suit_a_painted_look_is_refused() {
    let folder = folder();
    folder.save("paintings/a.png", &painting([9, 9]));
    folder.write("look/report.html", "");
    let painting = "train --painting painting.png --out look";
    let pair = "train --input red.png --target red.png --out look";
    for (line, words) in [
        (format!("{painting} --features red.png"), "red.png"),
        (format!("{painting} --loss pixel"), "only for pairs"),
        (format!("{painting} --goal 30"), "goal in dB"),
        (format!("{painting} --mark-size 100"), "from 0.25 to 4"),
        (format!("{painting} --keep-colour 2"), "from 0 to 1"),
        (format!("{painting} --batch 33"), "from 1 to 32"),
        (format!("{painting} --batch 32 --patch 256"), "square of the patch"),
        (format!("{painting} --layers 4:position"), "screen position"),
        (format!("{painting} --features look/report.html"), "is an input"),
        (format!("{pair} --layers cell:4:1-1 --position"), "only for layers"),
        (format!("{painting} --budget 2000"), "minimum for a painted look"),
        (format!("{painting} --input nowhere"), "nowhere"),
        (format!("{pair} --mark-strength 2"), "only for the paint loss"),
        (format!("{pair} --loss paint --mark-size 2"), "only for a painting alone"),
        ("train --painting paintings --out look".into(), "one picture"),
    ] {
        folder.fails(&line, &[words]);
    }
}

#[test]
fn a_pixel_loss_that_cannot_fit_names_the_paint_loss() {
    let folder = Folder::new();
    let before = Frame::from_fn(200, 60, |x, y| [x as u8, 2 * y as u8, 128, 255]);
    let mut rng = fastrand::Rng::with_seed(1);
    let dabs = Vec::from_iter((0..2000).map(|_| rng.u8(..60)));
    let dabbed = Frame::from_fn(200, 60, |x, y| [x as u8, 2 * y as u8 + dabs[y / 3 * 67 + x / 3], 128, 255]);
    folder.save("before.png", &before);
    for (target, needs_paint) in [(dabbed, true), (crate::support::tint(&before), false)] {
        folder.save("after.png", &target);
        let output = folder
            .run("train --input before.png --target after.png --preset classic --steps 1000 --batch 2 --patch 24");
        assert_eq!(output.stderr.contains("add --loss paint"), needs_paint, "{}", output.stderr);
    }
}
