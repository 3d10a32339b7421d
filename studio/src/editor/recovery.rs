//! Copies of unsaved work, which outlive a crash.
//!
//! Each window has a folder of its own, and holds the lock on a file in it. A folder whose lock is free was left by a
//! window that didn't close properly. It holds `graph.json`, and in `path` the file that the graph belongs in.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use eframe::egui::Context;
use scumble_graph::Graph;
use scumble_model::files::Batch;

use super::document::Document;

const EVERY: Duration = Duration::from_secs(1);

/// A folder, and its lock.
pub(super) struct Locker {
    folder: PathBuf,
    lock: File,
}

impl Locker {
    fn take(folder: PathBuf) -> io::Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { folder, lock })
    }

    pub fn read(&self) -> Result<Document, String> {
        let file = self.folder.join("graph.json");
        let graph = Graph::load(&file).map_err(|problems| format!("{}: {problems}", file.display()))?;
        let path = fs::read_to_string(self.folder.join("path")).ok().filter(|path| !path.is_empty());
        Ok(Document::unsaved(graph, path.map(PathBuf::from)))
    }

    pub fn discard(self) {
        drop(self.lock);
        _ = fs::remove_dir_all(self.folder);
    }
}

pub(super) struct Recovery {
    root: PathBuf,
    own: Option<Locker>,
    kept: Weak<Graph>,
    since: Instant,
}

impl Recovery {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), own: None, kept: Weak::new(), since: Instant::now() - EVERY }
    }

    /// The newest work that a crash has left.
    pub fn abandoned(&self) -> Option<Locker> {
        let dated = |entry: fs::DirEntry| {
            Some((fs::metadata(entry.path().join("graph.json")).ok()?.modified().ok()?, entry.path()))
        };
        let mut folders: Vec<_> = fs::read_dir(&self.root).ok()?.flatten().filter_map(dated).collect();
        folders.sort();
        folders.into_iter().rev().find_map(|(_, folder)| Locker::take(folder).ok())
    }

    /// Makes a recovered folder this window's own.
    pub fn adopt(&mut self, locker: Locker) {
        self.clear();
        self.own = Some(locker);
    }

    pub fn clear(&mut self) {
        self.own.take().into_iter().for_each(Locker::discard);
        self.kept = Weak::new();
    }

    /// Keeps the copy in step with the document.
    pub fn follow(&mut self, document: &mut Document, context: &Context) {
        if !document.is_changed {
            return self.clear();
        }
        if self.kept.as_ptr() == Arc::as_ptr(document.graph()) {
            return;
        }
        if self.since.elapsed() < EVERY || context.input(|input| input.pointer.any_down()) {
            return context.request_repaint_after(EVERY);
        }
        (self.kept, self.since) = (Arc::downgrade(document.graph()), Instant::now());
        if let Err(error) = self.write(document) {
            document
                .refuse(format!("unsaved work can't be kept in {}: {error}; save often", self.root.display()), None);
        }
    }

    fn write(&mut self, document: &Document) -> Result<(), Box<dyn std::error::Error>> {
        let own = match self.own.take() {
            Some(own) => own,
            None => fs::create_dir_all(&self.root).and_then(|()| {
                Locker::take(tempfile::Builder::new().prefix("window-").tempdir_in(&self.root)?.keep())
            })?,
        };
        let (folder, mut batch) = (&self.own.insert(own).folder, Batch::default());
        let path = document.path.as_ref().filter(|_| !document.is_foreign).map(std::path::absolute).transpose()?;
        batch.add(&folder.join("path"), path.as_deref().and_then(Path::to_str).unwrap_or_default())?;
        batch.add(&folder.join("graph.json"), document.graph().to_json())?;
        Ok(batch.commit()?)
    }
}
