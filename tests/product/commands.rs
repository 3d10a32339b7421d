//! The commands' flags, files and exit codes.

use std::{
    fs,
    os::unix::fs::{FileTypeExt, symlink},
    process::Command,
};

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
    assert!(folder.path("baked/layer_3.wgsl").exists());
    assert!(!folder.path("baked/layer_4.wgsl").exists());
}

#[test]
fn bake_leaves_a_users_own_copy_of_a_layer_alone() {
    let folder = Folder::new();
    folder.run("bake identity --out baked");
    folder.write("baked/layer_10.wgsl", folder.text("baked/layer_0.wgsl"));
    folder.run("bake identity --out baked --check");
    folder.run("bake identity --out baked");
    assert!(folder.path("baked/layer_10.wgsl").exists());
}

#[test]
fn eval_gives_the_mean_of_each_pictures_score() {
    let folder = Folder::new();
    folder.pairs(2, [20, 12], tint);
    let report = folder.json("eval identity --input before --target after");
    let psnr_of = |seed| {
        let before = opaque([20, 12], seed);
        score::psnr(&before, &tint(&before))
    };
    assert_eq!(report["pictures"][1]["name"], "1");
    assert_eq!(report["pictures"][1]["psnr"], psnr_of(1));
    assert_eq!(report["psnr"], (psnr_of(0) + psnr_of(1)) / 2.0);
    assert!(report["ssim"].as_f64().unwrap() < 0.9);
    for cause in ["shift", "noise"] {
        let change = &report["steadiness"][cause];
        assert_eq!(change["input"], change["output"]);
        assert!(change["input"].as_f64().unwrap() > 0.5, "{change}");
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
    let styled = folder.picture("styled.png");
    let applied = folder.picture("applied/frame-0001.png");
    assert_within(1.0, &styled.pixels, &applied.pixels, "the render");
    let first = folder.picture("frames/frame-0000.png");
    let second = folder.picture("frames/frame-0001.png");
    assert!(testing::largest_difference(&first.pixels, &second.pixels) > 50.0);
    assert!(!folder.path("styled.depth.png").exists());
}

#[test]
fn no_adapter_is_no_obstacle() {
    let folder = Folder::new();
    folder.pairs(1, [40, 30], tint);
    let run = |code, line| {
        let mut command = folder.command(line);
        command.env("VK_DRIVER_FILES", "/none").env("__EGL_VENDOR_LIBRARY_FILENAMES", "/none");
        folder.exits(code, &mut command)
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
    folder.style("look", Network::classic());
    folder.save("z.png", &opaque([8, 8], 1));
    folder.write("main.wgsl", "#include \"part.wgsl\"\n");
    folder.write("part.wgsl", "const A = 1;\n");
    symlink("before", folder.path("alias")).unwrap();
    symlink("look/style.json", folder.path("style.png")).unwrap();
    fs::hard_link(folder.path("before/0.png"), folder.path("hard.png")).unwrap();
    let inputs = ["before/0.png", "z.png", "look/style.json", "main.wgsl", "part.wgsl"];
    let originals = inputs.map(|name| folder.bytes(name));
    for line in [
        "apply identity before/0.png --out ./after/../before/0.png",
        "apply identity before/0.png --out new/../before/0.png",
        "apply identity before/0.png --out hard.png",
        "apply identity before/0.png --depth z.png --out z.png",
        "apply identity before --out alias",
        "apply identity before --out new/../alias",
        "apply identity before/0.png --out before",
        "apply look before/0.png --out style.png",
        "compose main.wgsl --out main.wgsl",
        "compose main.wgsl --out part.wgsl",
        "train --input before --target after --out before",
    ] {
        folder.fails(line, &["is an input", "--out"]);
    }
    assert_eq!(inputs.map(|name| folder.bytes(name)), originals);
    assert!(!folder.path("new").exists());
}

#[test]
fn one_pictures_result_never_replaces_another_picture_or_its_result() {
    let folder = Folder::new();
    folder.pairs(2, [8, 8], tint);
    let original = folder.bytes("before/0.png");
    fs::create_dir(folder.path("picked")).unwrap();
    symlink("../before/1.png", folder.path("picked/0.png")).unwrap();
    symlink("../before/0.png", folder.path("picked/2.png")).unwrap();
    folder.fails("apply ink picked --out before", &["before/0.png is an input"]);
    assert_eq!(folder.bytes("before/0.png"), original);

    fs::create_dir(folder.path("out")).unwrap();
    symlink("0.png", folder.path("out/1.png")).unwrap();
    folder.fails("apply ink before --out out", &["out/0.png and out/1.png are one file"]);
    assert!(!folder.path("out/0.png").exists());
}

#[test]
fn a_link_is_written_through_and_a_pipe_is_refused() {
    let folder = Folder::new();
    let picture = opaque([8, 8], 0);
    folder.save("in.png", &picture);
    folder.write("elsewhere/real.png", "old");
    symlink("elsewhere/real.png", folder.path("link.png")).unwrap();
    folder.run("apply identity in.png --out link.png --path cpu");
    assert!(folder.path("link.png").is_symlink());
    assert_eq!(folder.picture("elsewhere/real.png"), picture);

    folder.exits(0, Command::new("mkfifo").arg(folder.path("pipe.png")));
    folder.fails("apply identity in.png --out pipe.png --path cpu", &["pipe.png", "a pipe"]);
    assert!(fs::metadata(folder.path("pipe.png")).unwrap().file_type().is_fifo());
}
