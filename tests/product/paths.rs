//! Every way of running against the CPU reference.

use fastrand::Rng;
use scumble_model::{
    Controls, DepthCurve, Extras, Frame, Network, Pixels, Style, pictures,
    plan::{Precision, Source},
    reference, testing,
};
use scumble_runtime::{Path, offscreen::Filter};

use crate::support::{GPU, ROOT, assert_within};

const PATHS: [Path; 3] = [Path::Fused, Path::PingPong, Path::Fragment];

fn filtered(style: &Style, path: Path, frame: &Frame) -> Pixels {
    let mut result = frame.clone();
    Filter::new(&GPU, style, path).apply(&mut result, Controls::default()).unwrap();
    result.pixels
}

fn check(style: &Style, frames: &[Frame], controls: Controls) {
    let guides = Vec::from_iter(frames.iter().map(testing::guide));
    let extras = |index: usize| {
        let mut extras = Extras::default();
        extras.guide = Some(&guides[index]);
        extras
    };
    let expected = Vec::from_iter(
        (0..frames.len()).map(|index| reference::apply_with(style, &frames[index], controls, extras(index))),
    );
    let bound = if style.notes.half_precision { 2.0 } else { 1.0 };
    for path in PATHS {
        let mut filter = Filter::new(&GPU, style, path);
        for (index, (mut frame, expected)) in frames.iter().cloned().zip(&expected).enumerate() {
            filter.apply_with(&mut frame, controls, extras(index)).unwrap();
            let what = format!("{path:?} with '{}' at {:?}", style.network(), frame.size());
            assert_within(bound, &frame.pixels, expected, &what);
        }
    }
}

/// A test picture in 16 bits, with values between those that 8 bits have.
fn fine_frame(width: usize, height: usize, seed: u64) -> Frame {
    let eight = testing::frame(width, height, seed);
    let values = (0..eight.area()).map(|index| eight.pixels.unit(index).map(|value| value + 0.001));
    Frame { pixels: Pixels::Sixteen(vec![]).alike(values), depth: eight.depth.clone(), width, height }
}

#[test]
fn random_networks_agree_at_random_sizes() {
    let mut rng = Rng::with_seed(7);
    for seed in 0..14 {
        let mut style = testing::style(testing::network(seed), seed);
        style.notes.half_precision = seed % 3 == 2;
        style.notes.full_precision_layers = Some(seed as usize % 4);
        let sizes = [[1, 1], [3, 5], [rng.usize(1..300), rng.usize(1..20)], [rng.usize(1..40), rng.usize(1..150)]];
        let frames = sizes.map(|[width, height]| testing::frame(width, height, seed));
        check(&style, &frames, Controls::new(0.5 + 0.5 * rng.f32(), 0.5 + rng.f32()));
    }
}

#[test]
fn plans_with_branches_and_shared_weights_agree() {
    for seed in 0..6 {
        let style = testing::style(testing::branching_network(seed), seed);
        let frames = [[1, 1], [261, 9], [7, 90]].map(|[width, height]| testing::frame(width, height, seed));
        check(&style, &frames, Controls::new(0.8, 1.3));
    }
}

#[test]
fn networks_with_levels_agree_at_odd_sizes() {
    for seed in 0..6 {
        let mut style = testing::style(testing::wide_network(seed), seed);
        style.notes.half_precision = seed == 4;
        let frames = [[1, 1], [2, 3], [531, 10], [37, 92]].map(|[width, height]| testing::frame(width, height, seed));
        check(&style, &frames, Controls::new(0.8, 1.3));
    }
}

#[test]
fn networks_with_a_guide_agree_and_have_no_seam() {
    for seed in 0..4 {
        let mut style = testing::style(testing::guided_network(seed), seed);
        style.notes.half_precision = seed == 2;
        let frames = [[1, 1], [261, 10], [17, 60]].map(|[width, height]| testing::frame(width, height, seed));
        check(&style, &frames, Controls::new(0.8, 1.3));
    }
    let style = testing::style("4:3x3".parse::<Network>().unwrap().with_guide(4).unwrap(), 1);
    let mut frame = testing::frame(GPU.device().limits().max_texture_dimension_2d as usize + 5, 3, 3);
    check(&style, std::slice::from_ref(&frame), Controls::default());
    let guide = testing::guide(&frame);
    let mut extras = Extras::default();
    extras.guide = Some(&guide);
    let expected = reference::apply_with(&style, &frame, Controls::default(), extras);
    assert!(testing::largest_difference(&expected, &reference::apply(&style, &frame, Controls::default())) > 20.0);
    scumble_cpu::apply_with(&style, &mut frame, Controls::default(), extras);
    assert_within(1.0, &frame.pixels, &expected, "the CPU");
}

#[test]
fn cells_make_the_same_marks_on_every_path() {
    for seed in [0, 2] {
        let style = testing::style(testing::cell_network(seed), seed);
        let frames = [[1, 1], [2, 3], [531, 10], [37, 92]].map(|[width, height]| testing::frame(width, height, seed));
        let mut controls = Controls::new(0.8, 1.0);
        let unseeded = reference::apply(&style, &frames[3], controls);
        controls.marks_seed = u32::MAX - seed as u32;
        assert!(testing::largest_difference(&reference::apply(&style, &frames[3], controls), &unseeded) > 5.0);
        check(&style, &frames, controls);
    }
}

