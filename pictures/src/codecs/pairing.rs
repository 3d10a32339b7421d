//! Pairing two lists of pictures by name.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{PictureError, PictureFile, error::check_same_size, list, listing::comparable, read};
use crate::{Frame, depth::DepthEncoding};

/// How many of a folder's pictures an error names.
const NAMES_SHOWN: usize = 4;

/// A before and an after picture on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairFiles {
    /// Before.
    pub input: PictureFile,
    /// After.
    pub target: PathBuf,
}

impl PairFiles {
    /// Reads the input, as [`PictureFile::read`] does, and the target, which must be of the same size.
    pub fn read(&self, depth: Option<DepthEncoding>) -> Result<[Frame; 2], PictureError> {
        let input = self.input.read(depth)?;
        let target = read(&self.target)?;
        check_same_size([&self.input.path, &self.target], [input.size(), target.size()])?;
        Ok([input, target])
    }
}

/// What [`pair`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pairing {
    /// At least one pair, in order of name.
    pub pairs: Vec<PairFiles>,
    /// Pictures in a folder that have no partner.
    pub alone: Vec<PathBuf>,
}

/// Pairs the pictures at two paths by name, ignoring case and extension. Two files are a pair whatever their names.
pub fn pair(input: &Path, target: &Path) -> Result<Pairing, PictureError> {
    let mut inputs = list(input)?;
    let targets = list(target)?;
    if !input.is_dir() && !target.is_dir() {
        let only_pair = PairFiles { input: inputs.remove(0), target: target.into() };
        return Ok(Pairing { pairs: vec![only_pair], alone: Vec::new() });
    }

    let mut unpaired_targets = BTreeMap::new();
    for file in &targets {
        unpaired_targets.insert(comparable(&file.name), file.path.clone());
    }
    let mut pairs = Vec::new();
    let mut alone = Vec::new();
    for file in &inputs {
        match unpaired_targets.remove(&comparable(&file.name)) {
            Some(target) => pairs.push(PairFiles { input: file.clone(), target }),
            None => alone.push(file.path.clone()),
        }
    }
    if pairs.is_empty() {
        return Err(PictureError::NoPairs(first_names(&inputs), first_names(&targets)));
    }
    alone.extend(unpaired_targets.into_values());
    Ok(Pairing { pairs, alone })
}

/// Such as `a.png, b.png, c.png, d.png and 3 more`.
fn first_names(files: &[PictureFile]) -> String {
    let shown = files.iter().take(NAMES_SHOWN);
    let names: Vec<_> = shown.map(|file| file.path.file_name().unwrap_or_default().to_string_lossy()).collect();
    match files.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
