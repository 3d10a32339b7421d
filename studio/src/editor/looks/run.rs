//! Training on one thread, and showing its drafts from another, so that neither waits.

use std::{
    fs, io,
    path::Path,
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    thread,
    time::{Duration, Instant},
};

use eframe::egui::TextureHandle;
use scumble_model::{
    Controls, Frame, Rect, Style,
    pictures::{self, DepthEncoding, PairFiles, PictureError},
};

use super::{
    Trainer, TrainerError, TrainingEvent, TrainingRequest, curve::CurvePoint, export::TrainingFiles,
    pictures::PairPictures, results::Notice,
};
use crate::editor::job::JobContext;

/// A look works on pixels, so the middle of a larger picture is shown in place of all of it shrunk.
const MAX_SHOWN_SIDE: usize = 768;
const DRAFT_INTERVAL: Duration = Duration::from_millis(400);

#[derive(Debug, thiserror::Error)]
pub(super) enum TrainingError {
    #[error("there is no room for temporary files: {0}")]
    TemporaryFolder(io::Error),
    #[error(transparent)]
    Pictures(#[from] PictureError),
    #[error(transparent)]
    Trainer(#[from] TrainerError),
    #[error("cannot read the trained look back: {0}")]
    ReadBack(#[from] io::Error),
    #[error("the trainer failed; `scumble train` says more")]
    TrainerPanicked,
}

pub(super) enum Message {
    FirstPair(PairPictures),
    /// What the look so far makes of the first picture.
    Styled(TextureHandle),
    Notice(Notice),
    Progress(CurvePoint),
    Done {
        style: Arc<Style>,
        files: TrainingFiles,
    },
    Failed(TrainingError),
}

/// Sends the first pair to the window, and gives its before picture as it is shown there.
pub(super) fn load_first_pair(job: &JobContext<Message>, before: &Path, after: &Path) -> Result<Frame, TrainingError> {
    let pairing = pictures::pair(before, after)?;
    let [before, after] = pairing.pairs[0].read(Some(DepthEncoding::Reversed))?;
    let before = middle(&before);
    let after = middle(&after);
    job.send(Message::FirstPair(PairPictures { before: job.texture(&before), after: job.texture(&after) }));
    Ok(before)
}

fn middle(frame: &Frame) -> Frame {
    let width = frame.width.min(MAX_SHOWN_SIDE);
    let height = frame.height.min(MAX_SHOWN_SIDE);
    frame.crop(Rect { x: (frame.width - width) / 2, y: (frame.height - height) / 2, width, height })
}

pub(super) fn train(
    job: &JobContext<Message>,
    trainer: &Trainer,
    request: &TrainingRequest,
) -> Result<(), TrainingError> {
    let first_picture = load_first_pair(job, &request.before, &request.after)?;
    let pairs = pictures::pair(&request.before, &request.after)?.pairs;
    let (sender, events) = mpsc::channel();
    let stop = &*job.stop;
    let joined = thread::scope(|scope| {
        let training = scope.spawn(move || {
            trainer(request, stop, &mut |event| {
                // Training goes on even if nothing listens.
                _ = sender.send(event);
            })
        });
        forward_events(job, events, &first_picture);
        training.join()
    });
    let trained = joined.map_err(|_| TrainingError::TrainerPanicked)?;
    let style = trained?;
    send_styled(job, &style, &first_picture);
    job.send(Message::Done { style: Arc::new(style), files: training_files(pairs, &request.out)? });
    Ok(())
}

/// What the trainer wrote is kept in memory, so that its temporary folder lasts no longer than training does.
fn training_files(pairs: Vec<PairFiles>, folder: &Path) -> io::Result<TrainingFiles> {
    let mut files = TrainingFiles::default();
    for pair in pairs {
        files.pictures.extend([pair.input.path, pair.target]);
        files.pictures.extend(pair.input.depth);
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        files.written.insert(entry.file_name(), fs::read(entry.path())?);
    }
    Ok(files)
}

/// Runs until the trainer has ended. Drafts that come too soon after the last are passed over.
fn forward_events(job: &JobContext<Message>, events: Receiver<TrainingEvent>, first_picture: &Frame) {
    let mut draft_shown_at: Option<Instant> = None;
    for event in events {
        match event {
            TrainingEvent::Notice(text) => job.send(Message::Notice(Notice::Info(text))),
            TrainingEvent::Warning(text) => job.send(Message::Notice(Notice::Warning(text))),
            TrainingEvent::Progress { share, psnr } => job.send(Message::Progress(CurvePoint { share, psnr })),
            TrainingEvent::Draft(style) => {
                if draft_shown_at.is_none_or(|time| time.elapsed() >= DRAFT_INTERVAL) {
                    send_styled(job, &style, first_picture);
                    draft_shown_at = Some(Instant::now());
                }
            }
        }
    }
}

fn send_styled(job: &JobContext<Message>, style: &Style, picture: &Frame) {
    let mut styled = picture.clone();
    scumble_cpu::apply(style, &mut styled, Controls::default());
    job.send(Message::Styled(job.texture(&styled)));
}
