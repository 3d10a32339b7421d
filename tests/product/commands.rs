//! The commands' flags, files and exit codes.

use scumble_model::{DepthCurve, Network, score, testing};

use crate::support::{Folder, assert_says, assert_within, opaque, tint};

#[test]
fn every_command_shows_an_example_and_wrong_usage_exits_with_2() {
    let folder = Folder::new();
    for command in [
        "train",
        "apply",
        "eval",
        "bake",
        "info",
        "bench",
        "render",
        "pairs",
        "demo",
        "compose",
        "graph",
        "evolve",
        "studio",
        "completions",
    ] {
        assert_says(&folder.run(&format!("{command} --help")).stdout, &[&format!("  scumble {command}")]);
    }
    for line in [
        "",
        "paint",
        "train --input a",
        "bench --size 0x4",
        "apply a b --out c --strength NaN",
        "train --input a --target b --steps 0",
    ] {
        folder.exits(2, &mut folder.command(line));
    }
}

#[test]
fn bake_writes_every_layer_and_check_notices_what_is_stale() {
    let folder = Folder::new();
    folder.style("look", Network::wide());
    folder.fails("bake look --out baked --check", &["effect.wgsl"]);
    assert!(!folder.path("baked").exists());
    folder.run("bake look --out baked");
    folder.run("bake look/style.json --out baked --check");
    assert_eq!(folder.json("info look")["bytes"], folder.bytes("baked/effect.wgsl").len());

    folder.write("baked/layer_2.wgsl", folder.text("baked/layer_2.wgsl") + "// edited");
    folder.fails("bake look --out baked --check", &["layer_2.wgsl"]);
    folder.style("look", Network::classic());
    folder.fails("bake look --out baked --check", &["effect.wgsl", "layer_5.wgsl"]);
    folder.run("bake look --out baked");
    assert!(folder.path("baked/layer_3.wgsl").exists() && !folder.path("baked/layer_4.wgsl").exists());
}

#[test]
fn eval_gives_the_mean_of_each_pictures_score() {
    let folder = Folder::new();
    folder.pairs(2, [20, 12], tint);
    let report = folder.json("eval identity --input before --target after");
    let scores = [0, 1].map(|seed| score::psnr(&opaque([20, 12], seed), &tint(&opaque([20, 12], seed))));
    assert_eq!((&report["pictures"][1]["name"], &report["pictures"][1]["psnr"]), (&"1".into(), &scores[1].into()));
    assert_eq!(report["psnr"], (scores[0] + scores[1]) / 2.0);
    assert!(report["ssim"].as_f64().unwrap() < 0.9);
    for cause in ["shift", "noise"] {
        let change = &report["steadiness"][cause];
        assert!(change["input"] == change["output"] && change["input"].as_f64().unwrap() > 0.5, "{change}");
    }
}

#[test]
fn bench_times_every_path() {
    let report = Folder::new().json("bench identity --size 64x48");
    assert_ne!(report["adapter"], "none");
    for path in ["fused", "ping-pong", "fragment", "effect.wgsl", "cpu"] {
        assert!(report["microseconds"][path].as_f64().unwrap() > 0.0, "{path}");
    }
}

#[test]
fn render_with_a_style_is_apply_on_its_picture_and_depth() {
    let folder = Folder::new();
    folder.style("look", Network::classic().with_depth(Some(DepthCurve::Log)));
    folder.run("render --size 48x32 --frames 2 --fps 0.5 --out frames");
    folder.run("render --size 48x32 --time 2 --style look --out styled.png");
    folder.run("apply look frames --out applied --path cpu");
    assert_within(
        1.0,
        &folder.picture("styled.png").pixels,
        &folder.picture("applied/frame-0001.png").pixels,
        "the render",
    );
    let [first, second] = [0, 1].map(|index| folder.picture(&format!("frames/frame-000{index}.png")));
    assert!(testing::largest_difference(&first.pixels, &second.pixels) > 50.0);
    assert!(!folder.path("styled.depth.png").exists());
}

#[test]
fn no_adapter_is_no_obstacle() {
    let folder = Folder::new();
    folder.pairs(1, [40, 30], tint);
    let run = |code, line| {
        folder.exits(
            code,
            folder.command(line).env("VK_DRIVER_FILES", "/none").env("__EGL_VENDOR_LIBRARY_FILENAMES", "/none"),
        )
    };
    assert_says(&run(0, "train --input before --target after --steps 5").stderr, &["on the CPU"]);
    run(0, "apply looks/look before --out styled");
    run(0, "eval looks/look --input before --target after");
    for line in [
        "apply looks/look before --out styled --path fused",
        "render --out a.png",
        "train --input before --target after --device gpu",
    ] {
        assert_says(&run(1, line).stderr, &["no graphics adapter"]);
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new();
    folder.pairs(1, [8, 8], tint);
    std::os::unix::fs::symlink("before", folder.path("alias")).unwrap();
    let original = folder.bytes("before/0.png");
    for line in [
        "apply identity before/0.png --out ./after/../before/0.png",
        "apply identity before --out alias",
        "apply identity before/0.png --out before",
        "train --input before --target after --out before",
    ] {
        folder.fails(line, &["is an input"]);
    }
    assert_eq!(folder.bytes("before/0.png"), original);
}
