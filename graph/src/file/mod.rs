//! Reading graphs in all three forms, and writing ours.
//!
//! Every form is first read into the messages of `proto/graph.proto`, so one check serves them all.

mod check;
mod cycles;
mod import;
mod outline;
mod read;
mod rebuild;
mod write;

use std::path::Path;

pub use self::read::Draft;
pub(crate) use self::{import::ImportError, read::MAX_FILE_BYTES};
use crate::{Graph, Problems};

/// The newest of our form, which added labels. A graph without any is written as version 1.
pub(crate) const VERSION: u32 = 2;

#[allow(clippy::all, reason = "generated")]
mod schema {
    include!(concat!(env!("OUT_DIR"), "/scumble.rs"));
    include!(concat!(env!("OUT_DIR"), "/scumble.serde.rs"));
}

impl Graph {
    /// Reads a file in our form, ENIGMA's or SparkEngine's, whatever its name ends with.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Draft::load(path.as_ref())?.check()
    }

    /// Reads the contents of such a file, and finds every fault at once.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Problems> {
        Draft::read(bytes)?.check()
    }
}
