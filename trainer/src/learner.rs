//! The burn module and its optimiser, a step at a time.

use burn::{
    module::{Module, Param},
    optim::Optimizer,
    tensor::{Device, Tensor},
};
use fastrand::Rng;
use scumble_model::{plan::Plan, reference};
use serde::{Deserialize, Serialize};

use crate::{
    TrainError,
    checkpoint::floats,
    fused::{self, Work},
    patches::{Draw, key},
    soap::{Soap, SoapState},
};

/// A network whose weights or sums pass this has diverged. Those of one that works stay below a few hundred.
const LARGEST_NUMBER: f32 = 1e6;

/// A plan's weights as one flat parameter, so that a step is a few operations however many matrices there are.
#[derive(Module, Debug)]
struct Cnn {
    weights: Param<Tensor<1>>,
}

impl Cnn {
    fn forward(&self, work: Work) -> Tensor<1> {
        fused::losses(self.weights.val(), work)
    }
}

/// Everything that a learner needs to go on exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    #[serde(with = "floats")]
    pub weights: Vec<f32>,
    #[serde(with = "floats")]
    pub moments: Vec<f32>,
    pub optimiser_steps: usize,
}

impl Snapshot {
    /// Random weights, but zeros in the output's matrix, so that the look starts as the picture itself.
    pub fn initial(plan: &Plan, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut weights = vec![0.0; plan.weight_count()];
        for (id, matrix) in plan.matrices() {
            if matrix.users.contains(&plan.output()) {
                continue;
            }
            // The sums then vary as much as the inputs do.
            let mut bound = (3.0 / matrix.live_rows.len() as f32).sqrt();
            // A cell's updates add up over its rounds.
            if plan.convolution(matrix.users[0]).is_some_and(|it| it.reads.added.is_some()) {
                bound /= 10.0;
            }
            for (weight, is_live) in weights[matrix.span.clone()].iter_mut().zip(plan.live_weights(id, true)) {
                if is_live {
                    *weight = bound * (2.0 * rng.f32() - 1.0);
                }
            }
        }
        Self { weights, moments: Soap::new(plan).initial_moments(), optimiser_steps: 0 }
    }

    /// Whether training can go on from it.
    pub fn is_sound(&self, plan: &Plan) -> bool {
        are_sound(&self.weights, plan) && Soap::new(plan).can_go_on_from(&self.moments)
    }
}

/// Whether these are the weights of a network that has not diverged.
pub(crate) fn are_sound(weights: &[f32], plan: &Plan) -> bool {
    reference::stays_within(LARGEST_NUMBER, plan, weights)
}

/// Weights and an optimiser on a device. Its steps are queued, and only reading from it waits for them.
pub(crate) struct Learner {
    cnn: Cnn,
    soap: Soap,
    state: SoapState,
    /// The parts of the last step's loss.
    losses: Tensor<1>,
}

impl Learner {
    pub fn new(device: &Device, plan: &Plan, snapshot: &Snapshot) -> Self {
        let weights = Tensor::from_data(&snapshot.weights[..], &device.clone().autodiff());
        let moments = Tensor::from_data(&snapshot.moments[..], device);
        Self {
            cnn: Cnn { weights: Param::from_tensor(weights) },
            soap: Soap::new(plan),
            state: SoapState { steps: snapshot.optimiser_steps, moments },
            losses: Tensor::from_data([0.0], device),
        }
    }

    /// Takes one step, at this learning rate.
    pub fn step(mut self, work: Work, rate: f64) -> Self {
        self.soap.first_matrix = work.draw().first_matrix;
        self.losses = self.cnn.forward(work);
        let gradient = self.cnn.weights.grad_remove(&mut self.losses.backward()).expect("the loss is of the weights");
        let (weights, state) = self.soap.step(rate, self.cnn.weights.val().inner(), gradient, Some(self.state));
        self.state = state.expect("SOAP keeps its state");
        self.cnn.weights = self.cnn.weights.map(|_| Tensor::from_inner(weights).require_grad());
        self
    }

    /// Takes so many steps, each on patches like these and at its own rate, with nothing scored or saved.
    pub fn practise(mut self, like: &Draw, steps: usize, rate: impl Fn(usize) -> f64) -> Result<Snapshot, TrainError> {
        for step in 0..steps {
            self = self.step(Work::Patches(Draw { key: key(0, step), ..like.clone() }), rate(step));
        }
        Ok(self.finish()?.0)
    }

    /// Where it has come to, and the loss of its last step.
    pub fn finish(self) -> Result<(Snapshot, f32), TrainError> {
        let snapshot = Snapshot {
            weights: read(self.cnn.weights.val())?,
            moments: read(self.state.moments)?,
            optimiser_steps: self.state.steps,
        };
        Ok((snapshot, read(self.losses)?.iter().sum()))
    }
}

pub(crate) fn read(tensor: Tensor<1>) -> Result<Vec<f32>, TrainError> {
    tensor.try_into_vec_as().map_err(|error| TrainError::Device(error.to_string()))
}
