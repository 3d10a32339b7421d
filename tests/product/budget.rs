//! Budgets, costs, steadiness and the built-in styles.

use std::process::Command;

use scumble_model::{Frame, Style, testing};

use crate::support::{Folder, assert_says, opaque, tint};

const TRAIN: &str = "train --input before --target after --device cpu --out look --batch 2";

#[test]
fn a_budget_is_used_and_never_passed() {
    let folder = Folder::new();
    // Depth and alpha take the most room.
    let before = testing::frame(40, 30, 0);
    folder.save("before/0.png", &before);
    folder.save("after/0.png", &tint(&opaque([40, 30], 0)));
    for budget in [2500, 3000, 4096, 6000, 8192] {
        folder.run(&format!("{TRAIN} --steps 30 --position --budget {budget}"));
        let bytes = folder.bytes("look/effect.wgsl").len();
        assert!((budget * 4 / 5..=budget).contains(&bytes), "{bytes} of {budget} bytes");
    }
}

#[test]
fn a_compressed_budget_is_used_and_never_passed_and_lifts_the_plain_one() {
    let folder = Folder::new();
    folder.save("before/0.png", &testing::frame(40, 30, 0));
    folder.save("after/0.png", &tint(&opaque([40, 30], 0)));
    for (flags, budget) in [("--compressed-budget 1500", 1500), ("--compressed-budget 5000", 5000), ("--resume", 5000)]
    {
        folder.run(&format!("{TRAIN} --steps 30 --position {flags}"));
        folder.exits(0, Command::new("brotli").args(["-f", "-q", "11"]).arg(folder.path("look/effect.wgsl")));
        let bytes = folder.bytes("look/effect.wgsl.br").len();
        assert!((budget * 4 / 5..=budget).contains(&bytes), "{bytes} of {budget} bytes");
        assert!(bytes.abs_diff(folder.json("info look")["brotli_bytes"].as_u64().unwrap() as usize) <= 4);
    }
    assert!(folder.bytes("look/effect.wgsl").len() > 8192);
    folder.run(&format!("{TRAIN} --steps 30 --compressed-budget 5000 --budget 3000"));
    assert!(folder.bytes("look/effect.wgsl").len() <= 3000);
}

#[test]
fn too_small_a_budget_or_cost_is_refused_with_the_least_that_works() {
    let folder = Folder::new();
    folder.pairs(1, [20, 20], tint);
    for (flag, key) in [
        ("--budget", "bytes"),
        ("--preset classic --budget", "bytes"),
        ("--compressed-budget", "brotli_bytes"),
        ("--max-cost", "weights"),
    ] {
        let message = folder.fails(&format!("{TRAIN} {flag} 9"), &[]);
        let numbers = message.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse::<u64>().ok());
        let least = numbers.max().unwrap();
        folder.fails(&format!("{TRAIN} {flag} {}", least - 1), &[&least.to_string()]);
        folder.run(&format!("{TRAIN} --steps 10 {flag} {least}"));
        assert!(folder.json("info look")[key].as_u64().unwrap() <= least);
    }
}

/// Darkens a 40×40 picture towards its corners.
fn vignette(frame: &Frame) -> Frame {
    Frame::from_fn(40, 40, |x, y| {
        let shade = 1.0 - (x.abs_diff(20).pow(2) + y.abs_diff(20).pow(2)) as f32 / 1000.0;
        let darken = |value: u8| (f32::from(value) * shade) as u8;
        let [r, g, b, a] = frame.pixels.eight(y * 40 + x);
        [darken(r), darken(g), darken(b), a]
    })
}

#[test]
fn position_lets_a_vignette_be_learned() {
    let folder = Folder::new();
    folder.pairs(8, [40, 40], vignette);
    let psnr_with = |flag: &str| {
        folder.run(&format!("{TRAIN} --steps 600 --layers 8,8,4 {flag}"));
        folder.json("info look")["scores"]["psnr"].as_f64().unwrap()
    };
    let without = psnr_with("");
    let with = psnr_with("--position");
    assert!(with > without + 10.0, "{with} dB against {without}");
}

#[test]
fn steady_makes_noise_count_for_less() {
    let folder = Folder::new();
    folder.link("before", "data/pairs/before/val");
    folder.link("after", "data/pairs/sketch/val");
    let flicker_with = |noise: u8| {
        folder.run(&format!("{TRAIN} --steps 1500 --preset classic --steady {noise}"));
        folder.json("eval look --input before --target after")["steadiness"]["noise"]["output"].as_f64().unwrap()
    };
    let plain = flicker_with(0);
    let steady = flicker_with(8);
    assert!(steady < 0.9 * plain, "{steady} against {plain}");
}

#[test]
fn every_built_in_style_fits_the_default_budget_and_changes_a_picture() {
    let folder = Folder::new();
    folder.save("a.png", &testing::frame(20, 20, 0));
    assert_eq!(Style::builtin_names().count(), 12);
    for name in Style::builtin_names() {
        assert_says(&folder.run("info").stdout, &[name]);
        assert!(folder.json(&format!("info {name}"))["bytes"].as_u64().unwrap() <= 8192);
        folder.run(&format!("apply {name} a.png --out b.png"));
        assert_eq!(folder.picture("a.png").pixels == folder.picture("b.png").pixels, name == "identity");
    }
}
