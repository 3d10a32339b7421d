//! The directions of a picture's edges, which survive a change of colours, and how well two sets of them agree.

use std::ops::Range;

use super::{
    pyramid::Pyramid,
    resample::{Cells, unpremultiply},
};

/// A difference in colour, in 0..1 over two cells, below which an edge fades out. It is above 8-bit banding.
const FAINT_EDGE: f32 = 0.01;
/// An edge also fades below this share of the picture's mean energy, so that outlines count for more than grain.
const FAINT_SHARE: f32 = 0.5;
/// How many cells to each side make the neighbourhood that an edge is measured against.
const NEIGHBOURHOOD: usize = 4;

/// For each cell of a grid, a vector at twice the angle of its edge. Doubling makes dark to light the same as light to
/// dark. The vector's length, up to about 1, says how far the edge stands out from its neighbourhood.
pub(super) struct Edges {
    pub size: [usize; 2],
    /// Row by row, and 0 where nothing is visible.
    pub vectors: Vec<[f32; 2]>,
    /// What each vector has been faded by: from 0 beside hidden pixels and borders to 1 away from them.
    pub weights: Vec<f32>,
}

impl Edges {
    pub fn new(picture: &Pyramid, cells: [Cells; 2]) -> Self {
        let size = cells.map(|cells| cells.count);
        let [width, height] = size;
        let colours: Vec<[f32; 4]> = picture.read(cells).into_iter().map(unpremultiply).collect();

        let mut tensors = vec![Tensor::default(); width * height];
        for y in 1..height.saturating_sub(1) {
            for x in 1..width.saturating_sub(1) {
                let index = y * width + x;
                let neighbours = [index - 1, index + 1, index - width, index + width];
                tensors[index] = Tensor::new(neighbours.map(|neighbour| colours[neighbour]));
            }
        }

        let weights: Vec<f32> = tensors.iter().map(|tensor| tensor.weight).collect();
        let energies = tensors.iter().map(|tensor| [tensor.energy * tensor.weight, tensor.weight]);
        let nearby_energies = neighbourhood_sums(energies.collect(), size);
        let total_energy: f32 = tensors.iter().map(|tensor| tensor.energy * tensor.weight).sum();
        let mean_energy = total_energy / weights.iter().sum::<f32>().max(1.0);
        let faint_energy = FAINT_EDGE * FAINT_EDGE + FAINT_SHARE * mean_energy;

        let vectors = tensors.iter().zip(nearby_energies).map(|(tensor, [energy_sum, weight_sum])| {
            let usual_energy = energy_sum.max(0.0) / weight_sum.max(1.0);
            let gain = tensor.weight / (tensor.energy + usual_energy + faint_energy);
            tensor.direction.map(|part| part * gain)
        });
        Self { size, vectors: vectors.collect(), weights }
    }

    /// How well these agree with others, whose cell `(x, y) + offset` lies on the cell `(x, y)` of these.
    pub fn agreement(&self, other: &Self, offset: [isize; 2]) -> Agreement {
        let overlap = [0, 1].map(|axis| {
            let end = (other.size[axis] as isize - offset[axis]).clamp(0, self.size[axis] as isize);
            (-offset[axis]).clamp(0, end) as usize..end as usize
        });
        self.agreement_within(other, offset, overlap)
    }

    /// The same, over some columns and rows of these that the others cover.
    pub fn agreement_within(&self, other: &Self, offset: [isize; 2], [columns, rows]: [Range<usize>; 2]) -> Agreement {
        let mut agreement = Agreement::default();
        if columns.is_empty() {
            return agreement;
        }
        let other_column = columns.start.wrapping_add_signed(offset[0]);
        for y in rows {
            let own_row = &self.vectors[y * self.size[0]..][columns.clone()];
            let other_start = y.wrapping_add_signed(offset[1]) * other.size[0] + other_column;
            let other_row = &other.vectors[other_start..][..columns.len()];
            agreement.add_row(own_row.as_flattened(), other_row.as_flattened());
        }
        agreement
    }
}

