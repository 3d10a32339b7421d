//! Learning looks that need the source `noise`.

use scumble_model::{
    Frame, Style,
    plan::{Site, Source},
};

use crate::support::{Folder, opaque};

/// Grain that is stronger in bright green, from the very noise that a network is given.
fn grain(frame: &Frame) -> Frame {
    Frame::from_fn(frame.width, frame.height, |x, y| {
        let [red, green, blue, alpha] = frame.pixels.eight(y * frame.width + x);
        let [noise, ..] = Source::Noise.at(Site { pixel: [x as u32, y as u32], ..Site::default() });
        let add = |value: u8| (f32::from(value) + 0.2 * f32::from(green) * noise).round() as u8;
        [add(red), add(green), add(blue), alpha]
    })
}

/// Trains on grainy pairs, and gives the score on a larger picture that was not among them.
fn score(folder: &Folder, layers: &str, device: &str) -> f64 {
    let flags = format!("--layers {layers} --device {device} --steps 600 --batch 4 --patch 24");
    folder.run(&format!("train --input before --target after --out look {flags}"));
    folder.json("eval look --input new.png --target new-after.png")["psnr"].as_f64().unwrap()
}

#[test]
fn grain_is_learned_on_both_devices_and_only_with_noise() {
    let folder = Folder::new();
    folder.pairs(8, [48, 40], grain);
    folder.save("new.png", &opaque([70, 90], 99));
    folder.save("new-after.png", &grain(&opaque([70, 90], 99)));

    let without = score(&folder, "8,4:input", "cpu");
    assert!(without < 27.0, "{without} dB without noise");
    assert!(folder.text("look/style.json").contains("\"version\": 1"), "older releases can run this one");
    for device in ["cpu", "gpu"] {
        let with = score(&folder, "8:noise,4:input:noise", device);
        assert!(with > 40.0, "{with} dB with noise, on the {device}");
    }
    assert!(folder.text("look/style.json").contains("\"version\": 2"));
    assert_eq!(Style::load(folder.path("look")).unwrap().network().to_string(), "8:noise:gate,4:input:noise");
}
