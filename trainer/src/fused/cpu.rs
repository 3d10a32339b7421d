//! The fused operation on the CPU: a patch to a core, and each patch a part.

use std::cell::RefCell;

use burn::{
    backend::{Flex, flex::FlexTensor},
    tensor::TensorData,
};
use rayon::prelude::*;
use scumble_cpu::{Jitter, Kernel, Purpose, Tile, vectorise};
use scumble_model::plan::{Level, Site};
use scumble_pictures::{Rect, Sample};

use super::{Kernels, Work, flicker::Flicker, jitter::Shaken, paint, texture};
use crate::{
    data::Texel,
    patches::{Draw, Objective, Patch},
};

/// When curvature is measured, the size of the gradient of an output that the clamp hides, against 1 for the others.
/// With none, rounding would be free to bring such outputs back into view.
const CLAMPED_GRADIENT: f32 = 0.3;

thread_local!(static WORKSPACE: RefCell<(Workspace, Flicker)> = RefCell::default());

impl Kernels for Flex {
    fn parts(weights: FlexTensor, work: &Work) -> [FlexTensor; 2] {
        let weights = weights.to_contiguous();
        let (losses, gradients) = match work {
            Work::Patches(draw) => gradients(weights.storage(), draw),
            Work::Crops(batch) => paint::cpu::gradients(weights.storage(), batch),
        };
        [tensor(losses), tensor(gradients)]
    }

    fn combine(gradients: FlexTensor, factors: FlexTensor) -> FlexTensor {
        let factors = factors.to_contiguous();
        let mut totals = vec![0.0; gradients.storage::<f32>().len() / factors.storage::<f32>().len()];
        // In order, so that the result doesn't depend on the number of threads.
        for (part, factor) in gradients.storage::<f32>().chunks(totals.len()).zip(factors.storage::<f32>()) {
            for (total, value) in totals.iter_mut().zip(part) {
                *total += factor * value;
            }
        }
        tensor(totals)
    }
}

fn tensor(values: Vec<f32>) -> FlexTensor {
    let shape = [values.len()];
    FlexTensor::from_data(TensorData::new(values, shape))
}

/// Each patch's loss, and each patch's gradient one after another.
pub(crate) fn gradients(weights: &[f32], draw: &Draw) -> (Vec<f32>, Vec<f32>) {
    // Every other patch has the opposite noise, so that most of what it adds to the gradient by chance cancels.
    let networks = [draw.jitter, -draw.jitter].map(|size| Shaken::new(&draw.setup.plan, weights, draw.key, size));
    let scale = draw.scale();
    let mut gradients = vec![0.0; draw.setup.batch * weights.len()];
    let run_patch = |(index, gradient): (usize, &mut [f32])| {
        let network = &networks[index % 2];
        let loss = WORKSPACE.with_borrow_mut(|(workspace, flicker)| {
            workspace.run(&network.kernel, draw, &draw.patch(index), scale, flicker, gradient)
        });
        network.pass_back(gradient);
        loss
    };
    let losses = gradients.par_chunks_mut(weights.len()).enumerate().with_max_len(1).map(run_patch).collect();
    (losses, gradients)
}

/// A thread's working memory.
#[derive(Default)]
pub(super) struct Workspace {
    pub tile: Tile,
    /// The patch's width.
    pub width: usize,
    /// One row of the patch, or of its context.
    texels: Vec<Texel>,
    /// The same row's depths, and its guide.
    depths: Vec<f32>,
    guides: Vec<[f32; 4]>,
    /// The whole patch's input and target: a plane for each channel, in 0..1.
    pub inputs: [Vec<f32>; 4],
    targets: [Vec<f32>; 4],
    /// 1 where the patch's colour counts, and 0 where its input or its target is hidden.
    pub visible: Vec<f32>,
}

