//! The files that a scene came from, and noticing when they change.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use scumble_model::{
    Frame, Style,
    pictures::{self, PictureError},
};

use super::{SceneError, model::Model};

/// A file's time and length, if it is there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

/// Reads scenes, and remembers every file that it tried, so that it can say when to read again.
#[derive(Debug, Default)]
pub struct Loader {
    /// As they were before they were read. The flag marks what models and pictures came from.
    stamps: HashMap<PathBuf, (Stamp, bool)>,
    pub(super) models: HashMap<PathBuf, Arc<Model>>,
    pictures: HashMap<PathBuf, Arc<Frame>>,
    takes_drafts: bool,
}

impl Loader {
    /// One that reads a style's draft, where training has left one that is newer than the style.
    pub fn with_drafts() -> Self {
        Self { takes_drafts: true, ..Self::default() }
    }

    /// Whether any file has been saved, made or removed since it was tried.
    pub fn is_stale(&self) -> bool {
        self.stamps.iter().any(|(path, (seen, _))| stamp(path) != *seen)
    }

    /// The files that it has tried.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.stamps.keys().map(PathBuf::as_path)
    }

    /// Reads a style as [`Style::load`] does.
    pub fn style(&mut self, path: &Path) -> Result<Style, SceneError> {
        let file = if path.is_file() { path.into() } else { path.join(Style::FILE) };
        let draft = file.with_file_name(Style::DRAFT);
        self.note(&file);
        if self.takes_drafts && file.ends_with(Style::FILE) {
            self.note(&draft);
            // The draft goes when training ends, which may be at this moment.
            if let Some(Ok(style)) = (stamp(&draft) > stamp(&file)).then(|| Style::load(&draft)) {
                return Ok(style);
            }
        }
        Style::load(path).map_err(SceneError::part)
    }

    /// Models and pictures are slow to read, so they are kept until one of them changes.
    pub(super) fn start(&mut self) {
        self.stamps.retain(|_, (_, is_kept)| *is_kept);
        if self.is_stale() {
            *self = Self { takes_drafts: self.takes_drafts, ..Self::default() };
        }
    }

    pub(super) fn note(&mut self, path: &Path) {
        self.stamps.entry(path.into()).or_insert_with(|| (stamp(path), false));
    }

    pub(super) fn note_kept(&mut self, path: &Path) {
        self.stamps.entry(path.into()).or_insert_with(|| (stamp(path), true)).1 = true;
    }

    pub(super) fn picture(&mut self, path: &Path) -> Result<Arc<Frame>, PictureError> {
        self.note_kept(path);
        if !self.pictures.contains_key(path) {
            self.pictures.insert(path.into(), Arc::new(pictures::read(path)?));
        }
        Ok(self.pictures[path].clone())
    }
}

/// A file of up to so many MiB.
pub(super) fn read(path: &Path, mebibytes: u64) -> Result<Vec<u8>, SceneError> {
    let unreadable = |error| SceneError::of(path, format!("the file can't be read: {error}; check the path"));
    let (file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
    if file.metadata().map_err(unreadable)?.len() > mebibytes << 20 {
        return Err(SceneError::of(path, format!("such a file is at most {mebibytes} MiB")));
    }
    file.take(mebibytes << 20).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}
