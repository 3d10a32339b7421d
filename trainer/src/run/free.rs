//! Training before any weight is rounded. This is the part of a run that a checkpoint records.

use scumble_model::plan::Given;

use super::{Run, Schedule, Stretch, chance, trust};
use crate::{
    Event, Loss, TrainError,
    checkpoint::{Checkpoint, MOST_SETBACKS, Point, Trial},
    fused::jitter::Robustness,
    learner::Snapshot,
    patches::key,
    precision::noise::next_jitter,
};

/// How often free training is scored.
const ROUNDS: usize = 48;
const TRIALS: usize = 6;
pub(crate) const TRIAL_STEPS: usize = 2000;
/// In dB. Mirroring is kept unless it costs this much, since it multiplies the pairs by eight.
const MIRRORING_ALLOWANCE: f64 = 0.5;

impl Run<'_> {
    /// The steps before quantising begins.
    fn free_steps(&self) -> usize {
        // Cells have few weights left to train once their hidden matrices are rounded.
        self.recipe.steps - self.recipe.steps / if self.setup.plan.has_cells() { 16 } else { 5 }
    }

    /// The steps that go to trying several starts. A short run can't spare any.
    fn trial_steps(&self) -> usize {
        let steps = TRIALS * TRIAL_STEPS;
        if self.free_steps() < 2 * steps || self.recipe.loss == Loss::Paint { 0 } else { steps }
    }

    /// Trains briefly from several random starts, and keeps the best. A tiny network's score hangs on its start.
    pub(super) fn try_starts(&mut self, checkpoint: &mut Checkpoint) -> Result<(), TrainError> {
        let mut best_psnr = self.score(&checkpoint.best)?;
        self.report_progress(checkpoint.step, best_psnr);
        let mut unfinished = checkpoint.trial.take();
        while checkpoint.step < self.trial_steps() && checkpoint.symmetric.is_none() {
            let Trial { first_step, latest } = unfinished.take().unwrap_or_else(|| self.new_trial(checkpoint.step));
            let mut stretch =
                Stretch::whole(first_step..first_step + TRIAL_STEPS, self.draw(0, true), self.recipe.rate);
            stretch.steps.start = checkpoint.step;
            let checkpoint_at = |snapshot, point| after_trial(checkpoint, first_step, snapshot, point, best_psnr);
            let (snapshot, point) = self.learn_and_save(&latest, stretch, checkpoint_at)?;
            *checkpoint = checkpoint_at(snapshot, point);
            if self.is_stopped() {
                break;
            }
            if is_best_start(point, best_psnr) {
                best_psnr = point.psnr;
            }
            self.report_progress(point.step, best_psnr);
            self.report_draft(&checkpoint.best);
        }
        Ok(())
    }

    fn new_trial(&self, first_step: usize) -> Trial {
        Trial { first_step, latest: Snapshot::initial(&self.setup.plan, key(self.recipe.seed, first_step).into()) }
    }

    /// Trains in rounds, each of which is scored, and is taken again at a lower rate if it diverges.
    pub(super) fn train_freely(&mut self, checkpoint: &mut Checkpoint) -> Result<(), TrainError> {
        let all = self.trial_steps().min(checkpoint.step)..self.free_steps();
        let round_steps = all.len().div_ceil(ROUNDS).clamp(10, 1000);
        let mirroring_test_step = all.start + all.len() / 8;
        let mut best_psnr = self.score(&checkpoint.best)?;
        while checkpoint.step < all.end && !self.is_stopped() {
            let schedule = Schedule { steps: all.clone(), highest: self.highest_rate(checkpoint) };
            if checkpoint.symmetric.is_none() && checkpoint.step > mirroring_test_step {
                checkpoint.symmetric = self.bears_out_mirroring(checkpoint, schedule.rate(checkpoint.step))?;
                continue;
            }

            let round_end = (checkpoint.step + 1).next_multiple_of(round_steps).min(all.end);
            let mut like = self.draw(checkpoint.step, checkpoint.symmetric.unwrap_or(true));
            like.trust = trust(&checkpoint.history);
            like.jitter = checkpoint.jitter;
            let stretch = Stretch { steps: checkpoint.step..round_end, like, schedule };
            let checkpoint_at = |snapshot, point| after_round(checkpoint, snapshot, point, best_psnr);
            let (snapshot, point) = self.learn_and_save(&checkpoint.latest, stretch, checkpoint_at)?;
            if has_diverged(point, best_psnr, self.recipe.loss) {
                self.count_setback(checkpoint)?;
                continue;
            }

            *checkpoint = checkpoint_at(snapshot, point);
            best_psnr = best_psnr.max(point.psnr);
            if !self.is_stopped() {
                checkpoint.record(point);
                self.choose_jitter(checkpoint, point);
                self.report_progress(point.step, point.psnr);
                self.report_draft(&checkpoint.best);
            }
        }
        Ok(())
    }

    /// A painted look gets none. Its coarse rounds magnify any error, and keep to 32-bit floats at little cost. Nor does
    /// one that reads depth, whose small steps the noise would drown.
    fn choose_jitter(&self, checkpoint: &mut Checkpoint, point: Point) {
        let takes_noise = self.recipe.loss != Loss::Paint && !self.setup.plan.needs(Given::Depth);
        // Measuring takes as long as some dozen steps on a GPU, and what it finds changes slowly.
        if takes_noise && !checkpoint.history.len().is_multiple_of(2) {
            let robustness = Robustness::measure(&checkpoint.latest.weights, &self.draw(point.step, false));
            let done = point.step as f32 / self.free_steps() as f32;
            checkpoint.jitter = next_jitter(checkpoint.jitter, robustness, point.psnr, self.recipe.goal, done);
        }
    }

    fn count_setback(&mut self, checkpoint: &mut Checkpoint) -> Result<(), TrainError> {
        checkpoint.setbacks += 1;
        if checkpoint.setbacks > MOST_SETBACKS {
            return Err(TrainError::Diverged);
        }
        let warning = format!("training diverged; going back to step {} with a lower rate", checkpoint.step);
        (self.observer)(Event::Warning(warning));
        Ok(())
    }

    /// Cools the weights down twice, with and without mirrored patches. A look that has a direction, such as light
    /// from one side, does far better without. Gives `None` if it is stopped.
    fn bears_out_mirroring(&mut self, checkpoint: &Checkpoint, rate: f64) -> Result<Option<bool>, TrainError> {
        let steps = checkpoint.step..checkpoint.step + self.recipe.steps.div_ceil(50);
        let mut cool_down = |symmetric| {
            let stretch = Stretch::whole(steps.clone(), self.draw(0, symmetric), rate);
            self.learn_and_save(&checkpoint.latest, stretch, |_, _| checkpoint.clone())
        };
        let (_, mirrored) = cool_down(true)?;
        let (_, plain) = cool_down(false)?;
        if self.is_stopped() {
            return Ok(None);
        }
        Ok(Some(plain.psnr < mirrored.psnr + MIRRORING_ALLOWANCE))
    }
}

