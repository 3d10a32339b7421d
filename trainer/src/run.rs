//! The course of a run: free training, then the layers quantised one by one while those after them train on.

use std::{
    ops::Range,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use burn::tensor::Device;
use scumble_cpu::Kernel;
use scumble_model::{QuantisedLayer, Style};

use crate::{
    Event, TrainError, budget,
    checkpoint::{Checkpoint, Point},
    data::Dataset,
    learner::{Learner, Snapshot},
    patches::{Draw, Objective, Plan, key},
    quantise::quantise,
    settings::{Loss, Recipe},
};

/// How often free training is scored.
const ROUNDS: usize = 48;
const SAVE_EVERY: Duration = Duration::from_secs(10);
/// In dB. Scores on a few pictures differ by this much by chance, and the later state is then the better bet.
const CHANCE: f64 = 1.0;
const TRIALS: usize = 6;
const TRIAL_STEPS: usize = 2000;
const MOST_SETBACKS: i32 = 12;

pub(crate) struct Run<'a> {
    pub recipe: &'a Recipe,
    pub data: &'a Dataset,
    pub device: &'a Device,
    pub stop: &'a AtomicBool,
    pub observer: &'a mut dyn FnMut(Event),
    pub plan: Arc<Plan>,
}

/// What a run comes to.
pub(crate) struct Trained {
    pub layers: Vec<QuantisedLayer>,
    pub unquantised: Vec<f32>,
    pub history: Vec<Point>,
    pub steps: usize,
}

/// The share of the highest rate at a step: a warm-up, then a fall to nothing.
fn schedule(step: usize, steps: &Range<usize>) -> f64 {
    let (done, total) = ((step - steps.start) as f64, steps.len() as f64);
    let fall = 0.5 + 0.5 * (std::f64::consts::PI * done / total).cos();
    ((done + 1.0) / (total / 10.0).min(200.0)).min(1.0) * fall
}

