//! The error that callers see. Each reader has a typed error of its own, which is given its place here.

use std::{
    error::Error,
    path::{Path, PathBuf},
};

use crate::offscreen::GpuError;

/// Why a scene can't be read or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A fault of this file.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, String),
    /// A fault whose message names its own place.
    #[error("{0}")]
    Part(String),
    /// A fault of the adapter.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

impl SceneError {
    pub(super) fn in_file(path: &Path, cause: impl Error) -> Self {
        Self::File(path.into(), cause.to_string())
    }

    /// `line` counts from 1.
    pub(super) fn at_line(path: &Path, line: usize, cause: impl Error) -> Self {
        Self::Part(format!("{}:{line}: {cause}", path.display()))
    }

    /// For a cause that names its own place.
    pub(super) fn part(cause: impl Error) -> Self {
        Self::Part(cause.to_string())
    }
}