impl Workspace {
    /// Gives a patch's loss, which is `scale` times its squared errors, and writes the gradient.
    fn run(
        &mut self,
        kernel: &Kernel,
        draw: &Draw,
        patch: &Patch,
        scale: f32,
        flicker: &mut Flicker,
        gradient: &mut [f32],
    ) -> f32 {
        let plan = &draw.setup.plan;
        let learns_alpha = draw.setup.learns_alpha && !patch.is_unpartnered;
        let scale = if patch.is_unpartnered { scale * draw.trust.weight } else { scale };
        let valid = patch.valid(plan);
        if valid.width == 0 || valid.height == 0 {
            return 0.0;
        }
        self.forward(kernel, draw, patch);
        // A guess holds a look too loosely to weigh flicker against.
        let is_in_motion = draw.setup.flicker_weight > 0.0 && !patch.is_unpartnered;
        if is_in_motion {
            flicker.measure(kernel, draw, patch, valid, 3.0 * scale * draw.setup.flicker_weight, self);
        }
        if patch.is_unpartnered {
            self.aim_within_slack(valid, draw.trust.slack);
        }
        let arch = pulp::Arch::new();
        let loss = vectorise(
            arch,
            #[inline(always)]
            || self.pixel_loss(valid, learns_alpha, scale),
        );
        match draw.objective {
            Objective::Pixel => {}
            Objective::Texture if patch.is_unpartnered => {}
            Objective::Texture => self.add_texture_gradient(valid, scale, patch.key),
            Objective::Curvature => self.randomise_gradient(valid, learns_alpha, patch.key),
        }
        if is_in_motion {
            flicker.backward(kernel, draw, patch, self, gradient);
        } else {
            self.backward(kernel, draw, gradient);
        }
        loss
    }

    /// Reads a patch, and leaves the network's changes in the tile's outputs.
    pub fn forward(&mut self, kernel: &Kernel, draw: &Draw, patch: &Patch) {
        self.tile.begin(&draw.setup.plan, patch.bounds(), Purpose::Training);
        self.tile.jitter = Jitter { size: draw.jitter, key: patch.key };
        self.resize(patch.size);
        vectorise(
            pulp::Arch::new(),
            #[inline(always)]
            || self.read_patch(draw, patch),
        );
        kernel.forward(&mut self.tile);
    }

    /// The error of each red, green and blue that is shown in a patch's valid part.
    pub fn errors(&mut self, kernel: &Kernel, draw: &Draw, patch: &Patch) -> Vec<f32> {
        let valid = patch.valid(&draw.setup.plan);
        let mut errors = Vec::new();
        if valid.width == 0 || valid.height == 0 {
            return errors;
        }
        self.forward(kernel, draw, patch);
        for (y, row) in (valid.y..).zip(valid.rows(self.width)) {
            for (channel, changes) in self.tile.output(y).into_iter().enumerate().take(3) {
                for (index, change) in
                    row.clone().zip(&changes[valid.x..]).filter(|&(index, _)| self.visible[index] > 0.0)
                {
                    errors.push((self.inputs[channel][index] + change).clamp(0.0, 1.0) - self.targets[channel][index]);
                }
            }
        }
        errors
    }

    /// Makes the gradient in the tile's outputs 0.
    pub fn clear_outputs(&mut self, valid: Rect) {
        for y in valid.y..valid.y + valid.height {
            self.tile.output(y).into_iter().for_each(|row| row.fill(0.0));
        }
    }

    /// Writes the weights' gradient, from that which has been left in the tile's outputs.
    pub fn backward(&mut self, kernel: &Kernel, draw: &Draw, gradient: &mut [f32]) {
        kernel.backward(&mut self.tile, draw.first_matrix, gradient);
        if !gradient.iter().sum::<f32>().is_finite() {
            self.tile.reset();
        }
    }