impl Run<'_> {
    pub fn finish(mut self, mut checkpoint: Checkpoint, folder: &Path) -> Result<Trained, TrainError> {
        self.try_starts(&mut checkpoint)?;
        self.train_freely(&mut checkpoint, folder)?;
        checkpoint.save(folder)?;
        self.quantise_layers(checkpoint)
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// The steps before quantising begins.
    fn free_steps(&self) -> usize {
        self.recipe.steps - self.recipe.steps / 5
    }

    fn score(&self, weights: &[f32]) -> f64 {
        self.data.score(&Kernel::new(&self.recipe.network, weights))
    }

    fn draw(&self, step: usize, symmetric: bool, first_layer: usize) -> Draw {
        // The pixel loss finds the look's colours and shapes first.
        let is_late = step >= self.recipe.steps / 3;
        let objective =
            if self.recipe.loss == Loss::Texture && is_late { Objective::Texture } else { Objective::Pixel };
        Draw { plan: self.plan.clone(), key: key(self.recipe.seed, step), symmetric, first_layer, objective }
    }

    /// Takes these steps, or fewer if it is stopped, and scores the result.
    fn learn(
        &self,
        from: &Snapshot,
        steps: Range<usize>,
        like: &Draw,
        rate: impl Fn(usize) -> f64,
    ) -> Result<(Snapshot, Point), TrainError> {
        let mut step = steps.start;
        let taken = steps.take_while(|_| !self.is_stopped()).inspect(|_| step += 1);
        let draws = taken.map(|step| (Draw { key: key(self.recipe.seed, step), ..like.clone() }, rate(step)));
        let (snapshot, loss) = Learner::new(self.device, &self.recipe.network, from).learn(draws)?;
        let is_finite = snapshot.weights.iter().chain(&snapshot.moments).all(|value| value.is_finite());
        let point =
            Point { step, loss: if is_finite { loss } else { f32::INFINITY }, psnr: self.score(&snapshot.weights) };
        Ok((snapshot, point))
    }

    fn report(&mut self, point: Point) {
        (self.observer)(Event::Progress { step: point.step, steps: self.recipe.steps, psnr: point.psnr });
    }

    fn draft(&mut self, weights: &[f32]) {
        let (network, levels) = (&self.recipe.network, *QuantisedLayer::LEVELS.end());
        let round =
            |index| QuantisedLayer::nearest(&weights[network.span(index)], network.layers()[index].width, levels);
        let style = Style::new(network.clone(), (0..network.layers().len()).map(round).collect());
        (self.observer)(Event::Draft(Box::new(style.expect("the layers were made for the network"))));
    }

    fn rate(&self, checkpoint: &Checkpoint) -> f64 {
        self.recipe.rate * 0.1_f64.powi(checkpoint.setbacks)
    }

    /// The steps that go to trying several starts.
    fn trial_steps(&self) -> usize {
        if self.free_steps() < 2 * TRIALS * TRIAL_STEPS { 0 } else { TRIALS * TRIAL_STEPS }
    }

    /// Trains briefly from several random starts, and keeps the best. A tiny network's score hangs on its start.
    fn try_starts(&mut self, checkpoint: &mut Checkpoint) -> Result<(), TrainError> {
        let mut best = self.score(&checkpoint.best);
        self.report(Point { step: checkpoint.step, loss: 0.0, psnr: best });
        while checkpoint.step < self.trial_steps() && checkpoint.symmetric.is_none() {
            let steps = checkpoint.step..checkpoint.step + TRIAL_STEPS;
            let start = Snapshot::initial(&self.recipe.network, key(self.recipe.seed, steps.start).into());
            let rate = |step| self.recipe.rate * schedule(step, &steps);
            let (snapshot, point) = self.learn(&start, steps.clone(), &self.draw(0, true, 0), rate)?;
            if point.loss < 1.0 && point.psnr > best {
                (best, checkpoint.best) = (point.psnr, snapshot.weights.clone());
                checkpoint.latest = snapshot;
            }
            if self.is_stopped() {
                break;
            }
            checkpoint.step = steps.end;
            self.report(Point { psnr: best, ..point });
            self.draft(&checkpoint.best);
        }
        Ok(())
    }

    fn train_freely(&mut self, checkpoint: &mut Checkpoint, folder: &Path) -> Result<(), TrainError> {
        let all = self.trial_steps().min(checkpoint.step)..self.free_steps();
        let (round, mut saved) = (all.len().div_ceil(ROUNDS).clamp(10, 1000), Instant::now());
        let mut best = self.score(&checkpoint.best);
        while checkpoint.step < all.end && !self.is_stopped() {
            let highest = self.rate(checkpoint);
            let rate = |step| highest * schedule(step, &all);
            if checkpoint.symmetric.is_none() && checkpoint.step > all.start + all.len() / 8 {
                checkpoint.symmetric = self.bears_out_mirroring(checkpoint, rate(checkpoint.step))?;
                continue;
            }
            let steps = checkpoint.step..(checkpoint.step + 1).next_multiple_of(round).min(all.end);
            let like = self.draw(checkpoint.step, checkpoint.symmetric.unwrap_or(true), 0);
            let (snapshot, point) = self.learn(&checkpoint.latest, steps, &like, rate)?;
            // No picture has a mean squared error above 1.
            if point.loss > 1.0 || point.loss.is_nan() || point.psnr < (best - 6.0).min(12.0) {
                checkpoint.setbacks += 1;
                if checkpoint.setbacks > MOST_SETBACKS {
                    return Err(TrainError::Diverged);
                }
                let notice = format!("training diverged; going back to step {} with a lower rate", checkpoint.step);
                (self.observer)(Event::Warning(notice));
                continue;
            }
            if point.psnr >= best - CHANCE || self.recipe.loss == Loss::Texture {
                (best, checkpoint.best) = (point.psnr.max(best), snapshot.weights.clone());
            }
            (checkpoint.step, checkpoint.latest) = (point.step, snapshot);
            if !self.is_stopped() {
                checkpoint.history.push(point);
                self.report(point);
                self.draft(&checkpoint.best);
            }
            if saved.elapsed() > SAVE_EVERY {
                checkpoint.save(folder)?;
                saved = Instant::now();
            }
        }
        Ok(())
    }

    /// Cools the weights down twice, with and without mirrored patches. A look that has a direction, such as light
    /// from one side, does far better without. Gives `None` if it is stopped.
    fn bears_out_mirroring(&self, checkpoint: &Checkpoint, rate: f64) -> Result<Option<bool>, TrainError> {
        let steps = checkpoint.step..checkpoint.step + self.recipe.steps.div_ceil(50);
        let trial = |symmetric| {
            let rate = |step| rate * schedule(step, &steps);
            self.learn(&checkpoint.latest, steps.clone(), &self.draw(0, symmetric, 0), rate)
                .map(|(_, point)| point.psnr)
        };
        let (mirrored, plain) = (trial(true)?, trial(false)?);
        Ok((!self.is_stopped()).then_some(plain < mirrored + 0.5))
    }

    fn quantise_layers(&mut self, checkpoint: Checkpoint) -> Result<Trained, TrainError> {
        let (network, rate) = (&self.recipe.network, 0.1 * self.rate(&checkpoint));
        let Checkpoint { mut step, mut history, symmetric, latest, best, .. } = checkpoint;
        let (mut snapshot, mut layers) = (Snapshot { weights: best.clone(), ..latest }, Vec::new());
        // Each layer but the last is followed by its share of the steps that are left.
        let (first, left, count) = (step, self.recipe.steps.saturating_sub(step), network.layers().len());
        for index in 0..count {
            let like = self.draw(step, symmetric.unwrap_or(true), index);
            let levels = budget::next_levels(network, self.data.changes_alpha, &layers, self.recipe.budget);
            // Rare edges make up much of the curvature, above all the first layer's. Too few samples miss them.
            let samples = if index == 0 { 48 } else { 8 };
            let samples = if self.is_stopped() || self.recipe.steps < 1000 { 1 } else { samples };
            let layer = quantise(&like, &snapshot.weights, levels, samples);
            snapshot.weights.splice(network.span(index), layer.values());
            layers.push(layer);
            let steps = step..first + left * network.span(index).end / network.span(count - 1).start.max(1);
            // A few steps would only add noise, so they wait for the next layer.
            if index + 1 == count || steps.len() < (left / 16).max(1) || self.is_stopped() {
                continue;
            }
            let like = Draw { first_layer: index + 1, ..like };
            let (tuned, point) = self.learn(&snapshot, steps.clone(), &like, |step| rate * schedule(step, &steps))?;
            step = point.step;
            if point.loss < 1.0
                && (self.recipe.loss == Loss::Texture || point.psnr > self.score(&snapshot.weights) - CHANCE / 2.0)
                && !self.is_stopped()
            {
                snapshot = tuned;
                history.push(point);
                self.report(point);
            }
        }
        Ok(Trained { layers, unquantised: best, history, steps: step })
    }
}
