//! Drawing patches, the network's forward pass, the loss and the backward pass, as one operation inside burn.

mod cpu;
mod flicker;
mod gpu;
pub(crate) mod jitter;
pub(crate) mod paint;
#[cfg(test)]
mod stock;
mod texture;

use burn::{
    backend::{
        Autodiff, Backend, Dispatch,
        autodiff::{
            checkpoint::{base::Checkpointer, strategy::CheckpointStrategy},
            grads::Gradients,
            ops::{Backward, Ops, OpsKind, unary},
        },
        backend_extension,
        tensor::FloatTensor,
    },
    tensor::Tensor,
};

pub(crate) use self::{
    cpu::gradients,
    gpu::{GpuKernels, least_gpu_bytes},
};
use crate::{paint::Batch, patches::Draw};

/// What one step's loss is worked out on.
#[derive(Clone, Debug)]
pub(crate) enum Work {
    /// The sum of the parts is the mean squared error.
    Patches(Draw),
    /// It is the paint loss. The crops are compared together too, so only that sum has a true gradient.
    Crops(Batch),
}

impl Work {
    pub fn draw(&self) -> &Draw {
        match self {
            Self::Patches(draw) => draw,
            Self::Crops(batch) => &batch.draw,
        }
    }
}

/// The loss of a network's weights, in parts.
pub(crate) fn losses(weights: Tensor<1>, work: Work) -> Tensor<1> {
    Tensor::from_dispatch(<Dispatch as Fused>::losses(weights.into_dispatch(), work))
}

#[backend_extension(Flex, Cube, Autodiff)]
trait Fused: Backend {
    fn losses(weights: FloatTensor<Self>, work: Work) -> FloatTensor<Self>;
}

/// What a backend supplies. A part's gradient is worked out with its loss, while its activations are still in cache.
trait Kernels: Backend {
    /// Each part's loss, and each part's gradient one after another.
    fn parts(weights: FloatTensor<Self>, work: &Work) -> [FloatTensor<Self>; 2];

    /// The sum of the parts' gradients, each times its factor.
    fn combine(gradients: FloatTensor<Self>, factors: FloatTensor<Self>) -> FloatTensor<Self>;
}

impl<B: Kernels> Fused for B {
    fn losses(weights: FloatTensor<Self>, work: Work) -> FloatTensor<Self> {
        let [losses, _] = B::parts(weights, &work);
        losses
    }
}

#[derive(Debug)]
struct Combine;

impl<B: Kernels> Backward<B, 1> for Combine {
    type State = FloatTensor<B>;

    fn backward(self, ops: Ops<Self::State, 1>, grads: &mut Gradients, _: &mut Checkpointer) {
        let gradients = ops.state;
        unary::<B, _>(ops.parents, ops.node, grads, |factors| B::combine(gradients, factors));
    }
}

impl<B: Kernels, C: CheckpointStrategy> Fused for Autodiff<B, C> {
    fn losses(weights: FloatTensor<Self>, work: Work) -> FloatTensor<Self> {
        let node = weights.node();
        let [losses, gradients] = B::parts(weights.into_primitive(), &work);
        match <Combine as Backward<B, 1>>::prepare::<C>(Combine, [node]).compute_bound().stateful() {
            OpsKind::Tracked(operation) => operation.finish(gradients, losses),
            OpsKind::UnTracked(operation) => operation.finish(losses),
        }
    }
}