    /// Moves each guessed target as near to the result as its slack, times `factor`, allows.
    fn aim_within_slack(&mut self, valid: Rect, factor: f32) {
        let [colours @ .., slacks] = &mut self.targets;
        for (y, row) in (valid.y..).zip(valid.rows(self.width)) {
            for ((targets, inputs), changes) in colours.iter_mut().zip(&self.inputs).zip(self.tile.output(y)) {
                for (index, change) in row.clone().zip(&changes[valid.x..]) {
                    let slack = factor * slacks[index];
                    targets[index] += (inputs[index] + change - targets[index]).clamp(-slack, slack);
                }
            }
        }
    }

    fn resize(&mut self, [width, height]: [usize; 2]) {
        self.width = width;
        self.depths.resize(width, 0.0);
        for plane in self.inputs.iter_mut().chain(&mut self.targets).chain([&mut self.visible]) {
            plane.resize(width * height, 0.0);
        }
    }

    /// Fills the planes of inputs and targets, and the tile's sources.
    #[inline(always)]
    fn read_patch(&mut self, draw: &Draw, patch: &Patch) {
        if draw.setup.plan.halvings() > 0 {
            self.read_context(draw, &patch.context());
        }
        for y in 0..patch.size[1] {
            self.read_row(draw, patch, y);
            self.split_texels(y);
            self.fill_sources(patch, y);
        }
    }

    #[inline(always)]
    fn read_row(&mut self, draw: &Draw, patch: &Patch, y: usize) {
        self.texels.resize(patch.size[0], Texel::default());
        self.guides.resize(patch.size[0], [0.0; 4]);
        draw.read_row(patch, y, &mut self.texels);
        draw.read_guides(patch, y, &mut self.guides);
    }

    #[inline(always)]
    fn read_context(&mut self, draw: &Draw, context: &Patch) {
        for y in self.tile.context_rows() {
            self.read_row(draw, context, y);
            let sites = self.texels.iter().zip(&self.guides).enumerate().map(
                #[inline(always)]
                |(x, (&Texel { input: [red, green, blue, alpha], depth, .. }, &guide))| Site {
                    colour: [red.to_unit(), green.to_unit(), blue.to_unit(), alpha.to_unit()],
                    depth,
                    guide,
                    uv: context.uv(x, y),
                    pixel: context.pixel(x, y),
                    seed: context.key,
                },
            );
            self.tile.fill_sources(Level::Stem, y, sites);
        }
        self.tile.fill_level_sources(context.key, |x, y| context.pixel(x, y));
    }

    /// Turns the texels of a row into planes of floats.
    #[inline(always)]
    fn split_texels(&mut self, y: usize) {
        for channel in 0..4 {
            let inputs = &mut self.inputs[channel][y * self.width..][..self.width];
            let targets = &mut self.targets[channel][y * self.width..][..self.width];
            for ((texel, input), target) in self.texels.iter().zip(inputs).zip(targets) {
                *input = texel.input[channel].to_unit();
                *target = texel.target[channel].to_unit();
            }
        }
        for (texel, depth) in self.texels.iter().zip(&mut self.depths) {
            *depth = texel.depth;
        }
        for (texel, visible) in self.texels.iter().zip(&mut self.visible[y * self.width..]) {
            *visible = f32::from(texel.is_visible());
        }
    }

    #[inline(always)]
    fn fill_sources(&mut self, patch: &Patch, y: usize) {
        let row = |channel: usize| &self.inputs[channel][y * self.width..][..self.width];
        let pixels = row(0).iter().zip(row(1)).zip(row(2)).zip(row(3)).zip(&self.depths).zip(&self.guides);
        let patch = *patch;
        let sites = pixels.enumerate().map(
            #[inline(always)]
            move |(x, (((((&red, &green), &blue), &alpha), &depth), &guide))| Site {
                colour: [red, green, blue, alpha],
                depth,
                guide,
                uv: patch.uv(x, y),
                pixel: patch.pixel(x, y),
                seed: patch.key,
            },
        );
        self.tile.fill_sources(Level::Full, y, sites);
    }

