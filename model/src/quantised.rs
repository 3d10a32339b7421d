//! A layer's weights as the small integers that ship.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// A layer's matrix, quantised with one step size per output channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuantisedLayer {
    /// How many values a weight can take, from 3 to 255. Not only powers of two: shaders hold weights as the digits
    /// of decimal numbers, which some other counts fill better.
    pub levels: u32,
    /// For each output, the code of its [step size](QuantisedLayer::step).
    pub scales: Vec<i32>,
    /// The matrix, row by row, in steps.
    pub weights: Vec<i32>,
}

impl QuantisedLayer {
    /// The counts of levels that a style can hold.
    pub const LEVELS: RangeInclusive<u32> = 3..=255;
    /// The codes of step sizes that a style can hold.
    pub const SCALES: RangeInclusive<i32> = -50..=49;

    /// The step size for a code: `2^(code / 4 - 8)`, from a table so that it is the same on every machine.
    pub fn step(code: i32) -> f32 {
        const QUARTER_OCTAVES: [f32; 4] = [1.0, 1.189_207_1, std::f32::consts::SQRT_2, 1.681_792_9];
        let octave = f32::from_bits(((127 - 8 + code.div_euclid(4)) as u32) << 23);
        octave * QUARTER_OCTAVES[code.rem_euclid(4) as usize]
    }

    /// The integers that a weight with so many levels can be.
    pub fn range(levels: u32) -> RangeInclusive<i32> {
        let below = levels as i32 / 2;
        -below..=levels as i32 - 1 - below
    }

    /// Rounds each weight of a matrix with `width` columns to the nearest level.
    pub fn nearest(matrix: &[f32], width: usize, levels: u32) -> Self {
        let top = *Self::range(levels).end() as f32;
        let scales: Vec<i32> = (0..width)
            .map(|column| {
                let largest = matrix[column..].iter().step_by(width).fold(0.0, |most, w| w.abs().max(most));
                Self::SCALES.into_iter().find(|&code| Self::step(code) * top >= largest).unwrap_or(*Self::SCALES.end())
            })
            .collect();
        let round = |(w, &code): (&f32, &i32)| (w / Self::step(code)).round().clamp(-top, top) as i32;
        Self { levels, weights: matrix.iter().zip(scales.iter().cycle()).map(round).collect(), scales }
    }

    /// The matrix as real numbers.
    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.weights.iter().zip(self.scales.iter().cycle()).map(|(&steps, &code)| steps as f32 * Self::step(code))
    }

    /// Says what is wrong, if this isn't a matrix of the given size with every number in range.
    pub(crate) fn check(&self, rows: usize, width: usize) -> Result<(), String> {
        if !Self::LEVELS.contains(&self.levels) {
            return Err(format!("has {} levels, outside {:?}", self.levels, Self::LEVELS));
        }
        let lists = [
            ("scales", &self.scales, width, Self::SCALES),
            ("weights", &self.weights, rows * width, Self::range(self.levels)),
        ];
        for (name, numbers, count, range) in lists {
            if numbers.len() != count {
                return Err(format!("has {} {name} where its shape needs {count}", numbers.len()));
            }
            if let Some(number) = numbers.iter().find(|number| !range.contains(number)) {
                return Err(format!("has {number} among its {name}, outside {range:?}"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_follow_their_formula() {
        for code in QuantisedLayer::SCALES {
            let exact = (f64::from(code) / 4.0 - 8.0).exp2();
            assert!((f64::from(QuantisedLayer::step(code)) / exact - 1.0).abs() < 1e-7, "code {code}");
        }
    }

    #[test]
    fn rounding_is_within_half_a_step_of_each_column() {
        let matrix = [1.0, 0.01, -0.3, -0.004, 0.77, 0.002];
        let layer = QuantisedLayer::nearest(&matrix, 2, 31);
        assert_eq!(layer.check(3, 2), Ok(()));
        for (index, value) in layer.values().enumerate() {
            assert!((value - matrix[index]).abs() <= [1.0, 0.01][index % 2] * 1.19 / 30.0);
        }
    }
}
