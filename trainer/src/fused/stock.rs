//! The same loss from burn's stock operations, whose gradient the fused one is tested against.

use std::sync::Arc;

use burn::tensor::{Device, Int, Tensor, TensorData, activation};
use scumble_model::{Activation, Rect, Sample, Source, testing};

use crate::{
    DeviceChoice,
    data::{Pool, Texel},
    device::Hardware,
    patches::{Draw, Objective, Plan},
};

/// A matrix with a row for each pixel.
fn matrix(rows: impl Iterator<Item = [f32; 4]>, device: &Device) -> Tensor<2> {
    let values: Vec<f32> = rows.flatten().collect();
    let shape = [values.len() / 4, 4];
    Tensor::from_data(TensorData::new(values, shape), device)
}

fn pick(matrix: Tensor<2>, dim: usize, indices: impl Iterator<Item = usize>) -> Tensor<2> {
    let indices: Vec<i32> = indices.map(|index| index as i32).collect();
    let indices = Tensor::<1, Int>::from_data(&indices[..], &matrix.device());
    matrix.select(dim, indices)
}

fn patch_loss(weights: &Tensor<1>, draw: &Draw, index: usize) -> Tensor<1> {
    let (patch, network, device) = (draw.patch(index), &draw.plan.network, &weights.device());
    let ([width, height], area) = (patch.size, patch.size[0] * patch.size[1]);
    let mut texels = vec![Texel::default(); area];
    texels.chunks_mut(width).enumerate().for_each(|(y, row)| draw.read_row(&patch, y, row));
    let centred =
        |texel: &Texel| std::array::from_fn(|c| if c < 3 { 2.0 * texel.input[c].to_unit() - 1.0 } else { texel.depth });
    let input = matrix(texels.iter().map(centred), device);

    let mut values = input.clone();
    for (index, layer) in network.layers().iter().enumerate() {
        let clamp = |at: usize, offset: i32, size: usize| at.saturating_add_signed(offset as isize).min(size - 1);
        let block = |source| match source {
            Source::Tap { dx, dy, group } => {
                let moved =
                    (0..area).map(|pixel| clamp(pixel / width, dy, height) * width + clamp(pixel % width, dx, width));
                pick(values.clone().narrow(1, 4 * group, 4), 0, moved)
            }
            Source::Input => input.clone(),
            Source::Position => matrix((0..area).map(|pixel| patch.position(pixel % width, pixel / width)), device),
        };
        let columns = network.sources(index).map(block).chain([Tensor::ones([area, 1], device)]).collect();
        let sums = Tensor::cat(columns, 1)
            .matmul(weights.clone().slice(network.span(index)).reshape([network.rows(index), layer.width]));
        let neighbours = pick(sums.clone(), 1, (0..layer.width).map(|c| c / 4 * 4 + (c + 3) % 4));
        values = match layer.activation {
            Activation::Linear => sums,
            Activation::Leaky => activation::leaky_relu(sums, Activation::LEAK.into()),
            Activation::Silu => activation::silu(sums),
            Activation::Gate => sums * activation::sigmoid(neighbours * 4.0),
        };
    }

    let target = matrix(texels.iter().map(|texel| texel.target.map(Sample::to_unit)), device);
    let error = matrix(texels.iter().map(|texel| texel.input.map(Sample::to_unit)), device) + values - target.clone();
    let [over, under] = [error.clone(), -error].map(activation::relu);
    let error = over.mask_fill(target.clone().greater_equal_elem(1.0), 0.0)
        + under.mask_fill(target.lower_equal_elem(0.0), 0.0);
    let error = pick(error, 0, patch.valid(network).rows(width).flatten()).narrow(
        1,
        0,
        3 + usize::from(draw.plan.learns_alpha),
    );
    (error.clone() * error).sum() * draw.scale()
}

