//! The last part of a run: each matrix is quantised in turn, and those after it train on to make up for that.

use scumble_model::{
    PaintScores,
    plan::{Given, MatrixId},
};

use super::{Run, Stretch, Trained, chance, trust};
use crate::{
    Loss, TrainError, budget,
    checkpoint::{Checkpoint, Point},
    learner::Snapshot,
    patches::Draw,
    quantise::quantise,
    subject::loss_of,
};

/// The highest learning rate here, as a share of free training's.
const RATE_SHARE: f64 = 0.1;

impl Run<'_> {
    pub(super) fn quantise_matrices(&mut self, checkpoint: Checkpoint) -> Result<Trained, TrainError> {
        let plan = self.recipe.network.plan();
        let highest = RATE_SHARE * self.highest_rate(&checkpoint);
        let symmetric = checkpoint.symmetric.unwrap_or(true);
        let first_step = checkpoint.step;
        let steps_left = self.recipe.steps.saturating_sub(first_step);
        // Each matrix but the last is followed by a share of those steps, in proportion to its weights.
        let weights_before_last = plan.matrices().next_back().map_or(0, |(_, last)| last.span.start);
        // A few steps would only add noise, so they wait for the next matrix.
        let fewest_steps = (steps_left / 16).max(1);

        let mut step = first_step;
        let mut history = checkpoint.history;
        let mut snapshot = Snapshot { weights: checkpoint.best.clone(), ..checkpoint.latest };
        let mut quantised = Vec::new();
        for (id, matrix) in plan.matrices() {
            let draw = Draw {
                first_matrix: id,
                trust: trust(&history),
                jitter: checkpoint.jitter,
                ..self.draw(step, symmetric)
            };
            let levels =
                budget::next_levels(&self.recipe.network, self.setup.learns_alpha, &quantised, self.recipe.budget);
            let round = |levels| quantise(&draw, &snapshot.weights, levels, self.curvature_samples(id));
            let rounded = if id.index() + 1 == plan.matrices().len() {
                budget::round_last(&self.recipe.network, &quantised, self.recipe.budget, levels, round)?
            } else {
                round(levels)
            };
            snapshot.weights.splice(matrix.span.clone(), rounded.values());
            quantised.push(rounded);

            let Some((next, _)) = plan.matrices().nth(id.index() + 1) else { break };
            let steps = step..first_step + steps_left * matrix.span.end / weights_before_last;
            if steps.len() < fewest_steps || self.is_stopped() {
                continue;
            }
            let stretch = Stretch::whole(steps, Draw { first_matrix: next, ..draw }, highest);
            let (tuned, point) = self.learn(&snapshot, &stretch, None)?;
            step = point.step;
            if self.is_worth_keeping(point, &snapshot)? && !self.is_stopped() {
                snapshot = tuned;
                history.push(point);
                self.report_progress(point.step, point.psnr);
            }
        }
        let is_painted = self.recipe.loss == Loss::Paint;
        let paint_scores = is_painted.then(|| self.paint_scores(&snapshot.weights, &checkpoint.best)).transpose()?;
        Ok(Trained { style: self.style(quantised), unquantised: checkpoint.best, history, steps: step, paint_scores })
    }

    /// How many patches for each weight measure a matrix's curvature.
    fn curvature_samples(&self, id: MatrixId) -> usize {
        if self.is_stopped() || self.recipe.steps < 1000 {
            return 1;
        }
        // A patch of cells takes long, and samples their matrices once for each round.
        if self.setup.plan.has_cells() {
            return 2;
        }
        // Rare edges make up much of the curvature, above all the first matrix's, and those of depth are the rarest.
        // Too few samples miss them.
        match id {
            MatrixId::FIRST if self.setup.plan.needs(Given::Depth) => 48,
            MatrixId::FIRST => 16,
            _ => 8,
        }
    }

    /// Whether the steps that led from `before` to this point did no harm.
    fn is_worth_keeping(&self, point: Point, before: &Snapshot) -> Result<bool, TrainError> {
        let loss = self.recipe.loss;
        Ok(point.loss < loss.largest() && point.psnr > self.score(&before.weights)? - chance(self.recipe) / 2.0)
    }

    /// The held-back losses of a painted look.
    fn paint_scores(&self, rounded: &[f32], unquantised: &[f32]) -> Result<PaintScores, TrainError> {
        let mut scores = PaintScores::default();
        scores.loss = loss_of(self.score(rounded)?);
        scores.unquantised_loss = loss_of(self.score(unquantised)?);
        scores.input_loss = loss_of(self.score(&vec![0.0; rounded.len()])?);
        let sum = scores.loss + scores.unquantised_loss + scores.input_loss;
        if (sum as f32).is_finite() { Ok(scores) } else { Err(TrainError::Diverged) }
    }
}
