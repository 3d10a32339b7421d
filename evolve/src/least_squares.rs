//! Linear least squares, by the normal equations and Cholesky's method.

use crate::interpreter::Lanes;

/// It stops at the end of the shorter.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `JᵀJ x = Jᵀr`, for a Jacobian `J` and residuals `r`.
pub(crate) struct NormalEquations {
    unknowns: usize,
    /// The lower triangle of `JᵀJ`, row by row in a square.
    matrix: Vec<f32>,
    /// `Jᵀr`.
    gradient: Vec<f32>,
}

impl NormalEquations {
    pub fn new(unknowns: usize) -> Self {
        Self { unknowns, matrix: vec![0.0; unknowns * unknowns], gradient: vec![0.0; unknowns] }
    }

    /// Takes in a block of residuals. `unknowns` are those that affect it, in rising order, and `slopes` begins with
    /// their columns of the Jacobian.
    pub fn add(&mut self, unknowns: &[usize], slopes: &[Lanes], residual: &Lanes) {
        for (position, (&row, slope)) in unknowns.iter().zip(slopes).enumerate() {
            self.gradient[row] += slope.dot(residual);
            // Four at a time, so that the row's slope is loaded less often. A short chunk is padded.
            for (columns, others) in unknowns[..=position].chunks(4).zip(slopes.chunks(4)) {
                let products = slope.dots::<4>(std::array::from_fn(|index| others.get(index).unwrap_or(slope)));
                for (column, product) in columns.iter().zip(products) {
                    self.matrix[row * self.unknowns + column] += product;
                }
            }
        }
    }

    /// `damp` is given each unknown with its diagonal entry, and gives the entry to use.
    pub fn solve(&self, damp: impl Fn(usize, f64) -> f64) -> Vec<f64> {
        let factor = self.factorise(damp);
        let mut solution = factor.substitute_forward(&self.gradient);
        factor.substitute_back(&mut solution);
        solution
    }

    fn factorise(&self, damp: impl Fn(usize, f64) -> f64) -> Cholesky {
        let size = self.unknowns;
        let mut entries = vec![0.0; size * size];
        for row in 0..size {
            let (rows_above, this_row) = entries.split_at_mut(row * size);
            for (column, row_above) in rows_above.chunks(size).enumerate() {
                let entry = f64::from(self.matrix[row * size + column]);
                this_row[column] = (entry - dot(&this_row[..column], row_above)) * row_above[column];
            }
            let diagonal = damp(row, self.matrix[row * size + row].into());
            let pivot = diagonal - dot(&this_row[..row], this_row);
            // An unknown that the others already stand for stays where it is.
            this_row[row] = if pivot > 1e-7 * diagonal { pivot.sqrt().recip() } else { 0.0 };
        }
        Cholesky { size, entries }
    }
}

/// The lower triangular factor `L`, row by row in a square, with reciprocals on its diagonal.
struct Cholesky {
    size: usize,
    entries: Vec<f64>,
}

impl Cholesky {
    fn row(&self, index: usize) -> &[f64] {
        &self.entries[index * self.size..][..self.size]
    }

    /// Solves `L y = right_side`.
    fn substitute_forward(&self, right_side: &[f32]) -> Vec<f64> {
        let mut solution = Vec::with_capacity(self.size);
        for (index, &value) in right_side.iter().enumerate() {
            let row = self.row(index);
            solution.push((f64::from(value) - dot(&solution, row)) * row[index]);
        }
        solution
    }

    /// Solves `Lᵀ x = values`, in place.
    fn substitute_back(&self, values: &mut [f64]) {
        for index in (0..self.size).rev() {
            let row = self.row(index);
            values[index] *= row[index];
            let solved = values[index];
            for (value, entry) in values[..index].iter_mut().zip(row) {
                *value -= entry * solved;
            }
        }
    }
}

/// The sum of squares that is left of some responses, when each loses its best linear mix of the predictors.
pub(crate) fn residual_sum_of_squares(predictors: &[Lanes], responses: &[Lanes]) -> f32 {
    let unknowns: Vec<_> = (0..predictors.len()).collect();
    let mut equations = NormalEquations::new(predictors.len());
    equations.add(&unknowns, predictors, &Lanes::ZERO);
    let factor = equations.factorise(|_, diagonal| 1.0001 * diagonal + 1e-6);

    let mut sum = 0.0;
    for response in responses {
        let products: Vec<_> = predictors.iter().map(|predictor| predictor.dot(response)).collect();
        let projection = factor.substitute_forward(&products);
        sum += response.sum_of_squares() - dot(&projection, &projection) as f32;
    }
    sum
}
