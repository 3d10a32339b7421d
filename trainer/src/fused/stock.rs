//! The same loss from burn's stock operations, whose gradient the fused one is tested against.

use std::{ops::Range, sync::Arc};

use burn::tensor::{Device, Int, Tensor, TensorData, activation};
use scumble_model::{
    Network,
    plan::{Activation, Convolution, Level, Operation, PERCEPTION, Resampling, Site, Source, Value, perceived_taps},
    testing,
};
use scumble_pictures::{Frame, Rect, Sample};

use super::{Work, flicker::BRIGHTNESS};
use crate::{
    DeviceChoice,
    data::{Pool, Texel},
    device::Hardware,
    motion::Moment,
    patches::{Draw, Objective, Patch, Setup, Trust},
};

/// One patch with its context, whose values are matrices with a row for each pixel and a column for each channel.
pub(super) struct StockPatch<'a> {
    draw: &'a Draw,
    weights: &'a Tensor<1>,
    /// The context.
    patch: Patch,
    /// The part of it whose error counts.
    valid: Rect,
    texels: Vec<Texel>,
    guides: Vec<[f32; 4]>,
}

impl<'a> StockPatch<'a> {
    /// `valid` lies within the `inner` patch.
    pub fn new(weights: &'a Tensor<1>, draw: &'a Draw, inner: Patch, valid: Rect) -> Self {
        let Rect { x, y, .. } = inner.bounds().tile;
        let valid = Rect { x: x + valid.x, y: y + valid.y, ..valid };
        let patch = inner.context();
        let [width, height] = patch.size;
        let mut texels = vec![Texel::default(); width * height];
        let mut guides = vec![[0.0; 4]; width * height];
        for (y, (row, guides)) in texels.chunks_mut(width).zip(guides.chunks_mut(width)).enumerate() {
            draw.read_row(&patch, y, row);
            draw.read_guides(&patch, y, guides);
        }
        Self { draw, weights, patch, valid, texels, guides }
    }

    /// Four channels, from each pixel's column, row and texel.
    fn channels(&self, at: impl Fn(usize, usize, &Texel) -> [f32; 4]) -> Tensor<2> {
        let width = self.patch.size[0];
        let mut numbers = Vec::new();
        for (index, texel) in self.texels.iter().enumerate() {
            numbers.extend(at(index % width, index / width, texel));
        }
        Tensor::from_data(TensorData::new(numbers, [self.texels.len(), 4]), &self.weights.device())
    }

    fn source(&self, source: Source, level: Level) -> Tensor<2> {
        let [width, height] = level.size(self.patch.size);
        let mut numbers = Vec::new();
        for index in 0..width * height {
            let [x, y] = [index % width, index / width].map(|at| at << level.halvings());
            let texel = if level.halvings() == 0 { self.texels[index] } else { Texel::default() };
            let site = Site {
                colour: texel.input.map(Sample::to_unit),
                depth: texel.depth,
                guide: self.guides.get(index).copied().unwrap_or_default(),
                uv: self.patch.uv(x, y),
                pixel: self.patch.pixel(x, y),
                seed: self.patch.key,
            };
            numbers.extend(source.at(site).repeat(source.groups()));
        }
        Tensor::from_data(TensorData::new(numbers, [width * height, 4 * source.groups()]), &self.weights.device())
    }

    /// A value of a level, read so many pixels to the right and down.
    fn shifted(&self, value: Tensor<2>, level: Level, dx: i32, dy: i32) -> Tensor<2> {
        let [width, height] = level.size(self.patch.size);
        let clamp = |at: usize, offset: i32, size: usize| at.saturating_add_signed(offset as isize).min(size - 1);
        let tap = |pixel| clamp(pixel / width, dy, height) * width + clamp(pixel % width, dx, width);
        pick(value, 0, (0..width * height).map(tap))
    }

    fn perceive(&self, perceived: Value, level: Level, values: &[Tensor<2>]) -> Tensor<2> {
        let filtered = |filter| {
            let terms = perceived_taps(filter)
                .map(|tap| self.shifted(values[perceived.index()].clone(), level, tap.dx, tap.dy) * tap.weight);
            terms.reduce(|sum, term| sum + term).unwrap()
        };
        Tensor::cat((0..PERCEPTION.len()).map(filtered).collect(), 1)
    }

