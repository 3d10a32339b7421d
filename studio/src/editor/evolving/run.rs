//! The work behind the Evolve tab, which is done on another thread.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use eframe::egui::TextureHandle;
use scumble_evolve::{Bred, Outcome, Settings, evolve};
use scumble_model::Frame;
use scumble_pictures::codecs::{self, ReadOptions, Warning};

use crate::editor::{job::JobContext, pictures::subsampled};

/// The longer side of the target's picture and of each candidate's, in points.
pub(super) const PICTURE_SIDE: usize = 112;
/// Drawing the front takes time from breeding.
const SHOW_INTERVAL: Duration = Duration::from_millis(700);

/// The picture to evolve towards.
pub(super) struct Target {
    pub path: PathBuf,
    pub frame: Arc<Frame>,
    pub warnings: Vec<Warning>,
    pub picture: TextureHandle,
}

/// A graph on the front of score against size.
pub(super) struct Candidate {
    pub bred: Bred,
    pub picture: TextureHandle,
}

pub(super) enum Message {
    Target(Target),
    /// The share of the run that is done.
    Progress(f32),
    /// The best first.
    Front(Vec<Candidate>),
    /// What to tell the user.
    Failed(String),
}

pub(super) fn load_target(job: &JobContext<Message>, path: PathBuf) {
    let mut warnings = Vec::new();
    match codecs::read_with(&path, &ReadOptions::default(), &mut warnings) {
        Ok(frame) => {
            let picture = job.texture(&subsampled(&frame, 2 * PICTURE_SIDE));
            job.send(Message::Target(Target { path, frame: Arc::new(frame), warnings, picture }));
        }
        Err(error) => job.send(Message::Failed(error.to_string())),
    }
}

pub(super) fn breed(job: &JobContext<Message>, target: &Frame, settings: &Settings) {
    let longer_side = target.width.max(target.height);
    let picture_size = target.size().map(|side| (side * PICTURE_SIDE).div_ceil(longer_side));
    let mut shown_at: Option<Instant> = None;
    let outcome = evolve(target, settings, &job.stop, &mut |progress| {
        if shown_at.is_none_or(|time| time.elapsed() > SHOW_INTERVAL) {
            job.send(Message::Progress(progress.share));
            send_front(job, progress.outcome(), picture_size);
            shown_at = Some(Instant::now());
        }
    });
    match outcome {
        Ok(outcome) => send_front(job, outcome, picture_size),
        Err(error) => job.send(Message::Failed(error.to_string())),
    }
}

fn send_front(job: &JobContext<Message>, outcome: Outcome, picture_size: [usize; 2]) {
    let mut front = Vec::new();
    for bred in outcome.front.into_iter().rev() {
        let picture = job.texture(&bred.draw(picture_size));
        front.push(Candidate { bred, picture });
    }
    job.send(Message::Front(front));
}
