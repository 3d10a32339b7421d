//! The burn module and its optimiser, a step at a time.

use burn::{
    module::{Module, Param},
    optim::Optimizer,
    tensor::{Device, Tensor},
};
use fastrand::Rng;
use scumble_model::Network;
use serde::{Deserialize, Serialize};

use crate::{
    TrainError,
    checkpoint::floats,
    fused,
    patches::Draw,
    soap::{Soap, SoapState},
};

/// A network's weights as one flat parameter, so that a step is a few operations however many layers there are.
#[derive(Module, Debug)]
struct Cnn {
    weights: Param<Tensor<1>>,
}

impl Cnn {
    fn forward(&self, draw: Draw) -> Tensor<1> {
        fused::losses(self.weights.val(), draw)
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
    /// Random hidden layers, and an output layer of zeros, so that the look starts as the picture itself.
    pub fn initial(network: &Network, seed: u64) -> Self {
        let (mut rng, mut weights) = (Rng::with_seed(seed), Vec::new());
        for layer in 0..network.layers().len() - 1 {
            let bound = (3.0 / network.live_rows(layer).count() as f32).sqrt();
            let random = |live| if live { bound * (2.0 * rng.f32() - 1.0) } else { 0.0 };
            weights.extend(network.live_weights(layer, true).into_iter().map(random));
        }
        weights.resize(network.weight_count(), 0.0);
        Self { weights, moments: Soap::new(network).initial_moments(), optimiser_steps: 0 }
    }
}

pub(crate) struct Learner {
    device: Device,
    cnn: Cnn,
    soap: Soap,
    state: SoapState,
}

impl Learner {
    pub fn new(device: &Device, network: &Network, snapshot: &Snapshot) -> Self {
        let weights = Param::from_tensor(Tensor::from_data(&snapshot.weights[..], &device.clone().autodiff()));
        let state =
            SoapState { steps: snapshot.optimiser_steps, moments: Tensor::from_data(&snapshot.moments[..], device) };
        Self { device: device.clone(), cnn: Cnn { weights }, soap: Soap::new(network), state }
    }

    /// Takes a step for each draw, at its learning rate, and gives the mean squared error of the last.
    pub fn learn(mut self, steps: impl Iterator<Item = (Draw, f64)>) -> Result<(Snapshot, f32), TrainError> {
        let mut losses = Tensor::from_data([0.0], &self.device);
        for (draw, rate) in steps {
            self.soap.first_layer = draw.first_layer;
            losses = self.cnn.forward(draw);
            let gradient = self.cnn.weights.grad_remove(&mut losses.backward()).expect("the loss is of the weights");
            let (weights, state) = self.soap.step(rate, self.cnn.weights.val().inner(), gradient, Some(self.state));
            self.state = state.expect("SOAP keeps its state");
            self.cnn.weights = self.cnn.weights.map(|_| Tensor::from_inner(weights).require_grad());
        }
        let read =
            |tensor: Tensor<1>| tensor.try_into_vec_as::<f32>().map_err(|error| TrainError::Device(error.to_string()));
        let (weights, moments) = (read(self.cnn.weights.val())?, read(self.state.moments)?);
        Ok((Snapshot { weights, moments, optimiser_steps: self.state.steps }, read(losses)?.iter().sum()))
    }
}
