//! The course of a run: trials of several starts, free training, and then the matrices quantised one by one while those
//! after them train on.

mod free;
mod rounding;
mod saving;

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use burn::tensor::Device;
use scumble_model::{
    PaintScores, Style,
    plan::{MatrixId, QuantisedMatrix},
};

pub(crate) use self::free::TRIAL_STEPS;
use crate::{
    Event, Loss, TrainError,
    checkpoint::{Checkpoint, Point},
    export::StyleFolder,
    learner::{Learner, Snapshot},
    patches::{Draw, Objective, Setup, Trust, key},
    recipe::Recipe,
    subject::{Subject, loss_of},
};

const MOST_WARM_UP_STEPS: f64 = 200.0;

/// In dB. Scores on a few pictures differ by this much by chance, and the later state is then the better bet.
fn chance(recipe: &Recipe) -> f64 {
    match recipe.loss {
        // These two give up some score on purpose.
        _ if recipe.motion > 0.0 => f64::INFINITY,
        Loss::Texture => f64::INFINITY,
        Loss::Pixel => 1.0,
        Loss::Paint => 0.5,
    }
}

/// None until a round has been scored.
fn trust(history: &[Point]) -> Trust {
    history.last().map(|point| Trust::at(point.psnr)).unwrap_or_default()
}

pub(crate) struct Run<'a> {
    recipe: &'a Recipe,
    subject: Subject<'a>,
    device: &'a Device,
    stop: &'a AtomicBool,
    observer: &'a mut dyn FnMut(Event),
    setup: Arc<Setup>,
    folder: &'a StyleFolder,
    /// When the checkpoint is next due.
    next_save: Instant,
}

/// What a run comes to.
pub(crate) struct Trained {
    /// With no notes yet.
    pub style: Style,
    /// The best weights of free training.
    pub unquantised: Vec<f32>,
    pub history: Vec<Point>,
    pub steps: usize,
    pub paint_scores: Option<PaintScores>,
}

/// Some steps to take.
struct Stretch {
    steps: Range<usize>,
    /// Each step draws as this does, with its own key.
    like: Draw,
    schedule: Schedule,
}

impl Stretch {
    /// Steps over which the learning rate runs its whole course.
    fn whole(steps: Range<usize>, like: Draw, highest_rate: f64) -> Self {
        Self { steps: steps.clone(), like, schedule: Schedule { steps, highest: highest_rate } }
    }
}

/// The learning rate over some steps: a warm-up, then a fall to nothing.
pub(crate) struct Schedule {
    pub steps: Range<usize>,
    pub highest: f64,
}

impl Schedule {
    pub fn rate(&self, step: usize) -> f64 {
        let done = (step - self.steps.start) as f64;
        let total = self.steps.len() as f64;
        let warm_up_steps = (total / 10.0).min(MOST_WARM_UP_STEPS);
        let rise = ((done + 1.0) / warm_up_steps).min(1.0);
        let fall = 0.5 + 0.5 * (std::f64::consts::PI * done / total).cos();
        self.highest * (rise * fall)
    }
}

impl<'a> Run<'a> {
    pub fn new(
        recipe: &'a Recipe,
        subject: Subject<'a>,
        device: &'a Device,
        folder: &'a StyleFolder,
        stop: &'a AtomicBool,
        observer: &'a mut dyn FnMut(Event),
    ) -> Self {
        let setup = subject.setup(recipe);
        let next_save = Instant::now() + saving::FIRST_SAVE;
        Self { recipe, subject, device, stop, observer, setup: Arc::new(setup), folder, next_save }
    }

    /// Goes on from a checkpoint to the end, saving it on the way.
    pub fn finish(mut self, mut checkpoint: Checkpoint) -> Result<Trained, TrainError> {
        self.try_starts(&mut checkpoint)?;
        self.train_freely(&mut checkpoint)?;
        self.save(&checkpoint)?;
        self.quantise_matrices(checkpoint)
    }

    /// The scores after a very short training from a checkpoint's start, and after one that is four times as long. Both
    /// are forgotten, unless it is stopped.
    pub fn audition(self, checkpoint: &mut Checkpoint) -> Result<[f64; 2], TrainError> {
        let mut scores = [0.0; 2];
        for (score, share) in scores.iter_mut().zip([40, 10]) {
            let stretch = Stretch::whole(0..self.recipe.steps.div_ceil(share), self.draw(0, false), self.recipe.rate);
            let (snapshot, point) = self.learn(&checkpoint.latest, &stretch, None)?;
            if self.is_stopped() && point.step > 0 && point.loss < self.recipe.loss.largest() {
                checkpoint.best = snapshot.weights;
            }
            *score = point.psnr;
        }
        Ok(scores)
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn score(&self, weights: &[f32]) -> Result<f64, TrainError> {
        self.subject.score(weights, &self.draw(0, false), self.device)
    }

    /// The recipe's rate, lowered for each time that training has diverged.
    fn highest_rate(&self, checkpoint: &Checkpoint) -> f64 {
        self.recipe.rate * 0.1_f64.powi(checkpoint.setbacks)
    }

    /// The patches of one step, for training every matrix.
    fn draw(&self, step: usize, symmetric: bool) -> Draw {
        // The pixel loss finds the look's colours and shapes first.
        let is_late = step >= self.recipe.steps / 3;
        let objective = match self.recipe.loss {
            Loss::Texture if is_late => Objective::Texture,
            // The paint loss has crops, and uses only the rest of a draw.
            Loss::Texture | Loss::Pixel | Loss::Paint => Objective::Pixel,
        };
        Draw {
            setup: self.setup.clone(),
            key: key(self.recipe.seed, step),
            symmetric,
            first_matrix: MatrixId::FIRST,
            objective,
            trust: Trust::default(),
            jitter: 0.0,
        }
    }

    /// Takes the steps, or fewer if it is stopped or the deadline passes, and scores the result.
    fn learn(
        &self,
        from: &Snapshot,
        stretch: &Stretch,
        deadline: Option<Instant>,
    ) -> Result<(Snapshot, Point), TrainError> {
        let mut learner = Learner::new(self.device, &self.setup.plan, from);
        let mut step = stretch.steps.start;
        while step < stretch.steps.end && !self.is_stopped() && deadline.is_none_or(|time| Instant::now() < time) {
            let draw = Draw { key: key(self.recipe.seed, step), ..stretch.like.clone() };
            learner = learner.step(self.subject.work(draw), stretch.schedule.rate(step));
            step += 1;
        }
        let (snapshot, loss) = learner.finish()?;
        let loss = if snapshot.is_sound(&self.setup.plan) { loss } else { f32::INFINITY };
        let psnr = self.score(&snapshot.weights)?;
        Ok((snapshot, Point { step, loss, psnr }))
    }

    fn style(&self, matrices: Vec<QuantisedMatrix>) -> Style {
        Style::new(self.recipe.network.clone(), matrices).expect("the matrices were made for the network")
    }

    fn report_progress(&mut self, step: usize, psnr: f64) {
        let paint_loss = (self.recipe.loss == Loss::Paint).then(|| loss_of(psnr));
        (self.observer)(Event::Progress { step, steps: self.recipe.steps, psnr, paint_loss });
    }

    fn report_draft(&mut self, weights: &[f32]) {
        let levels = *QuantisedMatrix::LEVELS.end();
        let mut matrices = Vec::new();
        for (_, matrix) in self.setup.plan.matrices() {
            matrices.push(QuantisedMatrix::nearest(&weights[matrix.span.clone()], matrix.columns, levels));
        }
        let draft = Box::new(self.style(matrices));
        (self.observer)(Event::Draft(draft));
    }
}
