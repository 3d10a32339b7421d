//! Writing files under temporary names, and moving them into place together.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use super::{
    Inputs,
    identity::resolve,
    temporary::{self, Temporary},
};

/// A file that couldn't be written. What was at its path before is still there.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("{0}; check the folder, its permissions and the free space")]
    Io(#[from] io::Error),
    #[error("{} is a file, where a folder is needed", .0.display())]
    FileForFolder(PathBuf),
    #[error("it is a pipe, a socket or a device; name a plain file")]
    SpecialFile,
    #[error("it is an input, and would be overwritten")]
    IsInput,
}

/// Files that are written under temporary names and take their places only once all are complete.
///
/// A link is written through, and stays a link. A pipe or a device is refused, since it can't be written whole or not
/// at all.
#[derive(Debug, Default)]
pub struct Batch {
    inputs: Inputs,
    staged: Vec<Staged>,
}

/// A file that waits to take its place.
#[derive(Debug)]
struct Staged {
    /// Closed, since there may be more than a process can hold open.
    temporary: Temporary,
    /// The path that the caller gave, for errors.
    path: PathBuf,
    /// The same, or where it leads if it is a link.
    destination: PathBuf,
}

impl Batch {
    pub(super) fn sparing(inputs: Inputs) -> Self {
        Self { inputs, staged: Vec::new() }
    }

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
        let staged = self.stage(path, fill).map_err(|cause| WriteError { path: path.into(), cause })?;
        self.staged.push(staged);
        Ok(())
    }

    /// Stages an empty file for another program to fill, and gives its name, which has the same extension.
    #[cfg(feature = "video")]
    pub(crate) fn reserve(&mut self, path: &Path) -> Result<PathBuf, WriteError> {
        self.add(path, "")?;
        let staged = self.staged.last().expect("it has just been added");
        Ok(staged.temporary.path().into())
    }

    /// Moves every staged file into place.
    pub fn commit(self) -> Result<(), WriteError> {
        // An interruption waits until all are in place.
        let mut waiting = temporary::waiting_files();
        for Staged { temporary, path, destination } in &self.staged {
            let moved = waiting.move_into_place(temporary, destination);
            moved.map_err(|error| WriteError { path: path.clone(), cause: Cause::Io(error) })?;
        }
        Ok(())
    }

    fn stage(&self, path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<Staged, Cause> {
        if self.inputs.contains(path) {
            return Err(Cause::IsInput);
        }
        make_folder(folder_of(path))?;
        check_replaceable(path)?;
        let destination = if path.is_symlink() { resolve(path) } else { path.into() };

        // A rename is atomic only within one file system, so the file starts out beside its destination.
        let (file, temporary) = Temporary::create(folder_of(&destination), path)?;
        let mut writer = BufWriter::new(&file);
        fill(&mut writer)?;
        writer.into_inner().map_err(io::Error::from)?.sync_data()?;
        Ok(Staged { temporary, path: path.into(), destination })
    }
}

/// Writes one file whole or not at all.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), WriteError> {
    let mut batch = Batch::default();
    batch.add(path, bytes)?;
    batch.commit()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn make_folder(folder: &Path) -> Result<(), Cause> {
    if let Some(file) = folder.ancestors().find(|ancestor| ancestor.is_file()) {
        return Err(Cause::FileForFolder(file.into()));
    }
    Ok(fs::create_dir_all(folder)?)
}

/// Fails unless `path` leads to a plain file or to nothing.
fn check_replaceable(path: &Path) -> Result<(), Cause> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(()),
        Ok(metadata) if metadata.is_dir() => Err(Cause::Io(io::ErrorKind::IsADirectory.into())),
        Ok(_) => Err(Cause::SpecialFile),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(Cause::Io(error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_leaves_the_earlier_files_and_no_others() {
        let folder = tempfile::tempdir().unwrap();
        let first = folder.path().join("a");
        let second = folder.path().join("b");
        write(&first, "old").unwrap();
        let mut batch = Batch::default();
        batch.add(&first, "new").unwrap();
        assert!(batch.add_with(&second, |_| Err(io::ErrorKind::StorageFull.into())).is_err());
        drop(batch);
        assert_eq!(fs::read_to_string(&first).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    #[cfg(unix)]
    fn a_link_is_written_through_and_a_loop_of_links_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        std::os::unix::fs::symlink("target", &link).unwrap();
        for text in ["made", "replaced"] {
            write(&link, text).unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read_to_string(folder.path().join("target")).unwrap(), text);
        }

        let endless = folder.path().join("endless");
        std::os::unix::fs::symlink("endless", &endless).unwrap();
        assert!(write(&endless, "text").is_err());
        assert!(endless.is_symlink());
    }
}
