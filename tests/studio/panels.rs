//! Training a look, and evolving a graph.

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use scumble_graph::{Interpreter, Options};
use scumble_model::{Frame, Style, score};

use crate::{
    support::{Folder, opaque, tint},
    user::{CTRL, User},
};

/// In dB.
fn shown_score(user: &User) -> Option<f64> {
    let label = user.harness.query_by_label_contains(" dB")?.value()?;
    label.strip_suffix(" dB")?.parse().ok()
}

/// Tries to train with `path`, which has "nowhere" in it, as the after pictures.
fn train_on_missing_pictures(user: &mut User, path: &str) {
    user.fill("After", path);
    user.click("Train");
    user.wait("training ends and names the path", |user| user.sees("nowhere") == 1 && user.sees("Stop") == 0);
}

#[test]
fn a_look_is_trained_stopped_and_exported() {
    let folder = Folder::new();
    folder.pairs(4, [96, 96], tint);
    let mut user = User::open(&folder, "new.json");
    user.click("Looks");
    let right_edge = |label| user.harness.get_by_label(label).rect().right();
    for target in ["Godot", "three.js", "Bevy", "ReShade", "C"] {
        assert!(right_edge(target) <= right_edge("Train"), "{target} runs out of the panel");
    }
    user.drop_file(folder.path("before"));
    train_on_missing_pictures(&mut user, &folder.path("nowhere").display().to_string());

    let as_a_file_manager_copies_it = format!("\"{}\" ", folder.path("after").display());
    user.fill("After", &as_a_file_manager_copies_it);
    user.click("Train");
    user.wait("a fair score", |user| shown_score(user).is_some_and(|score| score > 30.0));
    user.click("Stop");
    user.wait("its end", |user| user.sees("The input scores") == 1);

    user.press_with(CTRL, Key::Q);
    assert_eq!(user.sees("hasn't been exported"), 1);
    user.click("Cancel");

    user.fill("Export to", &folder.path("look").display().to_string());
    user.click("Web page");
    user.click("HLSL");
    user.click("Export");
    assert!(folder.json("eval look --input before --target after")["psnr"].as_f64().unwrap() > 29.0);
    assert!(folder.bytes("look/effect.wgsl").len() <= 8192);
    assert!(folder.path("look/look.html").exists());
    folder.run("bake look --out look --check");

    // Another look in that folder is replaced only after asking.
    let other = folder.style("look", "4".parse().unwrap());
    user.click("Export");
    user.click("Cancel");
    assert_eq!(Style::load(folder.path("look")).unwrap(), other);

    // A mistyped path costs no look, and an extra that is no longer wanted doesn't stay behind.
    train_on_missing_pictures(&mut user, "nowhere");
    assert!(folder.path("look/hlsl/pass_0.hlsl").exists());
    user.click("HLSL");
    user.click("Export");
    user.click("Go on");
    assert_ne!(Style::load(folder.path("look")).unwrap(), other);
    assert!(!folder.path("look/hlsl").exists());

    // An export that would replace a picture that the look was learned from changes nothing.
    let picture = folder.bytes("after/3.png");
    folder.link("look/mpv.glsl", folder.path("after/3.png"));
    user.click("mpv");
    user.click("Web page");
    user.click("Export");
    user.click("Go on");
    assert_eq!(user.sees("is an input"), 1);
    assert_eq!(folder.bytes("after/3.png"), picture);
    assert!(folder.path("look/look.html").exists());
}

#[test]
fn a_painting_is_learned_shown_on_a_test_picture_and_resumed() {
    let folder = Folder::new();
    folder.save("painting.png", &opaque([40, 40], 1));
    folder.save("mine.png", &opaque([57, 33], 2));
    folder.write("vgg.safetensors", scumble_features::Weights::random(1).to_bytes());
    let path = |name: &str| folder.path(name).display().to_string();
    let mut user = User::open(&folder, "new.json");
    user.click("Looks");
    user.click("From a painting");
    user.drop_file(folder.path("painting.png"));
    user.wait("the built-in scene", |user| user.sees("640×360") == 1);
    user.fill("Test picture", &path("mine.png"));
    user.fill("Feature network", &path("vgg.safetensors"));
    user.wait("the test picture", |user| user.sees("57×33") == 1);
    user.click("4:1");
    assert_eq!(user.sees("Resume"), 0);

    for (button, notice) in [("Train", "Loss "), ("Resume", "Resuming from step")] {
        user.click(button);
        user.wait(notice, |user| user.sees(notice) == 1);
        user.click("Stop");
        user.wait("its end", |user| user.sees("The input scores") == 1 && user.sees("Resume") == 1);
    }
    user.fill("Export to", &path("look"));
    user.click("Export");
    assert_eq!(folder.json("info look")["makes_marks"], true);
}

#[test]
fn a_dropped_picture_is_evolved_towards_and_the_best_is_taken_into_the_canvas() {
    let folder = Folder::new();
    let stripes = Frame::from_fn(64, 64, |x, _| [(128.0 + 100.0 * (0.3 * x as f32).sin()) as u8, 60, 200, 255]);
    folder.save("stripes.png", &stripes);
    let mut user = User::open(&folder, "new.json");
    let before = user.graph();

    user.drop_file(folder.path("stripes.png"));
    user.wait("the picture", |user| user.sees("Start evolving") == 1);
    user.click("Start evolving");
    user.wait("its end", |user| user.sees("nodes, ") > 0 && user.sees("Start evolving") == 1);

    let best = user.harness.get_all_by_label_contains("nodes, ").next().unwrap();
    best.click();
    user.settle();
    let drawn = Interpreter::new(&user.graph(), &Options::default()).unwrap().draw([64, 64], 0.0, &[]);
    assert!(score::psnr(&drawn, &stripes) > 40.0);

    user.undo(1);
    assert_eq!(user.graph(), before);
}
