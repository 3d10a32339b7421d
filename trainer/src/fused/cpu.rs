//! The fused operation on the CPU: a patch to a core, and each patch a part.

use std::cell::RefCell;

use burn::{
    backend::{Flex, flex::FlexTensor},
    tensor::TensorData,
};
use rayon::prelude::*;
use scumble_cpu::{Kernel, Tile};
use scumble_model::{Rect, Sample};

use super::{Kernels, texture};
use crate::{
    data::Texel,
    patches::{Draw, Objective},
};

/// A thread's working memory.
#[derive(Default)]
struct Desk {
    tile: Tile,
    row: Vec<Texel>,
    /// For each channel, the patch's input and its target.
    pictures: [[Vec<f32>; 2]; 4],
}

thread_local!(static DESK: RefCell<Desk> = RefCell::default());

impl Kernels for Flex {
    fn parts(weights: FlexTensor, draw: &Draw) -> [FlexTensor; 2] {
        let (losses, gradients) = gradients(weights.to_contiguous().storage(), draw);
        [losses, gradients].map(tensor)
    }

    fn combine(gradients: FlexTensor, factors: FlexTensor, draw: &Draw) -> FlexTensor {
        let mut total = vec![0.0; draw.plan.network.weight_count()];
        // In order, so that the result doesn't depend on the number of threads.
        for (part, factor) in
            gradients.storage::<f32>().chunks(total.len()).zip(factors.to_contiguous().storage::<f32>())
        {
            total.iter_mut().zip(part).for_each(|(total, value)| *total += factor * value);
        }
        tensor(total)
    }
}

fn tensor(values: Vec<f32>) -> FlexTensor {
    let shape = [values.len()];
    FlexTensor::from_data(TensorData::new(values, shape))
}

/// Each patch's loss, and each patch's gradient one after another.
pub(crate) fn gradients(weights: &[f32], draw: &Draw) -> (Vec<f32>, Vec<f32>) {
    let (kernel, scale) = (Kernel::new(&draw.plan.network, weights), draw.scale());
    let mut gradients = vec![0.0; draw.plan.batch * weights.len()];
    let patches = gradients.par_chunks_mut(weights.len()).enumerate().with_max_len(1);
    let run = |(index, gradient)| DESK.with_borrow_mut(|desk| desk.run(&kernel, draw, index, scale, gradient));
    (patches.map(run).collect(), gradients)
}

impl Desk {
    fn run(&mut self, kernel: &Kernel, draw: &Draw, index: usize, scale: f32, gradient: &mut [f32]) -> f32 {
        let (patch, network, arch) = (draw.patch(index), &draw.plan.network, pulp::Arch::new());
        let ([width, height], valid) = (patch.size, patch.valid(network));
        if valid.width == 0 || valid.height == 0 {
            return 0.0;
        }
        self.tile.begin(network, patch.size, patch.edges, true);
        self.row.resize(width, Texel::default());
        self.pictures.iter_mut().flatten().for_each(|plane| plane.resize(width * height, 0.0));
        // Inside `dispatch`, plain loops are compiled for the widest vectors.
        arch.dispatch(
            #[inline(always)]
            || {
                for y in 0..height {
                    draw.read_row(&patch, y, &mut self.row);
                    self.spread_row(y);
                }
            },
        );
        for y in (0..height).filter(|_| network.reads_position()) {
            self.tile.set_position(y, |x| patch.position(x, y));
        }
        kernel.forward(&mut self.tile);
        let loss = arch.dispatch(
            #[inline(always)]
            || self.pixel_loss(valid, width, draw.plan.learns_alpha, scale),
        );
        if draw.objective == Objective::Curvature {
            self.randomise(valid, draw.plan.learns_alpha, patch.key);
        }
        if draw.objective == Objective::Texture {
            self.add_texture_loss(valid, width, scale, patch.key);
        }
        kernel.backward(&mut self.tile, draw.first_layer, gradient);
        if !gradient.iter().sum::<f32>().is_finite() {
            self.tile.reset();
        }
        loss
    }

