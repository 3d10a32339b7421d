//! Times the passes on one thread: `cargo bench -p scumble-features -- [SIDE...]`.

use std::{env, hint::black_box, time::Instant};

use scumble_features::{Vgg, Weights, Workspace};

/// The fastest run is reported, since other programs can only slow one down.
const RUNS: usize = 40;

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn main() {
    let mut sides: Vec<usize> = env::args().filter_map(|argument| argument.parse().ok()).collect();
    if sides.is_empty() {
        sides = vec![96, 128, 160];
    }
    let vgg = Vgg::new(&Weights::random(1));
    let mut workspace = Workspace::default();
    let mut random = fastrand::Rng::with_seed(1);
    for side in sides {
        let rgb: Vec<[f32; 3]> = (0..side * side).map(|_| [random.f32(), random.f32(), random.f32()]).collect();
        let mut forward = f64::INFINITY;
        let mut backward = f64::INFINITY;
        for _ in 0..RUNS {
            forward = forward.min(milliseconds(|| vgg.forward(&mut workspace, &rgb, [side, side])));
            let grams = [0, 1, 2, 3].map(|kept| workspace.gram(kept).to_vec());
            backward = backward.min(milliseconds(|| {
                black_box(vgg.backward(&mut workspace, grams.each_ref().map(Vec::as_slice)));
            }));
        }
        let both = forward + backward;
        println!("{side}×{side}: {both:.1} ms ({forward:.1} forward with Gram matrices, {backward:.1} backward)");
    }
}
