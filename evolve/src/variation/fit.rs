//! Finding the numbers of a feature that least squares can't slide to: a noise's scale, a wave's direction.
//!
//! The feature is judged alone, by how well it follows a desired signal after linear scaling. That costs only the
//! feature's own operations, and doesn't depend on gains and colours that are yet to be tuned.

use scumble_graph::flat::Register;

use super::{
    desired::{DesiredSignal, Sensitivity, TINY},
    prior::Gene,
    resample::Resampler,
};
use crate::{
    context::Context,
    genome::Genome,
    interpreter::{Lanes, Program, clamp},
    tune::natural_scale,
};

/// About how many random draws are made, by the number of genes.
const DRAWS: [f32; 5] = [0.0, 30.0, 90.0, 160.0, 220.0];
/// How many of those go on to be tried on all the batches.
const FINALISTS: usize = 4;

/// `gain * feature + offset`.
#[derive(Clone, Copy, Default)]
pub(super) struct LinearScaling {
    pub gain: f32,
    pub offset: f32,
}

pub(super) struct Fit {
    /// For each component of the wire, in as many of these as it has.
    pub scalings: [LinearScaling; 4],
    /// The error that it promises, as a share of the error now.
    pub error_ratio: f32,
}

/// Sets the genes to where the register `feature` follows a desired signal best: the best few of many draws on few
/// pixels are tried on more, and the best of those climbs.
pub(super) fn fit(
    genome: &mut Genome,
    context: &mut Context,
    desired: &DesiredSignal,
    feature: Register,
    genes: &[Gene],
) -> Fit {
    let program = Program::new(&genome.flat, &[feature]);
    let resampler = Resampler::new(&program, &genome.flat.numbers, genes, desired.batches);
    let mut fitter = Fitter { resampler, desired };
    let mut best = fitter.best_of_random_draws(context);
    fitter.hill_climb(context, &mut best);

    let regression = fitter.regress(&best.values, desired.batches.len());
    fitter.resampler.write(&best.values, &mut genome.flat.numbers);
    let error_ratio = (desired.error_with_constant - regression.explained) / desired.error;
    Fit { scalings: regression.scalings, error_ratio }
}

#[derive(Clone)]
struct Candidate {
    values: Vec<f32>,
    explained: f32,
}

struct Regression {
    scalings: [LinearScaling; 4],
    /// How much more of the squared error the feature takes away than a constant does.
    explained: f32,
}

/// What a weighted regression of one desired component on the feature needs, each summed over the pixels.
#[derive(Clone, Copy, Default)]
struct Sums {
    weight: f32,
    pull: f32,
    weighted_feature: f32,
    weighted_square: f32,
    pulled_feature: f32,
}

impl Sums {
    fn add(&mut self, sensitivity: &Sensitivity, feature: &Lanes, square: &Lanes) {
        let [weighted_feature, pulled_feature] = feature.dots([&sensitivity.weight, &sensitivity.pull]);
        self.weight += sensitivity.total_weight;
        self.pull += sensitivity.total_pull;
        self.weighted_feature += weighted_feature;
        self.weighted_square += square.dot(&sensitivity.weight);
        self.pulled_feature += pulled_feature;
    }

    /// The best scaling of a feature that was measured from `origin`, and the error that it explains.
    fn solve(&self, origin: f32) -> (LinearScaling, f32) {
        let mean = self.weighted_feature / (self.weight + TINY);
        let covariance = self.pulled_feature - self.pull * mean;
        // A little more than it is, so that a feature that is nearly constant gets no huge gain.
        let variance = 1.0001 * self.weighted_square - self.weighted_feature * mean + 1e-7 * self.weight + TINY;
        let gain = covariance / variance;
        let offset = self.pull / (self.weight + TINY) - gain * (mean + origin);
        (LinearScaling { gain, offset }, gain * covariance)
    }
}

struct Fitter<'a> {
    resampler: Resampler<'a>,
    desired: &'a DesiredSignal<'a>,
}

