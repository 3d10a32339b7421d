//! Writing a trained look where the user wants it.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use scumble_model::{
    Style,
    files::{Batch, WriteError},
};
use scumble_shaders::{BakeError, Export, Target};

/// Why a look wasn't exported.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ExportError {
    #[error("there is no look to export yet")]
    NoLook,
    #[error("cannot read the trained look in {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    #[error(transparent)]
    Bake(#[from] BakeError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Shaders(#[from] scumble_shaders::ExportError),
}

/// The targets that can go beside the style and its WGSL.
pub(super) fn extras() -> impl Iterator<Item = Target> {
    Target::ALL.iter().copied().filter(|&target| target != Target::Wgsl)
}

/// Copies all that the trainer wrote, and bakes the WGSL and the `wanted` extras, whole or not at all. No shader of an
/// older look stays.
pub(super) fn export(trained: &Path, style: &Style, wanted: &[Target], out: &Path) -> Result<(), ExportError> {
    let mut exports = vec![Export::new(style, Target::Wgsl, out)?];
    for target in extras() {
        let path = out.join(target.usual_name());
        // A page has no mark to show that it is ours to remove, so an old one is kept up to date.
        if wanted.contains(&target) || (target == Target::Html && path.exists()) {
            exports.push(Export::new(style, target, &path)?);
        } else {
            exports.push(Export::empty(target, &path));
        }
    }

    let mut batch = Batch::default();
    let unreadable = |cause| ExportError::Read(trained.into(), cause);
    for entry in fs::read_dir(trained).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let path = out.join(entry.file_name());
        let is_baked = exports.iter().flat_map(Export::files).any(|(baked, _)| baked == path);
        if !is_baked {
            batch.add(&path, fs::read(entry.path()).map_err(unreadable)?)?;
        }
    }
    Ok(Export::write(&exports, batch)?)
}
