//! Copies of unsaved work, which outlive a crash.
//!
//! Each window has a folder of its own, and holds the lock on a file in it. A folder whose lock is free was left by a
//! window that didn't close properly.

use std::{
    fs::{self, File},
    io,
    path::{self, Path, PathBuf},
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use eframe::egui::Context;
use scumble_graph::{Graph, Problems};
use scumble_model::files::{Batch, WriteError};

use super::document::Document;

const COPY_INTERVAL: Duration = Duration::from_secs(1);

const LOCK_FILE: &str = "lock";
const GRAPH_FILE: &str = "graph.json";
/// Holds the path that the graph belongs at, or nothing.
const PATH_FILE: &str = "path";

#[derive(Debug, thiserror::Error)]
#[error("unsaved work can't be recovered: {}: {problems}", file.display())]
pub(super) struct RecoverError {
    file: PathBuf,
    problems: Problems,
}

#[derive(Debug, thiserror::Error)]
enum CopyError {
    #[error(transparent)]
    Folder(#[from] io::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// One window's folder, locked for as long as this lives.
pub(super) struct RecoveryFolder {
    path: PathBuf,
    lock: File,
}

impl RecoveryFolder {
    fn create_in(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let folder = tempfile::Builder::new().prefix("window-").tempdir_in(root)?;
        Self::try_lock(folder.keep())
    }

    /// Fails if an open window has it.
    fn try_lock(path: PathBuf) -> io::Result<Self> {
        let lock = File::create(path.join(LOCK_FILE))?;
        lock.try_lock()?;
        Ok(Self { path, lock })
    }

    pub fn read(&self) -> Result<Document, RecoverError> {
        let file = self.path.join(GRAPH_FILE);
        let graph = Graph::load(&file).map_err(|problems| RecoverError { file, problems })?;
        let save_path = fs::read_to_string(self.path.join(PATH_FILE)).ok().filter(|path| !path.is_empty());
        Ok(Document::recovered(graph, save_path.map(PathBuf::from)))
    }

    fn write(&self, document: &Document) -> Result<(), CopyError> {
        // The next window may have another working folder.
        let save_path = document.save_path().map(path::absolute).transpose()?;
        let save_path = save_path.as_deref().and_then(Path::to_str).unwrap_or_default();
        let mut batch = Batch::default();
        batch.add(&self.path.join(PATH_FILE), save_path)?;
        batch.add(&self.path.join(GRAPH_FILE), document.whole().to_json())?;
        Ok(batch.commit()?)
    }

    pub fn remove(self) {
        drop(self.lock);
        // At worst, the work is offered once more.
        _ = fs::remove_dir_all(self.path);
    }
}

pub(super) struct Recovery {
    /// Holds every window's folder.
    root: PathBuf,
    /// This window's, while it has unsaved work.
    folder: Option<RecoveryFolder>,
    copied: Weak<Graph>,
    copied_at: Instant,
}

impl Recovery {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), folder: None, copied: Weak::new(), copied_at: Instant::now() - COPY_INTERVAL }
    }

    /// The newest work that a crash has left.
    pub fn newest_abandoned(&self) -> Option<RecoveryFolder> {
        let mut dated_folders = Vec::new();
        for entry in fs::read_dir(&self.root).ok()?.flatten() {
            let folder = entry.path();
            if let Ok(modified) = fs::metadata(folder.join(GRAPH_FILE)).and_then(|metadata| metadata.modified()) {
                dated_folders.push((modified, folder));
            }
        }
        dated_folders.sort();
        dated_folders.into_iter().rev().find_map(|(_, folder)| RecoveryFolder::try_lock(folder).ok())
    }

    /// Makes a recovered folder this window's own.
    pub fn adopt(&mut self, folder: RecoveryFolder) {
        self.clear();
        self.folder = Some(folder);
    }

    pub fn clear(&mut self) {
        if let Some(folder) = self.folder.take() {
            folder.remove();
        }
        self.copied = Weak::new();
    }

    /// Keeps the copy in step with the document.
    pub fn update(&mut self, document: &mut Document, context: &Context) {
        if !document.has_unsaved_changes() {
            self.clear();
            return;
        }
        if self.copied.as_ptr() == Arc::as_ptr(document.whole()) {
            return;
        }
        // Writing waits for the disk, which would make a drag stutter.
        if self.copied_at.elapsed() < COPY_INTERVAL || context.input(|input| input.pointer.any_down()) {
            context.request_repaint_after(COPY_INTERVAL);
            return;
        }
        self.copied = Arc::downgrade(document.whole());
        self.copied_at = Instant::now();
        if let Err(error) = self.copy(document) {
            document
                .report_error(format!("unsaved work can't be kept in {}: {error}; save often", self.root.display()));
        }
    }

    fn copy(&mut self, document: &Document) -> Result<(), CopyError> {
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => RecoveryFolder::create_in(&self.root)?,
        };
        self.folder.insert(folder).write(document)
    }
}
