//! A baked style on disk: where its files go, which of them are stale, and what an earlier style left behind.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use scumble_model::Style;

use crate::{BakeError, Target, bake, bake::MARK, hosts::Layout};

/// A stale file that couldn't be removed.
#[derive(Debug, thiserror::Error)]
#[error("cannot remove the stale {}: {cause}", path.display())]
pub struct RemoveError {
    path: PathBuf,
    cause: io::Error,
}

/// What should be at a path, for one target. Making it writes nothing.
///
/// Write its [files](Export::files), and then [remove the leftovers](Export::remove_leftovers).
#[derive(Clone, Debug)]
pub struct Export {
    target: Target,
    files: Vec<(PathBuf, String)>,
    /// Generated files that are there and shouldn't be.
    leftovers: Vec<PathBuf>,
}

impl Export {
    /// Bakes a style for `out`: a folder, or the file itself for a target that is one file.
    pub fn new(style: &Style, target: Target, out: &Path) -> Result<Self, BakeError> {
        let layout = target.host().layout;
        let mut files = Vec::new();
        for file in bake(style, target)? {
            let path = match layout {
                Layout::File { .. } => out.into(),
                Layout::Folder { .. } => out.join(file.name),
            };
            files.push((path, file.text));
        }
        let mut leftovers = generated_files(layout, out);
        leftovers.retain(|path| layout.is_numbered(path) && files.iter().all(|(wanted, _)| wanted != path));
        Ok(Self { target, files, leftovers })
    }

    /// No files at all, for a target that is no longer wanted at `out`. Every generated shader there is a leftover.
    pub fn empty(target: Target, out: &Path) -> Self {
        Self { target, files: Vec::new(), leftovers: generated_files(target.host().layout, out) }
    }

    /// Each file's path and text.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.iter().map(|(path, text)| (path.as_path(), text.as_str()))
    }

    /// The files that are missing, differ in more than their line endings, or are left over.
    pub fn stale(&self) -> Vec<&Path> {
        let layout = self.target.host().layout;
        let has_no_numbered_file = !self.files().any(|(path, _)| layout.is_numbered(path) && path.exists());
        let skips_numbered = matches!(layout, Layout::Folder { are_optional: true, .. }) && has_no_numbered_file;
        let mut stale = Vec::new();
        for (path, text) in self.files() {
            let is_fresh = fs::read_to_string(path).is_ok_and(|found| found.lines().eq(text.lines()));
            let is_skipped = skips_numbered && layout.is_numbered(path);
            if !is_fresh && !is_skipped {
                stale.push(path);
            }
        }
        stale.extend(self.leftovers.iter().map(PathBuf::as_path));
        stale
    }

    /// Removes the generated files that an earlier style left, such as the passes of a deeper network.
    pub fn remove_leftovers(&self) -> Result<(), RemoveError> {
        for path in &self.leftovers {
            fs::remove_file(path).map_err(|cause| RemoveError { path: path.clone(), cause })?;
        }
        Ok(())
    }
}

/// The shaders at `out` that Scumble wrote, in order.
fn generated_files(layout: Layout, out: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = match layout {
        Layout::File { .. } => vec![out.into()],
        // A folder that can't be listed shows its fault when it is written to.
        Layout::Folder { .. } => fs::read_dir(out).into_iter().flatten().flatten().map(|entry| entry.path()).collect(),
    };
    paths.retain(|path| layout.may_hold(path) && path.is_file());
    paths.retain(|path| fs::read_to_string(path).is_ok_and(|text| text.contains(MARK)));
    paths.sort();
    paths
}
