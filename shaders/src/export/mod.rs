//! A baked style on disk: where its files go, which of them are stale, and what an earlier style left behind.

mod earlier;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use scumble_model::{
    Style,
    files::{Batch, WriteError},
};

use crate::{
    BakeError, BakeOptions, BakedFile, Target, bake_with,
    hosts::{Layout, manifest},
};

/// Why exports weren't written, or left a stale file behind.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ExportError {
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("cannot remove the stale {}: {}", .0.display(), .1)]
    Remove(PathBuf, io::Error),
    #[error("{} is another program's, and would be overwritten; move it, or choose another folder", .0.display())]
    ForeignManifest(PathBuf),
    #[error("{} was not written by Scumble, and would be overwritten; give the look a folder of its own", .0.display())]
    ForeignFile(PathBuf),
}

/// What should be at a path, for one target. Making it writes nothing.
#[derive(Clone, Debug, Default)]
pub struct Export {
    files: Vec<(PathBuf, String)>,
    /// Those of the files that a folder may lack and still be up to date, so long as it lacks them all.
    optional: Vec<PathBuf>,
    /// Generated files that are there and shouldn't be, in the order in which to remove them.
    leftovers: Vec<PathBuf>,
    /// A folder that is no longer wanted, which goes if that leaves it empty.
    unwanted_folder: Option<PathBuf>,
    /// Another program's file, where the manifest would go.
    foreign_manifest: Option<PathBuf>,
    /// A file of the user's, where one of a package's would go.
    foreign_file: Option<PathBuf>,
}

impl Export {
    /// Bakes a style for `out`: a folder, or the file itself for a target that is one file.
    pub fn new(style: &Style, target: Target, out: &Path) -> Result<Self, BakeError> {
        Self::with_options(style, target, BakeOptions::default(), out)
    }

    /// The same as [`Export::new`], with more built in.
    pub fn with_options(style: &Style, target: Target, options: BakeOptions, out: &Path) -> Result<Self, BakeError> {
        let files = files_at(style, target, options, out)?;
        let wanted: Vec<&Path> = files.iter().map(|(path, _)| path.as_path()).collect();
        let mut export = Self { leftovers: earlier::generated_files(target, out, &wanted), ..Self::default() };
        if let Layout::Folder { numbered, are_optional, has_manifest, .. } = target.host().layout {
            for pattern in numbered.iter().filter(|_| are_optional) {
                let paths = earlier::numbered_paths(out, pattern);
                export.optional.extend(paths.take_while(|path| wanted.contains(&path.as_path())));
            }
            if has_manifest {
                export.spare_current_neighbours(style, options, out);
                let is_foreign = earlier::manifest_in(out) == manifest::Found::Foreign;
                export.foreign_manifest = is_foreign.then(|| out.join(manifest::FILE));
            }
        }
        if let Layout::Package { .. } = target.host().layout {
            export.foreign_file =
                wanted.iter().find(|path| path.is_file() && !earlier::is_generated(path)).map(Into::into);
        }
        Ok(Self { files, ..export })
    }

    /// The manifest that is being replaced may be another host's. Its shaders stay if they are of this style too.
    fn spare_current_neighbours(&mut self, style: &Style, options: BakeOptions, folder: &Path) {
        if self.leftovers.is_empty() {
            return;
        }
        for &host in Target::ALL.iter().filter(|host| host.host().layout.has_manifest()) {
            let mut shaders = files_at(style, host, options, folder).unwrap_or_default();
            shaders.retain(|(path, _)| !path.ends_with(manifest::FILE));
            if shaders.iter().all(|(path, text)| holds(path, text)) {
                self.leftovers.retain(|leftover| shaders.iter().all(|(path, _)| path != leftover));
            }
        }
    }

    /// No files at all, for a target that is no longer wanted at `out`. All that was generated there is left over.
    pub fn empty(target: Target, out: &Path) -> Self {
        let layout = target.host().layout;
        let mut export = Self::default();
        // The manifest goes first, so that it never names a file that is missing.
        if layout.has_manifest() && matches!(earlier::manifest_in(out), manifest::Found::Ours { .. }) {
            export.leftovers.push(out.join(manifest::FILE));
        }
        export.leftovers.extend(earlier::generated_files(target, out, &[]));
        if !matches!(layout, Layout::File { .. }) && !export.leftovers.is_empty() {
            export.unwanted_folder = Some(out.into());
        }
        export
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
            let is_excused = lacks_all_optional && self.optional.contains(path);
            if !holds(path, text) && !is_excused {
                stale.push(path.as_path());
            }
        }
        stale.extend(self.leftovers.iter().map(PathBuf::as_path));
        stale
    }

    /// Writes the files of these exports with whatever the batch holds, whole or not at all. Then removes the generated
    /// files that an earlier style left, such as the passes of a deeper network.
    pub fn write(exports: &[Self], mut batch: Batch) -> Result<(), ExportError> {
        if let Some(path) = exports.iter().find_map(|export| export.foreign_manifest.clone()) {
            return Err(ExportError::ForeignManifest(path));
        }
        if let Some(path) = exports.iter().find_map(|export| export.foreign_file.clone()) {
            return Err(ExportError::ForeignFile(path));
        }
        for (path, text) in exports.iter().flat_map(Self::files) {
            batch.add(path, text)?;
        }
        batch.commit()?;
        for path in exports.iter().flat_map(|export| &export.leftovers) {
            fs::remove_file(path).map_err(|cause| ExportError::Remove(path.clone(), cause))?;
        }
        for folder in exports.iter().filter_map(|export| export.unwanted_folder.as_ref()) {
            // It fails for a folder that holds anything of the user's, as it should.
            _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

/// Each baked file's path and text.
fn files_at(
    style: &Style,
    target: Target,
    options: BakeOptions,
    out: &Path,
) -> Result<Vec<(PathBuf, String)>, BakeError> {
    let place = |file: BakedFile| match target.host().layout {
        Layout::File { .. } => (out.into(), file.text),
        Layout::Folder { .. } | Layout::Package { .. } => (out.join(file.name), file.text),
    };
    Ok(bake_with(style, target, options)?.into_iter().map(place).collect())
}

/// Whether a file has this text, with any line endings. Those can at most double its size.
fn holds(path: &Path, text: &str) -> bool {
    earlier::read_up_to(path, 2 * text.len() + 1).is_some_and(|found| found.lines().eq(text.lines()))
}