#[test]
fn marks_have_no_seam_beyond_8k() {
    let side = GPU.device().limits().max_texture_dimension_2d as usize + 5;
    let style = testing::style("cell:4:1-1".parse().unwrap(), 3);
    let mut frames = [testing::frame(side, 3, 3), testing::frame(2, side, 3)];
    check(&style, &frames, Controls::default());
    for frame in &mut frames {
        let expected = reference::apply(&style, frame, Controls::default());
        scumble_cpu::apply(&style, frame, Controls::default());
        assert_within(1.0, &frame.pixels, &expected, "the CPU");
    }
}

#[test]
fn levels_and_waves_have_no_seam_beyond_8k() {
    let side = GPU.device().limits().max_texture_dimension_2d as usize + 5;
    let mut style = testing::style("4,4:down,4:down:3x3,4:down,4:up,4:up,4:up:waves".parse().unwrap(), 3);
    let frames = [testing::frame(side, 3, 3), testing::frame(2, side, 3)];
    check(&style, &frames, Controls::default());
    for mut frame in frames {
        let expected = reference::apply(&style, &frame, Controls::default());
        scumble_cpu::apply(&style, &mut frame, Controls::default());
        assert_within(1.0, &frame.pixels, &expected, "the CPU");
    }
    style.notes.half_precision = true;
    check(&style, &[testing::frame(side, 2, 4)], Controls::default());
}

#[test]
fn random_styles_draw_pictures_that_are_neither_flat_nor_saturated() {
    for seed in 0..14 {
        for network in [testing::network(seed), testing::branching_network(seed), testing::wide_network(seed)] {
            let frame = testing::frame(30, 30, seed);
            let result = reference::apply(&testing::style(network, seed), &frame, Controls::default());
            let samples = (0..frame.area()).flat_map(|index| result.eight(index));
            assert!(samples.filter(|value| (1..255).contains(value)).count() > 3000, "seed {seed}");
            assert!(testing::largest_difference(&result, &frame.pixels) > 20.0, "seed {seed}");
        }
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

/// A 16-bit picture shows what 8 bits hide: 32-bit floats stay within a hundredth of a 255th, and 16-bit floats don't.
/// The fused path is one dispatch here, so only its arithmetic can do the rounding.
#[test]
fn a_style_that_bears_16_bit_floats_really_runs_in_them() {
    let has_f16 = GPU.device().features().contains(wgpu::Features::SHADER_F16);
    assert!(has_f16, "this test needs an adapter with 16-bit floats, and {} has none", GPU.name());
    let mut style = testing::style(Network::classic(), 2);
    let frame = fine_frame(40, 30, 2);
    let expected = reference::apply(&style, &frame, Controls::default());
    for path in PATHS {
        style.notes.half_precision = false;
        assert_within(0.01, &filtered(&style, path, &frame), &expected, &format!("{path:?} in 32 bits"));
        style.notes.half_precision = true;
        let gap = testing::largest_difference(&filtered(&style, path, &frame), &expected);
        assert!(gap > 0.025 && gap <= 2.0, "{path:?} in 16 bits is off by {gap}/255");
    }
}

#[test]
fn every_built_in_look_bears_16_bit_floats() {
    let read = |name: &str| pictures::read(format!("{ROOT}/data/pairs/before-with-depth/val/{name}").as_ref()).unwrap();
    let grey = read("000.depth.png");
    let frame =
        Frame { depth: Some((0..grey.area()).map(|index| grey.pixels.unit(index)[0]).collect()), ..read("000.png") };
    for name in Style::builtin_names() {
        let style = Style::builtin(name).unwrap();
        assert!(style.notes.half_precision, "{name}");
        let result = |precision| {
            let round = |number| half::f16::from_f32(number).to_f32();
            let (plan, weights) = (style.network().plan(), style.weights());
            let changes = reference::rounded_changes(
                plan,
                &weights,
                &frame,
                frame.whole(),
                Controls::default(),
                precision,
                round,
            );
            let shown =
                |index: usize| [0, 1, 2, 3].map(|channel| frame.pixels.unit(index)[channel] + changes[index][channel]);
            Pixels::Sixteen(vec![]).alike((0..frame.area()).map(shown))
        };
        assert_within(2.0, &result(style.precision()), &result(Precision::Full), name);
    }
}

#[test]
fn a_network_too_large_for_one_dispatch_agrees() {
    let style = testing::style("4,12:3x3:d4,4,12:3x3:d5:input,4:3x3:d9".parse().unwrap(), 0);
    check(&style, &[testing::frame(140, 45, 0)], Controls::default());
}

#[test]
fn a_picture_wider_than_any_texture_has_no_seam() {
    let side = GPU.device().limits().max_texture_dimension_2d as usize + 5;
    for source in Source::OPTIONAL {
        let style = testing::style(format!("4:3x3:{},4:3x3", source.name()).parse().unwrap(), 3);
        check(&style, &[testing::frame(side, 3, 3), testing::frame(2, side, 3)], Controls::default());
    }
}

#[test]
fn flat_grey_stays_flat_to_the_corners() {
    let style = testing::style(Network::wide(), 4);
    let grey = Frame::from_fn(133, 41, |_, _| [128, 128, 128, 255]);
    let mut on_cpu = grey.clone();
    scumble_cpu::apply(&style, &mut on_cpu, Controls::default());
    for pixels in PATHS.map(|path| filtered(&style, path, &grey)).into_iter().chain([on_cpu.pixels]) {
        assert!((0..grey.area()).all(|index| pixels.eight(index) == pixels.eight(0)));
    }
}