    /// `values` are those of the steps before.
    fn convolve(&self, convolution: &Convolution, level: Level, values: &[Tensor<2>]) -> Tensor<2> {
        let plan = &self.draw.setup.plan;
        let [width, height] = level.size(self.patch.size);
        let mut inputs = Vec::new();
        for block in plan.blocks(&convolution.reads) {
            let group = values[block.value.index()].clone().narrow(1, 4 * block.group, 4);
            inputs.push(self.shifted(group, level, block.dx, block.dy));
        }
        // The biases multiply these.
        inputs.push(Tensor::ones([width * height, 1], &self.weights.device()));
        let shape = plan.matrix(convolution.matrix);
        let matrix = self.weights.clone().slice(shape.span.clone()).reshape([shape.rows, shape.columns]);
        let mut sums =
            Tensor::cat(inputs, 1).matmul(pick(matrix, 0, (0..shape.input_rows()).chain([convolution.bias_row])));
        if let Some(added) = convolution.reads.added {
            sums = sums + values[added.index()].clone().narrow(1, 0, shape.columns);
        }
        match convolution.activation {
            Activation::Linear => sums,
            Activation::Leaky => activation::leaky_relu(sums, Activation::LEAK.into()),
            Activation::Clamp => sums.clamp(-Activation::LIMIT, Activation::LIMIT),
            Activation::Silu => activation::silu(sums),
            Activation::Gate => {
                let neighbours = pick(sums.clone(), 1, (0..shape.columns).map(|c| c / 4 * 4 + (c + 3) % 4));
                sums * activation::sigmoid(neighbours * 4.0)
            }
        }
    }

    fn resample(&self, resampling: Resampling, level: Level, values: &[Tensor<2>]) -> Tensor<2> {
        let [width, height] = level.size(self.patch.size);
        let [read_width, read_height] = self.draw.setup.plan.step(resampling.value).level.size(self.patch.size);
        let columns = Vec::from_iter((0..width).map(|x| resampling.filter.taps(x, read_width)));
        let rows = Vec::from_iter((0..height).map(|y| resampling.filter.taps(y, read_height)));
        let count = columns[0].len();
        let mut terms = Vec::new();
        for tap in 0..count * count {
            let mut indices = Vec::new();
            let mut weights = Vec::new();
            for pixel in 0..width * height {
                let (x, column_weight) = columns[pixel % width][tap % count];
                let (y, row_weight) = rows[pixel / width][tap / count];
                indices.push(y * read_width + x);
                weights.push(column_weight * row_weight);
            }
            let weights = Tensor::<2>::from_data(TensorData::new(weights, [indices.len(), 1]), &self.weights.device());
            terms.push(pick(values[resampling.value.index()].clone(), 0, indices.into_iter()) * weights);
        }
        terms.into_iter().reduce(|sum, term| sum + term).unwrap()
    }

    /// The plan's output.
    fn change(&self) -> Tensor<2> {
        let plan = &self.draw.setup.plan;
        let mut values = Vec::new();
        for (_, step) in plan.steps() {
            let value = match &step.operation {
                Operation::Source(source) => self.source(*source, step.level),
                Operation::Perceive(perceived) => self.perceive(*perceived, step.level, &values),
                Operation::Convolve(convolution) => self.convolve(convolution, step.level, &values),
                Operation::Resample(resampling) => self.resample(*resampling, step.level, &values),
            };
            values.push(value);
        }
        values.swap_remove(plan.output().index())
    }

    /// The colours after the look in the part whose error counts, before they are clamped.
    pub fn results(&self) -> Tensor<2> {
        let input = self.channels(|_, _, texel| texel.input.map(Sample::to_unit));
        pick(input + self.change(), 0, self.valid.rows(self.patch.size[0]).flatten())
    }

    /// The brightness of the result and of the input, in the part that counts. It is 0 where they are hidden.
    fn brightness(&self) -> [Tensor<2>; 2] {
        let valid = |colours: Tensor<2>| pick(colours, 0, self.valid.rows(self.patch.size[0]).flatten());
        let share = valid(self.channels(|_, _, texel| if texel.is_visible() { BRIGHTNESS } else { [0.0; 4] }));
        let input = valid(self.channels(|_, _, texel| texel.input.map(Sample::to_unit)));
        let result = self.results();
        // The gradient passes through the clamp.
        let clamped = result.clone() - (result.clone() - result.clamp(0.0, 1.0)).detach();
        [clamped, input].map(|colours| (colours * share.clone()).sum_dim(1))
    }

