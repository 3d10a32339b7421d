//! The paint loss on the CPU: a crop to a core.

use rayon::prelude::*;
use scumble_cpu::Kernel;
use scumble_features::KEPT_CHANNELS;

use super::{BLOCKS, GRAM_FLOATS, Pull, gram_span};
use crate::{
    fused::{cpu::Workspace, flicker::Flicker},
    paint::{Batch, Crop},
};

type Colour = [f32; 3];

/// What a crop keeps from its forward pass for its backward one.
#[derive(Default)]
pub(super) struct CropMemory {
    network: Workspace,
    flicker: Flicker,
    features: scumble_features::Workspace,
    /// The gradient of each pixel's colour, but for what the marks add.
    pulls: Vec<Colour>,
    /// Its Gram matrices less its swatches'. The gradient of the matrices replaces that.
    gap: Vec<f32>,
    /// The same less what the batch is to come to.
    gap_in_batch: Vec<f32>,
}

/// Each crop's share of the loss, and each crop's gradient one after another.
pub(crate) fn gradients(weights: &[f32], batch: &Batch) -> (Vec<f32>, Vec<f32>) {
    let kernel = Kernel::new(&batch.draw.setup.plan, weights);
    let count = batch.crops.len();
    let mut memories = batch.easel.critic.cpu.lock().expect("a step that panics ends the training");
    memories.resize_with(count, CropMemory::default);
    let crops = memories.par_iter_mut().zip(&batch.crops).with_max_len(1);
    let mut losses: Vec<f32> = crops.map(|(memory, crop)| memory.forward(&kernel, batch, crop)).collect();

    let mut batch_gap = vec![0.0; GRAM_FLOATS];
    for memory in memories.iter() {
        for (mean, gap) in batch_gap.iter_mut().zip(&memory.gap_in_batch) {
            *mean += gap / count as f32;
        }
    }
    let batch_loss = differentiate_gap(&mut batch_gap, batch.batch_factors(), count);

    let mut gradients = vec![0.0; count * weights.len()];
    let crops = memories.par_iter_mut().zip(&batch.crops).zip(gradients.par_chunks_mut(weights.len())).with_max_len(1);
    crops.zip(&mut losses).for_each(|(((memory, crop), gradient), loss)| {
        *loss += batch_loss / count as f32 + differentiate_gap(&mut memory.gap, batch.own_factors(crop), 1);
        if batch.needs_gradient {
            memory.backward(&kernel, batch, crop, &batch_gap, gradient);
        }
    });
    (losses, gradients)
}

/// Gives the sum of each map's length times its factor, and replaces the gap by the gradient of that, shared among so
/// many crops.
fn differentiate_gap(gap: &mut [f32], factors: [f32; 4], crops: usize) -> f32 {
    let mut loss = 0.0;
    for (map, factor) in factors.into_iter().enumerate() {
        let matrix = &mut gap[gram_span(map)];
        // A sum for each row keeps the rounding small.
        let squares = matrix.chunks(KEPT_CHANNELS[map]).map(|row| row.iter().map(|x| x * x).sum::<f32>());
        let length = squares.sum::<f32>().sqrt();
        let scale = factor / (length.max(1e-20) * crops as f32);
        matrix.iter_mut().for_each(|number| *number *= scale);
        loss += factor * length;
    }
    loss
}

