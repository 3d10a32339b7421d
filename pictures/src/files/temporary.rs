//! Temporary files and folders. The process keeps one list of them, so that Ctrl-C can remove them all.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io, mem,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

/// A file that another program holds open is tried so many times, with this pause between: two seconds in all.
const TRIES: u32 = 40;
const PAUSE: Duration = Duration::from_millis(50);

static WAITING: Mutex<WaitingFiles> = Mutex::new(WaitingFiles(BTreeSet::new()));

/// The path of every [`Temporary`] that has not been moved into place, and of every scratch file and folder.
pub(super) struct WaitingFiles(BTreeSet<PathBuf>);

/// While this is held, no other thread makes, moves or removes a temporary file.
pub(super) fn waiting_files() -> MutexGuard<'static, WaitingFiles> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

impl WaitingFiles {
    pub fn move_into_place(&mut self, temporary: &Temporary, destination: &Path) -> io::Result<()> {
        retry_while(is_held_open, || fs::rename(temporary.path(), destination))?;
        self.0.remove(temporary.path());
        Ok(())
    }
}

/// Removes every file that any [`Batch`](super::Batch) has staged, and every [`ScratchFile`] and [`ScratchFolder`].
/// Call it only when the process is about to end without unwinding, as on Ctrl-C: from then on, a thread that uses a
/// batch waits for ever.
pub fn abandon() {
    let waiting = waiting_files();
    for path in &waiting.0 {
        _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    }
    mem::forget(waiting);
}

/// A hidden file, which is removed when this is dropped unless it has been moved into place.
#[derive(Debug)]
pub(super) struct Temporary(PathBuf);

impl Temporary {
    /// A new file in `folder`, with the extension of `named_like`.
    pub fn create(folder: &Path, named_like: &Path) -> io::Result<(File, Self)> {
        let suffix = match named_like.extension() {
            Some(extension) => format!(".{}", extension.display()),
            None => String::new(),
        };
        let mut waiting = waiting_files();
        // An ordinary file, since temporary ones are otherwise readable by their owner alone.
        let (file, path) =
            tempfile::Builder::new().suffix(&suffix).make_in(folder, |name| File::create_new(name))?.keep()?;
        waiting.0.insert(path.clone());
        Ok((file, Self(path)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut waiting = waiting_files();
        if waiting.0.remove(&self.0) {
            _ = fs::remove_file(&self.0);
        }
    }
}

/// A path whose file, if it has one, is removed when this is dropped, or by [`abandon`].
#[derive(Debug)]
pub struct ScratchFile {
    _listed: Temporary,
}

impl ScratchFile {
    /// It makes no file.
    pub fn at(path: PathBuf) -> Self {
        waiting_files().0.insert(path.clone());
        Self { _listed: Temporary(path) }
    }
}

/// A temporary folder, which is removed with all that it holds when this is dropped, or by [`abandon`].
#[derive(Debug)]
pub struct ScratchFolder(PathBuf);

impl ScratchFolder {
    /// A new one, in the system's folder for temporary files.
    pub fn create() -> io::Result<Self> {
        let mut waiting = waiting_files();
        let path = tempfile::tempdir()?.keep();
        waiting.0.insert(path.clone());
        Ok(Self(path))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        let mut waiting = waiting_files();
        waiting.0.remove(&self.0);
        _ = fs::remove_dir_all(&self.0);
    }
}

/// Windows doesn't replace a file while a virus scanner, an indexer or a game that reloads it has it open.
fn is_held_open(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION))
}

fn retry_while(will_pass: fn(&io::Error) -> bool, mut attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for _ in 1..TRIES {
        match attempt() {
            Err(error) if will_pass(&error) => thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
    attempt()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_busy(error: &io::Error) -> bool {
        error.kind() == io::ErrorKind::ResourceBusy
    }

    #[test]
    fn a_scratch_folder_is_listed_for_ctrl_c_and_goes_with_its_files() {
        let folder = ScratchFolder::create().unwrap();
        let path = folder.path().to_owned();
        fs::write(path.join("checkpoint.json"), "{}").unwrap();
        assert!(waiting_files().0.contains(&path));
        drop(folder);
        assert!(!path.exists() && !waiting_files().0.contains(&path));
    }

    #[test]
    fn a_scratch_file_is_listed_for_ctrl_c_and_goes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("draft.json");
        let file = ScratchFile::at(path.clone());
        fs::write(&path, "{}").unwrap();
        assert!(waiting_files().0.contains(&path));
        drop(file);
        assert!(!path.exists() && !waiting_files().0.contains(&path));
    }

    #[test]
    fn a_file_that_is_held_for_a_moment_is_tried_again_and_other_failures_are_not() {
        let busy = || Err(io::ErrorKind::ResourceBusy.into());
        let mut outcomes = [busy(), busy(), Ok(()), Err(io::ErrorKind::StorageFull.into()), Ok(())].into_iter();
        assert!(retry_while(is_busy, || outcomes.next().unwrap()).is_ok());
        assert!(retry_while(is_busy, || outcomes.next().unwrap()).is_err());
        assert_eq!(outcomes.len(), 1);
    }
}
