//! What the trainer finds out from the pairs, and the networks that it chooses.

use std::f64::consts::TAU;

use scumble_model::Frame;
use serde_json::Value;

use crate::support::{Folder, assert_says, map};

const TRAIN: &str = "train --input before --target after --device cpu --out look";
const SIZE: [usize; 2] = [128, 96];

/// Rectangles of a few dozen colours, large and small.
fn scene(seed: u64) -> Frame {
    let mut rng = fastrand::Rng::with_seed(seed);
    let [width, height] = SIZE;
    let mut pixels = vec![[128, 128, 128, 255]; width * height];
    for index in 0..60 {
        let side = 4 + 400 / (index + 6);
        let [left, top] = [rng.usize(..width), rng.usize(..height)];
        let colour = [rng.u8(..6) * 50, rng.u8(..6) * 50, rng.u8(..6) * 50, 255];
        for y in top.saturating_sub(side / 2)..(top + side / 2).min(height) {
            pixels[y * width..][left.saturating_sub(side / 2)..(left + side / 2).min(width)].fill(colour);
        }
    }
    Frame::from_fn(width, height, |x, y| pixels[y * width + x])
}

fn folder_with(look: impl Fn(&Frame) -> Frame) -> Folder {
    let folder = Folder::new();
    for (seed, name) in (0..9).map(|seed| (seed, format!("{seed}.png"))) {
        let suffix = if seed == 8 { "-unseen" } else { "" };
        folder.save(&format!("before{suffix}/{name}"), &scene(seed));
        folder.save(&format!("after{suffix}/{name}"), &look(&scene(seed)));
    }
    folder
}

fn unseen_psnr(folder: &Folder) -> f64 {
    folder.json("eval look --input before-unseen --target after-unseen")["psnr"].as_f64().unwrap()
}

fn passes(info: &Value) -> usize {
    info["passes"].as_array().unwrap().len()
}

/// Multiplies the colour at each column and row.
fn shaded(frame: &Frame, shade: impl Fn(f64, f64) -> f64) -> Frame {
    Frame::from_fn(frame.width, frame.height, |x, y| {
        let [red, green, blue, alpha] = frame.pixels.eight(y * frame.width + x);
        let [red, green, blue] = [red, green, blue].map(|it| (f64::from(it) * shade(x as f64, y as f64)).round() as u8);
        [red, green, blue, alpha]
    })
}

/// Mixes each pixel with the mean of the rectangle from so many pixels up and left to so many down and right.
fn blurred(frame: &Frame, [left, up]: [isize; 2], [right, down]: [isize; 2]) -> Frame {
    let at = |x: isize, y: isize| {
        let index = y.clamp(0, frame.height as isize - 1) as usize * frame.width
            + x.clamp(0, frame.width as isize - 1) as usize;
        frame.pixels.eight(index).map(f32::from)
    };
    Frame::from_fn(frame.width, frame.height, |x, y| {
        let [x, y] = [x as isize, y as isize];
        let around = Vec::from_iter((-up..=down).flat_map(|dy| (-left..=right).map(move |dx| at(x + dx, y + dy))));
        let mean = |channel: usize| around.iter().map(|it| it[channel]).sum::<f32>() / around.len() as f32;
        std::array::from_fn(|channel| (0.4 * at(x, y)[channel] + 0.6 * mean(channel)).round() as u8)
    })
}

fn grade_curve(value: u8, other: u8) -> u8 {
    (128.0 + 100.0 * (f32::from(value) / 50.0 + f32::from(other) / 90.0).sin()) as u8
}

fn grade(frame: &Frame) -> Frame {
    map(frame, |[red, green, blue, alpha]| {
        [grade_curve(red, green), grade_curve(green, blue), grade_curve(blue, red), alpha]
    })
}

#[test]
fn a_grade_gets_no_window_and_a_small_blur_no_levels() {
    let folder = folder_with(grade);
    assert_says(&folder.run(&format!("{TRAIN} --steps 20 --budget 3000 --reach")).stderr, &["each pixel alone"]);
    assert_eq!(folder.json("info look")["radius"], 0);
    folder.run(&format!("{TRAIN} --steps 20 --max-cost 100"));
    folder.run(&format!("{TRAIN} --steps 20 --budget 3000 --steady 2"));
    assert_ne!(folder.json("info look")["radius"], 0);

    let folder = folder_with(|frame| blurred(frame, [1, 1], [1, 1]));
    let said = folder.run(&format!("{TRAIN} --steps 600 --batch 1 --budget 4096 --reach")).stderr;
    assert!(said.contains("4 pixels each way\n") && !said.contains("warning"), "{said}");
    assert_eq!(passes(&folder.json("info look")), 1);
}

#[test]
fn a_streak_gets_levels_but_only_when_they_are_allowed() {
    let folder = folder_with(|frame| blurred(frame, [30, 6], [0, 6]));
    let short = format!("{TRAIN} --steps 700 --batch 2 --patch 48");
    assert_says(&folder.run(&short).stderr, &["add --reach"]);
    assert_eq!(passes(&folder.json("info look")), 1);
    let without = unseen_psnr(&folder);

    assert_says(&folder.run(&format!("{short} --reach")).stderr, &["levels"]);
    let info = folder.json("info look");
    assert!(passes(&info) > 1 && info["bytes"].as_u64() <= Some(8192), "{info}");
    assert!(info["scratch_bytes_per_pixel"].as_u64() <= Some(16), "{info}");
    let with = unseen_psnr(&folder);
    assert!(with > without + 6.0, "{with} dB against {without}");
    assert_says(&folder.text("look/report.html"), &["seeing 36 pixels", "a direction"]);

    // Resuming needs no flag, and a budget with no room for levels says so.
    folder.run(&format!("{TRAIN} --resume --steps 710"));
    assert_eq!(folder.json("info look")["layers"], info["layers"]);
    assert_says(
        &folder.run(&format!("{TRAIN} --steps 600 --batch 1 --reach --budget 2600")).stderr,
        &["leaves no room"],
    );
}

