//! Training that is stopped or killed, and resumed.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use scumble_model::Style;

use crate::support::{Folder, assert_says, map, opaque, tint};

const TRAIN: &str = "train --input before --target after --preset classic --batch 4 --patch 24";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.pairs(8, [48, 40], tint);
    folder
}

fn press_ctrl_c(mut child: Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(1));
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
    press_ctrl_c(start(&folder, &format!("{line} --out stopped"), "step "));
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
    assert_eq!(fs::read_dir(folder.path("look")).unwrap().count(), 5);
    let resumed = folder.run(&format!("{TRAIN} --steps 40 --device cpu --out look --resume"));
    assert_says(&resumed.stderr, &["resuming from step"]);
}

#[test]
fn the_last_finished_style_outlasts_any_number_of_stops() {
    let folder = folder();
    let endless = format!("{TRAIN} --steps 1000000000 --device cpu --out look");
    for (seed, stops) in [(0, ["", "--seed 9", "--resume"]), (1, ["--resume", "--resume", ""])] {
        folder.run(&format!("{TRAIN} --steps 20 --seed {seed} --device cpu --out look"));
        let finished = folder.text("look/style.json");
        for flags in stops {
            press_ctrl_c(start(&folder, &format!("{endless} {flags}"), "training "));
            assert!(folder.text("look/previous.style.json") == finished, "after '{flags}' in {stops:?}");
            assert!(Style::load(folder.path("look")).unwrap().notes.training.unwrap().was_stopped);
        }
    }
}

/// The first run would try starts for hours, and a round of the second would take minutes.
#[test]
fn a_killed_run_has_saved_a_checkpoint_however_slow_its_steps() {
    let folder = folder();
    let slow = "train --input before --target after --preset wide --batch 1024 --device cpu";
    let runs = [("trying", 1_000_000), ("training", 29_000)].map(|(out, steps)| {
        folder.run(&format!("{TRAIN} --steps 10 --device cpu --out {out}"));
        let earlier = ["style.json", "checkpoint.json"].map(|name| folder.text(&format!("{out}/{name}")));
        (out, earlier, start(&folder, &format!("{slow} --steps {steps} --out {out}"), "training "))
    });
    let runs = runs.map(|(out, [style, checkpoint], mut child)| {
        while folder.text(&format!("{out}/checkpoint.json")) == checkpoint && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(50));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        (out, style)
    });
    for (out, style) in runs {
        assert!(folder.text(&format!("{out}/style.json")) == style);
        let saved: serde_json::Value = serde_json::from_str(&folder.text(&format!("{out}/checkpoint.json"))).unwrap();
        let step = saved["step"].as_u64().unwrap();
        assert!(step > 0 && saved["history"] == serde_json::json!([]), "{out} saved at step {step}");
        press_ctrl_c(start(&folder, &format!("{slow} --out {out} --resume"), &format!("resuming from step {step}")));
    }
}

#[test]
fn resuming_needs_the_same_pixels_under_any_names() {
    let folder = folder();
    folder.run(&format!("{TRAIN} --steps 10 --device cpu --out look"));
    let files = || ["style.json", "checkpoint.json"].map(|name| folder.bytes(&format!("look/{name}")));
    let earlier = files();
    let resume = |pairs: &str| format!("train {pairs} --device cpu --out look --resume --steps 20");

    folder.fails(&resume("--input after --target before"), &["checkpoint.json", "other pairs", "leave out --resume"]);
    folder.fails(&resume("--input before/0.png --target after/0.png"), &["other pairs (8 then, 1 now)"]);
    let original = folder.picture("after/7.png");
    folder.save("after/7.png", &map(&original, |[r, g, b, a]| [r, g, b ^ 1, a]));
    folder.fails(&resume("--input before --target after"), &["other pairs"]);
    assert!(files() == earlier);

    for index in 0..8 {
        let before = opaque([48, 40], index);
        folder.save(&format!("moved/{}.tga", 9 - index), &before);
        folder.save(&format!("renamed/{}.png", 9 - index), &tint(&before));
    }
    let stderr = folder.run(&resume("--input moved --target renamed")).stderr;
    assert!(stderr.contains("resuming from step 8") && !stderr.contains("warning"), "{stderr}");
}
