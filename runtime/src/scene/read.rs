//! Reading whole files, up to a limit.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

const MAX_TEXT_MIB: u64 = 16;

#[derive(Debug, thiserror::Error)]
pub(super) enum ReadError {
    #[error("the file can't be read: {0}; check the path")]
    Io(#[from] io::Error),
    #[error("such a file is at most {max_mib} MiB")]
    TooLarge { max_mib: u64 },
    #[error("the file is not UTF-8; save it as UTF-8")]
    NotUtf8,
}

pub(super) fn bytes(path: &Path, max_mib: u64) -> Result<Vec<u8>, ReadError> {
    let max_bytes = max_mib << 20;
    let file = File::open(path)?;
    if file.metadata()?.len() > max_bytes {
        return Err(ReadError::TooLarge { max_mib });
    }
    // A pipe or a device has no length to check.
    let mut bytes = Vec::new();
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn text(path: &Path) -> Result<String, ReadError> {
    String::from_utf8(bytes(path, MAX_TEXT_MIB)?).map_err(|_| ReadError::NotUtf8)
}
