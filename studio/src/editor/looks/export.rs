//! Writing a trained look where the user wants it.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
};

use scumble_model::Style;
use scumble_pictures::files::{Inputs, OutputError, WriteError};
use scumble_shaders::{BakeError, Export, Target};

/// Why a look wasn't exported.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ExportError {
    #[error("there is no look to export yet")]
    NoLook,
    #[error(transparent)]
    Bake(#[from] BakeError),
    #[error("{0}; export to another folder")]
    Output(#[from] OutputError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Shaders(#[from] scumble_shaders::ExportError),
}

/// The targets that can go beside the style and its WGSL.
pub(super) fn extras() -> impl Iterator<Item = Target> {
    Target::ALL.iter().copied().filter(|&target| target != Target::Wgsl)
}

/// What training leaves beside the style.
#[derive(Default)]
pub(super) struct TrainingFiles {
    /// The pictures that it read.
    pub pictures: Vec<PathBuf>,
    /// The contents of each file that it wrote, by name.
    pub written: BTreeMap<OsString, Vec<u8>>,
}

/// Writes all that the trainer did, and bakes the WGSL and the `wanted` extras, whole or not at all. Nothing that was
/// baked for another host stays, and no picture that the look was learned from is replaced.
pub(super) fn export(style: &Style, trained: &TrainingFiles, wanted: &[Target], out: &Path) -> Result<(), ExportError> {
    let mut exports = vec![Export::new(style, Target::Wgsl, out)?];
    for target in extras() {
        let path = out.join(target.usual_name());
        if wanted.contains(&target) {
            exports.push(Export::new(style, target, &path)?);
        } else {
            exports.push(Export::empty(target, &path));
        }
    }
    let baked: Vec<&Path> = exports.iter().flat_map(Export::files).map(|(path, _)| path).collect();
    let mut copies: BTreeMap<PathBuf, _> =
        trained.written.iter().map(|(name, bytes)| (out.join(name), bytes)).collect();
    copies.retain(|path, _| !baked.contains(&path.as_path()));

    let mut inputs = Inputs::default();
    inputs.extend(&trained.pictures);
    inputs.check_outputs(copies.keys().map(PathBuf::as_path).chain(baked))?;
    let mut batch = inputs.batch();
    for (path, bytes) in &copies {
        batch.add(path, bytes)?;
    }
    Ok(Export::write(&exports, batch)?)
}
