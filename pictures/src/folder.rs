//! Filtering many picture files. One is read and another written while a third is filtered.
//!
//! ```no_run
//! use std::{convert::Infallible, path::Path};
//!
//! use scumble_pictures::{codecs, files::Inputs, folder::{Job, Queue}};
//!
//! let pictures = codecs::list(Path::new("shots"))?;
//! let jobs = pictures.into_iter().map(|picture| Job::in_folder(picture, Path::new("copies")));
//! let queue = Queue::new(jobs.collect(), Inputs::default())?;
//! queue.run(None, |_frame| Ok::<_, Infallible>(()), |job, outcome| println!("{}: {outcome:?}", job.picture.name));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::{
    convert::Infallible,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use crate::{
    Frame,
    codecs::{self, PictureError, PictureFile},
    depth::{DepthWarning, ExpectedDepth},
    files::{Inputs, OutputError},
    overlap::overlap,
};

/// A picture, and where its result goes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// What is read.
    pub picture: PictureFile,
    /// What is written, in the format that its name gives.
    pub output: PathBuf,
}

impl Job {
    /// A job that writes the file `output`.
    pub fn new(picture: PictureFile, output: PathBuf) -> Self {
        Self { picture, output }
    }

    /// A job that writes `NAME.png` in a folder.
    pub fn in_folder(picture: PictureFile, folder: &Path) -> Self {
        let output = folder.join(format!("{}.png", picture.name));
        Self { picture, output }
    }
}

/// Why one job failed. `E` is the filter's own error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum JobError<E> {
    #[error(transparent)]
    MissingDepth(#[from] MissingDepth),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    Filter(E),
}

/// A picture with no depth, for a style that needs it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the style learned from depth, and {} has none; put {}.depth.png (or .exr) beside it",
    .0.path.display(), .0.name
)]
pub struct MissingDepth(pub PictureFile);

/// Fails if a picture has no depth picture.
pub fn require_depth(picture: &PictureFile) -> Result<(), MissingDepth> {
    if picture.depth.is_none() {
        return Err(MissingDepth(picture.clone()));
    }
    Ok(())
}

/// Jobs that write over nothing that any of them reads or writes.
#[derive(Debug)]
pub struct Queue {
    jobs: Vec<Job>,
    inputs: Inputs,
}

impl Queue {
    /// Checks the jobs' outputs against each other, against all their pictures, and against these other inputs.
    pub fn new(jobs: Vec<Job>, mut inputs: Inputs) -> Result<Self, OutputError> {
        for job in &jobs {
            inputs.add(&job.picture.path);
            inputs.extend(&job.picture.depth);
        }
        inputs.check_outputs(jobs.iter().map(|job| &job.output))?;
        Ok(Self { jobs, inputs })
    }

    /// The jobs, in the order in which they run.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// Reads each picture, with its depth if any is expected, has `filter` change it, and writes it. `report` hears how
    /// each job ended, in order and on another thread. A job that fails doesn't stop the rest.
    pub fn run<E: Send>(
        &self,
        depth: Option<ExpectedDepth>,
        mut filter: impl FnMut(&mut Frame) -> Result<(), E>,
        mut report: impl FnMut(&Job, Result<Option<DepthWarning>, JobError<E>>) + Send,
    ) {
        let pictures = self.jobs.iter().map(|job| (job, read(&job.picture, depth)));
        let Ok(_) = overlap::<_, _, Infallible>(
            pictures,
            |(job, frame)| Ok((job, filtered(frame, &mut filter))),
            |(job, frame)| {
                report(job, frame.and_then(|frame| self.write(job, &frame, depth)));
                ControlFlow::Continue(())
            },
        );
    }

    fn write<E>(
        &self,
        job: &Job,
        frame: &Frame,
        depth: Option<ExpectedDepth>,
    ) -> Result<Option<DepthWarning>, JobError<E>> {
        let mut batch = self.inputs.batch();
        codecs::add(&mut batch, &job.output, frame)?;
        batch.commit().map_err(PictureError::Write)?;
        Ok(depth.and_then(|expected| expected.check(frame)))
    }
}

fn read<E>(picture: &PictureFile, depth: Option<ExpectedDepth>) -> Result<Frame, JobError<E>> {
    if depth.is_some() {
        require_depth(picture)?;
    }
    Ok(picture.read(depth.map(|expected| expected.encoding))?)
}

fn filtered<E>(
    frame: Result<Frame, JobError<E>>,
    filter: impl FnOnce(&mut Frame) -> Result<(), E>,
) -> Result<Frame, JobError<E>> {
    let mut frame = frame?;
    filter(&mut frame).map_err(JobError::Filter)?;
    Ok(frame)
}
