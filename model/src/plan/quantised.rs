//! A matrix of weights as the small integers that ship.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// A matrix, quantised with one step size per output channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuantisedMatrix {
    /// How many values a weight can take, from 3 to 255. Not only powers of two: shaders hold weights as the digits
    /// of decimal numbers, which some other counts fill better.
    pub levels: u32,
    /// For each output, the code of its [step size](QuantisedMatrix::step).
    pub scales: Vec<i32>,
    /// The matrix, row by row, in steps.
    pub weights: Vec<i32>,
}

impl QuantisedMatrix {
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
        let mut scales = Vec::new();
        for column in 0..width {
            let largest = matrix[column..].iter().step_by(width).fold(0.0, |most, weight| weight.abs().max(most));
            let finest = Self::SCALES.into_iter().find(|&code| Self::step(code) * top >= largest);
            scales.push(finest.unwrap_or(*Self::SCALES.end()));
        }
        let mut weights = Vec::new();
        for (weight, &code) in matrix.iter().zip(scales.iter().cycle()) {
            weights.push((weight / Self::step(code)).round().clamp(-top, top) as i32);
        }
        Self { levels, scales, weights }
    }

    /// The matrix as real numbers.
    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.weights.iter().zip(self.scales.iter().cycle()).map(|(&steps, &code)| steps as f32 * Self::step(code))
    }

    /// The weights from one row to a group of four outputs, in steps.
    pub fn row(&self, row: usize, group: usize) -> [i32; 4] {
        self.weights[row * self.scales.len()..].as_chunks().0[group]
    }

    /// The codes of the step sizes of a group of four outputs.
    pub fn scale_codes(&self, group: usize) -> [i32; 4] {
        self.scales.as_chunks().0[group]
    }

    /// Checks that this is a matrix of the given size, with every number in range.
    pub(crate) fn check(&self, rows: usize, width: usize) -> Result<(), MatrixError> {
        if !Self::LEVELS.contains(&self.levels) {
            return Err(MatrixError::Levels(self.levels));
        }
        check_list("scales", &self.scales, width, Self::SCALES)?;
        check_list("weights", &self.weights, rows * width, Self::range(self.levels))
    }
}

fn check_list(
    list: &'static str,
    numbers: &[i32],
    needed: usize,
    range: RangeInclusive<i32>,
) -> Result<(), MatrixError> {
    if numbers.len() != needed {
        return Err(MatrixError::Count { list, count: numbers.len(), needed });
    }
    match numbers.iter().find(|number| !range.contains(number)) {
        Some(&number) => Err(MatrixError::Range { list, number, range }),
        None => Ok(()),
    }
}

/// What is wrong with a matrix's numbers. Each message follows the matrix's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum MatrixError {
    #[error("has {0} levels, outside {range:?}", range = QuantisedMatrix::LEVELS)]
    Levels(u32),
    #[error("has {count} {list} where its shape needs {needed}")]
    Count { list: &'static str, count: usize, needed: usize },
    #[error("has {number} among its {list}, outside {range:?}")]
    Range { list: &'static str, number: i32, range: RangeInclusive<i32> },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_follow_their_formula() {
        for code in QuantisedMatrix::SCALES {
            let exact = (f64::from(code) / 4.0 - 8.0).exp2();
            assert!((f64::from(QuantisedMatrix::step(code)) / exact - 1.0).abs() < 1e-7, "code {code}");
        }
    }

    #[test]
    fn rounding_is_within_half_a_step_of_each_column() {
        let matrix = [1.0, 0.01, -0.3, -0.004, 0.77, 0.002];
        let rounded = QuantisedMatrix::nearest(&matrix, 2, 31);
        assert_eq!(rounded.check(3, 2), Ok(()));
        for (index, value) in rounded.values().enumerate() {
            assert!((value - matrix[index]).abs() <= [1.0, 0.01][index % 2] * 1.19 / 30.0);
        }
    }
}
