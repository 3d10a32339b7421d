//! Noticing when files change.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// What tells one state of a file from another. The greater is the newer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp {
    modified: SystemTime,
    length: u64,
}

impl Stamp {
    /// `None`, which is less than any stamp, if the file is not there.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { modified: metadata.modified().ok()?, length: metadata.len() })
    }
}

#[derive(Debug)]
struct WatchedFile {
    /// From before the file was read, so that a save during the reading is not missed.
    stamp: Option<Stamp>,
    /// Whether what was read from it is kept from one scene to the next.
    is_cached: bool,
}

/// Files that were tried, whether or not they were there.
#[derive(Debug, Default)]
pub(super) struct Watcher {
    files: HashMap<PathBuf, WatchedFile>,
}

impl Watcher {
    pub fn watch(&mut self, path: &Path) {
        self.entry(path);
    }

    pub fn watch_cached(&mut self, path: &Path) {
        self.entry(path).is_cached = true;
    }

    fn entry(&mut self, path: &Path) -> &mut WatchedFile {
        self.files.entry(path.into()).or_insert_with(|| WatchedFile { stamp: Stamp::of(path), is_cached: false })
    }

    pub fn forget_uncached(&mut self) {
        self.files.retain(|_, file| file.is_cached);
    }

    pub fn has_changes(&self) -> bool {
        self.files.iter().any(|(path, file)| Stamp::of(path) != file.stamp)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }
}
