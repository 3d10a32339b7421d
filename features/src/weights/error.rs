//! Why there are no weights.

use std::io;

/// Why the weights could not be read or downloaded. `file` is a path or a URL.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum WeightsError {
    #[error("{file} does not exist")]
    Missing { file: String },
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error("{file} is cut short: it has {length} bytes and needs at least {needed}")]
    CutShort { file: String, length: u64, needed: u64 },
    #[error("{file} is not a safetensors file")]
    NotSafetensors { file: String },
    #[error("{file} claims a header of {length} bytes, far more than VGG-16 needs")]
    HeaderTooLong { file: String, length: u64 },
    #[error("{file} has no tensor {tensor}, so it does not hold VGG-16")]
    MissingTensor { file: String, tensor: String },
    #[error("{tensor} in {file} has the type {found}, not F32")]
    WrongType { file: String, tensor: String, found: String },
    #[error("{tensor} in {file} has the shape {found}, not {expected}")]
    WrongShape { file: String, tensor: String, found: String, expected: String },
    #[error("the offsets of {tensor} in {file} do not fit its shape")]
    WrongOffsets { file: String, tensor: String },
    #[error("{tensor} in {file} holds a number that is not finite")]
    NotFinite { file: String, tensor: String },
    #[error("cannot download {url}: {cause}")]
    Offline { url: String, cause: OfflineCause },
    #[error("cannot download {url}: the server answered with status {status}")]
    Refused { url: String, status: u16 },
    #[error("cannot download {url}: the server does not send the part of the file that it is asked for")]
    RangeIgnored { url: String },
    #[error("the weights at {url} are not the published ones: their SHA-256 is {found}, not {expected}")]
    WrongChecksum { url: String, found: String, expected: String },
    #[error("the download was stopped")]
    Stopped,
}

/// Why the hub is out of reach.
#[derive(Debug, thiserror::Error)]
pub enum OfflineCause {
    /// The user has forbidden downloads.
    #[error("HF_HUB_OFFLINE is set")]
    Forbidden,
    /// The connection could not be made, or it broke or timed out.
    #[error(transparent)]
    Connection(io::Error),
}
