//! Seeded random networks and pictures for the tests and benchmarks of Scumble's crates. Not part of the promised API.

use fastrand::Rng;

use crate::{Activation, DepthCurve, Frame, Layer, Network, Pixels, QuantisedLayer, Style, reference};

/// A small network that may use any feature.
pub fn network(seed: u64) -> Network {
    let mut rng = Rng::with_seed(seed);
    let count = rng.usize(1..=6);
    let layers = (1..=count).map(|number| Layer {
        width: if number == count { 4 } else { [4, 4, 8, 12][rng.usize(..4)] },
        dilation: [0, 0, 1, 1, 1, 2, 3][rng.usize(..7)],
        reads_input: rng.u8(..4) == 0,
        reads_position: rng.u8(..8) == 0,
        activation: match number == count {
            true => Activation::Linear,
            false => [Activation::Linear, Activation::Leaky, Activation::Silu, Activation::Gate][rng.usize(..4)],
        },
    });
    let layers = layers.collect();
    let depth = (rng.usize(..3) > 0).then_some(DepthCurve::Log);
    Network::new(layers, depth).expect("these layers are within the limits")
}

/// Random weights, scaled so that the result is neither flat nor saturated.
pub fn style(network: Network, seed: u64) -> Style {
    let mut rng = Rng::with_seed(seed);
    let layers = 0..network.layers().len();
    let mut weights = Vec::new();
    for layer in layers.clone() {
        let bound = (4.0 / network.rows(layer) as f32).sqrt();
        weights.extend(network.span(layer).map(|_| (2.0 * rng.f32() - 1.0) * bound));
    }
    let probe = frame(24, 24, seed);
    let input = reference::input(&network, &probe, 1.0);
    let change = reference::forward(&network, &weights, &input, probe.whole(), |x| x);
    let size = change.mapv(|x| x * x).mean().unwrap_or(1.0).sqrt();
    weights[network.span(layers.end - 1)].iter_mut().for_each(|weight| *weight *= 0.15 / size);
    let quantise = |layer| {
        let levels = [17, 56, 100, 255, 255][rng.usize(..5)];
        QuantisedLayer::nearest(&weights[network.span(layer)], network.layers()[layer].width, levels)
    };
    let quantised = layers.map(quantise).collect();
    Style::new(network, quantised).expect("the weights were made for the network")
}

/// Waves, hard edges and noise, with depth and some transparency.
pub fn frame(width: usize, height: usize, seed: u64) -> Frame {
    let mut rng = Rng::with_seed(seed);
    let waves: [[f32; 3]; 5] = std::array::from_fn(|_| [rng.f32() * 0.4, rng.f32() * 0.4, rng.f32() * 6.0]);
    let mut value = |channel: usize, x: usize, y: usize| {
        let [across, down, phase] = waves[channel];
        let step = ((x / 7 + y / 5 + channel) % 3) as f32 - 1.0;
        0.5 + 0.2 * (across * x as f32 + down * y as f32 + phase).sin() + 0.15 * step + 0.1 * (rng.f32() - 0.5)
    };
    let frame = Frame::from_fn(width, height, |x, y| std::array::from_fn(|c| (value(c, x, y) * 255.0) as u8));
    Frame { depth: Some((0..width * height).map(|index| value(4, index % width, index / width)).collect()), ..frame }
}

/// The largest difference in any channel of any pixel, in 255ths.
pub fn largest_difference(a: &Pixels, b: &Pixels) -> f32 {
    let count = |pixels: &Pixels| match pixels {
        Pixels::Eight(pixels) => pixels.len(),
        Pixels::Sixteen(pixels) => pixels.len(),
    };
    assert_eq!(count(a), count(b), "the pictures differ in size");
    let gaps = (0..count(a)).flat_map(|index| std::iter::zip(a.unit(index), b.unit(index)).map(|(a, b)| (a - b).abs()));
    (gaps.fold(0.0, f32::max) * 255_000.0).round() / 1000.0
}
