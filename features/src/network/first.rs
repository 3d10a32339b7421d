//! The first layer. With three inputs it would gain nothing from Winograd's transforms, so it is a plain matrix product
//! of each pixel's 3×3 patch with the taps.

use pulp::Simd;

use super::{buffer::Buffer, map::Map, matrix::Packed, vectorise};
use crate::layer::{Direction, INPUT_DEVIATION, INPUT_MEAN, Layer};

/// The values in a patch, as `[y][x][colour]`.
const PATCH: usize = 27;
/// A patch and then a 1, which the biases multiply.
const PATCH_AND_ONE: usize = PATCH + 1;
/// A patch's gradient is padded to whole panels.
const PADDED_PATCH: usize = 32;

pub(super) struct FirstLayer {
    /// `[value of a patch][output]`.
    forward: Packed,
    /// `[output][value of a patch]`.
    backward: Packed,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// The normalised picture or its gradient, with a border of one pixel.
    padded: Vec<[f32; 3]>,
    /// The patches of one row of pixels, or their gradients.
    patches: Buffer,
}

impl Scratch {
    fn clear(&mut self, [width, height]: [usize; 2]) {
        self.padded.clear();
        self.padded.resize((width + 2) * (height + 2), [0.0; 3]);
    }
}

impl FirstLayer {
    pub fn new<S: Simd>(layer: &Layer) -> Self {
        let outputs = layer.shape.outputs;
        let mut forward = vec![0.0; PATCH * outputs];
        let mut backward = vec![0.0; outputs * PADDED_PATCH];
        for output in 0..outputs {
            for colour in 0..3 {
                for (tap, weight) in layer.filter(Direction::Forward, colour, output).into_iter().enumerate() {
                    let value = 3 * tap + colour;
                    forward[value * outputs + output] = weight;
                    backward[output * PADDED_PATCH + value] = weight;
                }
            }
        }
        forward.extend(&layer.biases);
        Self {
            forward: Packed::new::<S>(&forward, [PATCH_AND_ONE, outputs]),
            backward: Packed::new::<S>(&backward, [outputs, PADDED_PATCH]),
        }
    }

    /// `output` has the picture's size already.
    pub fn forward<S: Simd>(&self, simd: S, rgb: &[[f32; 3]], scratch: &mut Scratch, output: &mut Map) {
        let width = output.width;
        let stride = width + 2;
        scratch.clear(output.size());
        for (y, row) in rgb.chunks_exact(width).enumerate() {
            let padded = scratch.padded[(y + 1) * stride + 1..].as_flattened_mut();
            for (normalised, value) in padded.iter_mut().zip(row.as_flattened()) {
                *normalised = (value - INPUT_MEAN) / INPUT_DEVIATION;
            }
        }

        let patches = scratch.patches.resize(width * PATCH_AND_ONE);
        let row_length = width * output.channels;
        for (y, row) in output.floats_mut().chunks_exact_mut(row_length).enumerate() {
            for (x, patch) in patches.chunks_exact_mut(PATCH_AND_ONE).enumerate() {
                for dy in 0..3 {
                    patch[9 * dy..][..9].copy_from_slice(scratch.padded[(y + dy) * stride + x..][..3].as_flattened());
                }
                patch[PATCH] = 1.0;
            }
            self.forward.multiply(simd, 0, patches, row, patches);
            vectorise(
                simd,
                #[inline(always)]
                || {
                    for sums in bytemuck::cast_slice_mut::<f32, S::f32s>(row) {
                        *sums = simd.max_f32s(*sums, simd.splat_f32s(0.0));
                    }
                },
            );
        }
    }

    /// Sets `rgb` to `scale` times the picture's gradient, given the gradient of this layer's ReLU's input.
    pub fn backward<S: Simd>(
        &self,
        simd: S,
        gradient: &Map,
        scale: f32,
        scratch: &mut Scratch,
        rgb: &mut Vec<[f32; 3]>,
    ) {
        let width = gradient.width;
        let stride = width + 2;
        scratch.clear(gradient.size());
        let patches = scratch.patches.resize(width * PADDED_PATCH);
        let mut rows = gradient.floats().chunks_exact(width * gradient.channels).enumerate().peekable();
        while let Some((y, row)) = rows.next() {
            let upcoming = rows.peek().map_or(row, |(_, next)| next);
            self.backward.multiply(simd, 0, row, patches, upcoming);
            for tap in 0..9 {
                let pixels = &mut scratch.padded[(y + tap / 3) * stride + tap % 3..];
                for (pixel, patch) in pixels.iter_mut().zip(patches.chunks_exact(PADDED_PATCH)) {
                    for colour in 0..3 {
                        pixel[colour] += patch[3 * tap + colour];
                    }
                }
            }
        }

        let factor = scale / INPUT_DEVIATION;
        rgb.clear();
        for row in scratch.padded.chunks_exact(stride).skip(1).take(gradient.height) {
            rgb.extend(row[1..=width].iter().map(|pixel| pixel.map(|value| value * factor)));
        }
    }
}
