//! Reading and writing a document's file, and noticing when another program does.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use scumble_graph::{Draft, Graph, Problem, Problems};
use scumble_pictures::files::{Inputs, WriteError};

use super::{Document, TooManyNodes, UNTITLED, check_size};
use crate::editor::paths;

#[derive(Debug, thiserror::Error)]
pub(in crate::editor) enum OpenError {
    #[error("{}: {problem}", path.display())]
    Unreadable { path: PathBuf, problem: Problem },
    #[error("{}: {problems}", path.display())]
    Invalid { path: PathBuf, problems: Problems },
    #[error("{}: {cause}", path.display())]
    TooLarge { path: PathBuf, cause: TooManyNodes },
}

#[derive(Debug, thiserror::Error)]
pub(in crate::editor) enum SaveError {
    #[error("{} is in another program's form, which Scumble can't write; choose another name", path.display())]
    ForeignFile { path: PathBuf },
    /// The name is that of a picture, a shader or a scene.
    #[error("{message}")]
    WrongEnding { message: String },
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Where a document belongs. The file needn't exist yet.
pub(super) struct DocumentFile {
    path: PathBuf,
    /// Whether it is in another program's form, which saving must not replace.
    is_foreign: bool,
    /// Its modification time when it was read or saved.
    synced: Option<SystemTime>,
    /// Its modification time when it was last looked at, so that a broken file is reported only once.
    seen: Option<SystemTime>,
}

impl DocumentFile {
    pub fn new(path: PathBuf) -> Self {
        let modified = modification_time(&path);
        Self { path, is_foreign: false, synced: modified, seen: modified }
    }

    /// Whether it has been written since this was last asked.
    fn poll_modified(&mut self) -> bool {
        let modified = modification_time(&self.path);
        if modified.is_none() || modified == self.seen {
            return false;
        }
        self.seen = modified;
        true
    }

    fn is_modified_since_sync(&self) -> bool {
        let modified = modification_time(&self.path);
        modified.is_some() && modified != self.synced
    }
}

fn modification_time(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// A graph that has no layout is given one.
fn read(path: &Path) -> Result<(Graph, DocumentFile), OpenError> {
    let draft = Draft::load(path).map_err(|problem| OpenError::Unreadable { path: path.into(), problem })?;
    let mut graph = draft.check().map_err(|problems| OpenError::Invalid { path: path.into(), problems })?;
    check_size(&graph).map_err(|cause| OpenError::TooLarge { path: path.into(), cause })?;
    if graph.nodes().iter().all(|node| node.position() == [0.0; 2]) {
        graph.arrange();
    }
    let file = DocumentFile { is_foreign: draft.is_foreign, ..DocumentFile::new(path.into()) };
    Ok((graph, file))
}

/// The graph as it must be in `new_file` to go on naming the pictures that it names in `old_file`.
fn with_textures_rebased(graph: &Graph, old_file: &Path, new_file: &Path) -> Graph {
    graph.with_texture_paths(&|name| {
        let old_picture = paths::texture_path(old_file, name);
        let new_picture = paths::texture_path(new_file, name);
        let would_change = old_picture.is_file() && old_picture.canonicalize().ok() != new_picture.canonicalize().ok();
        if would_change { paths::texture_name(new_file, &old_picture) } else { name.into() }
    })
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

impl Document {
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let (graph, file) = read(path)?;
        Ok(Self { file: Some(file), ..Self::new(graph, None) })
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// The file that textures lie beside. For an untitled graph, that is one in the working folder.
    pub fn base_file(&self) -> &Path {
        self.path().unwrap_or(Path::new(UNTITLED))
    }

    /// Whether its file is in another program's form.
    pub fn is_foreign(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.is_foreign)
    }

    /// Where it can be saved without asking for a name.
    pub fn save_path(&self) -> Option<&Path> {
        if self.is_foreign() { None } else { self.path() }
    }

    /// Whether saving would replace what another program has written since the file was read or saved.
    pub fn would_overwrite_changes(&self) -> bool {
        self.file.as_ref().is_some_and(|file| !file.is_foreign && file.is_modified_since_sync())
    }

    /// Takes in another program's change as a step of the history, unless there are changes here too.
    pub fn reload_if_modified(&mut self) {
        let Some(file) = &mut self.file else { return };
        if self.has_unsaved_changes || !file.poll_modified() {
            return;
        }
        match read(&file.path) {
            Ok((graph, file)) => {
                self.sync_with(graph, file);
                self.notify(format!("Read {} again, since it has changed", self.name()));
            }
            Err(error) => self.report_error(error),
        }
    }

    /// In another folder, its nodes go on naming the same pictures. A graph that has no name of its own takes the file's.
    pub fn save(&mut self, path: &Path) -> Result<(), SaveError> {
        if path.is_file() && Draft::load(path).is_ok_and(|draft| draft.is_foreign) {
            return Err(SaveError::ForeignFile { path: path.into() });
        }
        let mut graph = with_textures_rebased(&self.whole, self.base_file(), path);
        if ["", UNTITLED, &stem(self.base_file())].contains(&graph.name.as_str()) {
            graph.name = stem(path);
        }
        let bytes = graph.to_bytes_for(path).map_err(|error| SaveError::WrongEnding { message: error.to_string() })?;
        let mut textures = Inputs::default();
        textures.extend(graph.texture_files(path));
        let mut batch = textures.batch();
        batch.add(path, bytes)?;
        batch.commit()?;
        self.sync_with(graph, DocumentFile::new(path.into()));
        self.notify(format!("Saved {}", path.display()));
        Ok(())
    }

    /// Takes on the graph that `file` now holds.
    fn sync_with(&mut self, graph: Graph, file: DocumentFile) {
        self.replace_graph(graph);
        self.saved = Some(Arc::clone(&self.whole));
        self.has_unsaved_changes = false;
        self.file = Some(file);
    }
}
