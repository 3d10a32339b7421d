//! `--align`.

use scumble_model::{Frame, Rect};
use scumble_pictures::align::resized;

use crate::support::{Folder, assert_says, tint};

const TRAIN: &str = "train --input before.png --target after.png --layers 4,4:input --steps 600 --batch 4 --out look";

/// Overlapping discs of random colours.
fn discs() -> Frame {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut disc =
        |_| ([rng.usize(..640), rng.usize(..480)], rng.usize(12..60), [rng.u8(..), rng.u8(..), rng.u8(..), 255]);
    let discs = Vec::from_iter((0..150).map(&mut disc));
    let colour = |x: usize, y: usize| {
        let covering = discs
            .iter()
            .find(|(centre, radius, _)| x.abs_diff(centre[0]).pow(2) + y.abs_diff(centre[1]).pow(2) < radius.pow(2));
        covering.map_or([128, 128, 128, 255], |&(.., colour)| colour)
    };
    resized(&Frame::from_fn(640, 480, colour), [320, 240])
}

fn score(folder: &Folder) -> f64 {
    folder.json("info look")["scores"]["psnr"].as_f64().unwrap()
}

#[test]
fn a_shift_is_warned_of_and_undone() {
    let folder = Folder::new();
    let whole = discs();
    folder.save("before.png", &whole.crop(Rect { x: 5, y: 5, width: 300, height: 220 }));
    folder.save("after.png", &tint(&whole.crop(Rect { x: 2, y: 7, width: 300, height: 220 })));
    assert_says(&folder.run(TRAIN).stderr, &["shifted by (3, -2)", "add --align"]);
    assert!(score(&folder) < 25.0);

    let output = folder.run(&format!("{TRAIN} --align"));
    assert_says(&output.stderr, &["after.png was moved by (3", "which has been undone"]);
    assert!(!output.stderr.contains("warning") && score(&folder) > 40.0, "{}", output.stderr);
    folder.fails(&format!("{TRAIN} --resume"), &["--align"]);
}

#[test]
fn a_crop_and_another_size_are_refused_and_undone() {
    let folder = Folder::new();
    let before = discs();
    folder.save("before.png", &before);
    folder.save("after.png", &resized(&tint(&before.crop(Rect { x: 11, y: 4, width: 300, height: 230 })), [512, 384]));
    folder.fails(TRAIN, &["512x384", "or add --align"]);
    folder.run(&format!("{TRAIN} --align"));
    assert!(score(&folder) > 38.0, "{}", score(&folder));

    folder.save("after.png", &Frame::from_fn(200, 200, |_, _| [9, 9, 9, 255]));
    folder.fails(&format!("{TRAIN} --align"), &["cannot align", "after.png", "no visible edges"]);
}
