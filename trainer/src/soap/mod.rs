//! SOAP (Vyas et al. 2024): Adam in the eigenbases of each layer's gradient covariances, as a burn optimiser.

mod bases;
mod cpu;
mod gpu;

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use burn::{
    backend::{Backend, Dispatch, backend_extension, tensor::FloatTensor},
    optim::{LearningRate, Optimizer, RecordState, StateSink, StateSource},
    tensor::{Device, Tensor},
};
use scumble_model::Network;

use crate::launch::Program;

/// How much of the gradient's mean, and of its squares, is kept from one step to the next.
const MOMENTUM: f32 = 0.93;
const MEMORY: f32 = 0.99;
const EPSILON: f32 = 1e-12;
/// The most steps between renewals of the bases. Four times as many renewals gain nothing.
const RENEWAL: usize = 128;

/// One layer's matrix, and where its state lies.
#[derive(Clone, Debug)]
struct Block {
    rows: usize,
    columns: usize,
    weights: Range<usize>,
    /// The mean and the mean square of the rotated gradient, then the covariance and basis of the columns, then those
    /// of the rows, then room for two matrices. A basis has a vector in each column.
    state: Range<usize>,
}

impl Block {
    fn sizes(rows: usize, columns: usize) -> [usize; 7] {
        let (matrix, square) = (rows * columns, (rows * rows).next_multiple_of(4));
        [matrix, matrix, columns * columns, columns * columns, square, square, 2 * matrix]
    }
}

#[derive(Debug)]
struct Layout {
    blocks: Vec<Block>,
    program: OnceLock<Program>,
}

/// The optimiser for one network, whose weights are one flat parameter.
#[derive(Clone, Debug)]
pub(crate) struct Soap {
    layout: Arc<Layout>,
    /// The layers before this one are left as they are.
    pub first_layer: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct SoapState {
    pub steps: usize,
    pub moments: Tensor<1>,
}

/// One step's numbers.
#[derive(Clone, Debug)]
struct Update {
    layout: Arc<Layout>,
    first_layer: usize,
    /// With Adam's corrections for starting from zero.
    rate: f32,
}

#[backend_extension(Flex, Cube)]
trait SoapStep: Backend {
    /// The new weights and moments. The moments may be changed in place.
    fn soap_step(
        weights: FloatTensor<Self>,
        gradient: FloatTensor<Self>,
        moments: FloatTensor<Self>,
        update: Update,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);
}

impl Soap {
    pub fn new(network: &Network) -> Self {
        let mut end = 0;
        let block = |(index, layer): (usize, &scumble_model::Layer)| {
            let (rows, columns, start) = (network.rows(index), layer.width, end);
            end += Block::sizes(rows, columns).iter().sum::<usize>();
            Block { rows, columns, weights: network.span(index), state: start..end }
        };
        let blocks = network.layers().iter().enumerate().map(block).collect();
        Self { layout: Arc::new(Layout { blocks, program: OnceLock::new() }), first_layer: 0 }
    }

    /// The moments before the first step.
    pub fn initial_moments(&self) -> Vec<f32> {
        let mut moments = vec![0.0; self.layout.blocks.last().map_or(0, |block| block.state.end)];
        self.layout.blocks.iter().for_each(|block| cpu::Moments::of(block, &mut moments).start());
        moments
    }

    /// Bases are renewed often while they are new, and on the host, since that is rare and needs double precision.
    fn renew_bases(&self, steps: usize, moments: Tensor<1>) -> Tensor<1> {
        if !steps.is_multiple_of((1 << (steps / 8).max(1).ilog2()).min(RENEWAL)) {
            return moments;
        }
        // A device that has failed says so when the weights are next read.
        let Ok(mut values) = moments.try_to_vec_as::<f32>() else { return moments };
        bases::renew(&self.layout.blocks[self.first_layer..], &mut values, steps);
        Tensor::from_data(&values[..], &moments.device())
    }
}

impl Optimizer for Soap {
    type State<const D: usize> = SoapState;