impl CropMemory {
    /// Runs both networks, and gives the crop's loss from its guide.
    fn forward(&mut self, kernel: &Kernel, batch: &Batch, crop: &Crop) -> f32 {
        let easel = &*batch.easel;
        let Crop { patch, part, .. } = crop;
        self.network.forward(kernel, &batch.draw, patch);
        if batch.flicker_factor() > 0.0 {
            self.flicker.measure(kernel, &batch.draw, patch, *part, batch.flicker_factor(), &mut self.network);
        }

        let mut shown = Vec::new();
        let mut errors = Vec::new();
        let mut overshoots = Vec::new();
        for y in part.y..part.y + part.height {
            let [red, green, blue, _] = self.network.tile.output(y);
            for x in part.x..part.x + part.width {
                let change = [red[x], green[x], blue[x]];
                let texel = patch.texel(x, y);
                let guide = batch.draw.setup.pool.texels[texel].after();
                let shift = easel.shift(texel);
                let result: Colour = std::array::from_fn(|c| self.network.inputs[c][y * patch.size[0] + x] + change[c]);
                let clamped = result.map(|value| value.clamp(0.0, 1.0));
                shown.push(std::array::from_fn(|c| clamped[c] + shift[c]));
                errors.push(std::array::from_fn(|c| clamped[c] - guide[c]));
                overshoots.push(std::array::from_fn::<f32, 3, _>(|c| result[c] - clamped[c]));
            }
        }
        easel.critic.vgg.forward(&mut self.features, &shown, [part.width, part.height]);
        self.measure_gaps(batch, crop);

        self.pulls = pulls(&errors, part.width, easel.balance.pulls[usize::from(crop.is_partnered)]);
        let scale = batch.pixel_factor();
        let mut loss = 0.0;
        for ((pull, error), overshoot) in self.pulls.iter_mut().zip(&errors).zip(&overshoots) {
            for c in 0..3 {
                let outwards = easel.balance.overshoot * overshoot[c];
                loss += f64::from(pull[c] * error[c] + outwards * overshoot[c]);
                pull[c] = 2.0 * scale * (pull[c] + outwards);
            }
        }
        scale * loss as f32
    }

    fn measure_gaps(&mut self, batch: &Batch, crop: &Crop) {
        let swatches = &batch.easel.swatches;
        let [a, b, c, d] = crop.swatches.map(|index| swatches.grams(index));
        let in_batch = swatches.grams(batch.swatch_in_batch(crop));
        self.gap.clear();
        self.gap_in_batch.clear();
        for map in 0..KEPT_CHANNELS.len() {
            for (index, own) in gram_span(map).zip(self.features.gram(map)) {
                self.gap.push(own - 0.25 * (a[index] + b[index] + c[index] + d[index]));
                self.gap_in_batch.push(own - in_batch[index]);
            }
        }
    }

    /// Writes the crop's gradient, which passes through the clamp.
    fn backward(&mut self, kernel: &Kernel, batch: &Batch, crop: &Crop, of_batch: &[f32], gradient: &mut [f32]) {
        for (own, shared) in self.gap.iter_mut().zip(of_batch) {
            *own += shared;
        }
        let of_grams = std::array::from_fn(|map| &self.gap[gram_span(map)]);
        let of_marks = batch.easel.critic.vgg.backward(&mut self.features, of_grams);

        let Crop { patch, part, .. } = crop;
        self.network.clear_outputs(patch.valid(&batch.draw.setup.plan));
        for row in 0..part.height {
            let outputs = self.network.tile.output(part.y + row);
            for (x, index) in (part.x..).zip(row * part.width..(row + 1) * part.width) {
                for c in 0..3 {
                    outputs[c][x] = self.pulls[index][c] + of_marks[index][c];
                }
            }
        }
        if batch.flicker_factor() > 0.0 {
            self.flicker.backward(kernel, &batch.draw, patch, &mut self.network, gradient);
        } else {
            self.network.backward(kernel, &batch.draw, gradient);
        }
    }
}

/// For each pixel of a square, the weighted sum of the mean errors of the blocks that it lies in.
fn pulls(errors: &[Colour], side: usize, pull: Pull) -> Vec<Colour> {
    let mut pulls = vec![[0.0; 3]; errors.len()];
    for (size, block) in BLOCKS.into_iter().enumerate() {
        let block_of = |index: usize| index / side / block * (side / block) + index % side / block;
        let mut means = vec![[0.0; 3]; errors.len() / (block * block)];
        for (index, error) in errors.iter().enumerate() {
            for (mean, error) in means[block_of(index)].iter_mut().zip(error) {
                *mean += error / (block * block) as f32;
            }
        }
        for (index, sums) in pulls.iter_mut().enumerate() {
            let mean = means[block_of(index)];
            let brightness = mean.iter().sum::<f32>() / 3.0;
            for (sum, mean) in sums.iter_mut().zip(mean) {
                *sum += pull.brightness[size] * brightness + pull.hue[size] * (mean - brightness);
            }
        }
    }
    pulls
}
