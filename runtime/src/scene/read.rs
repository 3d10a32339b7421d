//! Reading files, up to a limit.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{self, Path, PathBuf},
};

const MAX_TEXT_MIB: u64 = 16;
/// A pipe or a device has no length to check beforehand, so refusing an endless one costs this much memory.
const MAX_STREAM_MIB: u64 = 128;

#[derive(Debug, thiserror::Error)]
pub(super) enum ReadError {
    #[error("the file can't be read: {0}; check the path")]
    Io(#[from] io::Error),
    #[error("such a file is at most {max_mib} MiB")]
    TooLarge { max_mib: u64 },
    #[error("a pipe or a device gives at most {MAX_STREAM_MIB} MiB; save what it gives as a file")]
    StreamTooLong,
    #[error("the file is not UTF-8; save it as UTF-8")]
    NotUtf8,
}

pub(super) fn bytes(path: &Path, max_mib: u64) -> Result<Vec<u8>, ReadError> {
    first_bytes(path, u64::MAX, max_mib)
}

/// The first `wanted` bytes of a file of at most `max_mib`, or all of a shorter one.
pub(super) fn first_bytes(path: &Path, wanted: u64, max_mib: u64) -> Result<Vec<u8>, ReadError> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let (limit_mib, refusal) = if metadata.is_file() || max_mib <= MAX_STREAM_MIB {
        (max_mib, ReadError::TooLarge { max_mib })
    } else {
        (MAX_STREAM_MIB, ReadError::StreamTooLong)
    };
    let limit = limit_mib << 20;
    if metadata.len() > limit {
        return Err(refusal);
    }

    let mut bytes = Vec::new();
    bytes.try_reserve_exact(wanted.min(metadata.len()) as usize).map_err(io::Error::from)?;
    (&file).take(wanted.min(limit)).read_to_end(&mut bytes)?;
    let goes_on = wanted > limit && bytes.len() as u64 == limit && (&file).read(&mut [0])? > 0;
    if goes_on {
        return Err(refusal);
    }
    Ok(bytes)
}

pub(super) fn text(path: &Path) -> Result<String, ReadError> {
    String::from_utf8(bytes(path, MAX_TEXT_MIB)?).map_err(|_| ReadError::NotUtf8)
}

/// The same for every way to spell a file's path, so that the file is read once.
///
/// A link to the file has a key of its own, since the paths in a file start from the folder that it is named in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct FileKey(PathBuf);

impl FileKey {
    pub fn of(path: &Path) -> Self {
        let resolved = || {
            let absolute = path::absolute(path).ok()?;
            let folder = fs::canonicalize(absolute.parent()?).ok()?;
            Some(folder.join(absolute.file_name()?))
        };
        Self(resolved().unwrap_or_else(|| path.into()))
    }
}
