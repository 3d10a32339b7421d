//! Filtering many picture files. One is read and another written while a third is filtered.
//!
//! ```no_run
//! use std::{convert::Infallible, path::Path};
//!
//! use scumble_pictures::{codecs::{self, ReadOptions}, files::Inputs, folder::{Job, Queue}};
//!
//! let pictures = codecs::list(Path::new("shots"))?;
//! let jobs = pictures.into_iter().map(|picture| Job::in_folder(picture, Path::new("copies")));
//! let queue = Queue::new(jobs.collect(), Inputs::default())?;
//! let copy = |_: &mut _, _guide: Option<&_>| Ok::<_, Infallible>(());
//! queue.run(&ReadOptions::default(), copy, |job, outcome| println!("{}: {outcome:?}", job.picture.name));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::{
    convert::Infallible,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use crate::{
    Frame,
    codecs::{self, Gains, PictureError, PictureFile, ReadOptions, Warning},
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
        let mut name = picture.path.file_stem().unwrap_or_default().to_owned();
        name.push(".png");
        Self { picture, output: folder.join(name) }
    }
}

/// Why one job failed. `E` is the filter's own error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum JobError<E> {
    #[error(transparent)]
    Missing(#[from] Missing),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    Filter(E),
}

/// What a style needs, and a picture lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Missing {
    #[error(
        "the style learned from depth, and {} has none; put {}.depth.png (or .exr) beside it",
        .0.path.display(), .0.name
    )]
    Depth(PictureFile),
    #[error(
        "the style learned from a guide, and {} has none; put {}.guide.png (or .exr) beside it",
        .0.path.display(), .0.name
    )]
    Guide(PictureFile),
}

/// Fails if the options ask for depth or a guide, and a picture has none.
pub fn require_companions(picture: &PictureFile, options: &ReadOptions) -> Result<(), Missing> {
    if options.depth.is_some() && picture.depth_file(options).is_none() {
        return Err(Missing::Depth(picture.clone()));
    }
    if options.guide && picture.guide.is_none() {
        return Err(Missing::Guide(picture.clone()));
    }
    Ok(())
}

/// Jobs that write over nothing that any of them reads or writes.
#[derive(Debug)]
pub struct Queue {
    jobs: Vec<Job>,
    inputs: Inputs,
    is_hdr: bool,
}

impl Queue {
    /// Checks the jobs' outputs against each other, against all their pictures, and against these other inputs.
    pub fn new(jobs: Vec<Job>, mut inputs: Inputs) -> Result<Self, OutputError> {
        inputs.extend(jobs.iter().flat_map(|job| job.picture.paths()));
        inputs.check_outputs(jobs.iter().map(|job| &job.output))?;
        Ok(Self { jobs, inputs, is_hdr: false })
    }

    /// With `is_hdr`, the filter is given each picture tone-mapped, and its result is mapped back.
    pub fn with_hdr(self, is_hdr: bool) -> Self {
        Self { is_hdr, ..self }
    }

    /// The jobs, in the order in which they run.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// Reads each picture, with any depth and guide that are expected, has `filter` change it, and writes it. `report`
    /// hears how each job ended, with its warnings, in order and on another thread. A job that fails doesn't stop the rest.
    pub fn run<E: Send>(
        &self,
        options: &ReadOptions,
        mut filter: impl FnMut(&mut Frame, Option<&Frame>) -> Result<(), E>,
        mut report: impl FnMut(&Job, Result<Vec<Warning>, JobError<E>>) + Send,
    ) {
        let pictures = self.jobs.iter().map(|job| (job, read(&job.picture, options, self.is_hdr)));
        let Ok(_) = overlap::<_, _, Infallible>(
            pictures,
            |(job, picture)| Ok((job, filtered(picture, &mut filter))),
            |(job, picture)| {
                report(job, picture.and_then(|picture| self.write(job, picture)));
                ControlFlow::Continue(())
            },
        );
    }

    fn write<E>(&self, job: &Job, mut picture: Picture) -> Result<Vec<Warning>, JobError<E>> {
        let mut batch = self.inputs.batch();
        match &picture.gains {
            Some(gains) => codecs::add_hdr(&mut batch, &job.output, &picture.frame, gains, &mut picture.warnings)?,
            None => codecs::add(&mut batch, &job.output, &picture.frame)?,
        }
        batch.commit().map_err(PictureError::Write)?;
        Ok(picture.warnings)
    }
}

/// A picture on its way through the queue.
struct Picture {
    frame: Frame,
    guide: Option<Frame>,
    gains: Option<Gains>,
    warnings: Vec<Warning>,
}

fn read<E>(file: &PictureFile, options: &ReadOptions, is_hdr: bool) -> Result<Picture, JobError<E>> {
    require_companions(file, options)?;
    let mut warnings = Vec::new();
    let (frame, gains) = if is_hdr {
        file.read_hdr(options, &mut warnings).map(|(frame, gains)| (frame, Some(gains)))?
    } else {
        (file.read_with(options, &mut warnings)?, None)
    };
    let guide = file.read_guide(&frame, options, &mut warnings)?;
    Ok(Picture { frame, guide, gains, warnings })
}

fn filtered<E>(
    picture: Result<Picture, JobError<E>>,
    filter: impl FnOnce(&mut Frame, Option<&Frame>) -> Result<(), E>,
) -> Result<Picture, JobError<E>> {
    let mut picture = picture?;
    filter(&mut picture.frame, picture.guide.take().as_ref()).map_err(JobError::Filter)?;
    Ok(picture)
}
