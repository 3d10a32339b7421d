//! How much of what is unexplained follows from the position, and from what lies far away.
//!
//! Each is a linear regression on a pixel's features, with and without those in question. It is scored on pictures, or
//! parts of one, that it was not fitted to.

use std::ops::Range;

use fastrand::Rng;
use ndarray::{Array2, Axis, s};
use rayon::prelude::*;

use super::{
    POSITION_GAIN, Survey,
    crops::Crop,
    surround::{DIRECTED, Surround},
};
use crate::algebra;

const SAMPLES: usize = 1 << 15;
const FOLDS: usize = 4;
/// With fewer samples for each feature, nothing can be told.
const FEWEST_SAMPLES_EACH: usize = 10;
/// The sides of the squares that a network without levels sees too.
const NEAR_SIDES: [usize; 2] = [1, 3];
/// As a share of each feature's own square.
const RIDGE: f64 = 1e-3;
/// The mean squared error that rounding to 8 bits leaves. Explaining less than this is no gain.
const ERROR_FLOOR: f64 = 1.0 / (12.0 * 255.0 * 255.0);

/// In dB.
#[derive(Default)]
pub(super) struct Gains {
    pub position: f64,
    pub direction: f64,
    pub far: [f64; Survey::DISTANCES.len()],
}

/// Where each kind of feature lies in a sample. The residual's three channels come last.
#[derive(Clone, Default)]
struct Columns {
    near: Range<usize>,
    position: Range<usize>,
    far: Vec<Range<usize>>,
    count: usize,
}

/// The samples of one crop, row by row, for each fold.
struct Samples {
    folds: [Vec<f32>; FOLDS],
    columns: Columns,
}

pub(super) fn gains(crops: &[Crop]) -> Gains {
    let pixels: usize = crops.iter().map(|crop| crop.input.area()).sum();
    let sample = |(index, crop): (usize, &Crop)| {
        let count = (SAMPLES * crop.input.area() / pixels).min(crop.input.area());
        sample(crop, count, (crops.len() >= FOLDS).then_some(index % FOLDS))
    };
    let samples: Vec<Samples> = crops.par_iter().enumerate().map(sample).collect();
    let Some(columns) = samples.iter().map(|it| it.columns.clone()).find(|columns| columns.count > 0) else {
        return Gains::default();
    };
    let count = samples.iter().flat_map(|it| &it.folds).map(Vec::len).sum::<usize>() / columns.count;
    if count < FEWEST_SAMPLES_EACH * columns.count {
        return Gains::default();
    }
    let products_of = |fold: usize| {
        let numbers = Vec::from_iter(samples.iter().flat_map(|it| it.folds[fold].iter().map(|&it| f64::from(it))));
        let rows = Array2::from_shape_vec((numbers.len() / columns.count, columns.count), numbers);
        let rows = rows.expect("every sample has every column");
        rows.t().dot(&rows)
    };
    let products: Vec<Array2<f64>> = (0..FOLDS).into_par_iter().map(products_of).collect();
    let error = |features: &[usize]| held_out_error(&products, features) / (3 * count) as f64 + ERROR_FLOOR;
    let decibels = |before: f64, after: f64| 10.0 * (before / after).log10();

    let position_gain = |others: &[usize]| {
        let with_position = Vec::from_iter(others.iter().copied().chain(columns.position.clone()));
        decibels(error(others), error(&with_position))
    };

    let mut features = Vec::from_iter(columns.near.clone());
    // Within a single picture, the position can stand in for what lies far away.
    let with_far = Vec::from_iter(columns.near.clone().chain(columns.far.iter().cloned().flatten()));
    let mut gains = Gains { position: position_gain(&features).min(position_gain(&with_far)), ..Gains::default() };
    if gains.position >= POSITION_GAIN {
        features.extend(columns.position);
    }
    let before = error(&features);
    let mut undirected = features.clone();
    for (gain, far) in gains.far.iter_mut().zip(columns.far) {
        undirected.extend(far.start..far.end - DIRECTED);
        features.extend(far);
        let after = error(&features);
        *gain = decibels(before, after);
        gains.direction = gains.direction.max(decibels(error(&undirected), after));
    }
    gains
}

/// About `count` visible pixels. They go to this fold, or else to one for each block of the crop.
fn sample(crop: &Crop, count: usize, fold: Option<usize>) -> Samples {
    let surround = Surround::new(crop);
    let [width, height] = crop.input.size();
    let visible = Vec::from_iter((0..width * height).filter(|&index| crop.is_visible[index]));
    let mut samples = Samples { folds: Default::default(), columns: Columns::default() };
    for index in Rng::with_seed(0).choose_multiple(visible, count) {
        let pixel = [index % width, index / width];
        let block = 4 * pixel[0] / width + 2 * (4 * pixel[1] / height);
        let mut features = Vec::new();
        samples.columns = push_features(crop, &surround, pixel, &mut features);
        samples.folds[fold.unwrap_or(block % FOLDS)].append(&mut features);
    }
    samples
}

fn push_features(crop: &Crop, surround: &Surround, pixel: [usize; 2], features: &mut Vec<f32>) -> Columns {
    let mut columns = Columns::default();
    surround.push_own(pixel, features);
    for side in NEAR_SIDES {
        surround.push_around(pixel, side, features);
    }
    columns.near = 0..features.len();

    let [u, v] = [0, 1].map(|axis| crop.uv[axis] + pixel[axis] as f32 * crop.uv_step[axis]);
    for factor in surround.factors(pixel) {
        features.extend([u, v, u * u, v * v].map(|term| term * factor));
    }
    columns.position = columns.near.end..features.len();

    for distance in Survey::DISTANCES {
        let start = features.len();
        surround.push_around(pixel, 2 * distance / 3, features);
        columns.far.push(start..features.len());
    }
    features.extend(crop.residual.iter().map(|plane| plane[pixel[1] * crop.input.width + pixel[0]]));
    columns.count = features.len();
    columns
}

/// The squared error in each fold of the fit to the others, in all. `products` has the sums of each fold's products of
/// columns.
fn held_out_error(products: &[Array2<f64>], features: &[usize]) -> f64 {
    let last = products[0].nrows();
    let chosen = [features, &[last - 3, last - 2, last - 1]].concat();
    let products = Vec::from_iter(products.iter().map(|it| it.select(Axis(0), &chosen).select(Axis(1), &chosen)));
    let all = products[1..].iter().fold(products[0].clone(), |sum, fold| sum + fold);
    let count = features.len();
    let fold_error = |held: &Array2<f64>| {
        let fitted = &all - held;
        let mut square = fitted.slice(s![..count, ..count]).to_owned();
        square.diag_mut().mapv_inplace(|value| value * (1.0 + RIDGE) + 1e-9);
        let weights = algebra::solve(square, fitted.slice(s![..count, count..]).to_owned());
        let cross = held.slice(s![..count, ..count]).dot(&weights) - 2.0 * &held.slice(s![..count, count..]);
        held.slice(s![count.., count..]).diag().sum() + (cross * weights).sum()
    };
    let errors: Vec<f64> = products.par_iter().map(fold_error).collect();
    errors.iter().sum::<f64>().max(0.0)
}
