//! SOAP (Vyas et al. 2024): Adam in the eigenbases of each matrix's gradient covariances, as a burn optimiser.

mod bases;
mod cpu;
mod gpu;
mod moments;

use std::sync::{Arc, OnceLock};

use burn::{
    backend::{Backend, Dispatch, backend_extension, tensor::FloatTensor},
    optim::{LearningRate, Optimizer, RecordState, StateSink, StateSource},
    tensor::{Device, Tensor},
};
use scumble_model::plan::{MatrixId, Plan};

use self::moments::{Layout, MatrixLayout, Moments};
use crate::launch::Program;

/// How much of the gradient's mean is kept from one step to the next.
const MOMENTUM: f32 = 0.93;
/// The same for its mean square and its covariances.
const MEMORY: f32 = 0.99;
const EPSILON: f32 = 1e-12;
/// The most steps between renewals of the bases. Eight times as many renewals gain nothing.
const RENEWAL: usize = 256;

/// The optimiser for one plan, whose weights are one flat parameter.
#[derive(Clone, Debug)]
pub(crate) struct Soap {
    layout: Arc<Layout>,
    /// The step's shader, made when a GPU first needs it.
    program: Arc<OnceLock<Program>>,
    /// The matrices before this one are left as they are.
    pub first_matrix: MatrixId,
}

#[derive(Clone, Debug)]
pub(crate) struct SoapState {
    pub steps: usize,
    pub moments: Tensor<1>,
}

/// What a backend needs for one step, besides the tensors.
#[derive(Clone, Debug)]
struct Update {
    soap: Soap,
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
    pub fn new(plan: &Plan) -> Self {
        Self { layout: Arc::new(Layout::new(plan)), program: Arc::default(), first_matrix: MatrixId::FIRST }
    }

    /// The moments before the first step: zeros, in bases that rotate nothing.
    pub fn initial_moments(&self) -> Vec<f32> {
        let mut all = vec![0.0; self.layout.moment_count];
        for matrix in &self.layout.matrices {
            let mut moments = Moments::of(matrix, &mut all);
            moments.columns.basis.diag_mut().fill(1.0);
            moments.rows.basis.diag_mut().fill(1.0);
        }
        all
    }

    pub fn moment_count(&self) -> usize {
        self.layout.moment_count
    }

    /// Whether these moments are finite, with no square below 0 and no basis vector much longer than 1.
    pub fn can_go_on_from(&self, moments: &[f32]) -> bool {
        let is_possible = |matrix: &MatrixLayout| {
            let mut bases = moments[matrix.row_basis.clone()].iter().chain(&moments[matrix.column_basis.clone()]);
            moments[matrix.square.clone()].iter().all(|&square| square >= 0.0) && bases.all(|part| part.abs() < 1.01)
        };
        moments.iter().all(|moment| moment.is_finite()) && self.layout.matrices.iter().all(is_possible)
    }

    /// The matrices that a step moves.
    fn trained_matrices(&self) -> &[MatrixLayout] {
        &self.layout.matrices[self.first_matrix.index()..]
    }

    /// Bases are renewed on the host, since that is rare and needs double precision.
    fn renew_bases(&self, steps: usize, moments: Tensor<1>) -> Tensor<1> {
        // A device that has failed says so when the weights are next read.
        let Ok(mut all) = moments.try_to_vec_as::<f32>() else { return moments };
        for matrix in self.trained_matrices() {
            bases::renew(Moments::of(matrix, &mut all), steps);
        }
        Tensor::from_data(&all[..], &moments.device())
    }
}

/// Bases are renewed often while they are new: eight times for each doubling of the steps, up to [`RENEWAL`] apart.
fn is_renewal_due(steps: usize) -> bool {
    let interval: usize = 1 << (steps / 8).max(1).ilog2();
    steps.is_multiple_of(interval.min(RENEWAL))
}

/// The total weight of the samples in a running mean that started from zero, and keeps this share at each step.
fn weight_of_samples(kept: f32, steps: usize) -> f32 {
    1.0 - kept.powf(steps as f32)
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
        let state = state.unwrap_or_else(|| SoapState {
            steps: 0,
            moments: Tensor::from_data(&self.initial_moments()[..], &weights.device()),
        });
        let steps = state.steps + 1;
        let rate = rate as f32 * weight_of_samples(MEMORY, steps).sqrt() / weight_of_samples(MOMENTUM, steps);
        let (weights, moments) = <Dispatch as SoapStep>::soap_step(
            weights.into_dispatch(),
            gradient.into_dispatch(),
            state.moments.into_dispatch(),
            Update { soap: self.clone(), rate },
        );
        let mut moments = Tensor::from_dispatch(moments);
        if is_renewal_due(steps) {
            moments = self.renew_bases(steps, moments);
        }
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
    use fastrand::Rng;
    use scumble_model::{Network, plan::Matrix};

    use super::*;
    use crate::{DeviceChoice, device::Hardware};

    /// Adds the gradient of a matrix's squared error on one input, whose rows are strongly correlated, as neighbouring
    /// taps are.
    fn add_sample(matrix: &Matrix, weights: &[f32], goal: &[f32], rng: &mut Rng, gradient: &mut [f32]) {
        let common = rng.f32() - 0.5;
        let inputs: Vec<f32> = (0..matrix.rows).map(|_| common + 0.01 * (rng.f32() - 0.5)).collect();
        for column in 0..matrix.columns {
            let terms = matrix.span.clone().skip(column).step_by(matrix.columns).zip(&inputs);
            let error: f32 = terms.clone().map(|(index, input)| (weights[index] - goal[index]) * input).sum();
            for (index, input) in terms {
                gradient[index] += error * input;
            }
        }
    }

    /// The largest error left in a weight after 1000 steps on such samples.
    fn error_left(choice: DeviceChoice) -> f32 {
        let network: Network = "8,4".parse().unwrap();
        let plan = network.plan();
        let device = Hardware::open(choice).unwrap().device;
        let tensor = |values: &[f32]| Tensor::<1>::from_data(values, &device);
        let mut rng = Rng::with_seed(1);
        let goal: Vec<f32> = (0..plan.weight_count()).map(|_| rng.f32() - 0.5).collect();

        let soap = Soap::new(plan);
        let mut weights = vec![0.0; goal.len()];
        let mut state = None;
        for step in 0..1000 {
            let mut gradient = vec![0.0; goal.len()];
            for (_, matrix) in plan.matrices() {
                for _ in 0..32 {
                    add_sample(matrix, &weights, &goal, &mut rng, &mut gradient);
                }
            }
            let rate = 0.05 * (1.0 - f64::from(step) / 1000.0);
            let (moved, next_state) = soap.step(rate, tensor(&weights), tensor(&gradient), state);
            weights = moved.try_into_vec_as().unwrap();
            state = next_state;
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
