//! Keeping the download, so that it happens once.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    sync::atomic::AtomicBool,
};

use tempfile::NamedTempFile;

use super::{
    Weights, WeightsError,
    download::{Hub, checksum},
};

pub(super) fn read_or_download(
    cache: Option<&Path>,
    hub: &Hub,
    progress: &mut dyn FnMut(u64, u64),
    stop: &AtomicBool,
) -> Result<Weights, WeightsError> {
    if let Some(path) = cache
        && let Ok(weights) = Weights::read(path)
        && checksum(&weights) == hub.checksum
    {
        return Ok(weights);
    }
    let weights = hub.download(progress, stop)?;
    if let Some(path) = cache {
        // The weights are as good whether or not they can be kept.
        _ = write_whole(path, &weights.to_bytes());
    }
    Ok(weights)
}

/// Writes under a name of its own and then renames, so that no other process sees part of the file.
fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().expect("the cache's file is in a folder");
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
