//! Pairs that don't match, and pictures that training must not write over.

use std::{fs, os::unix::fs::symlink};

use scumble_model::{Frame, testing};

use crate::support::{Folder, assert_says, map, opaque, tint};

const TRAIN: &str = "train --steps 1 --batch 1 --layers 4 --device cpu --out look";
const NAMES: [&str; 3] = ["015.png", "040.png", "080.png"];

/// A folder with three of the example pairs, whose targets are pencil sketches.
fn sketches() -> Folder {
    let folder = Folder::new();
    folder.link("pairs", "data/pairs");
    for name in NAMES {
        folder.write(&format!("before/{name}"), folder.bytes(&format!("pairs/before/train/{name}")));
        folder.write(&format!("after/{name}"), folder.bytes(&format!("pairs/sketch/train/{name}")));
    }
    folder
}

fn warnings(folder: &Folder, input: &str, target: &str) -> Vec<String> {
    let stderr = folder.run(&format!("{TRAIN} --input {input} --target {target}")).stderr;
    stderr.lines().filter(|line| line.starts_with("warning")).map(String::from).collect()
}

#[test]
fn swapped_targets_are_named_with_their_partners() {
    let folder = sketches();
    folder.write("after/015.png", folder.bytes("pairs/sketch/train/080.png"));
    folder.write("after/080.png", folder.bytes("pairs/sketch/train/015.png"));
    let [first, second] = &warnings(&folder, "before", "after")[..] else { panic!("two targets are wrong") };
    assert_says(first, &["after/015.png seems made from before/080.png"]);
    assert_says(second, &["after/080.png seems made from before/015.png"]);
}

#[test]
fn a_flipped_or_foreign_target_is_named() {
    let folder = sketches();
    let right = folder.picture("after/040.png");
    let Frame { width, height, .. } = right;
    let flipped = |across: bool, down: bool| {
        Frame::from_fn(width, height, |x, y| {
            let x = if across { width - 1 - x } else { x };
            let y = if down { height - 1 - y } else { y };
            right.pixels.eight(y * width + x)
        })
    };
    let cases = [
        (flipped(false, true), "seems upside down"),
        (flipped(true, false), "seems mirrored"),
        (flipped(true, true), "seems turned by 180 degrees"),
        (opaque(right.size(), 0), "doesn't seem made from"),
        (map(&right, |_| [0, 0, 0, 255]), "doesn't seem made from"),
    ];
    for (target, words) in cases {
        folder.save("after/040.png", &target);
        for [input, target] in [["before", "after"], ["before/040.png", "after/040.png"]] {
            let [warning] = &warnings(&folder, input, target)[..] else { panic!("one target {words}") };
            assert_says(warning, &[&format!("after/040.png {words}")]);
        }
    }
}

#[test]
fn strong_looks_get_no_warning() {
    let folder = sketches();
    for name in NAMES {
        let before = folder.picture(&format!("before/{name}"));
        let green = |x: usize, y: usize| before.pixels.eight(y * before.width + x)[1];
        let edges = Frame::from_fn(before.width, before.height, |x, y| {
            let across = green(x.saturating_sub(1), y).abs_diff(green((x + 1).min(before.width - 1), y));
            let down = green(x, y.saturating_sub(1)).abs_diff(green(x, (y + 1).min(before.height - 1)));
            if across.max(down) > 24 { [0, 0, 0, 255] } else { [255; 4] }
        });
        folder.save(&format!("edges/{name}"), &edges);
        folder.save(&format!("inverted/{name}"), &map(&before, |[r, g, b, a]| [!r, !g, !b, a]));
        folder
            .save(&format!("solarised/{name}"), &map(&before, |[r, g, b, a]| [r.abs_diff(128), g.abs_diff(128), b, a]));
    }
    for target in ["edges", "inverted", "solarised"] {
        assert_eq!(warnings(&folder, "before", target), [""; 0]);
    }
    for [before, after] in [["before", "poster"], ["before", "sketch"], ["before-with-depth", "mist"]] {
        assert_eq!(warnings(&folder, &format!("pairs/{before}/train"), &format!("pairs/{after}/train")), [""; 0]);
    }
}

#[test]
fn no_file_of_a_look_replaces_a_picture() {
    let folder = Folder::new();
    for [before, after] in [["before", "after"], ["val-before", "val-after"]] {
        let frame = testing::frame(8, 8, 0);
        folder.save(&format!("{before}/0.png"), &frame);
        folder.save(&format!("{after}/0.png"), &tint(&frame));
    }
    let line = format!("{TRAIN} --input before --target after --val-input val-before --val-target val-after");
    let cases = [
        ("style.json", "before/0.png"),
        ("previous.style.json", "after/0.png"),
        ("draft.style.json", "before/0.depth.png"),
        ("checkpoint.json", "val-before/0.png"),
        ("report.html", "val-after/0.png"),
        ("effect.wgsl", "val-before/0.depth.png"),
        ("cnn_weights_generated.wgsl", "after/0.png"),
    ];
    for (output, picture) in cases {
        let original = folder.bytes(picture);
        fs::create_dir(folder.path("look")).unwrap();
        symlink(folder.path(picture), folder.path(&format!("look/{output}"))).unwrap();
        let stderr = folder.fails(&line, &[&format!("look/{output} is an input"), "--out"]);
        assert!(!stderr.contains("training"), "{stderr}");
        assert_eq!(folder.bytes(picture), original);
        assert_eq!(fs::read_dir(folder.path("look")).unwrap().count(), 1);
        fs::remove_dir_all(folder.path("look")).unwrap();
    }

    fs::create_dir_all(folder.path("look/report.html")).unwrap();
    assert!(!folder.fails(&line, &["cannot write look/report.html"]).contains("training"));
}
