mod direct;
mod products;

use std::sync::LazyLock;

use super::{Vgg, Workspace};
use crate::{KEPT_CHANNELS, SHAPES, Weights};

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| Weights::random(7));
static VGG: LazyLock<Vgg> = LazyLock::new(|| Vgg::new(&WEIGHTS));

fn noise([width, height]: [usize; 2], seed: u64) -> Vec<[f32; 3]> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..width * height).map(|_| [random.f32(), random.f32(), random.f32()]).collect()
}

/// Symmetric matrices, which are the gradients of a loss that is linear in the Gram matrices.
fn gram_gradients(scale: f32) -> [Vec<f32>; 4] {
    let mut random = fastrand::Rng::with_seed(3);
    KEPT_CHANNELS.map(|channels| {
        let mut matrix = vec![0.0; channels * channels];
        for row in 0..channels {
            for column in 0..=row {
                let value = (random.f32() - 0.5) * scale;
                matrix[row * channels + column] = value;
                matrix[column * channels + row] = value;
            }
        }
        matrix
    })
}

fn slices(matrices: &[Vec<f32>; 4]) -> [&[f32]; 4] {
    matrices.each_ref().map(Vec::as_slice)
}

fn doubles(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// No value may be off by more than a ten-thousandth of the largest.
#[track_caller]
fn assert_close(found: &[f32], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    let largest = expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
    for (index, (found, expected)) in doubles(found).iter().zip(expected).enumerate() {
        assert!((found - expected).abs() < 1e-4 * largest, "value {index} is {found}, not {expected}");
    }
}

fn check_against_direct(vgg: &Vgg, size: [usize; 2]) {
    let rgb = noise(size, 1);
    let mut workspace = Workspace::default();
    vgg.forward(&mut workspace, &rgb, size);
    let mut maps = direct::forward(&WEIGHTS, &doubles(rgb.as_flattened()), size);
    for (index, map) in maps.iter_mut().enumerate() {
        if let Some(kept) = SHAPES[index].kept {
            assert_close(workspace.map(kept), &map.values);
            assert_close(workspace.gram(kept), &map.gram());
        }
        assert_close(workspace.activations[index].floats(), &map.values);
        // A value near zero may be rounded to either side of ReLU's corner, and both gradients must take the same side.
        map.values = doubles(workspace.activations[index].floats());
    }
    let matrices = gram_gradients(1.0);
    let expected = direct::backward(&WEIGHTS, &maps, slices(&matrices));
    assert_close(vgg.backward(&mut workspace, slices(&matrices)).as_flattened(), &expected);
}

#[test]
fn both_passes_match_the_definition() {
    for size in [[8, 8], [40, 24], [8, 56]] {
        check_against_direct(&VGG, size);
    }
}

#[test]
fn every_width_of_vector_matches_the_definition() {
    check_against_direct(&Vgg::with_vectors(pulp::Scalar, &WEIGHTS), [16, 8]);
    check_against_direct(&Vgg::with_vectors(pulp::Scalar128b, &WEIGHTS), [16, 8]);
    check_against_direct(&Vgg::with_vectors(pulp::Scalar512b, &WEIGHTS), [16, 8]);
}

#[test]
fn a_large_picture_matches_a_crop_of_it() {
    // Every layer has several blocks of tiles, and the first blocks are shorter than a row of tiles.
    let [width, height] = [264, 200];
    // The last pixels of each map see too little of the picture to know of the cut.
    let side = 64;
    let rgb = noise([width, height], 1);
    let mut crop = Vec::new();
    for row in rgb.chunks(width).skip(height - side) {
        crop.extend(&row[width - side..]);
    }
    let mut whole = Workspace::default();
    let mut part = Workspace::default();
    VGG.forward(&mut whole, &rgb, [width, height]);
    VGG.forward(&mut part, &crop, [side, side]);
    for (kept, channels) in KEPT_CHANNELS.into_iter().enumerate() {
        let last_pixels = |map: &[f32]| map[map.len() - 3 * channels..].to_vec();
        assert_close(&last_pixels(whole.map(kept)), &doubles(&last_pixels(part.map(kept))));
    }
}

#[test]
fn the_gradient_matches_finite_differences() {
    let size = [16, 8];
    let rgb = noise(size, 1);
    let matrices = gram_gradients(1.0);
    let mut workspace = Workspace::default();
    VGG.forward(&mut workspace, &rgb, size);
    let gradient = doubles(VGG.backward(&mut workspace, slices(&matrices)).as_flattened());

    for seed in 2..4 {
        let direction: Vec<f64> = noise(size, seed).as_flattened().iter().map(|value| f64::from(value - 0.5)).collect();
        let loss = |step: f64| -> f64 {
            let moved = rgb.as_flattened().iter().zip(&direction).map(|(value, way)| f64::from(*value) + step * way);
            let maps = direct::forward(&WEIGHTS, &moved.collect::<Vec<_>>(), size);
            let term = |(map, shape): (&direct::Map, crate::Shape)| Some((shape.kept?, map.gram()));
            maps.iter().zip(SHAPES).filter_map(term).map(|(kept, gram)| dot(&gram, &doubles(&matrices[kept]))).sum()
        };
        let expected = (loss(1e-7) - loss(-1e-7)) / 2e-7;
        let found = dot(&gradient, &direction);
        assert!((found - expected).abs() < 1e-3 * expected.abs(), "the slope is {found}, not {expected}");
    }
}

#[test]
fn the_gradient_scales_exactly_with_the_loss() {
    let mut workspace = Workspace::default();
    VGG.forward(&mut workspace, &noise([16, 16], 1), [16, 16]);
    let plain = VGG.backward(&mut workspace, slices(&gram_gradients(1.0))).as_flattened().to_vec();
    for scale in [0.0, 2.0_f32.powi(-100), 2.0_f32.powi(60)] {
        let expected: Vec<f32> = plain.iter().map(|value| value * scale).collect();
        assert_eq!(VGG.backward(&mut workspace, slices(&gram_gradients(scale))).as_flattened(), expected);
    }
}

#[test]
fn a_used_workspace_gives_the_same_results_in_the_same_memory() {
    let matrices = gram_gradients(1.0);
    let run = |workspace: &mut Workspace, size| {
        VGG.forward(workspace, &noise(size, 1), size);
        let gradient = VGG.backward(workspace, slices(&matrices)).to_vec();
        (gradient, [0, 1, 2, 3].map(|kept| workspace.gram(kept).to_vec()))
    };
    let mut used = Workspace::default();
    run(&mut used, [48, 40]);
    let memory = used.map(0).as_ptr();
    assert!(run(&mut used, [24, 32]) == run(&mut Workspace::default(), [24, 32]));
    assert_eq!(used.map(0).as_ptr(), memory);
}

#[test]
#[should_panic(expected = "multiples of 8")]
fn other_sides_are_refused() {
    VGG.forward(&mut Workspace::default(), &noise([12, 8], 1), [12, 8]);
}

#[test]
#[should_panic(expected = "needs a forward pass")]
fn a_backward_pass_alone_is_refused() {
    VGG.backward(&mut Workspace::default(), slices(&gram_gradients(1.0)));
}
