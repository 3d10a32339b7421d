//! Every way of running against the CPU reference.

use fastrand::Rng;
use scumble_model::{Controls, DepthCurve, Frame, Network, Pixels, Style, reference, testing};
use scumble_runtime::{Path, offscreen::Filter};

use crate::support::{GPU, assert_within};

const PATHS: [Path; 3] = [Path::Fused, Path::PingPong, Path::Fragment];

fn check(style: &Style, frames: &[Frame], controls: Controls) {
    let expected: Vec<_> = frames.iter().map(|frame| reference::apply(style, frame, controls)).collect();
    for path in PATHS {
        let mut filter = Filter::new(&GPU, style, path);
        for (mut frame, expected) in frames.iter().cloned().zip(&expected) {
            filter.apply(&mut frame, controls).unwrap();
            let what = format!("{path:?} with {} at {:?}", style.network(), frame.size());
            assert_within(if style.notes.half_precision { 2.0 } else { 1.0 }, &frame.pixels, expected, &what);
        }
    }
}

#[test]
fn random_networks_agree_at_random_sizes() {
    let mut rng = Rng::with_seed(7);
    for seed in 0..14 {
        let mut style = testing::style(testing::network(seed), seed);
        style.notes.half_precision = seed % 3 == 2;
        let sizes = [[1, 1], [3, 5], [rng.usize(1..300), rng.usize(1..20)], [rng.usize(1..40), rng.usize(1..150)]];
        let frames = sizes.map(|[width, height]| testing::frame(width, height, seed));
        check(&style, &frames, Controls::new(0.5 + 0.5 * rng.f32(), 0.5 + rng.f32()));
    }
}

#[test]
fn random_styles_draw_pictures_that_are_neither_flat_nor_saturated() {
    for seed in 0..14 {
        let (style, frame) = (testing::style(testing::network(seed), seed), testing::frame(30, 30, seed));
        let result = reference::apply(&style, &frame, Controls::default());
        let inside = (0..900).flat_map(|index| result.eight(index)).filter(|value| (1..255).contains(value)).count();
        assert!(inside > 3000 && testing::largest_difference(&result, &frame.pixels) > 20.0, "seed {seed}");
    }
}

#[test]
fn the_presets_agree_in_both_precisions() {
    for (network, half) in [(Network::classic(), false), (Network::classic(), true), (Network::wide(), true)] {
        let mut style = testing::style(network.with_depth(Some(DepthCurve::Log)), 0);
        style.notes.half_precision = half;
        check(&style, &[testing::frame(259, 67, 0)], Controls::default());
    }
}

#[test]
fn a_network_too_large_for_one_dispatch_agrees() {
    let style = testing::style("4,12:3x3:d4,4,12:3x3:d5:input,4:3x3:d9".parse().unwrap(), 0);
    check(&style, &[testing::frame(140, 45, 0)], Controls::default());
}

#[test]
fn sixteen_bits_stay_sixteen() {
    let (style, eight) = (testing::style(Network::classic(), 2), testing::frame(20, 9, 2));
    let fine = (0..eight.area()).map(|index| eight.pixels.unit(index).map(|value| value + 0.001));
    let mut frame = eight.with_pixels(Pixels::Sixteen(vec![]).alike(fine));
    let expected = reference::apply(&style, &frame, Controls::default());
    Filter::new(&GPU, &style, Path::Fused).apply(&mut frame, Controls::default()).unwrap();
    assert_within(0.01, &frame.pixels, &expected, "a 16-bit picture");
}

#[test]
fn a_picture_wider_than_any_texture_has_no_seam() {
    let width = GPU.device().limits().max_texture_dimension_2d as usize + 5;
    let style = testing::style("4:3x3:position,4:3x3".parse().unwrap(), 3);
    check(&style, &[testing::frame(width, 3, 3), testing::frame(2, width, 3)], Controls::default());
}

#[test]
fn flat_grey_stays_flat_to_the_corners() {
    let (style, grey) = (testing::style(Network::wide(), 4), Frame::from_fn(133, 41, |_, _| [128, 128, 128, 255]));
    let mut results = vec![grey; 4];
    scumble_cpu::apply(&style, &mut results[3], Controls::default());
    for (frame, path) in results.iter_mut().zip(PATHS) {
        Filter::new(&GPU, &style, path).apply(frame, Controls::default()).unwrap();
    }
    for frame in results {
        assert!((0..frame.area()).all(|index| frame.pixels.eight(index) == frame.pixels.eight(0)));
    }
}
