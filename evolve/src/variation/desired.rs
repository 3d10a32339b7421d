//! Semantic backpropagation: what a wire inside a graph would have to carry for the picture to be right.
//!
//! It is worked out to first order. Adding `d` to a wire at one pixel changes the squared error by
//! `weight * d² - 2 * pull * d`, so the best `d` is `pull / weight`.

use scumble_graph::flat::Register;

use crate::{
    context::Context,
    genome::Genome,
    interpreter::{Address, Evaluator, ForwardSlice, LANES, Lanes},
    loss::{Batch, SampleSize, Target},
};

/// Keeps a division by a sum of weights finite.
pub(super) const TINY: f32 = 1e-20;

/// For one component of the wire, on one batch.
pub(super) struct Sensitivity {
    pub weight: Lanes,
    pub pull: Lanes,
    pub total_weight: f32,
    pub total_pull: f32,
}

/// Only for the pixel loss.
pub(super) struct DesiredSignal<'a> {
    pub batches: &'a [Batch],
    /// By batch, and then by component.
    pub sensitivities: Vec<Vec<Sensitivity>>,
    /// The sum of the squared errors now.
    pub error: f32,
    /// The same, with the best constant for the signal.
    pub error_with_constant: f32,
}

/// One component of the wire, with the operations that it reaches the picture through.
struct Component {
    address: Address,
    slice: ForwardSlice,
}

impl<'a> DesiredSignal<'a> {
    /// The `wire` is moved by `step` each way. The signal is one to add to it or, if there are `replaced` registers, one
    /// to take the place of those. There is none if the wire doesn't show in the picture.
    pub fn new(
        genome: &Genome,
        context: &mut Context<'a>,
        wire: &[Register],
        step: f32,
        replaced: &[Register],
    ) -> Option<Self> {
        let size = if context.chance(0.15) { SampleSize::Large } else { SampleSize::Medium };
        let batches = context.sample(size);
        context.evaluations += 1 + 2 * wire.len() as u64;
        let target = context.target;
        let program = &genome.program;
        let component_at = |address| Component { address, slice: program.forward_slice(&[address]) };
        let components: Vec<_> = wire.iter().map(|&register| program.address(register).map(component_at)).collect();

        let mut evaluator = genome.evaluator();
        let mut drawing = target.blank_drawing();
        let mut residuals = vec![Lanes::ZERO; target.channels];
        let mut error = 0.0;
        // What the error would rise by if the replaced registers were 0.
        let mut cost_of_removal = 0.0;
        let mut sensitivities = Vec::new();
        for batch in batches {
            evaluator.draw(&batch.blocks[0]);
            drawing.store_outputs(0, &evaluator);
            for (channel, residual) in residuals.iter_mut().enumerate() {
                target.residual(batch, &drawing, channel, residual);
                error += residual.sum_of_squares();
            }
            let mut on_batch = Vec::new();
            for (index, component) in components.iter().enumerate() {
                let mut sensitivity = Sensitivity::NONE;
                if let Some(component) = component {
                    sensitivity.measure(target, batch, &mut evaluator, component, step, &residuals);
                }
                if let Some(address) = replaced.get(index).and_then(|&register| program.address(register)) {
                    cost_of_removal += sensitivity.remove(evaluator.value(address));
                }
                sensitivity.total_weight = sensitivity.weight.sum();
                sensitivity.total_pull = sensitivity.pull.sum();
                on_batch.push(sensitivity);
            }
            sensitivities.push(on_batch);
        }

        let mut total_weight = 0.0;
        let mut gain_of_constant = 0.0;
        for component in 0..wire.len() {
            let weight: f32 = sensitivities.iter().map(|on_batch| on_batch[component].total_weight).sum();
            let pull: f32 = sensitivities.iter().map(|on_batch| on_batch[component].total_pull).sum();
            total_weight += weight;
            gain_of_constant += pull.powi(2) / (weight + TINY);
        }
        let error_with_constant = cost_of_removal + (error - gain_of_constant);
        let is_usable = total_weight > 1e-12 && error_with_constant.is_finite();
        is_usable.then_some(Self { batches, sensitivities, error, error_with_constant })
    }

    pub fn components(&self) -> usize {
        self.sensitivities[0].len()
    }
}

impl Sensitivity {
    const NONE: Self = Self { weight: Lanes::ZERO, pull: Lanes::ZERO, total_weight: 0.0, total_pull: 0.0 };

    /// By central differences, over the batch that the evaluator has just drawn, which left these `residuals`.
    fn measure(
        &mut self,
        target: &Target,
        batch: &Batch,
        evaluator: &mut Evaluator,
        component: &Component,
        step: f32,
        residuals: &[Lanes],
    ) {
        let slice = &component.slice;
        let affected: Vec<_> = (0..target.channels).filter(|&channel| slice.affects(channel)).collect();
        let mut draw_moved = |step| {
            let mut drawing = target.blank_drawing();
            evaluator.redraw_moved(slice, component.address, step);
            for &channel in &affected {
                drawing.store(channel, 0, evaluator.value(slice.outputs[channel]));
            }
            drawing
        };
        let above = draw_moved(step);
        let below = draw_moved(-step);

        let per_distance = 0.5 / step;
        let mut residual_above = Lanes::ZERO;
        let mut residual_below = Lanes::ZERO;
        let Self { weight, pull, .. } = self;
        for channel in affected {
            target.residual(batch, &above, channel, &mut residual_above);
            target.residual(batch, &below, channel, &mut residual_below);
            let residual = &residuals[channel];
            vectorised!(for lane in 0..LANES {
                let slope = (residual_above[lane] - residual_below[lane]) * per_distance;
                pull[lane] -= slope * residual[lane];
                weight[lane] += slope * slope;
            });
        }
    }

    /// Becomes what it would be with a signal taken off the wire, and gives what that would add to the error.
    fn remove(&mut self, signal: &Lanes) -> f32 {
        let Self { weight, pull, .. } = self;
        let cost = sum_lanes!(|lane| signal[lane] * (weight[lane] * signal[lane] + 2.0 * pull[lane]));
        set_lanes!(pull, |lane| pull[lane] + weight[lane] * signal[lane]);
        cost
    }
}
