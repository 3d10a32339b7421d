//! Linear least squares.

use crate::machine::Lanes;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The normal equations: the slopes' products in a lower triangle, and their products with the residual.
pub(crate) struct System {
    products: Vec<f32>,
    pulls: Vec<f32>,
}

impl System {
    pub fn new(count: usize) -> Self {
        Self { products: vec![0.0; count * count], pulls: vec![0.0; count] }
    }

    /// Takes in a block of residuals, with the slopes of the unknowns that affect it, in order.
    pub fn add(&mut self, unknowns: &[usize], slopes: &[Lanes], residual: &Lanes) {
        let count = self.pulls.len();
        for (last, (&row, slope)) in unknowns.iter().zip(slopes).enumerate() {
            self.pulls[row] += slope.dots([residual])[0];
            for (columns, others) in unknowns[..=last].chunks(4).zip(slopes.chunks(4)) {
                let products = slope.dots::<4>(std::array::from_fn(|index| others.get(index).unwrap_or(slope)));
                columns
                    .iter()
                    .zip(products)
                    .for_each(|(column, product)| self.products[row * count + column] += product);
            }
        }
    }

    /// The sum of squares that is left of some channels, each less its best mix of the signals.
    pub fn unexplained(signals: &[Lanes], channels: &[Lanes]) -> f32 {
        let mut system = Self::new(signals.len());
        system.add(&(0..signals.len()).collect::<Vec<_>>(), signals, &Lanes::ZERO);
        let factor = system.factor(|_, diagonal| 1.0001 * diagonal + 1e-6);
        let left = |channel: &Lanes| {
            system.pulls.iter_mut().zip(signals).for_each(|(pull, signal)| [*pull] = signal.dots([channel]));
            let explained: f64 = system.forward(&factor).iter().map(|part| part * part).sum();
            channel.energy() - explained as f32
        };
        channels.iter().map(left).sum()
    }

    /// Cholesky's factor, with its diagonal inverted, after `damp` has changed each diagonal entry.
    fn factor(&self, damp: impl Fn(usize, f64) -> f64) -> Vec<f64> {
        let count = self.pulls.len();
        let mut factor = vec![0.0; count * count];
        for row in 0..count {
            let (above, own) = factor.split_at_mut(row * count);
            for (column, other) in above.chunks(count).enumerate() {
                let product = f64::from(self.products[row * count + column]);
                own[column] = (product - dot(&own[..column], other)) * other[column];
            }
            let diagonal = damp(row, self.products[row * count + row].into());
            // An unknown that the others already stand for stays where it is.
            let rest = diagonal - dot(&own[..row], own);
            own[row] = if rest > 1e-7 * diagonal { rest.sqrt().recip() } else { 0.0 };
        }
        factor
    }

    fn forward(&self, factor: &[f64]) -> Vec<f64> {
        let mut answer = Vec::with_capacity(self.pulls.len());
        for (&pull, own) in self.pulls.iter().zip(factor.chunks(self.pulls.len().max(1))) {
            answer.push((f64::from(pull) - dot(&answer, own)) * own[answer.len()]);
        }
        answer
    }

    pub fn solve(&self, damp: impl Fn(usize, f64) -> f64) -> Vec<f64> {
        let (count, factor) = (self.pulls.len(), self.factor(damp));
        let mut answer = self.forward(&factor);
        for (row, own) in factor.chunks(count.max(1)).enumerate().rev() {
            answer[row] *= own[row];
            let solved = answer[row];
            answer[..row].iter_mut().zip(own).for_each(|(other, entry)| *other -= entry * solved);
        }
        answer
    }
}
