//! `scumble train`, and what it learns.

mod align;
mod alpha;
mod choice;
mod guides;
mod limits;
mod motion;
mod painted;
mod pairs;
mod stops;
mod unseen;

use scumble_model::Frame;

use crate::support::{Folder, assert_says, map, opaque, tint};

const TRAIN: &str = "train --input before --target after --preset classic --batch 4 --patch 24";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.pairs(8, [48, 40], tint);
    folder
}

/// The report of `eval` on a picture that was not trained on.
fn unseen(folder: &Folder, style: &str, look: impl Fn(&Frame) -> Frame) -> serde_json::Value {
    folder.save("new.png", &opaque([50, 50], 99));
    folder.save("new-after.png", &look(&opaque([50, 50], 99)));
    folder.json(&format!("eval {style} --input new.png --target new-after.png"))
}

#[test]
fn a_look_is_learned_on_both_devices_and_every_file_is_written() {
    let folder = folder();
    for device in ["cpu", "gpu"] {
        let output = folder.run(&format!("{TRAIN} --steps 500 --device {device} --out {device}"));
        assert_says(&output.stdout, &["1 picture held back", &format!("{device}/effect.wgsl")]);
        let psnr = unseen(&folder, device, tint)["psnr"].as_f64().unwrap();
        assert!(psnr > 38.0, "{psnr} dB on the {device}");
        assert!(folder.bytes(&format!("{device}/effect.wgsl")).len() <= 4096);
        folder.run(&format!("bake {device} --out {device} --check"));
    }
    let report = folder.text("cpu/report.html");
    assert_eq!(report.matches("src=\"data:image/png").count(), 4);
    assert!(report.contains("<polyline") && !report.contains("http"));
}

#[test]
fn a_look_that_changes_alpha_is_learned() {
    let folder = Folder::new();
    let key = |frame: &Frame| map(frame, |[r, g, b, _]| [r, g, b, g.saturating_sub(r / 2).saturating_mul(2)]);
    folder.pairs(8, [48, 40], key);
    folder.run(&format!("{TRAIN} --steps 4000 --device cpu --out look"));
    let psnr = unseen(&folder, "look", key)["alpha_psnr"].as_f64().unwrap();
    assert!(psnr > 35.0, "{psnr} dB in alpha");
}

#[test]
fn a_look_with_a_direction_is_not_mirrored_away() {
    let folder = Folder::new();
    let emboss = |frame: &Frame| {
        let at = |x: usize, y: usize| frame.pixels.eight(y * frame.width + x)[1];
        Frame::from_fn(frame.width, frame.height, |x, y| {
            let grey = 128 + at(x, y) / 2 - at(x.saturating_sub(1), y) / 2;
            [grey, grey, grey, 255]
        })
    };
    folder.pairs(8, [48, 40], emboss);
    folder.run(&format!("{TRAIN} --steps 1500 --device cpu --out look"));
    let psnr = unseen(&folder, "look", emboss)["psnr"].as_f64().unwrap();
    assert!(psnr > 40.0, "{psnr} dB");
}

#[test]
fn the_same_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let folder = folder();
    for (out, threads, seed) in [("a", "1", 5), ("b", "3", 5), ("c", "3", 6)] {
        let mut command = folder.command(&format!("{TRAIN} --steps 60 --device cpu --seed {seed} --out {out}"));
        folder.exits(0, command.env("RAYON_NUM_THREADS", threads));
    }
    assert_eq!(folder.text("a/style.json"), folder.text("b/style.json"));
    assert_ne!(folder.text("a/effect.wgsl"), folder.text("c/effect.wgsl"));
}

#[test]
fn the_score_says_what_it_was_measured_on() {
    let folder = folder();
    let cases = [([1, 1], "training score"), ([5, 3], "training score"), ([100, 9], "held-back region")];
    for (size, words) in cases {
        folder.save("a.png", &opaque(size, 0));
        folder.save("b.png", &tint(&opaque(size, 0)));
        let output = folder.run("train --input a.png --target b.png --steps 20 --device cpu");
        assert_says(&output.stdout, &[words, "looks/b"]);
    }
    let given = folder.run(&format!("{TRAIN} --steps 20 --device cpu --val-input a.png --val-target b.png"));
    assert_says(&given.stdout, &["given for validation"]);
    assert_says(&given.stderr, &["8 pairs"]);
}

#[test]
fn names_stay_text_in_the_report() {
    let folder = Folder::new();
    folder.save("<b>{curve}.png", &opaque([8, 8], 0));
    folder.run("train --input <b>{curve}.png --target <b>{curve}.png --steps 1 --device cpu --out <script>");
    let report = folder.text("<script>/report.html");
    assert!(!report.contains("<script") && !report.contains("<b>") && report.contains("&lt;b&gt;{curve}"));
}

#[test]
fn divergence_is_recovered_from() {
    let folder = folder();
    assert_says(&folder.run(&format!("{TRAIN} --steps 300 --rate 1e6 --device cpu --out look")).stderr, &["diverged"]);
    let psnr = unseen(&folder, "look", tint)["psnr"].as_f64().unwrap();
    assert!(psnr > 25.0, "{psnr} dB");
}