/// Sums over the cells that two sets of edges share.
#[derive(Clone, Copy, Default)]
pub(super) struct Agreement {
    /// The sum of the products of the vectors.
    pub sum: f64,
    /// The sum of the squared products, which is about the variance that `sum` has by chance.
    squares: f64,
}

impl Agreement {
    /// Added to the variance, so that a few faint edges can't be significant.
    const LEAST_VARIANCE: f64 = 0.05;

    fn add_row(&mut self, own: &[f32], other: &[f32]) {
        // Separate sums for each lane let the loop vectorise.
        const LANES: usize = 8;
        let mut sums = [0.0; LANES];
        let mut squares = [0.0; LANES];
        let (own_chunks, own_rest) = own.as_chunks::<LANES>();
        let (other_chunks, other_rest) = other.as_chunks::<LANES>();
        for (own, other) in own_chunks.iter().zip(other_chunks) {
            for lane in 0..LANES {
                let product = own[lane] * other[lane];
                sums[lane] += product;
                squares[lane] += product * product;
            }
        }
        let mut sum: f32 = sums.iter().sum();
        let mut square: f32 = squares.iter().sum();
        for (own, other) in own_rest.iter().zip(other_rest) {
            sum += own * other;
            square += (own * other).powi(2);
        }
        self.sum += f64::from(sum);
        self.squares += f64::from(square);
    }

    /// The standard deviation that the sum would have by chance, if the cells were independent.
    pub fn deviation(self) -> f64 {
        (self.squares + Self::LEAST_VARIANCE).sqrt()
    }

    /// The sum in such deviations, which makes overlaps of different areas comparable.
    pub fn significance(self) -> f64 {
        self.sum / self.deviation()
    }
}

/// The structure tensor of one cell, summed over red, green and blue.
#[derive(Clone, Copy, Default)]
struct Tensor {
    /// At twice the angle of the gradient, and no longer than `energy`.
    direction: [f32; 2],
    /// The squared gradient.
    energy: f32,
    /// From 0 beside hidden pixels to 1 where all is visible.
    weight: f32,
}

impl Tensor {
    #[inline]
    fn new([left, right, above, below]: [[f32; 4]; 4]) -> Self {
        let visibility = left[3].min(right[3]).min(above[3]).min(below[3]);
        if visibility <= 0.5 {
            return Self::default();
        }
        let mut tensor = Self { weight: (2.0 * visibility - 1.0).powi(2), ..Self::default() };
        for channel in 0..3 {
            let across = right[channel] - left[channel];
            let down = below[channel] - above[channel];
            tensor.direction[0] += across * across - down * down;
            tensor.direction[1] += 2.0 * across * down;
            tensor.energy += across * across + down * down;
        }
        tensor
    }
}

/// The sum over the square neighbourhood of each cell, as far as the grid goes.
fn neighbourhood_sums(mut values: Vec<[f32; 2]>, [width, height]: [usize; 2]) -> Vec<[f32; 2]> {
    let add = |sums: &mut [[f32; 2]], terms: &[[f32; 2]]| {
        for (sum, term) in sums.as_flattened_mut().iter_mut().zip(terms.as_flattened()) {
            *sum += term;
        }
    };
    let mut padded_row = vec![[0.0; 2]; width + 2 * NEIGHBOURHOOD];
    for row in values.chunks_exact_mut(width) {
        padded_row[NEIGHBOURHOOD..][..width].copy_from_slice(row);
        row.fill([0.0; 2]);
        for start in 0..=2 * NEIGHBOURHOOD {
            add(row, &padded_row[start..]);
        }
    }
    let mut sums = vec![[0.0; 2]; values.len()];
    for (y, row) in sums.chunks_exact_mut(width).enumerate() {
        for nearby in y.saturating_sub(NEIGHBOURHOOD)..(y + NEIGHBOURHOOD + 1).min(height) {
            add(row, &values[nearby * width..]);
        }
    }
    sums
}