    fn loss(&self) -> Tensor<1> {
        let setup = &self.draw.setup;
        let input = self.channels(|_, _, texel| texel.input.map(Sample::to_unit));
        let target = self.channels(|_, _, texel| texel.target.map(Sample::to_unit));
        let result = input + self.change();
        let is_unpartnered = self.patch.is_unpartnered;
        let slack = self.channels(|_, _, texel| {
            [if is_unpartnered { self.draw.trust.slack * texel.target[3].to_unit() } else { 0.0 }; 4]
        });
        let target = target.clone() + (result.clone().detach() - target).max_pair(-slack.clone()).min_pair(slack);
        let gap = result - target.clone();
        // The output is clamped, so passing a target of 0 or 1 is no error.
        let over = activation::relu(gap.clone()).mask_fill(target.clone().greater_equal_elem(1.0), 0.0);
        let under = activation::relu(-gap).mask_fill(target.lower_equal_elem(0.0), 0.0);

        let valid_pixels = self.valid.rows(self.patch.size[0]).flatten();
        let counts = self.channels(|_, _, texel| {
            let is_visible = texel.input[3] != 0 && texel.target[3] != 0;
            [is_visible, is_visible, is_visible, setup.learns_alpha && !is_unpartnered].map(f32::from)
        });
        let error = pick((over + under) * counts, 0, valid_pixels);
        (error.clone() * error).sum() * self.draw.scale() * if is_unpartnered { self.draw.trust.weight } else { 1.0 }
    }
}

/// These rows of a matrix, if `dimension` is 0, or else these columns.
fn pick(matrix: Tensor<2>, dimension: usize, indices: impl Iterator<Item = usize>) -> Tensor<2> {
    let indices: Vec<i32> = indices.map(|index| index as i32).collect();
    let indices = Tensor::<1, Int>::from_data(&indices[..], &matrix.device());
    matrix.select(dimension, indices)
}

/// It is 0, and has the gradient of the sum of the squares of the flicker that a look adds to a part of a patch.
pub(super) fn flicker(weights: &Tensor<1>, draw: &Draw, patch: Patch, part: Rect) -> Tensor<1> {
    let [earlier, now, later] = [Moment::Earlier, Moment::Now, Moment::Later]
        .map(|moment| StockPatch::new(weights, draw, patch.at(moment), part).brightness());
    let [result, input] = [0, 1].map(|it| (earlier[it].clone() - now[it].clone() * 2.0 + later[it].clone()).abs());
    let added = activation::relu(result - input);
    let squares = (added.clone() * added).sum();
    squares.clone() - squares.detach()
}

fn stock_losses(weights: &Tensor<1>, draw: &Draw) -> Tensor<1> {
    let mut losses = Vec::new();
    for patch in (0..draw.setup.batch).map(|index| draw.patch(index)) {
        let valid = patch.valid(&draw.setup.plan);
        losses.push(StockPatch::new(weights, draw, patch, valid).loss());
        if draw.setup.flicker_weight > 0.0 && !patch.is_unpartnered {
            losses.push(flicker(weights, draw, patch, valid) * 3.0 * draw.scale() * draw.setup.flicker_weight);
        }
    }
    Tensor::cat(losses, 0)
}

/// A pair from its column `left` onwards, whose target is often 0 or 1. With most seeds the input has a hole and the
/// target another, and the target is of `hidden_colour` in both.
fn test_pair([width, height]: [usize; 2], left: usize, seed: u64, hidden_colour: f32) -> Pool {
    let has_holes = !seed.is_multiple_of(5);
    let is_in_band = |index: usize, first: usize| has_holes && (first..first + 4).contains(&(index % width));
    let before = testing::frame(width, height, seed);
    let other = testing::frame(width, height, seed + 99);
    let input_pixel = |index| {
        let [red, green, blue, alpha] = before.pixels.unit(index);
        [red, green, blue, if is_in_band(index, 6) { 0.0 } else { alpha }]
    };
    let target_pixel = |index| {
        let [red, green, blue, alpha] = other.pixels.unit(index).map(|value| 3.0 * value - 1.0);
        if is_in_band(index, 15) {
            [hidden_colour, hidden_colour, hidden_colour, 0.0]
        } else if is_in_band(index, 6) {
            [hidden_colour, hidden_colour, hidden_colour, 1.0]
        } else {
            [red, green, blue, alpha.max(0.1)]
        }
    };
    let input = Frame { pixels: before.pixels.alike((0..before.area()).map(input_pixel)), ..before.clone() };
    let target = input.with_pixels(input.pixels.alike((0..input.area()).map(target_pixel)));
    Pool::cut(&input, &target, &[Rect { x: left, y: 0, width: width - left, height }])
        .with_guide(Some(&testing::guide(&input)))
}

