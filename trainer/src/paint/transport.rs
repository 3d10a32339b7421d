//! Sharing out one set of things over another, so that each goes near to its like and all of the other are used evenly.

use ndarray::{Array1, Array2};

const ROUNDS: usize = 60;

/// Optimal transport, by Sinkhorn's iteration (Cuturi 2013). `affinities` has a row for each thing that is shared out,
/// and a column for each place to go. Gives a factor for each column, times which a row's affinities are its odds.
pub(super) fn balance(affinities: &Array2<f64>) -> Array1<f64> {
    let invert = |sum: f64| 1.0 / sum.max(1e-200);
    let mut columns = Array1::ones(affinities.ncols());
    for _ in 0..ROUNDS {
        let rows = affinities.dot(&columns).mapv(invert);
        columns = rows.dot(affinities).mapv(invert);
        let largest = columns.fold(0.0, |most: f64, &factor| most.max(factor));
        columns /= largest;
    }
    columns
}

#[cfg(test)]
mod tests {
    use ndarray::{Axis, array};

    use super::*;

    #[test]
    fn a_place_that_nothing_likes_best_gets_its_share() {
        let affinities = array![[1.0, 0.5], [1.0, 0.1], [1.0, 0.01], [1.0, 0.001]];
        let odds = &affinities * &balance(&affinities);
        let shares = &odds / &odds.sum_axis(Axis(1)).insert_axis(Axis(1));
        assert!((shares.column(1).sum() - 2.0).abs() < 1e-6);
        assert!(shares[[0, 1]] > 0.9 && shares[[3, 1]] < 0.1);
    }
}
