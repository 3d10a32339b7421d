//! Training against flicker.

use scumble_model::Frame;

use crate::support::{Folder, map};

/// Soft rings, which have slid so many pixels to the left.
fn rings(seed: usize, slid: f32) -> Frame {
    Frame::from_fn(64, 48, |x, y| {
        let radius = (x as f32 + slid - 9.0 * seed as f32).hypot(y as f32 - 7.0 * seed as f32);
        let grey = (128.0 + 70.0 * (radius * (0.5 + 0.05 * seed as f32)).sin()) as u8;
        [grey, grey, grey, 255]
    })
}

/// The flicker that a look adds to rings that creep, and its score on them.
fn added_flicker_and_score(look: fn(&Frame) -> Frame, motion: &str) -> [f64; 2] {
    let folder = Folder::new();
    for seed in [0, 1, 2, 4, 5] {
        folder.save(&format!("before/{seed}.png"), &rings(seed, 0.0));
        folder.save(&format!("after/{seed}.png"), &look(&rings(seed, 0.0)));
    }
    for index in 0..6 {
        folder.save(&format!("frames/{index}.png"), &rings(3, 0.3 * index as f32));
    }
    folder.save("wanted.png", &look(&rings(3, 0.0)));
    let train = "train --input before --target after --preset classic --batch 4 --patch 24 --steps 1000 --device cpu";
    folder.run(&format!("{train} --motion {motion} --out look"));
    let sequence = folder.json("eval look --sequence frames");
    let added = sequence["flicker"].as_f64().unwrap() - sequence["input_flicker"].as_f64().unwrap();
    [added, folder.json("eval look --input frames/0.png --target wanted.png")["psnr"].as_f64().unwrap()]
}

#[test]
fn motion_steadies_a_steep_look() {
    let steep = |frame: &Frame| {
        map(frame, |[grey, ..]| {
            let stepped = (6 * (i32::from(grey) - 128) + 128).clamp(30, 220) as u8;
            [stepped, stepped, stepped, 255]
        })
    };
    let [[plain, _], [steadied, psnr]] = ["0", "4"].map(|motion| added_flicker_and_score(steep, motion));
    assert!(steadied < 0.6 * plain && psnr > 22.0, "{steadied} against {plain}, at {psnr} dB");
}

#[test]
fn motion_does_not_blur_a_look_that_adds_no_flicker() {
    let [_, psnr] = added_flicker_and_score(|frame| map(frame, |[r, g, b, a]| [r + 20, g / 2, b, a]), "4");
    assert!(psnr > 45.0, "{psnr} dB");
}