/// Patches from whole, cut and tiny pictures.
fn test_draw(network: &Network, seed: u64, hidden_colour: f32) -> Draw {
    let pair = |size, left| test_pair(size, left, seed, hidden_colour);
    let learns_alpha = seed % 2 == 1;
    let side = 2 * network.radius() + 24;
    let pools = if seed.is_multiple_of(3) {
        vec![pair([1, 1], 0), pair([2, 5], 0), pair([7, 1], 0)]
    } else {
        vec![pair([side + 15, side + 6], 0), pair([side + 20, 19], 4)]
    };
    let mut pool = Pool::join(pools, learns_alpha);
    let guess = |x: usize, y: usize| Texel {
        target: [9000, 30_000, 65_535, 1 + 900 * (x % 7) as u16],
        ..Texel::opaque([0.1 * (y % 9) as f32; 3], [0.0; 3])
    };
    pool.add_unpartnered(Pool::square(side, guess).with_guide(Some(&testing::frame(side, side, seed))));
    let patch = 2 * network.plan().near_radius() + if network.plan().halvings() > 0 { 13 } else { 34 };
    let setup = Setup {
        steady_noise: if seed % 4 < 2 { 0.0 } else { 0.01 },
        // So much that the pull against flicker is a large part of the gradient.
        flicker_weight: if seed % 4 == 1 { 30.0 } else { 0.0 },
        learns_alpha,
        draws_unpartnered: true,
        ..Setup::new(Arc::new(pool), network.plan(), 5, patch)
    };
    let mut draw = Draw {
        key: seed as u32,
        symmetric: seed % 4 != 1,
        trust: Trust { weight: 0.5, slack: 1.5 },
        ..Draw::new(setup)
    };
    // With every other seed, one patch has no partner.
    while seed.is_multiple_of(2) && (0..5).filter(|&index| draw.patch(index).is_unpartnered).count() != 1 {
        draw.key += 4;
    }
    draw
}

/// The loss, and the gradient of three times it.
pub(super) fn differentiate(
    weights: &[f32],
    device: &Device,
    loss: impl Fn(Tensor<1>) -> Tensor<1>,
) -> (f32, Vec<f32>) {
    let weights = Tensor::<1>::from_data(weights, &device.clone().autodiff()).require_grad();
    let losses = loss(weights.clone());
    let gradient = weights.grad(&(losses.clone() * 3.0).backward()).unwrap();
    (losses.try_into_vec_as::<f32>().unwrap().iter().sum(), gradient.try_into_vec_as().unwrap())
}

pub(super) fn length(vector: &[f32]) -> f32 {
    vector.iter().map(|x| x * x).sum::<f32>().sqrt()
}

pub(super) fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}

fn agrees_with_stock_operations(choice: DeviceChoice, make_network: fn(u64) -> Network, seeds: Range<u64>) {
    let device = Hardware::open(choice).unwrap().device;
    for seed in seeds {
        let network = make_network(seed);
        let draw = test_draw(&network, seed, 0.0);
        let weights = testing::style(network, seed).weights();
        let (loss, expected) = differentiate(&weights, &Device::flex(), |weights| stock_losses(&weights, &draw));
        let (fused_loss, gradient) =
            differentiate(&weights, &device, |weights| super::losses(weights, Work::Patches(draw.clone())));
        assert!((fused_loss / loss - 1.0).abs() < 1e-4, "seed {seed}: the loss is {fused_loss}, not {loss}");
        for (id, matrix) in draw.setup.plan.matrices() {
            let expected = &expected[matrix.span.clone()];
            let error = distance(&gradient[matrix.span.clone()], expected) / length(expected);
            assert!(error < 1e-4, "seed {seed}: {id:?} is off by {error}, in {:?}", draw.setup.plan);
        }
    }
}

