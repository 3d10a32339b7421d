//! `scumble train`, from what it learns to how it is stopped.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use scumble_model::{Frame, Style};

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

/// Starts a run, and waits for a line that says this.
fn start(folder: &Folder, line: &str, words: &str) -> Child {
    let mut child = folder.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(words)), "it never said '{words}'");
    child
}

#[test]
fn ctrl_c_saves_the_best_so_far_and_resume_goes_on_exactly() {
    let folder = folder();
    let line = format!("{TRAIN} --steps 6000 --device cpu");
    let earlier = folder.style("stopped", "4".parse().unwrap());
    let mut child = start(&folder, &format!("{line} --out stopped"), "step ");
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(1));
    let notes = Style::load(folder.path("stopped")).unwrap().notes;
    assert!((1..6000).contains(&notes.training.unwrap().steps));
    assert!(notes.scores.unwrap().psnr > 25.0);
    assert_eq!(Style::load(folder.path("stopped/previous.style.json")).unwrap(), earlier);

    let resumed = folder.run("train --input before --target after --device cpu --out stopped --resume");
    assert_says(&resumed.stderr, &["resuming"]);
    folder.run(&format!("{line} --out whole"));
    assert_eq!(folder.text("stopped/style.json"), folder.text("whole/style.json"));
}

#[test]
fn a_kill_or_a_full_disk_leaves_the_earlier_style() {
    let folder = folder();
    folder.run(&format!("{TRAIN} --steps 10 --device cpu --out look"));
    let files = || {
        ["style.json", "effect.wgsl", "report.html", "checkpoint.json"]
            .map(|name| folder.bytes(&format!("look/{name}")))
    };
    let earlier = files();

    let mut child = start(&folder, &format!("{TRAIN} --steps 9999999 --device cpu --out look"), "training");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(files() == earlier);

    // A limit on the size of files fails a write part of the way through, as a full disk does.
    let script = format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" {TRAIN} --steps 20 --device cpu --out look");
    let mut limited = Command::new("sh");
    limited.args(["-c", &script, env!("CARGO_BIN_EXE_scumble")]).current_dir(folder.path(""));
    assert_says(&folder.exits(1, &mut limited).stderr, &["cannot write", "free space"]);
    assert!(files() == earlier);
    assert_eq!(std::fs::read_dir(folder.path("look")).unwrap().count(), 5);
    let resumed = folder.run(&format!("{TRAIN} --steps 40 --device cpu --out look --resume"));
    assert_says(&resumed.stderr, &["resuming from step"]);
}