    fn step<const D: usize>(
        &self,
        rate: LearningRate,
        weights: Tensor<D>,
        gradient: Tensor<D>,
        state: Option<SoapState>,
    ) -> (Tensor<D>, Option<SoapState>) {
        let start =
            || SoapState { steps: 0, moments: Tensor::from_data(&self.initial_moments()[..], &weights.device()) };
        let SoapState { steps, moments } = state.unwrap_or_else(start);
        let (steps, rate) = (steps + 1, rate as f32);
        let seen = |share: f32| 1.0 - share.powf(steps as f32);
        let update = Update {
            layout: self.layout.clone(),
            first_layer: self.first_layer,
            rate: rate * seen(MEMORY).sqrt() / seen(MOMENTUM),
        };
        let [weights, gradient, moments] = [weights.into_dispatch(), gradient.into_dispatch(), moments.into_dispatch()];
        let (weights, moments) = <Dispatch as SoapStep>::soap_step(weights, gradient, moments, update);
        let moments = self.renew_bases(steps, Tensor::from_dispatch(moments));
        (Tensor::from_dispatch(weights), Some(SoapState { steps, moments }))
    }

    fn to_device<const D: usize>(state: SoapState, device: &Device) -> SoapState {
        SoapState { moments: state.moments.to_device(device), ..state }
    }
}

impl RecordState for SoapState {
    fn state_flatten(&self, prefix: &str, out: &mut StateSink) {
        out.push_scalar(prefix, "steps", self.steps.into());
        out.push_tensor(prefix, "moments", self.moments.to_data());
    }

    fn state_unflatten(prefix: &str, source: &mut StateSource, device: &Device) -> Option<Self> {
        let steps = source.take_scalar(prefix, "steps")?.try_into().ok()?;
        Some(Self { steps, moments: Tensor::from_data(source.take_tensor(prefix, "moments")?, device) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DeviceChoice, device::Hardware};

    /// The error left after 1000 steps on a quadratic whose rows are strongly correlated, as neighbouring taps are.
    fn error_left(choice: DeviceChoice) -> f32 {
        let (network, device): (Network, _) = ("8,4".parse().unwrap(), Hardware::open(choice).unwrap().device);
        let mut rng = fastrand::Rng::with_seed(1);
        let goal: Vec<f32> = (0..network.weight_count()).map(|_| rng.f32() - 0.5).collect();
        let soap = Soap::new(&network);
        let (mut weights, mut state) = (vec![0.0; goal.len()], None);
        for step in 0..1000 {
            let mut gradient = vec![0.0; goal.len()];
            for (layer, _) in [0, 1].into_iter().flat_map(|layer| (0..32).map(move |sample| (layer, sample))) {
                let (span, width, common) = (network.span(layer), network.layers()[layer].width, rng.f32() - 0.5);
                let input: Vec<f32> = (0..network.rows(layer)).map(|_| common + 0.01 * (rng.f32() - 0.5)).collect();
                for column in 0..width {
                    let cells = || span.clone().skip(column).step_by(width).zip(&input);
                    let error: f32 = cells().map(|(index, x)| (weights[index] - goal[index]) * x).sum();
                    cells().for_each(|(index, x)| gradient[index] += error * x);
                }
            }
            let [before, gradient] = [&weights, &gradient].map(|values| Tensor::<1>::from_data(&values[..], &device));
            let after;
            (after, state) = soap.step(0.05 * (1.0 - f64::from(step) / 1000.0), before, gradient, state);
            weights = after.try_into_vec_as().unwrap();
        }
        weights.iter().zip(goal).map(|(weight, goal)| (weight - goal).abs()).fold(0.0, f32::max)
    }

    #[test]
    fn an_ill_conditioned_problem_is_solved_on_both_devices() {
        for choice in [DeviceChoice::Cpu, DeviceChoice::Gpu] {
            let error = error_left(choice);
            assert!(error < 0.02, "{choice:?} is off by {error}");
        }
    }
}
