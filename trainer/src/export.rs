//! The folder that training writes. Every file goes through here, so that none can replace a picture that was read.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use scumble_model::{Style, StyleError};
use scumble_pictures::files::{Inputs, ScratchFile, WriteError};

use crate::{TrainError, checkpoint};

/// Where the style that was there before is kept, when a run that was stopped takes its place.
const PREVIOUS: &str = "previous.style.json";
const REPORT: &str = "report.html";
/// Whoever shows a draft has to compile it.
const DRAFT_EVERY: Duration = Duration::from_secs(2);

pub(crate) struct StyleFolder {
    path: PathBuf,
    inputs: Inputs,
}

impl StyleFolder {
    /// Fails if anything that training may write there is one of the inputs.
    pub fn new(path: &Path, inputs: Inputs) -> Result<Self, TrainError> {
        let folder = Self { path: path.into(), inputs };
        folder.inputs.check_outputs(folder.files())?;
        // A folder that isn't there yet is made only once the pairs have been read.
        if path.exists() {
            folder.check_writable()?;
        }
        Ok(folder)
    }

    fn files(&self) -> Vec<PathBuf> {
        let any_style = Style::builtin("identity").expect("it is built in");
        let shaders = scumble_shaders::bake_wgsl(&any_style);
        let names = [Style::FILE, Style::DRAFT, PREVIOUS, REPORT, checkpoint::FILE].into_iter();
        names.chain(shaders.iter().map(|file| file.name.as_str())).map(|name| self.path.join(name)).collect()
    }

    /// Shows a file that can't be written now, and not after the training.
    pub fn check_writable(&self) -> Result<(), WriteError> {
        // A batch that is never committed leaves nothing behind.
        let mut batch = self.inputs.batch();
        self.files().iter().try_for_each(|file| batch.add(file, ""))
    }

    /// Writes one file, whole or not at all.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), WriteError> {
        let mut batch = self.inputs.batch();
        batch.add(&self.path.join(name), bytes)?;
        batch.commit()
    }

    /// Writes a style, its shaders and its report, all or none.
    pub fn write_style(&self, style: &Style, report: &str, was_resumed: bool) -> Result<(), TrainError> {
        let mut batch = self.inputs.batch();
        // This is moved into place first, so the earlier style is in the folder at every moment.
        if is_unfinished(style) && self.is_worth_keeping(was_resumed) {
            let path = self.path.join(Style::FILE);
            match fs::read(&path) {
                Ok(earlier) => batch.add(&self.path.join(PREVIOUS), earlier)?,
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(TrainError::EarlierStyle(path, error)),
            }
        }
        for file in scumble_shaders::bake_wgsl(style) {
            batch.add(&self.path.join(file.name), file.text)?;
        }
        batch.add(&self.path.join(REPORT), report)?;
        batch.add(&self.path.join(Style::FILE), style.to_json())?;
        Ok(batch.commit()?)
    }

    /// Whether the folder's style should become the previous one. A finished style always does. An unfinished one does
    /// unless that would replace a finished one, or the new style is the same run taken further.
    fn is_worth_keeping(&self, was_resumed: bool) -> bool {
        self.holds_finished(Style::FILE) || !(was_resumed || self.holds_finished(PREVIOUS))
    }

    /// A style that a newer Scumble wrote, or that can't be opened, may well be finished.
    fn holds_finished(&self, name: &str) -> bool {
        match Style::load(self.path.join(name)) {
            Ok(style) => !is_unfinished(&style),
            Err(StyleError::InFile(_, cause)) => matches!(*cause, StyleError::Version(_) | StyleError::Read(_)),
            Err(_) => false,
        }
    }
}

fn is_unfinished(style: &Style) -> bool {
    style.notes.training.as_ref().is_some_and(|training| training.was_stopped)
}

/// The rough style that others can watch. It is removed however training ends.
pub(crate) struct DraftFile<'a> {
    folder: &'a StyleFolder,
    written: Option<Instant>,
    _removal: ScratchFile,
}

impl<'a> DraftFile<'a> {
    pub fn new(folder: &'a StyleFolder) -> Self {
        Self { folder, written: None, _removal: ScratchFile::at(folder.path.join(Style::DRAFT)) }
    }

    /// Writes it, unless the last draft is still fresh.
    pub fn offer(&mut self, style: &Style) {
        if self.written.is_some_and(|last| last.elapsed() <= DRAFT_EVERY) {
            return;
        }
        // Training is worth more than its preview, and the checkpoint reports a folder that can't be written.
        _ = self.folder.write(Style::DRAFT, style.to_json());
        self.written = Some(Instant::now());
    }
}