#[test]
fn the_texture_loss_pulls_alike_on_both_devices() {
    for seed in [0, 2, 5] {
        let network = testing::network(seed);
        let draw = test_draw(&network, seed, 0.0);
        let weights = testing::style(network, seed).weights();
        let gradient = |choice, objective| {
            let device = Hardware::open(choice).unwrap().device;
            let loss = |weights| super::losses(weights, Work::Patches(Draw { objective, ..draw.clone() }));
            let (_, gradient) = differentiate(&weights, &device, loss);
            gradient
        };
        let pixel = gradient(DeviceChoice::Cpu, Objective::Pixel);
        let cpu = gradient(DeviceChoice::Cpu, Objective::Texture);
        let gpu = gradient(DeviceChoice::Gpu, Objective::Texture);
        let gap = distance(&cpu, &gpu);
        let pull = distance(&cpu, &pixel);
        assert!(gap < 0.02 * pull + 1e-4 * length(&pixel), "seed {seed}: {gap}, {pull}");
        // Seed 0 has no picture large enough for most windows.
        assert!(seed == 0 || pull > 0.0, "seed {seed}: nothing pulls");
    }
}

/// The noise is fixed by the draw's key, so the loss is still a smooth function of the weights.
#[test]
fn noise_for_rounding_changes_the_loss_and_has_its_gradient() {
    let network: Network = "8:3x3:gate,4:linear,8:3x3:silu,4:input".parse().unwrap();
    let weights = testing::style(network.clone(), 1).weights();
    for choice in [DeviceChoice::Cpu, DeviceChoice::Gpu] {
        let device = Hardware::open(choice).unwrap().device;
        let clean = test_draw(&network, 20, 0.0);
        let at = |weights: &[f32], jitter| {
            let work = Work::Patches(Draw { jitter, ..clean.clone() });
            differentiate(weights, &device, |weights| super::losses(weights, work.clone()))
        };
        let (_, gradient) = at(&weights, 0.3);
        let (_, clean_gradient) = at(&weights, 0.0);
        assert!(distance(&gradient, &clean_gradient) > 0.1 * length(&gradient), "{choice:?} has no noise");
        // Along what the noise adds, so that a wrong share of it shows.
        let direction = Vec::from_iter(gradient.iter().zip(&clean_gradient).map(|(noisy, clean)| noisy - clean));
        let step = 0.01 / length(&direction);
        let [ahead, behind] = [step, -step].map(|step| {
            at(&Vec::from_iter(weights.iter().zip(&direction).map(|(weight, part)| weight + step * part)), 0.3).0
        });
        let slope: f32 = gradient.iter().zip(&direction).map(|(a, b)| a * b).sum();
        let ratio = 3.0 * (ahead - behind) / (2.0 * step * slope);
        assert!((ratio - 1.0).abs() < 0.03, "{choice:?}: the loss changes {ratio} times as fast as its gradient says");
    }
}

#[test]
fn hidden_colour_counts_for_nothing() {
    let cases = [
        (DeviceChoice::Cpu, Objective::Pixel),
        (DeviceChoice::Cpu, Objective::Texture),
        (DeviceChoice::Cpu, Objective::Curvature),
        (DeviceChoice::Gpu, Objective::Pixel),
        (DeviceChoice::Gpu, Objective::Texture),
    ];
    let seed = 2;
    let network = testing::network(seed);
    let weights = testing::style(network.clone(), seed).weights();
    for (choice, objective) in cases {
        let device = Hardware::open(choice).unwrap().device;
        let [on_black, on_grey] = [0.0, 0.7].map(|hidden_colour| {
            let draw = Draw { objective, ..test_draw(&network, seed, hidden_colour) };
            differentiate(&weights, &device, |weights| super::losses(weights, Work::Patches(draw.clone())))
        });
        assert!(on_black == on_grey, "{objective:?} on the {choice:?}");
    }
}

#[test]
fn the_cpu_gradient_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Cpu, testing::network, 0..24);
}

#[test]
fn the_gpu_gradient_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Gpu, testing::network, 0..6);
}

#[test]
fn the_cpu_gradient_of_a_branching_plan_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Cpu, testing::branching_network, 0..24);
}

#[test]
fn the_gpu_gradient_of_a_branching_plan_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Gpu, testing::branching_network, 2..4);
}

#[test]
fn the_cpu_gradient_through_levels_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Cpu, testing::wide_network, 0..14);
}

#[test]
fn the_gpu_gradient_through_levels_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Gpu, testing::wide_network, 2..5);
}

#[test]
fn the_gradient_with_a_guide_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Cpu, testing::guided_network, 0..12);
    agrees_with_stock_operations(DeviceChoice::Gpu, testing::guided_network, 1..2);
}

#[test]
fn the_cpu_gradient_of_cells_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Cpu, testing::cell_network, 0..10);
}

#[test]
fn the_gpu_gradient_of_cells_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Gpu, testing::cell_network, 1..3);
}
