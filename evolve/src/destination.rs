//! Saving an outcome: its best graph, its contact sheet and its front.

use std::path::PathBuf;

use scumble_graph::{Graph, Purpose};
use scumble_pictures::{
    Frame,
    codecs::{self, PictureError},
    files::{Inputs, OutputError, WriteError},
};

use crate::{Outcome, Settings};

/// Why an outcome can't be saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SaveError {
    #[error("{} would hold a graph; end its name with .json, or with .pb for binary", .0.display())]
    GraphName(PathBuf),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Output(#[from] OutputError),
}

/// The files that an [`Outcome`] is saved to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Destination {
    /// For the best graph: JSON if the name ends with `.json`, and otherwise binary.
    pub graph: PathBuf,
    /// For every graph of the front, each named by its number of nodes, as in `7.json`.
    pub front_folder: Option<PathBuf>,
    /// What the run reads, which saving must not replace: the target, the start and its textures.
    pub inputs: Inputs,
}

impl Destination {
    /// With no folder for the front, and no inputs.
    pub fn new(graph: impl Into<PathBuf>) -> Self {
        Self { graph: graph.into(), front_folder: None, inputs: Inputs::default() }
    }

    /// Where [`Outcome::contact_sheet`] goes: `NAME.front.png`, beside the graph.
    pub fn contact_sheet(&self) -> PathBuf {
        self.graph.with_extension("front.png")
    }

    /// Every file that saving might replace, whatever the outcome.
    pub fn possible_files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.graph.clone(), self.contact_sheet()];
        files.extend((1..=Settings::NODE_LIMIT).filter_map(|nodes| self.front_file(nodes)));
        files
    }

    /// Finds out before a run whether its outcome could be saved. It makes the folders, and changes no file.
    pub fn check(&self) -> Result<(), SaveError> {
        self.inputs.check_outputs(self.possible_files())?;
        self.encode(&Graph::new("", Purpose::Unlit))?;
        let mut never_committed = self.inputs.batch();
        never_committed.add(&self.graph, "")?;
        never_committed.add(&self.contact_sheet(), "")?;
        if let Some(path) = self.front_file(1) {
            never_committed.add(&path, "")?;
        }
        Ok(())
    }

    /// No file is replaced until all have been written. The `target` is the picture that was bred towards.
    pub fn save(&self, outcome: &Outcome, target: &Frame) -> Result<(), SaveError> {
        let mut batch = self.inputs.batch();
        batch.add(&self.graph, self.encode(&outcome.best().graph)?)?;
        codecs::add(&mut batch, &self.contact_sheet(), &outcome.contact_sheet(target))?;
        for bred in &outcome.front {
            if let Some(path) = self.front_file(bred.graph.nodes().len()) {
                batch.add(&path, bred.graph.to_json())?;
            }
        }
        Ok(batch.commit()?)
    }

    /// The files in the front's folder that look like a part of this outcome and are not. Saving leaves them alone.
    pub fn stale_files(&self, outcome: &Outcome) -> Vec<PathBuf> {
        let sizes: Vec<_> = outcome.front.iter().map(|bred| bred.graph.nodes().len()).collect();
        let other_sizes = (1..=Settings::NODE_LIMIT).filter(|nodes| !sizes.contains(nodes));
        other_sizes.filter_map(|nodes| self.front_file(nodes)).filter(|path| path.exists()).collect()
    }

    fn front_file(&self, nodes: usize) -> Option<PathBuf> {
        self.front_folder.as_ref().map(|folder| folder.join(format!("{nodes}.json")))
    }

    fn encode(&self, graph: &Graph) -> Result<Vec<u8>, SaveError> {
        graph.to_bytes_for(&self.graph).map_err(|_| SaveError::GraphName(self.graph.clone()))
    }
}
