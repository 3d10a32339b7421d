//! The paint loss from burn's stock operations, whose gradient both devices' are tested against.

use burn::tensor::{Device, Tensor, TensorData, activation, module::conv2d, ops::ConvOptions};
use scumble_features::{INPUT_DEVIATION, INPUT_MEAN, Weights};
use scumble_model::{Network, testing};

use super::{BLOCKS, gram_span};
use crate::{
    DeviceChoice,
    device::Hardware,
    fused::{
        self, Work,
        stock::{StockPatch, differentiate, distance, flicker, length},
    },
    paint::{self, Batch, Crop},
};

/// The means of a picture's square blocks. It is [1, channel, y, x].
fn pooled(picture: Tensor<4>, block: usize) -> Tensor<4> {
    let [_, channels, side, _] = picture.dims();
    let across = side / block;
    let blocks = picture.reshape([channels, across, block, across, block]);
    blocks.mean_dim(4).mean_dim(2).reshape([1, channels, across, across])
}

fn grams(picture: Tensor<4>, features: &Weights) -> Vec<Tensor<1>> {
    let device = picture.device();
    let mut map = (picture - INPUT_MEAN) / INPUT_DEVIATION;
    let mut grams = Vec::new();
    for layer in features.layers() {
        let shape = layer.shape;
        if shape.pooled {
            map = pooled(map, 2);
        }
        let taps = Tensor::from_data(TensorData::new(layer.taps.clone(), [shape.outputs, shape.inputs, 3, 3]), &device);
        let biases = Tensor::from_data(&layer.biases[..], &device);
        map = activation::relu(conv2d(map, taps, Some(biases), ConvOptions::new([1, 1], [1, 1], [1, 1], 1)));
        if shape.kept.is_some() {
            let pixels = map.dims()[2].pow(2);
            let rows = map.clone().reshape([shape.outputs, pixels]);
            grams.push((rows.clone().matmul(rows.transpose()) / pixels as f32).reshape([shape.outputs.pow(2)]));
        }
    }
    grams
}

fn norm(vector: Tensor<1>) -> Tensor<1> {
    (vector.clone() * vector).sum().sqrt()
}

/// A crop's loss from its guide, and the picture that the critic sees.
fn guided(weights: &Tensor<1>, batch: &Batch, crop: &Crop) -> (Tensor<1>, Tensor<4>) {
    let side = batch.easel.side;
    let as_picture = |rows: Tensor<2>| rows.narrow(1, 0, 3).transpose().reshape([1, 3, side, side]);
    let of_texels = |colour: &dyn Fn(usize) -> [f32; 3]| {
        let texel = |index: usize| crop.patch.texel(crop.part.x + index % side, crop.part.y + index / side);
        let numbers = Vec::from_iter((0..side * side).flat_map(|index| colour(texel(index))));
        as_picture(Tensor::from_data(TensorData::new(numbers, [side * side, 3]), &weights.device()))
    };
    let result = as_picture(StockPatch::new(weights, &batch.draw, crop.patch, crop.part).results());
    let overshoot = result.clone() - result.clone().detach().clamp(0.0, 1.0);
    // The gradient passes through the clamp.
    let clamped = result - overshoot.clone().detach();
    let error = clamped.clone() - of_texels(&|texel| batch.easel.pool.texels[texel].after());

    let balance = batch.easel.balance;
    let pull = balance.pulls[usize::from(crop.is_partnered)];
    let mut loss = (overshoot.clone() * overshoot).mean() * balance.overshoot;
    for (size, block) in BLOCKS.into_iter().enumerate() {
        let means = pooled(error.clone(), block);
        let brightness = means.clone().mean_dim(1);
        let hue = means - brightness.clone();
        loss = loss
            + (brightness.clone() * brightness).mean() * pull.brightness[size]
            + (hue.clone() * hue).mean() * pull.hue[size];
    }
    (loss / batch.crops.len() as f32, clamped + of_texels(&|texel| batch.easel.shift(texel)))
}

fn stock_loss(weights: &Tensor<1>, batch: &Batch, features: &Weights) -> Tensor<1> {
    let swatch =
        |index, map| Tensor::<1>::from_data(&batch.easel.swatches.grams(index)[gram_span(map)], &weights.device());
    let mut losses = Vec::new();
    let mut gaps_in_batch: [Vec<Tensor<1>>; 4] = Default::default();
    for crop in &batch.crops {
        let (loss, shown) = guided(weights, batch, crop);
        losses.push(loss);
        losses.push(flicker(weights, &batch.draw, crop.patch, crop.part) * batch.flicker_factor());
        for (map, gram) in grams(shown, features).into_iter().enumerate() {
            let [a, b, c, d] = crop.swatches.map(|index| swatch(index, map));
            losses.push(norm(gram.clone() - (a + b + c + d) / 4.0) * batch.own_factors(crop)[map]);
            gaps_in_batch[map].push((gram - swatch(batch.swatch_in_batch(crop), map)) / batch.crops.len() as f32);
        }
    }
    for (gaps, factor) in gaps_in_batch.into_iter().zip(batch.batch_factors()) {
        losses.push(norm(gaps.into_iter().reduce(|sum, gap| sum + gap).unwrap()) * factor);
    }
    Tensor::cat(losses, 0)
}

fn agrees_with_stock_operations(network: Network, motion: f32) {
    let features = Weights::random(1);
    let batch = paint::testing::batch(&network, features.clone(), motion);
    let weights = testing::style(network, 1).weights();
    let (loss, expected) = differentiate(&weights, &Device::flex(), |weights| stock_loss(&weights, &batch, &features));
    for choice in [DeviceChoice::Cpu, DeviceChoice::Gpu] {
        let device = Hardware::open(choice).unwrap().device;
        let fused_losses = |weights| fused::losses(weights, Work::Crops(batch.clone()));
        let (fused_loss, gradient) = differentiate(&weights, &device, fused_losses);
        assert!((fused_loss / loss - 1.0).abs() < 1e-4, "{choice:?}: the loss is {fused_loss}, not {loss}");
        for (id, matrix) in batch.draw.setup.plan.matrices() {
            let expected = &expected[matrix.span.clone()];
            // Some of VGG's sums round to the other side of 0.
            let error = distance(&gradient[matrix.span.clone()], expected) / length(expected);
            assert!(error < 2e-3, "{choice:?}: {id:?} is off by {error}");
        }
    }
}

#[test]
fn the_paint_gradient_of_cells_is_burns_own() {
    agrees_with_stock_operations(testing::cell_network(1), 0.0);
}

#[test]
fn the_paint_gradient_of_layers_in_motion_is_burns_own() {
    agrees_with_stock_operations("4,4:down:3x3,4:up:3x3:noise,4:3x3:d2:input".parse().unwrap(), 10.0);
}
