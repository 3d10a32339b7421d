//! Saving the checkpoint by the clock, however long a round takes.

use std::time::{Duration, Instant};

use super::{Run, Stretch};
use crate::{
    TrainError,
    checkpoint::{self, Checkpoint, Point},
    learner::Snapshot,
};

/// A run that is killed at once, having been started by mistake, leaves the folder's earlier checkpoint.
pub(super) const FIRST_SAVE: Duration = Duration::from_secs(5);
const SAVE_EVERY: Duration = Duration::from_secs(10);

impl Run<'_> {
    pub(super) fn save(&mut self, checkpoint: &Checkpoint) -> Result<(), TrainError> {
        self.folder.write(checkpoint::FILE, checkpoint.to_json())?;
        self.next_save = Instant::now() + SAVE_EVERY;
        Ok(())
    }

    /// Learns as [`Run::learn`] does, but pauses whenever a save is due, and saves what `checkpoint_at` makes of the
    /// state at that point. A pause changes nothing in the result.
    pub(super) fn learn_and_save(
        &mut self,
        from: &Snapshot,
        mut stretch: Stretch,
        checkpoint_at: impl Fn(Snapshot, Point) -> Checkpoint,
    ) -> Result<(Snapshot, Point), TrainError> {
        let mut start = from.clone();
        loop {
            let (snapshot, point) = self.learn(&start, &stretch, Some(self.next_save))?;
            if point.step == stretch.steps.end || self.is_stopped() {
                return Ok((snapshot, point));
            }
            self.save(&checkpoint_at(snapshot.clone(), point))?;
            start = snapshot;
            stretch.steps.start = point.step;
        }
    }
}
