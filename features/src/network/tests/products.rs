//! The kernel alone, for each shape of its registers.

use pulp::Simd;

use crate::network::kernel::{Left, Product, panel_width};

/// Small whole numbers, whose sums are exact in any order.
fn whole_numbers(random: &mut fastrand::Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| f32::from(random.i8(-9..=9))).collect()
}

fn check<S: Simd>(simd: S, rows: usize, steps: usize, random: &mut fastrand::Rng) {
    let width = panel_width::<S>();
    let [row_stride, step_stride] = if random.bool() { [steps, 1] } else { [1, rows] };
    let accumulate = random.bool();
    let floats = whole_numbers(random, rows * steps);
    let panel = whole_numbers(random, steps * width);
    // The gaps between the result's rows must stay as they are.
    let result_stride = width + 3;
    let mut result = whole_numbers(random, rows * result_stride);

    let mut expected = result.clone();
    for row in 0..rows {
        for column in 0..width {
            let term = |step: usize| floats[row * row_stride + step * step_stride] * panel[step * width + column];
            let place = &mut expected[row * result_stride + column];
            *place = (0..steps).map(term).sum::<f32>() + if accumulate { *place } else { 0.0 };
        }
    }
    let left = Left { floats: &floats, rows, row_stride, step_stride };
    Product { left, panel: &panel, result: &mut result, result_stride, accumulate, upcoming: [&[], &panel] }.run(simd);
    assert_eq!(result, expected, "{rows} rows, {steps} steps and {} lanes", S::F32_LANES);
}

#[test]
fn products_of_any_size_are_exact() {
    let mut random = fastrand::Rng::with_seed(1);
    for rows in 1..=20 {
        for steps in 1..=9 {
            check(pulp::Scalar, rows, steps, &mut random);
            check(pulp::Scalar128b, rows, steps, &mut random);
            check(pulp::Scalar256b, rows, steps, &mut random);
            check(pulp::Scalar512b, rows, steps, &mut random);
        }
    }
}

/// Three rows of four steps, which need 12 floats on the left and 48 in the result.
fn multiply(floats: &[f32], result: &mut [f32]) {
    let left = Left { floats, rows: 3, row_stride: 4, step_stride: 1 };
    Product { left, panel: &[0.0; 64], result, result_stride: 16, accumulate: false, upcoming: [&[], &[]] }
        .run(pulp::Scalar);
}

#[test]
#[should_panic(expected = "left.floats.len()")]
fn a_short_factor_is_refused() {
    multiply(&[0.0; 11], &mut [0.0; 48]);
}

#[test]
#[should_panic(expected = "result.len()")]
fn a_short_result_is_refused() {
    multiply(&[0.0; 12], &mut [0.0; 47]);
}