    /// Gives the loss, and leaves its gradient in the tile's outputs.
    #[inline(always)]
    fn pixel_loss(&mut self, valid: Rect, learns_alpha: bool, scale: f32) -> f32 {
        // A sum for each column, so that the loop vectorises.
        let mut squares = vec![0.0; valid.width];
        for (y, row) in (valid.y..).zip(valid.rows(self.width)) {
            for (channel, outputs) in self.tile.output(y).into_iter().enumerate() {
                let pairs = self.inputs[channel][row.clone()].iter().zip(&self.targets[channel][row.clone()]);
                let pixels = pairs.zip(&self.visible[row.clone()]);
                let results = outputs[valid.x..].iter_mut().zip(&mut squares);
                for ((output, square), ((&input, &target), &visible)) in results.zip(pixels) {
                    let weight = if channel < 3 { visible } else { f32::from(learns_alpha) };
                    let error = weight * shown_error(input + *output, target);
                    *square += error * error;
                    *output = 2.0 * scale * error;
                }
            }
        }
        scale * squares.iter().sum::<f32>()
    }

    /// Adds the texture loss's gradient to the pixel loss's.
    fn add_texture_gradient(&mut self, valid: Rect, scale: f32, key: u32) {
        let mut output = Vec::with_capacity(valid.width * valid.height);
        let mut target = Vec::with_capacity(valid.width * valid.height);
        let mut visible = Vec::with_capacity(valid.width * valid.height);
        for (y, row) in (valid.y..).zip(valid.rows(self.width)) {
            let gradient = self.tile.output(y);
            for (x, index) in (valid.x..).zip(row) {
                let wanted: [f32; 3] = std::array::from_fn(|channel| self.targets[channel][index]);
                // The pixel loss has overwritten the output, with 2 * scale times its error.
                output.push(std::array::from_fn(|channel| wanted[channel] + gradient[channel][x] * (0.5 / scale)));
                target.push(wanted);
                visible.push(self.visible[index] > 0.0);
            }
        }
        let pictures = texture::Pictures {
            size: [valid.width, valid.height],
            output: &output,
            target: &target,
            visible: &visible,
        };
        let pulls = texture::gradient(&pictures, key);
        for (y, pulls) in (valid.y..).zip(pulls.chunks(valid.width)) {
            for (channel, gradients) in self.tile.output(y).into_iter().enumerate().take(3) {
                for (gradient, pull) in gradients[valid.x..].iter_mut().zip(pulls) {
                    *gradient += scale * pull[channel];
                }
            }
        }
    }

    /// Replaces the gradient of each output that counts by a random sign.
    fn randomise_gradient(&mut self, valid: Rect, learns_alpha: bool, key: u32) {
        let mut rng = fastrand::Rng::with_seed(key.into());
        let channels = if learns_alpha { 4 } else { 3 };
        for (y, row) in (valid.y..).zip(valid.rows(self.width)) {
            for (channel, gradients) in self.tile.output(y).into_iter().enumerate().take(channels) {
                for (gradient, &visible) in gradients[valid.x..].iter_mut().zip(&self.visible[row.clone()]) {
                    let weight = if channel < 3 { visible } else { 1.0 };
                    let size = weight * if *gradient == 0.0 { CLAMPED_GRADIENT } else { 1.0 };
                    *gradient = if rng.bool() { size } else { -size };
                }
            }
        }
    }
}

/// A result is clamped before it is shown, so passing a target of 0 or 1 is no error.
#[inline(always)]
fn shown_error(result: f32, target: f32) -> f32 {
    let error = result - target;
    // `&` and `|` don't branch, so this vectorises.
    let is_above_white = (target >= 1.0) & (error > 0.0);
    let is_below_black = (target <= 0.0) & (error < 0.0);
    if is_above_white | is_below_black { 0.0 } else { error }
}
