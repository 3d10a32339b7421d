//! Seeded random networks and pictures for the tests and benchmarks of Scumble's crates. Not part of the promised API.

use fastrand::Rng;

use crate::{
    Controls, DepthCurve, Frame, Network, Pixels, Style,
    network::{Input, Layer, Movement},
    plan::{Activation, Operation, PlanBuilder, QuantisedMatrix, Reads, Source, Value, Wave},
    reference,
};

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A small network that may use any feature of layers but levels and waves.
pub fn network(seed: u64) -> Network {
    let mut rng = Rng::with_seed(seed);
    let count = rng.usize(1..=6);
    let mut layers = Vec::new();
    for number in 1..=count {
        let is_last = number == count;
        let width = if is_last { 4 } else { pick(&mut rng, &[4, 4, 8, 12]) };
        let dilation = pick(&mut rng, &[0, 0, 1, 1, 1, 2, 3]);
        let reads_input = rng.u8(..4) == 0;
        let sources = Source::OPTIONAL.into_iter().filter(|_| rng.u8(..8) == 0).collect();
        let activation = if is_last { Activation::Linear } else { pick(&mut rng, &Activation::OF_LAYERS) };
        layers.push(Layer { width, dilation, reads_input, sources, ..Layer::new(width, activation) });
    }
    let depth = (rng.usize(..3) > 0).then_some(DepthCurve::Log);
    Network::new(layers, Input { depth, guide_channels: 0 }, Vec::new()).expect("these layers are within the limits")
}

/// A small network with one to three levels, which may use any feature of layers.
pub fn wide_network(seed: u64) -> Network {
    let mut rng = Rng::with_seed(seed);
    let stem_layers = rng.usize(..=2);
    let halvings = 1 + seed as usize % 3;
    let mut movements = vec![None; stem_layers];
    for movement in [Movement::Down, Movement::Up] {
        for _ in 0..halvings {
            movements.push(Some(movement));
            movements.extend((rng.u8(..3) == 0).then_some(None));
        }
    }

    let mut layers = Vec::new();
    let mut has_context = false;
    for (index, &movement) in movements.iter().enumerate() {
        has_context |= movement == Some(Movement::Up);
        let is_last = index + 1 == movements.len();
        let width = if is_last { 4 } else { pick(&mut rng, &[4, 4, 8]) };
        let activation = if is_last { Activation::Linear } else { pick(&mut rng, &Activation::OF_LAYERS) };
        layers.push(Layer {
            dilation: if index < stem_layers { 0 } else { pick(&mut rng, &[0, 0, 1, 1, 2]) },
            movement,
            reads_context: has_context && rng.bool(),
            reads_input: rng.u8(..4) == 0,
            sources: Source::OPTIONAL.into_iter().filter(|_| rng.u8(..12) == 0).collect(),
            reads_waves: rng.u8(..8) == 0,
            ..Layer::new(width, activation)
        });
    }
    let wave_count = if layers.iter().any(|layer| layer.reads_waves) { pick(&mut rng, &[2, 4]) } else { 0 };
    let waves = (0..wave_count).map(|_| wave(&mut rng)).collect();
    let depth = rng.bool().then_some(DepthCurve::Log);
    Network::new(layers, Input { depth, guide_channels: 0 }, waves).expect("these layers are within the limits")
}

/// A small network with a guide of one to four channels. With odd seeds it has levels.
pub fn guided_network(seed: u64) -> Network {
    let unguided = if seed.is_multiple_of(2) { network(seed) } else { wide_network(seed) };
    unguided.with_guide(4 - seed as usize % 4).expect("these layers are within the limits")
}

/// A small network of cells, with one to three levels.
pub fn cell_network(seed: u64) -> Network {
    const SHAPES: [&str; 5] = [
        "cell:8:2-1",
        "cell:8:1-2-1:blind2",
        "cell:4:1-1:blind2,cell:8:2-1:blind1",
        "cell:8:1-1-1,cell:4:1",
        "cell:4:3-1:blind3",
    ];
    SHAPES[seed as usize % SHAPES.len()].parse().expect("these cells are within the limits")
}

fn wave(rng: &mut Rng) -> Wave {
    Wave([rng.u32(..), rng.u32(..)])
}

