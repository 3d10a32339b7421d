//! The files that training leaves in a style's folder, besides the checkpoint.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use scumble_model::Style;
use scumble_pictures::files::{self, Batch, WriteError};

/// Where a style that was there before is kept, when a run that was stopped takes its place.
const PREVIOUS: &str = "previous.style.json";
const REPORT: &str = "report.html";
/// Whoever shows a draft has to compile it.
const DRAFT_EVERY: Duration = Duration::from_secs(2);

/// Shows a folder that can't be written now, and not after the training.
pub(crate) fn check_writable(folder: &Path) -> Result<(), WriteError> {
    // A batch that is never committed leaves nothing behind.
    Batch::default().add(&folder.join(Style::FILE), "")
}

/// Writes a style, its shaders and its report, all or none.
pub(crate) fn write_folder(folder: &Path, style: &Style, report: &str, keeps_previous: bool) -> Result<(), WriteError> {
    let mut batch = Batch::default();
    if keeps_previous && let Ok(previous) = fs::read(folder.join(Style::FILE)) {
        batch.add(&folder.join(PREVIOUS), previous)?;
    }
    for file in scumble_shaders::bake_wgsl(style) {
        batch.add(&folder.join(file.name), file.text)?;
    }
    batch.add(&folder.join(REPORT), report)?;
    batch.add(&folder.join(Style::FILE), style.to_json())?;
    batch.commit()
}

/// The rough style that others can watch. It is removed however training ends.
pub(crate) struct DraftFile {
    path: PathBuf,
    written: Option<Instant>,
}

impl DraftFile {
    pub fn new(folder: &Path) -> Self {
        Self { path: folder.join(Style::DRAFT), written: None }
    }

    /// Writes it, unless the last draft is still fresh.
    pub fn offer(&mut self, style: &Style) {
        if self.written.is_some_and(|last| last.elapsed() <= DRAFT_EVERY) {
            return;
        }
        // Training is worth more than its preview, and the checkpoint reports a folder that can't be written.
        _ = files::write(&self.path, style.to_json());
        self.written = Some(Instant::now());
    }
}

impl Drop for DraftFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
