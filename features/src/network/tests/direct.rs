//! The network as its definition reads, in double precision.

use crate::{Layer, Weights};

/// `[pixel][channel]`.
#[derive(Clone)]
pub struct Map {
    size: [usize; 2],
    channels: usize,
    pub values: Vec<f64>,
}

impl Map {
    fn zeros(size: [usize; 2], channels: usize) -> Self {
        Self { size, channels, values: vec![0.0; size[0] * size[1] * channels] }
    }

    fn pixels(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Where a value lands when the map is pooled.
    fn pooled_index(&self, index: usize) -> usize {
        let pixel = index / self.channels;
        let width = self.size[0];
        (pixel / width / 2 * (width / 2) + pixel % width / 2) * self.channels + index % self.channels
    }

    fn pool(&self) -> Self {
        let mut pooled = Self::zeros(self.size.map(|side| side / 2), self.channels);
        for (index, value) in self.values.iter().enumerate() {
            pooled.values[self.pooled_index(index)] += value / 4.0;
        }
        pooled
    }

    fn pool_backward(&self) -> Self {
        let mut spread = Self::zeros(self.size.map(|side| side * 2), self.channels);
        spread.values = (0..spread.values.len()).map(|index| self.values[spread.pooled_index(index)] / 4.0).collect();
        spread
    }

    pub fn gram(&self) -> Vec<f64> {
        let mut gram = vec![0.0; self.channels * self.channels];
        for pixel in self.values.chunks(self.channels) {
            for (row, left) in gram.chunks_mut(self.channels).zip(pixel) {
                for (mean, right) in row.iter_mut().zip(pixel) {
                    *mean += left * right / self.pixels() as f64;
                }
            }
        }
        gram
    }
}

/// Calls `visit` with the index of an input value, the index of an output value, and the weight between them.
fn for_each_connection(layer: &Layer, [width, height]: [usize; 2], mut visit: impl FnMut(usize, usize, f64)) {
    let inputs = layer.shape.inputs;
    let outputs = layer.shape.outputs;
    for pixel in 0..width * height {
        for tap in 0..9 {
            let x = (pixel % width + tap % 3).wrapping_sub(1);
            let y = (pixel / width + tap / 3).wrapping_sub(1);
            if x >= width || y >= height {
                continue;
            }
            for output in 0..outputs {
                for input in 0..inputs {
                    let weight = layer.taps[(output * inputs + input) * 9 + tap];
                    visit((y * width + x) * inputs + input, pixel * outputs + output, weight.into());
                }
            }
        }
    }
}

/// Each layer's output.
pub fn forward(weights: &Weights, rgb: &[f64], size: [usize; 2]) -> Vec<Map> {
    let mut input = Map { size, channels: 3, values: rgb.iter().map(|value| (value - 0.45) / 0.226).collect() };
    let mut maps = Vec::new();
    for layer in weights.layers() {
        if layer.shape.pooled {
            input = input.pool();
        }
        let mut output = Map::zeros(input.size, layer.shape.outputs);
        for_each_connection(layer, input.size, |from, to, weight| output.values[to] += weight * input.values[from]);
        for (value, bias) in output.values.iter_mut().zip(layer.biases.iter().cycle()) {
            *value = (*value + f64::from(*bias)).max(0.0);
        }
        maps.push(output.clone());
        input = output;
    }
    maps
}

/// The picture's gradient, given each layer's output.
pub fn backward(weights: &Weights, maps: &[Map], gram_gradients: [&[f32]; 4]) -> Vec<f64> {
    let mut gradient = Map::zeros(maps[7].size, maps[7].channels);
    for (layer, map) in weights.layers().iter().zip(maps).rev() {
        for (index, value) in gradient.values.iter_mut().enumerate() {
            if let Some(kept) = layer.shape.kept {
                let pixel = &map.values[index - index % map.channels..][..map.channels];
                let row = &gram_gradients[kept][index % map.channels * map.channels..];
                let sum: f64 = pixel.iter().zip(row).map(|(feature, factor)| feature * f64::from(*factor)).sum();
                *value += 2.0 * sum / map.pixels() as f64;
            }
            if map.values[index] == 0.0 {
                *value = 0.0;
            }
        }
        let mut input = Map::zeros(map.size, layer.shape.inputs);
        for_each_connection(layer, map.size, |from, to, weight| input.values[from] += weight * gradient.values[to]);
        gradient = if layer.shape.pooled { input.pool_backward() } else { input };
    }
    gradient.values.iter().map(|value| value / 0.226).collect()
}
