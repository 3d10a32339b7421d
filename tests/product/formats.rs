//! Style files and checkpoints: old ones open, and damaged ones are explained.

use std::process::Command;

use scumble_model::{Network, Style};
use serde_json::{Value, json};

use crate::support::{Folder, assert_says, assert_within};

/// Version 2 has noise, so its stored picture also pins the hash. Version 3 is of checkpoints alone, and pins the
/// fingerprint of their pairs. The checkpoint of version 4 and its style, of version 3, have levels and waves.
#[test]
fn styles_and_checkpoints_of_every_version_open_whole() {
    for version in [1, 2, 3, 4] {
        let folder = Folder::new();
        folder.link("pair", "tests/formats/v1");
        folder.link("kept", format!("tests/formats/v{version}"));
        folder.run("apply kept pair/before.png --out result.png --path cpu");
        let stored = folder.picture("kept/result.png");
        assert_within(1.0, &folder.picture("result.png").pixels, &stored.pixels, &format!("version {version}"));
        let style = Style::load(folder.path("kept")).unwrap();
        assert_eq!(style.notes.training.as_ref().unwrap().steps, 300);
        assert_eq!(style.to_json(), folder.text("kept/style.json"));

        folder.write("look/checkpoint.json", folder.bytes("kept/checkpoint.json"));
        let output =
            folder.run("train --input pair/before.png --target pair/after.png --out look --resume --device cpu");
        assert_says(&output.stderr, &["resuming from step"]);
        assert_eq!(output.stderr.contains("warning: look/checkpoint.json is too old to record its pairs"), version < 3);
        assert_says(&folder.text("look/checkpoint.json"), &["\"version\":7"]);
        let stored_psnr = style.notes.scores.unwrap().psnr;
        let resumed_psnr = Style::load(folder.path("look")).unwrap().notes.scores.unwrap().psnr;
        assert!(resumed_psnr > stored_psnr - 1.0, "{resumed_psnr} dB, from {stored_psnr}");
    }
}

