//! Style files and checkpoints: old ones open, and damaged ones are explained.

use scumble_model::{Network, Style};

use crate::support::{Folder, assert_says, assert_within};

/// Version 2 has noise, so its stored picture also pins the hash.
#[test]
fn styles_and_checkpoints_of_every_version_open_whole() {
    for version in [1, 2] {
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
        assert_says(&folder.text("look/checkpoint.json"), &[&format!("\"version\":{version}")]);
        let stored_psnr = style.notes.scores.unwrap().psnr;
        let resumed_psnr = Style::load(folder.path("look")).unwrap().notes.scores.unwrap().psnr;
        assert!(resumed_psnr > stored_psnr - 1.0, "{resumed_psnr} dB, from {stored_psnr}");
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
