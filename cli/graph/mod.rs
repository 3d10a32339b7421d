//! `scumble graph`.

mod bake;
mod compile;
mod device;
mod preview;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use scumble_graph::{Draft, Graph, NodeId, Problems, Texture};
use scumble_model::Frame;
use scumble_pictures::{codecs, files::Inputs};

use crate::options;

/// Compile, bake, preview and convert shader graphs
#[derive(Subcommand)]
#[command(after_help = "Example:\n  scumble graph preview data/graphs/marble.json --out marble.png\n\n\
A FILE is in Scumble's form, ENIGMA's or SparkEngine's.")]
pub enum Command {
    Compile(compile::Compile),
    Bake(bake::Bake),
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
            Self::Bake(command) => command.run(),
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
        let graph = load(&self.file, &mut inputs)?;
        options::check_outputs(&inputs, [&self.out])?;
        let mut batch = inputs.batch();
        batch.add(&self.out, graph.to_bytes_for(&self.out)?)?;
        batch.commit()?;
        say!("{}", self.out.display());
        Ok(())
    }
}

/// Reads a graph, warns of what is doubtful in it, and adds its file and its textures to `inputs`.
pub fn load(file: &Path, inputs: &mut Inputs) -> Result<Graph> {
    let name = || file.display().to_string();
    let draft = Draft::load(file).map_err(Problems::from).with_context(name)?;
    let graph = draft.check().with_context(name)?;
    for warning in draft.warnings.iter().chain(&graph.warnings()) {
        note!("warning: {}: {warning}", file.display());
    }
    inputs.add(file);
    inputs.extend(graph.texture_files(file));
    Ok(graph)
}

/// The picture in a slot of the graph in `file`. One that names none is white.
fn read_texture(file: &Path, texture: &Texture) -> Result<Frame> {
    match texture.file(file) {
        Some(path) => codecs::read_texture(&path).with_context(|| format!("a texture of {}", file.display())),
        None => Ok(Frame::from_fn(1, 1, |_, _| [255; 4])),
    }
}

/// `7`, or `7:Edge`.
fn node_output(text: &str) -> Result<(NodeId, String), &'static str> {
    let (id, output) = text.split_once(':').unwrap_or((text, ""));
    let id = id.trim().parse().map_err(|_| "write a node's id, or its id and an output, as in 7:Edge")?;
    Ok((id, output.into()))
}
