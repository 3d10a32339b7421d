//! `scumble graph`.

mod compile;
mod preview;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use scumble_graph::{Graph, NodeId};
use scumble_pictures::files::{self, Inputs};

use crate::options;

/// Compile, preview and convert shader graphs
#[derive(Subcommand)]
#[command(after_help = "Example:\n  scumble graph preview data/graphs/marble.json --out marble.png\n\n\
A FILE is in Scumble's form, ENIGMA's or SparkEngine's.")]
pub enum Command {
    Compile(compile::Compile),
    Preview(preview::Preview),
    Convert(Convert),
    /// List every kind of node, as Markdown
    #[command(after_help = "Example:\n  scumble graph nodes")]
    Nodes,
}

/// Save a graph in Scumble's form
#[derive(Args)]
#[command(
    after_help = "Examples:\n  scumble graph convert theirs.json --out mine.json\n  scumble graph convert mine.json --out mine.pb"
)]
pub struct Convert {
    /// The graph
    file: PathBuf,
    /// The file to write: JSON if its name ends with .json, and otherwise binary protobuf
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Compile(command) => command.run(),
            Self::Preview(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Nodes => {
                say!("{}", scumble_graph::node_reference().trim_end());
                Ok(())
            }
        }
    }
}

impl Convert {
    fn run(self) -> Result<()> {
        let mut inputs = Inputs::default();
        inputs.add(&self.file);
        options::check_outputs(&inputs, [&self.out])?;
        let bytes = load(&self.file)?.to_bytes_for(&self.out)?;
        files::write(&self.out, bytes)?;
        say!("{}", self.out.display());
        Ok(())
    }
}

pub fn load(file: &Path) -> Result<Graph> {
    Graph::load(file).with_context(|| file.display().to_string())
}

/// `7`, or `7:Edge`.
fn node_output(text: &str) -> Result<(NodeId, String), &'static str> {
    let (id, output) = text.split_once(':').unwrap_or((text, ""));
    let id = id.trim().parse().map_err(|_| "write a node's id, or its id and an output, as in 7:Edge")?;
    Ok((id, output.into()))
}
