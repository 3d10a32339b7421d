//! A picture at halving sizes, so that reading it coarsely costs little.

use super::resample::{Cells, Filter, resample};
use crate::Frame;

/// The most pixels in the largest copy, which bounds the memory. 1080p fits.
const MOST_PIXELS: f64 = 2.1e6;
/// A copy with a side shorter than this is not halved again.
const SHORTEST_HALVED_SIDE: usize = 32;

pub(super) struct Pyramid {
    /// The width and height of the picture itself.
    pub size: [usize; 2],
    /// From the largest down: at least one.
    layers: Vec<Layer>,
}

struct Layer {
    size: [usize; 2],
    /// Colour times visibility, then visibility: 0 where the picture's alpha is 0, and 1 elsewhere.
    pixels: Vec<[f32; 4]>,
}

impl Layer {
    fn shrunk(source: [usize; 2], pixel: impl Fn(usize) -> [f32; 4], factor: usize) -> Self {
        let size = source.map(|length| length.div_ceil(factor));
        let cells = [0, 1].map(|axis| {
            let spacing = source[axis] as f64 / size[axis] as f64;
            Cells { start: 0.0, spacing, count: size[axis] }
        });
        Self { size, pixels: resample(source, pixel, cells, Filter::Lanczos) }
    }
}

impl Pyramid {
    pub fn new(frame: &Frame) -> Self {
        let visible_colour = |index| {
            let [red, green, blue, alpha] = frame.pixels.unit(index);
            if alpha > 0.0 { [red, green, blue, 1.0] } else { [0.0; 4] }
        };
        let factor = (frame.area() as f64 / MOST_PIXELS).sqrt().ceil() as usize;
        let mut layers = vec![Layer::shrunk(frame.size(), visible_colour, factor)];
        while let Some(last) = layers.last().filter(|last| last.size[0].min(last.size[1]) >= SHORTEST_HALVED_SIDE) {
            layers.push(Layer::shrunk(last.size, |index| last.pixels[index], 2));
        }
        Self { size: frame.size(), layers }
    }

    /// The blurred value of each cell, row by row. The cells are measured in the pixels of the picture itself.
    pub fn read(&self, cells: [Cells; 2]) -> Vec<[f32; 4]> {
        let in_layer = |layer: &Layer| {
            [0, 1].map(|axis| {
                let ratio = layer.size[axis] as f64 / self.size[axis] as f64;
                Cells { start: cells[axis].start * ratio, spacing: cells[axis].spacing * ratio, ..cells[axis] }
            })
        };
        let is_fine_enough = |layer: &&Layer| in_layer(layer).iter().all(|cells| cells.spacing >= 1.0);
        let layer = self.layers.iter().rfind(is_fine_enough).unwrap_or(&self.layers[0]);
        let pixels = layer.pixels.as_slice();
        resample(layer.size, |index| pixels[index], in_layer(layer), Filter::Gaussian)
    }
}
