//! Colours that the pairs never showed.

use scumble_model::{Frame, testing};

use crate::support::{Folder, map, opaque};

/// Darker, and in bands, which a network follows with steep slopes that have no reason to end.
fn banded(frame: &Frame) -> Frame {
    map(frame, |[red, green, blue, alpha]| {
        let darkening = green % 12 + green / 8;
        [red.saturating_sub(darkening), green - darkening.min(green), blue.saturating_sub(darkening), alpha]
    })
}

#[test]
fn a_look_that_has_seen_only_browns_keeps_other_colours_sensible() {
    let folder = Folder::new();
    let browns = map(&opaque([160, 120], 1), |[red, green, blue, _]| {
        [70 + green / 3 + red / 32, 50 + green / 3, 40 + green / 3 + blue / 32, 255]
    });
    folder.save("before.png", &browns);
    folder.save("after.png", &banded(&browns));
    let corner = |x: usize, _| {
        [1, 2, 4, 0].map(|bit| {
            if bit == 0 {
                255
            } else if (x / 24) & bit != 0 {
                215
            } else {
                40
            }
        })
    };
    let colours = Frame::from_fn(8 * 24, 24, corner);
    folder.save("colours.png", &colours);

    for loss in ["pixel", "texture"] {
        let flags = "--layers 8:3x3,16,16,4 --steps 2500 --batch 8 --patch 24 --device cpu --out look";
        folder.run(&format!("train --input before.png --target after.png --loss {loss} {flags}"));
        folder.run("apply look colours.png --path cpu --out result.png");
        let middles =
            |frame: &Frame| Frame::from_fn(8, 1, |x, _| frame.pixels.eight(12 * frame.width + 24 * x + 12)).pixels;
        let gap = testing::largest_difference(&middles(&folder.picture("result.png")), &middles(&banded(&colours)));
        assert!(gap < 70.0, "with the {loss} loss, a colour is off by {gap}");
    }
}
