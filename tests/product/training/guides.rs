//! Learning from guides.

use scumble_model::{Frame, Rect};

use super::TRAIN;
use crate::support::{Folder, assert_says, map, opaque};

const SIZE: [usize; 2] = [48, 40];

/// Writes a pair whose look darkens the picture where its guide has an edge, and lightens it by the guide's fourth channel.
fn save_pair(folder: &Folder, names: [&str; 2], seed: u64) {
    let before = opaque(SIZE, seed);
    let mut rng = fastrand::Rng::with_seed(seed);
    let ids = Vec::from_iter((0..64).map(|_| [(); 4].map(|()| 255 * u8::from(rng.bool()))));
    let id = |x: usize, y: usize| ids[(x + seed as usize) / 9 % 8 + y / 7 * 8];
    let after = Frame::from_fn(SIZE[0], SIZE[1], |x, y| {
        let is_edge = id(x.saturating_sub(1), y)[0] != id((x + 1).min(SIZE[0] - 1), y)[0];
        let [r, g, b, _] = before.pixels.eight(y * SIZE[0] + x).map(|value| value / 2 + id(x, y)[3] / 4);
        if is_edge { [0, 0, 0, 255] } else { [r, g, b, 255] }
    });
    folder.save(&format!("{}.png", names[0]), &before);
    folder.save(&format!("{}.guide.png", names[0]), &Frame::from_fn(SIZE[0], SIZE[1], id));
    folder.save(&format!("{}.png", names[1]), &after);
}

fn folder() -> Folder {
    let folder = Folder::new();
    for seed in 0..8 {
        save_pair(&folder, [&format!("before/{seed}"), &format!("after/{seed}")], seed);
    }
    folder
}

#[test]
fn a_look_is_learned_from_guides_and_not_without_them() {
    let folder = folder();
    save_pair(&folder, ["new", "new-after"], 99);
    let [with, without] = ["", "--no-guide"].map(|flag| {
        let line = "train --input before --target after --budget 4096 --batch 4 --patch 24 --steps 1500 --device cpu";
        let output = folder.run(&format!("{line} {flag} --out look"));
        assert_eq!(output.stderr.contains("with guides"), flag.is_empty());
        assert!(folder.bytes("look/effect.wgsl").len() <= 4096);
        folder.json("eval look --input new.png --target new-after.png")["psnr"].as_f64().unwrap()
    });
    assert!(with > 32.0 && without < 22.0, "{with} dB with guides, and {without} without");
}

#[test]
fn guides_must_be_everywhere_and_stay_the_same() {
    let folder = folder();
    let train = format!("{TRAIN} --steps 10 --device cpu --out look");
    folder.run(&train);
    folder.fails(&format!("{train} --resume --no-guide"), &["it had", "guides (no --no-guide)"]);
    folder.save("before/3.guide.png", &opaque(SIZE, 5));
    folder.fails(&format!("{train} --resume"), &["other pairs"]);
    folder.save("before/3.guide.png", &opaque(SIZE, 5).crop(Rect { x: 0, y: 0, width: 9, height: 9 }));
    assert!(!folder.fails(&train, &["3.guide.png is 9x9"]).contains("--align"));
    std::fs::remove_file(folder.path("before/3.guide.png")).unwrap();
    folder.fails(&train, &["3.png has none", "--no-guide"]);

    let cells = "train --input before --target after --layers cell:4:1-1 --steps 1 --device cpu --out cells";
    assert_says(&folder.run(cells).stderr, &["the guides are not used"]);
}

#[test]
fn channels_that_the_guides_leave_unused_may_hold_anything_in_a_game() {
    let folder = folder();
    let guide = opaque(SIZE, 7);
    for channels in [1, 2, 3] {
        let as_saved = |[r, g, b, _]: [u8; 4]| [[r, r, r, 255], [r, g, 0, 255], [r, g, b, 255]][channels - 1];
        for seed in 0..8 {
            folder.save(&format!("before/{seed}.guide.png"), &map(&opaque(SIZE, seed + 10), as_saved));
        }
        folder.run(&format!("{TRAIN} --steps 20 --device cpu --out look"));
        assert_eq!(folder.json("info look")["guide_channels"], channels);
        folder.save("saved.png", &map(&guide, as_saved));
        folder.save("game.png", &map(&guide, |pixel| [0, 1, 2, 3].map(|c| if c < channels { pixel[c] } else { 9 })));
        let [saved, in_game] = ["saved", "game"].map(|name| {
            folder.run(&format!("apply look before/0.png --guide {name}.png --out out.png"));
            folder.picture("out.png")
        });
        assert!(saved == in_game, "with {channels} channels");
    }
}
