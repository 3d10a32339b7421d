//! The order of the work in a forward and a backward pass.

use pulp::Simd;

use super::{
    Passes, Workspace,
    buffer::Buffer,
    finish::{Activate, Propagate, through_relu},
    first::FirstLayer,
    gram,
    map::Map,
    matrix::Packed,
    vectorise,
    winograd::convolve,
};
use crate::{
    Weights,
    layer::{Direction, KEPT_CHANNELS, Layer, SHAPES, SIDE_MULTIPLE},
};

/// The weights, packed for the vectors `S`.
pub(super) struct Network<S> {
    simd: S,
    first: FirstLayer,
    /// The layers after the first.
    later: Vec<WinogradLayer>,
}

struct WinogradLayer {
    forward: Packed,
    backward: Packed,
    biases: Buffer,
}

impl WinogradLayer {
    fn new<S: Simd>(layer: &Layer) -> Self {
        let pack = |direction| Packed::new::<S>(&layer.winograd(direction), layer.channels(direction));
        let mut biases = Buffer::default();
        biases.resize(layer.biases.len()).copy_from_slice(&layer.biases);
        Self { forward: pack(Direction::Forward), backward: pack(Direction::Backward), biases }
    }
}

impl<S: Simd> Network<S> {
    pub fn new(simd: S, weights: &Weights) -> Self {
        let layers = weights.layers();
        let later = layers[1..].iter().map(WinogradLayer::new::<S>).collect();
        Self { simd, first: FirstLayer::new::<S>(&layers[0]), later }
    }

    /// Runs one of the layers after the first.
    fn forward_layer(&self, workspace: &mut Workspace, index: usize) {
        let shape = SHAPES[index];
        let layer = &self.later[index - 1];
        let (earlier, later) = workspace.activations.split_at_mut(index);
        // No layer both reads and writes a pooled map.
        let (input, mut pooled) = match SHAPES.get(index + 1) {
            _ if shape.pooled => (&workspace.pooled, None),
            Some(next) if next.pooled => (&earlier[index - 1], Some(&mut workspace.pooled)),
            _ => (&earlier[index - 1], None),
        };
        let output = &mut later[0];
        output.reshape(input.size(), shape.outputs);
        if let Some(pooled) = &mut pooled {
            pooled.reshape(input.size().map(|side| side / 2), shape.outputs);
        }
        let mut activate = Activate { biases: layer.biases.floats(), output, pooled };
        convolve(self.simd, &layer.forward, input, &mut workspace.winograd_scratch, &mut activate);
        if let Some(kept) = shape.kept {
            gram::forward(self.simd, output, &mut workspace.gram_scratch, &mut workspace.grams[kept]);
        }
    }

    /// Takes the gradient of a map back through the ReLU that made it.
    fn relu_backward(&self, activations: &Map, gradient: &mut Map) {
        vectorise(
            self.simd,
            #[inline(always)]
            || {
                for (gradient, activation) in gradient.vectors_mut::<S>().iter_mut().zip(activations.vectors::<S>()) {
                    *gradient = through_relu(self.simd, *gradient, *activation);
                }
            },
        );
    }
}

impl<S: Simd> Passes for Network<S> {
    fn forward(&self, workspace: &mut Workspace, rgb: &[[f32; 3]], size: [usize; 2]) {
        let fits = |side: usize| side > 0 && side.is_multiple_of(SIDE_MULTIPLE);
        assert!(size.into_iter().all(fits), "the sides {size:?} must be positive multiples of {SIDE_MULTIPLE}");
        assert_eq!(rgb.len(), size[0] * size[1], "the picture must have as many pixels as its size says");

        workspace.activations[0].reshape(size, SHAPES[0].outputs);
        self.first.forward(self.simd, rgb, &mut workspace.first_scratch, &mut workspace.activations[0]);
        for index in 1..SHAPES.len() {
            self.forward_layer(workspace, index);
        }
    }

    fn backward(&self, workspace: &mut Workspace, gram_gradients: [&[f32]; 4]) {
        assert!(workspace.activations[0].pixels() > 0, "a backward pass needs a forward pass before it");
        let lengths = KEPT_CHANNELS.map(|channels| channels * channels);
        assert_eq!(gram_gradients.map(<[f32]>::len), lengths, "each gradient must be the size of its Gram matrix");

        let unit = gram::gradient_unit(gram_gradients);
        // Each round makes the gradient of one layer from that of the next, and then the two maps swap roles.
        let [mut gradient, mut next_gradient] = workspace.gradients.each_mut();
        for (index, shape) in SHAPES.iter().enumerate().rev() {
            let activations = &workspace.activations[index];
            gradient.reshape(activations.size(), shape.outputs);
            if let Some(kept) = shape.kept {
                gram::backward(
                    self.simd,
                    activations,
                    gram_gradients[kept],
                    unit,
                    &mut workspace.gram_scratch,
                    gradient,
                );
            }
            if let Some(next) = SHAPES.get(index + 1) {
                let weights = &self.later[index].backward;
                let accumulate = shape.kept.is_some();
                let mut propagate = Propagate { activations, gradient, pooled: next.pooled, accumulate };
                convolve(self.simd, weights, next_gradient, &mut workspace.winograd_scratch, &mut propagate);
            } else {
                self.relu_backward(activations, gradient);
            }
            std::mem::swap(&mut gradient, &mut next_gradient);
        }
        self.first.backward(self.simd, next_gradient, unit, &mut workspace.first_scratch, &mut workspace.rgb_gradient);
    }
}
