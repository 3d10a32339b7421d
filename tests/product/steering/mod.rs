//! What a game sets besides the strength: the scale, the marks' offset, guides, masks, fades and HDR.

mod blending;
mod guides;
mod hdr;
mod scale;

use scumble_model::{Extras, reference, testing};
use scumble_runtime::{Path, offscreen::Filter};

use crate::support::{GPU, assert_within, moved, steered_styles};

#[test]
fn every_path_agrees_at_any_scale_and_offset_with_a_mask_and_a_fade() {
    let mut at_learned_size = moved(3.0);
    at_learned_size.at_learned_size = true;
    let cases = [
        (moved(1.0), [37, 92]),
        (moved(0.6), [41, 9]),
        (moved(2.7), [401, 30]),
        (moved(8.0), [1, 1]),
        (at_learned_size, [50, 33]),
    ];
    let pictures = [testing::frame(9, 70, 1), testing::frame(37, 92, 2), testing::frame(41, 92, 4)];
    let mut extras = Extras::default();
    [extras.mask, extras.under, extras.guide] = pictures.each_ref().map(Some);

    for style in steered_styles() {
        let mut filters =
            [Path::Fused, Path::PingPong, Path::Fragment].map(|path| (path, Filter::new(&GPU, &style, path)));
        for (controls, [width, height]) in cases {
            let frame = testing::frame(width, height, 3);
            let expected = reference::apply_with(&style, &frame, controls, extras);
            let what = format!("with '{}' at {}", style.network(), controls.scale);
            let mut result = frame.clone();
            scumble_cpu::apply_with(&style, &mut result, controls, extras);
            assert_within(1.0, &result.pixels, &expected, &format!("the CPU {what}"));
            for (path, filter) in &mut filters {
                let mut result = frame.clone();
                filter.apply_with(&mut result, controls, extras).unwrap();
                assert_within(1.0, &result.pixels, &expected, &format!("{path:?} {what}"));
            }
        }
    }
}

#[test]
fn a_picture_too_large_for_the_device_is_scaled_all_the_same() {
    let side = GPU.device().limits().max_texture_dimension_2d as usize;
    let style = testing::style("4:3x3".parse().unwrap(), 1);
    let mut frame = testing::frame(side - 5, 2, 1);
    let expected = reference::apply(&style, &frame, moved(0.5));
    Filter::new(&GPU, &style, Path::Fragment).apply(&mut frame, moved(0.5)).unwrap();
    assert_within(1.0, &frame.pixels, &expected, "a wide picture");
}
