//! The pull against flicker, on the CPU. `gpu/flicker.wgsl` is its twin.
//!
//! A look is also run on the frames [before and after](crate::motion) a patch. Flicker is the second difference of
//! brightness over the three, and only what the look adds to its input's counts. The square of that adds to the gradient
//! of a loss, and not to its value.

use scumble_cpu::Kernel;
use scumble_pictures::Rect;

use super::cpu::Workspace;
use crate::{
    motion::Moment,
    patches::{Draw, Patch},
};

/// What red, green, blue and alpha add to brightness. If green counted for more, a look would steady only that, and its
/// lines would turn green.
pub(super) const BRIGHTNESS: [f32; 4] = [1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 0.0];

/// The working memory for one patch.
#[derive(Default)]
pub(super) struct Flicker {
    /// For the frame before and the frame after.
    others: [Workspace; 2],
    /// The part of the patch that counts, and the gradient of each of its pixels' second difference.
    part: Rect,
    pulls: Vec<f32>,
    gradient: Vec<f32>,
}

impl Flicker {
    /// Call it after the forward pass of `now`. `weight` is what each pixel's square counts for.
    pub fn measure(
        &mut self,
        kernel: &Kernel,
        draw: &Draw,
        patch: &Patch,
        part: Rect,
        weight: f32,
        now: &mut Workspace,
    ) {
        // The second differences of the result and of the input.
        let mut differences = vec![[0.0; 2]; part.width * part.height];
        add_brightness(&mut differences, now, part, -2.0);
        for (other, moment) in self.others.iter_mut().zip([Moment::Earlier, Moment::Later]) {
            other.forward(kernel, draw, &patch.at(moment));
            add_brightness(&mut differences, other, part, 1.0);
        }
        let pull = |([result, input], index): ([f32; 2], usize)| {
            2.0 * weight * now.visible[index] * (result.abs() - input.abs()).max(0.0).copysign(result)
        };
        self.part = part;
        self.pulls = differences.into_iter().zip(part.rows(now.width).flatten()).map(pull).collect();
    }

    /// Takes the place of the backward pass of `now`, whose outputs hold the gradient of the rest of the loss.
    pub fn backward(&mut self, kernel: &Kernel, draw: &Draw, patch: &Patch, now: &mut Workspace, gradient: &mut [f32]) {
        add_pulls(now, self.part, &self.pulls, -2.0);
        now.backward(kernel, draw, gradient);
        self.gradient.resize(gradient.len(), 0.0);
        for other in &mut self.others {
            other.clear_outputs(patch.valid(&draw.setup.plan));
            add_pulls(other, self.part, &self.pulls, 1.0);
            other.backward(kernel, draw, &mut self.gradient);
            gradient.iter_mut().zip(&self.gradient).for_each(|(total, more)| *total += more);
        }
    }
}

/// Adds one frame's share to the second differences.
fn add_brightness(differences: &mut [[f32; 2]], frame: &mut Workspace, part: Rect, factor: f32) {
    for ((y, row), differences) in (part.y..).zip(part.rows(frame.width)).zip(differences.chunks_mut(part.width)) {
        for ((changes, inputs), share) in frame.tile.output(y).into_iter().zip(&frame.inputs).zip(&BRIGHTNESS[..3]) {
            let pixels = inputs[row.clone()].iter().zip(&changes[part.x..]);
            for ([of_result, of_input], (input, change)) in differences.iter_mut().zip(pixels) {
                *of_result += factor * share * (input + change).clamp(0.0, 1.0);
                *of_input += factor * share * input;
            }
        }
    }
}

/// Adds one frame's share of the pulls to the gradient in its outputs. That passes through the clamp.
fn add_pulls(frame: &mut Workspace, part: Rect, pulls: &[f32], factor: f32) {
    for (y, pulls) in (part.y..).zip(pulls.chunks(part.width)) {
        for (gradients, share) in frame.tile.output(y).into_iter().zip(BRIGHTNESS) {
            for (gradient, pull) in gradients[part.x..].iter_mut().zip(pulls) {
                *gradient += factor * share * pull;
            }
        }
    }
}