/// The checkpoint is of version 5 and its style of version 4. The stored picture also pins the grain.
#[test]
fn a_painted_style_and_its_checkpoint_open_whole() {
    let folder = Folder::new();
    folder.link("pair", "tests/formats/v1");
    folder.link("kept", "tests/formats/v5");
    folder.run("apply kept pair/before.png --marks-seed 5 --out result.png --path cpu");
    assert_within(1.0, &folder.picture("result.png").pixels, &folder.picture("kept/result.png").pixels, "version 5");
    assert_eq!(Style::load(folder.path("kept")).unwrap().to_json(), folder.text("kept/style.json"));

    folder.write("look/checkpoint.json", folder.bytes("kept/checkpoint.json"));
    folder.write("vgg.safetensors", scumble_features::Weights::random(1).to_bytes());
    let output =
        folder.run("train --painting pair/after.png --features vgg.safetensors --out look --resume --device cpu");
    assert_says(&output.stderr, &["resuming from step"]);
    assert_says(&folder.text("look/checkpoint.json"), &[r#""marks":{"size":2.0,"strength":0.5,"keep_colour":0.25}"#]);

    let text = folder.text("kept/style.json");
    for (pointer, value, cause) in [
        ("/cells/0/rounds", json!([]), "levels"),
        ("/cells/0/blind", json!(u64::MAX), "blind"),
        ("/cells/0/width", json!(12), "where its shape needs"),
        ("/matrices", json!([]), "0 matrices"),
        ("/depth", json!("log"), "no depth"),
        ("/paint_scores/loss", json!(-1), "`loss`"),
    ] {
        folder.write("bad.json", edited(&text, pointer, value));
        folder.fails("info bad.json", &["bad.json", cause]);
    }
}

/// The checkpoint is of version 6 and its style of version 5.
#[test]
fn a_guided_style_and_its_checkpoint_open_whole() {
    let folder = Folder::new();
    folder.link("pair", "tests/formats/v1");
    folder.link("kept", "tests/formats/v6");
    folder.write("before.png", folder.bytes("pair/before.png"));
    folder.write("before.guide.png", folder.bytes("pair/after.png"));
    folder.run("apply kept before.png --out result.png --path cpu");
    assert_within(1.0, &folder.picture("result.png").pixels, &folder.picture("kept/result.png").pixels, "version 6");
    assert_eq!(Style::load(folder.path("kept")).unwrap().to_json(), folder.text("kept/style.json"));

    folder.write("look/checkpoint.json", folder.bytes("kept/checkpoint.json"));
    let output = folder.run("train --input before.png --target pair/after.png --out look --resume --device cpu");
    assert_says(&output.stderr, &["resuming from step"]);
    assert_says(&folder.text("look/checkpoint.json"), &[r#""guide_channels":3"#, r#""motion":0.5"#]);
    assert_eq!(folder.json("info look")["training"]["motion"], 0.5);
    for (pointer, value, cause) in [
        ("/guide_channels", json!(null), "where its shape needs"),
        ("/guide_channels", json!(260), "up to 4 channels"),
        ("/training/motion", json!(-1), "`motion`"),
    ] {
        folder.write("bad.json", edited(&folder.text("kept/style.json"), pointer, value));
        folder.fails("info bad.json", &["bad.json", cause]);
    }
}

/// The checkpoint is of version 7. Its style is of version 1, with a note of the layers that need 32-bit floats.
#[test]
fn a_checkpoint_with_noise_for_rounding_and_its_style_open_whole() {
    let folder = Folder::new();
    folder.link("pair", "tests/formats/v1");
    folder.link("kept", "tests/formats/v7");
    assert_eq!(Style::load(folder.path("kept")).unwrap().to_json(), folder.text("kept/style.json"));
    assert_eq!(folder.json("info kept")["full_precision_layers"], 1);

    let resume = "train --input pair/before.png --target pair/after.png --out look --resume --device cpu";
    folder.write("look/checkpoint.json", folder.bytes("kept/checkpoint.json"));
    assert_says(&folder.run(resume).stderr, &["resuming from step"]);
    let jitter = |path: &str| serde_json::from_str::<Value>(&folder.text(path)).unwrap()["jitter"].as_f64().unwrap();
    assert!(jitter("kept/checkpoint.json") > 0.0);
    assert_eq!(jitter("look/checkpoint.json"), jitter("kept/checkpoint.json"));
    folder.write("look/checkpoint.json", edited(&folder.text("kept/checkpoint.json"), "/jitter", json!(3)));
    folder.fails(resume, &["damaged", "`jitter`"]);
}

#[test]
fn a_manifest_has_the_oldest_version_that_can_say_it() {
    let folder = Folder::new();
    for (kept, version) in [("v1", 1), ("v4", 2), ("v6", 2)] {
        folder.link(kept, format!("tests/formats/{kept}"));
        folder.run(&format!("bake {kept} --to glsl --out glsl"));
        let read = |path: &str| serde_json::from_str::<Value>(&folder.text(path)).unwrap();
        assert_eq!(read("glsl/manifest.json"), read(&format!("{kept}/manifest.json")));
        assert_eq!(read("glsl/manifest.json")["version"], version);
    }
}

#[test]
fn a_byte_order_mark_and_crlf_are_read() {
    let folder = Folder::new();
    let style = folder.style("look", Network::classic());
    folder.write("windows.json", format!("\u{feff}{}", style.to_json().replace('\n', "\r\n")));
    assert_eq!(Style::load(folder.path("windows.json")).unwrap(), style);
}

#[test]
fn a_damaged_style_is_an_error_that_names_the_cause() {
    let folder = Folder::new();
    let text = folder.style("look", Network::classic()).to_json();
    let cases = [
        (text[..text.len() / 2].to_owned(), "cut short"),
        (String::new(), "cut short"),
        (text.replace("\"version\": 1", "\"version\": 99"), "version 99"),
        (text.replacen("\"weights\": [", "\"weights\": [0,", 1), "149 weights where its shape needs 148"),
        (text.replacen("\"width\": 4", "\"width\": 4000000000", 1), "wide"),
        (text.replacen("\"leaky\"", "\"cosine\"", 1), "cosine"),
        (text.replacen("\"width\"", "\"sources\": [\"static\"], \"width\"", 1), "reads 'static'"),
        (text.replacen("\"width\"", "\"movement\": \"up\", \"width\"", 1), "layer 0 goes up"),
        (text.replacen("\"width\"", "\"reads_waves\": true, \"width\"", 1), "there are 0 waves"),
        ("[1, 2]".into(), "not a well-formed style"),
    ];
    for (damaged, cause) in cases {
        folder.write("bad.json", damaged);
        folder.fails("info bad.json", &["bad.json", cause]);
    }
    folder.write("a.png", [0x89, b'P']);
    folder.fails("info a.png", &["a.png", "not a style"]);
    folder.fails("info nowhere", &["nowhere", "identity"]);
}

#[test]
fn a_checkpoint_that_cannot_be_resumed_says_why() {
    let folder = Folder::new();
    folder.link("kept", "tests/formats/v1");
    let text = folder.text("kept/checkpoint.json");
    let cases = [
        (text[..500].to_owned(), "", "damaged"),
        (text.replace("\"version\":1", "\"version\":99"), "", "version 99"),
        (text.replacen("\"width\":8", "\"width\":4", 1), "", "don't fit"),
        (text.clone(), "--val-input kept/before.png --val-target kept/after.png", "no --val-input"),
        (text.clone(), "--preset classic", "these settings give"),
    ];
    for (checkpoint, flags, cause) in cases {
        folder.write("look/checkpoint.json", checkpoint);
        folder.fails(
            &format!("train --input kept/before.png --target kept/after.png --out look --resume {flags}"),
            &["checkpoint.json", cause],
        );
    }
}

/// Some JSON with the value at a pointer replaced.
fn edited(text: &str, pointer: &str, value: Value) -> String {
    let mut file: Value = serde_json::from_str(text).unwrap();
    *file.pointer_mut(pointer).expect(pointer) = value;
    file.to_string()
}

#[test]
fn absurd_numbers_in_a_checkpoint_are_refused() {
    let folder = Folder::new();
    folder.link("pair", "tests/formats/v1");
    folder.link("kept", "tests/formats/v3");
    let text = folder.text("kept/checkpoint.json");
    // In Base64, sixteen letters are three floats. Those below are of -1, of 2e38 and of NaN.
    let floats = |pointer: &str, letters: &str| {
        let file: Value = serde_json::from_str(&text).unwrap();
        let stored = file.pointer(pointer).unwrap().as_str().unwrap();
        let whole = stored.len() / 16 - 1;
        json!(letters.repeat(whole) + &stored[16 * whole..])
    };
    let cases = [
        ("/history/0/psnr", json!(2e9), "`history`"),
        ("/history/0/psnr", json!(-1e300), "`history`"),
        ("/history/1/loss", json!(-1), "`history`"),
        ("/history/1/step", json!(u64::MAX), "`history`"),
        ("/step", json!(u64::MAX), "`step`"),
        ("/setbacks", json!(i32::MIN), "`setbacks`"),
        ("/pairs", json!(null), "`pairs`"),
        ("/recipe/steps", json!(u64::MAX), "number of steps"),
        ("/recipe/batch", json!(0), "batch"),
        ("/recipe/patch", json!(1_u64 << 40), "patch"),
        ("/recipe/rate", json!(-1), "learning rate"),
        ("/recipe/steady", json!(1e30), "steadiness"),
        ("/recipe/layers/0/width", json!(1_u64 << 40), "wide"),
        ("/recipe/layers/0/dilation", json!(u64::MAX), "dilation"),
        ("/latest/optimiser_steps", json!(u64::MAX), "`latest`"),
        ("/latest/moments", floats("/latest/moments", "AACAvwAAgL8AAIC/"), "`latest`"),
        ("/best", floats("/best", "mXYWf5l2Fn+ZdhZ/"), "`best`"),
        ("/best", floats("/best", "////////////////"), "not finite"),
        ("/best", json!(""), "don't fit"),
    ];
    for (pointer, value, cause) in cases {
        folder.write("look/checkpoint.json", edited(&text, pointer, value));
        let line = "train --input pair/before.png --target pair/after.png --out look --resume --device cpu";
        folder.fails(line, &["checkpoint.json", cause]);
    }
}

#[test]
fn absurd_numbers_in_a_style_are_refused() {
    let folder = Folder::new();
    let text = Style::builtin("depth").unwrap().to_json();
    let cases = [
        ("/scores/psnr", json!(2e9), "`psnr`"),
        ("/scores/ssim", json!(-7), "`ssim`"),
        ("/training/steps", json!(u64::MAX), "`steps`"),
        ("/depth_range/0", json!(-1), "`depth_range`"),
        ("/depth_range/1", json!(1e39), "`depth_range`"),
        ("/layers/0/levels", json!(u32::MAX), "levels"),
        ("/layers/0/scales/0", json!(i32::MAX), "scales"),
        ("/layers/0/weights/0", json!(i32::MIN), "weights"),
        ("/layers/0/dilation", json!(u64::MAX), "dilation"),
    ];
    for (pointer, value, cause) in cases {
        folder.write("bad.json", edited(&text, pointer, value));
        folder.fails("info bad.json", &["bad.json", cause]);
    }

    // Each scale is the largest that a layer may have.
    let mut deep = folder.style("deep", ["4:linear"; 32].join(",").parse().unwrap()).to_json();
    for layer in 0..32 {
        deep = edited(&deep, &format!("/layers/{layer}/scales"), json!([49, 49, 49, 49]));
    }
    folder.write("bad.json", deep);
    folder.fails("info bad.json", &["bad.json", "overflow"]);
}

#[test]
fn a_file_past_its_limit_is_refused_even_from_a_pipe() {
    let folder = Folder::new();
    let mut endless = Command::new("sh");
    endless.args(["-c", "yes | \"$0\" info /dev/stdin", env!("CARGO_BIN_EXE_scumble")]);
    assert_says(&folder.exits(1, &mut endless).stderr, &["larger than 16 MiB"]);

    folder.link("pair", "tests/formats/v1");
    folder.write("look/checkpoint.json", "");
    let checkpoint = std::fs::File::options().write(true).open(folder.path("look/checkpoint.json")).unwrap();
    checkpoint.set_len(1 << 36).unwrap();
    let line = "train --input pair/before.png --target pair/after.png --out look --resume";
    folder.fails(line, &["checkpoint.json", "larger than 128 MiB"]);
}

/// Runs a style's layers as `docs/style-file.md` describes them, knowing nothing else.
fn run_as_documented(style: &serde_json::Value, frame: &scumble_model::Frame) -> Vec<Vec<f32>> {
    let numbers = |value: &serde_json::Value| serde_json::from_value::<Vec<f32>>(value.clone()).unwrap();
    let input = Vec::from_iter((0..frame.area()).map(|at| {
        let [red, green, blue, _] = frame.pixels.unit(at).map(|it| 2.0 * it - 1.0);
        vec![red, green, blue, (frame.depth.as_ref().unwrap()[at] + 1.0 / 16.0).log2() / 2.0 + 1.0]
    }));
    let mut before = input.clone();
    for layer in style["layers"].as_array().unwrap() {
        let [scales, weights] = ["scales", "weights"].map(|key| numbers(&layer[key]));
        let dilation = layer["dilation"].as_u64().unwrap() as usize;
        let run = |at: usize| {
            let near =
                |place: usize, tap: usize, side: usize| (place + tap * dilation).saturating_sub(dilation).min(side - 1);
            let tap = |tap: usize| {
                near(at / frame.width, tap / 3, frame.height) * frame.width
                    + near(at % frame.width, tap % 3, frame.width)
            };
            let mut rows = Vec::from_iter((0..if dilation > 0 { 9 } else { 1 }).flat_map(|it| before[tap(it)].clone()));
            rows.extend(input[at].iter().filter(|_| layer["reads_input"] == true));
            rows.push(1.0);
            assert_eq!(weights.len(), rows.len() * scales.len());
            let sum = |column: usize| {
                rows.iter().zip(weights[column..].iter().step_by(scales.len())).map(|(a, b)| a * b).sum::<f32>()
            };
            let sums =
                Vec::from_iter(scales.iter().enumerate().map(|(column, code)| sum(column) * (code / 4.0 - 8.0).exp2()));
            let gate = |column: usize| 1.0 + (-4.0 * sums[column / 4 * 4 + (column + 3) % 4]).exp();
            Vec::from_iter(
                (0..sums.len()).map(|it| if layer["activation"] == "gate" { sums[it] / gate(it) } else { sums[it] }),
            )
        };
        before = (0..frame.area()).map(run).collect();
    }
    before
}

#[test]
fn the_weights_lie_as_the_manual_says() {
    let style = scumble_model::Style::builtin("depth").unwrap();
    let frame = scumble_model::testing::frame(20, 14, 1);
    let changes = run_as_documented(&serde_json::from_str(&style.to_json()).unwrap(), &frame);
    let expected = scumble_model::reference::apply(&style, &frame, Default::default());
    for (at, change) in changes.iter().enumerate() {
        let found = (frame.pixels.unit(at)[0] + change[0]).clamp(0.0, 1.0);
        assert!((found - expected.unit(at)[0]).abs() < 1.0 / 255.0, "at {at}");
    }
}
