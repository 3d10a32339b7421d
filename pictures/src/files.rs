//! Writing files whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use tempfile::TempPath;

/// A file that couldn't be written. What was at its path before is still there.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}; check the folder, its permissions and the free space", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

/// Files that are written under temporary names and take their places only once all are complete.
#[derive(Debug, Default)]
pub struct Batch {
    /// Closed, since there may be more than a process can hold open.
    staged: Vec<(TempPath, PathBuf)>,
}

impl Batch {
    /// Stages a file with these bytes.
    pub fn add(&mut self, path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), WriteError> {
        self.add_with(path, |file| file.write_all(bytes.as_ref()))
    }

    /// Stages the file that `fill` writes, making its folder if need be.
    pub(crate) fn add_with(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        let stage = || {
            if path.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            let folder = path.parent().unwrap_or(path);
            if let Some(file) = folder.ancestors().find(|ancestor| ancestor.is_file()) {
                return Err(io::Error::other(format!("{} is a file, where a folder is needed", file.display())));
            }
            fs::create_dir_all(folder)?;
            // An ordinary file, since temporary ones are otherwise readable by their owner alone.
            let ending = path.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
            let file = tempfile::Builder::new().suffix(&ending).make_in(folder, |name| File::create_new(name))?;
            let mut writer = BufWriter::new(file.as_file());
            fill(&mut writer)?;
            writer.into_inner()?.sync_data()?;
            Ok(file.into_temp_path())
        };
        let file = stage().map_err(|cause| WriteError { path: path.into(), cause })?;
        self.staged.push((file, path.into()));
        Ok(())
    }

    /// Stages an empty file for another program to fill, and gives its name, which has the same extension.
    #[doc(hidden)]
    pub fn reserve(&mut self, path: &Path) -> Result<PathBuf, WriteError> {
        self.add(path, "").map(|()| self.staged[self.staged.len() - 1].0.to_path_buf())
    }

    /// Moves every staged file into place.
    pub fn commit(self) -> Result<(), WriteError> {
        for (file, path) in self.staged {
            file.persist(&path).map_err(|failure| WriteError { path, cause: failure.error })?;
        }
        Ok(())
    }
}

/// Writes one file whole or not at all.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), WriteError> {
    let mut batch = Batch::default();
    batch.add(path, bytes)?;
    batch.commit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_leaves_the_earlier_files_and_no_others() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["a", "b"].map(|name| folder.path().join(name));
        write(&first, "old").unwrap();
        let mut batch = Batch::default();
        batch.add(&first, "new").unwrap();
        assert!(batch.add_with(&second, |_| Err(io::ErrorKind::StorageFull.into())).is_err());
        drop(batch);
        assert_eq!(fs::read_to_string(&first).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
