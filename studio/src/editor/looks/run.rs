//! Training on a thread of its own, and what it tells the window.

use std::{
    fs, io,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    sync::Arc,
};

use scumble_model::{Frame, Style};
use scumble_pictures::codecs::{self, PictureError};

use super::{
    Material, Trainer, TrainerError, TrainingEvent, TrainingRequest,
    curve::CurvePoint,
    export::TrainingFiles,
    pictures::{PairPictures, Subject, middle},
    results::Notice,
};
use crate::editor::job::JobContext;

/// The most that is shown of what a look learns from.
const MAX_SHOWN_SIDE: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub(super) enum TrainingError {
    #[error("there is no room for temporary files: {0}")]
    TemporaryFolder(io::Error),
    #[error(transparent)]
    Pictures(#[from] PictureError),
    #[error("{0}, or tick Align")]
    Sizes(PictureError),
    #[error("cannot resume: {0}")]
    Checkpoint(io::Error),
    #[error(transparent)]
    Trainer(#[from] TrainerError),
    #[error("cannot read the trained look back: {0}")]
    ReadBack(#[from] io::Error),
    #[error("the trainer failed; `scumble train` says more")]
    TrainerPanicked,
}

pub(super) enum Message {
    /// With the picture that the look is to be shown on.
    FirstPair(PairPictures, Subject),
    Draft(Arc<Style>),
    Notice(Notice),
    Progress(CurvePoint),
    Done {
        style: Arc<Style>,
        files: TrainingFiles,
    },
    Failed(TrainingError),
}

/// Sends the first pair, or the painting, to the window.
pub(super) fn load_first_pair(job: &JobContext<Message>, request: &TrainingRequest) -> Result<(), TrainingError> {
    let texture = |frame: &Frame| job.texture(&middle(frame, MAX_SHOWN_SIDE));
    match &request.material {
        Material::Pairs { before, after, align, .. } => {
            let mut options = Subject::read_options();
            options.align = *align;
            let pair = match codecs::pair(before, after)?.pairs[0].read_with(&options, &mut Vec::new()) {
                Err(error @ PictureError::Mismatch { .. }) if !align => return Err(TrainingError::Sizes(error)),
                read => read?,
            };
            let pictures = PairPictures { before: Some(texture(&pair.input)), after: texture(&pair.target) };
            job.send(Message::FirstPair(pictures, Subject { frame: pair.input, guide: pair.guide }));
        }
        Material::Painting { path, .. } => {
            let pictures = PairPictures { before: None, after: texture(&codecs::read(path)?) };
            let scene = match &request.also {
                Some(scenes) => Subject::read_first(scenes)?,
                None => Subject { frame: codecs::harbour(), guide: None },
            };
            job.send(Message::FirstPair(pictures, scene));
        }
    }
    Ok(())
}

pub(super) fn train(
    job: &JobContext<Message>,
    trainer: &Trainer,
    request: &TrainingRequest,
) -> Result<(), TrainingError> {
    load_first_pair(job, request)?;
    let pictures = pictures_of(request)?;
    let mut forward = |event| {
        job.send(match event {
            TrainingEvent::Notice(text) => Message::Notice(Notice::Info(text)),
            TrainingEvent::Warning(text) => Message::Notice(Notice::Warning(text)),
            TrainingEvent::Progress { share, psnr, paint_loss } => {
                Message::Progress(CurvePoint { share, psnr, paint_loss })
            }
            TrainingEvent::Draft(style) => Message::Draft(style.into()),
        });
    };
    let trained = panic::catch_unwind(AssertUnwindSafe(|| trainer(request, &job.stop, &mut forward)));
    let style = trained.map_err(|_| TrainingError::TrainerPanicked)??;
    job.send(Message::Done { style: Arc::new(style), files: training_files(pictures, &request.out)? });
    Ok(())
}

/// Every file that training reads.
fn pictures_of(request: &TrainingRequest) -> Result<Vec<PathBuf>, PictureError> {
    let mut paths = Vec::from_iter(request.features.clone());
    let mut befores = request.also.as_deref().map(codecs::list).transpose()?.unwrap_or_default();
    match &request.material {
        Material::Pairs { before, after, .. } => {
            for pair in codecs::pair(before, after)?.pairs {
                befores.push(pair.input);
                paths.push(pair.target);
            }
        }
        Material::Painting { path, .. } => paths.push(path.clone()),
    }
    paths.extend(befores.iter().flat_map(|before| before.paths().cloned()));
    Ok(paths)
}

/// What the trainer wrote is kept in memory, so that its temporary folder lasts no longer than training does.
fn training_files(pictures: Vec<PathBuf>, folder: &Path) -> io::Result<TrainingFiles> {
    let mut files = TrainingFiles::default();
    files.pictures.extend(pictures);
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        files.written.insert(entry.file_name(), fs::read(entry.path())?);
    }
    Ok(files)
}
