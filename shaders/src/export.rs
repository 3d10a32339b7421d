//! A baked style on disk: where its files go, which of them are stale, and what an earlier style left behind.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use scumble_model::{
    Style,
    files::{Batch, WriteError},
};

use crate::{BakeError, Target, bake, bake::MARK, hosts::Layout};

/// Why exports weren't written, or left a stale file behind.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ExportError {
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("cannot remove the stale {}: {}", .0.display(), .1)]
    Remove(PathBuf, io::Error),
}

/// What should be at a path, for one target. Making it writes nothing.
#[derive(Clone, Debug)]
pub struct Export {
    files: Vec<(PathBuf, String)>,
    /// Those of the files that a folder may lack and still be up to date, so long as it lacks them all.
    optional: Vec<PathBuf>,
    /// Generated files that are there and shouldn't be.
    leftovers: Vec<PathBuf>,
}

impl Export {
    /// Bakes a style for `out`: a folder, or the file itself for a target that is one file.
    pub fn new(style: &Style, target: Target, out: &Path) -> Result<Self, BakeError> {
        let layout = target.host().layout;
        let mut export = Self { files: Vec::new(), optional: Vec::new(), leftovers: Vec::new() };
        for file in bake(style, target)? {
            let path = match layout {
                Layout::File { .. } => out.into(),
                Layout::Folder { .. } => out.join(file.name),
            };
            export.files.push((path, file.text));
        }
        if let Layout::Folder { numbered, are_optional, .. } = layout {
            for pattern in numbered {
                let is_wanted = |path: &PathBuf| export.files.iter().any(|(wanted, _)| wanted == path);
                if are_optional {
                    export.optional.extend(numbered_paths(out, pattern).take_while(is_wanted));
                }
                // Only an unbroken run of numbers can be a deeper network's. A file beyond it is the user's.
                let beyond = numbered_paths(out, pattern).skip_while(is_wanted);
                export.leftovers.extend(beyond.take_while(|path| is_generated(path)));
            }
        }
        Ok(export)
    }

    /// No files at all, for a target that is no longer wanted at `out`. Its generated shaders there are leftovers.
    pub fn empty(target: Target, out: &Path) -> Self {
        let mut leftovers = Vec::new();
        match target.host().layout {
            Layout::File { .. } => leftovers.push(out.into()),
            Layout::Folder { numbered, fixed, .. } => {
                leftovers.extend(fixed.iter().map(|name| out.join(name)));
                for pattern in numbered {
                    leftovers.extend(numbered_paths(out, pattern).take_while(|path| is_generated(path)));
                }
            }
        }
        leftovers.retain(|path| is_generated(path));
        Self { files: Vec::new(), optional: Vec::new(), leftovers }
    }

    /// Each file's path and text.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.iter().map(|(path, text)| (path.as_path(), text.as_str()))
    }

    /// The files that are missing, differ in more than their line endings, or are left over.
    pub fn stale(&self) -> Vec<&Path> {
        let lacks_all_optional = !self.optional.iter().any(|path| path.exists());
        let mut stale = Vec::new();
        for (path, text) in &self.files {
            let is_fresh = fs::read_to_string(path).is_ok_and(|found| found.lines().eq(text.lines()));
            let is_excused = lacks_all_optional && self.optional.contains(path);
            if !is_fresh && !is_excused {
                stale.push(path.as_path());
            }
        }
        stale.extend(self.leftovers.iter().map(PathBuf::as_path));
        stale
    }

    /// Writes the files of these exports with whatever the batch holds, whole or not at all. Then removes the generated
    /// files that an earlier style left, such as the passes of a deeper network.
    pub fn write(exports: &[Self], mut batch: Batch) -> Result<(), ExportError> {
        for (path, text) in exports.iter().flat_map(Self::files) {
            batch.add(path, text)?;
        }
        batch.commit()?;
        for path in exports.iter().flat_map(|export| &export.leftovers) {
            fs::remove_file(path).map_err(|cause| ExportError::Remove(path.clone(), cause))?;
        }
        Ok(())
    }
}

/// The paths of a pattern in a folder, from number 0 and without end.
fn numbered_paths(folder: &Path, pattern: &str) -> impl Iterator<Item = PathBuf> {
    (0_usize..).map(move |number| folder.join(pattern.replace('N', &number.to_string())))
}

fn is_generated(path: &Path) -> bool {
    path.is_file() && fs::read_to_string(path).is_ok_and(|text| text.contains(MARK))
}
