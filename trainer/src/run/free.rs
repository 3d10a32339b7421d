//! Training before any weight is rounded. This is the part of a run that a checkpoint records.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use super::{CHANCE, LARGEST_LOSS, Run, Schedule};
use crate::{
    Event, Loss, TrainError,
    checkpoint::{Checkpoint, MOST_SETBACKS, Point},
    learner::Snapshot,
    patches::key,
};

/// How often free training is scored.
const ROUNDS: usize = 48;
const SAVE_EVERY: Duration = Duration::from_secs(10);
const TRIALS: usize = 6;
const TRIAL_STEPS: usize = 2000;
/// In dB. Mirroring is kept unless it costs this much, since it multiplies the pairs by eight.
const MIRRORING_ALLOWANCE: f64 = 0.5;

impl Run<'_> {
    /// The steps before quantising begins.
    fn free_steps(&self) -> usize {
        self.recipe.steps - self.recipe.steps / 5
    }

    /// The steps that go to trying several starts. A short run can't spare any.
    fn trial_steps(&self) -> usize {
        let steps = TRIALS * TRIAL_STEPS;
        if self.free_steps() < 2 * steps { 0 } else { steps }
    }

    /// Trains briefly from several random starts, and keeps the best. A tiny network's score hangs on its start.
    pub(super) fn try_starts(&mut self, checkpoint: &mut Checkpoint) -> Result<(), TrainError> {
        let mut best_psnr = self.score(&checkpoint.best);
        self.report_progress(checkpoint.step, best_psnr);
        while checkpoint.step < self.trial_steps() && checkpoint.symmetric.is_none() {
            let steps = checkpoint.step..checkpoint.step + TRIAL_STEPS;
            let start = Snapshot::initial(&self.setup.plan, key(self.recipe.seed, steps.start).into());
            let schedule = Schedule { steps: steps.clone(), highest: self.recipe.rate };
            let (snapshot, point) = self.learn(&start, steps, &self.draw(0, true), &schedule)?;
            if point.loss < LARGEST_LOSS && point.psnr > best_psnr {
                best_psnr = point.psnr;
                checkpoint.best = snapshot.weights.clone();
                checkpoint.latest = snapshot;
            }
            if self.is_stopped() {
                break;
            }
            checkpoint.step = point.step;
            self.report_progress(point.step, best_psnr);
            self.report_draft(&checkpoint.best);
        }
        Ok(())
    }

    /// Trains in rounds, each of which is scored, and is taken again at a lower rate if it diverges.
    pub(super) fn train_freely(&mut self, checkpoint: &mut Checkpoint, folder: &Path) -> Result<(), TrainError> {
        let all = self.trial_steps().min(checkpoint.step)..self.free_steps();
        let round_steps = all.len().div_ceil(ROUNDS).clamp(10, 1000);
        let mirroring_test_step = all.start + all.len() / 8;
        let mut saved = Instant::now();
        let mut best_psnr = self.score(&checkpoint.best);
        while checkpoint.step < all.end && !self.is_stopped() {
            let schedule = Schedule { steps: all.clone(), highest: self.highest_rate(checkpoint) };
            if checkpoint.symmetric.is_none() && checkpoint.step > mirroring_test_step {
                checkpoint.symmetric = self.bears_out_mirroring(checkpoint, schedule.rate(checkpoint.step))?;
                continue;
            }

            let round_end = (checkpoint.step + 1).next_multiple_of(round_steps).min(all.end);
            let like = self.draw(checkpoint.step, checkpoint.symmetric.unwrap_or(true));
            let (snapshot, point) = self.learn(&checkpoint.latest, checkpoint.step..round_end, &like, &schedule)?;
            if has_diverged(point, best_psnr) {
                self.count_setback(checkpoint)?;
                continue;
            }

            // The texture loss gives up some PSNR on purpose.
            if point.psnr >= best_psnr - CHANCE || self.recipe.loss == Loss::Texture {
                best_psnr = best_psnr.max(point.psnr);
                checkpoint.best = snapshot.weights.clone();
            }
            checkpoint.step = point.step;
            checkpoint.latest = snapshot;
            if !self.is_stopped() {
                checkpoint.record(point);
                self.report_progress(point.step, point.psnr);
                self.report_draft(&checkpoint.best);
            }
            if saved.elapsed() > SAVE_EVERY {
                checkpoint.save(folder)?;
                saved = Instant::now();
            }
        }
        Ok(())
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
    fn bears_out_mirroring(&self, checkpoint: &Checkpoint, rate: f64) -> Result<Option<bool>, TrainError> {
        let steps = checkpoint.step..checkpoint.step + self.recipe.steps.div_ceil(50);
        let schedule = Schedule { steps: steps.clone(), highest: rate };
        let (_, mirrored) = self.learn(&checkpoint.latest, steps.clone(), &self.draw(0, true), &schedule)?;
        let (_, plain) = self.learn(&checkpoint.latest, steps, &self.draw(0, false), &schedule)?;
        if self.is_stopped() {
            return Ok(None);
        }
        Ok(Some(plain.psnr < mirrored.psnr + MIRRORING_ALLOWANCE))
    }
}

/// Whether the loss is impossible, or the score is both far below the best and hopeless in itself.
fn has_diverged(point: Point, best_psnr: f64) -> bool {
    let lowest_psnr = (best_psnr - 6.0).min(12.0);
    point.loss > LARGEST_LOSS || point.loss.is_nan() || point.psnr < lowest_psnr
}