/// Patches from whole, cut and tiny pictures, whose targets are often 0 or 1.
fn draw(seed: u64) -> (Vec<f32>, Draw) {
    let style = testing::style(testing::network(seed), seed);
    let (network, side) = (style.network().clone(), 2 * style.network().radius() + 24);
    let cut = |[width, height]: [usize; 2], x: usize| {
        let (input, other) = (testing::frame(width, height, seed), testing::frame(width, height, seed + 99));
        let target = input.with_pixels(
            input.pixels.alike((0..input.area()).map(|index| other.pixels.unit(index).map(|x| 3.0 * x - 1.0))),
        );
        Pool::cut(&[input, target], &[Rect { x, y: 0, width: width - x, height }], network.depth())
    };
    let pools = match seed % 3 {
        0 => vec![cut([1, 1], 0), cut([2, 5], 0), cut([7, 1], 0)],
        _ => vec![cut([side + 15, side + 6], 0), cut([side + 20, 19], 4)],
    };
    let plan = Plan {
        pool: Arc::new(Pool::join(pools)),
        network,
        batch: 5,
        patch: side + 10,
        noise: [0.0, 0.01][seed as usize / 2 % 2],
        learns_alpha: seed % 2 == 1,
        gpu: Default::default(),
    };
    let draw = Draw {
        plan: Arc::new(plan),
        key: seed as u32,
        symmetric: seed % 4 != 1,
        first_layer: 0,
        objective: Objective::Pixel,
    };
    (style.weights(), draw)
}

/// The loss, and the gradient of three times it.
fn differentiate(weights: &[f32], device: &Device, loss: impl Fn(Tensor<1>) -> Tensor<1>) -> (f32, Vec<f32>) {
    let weights = Tensor::<1>::from_data(weights, &device.clone().autodiff()).require_grad();
    let losses = loss(weights.clone());
    let gradient = weights.grad(&(losses.clone() * 3.0).backward()).unwrap();
    (losses.try_into_vec_as::<f32>().unwrap().iter().sum(), gradient.try_into_vec_as().unwrap())
}

fn agrees_with_stock_operations(choice: DeviceChoice, seeds: std::ops::Range<u64>) {
    let device = Hardware::open(choice).unwrap().device;
    for seed in seeds {
        let (weights, draw) = draw(seed);
        let stock =
            |weights| Tensor::cat((0..draw.plan.batch).map(|index| patch_loss(&weights, &draw, index)).collect(), 0);
        let (loss, expected) = differentiate(&weights, &Device::flex(), stock);
        let (fused_loss, gradient) = differentiate(&weights, &device, |weights| super::losses(weights, draw.clone()));
        assert!((fused_loss / loss - 1.0).abs() < 1e-4, "seed {seed}: the loss is {fused_loss}, not {loss}");
        for layer in 0..draw.plan.network.layers().len() {
            let span = draw.plan.network.span(layer);
            let length =
                |value: &dyn Fn(usize) -> f32| span.clone().map(|index| value(index).powi(2)).sum::<f32>().sqrt();
            let error = length(&|index| gradient[index] - expected[index]) / length(&|index| expected[index]);
            assert!(error < 1e-4, "seed {seed}, layer {layer} of {}: off by {error}", draw.plan.network);
        }
    }
}

#[test]
fn the_texture_loss_pulls_alike_on_both_devices() {
    for seed in [0, 1, 2] {
        let (weights, draw) = draw(seed);
        let gradient = |choice, objective| {
            let loss = |weights| super::losses(weights, Draw { objective, ..draw.clone() });
            ndarray::Array1::from(differentiate(&weights, &Hardware::open(choice).unwrap().device, loss).1)
        };
        let pixel = gradient(DeviceChoice::Cpu, Objective::Pixel);
        let [cpu, gpu] = [DeviceChoice::Cpu, DeviceChoice::Gpu].map(|choice| gradient(choice, Objective::Texture));
        let [gap, pull] = [&gpu, &pixel].map(|other| (&cpu - other).pow2().sum().sqrt());
        // Seed 0 has no picture large enough for most windows.
        assert!(
            gap < 0.02 * pull + 1e-4 * pixel.pow2().sum().sqrt() && (seed == 0 || pull > 0.0),
            "seed {seed}: {gap}, {pull}"
        );
    }
}

#[test]
fn the_cpu_gradient_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Cpu, 0..24);
}

#[test]
fn the_gpu_gradient_is_burns_own() {
    agrees_with_stock_operations(DeviceChoice::Gpu, 0..12);
}
