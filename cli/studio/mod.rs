mod trainer;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

/// Edit graphs and train looks in a window
#[derive(Args)]
#[command(after_help = "Examples:\n  scumble studio\n  scumble studio data/graphs/lava.json")]
pub struct Studio {
    /// A graph in Scumble's form, ENIGMA's or SparkEngine's, or the name of a new one
    file: Option<PathBuf>,
}

impl Studio {
    pub fn run(self) -> Result<()> {
        Ok(scumble_studio::studio(self.file, trainer::trainer())?)
    }
}