impl Fitter<'_> {
    /// With these values for the genes, on the first so many batches.
    fn regress(&mut self, values: &[f32], batches: usize) -> Regression {
        let mut sums = [Sums::default(); 4];
        let mut feature = Lanes::ZERO;
        let mut square = Lanes::ZERO;
        // The feature is measured from its first pixel, so that a large constant part costs no precision.
        let mut origin = 0.0;
        for (batch, sensitivities) in self.desired.sensitivities[..batches].iter().enumerate() {
            let drawn = self.resampler.evaluate(batch, values);
            if batch == 0 {
                origin = drawn[0];
            }
            vectorised!({
                set_lanes!(feature, |lane| clamp(drawn[lane] - origin, -1e6, 1e6));
                set_lanes!(square, |lane| feature[lane] * feature[lane]);
            });
            for (sums, sensitivity) in sums.iter_mut().zip(sensitivities) {
                sums.add(sensitivity, &feature, &square);
            }
        }

        let components = self.desired.components();
        let mut scalings = [LinearScaling::default(); 4];
        let mut explained = [0.0; 4];
        for component in 0..components {
            let (scaling, explained_here) = sums[component].solve(origin);
            scalings[component] = scaling;
            explained[component] = explained_here;
        }
        let total: f32 = explained[..components].iter().sum();
        Regression { scalings, explained: if total.is_finite() { total } else { 0.0 } }
    }

    fn best_of_random_draws(&mut self, context: &mut Context) -> Candidate {
        let batches = self.desired.batches.len();
        let mut values = self.resampler.original_values.clone();
        let usual_draws = DRAWS[values.len().min(DRAWS.len() - 1)];
        let draws = (context.log_uniform(0.3, 2.0) * usual_draws) as usize;

        // The best first.
        let mut finalists = vec![Candidate { values: values.clone(), explained: 0.0 }; FINALISTS];
        for _ in 0..draws {
            self.resampler.resample(context, &mut values, |_| true);
            let explained = self.regress(&values, batches / 4).explained;
            if explained > finalists[FINALISTS - 1].explained {
                finalists[FINALISTS - 1] = Candidate { values: values.clone(), explained };
                finalists.sort_by(|a, b| b.explained.total_cmp(&a.explained));
            }
        }
        finalists.truncate(1 + draws);
        for finalist in &mut finalists {
            finalist.explained = self.regress(&finalist.values, batches).explained;
        }
        context.evaluations += (draws + finalists.len()) as u64;
        finalists.into_iter().max_by(|a, b| a.explained.total_cmp(&b.explained)).expect("there is one at least")
    }

    /// Moves one or two values at a time, and goes further the same way for as long as that gains.
    fn hill_climb(&mut self, context: &mut Context, best: &mut Candidate) {
        let count = best.values.len();
        let mut values = best.values.clone();
        let mut velocity = vec![0.0; count];
        let mut patience = 2 * count;
        for _ in 0..50 * count {
            if patience == 0 {
                break;
            }
            values.copy_from_slice(&best.values);
            self.step(context, &mut values, &mut velocity);
            let explained = self.regress(&values, self.desired.batches.len()).explained;
            context.evaluations += 1;

            if explained > 1.02 * best.explained {
                let is_on_to_something = explained > 0.04 * self.desired.error_with_constant;
                patience = count * if is_on_to_something { 7 } else { 2 };
            } else {
                patience -= 1;
            }
            let has_gained = explained > best.explained;
            for speed in &mut velocity {
                *speed *= if has_gained { 1.5 } else { 0.0 };
            }
            if has_gained {
                best.explained = explained;
                best.values.copy_from_slice(&values);
            }
        }
    }

    /// Moves the values by the velocity. If that is 0, it is given a new direction or else one value is drawn anew.
    fn step(&mut self, context: &mut Context, values: &mut [f32], velocity: &mut [f32]) {
        let count = values.len();
        let first = context.rng.usize(..count);
        // Half the time this is no gene, and only the first moves.
        let second = context.rng.usize(..2 * count);
        if velocity.iter().all(|&speed| speed == 0.0) {
            if context.chance(0.2) {
                self.resampler.resample(context, values, |index| index == first);
            } else {
                for index in [first, second].into_iter().filter(|&index| index < count) {
                    velocity[index] = context.sign() * context.log_uniform(0.008, 0.2) * natural_scale(values[index]);
                }
            }
        }
        for (value, speed) in values.iter_mut().zip(velocity) {
            *value += *speed;
        }
    }
}
