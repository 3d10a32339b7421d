use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use scumble_graph::{Interpreter, Options};
use scumble_model::{Frame, Style, score};

use crate::{
    support::{Folder, tint},
    user::{CTRL, User},
};

#[test]
fn a_look_is_trained_stopped_and_exported() {
    let folder = Folder::new();
    folder.pairs(4, [96, 96], tint);
    let mut user = User::open(&folder, "new.json");
    user.click("Looks");
    user.drop_file(folder.path("before"));
    user.fill("After", &folder.path("nowhere").display().to_string());
    user.click("Train");
    user.wait("the folder is named", |user| user.sees("nowhere") == 1 && user.sees("Stop") == 0);
    user.fill("After", &format!("\"{}\" ", folder.path("after").display()));
    user.click("Train");
    let score =
        |user: &User| user.harness.query_by_label_contains(" dB")?.value()?.strip_suffix(" dB")?.parse::<f64>().ok();
    user.wait("a fair score", |user| score(user) > Some(30.0));
    user.click("Stop");
    user.wait("its end", |user| user.sees("The input scores") == 1);

    user.press(CTRL, Key::Q);
    assert_eq!(user.sees("hasn't been exported"), 1);
    user.click("Cancel");
    user.fill("Export to", &folder.path("look").display().to_string());
    user.click("Web page");
    user.click("HLSL");
    user.click("Export");
    assert!(folder.json("eval look --input before --target after")["psnr"].as_f64().unwrap() > 29.0);
    assert!(folder.bytes("look/effect.wgsl").len() <= 8192 && folder.path("look/look.html").exists());
    folder.run("bake look --out look --check");

    let other = folder.style("look", "4".parse().unwrap());
    user.click("Export");
    user.click("Cancel");
    assert_eq!(Style::load(folder.path("look")).unwrap(), other);

    // A mistyped path costs no look, and an extra that is no longer wanted doesn't stay behind.
    user.fill("After", "nowhere");
    user.click("Train");
    user.wait("the fault", |user| user.sees("nowhere") == 1 && user.sees("Stop") == 0);
    assert!(folder.path("look/hlsl/pass_0.hlsl").exists());
    ["HLSL", "Export", "Go on"].into_iter().for_each(|label| user.click(label));
    assert!(Style::load(folder.path("look")).unwrap() != other && !folder.path("look/hlsl/pass_0.hlsl").exists());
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
    user.harness.get_all_by_label_contains("nodes, ").next().unwrap().click();
    user.settle();
    let drawn = Interpreter::new(&user.graph(), &Options::default()).unwrap().draw([64, 64], 0.0, &[]);
    assert!(score::psnr(&drawn, &stripes) > 40.0);
    user.press(CTRL, Key::Z);
    assert_eq!(user.graph(), before);
}
