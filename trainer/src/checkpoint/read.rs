//! Reading a checkpoint, and refusing whatever no run can have saved.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use scumble_model::plan::Plan;
use scumble_pictures::score::PERFECT;
use serde::Deserialize;

use super::{Checkpoint, FILE, MOST_BYTES, MOST_SETBACKS, NEWEST_VERSION, Point, ResumeError};
use crate::{
    Settings, TrainError,
    choice::{Chooser, Offered},
    learner::{Snapshot, are_sound},
    precision::noise::MOST_JITTER,
    recipe::{MOST_STEPS, Recipe},
    report,
    run::TRIAL_STEPS,
    soap::Soap,
    survey::Survey,
};

impl Checkpoint {
    /// The checkpoint in a folder, if there is one.
    pub fn load(folder: &Path) -> Result<Option<Self>, TrainError> {
        let mut bytes = Vec::new();
        match File::open(folder.join(FILE)).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(_) => Self::parse(&bytes).map(Some).map_err(|error| error.in_folder(folder)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(ResumeError::Read(error).in_folder(folder)),
        }
    }

    fn parse(bytes: &[u8]) -> Result<Self, ResumeError> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        if bytes.len() as u64 > MOST_BYTES {
            return Err(ResumeError::TooLarge);
        }
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let Header { version } = serde_json::from_slice(json)?;
        if !(1..=NEWEST_VERSION).contains(&version) {
            return Err(ResumeError::Version(version));
        }
        let mut checkpoint: Self = serde_json::from_slice(json)?;
        checkpoint.check()?;
        checkpoint.thin_history();
        Ok(checkpoint)
    }

    fn check(&self) -> Result<(), ResumeError> {
        self.recipe.check().map_err(|error| ResumeError::Recipe(Box::new(error)))?;
        require("pairs", self.records_pairs() || self.version < 3)?;
        // The step may lie beyond the recipe's, if a run was resumed with fewer.
        require("step", self.step <= MOST_STEPS)?;
        require("setbacks", (0..=MOST_SETBACKS).contains(&self.setbacks))?;
        require("jitter", (0.0..=MOST_JITTER).contains(&self.jitter))?;
        require("survey", self.survey.as_ref().is_none_or(Survey::is_possible))?;
        require("history", self.history.iter().all(|point| is_possible(point, self.recipe.loss.largest())))?;

        let plan = self.recipe.network.plan();
        check_snapshot("latest", &self.latest, plan)?;
        if let Some(trial) = &self.trial {
            require("trial", self.step.checked_sub(trial.first_step).is_some_and(|taken| taken < TRIAL_STEPS))?;
            check_snapshot("trial", &trial.latest, plan)?;
        }
        if self.best.len() != plan.weight_count() {
            return Err(ResumeError::Misfit);
        }
        require("best", are_sound(&self.best, plan))
    }
}

fn check_snapshot(field: &'static str, snapshot: &Snapshot, plan: &Plan) -> Result<(), ResumeError> {
    if snapshot.weights.len() != plan.weight_count() || snapshot.moments.len() != Soap::new(plan).moment_count() {
        return Err(ResumeError::Misfit);
    }
    require(field, snapshot.optimiser_steps <= MOST_STEPS && snapshot.is_sound(plan))
}

fn is_possible(point: &Point, largest_loss: f32) -> bool {
    // A mean of scores may be rounded past either end.
    let scores = -10.0 * f64::from(largest_loss).log10() - 1.0..=PERFECT + 1.0;
    (1..=MOST_STEPS).contains(&point.step) && (0.0..=largest_loss).contains(&point.loss) && scores.contains(&point.psnr)
}

fn require(field: &'static str, is_possible: bool) -> Result<(), ResumeError> {
    if is_possible { Ok(()) } else { Err(ResumeError::Impossible(field)) }
}

/// Does all that resuming does with a checkpoint's bytes, short of training. It panics only at a fault of ours.
pub fn fuzz_checkpoint(bytes: &[u8]) {
    let Ok(earlier) = Checkpoint::parse(bytes) else { return };
    let network = &earlier.recipe.network;
    let offered = Offered { depth: network.depth().is_some(), guide_channels: network.guide_channels() };
    let settings = Settings::default();
    let chooser = Chooser::new(&settings, offered, Some(&earlier.recipe));
    let Ok(network) = chooser.first(earlier.survey.as_ref()) else { return };
    let Ok(recipe) = Recipe::new(&settings, network, false, Some(&earlier.recipe)) else { return };
    let reading = earlier.reading.clone();
    let resumed = earlier.resume(&recipe, &reading, Path::new("")).expect("its own settings suit it");
    let pairs = resumed.pairs.unwrap_or_default();
    let resumed = resumed.with_pairs(pairs, Path::new("")).expect("its own pairs suit it");
    report::curve::svg(&resumed.history);
    Checkpoint::parse(&resumed.to_json()).expect("what is saved can be read");
}
