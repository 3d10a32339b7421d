//! Writing files whole or not at all, and never over a file that was read.
//!
//! A job notes what it reads in [`Inputs`], checks its outputs against them before it starts work, and writes through
//! a [`Batch`] that they give it.
//!
//! ```
//! use scumble_pictures::files::{self, Inputs};
//! # let folder = tempfile::tempdir()?;
//! # let source = folder.path().join("source.txt");
//! # let result = folder.path().join("result.txt");
//! # files::write(&source, "quiet")?;
//!
//! let mut inputs = Inputs::default();
//! inputs.add(&source);
//! assert!(inputs.check_outputs([&source]).is_err());
//! inputs.check_outputs([&result])?;
//!
//! let mut batch = inputs.batch();
//! batch.add(&result, std::fs::read_to_string(&source)?.to_uppercase())?;
//! batch.commit()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod identity;
mod inputs;
mod temporary;

pub use batch::{Batch, WriteError, write};
pub use inputs::{Inputs, OutputError};
pub use temporary::{ScratchFile, ScratchFolder, abandon};
