//! Keeping outputs off the files that a job reads.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Batch, identity::Identity};

/// Why an output must not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum OutputError {
    #[error("{} is an input, and would be overwritten", .0.display())]
    IsInput(PathBuf),
    #[error("{} and {} are one file, so one result would overwrite the other", first.display(), second.display())]
    SameFile { first: PathBuf, second: PathBuf },
}

/// The files and folders that a job reads. Each is known by what it is, and not by the path that reached it.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Shared, since a job on a large folder makes a batch for each picture.
    identities: Arc<HashSet<Identity>>,
}

impl Inputs {
    /// Notes a file or folder. A folder doesn't stand for the files in it. A path with nothing at it, such as the name
    /// of a built-in style, is ignored.
    pub fn add(&mut self, path: impl AsRef<Path>) {
        let path = path.as_ref();
        if path.exists() {
            Arc::make_mut(&mut self.identities).insert(Identity::of(path));
        }
    }

    /// Fails if any of these outputs is an input, or if two of them are one file. It changes nothing on disk.
    pub fn check_outputs(&self, outputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), OutputError> {
        let mut earlier = HashMap::new();
        for output in outputs {
            let output = output.as_ref();
            let identity = Identity::of(output);
            if self.identities.contains(&identity) {
                return Err(OutputError::IsInput(output.into()));
            }
            if let Some(first) = earlier.insert(identity, output.to_path_buf()) {
                return Err(OutputError::SameFile { first, second: output.into() });
            }
        }
        Ok(())
    }

    /// An empty batch that refuses to write over any of the inputs noted so far.
    pub fn batch(&self) -> Batch {
        Batch::sparing(self.clone())
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        !self.identities.is_empty() && self.identities.contains(&Identity::of(path))
    }
}

impl<P: AsRef<Path>> Extend<P> for Inputs {
    fn extend<I: IntoIterator<Item = P>>(&mut self, paths: I) {
        for path in paths {
            self.add(path);
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;
    use crate::files::write;

    #[test]
    fn an_input_is_refused_by_every_route() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        write(&path("shots/a"), "input").unwrap();
        fs::create_dir(path("shots/inner")).unwrap();
        fs::hard_link(path("shots/a"), path("hard")).unwrap();
        symlink("shots/a", path("soft")).unwrap();
        symlink("shots/inner", path("inner")).unwrap();
        symlink("new/../shots/a", path("dangling")).unwrap();
        let mut inputs = Inputs::default();
        inputs.add(path("soft"));

        for route in ["shots/a", "hard", "soft", "inner/../a", "new/../shots/a", "new/../soft", "dangling"] {
            assert_eq!(inputs.check_outputs([path(route)]), Err(OutputError::IsInput(path(route))));
            assert!(inputs.batch().add(&path(route), "output").is_err(), "{route}");
        }
        assert!(!path("new").exists());
        assert_eq!(inputs.check_outputs([path("a"), path("shots/b"), path("inner/a")]), Ok(()));
    }

    #[test]
    fn two_outputs_that_are_one_file_are_refused_before_it_exists() {
        let folder = tempfile::tempdir().unwrap();
        let first = folder.path().join("first");
        let second = folder.path().join("second");
        symlink("first", &second).unwrap();
        let result = Inputs::default().check_outputs([&first, &second]);
        assert_eq!(result, Err(OutputError::SameFile { first, second }));
    }
}