    /// Turns the texels of a row into planes of floats.
    #[inline(always)]
    fn spread_row(&mut self, y: usize) {
        let columns = y * self.row.len()..(y + 1) * self.row.len();
        for (channel, (input, [before, target])) in self.tile.input(y).into_iter().zip(&mut self.pictures).enumerate() {
            let planes = input.iter_mut().zip(&mut before[columns.clone()]).zip(&mut target[columns.clone()]);
            for (texel, ((input, before), target)) in self.row.iter().zip(planes) {
                (*before, *target) = (texel.input[channel].to_unit(), texel.target[channel].to_unit());
                *input = if channel < 3 { 2.0 * *before - 1.0 } else { texel.depth };
            }
        }
    }

    /// Gives the loss, and leaves its gradient in the tile's outputs.
    #[inline(always)]
    fn pixel_loss(&mut self, valid: Rect, width: usize, learns_alpha: bool, scale: f32) -> f32 {
        let mut squares = vec![0.0; valid.width];
        for (y, columns) in (valid.y..).zip(valid.rows(width)) {
            for (channel, (output, [before, target])) in self.tile.output(y).into_iter().zip(&self.pictures).enumerate()
            {
                let weight = f32::from(channel < 3 || learns_alpha);
                let pixels = before[columns.clone()].iter().zip(&target[columns.clone()]);
                for ((change, square), (&before, &target)) in output[valid.x..].iter_mut().zip(&mut squares).zip(pixels)
                {
                    let error = before + *change - target;
                    // The output is clamped, so passing a target of 0 or 1 is no error.
                    let is_beyond = (target >= 1.0) & (error > 0.0) | (target <= 0.0) & (error < 0.0);
                    let error = if is_beyond { 0.0 } else { weight * error };
                    *square += error * error;
                    *change = 2.0 * scale * error;
                }
            }
        }
        scale * squares.iter().sum::<f32>()
    }

    /// Adds to the pixel loss's gradient, from which the output is worked out again.
    fn add_texture_loss(&mut self, valid: Rect, width: usize, scale: f32, key: u32) {
        let (mut output, mut target) = (Vec::new(), Vec::new());
        for y in valid.y..valid.y + valid.height {
            let gradient = self.tile.output(y);
            for (x, index) in (valid.x..valid.x + valid.width).zip(y * width + valid.x..) {
                let goal = [0, 1, 2].map(|c| self.pictures[c][1][index]);
                output.push([0, 1, 2].map(|c| goal[c] + gradient[c][x] * (0.5 / scale)));
                target.push(goal);
            }
        }
        let pictures = texture::Pictures { size: [valid.width, valid.height], output: &output, target: &target };
        for (y, pulls) in (valid.y..).zip(texture::gradient(&pictures, key).chunks(valid.width)) {
            for (c, gradient) in self.tile.output(y).into_iter().enumerate().take(3) {
                gradient[valid.x..].iter_mut().zip(pulls).for_each(|(sum, pull)| *sum += scale * pull[c]);
            }
        }
    }

    /// Replaces each output's gradient by a random sign. Outputs that the clamp hides count for less, but they do
    /// count, or rounding would be free to bring them back into view.
    fn randomise(&mut self, valid: Rect, learns_alpha: bool, key: u32) {
        let mut rng = fastrand::Rng::with_seed(key.into());
        for y in valid.y..valid.y + valid.height {
            for channel in self.tile.output(y).into_iter().take(3 + usize::from(learns_alpha)) {
                for value in &mut channel[valid.x..valid.x + valid.width] {
                    let size = if *value == 0.0 { 0.3 } else { 1.0 };
                    *value = if rng.bool() { size } else { -size };
                }
            }
        }
    }
}