fn is_best_start(point: Point, best_psnr: f64) -> bool {
    point.loss < Loss::Pixel.largest() && point.psnr > best_psnr
}

/// The checkpoint once the trial that began at `first_step` has come to this point, which need not be its end.
fn after_trial(before: &Checkpoint, first_step: usize, snapshot: Snapshot, point: Point, best_psnr: f64) -> Checkpoint {
    let mut checkpoint = before.clone();
    if is_best_start(point, best_psnr) {
        checkpoint.best = snapshot.weights.clone();
        checkpoint.latest = snapshot.clone();
    }
    if point.step == first_step + TRIAL_STEPS {
        checkpoint.step = point.step;
    } else if point.loss < Loss::Pixel.largest() {
        checkpoint.step = point.step;
        checkpoint.trial = Some(Trial { first_step, latest: snapshot });
    } else {
        checkpoint.step = first_step;
    }
    checkpoint
}

/// The checkpoint once a round has come to this point, which need not be its end. Divergence leaves it as it was.
fn after_round(before: &Checkpoint, snapshot: Snapshot, point: Point, best_psnr: f64) -> Checkpoint {
    let mut checkpoint = before.clone();
    if has_diverged(point, best_psnr, before.recipe.loss) {
        return checkpoint;
    }
    if point.psnr >= best_psnr - chance(&before.recipe) {
        checkpoint.best = snapshot.weights.clone();
    }
    checkpoint.step = point.step;
    checkpoint.latest = snapshot;
    checkpoint
}

/// Whether the loss is impossible, or the score is both far below the best and hopeless in itself.
fn has_diverged(point: Point, best_psnr: f64, loss: Loss) -> bool {
    let lowest_psnr = (best_psnr - 6.0).min(12.0);
    point.loss > loss.largest() || point.loss.is_nan() || point.psnr.is_nan() || point.psnr < lowest_psnr
}