/// A small network with every source, whose plan does what layers can't say: its steps read any earlier values, in
/// windows or not, and two of them share a matrix. It has no notation, and can't be saved.
pub fn branching_network(seed: u64) -> Network {
    let mut rng = Rng::with_seed(seed);
    let mut builder = PlanBuilder::default();
    let depth = rng.bool().then_some(DepthCurve::Log);
    let input = builder.source(if depth.is_some() { Source::ColourAndLogDepth } else { Source::Colour });
    let mut values = vec![input];
    values.extend(Source::OPTIONAL.map(|source| builder.source(source)));
    values.push(builder.source(Source::Waves([wave(&mut rng), wave(&mut rng)])));
    let fits = "the steps are well formed";

    let all_sources = Reads { pointwise: values.clone(), ..Reads::default() };
    let start = builder.convolve(all_sources, 1, Activation::Silu).expect(fits);
    let cell = |state, dilation| Reads { windowed: vec![state], dilation, pointwise: vec![start], added: None };
    let once = builder.convolve(cell(start, 1), 1, Activation::Gate).expect(fits);
    let twice = builder.convolve_again(cell(once, rng.usize(1..=2)), once).expect(fits);
    values.extend([start, once, twice]);

    for _ in 0..rng.usize(1..=3) {
        let reads = random_reads(&mut rng, &values);
        let groups = rng.usize(1..=2);
        let activation = pick(&mut rng, &Activation::OF_LAYERS);
        values.push(builder.convolve(reads, groups, activation).expect(fits));
    }
    builder.convolve(random_reads(&mut rng, &values), 1, Activation::Linear).expect(fits);
    Network::from_plan(builder.finish().expect(fits), depth)
}

/// The last of the values and one or two others, each in the window or not.
fn random_reads(rng: &mut Rng, values: &[Value]) -> Reads {
    let mut operands = vec![values[values.len() - 1]];
    for _ in 0..rng.usize(1..=2) {
        operands.push(pick(rng, values));
    }
    rng.shuffle(&mut operands);
    let (windowed, pointwise): (Vec<_>, Vec<_>) = operands.into_iter().partition(|_| rng.u8(..3) == 0);
    let dilation = if windowed.is_empty() { 0 } else { rng.usize(1..=2) };
    Reads { windowed, dilation, pointwise, added: None }
}

/// Random weights, scaled so that the result is neither flat nor saturated.
pub fn style(network: Network, seed: u64) -> Style {
    let mut rng = Rng::with_seed(seed);
    let plan = network.plan();
    let mut weights = Vec::new();
    for (_, matrix) in plan.matrices() {
        let bound = (4.0 / matrix.rows as f32).sqrt();
        weights.extend(matrix.span.clone().map(|_| (2.0 * rng.f32() - 1.0) * bound));
    }

    let probe = frame(24, 24, seed);
    let changes = reference::changes(plan, &weights, &probe, probe.whole(), Controls::default()).into_flattened();
    let root_mean_square = (changes.iter().map(|change| change * change).sum::<f32>() / changes.len() as f32).sqrt();
    if let Operation::Convolve(output) = &plan.step(plan.output()).operation {
        for weight in &mut weights[plan.matrix(output.matrix).span.clone()] {
            *weight *= 0.15 / root_mean_square;
        }
    }

    let mut quantised = Vec::new();
    for (_, matrix) in plan.matrices() {
        let levels = pick(&mut rng, &[17, 56, 100, 255, 255]);
        quantised.push(QuantisedMatrix::nearest(&weights[matrix.span.clone()], matrix.columns, levels));
    }
    Style::new(network, quantised).expect("the weights were made for the network")
}

/// Waves, hard edges and noise, with depth and some transparency.
pub fn frame(width: usize, height: usize, seed: u64) -> Frame {
    let mut rng = Rng::with_seed(seed);
    let waves: [[f32; 3]; 5] = std::array::from_fn(|_| [rng.f32() * 0.4, rng.f32() * 0.4, rng.f32() * 6.0]);
    let mut value = |channel: usize, x: usize, y: usize| {
        let [across, down, phase] = waves[channel];
        let wave = (across * x as f32 + down * y as f32 + phase).sin();
        let step = ((x / 7 + y / 5 + channel) % 3) as f32 - 1.0;
        0.5 + 0.2 * wave + 0.15 * step + 0.1 * (rng.f32() - 0.5)
    };
    let colour = Frame::from_fn(width, height, |x, y| std::array::from_fn(|c| (value(c, x, y) * 255.0) as u8));
    let depth = (0..width * height).map(|index| value(4, index % width, index / width)).collect();
    Frame { depth: Some(depth), ..colour }
}

/// A guide for a frame, which is unlike it.
pub fn guide(of: &Frame) -> Frame {
    Frame { depth: None, ..frame(of.width, of.height, 77) }
}

/// The largest difference in any channel of any pixel, in 255ths.
pub fn largest_difference(a: &Pixels, b: &Pixels) -> f32 {
    let count = |pixels: &Pixels| match pixels {
        Pixels::Eight(pixels) => pixels.len(),
        Pixels::Sixteen(pixels) => pixels.len(),
    };
    assert_eq!(count(a), count(b), "the pictures differ in size");
    let mut largest = 0.0_f32;
    for index in 0..count(a) {
        for (a, b) in a.unit(index).into_iter().zip(b.unit(index)) {
            largest = largest.max((a - b).abs());
        }
    }
    (largest * 255_000.0).round() / 1000.0
}