#[test]
fn waves_are_found_and_learned() {
    let turns = [[0.171_23, -0.093_71], [0.0, 1.0 / 3.0]];
    let wave = move |index: usize, x: f64, y: f64| (TAU * (turns[index][0] * x + turns[index][1] * y) + 1.0).cos();
    let folder = folder_with(|frame| shaded(frame, |x, y| 0.65 + 0.25 * wave(0, x, y).powi(3) + 0.1 * wave(1, x, y)));
    for layers in ["--budget 4096", "--layers 16:waves,12,4:input"] {
        assert_says(&folder.run(&format!("{TRAIN} --steps 1500 --batch 2 {layers}")).stderr, &["3.00 pixels at 90°"]);
        let info = folder.json("info look");
        let found: Vec<[f64; 2]> = serde_json::from_value(info["waves"].clone()).unwrap();
        assert_eq!((found.len(), passes(&info)), (2, 1));
        let gap =
            |index: usize| (0..2).map(|axis| (found[index][axis].abs() - turns[index][axis].abs()).abs()).sum::<f64>();
        assert!(gap(0) < 2e-5 && gap(1) < 1e-9, "{found:?}");
        let psnr = unseen_psnr(&folder);
        assert!(psnr > 35.0, "{psnr} dB with {layers}");
    }
}

#[test]
fn scanlines_get_a_period_of_exactly_two_pixels() {
    let folder = folder_with(|frame| shaded(frame, |_, y| 1.0 - 0.4 * (y % 2.0)));
    folder.run(&format!("{TRAIN} --steps 100 --batch 1 --budget 3000"));
    assert_eq!(folder.json("info look")["waves"], serde_json::json!([[0.0, -0.5], [-0.5, 0.0]]));
}

#[test]
fn scanlines_do_not_hide_a_glow() {
    let folder = folder_with(|frame| shaded(&blurred(frame, [10, 10], [10, 10]), |_, y| 1.0 - 0.9 * (y % 2.0)));
    assert_says(
        &folder.run(&format!("{TRAIN} --steps 600 --batch 1 --patch 16 --reach")).stderr,
        &["levels, and waves"],
    );
}

#[test]
fn a_goal_holds_for_a_learned_alpha_too() {
    let key = |frame: &Frame| map(frame, |[red, green, blue, _]| [red, green, blue, grade_curve(red, green)]);
    let folder = folder_with(key);
    assert_says(&folder.run(&format!("{TRAIN} --steps 50 --budget 2000 --goal 40")).stderr, &["no network"]);
    assert!(folder.json("info look")["scores"]["psnr"].as_f64() > Some(40.0));
}

#[test]
fn stripes_that_the_inputs_show_are_no_waves() {
    let folder = Folder::new();
    let blinds = shaded(&scene(0), |x, _| 0.7 + 0.3 * (TAU * x / 7.3).cos());
    folder.save("before/0.png", &blinds);
    folder.save("after/0.png", &blurred(&blinds, [5, 5], [5, 5]));
    folder.run(&format!("{TRAIN} --steps 100 --batch 1 --budget 3000"));
    assert_eq!(folder.json("info look")["waves"], serde_json::json!([]));
    assert_says(&folder.run(&format!("{TRAIN} --steps 10 --layers 8:waves,4")).stderr, &["no pattern"]);
}

#[test]
fn a_vignette_gets_the_position_unasked() {
    let folder = folder_with(|frame| shaded(frame, |x, y| 1.0 - ((x - 64.0).powi(2) + (y - 48.0).powi(2)) / 9000.0));
    assert_says(&folder.run(&format!("{TRAIN} --steps 600 --batch 2 --budget 3000")).stderr, &["the screen position"]);
    let psnr = unseen_psnr(&folder);
    assert!(psnr > 30.0, "{psnr} dB");
}

#[test]
fn a_goal_gets_the_smallest_network_that_reaches_it_or_else_the_best() {
    let folder = folder_with(grade);
    let train = |flags: &str| {
        let said = folder.run(&format!("{TRAIN} --batch 2 --budget 3500 {flags}")).stderr;
        let info = folder.json("info look");
        (said, info["weights"].as_u64().unwrap(), info["scores"]["psnr"].as_f64().unwrap())
    };
    let (_, largest, _) = train("--steps 10");
    let (said, fewest, psnr) = train("--steps 2000 --goal 15 --max-cost 900 --position");
    assert!(fewest < largest / 4 && psnr >= 15.0 && !said.contains("no network"), "{said}");

    // A higher goal goes on up the ladder from the checkpoint.
    let goal = psnr + 2.0;
    let (said, more, higher) = train(&format!("--resume --goal {goal} --max-cost 900"));
    assert!(more > fewest && higher >= goal, "{said}");

    let (said, weights, _) = train("--steps 200 --goal 99");
    assert_says(&said, &["no network within the limits reaches 99 dB"]);
    assert_eq!(weights, largest);
    assert_says(&folder.text("look/report.html"), &["in a short trial"]);
    for goal in ["=-1", " 101", " NaN"] {
        folder.fails(&format!("{TRAIN} --goal{goal}"), &["goal must be from 0 to 100"]);
    }
}

#[test]
fn layers_that_keep_more_than_hosts_have_room_for_are_refused() {
    let folder = folder_with(grade);
    folder.fails(&format!("{TRAIN} --layers 16:down,4:up"), &["19 bytes a pixel", "hosts have 16"]);
}
