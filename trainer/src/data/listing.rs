//! Finding the pairs on disk, and deciding which are trained on and which are held back.

use std::path::Path;

use scumble_pictures::{
    codecs::{self, DepthEncoding, PairFiles, PictureError},
    files::Inputs,
};

use crate::{Job, TrainError};

/// With fewer pairs than this, a whole one can't be spared, and a side of each is held back.
const ENOUGH_PAIRS: usize = 8;
/// One picture, or one column, in so many is held back.
pub(super) const HELD_SHARE: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Train,
    Score,
    /// Trained on but for its right side.
    Split,
}

pub(super) struct ListedPair {
    pub files: PairFiles,
    pub role: Role,
}

/// Pairs on disk, each with its role.
pub(crate) struct Listing {
    pub(super) pairs: Vec<ListedPair>,
    /// Set if the pairs have depth, and it is to be used.
    pub depth: Option<DepthEncoding>,
    pub(super) has_validation: bool,
    /// Every picture that was found, whether or not it is used.
    pub inputs: Inputs,
}

impl Listing {
    pub fn new(job: &Job, warn: &mut dyn FnMut(String)) -> Result<Self, TrainError> {
        let mut inputs = Inputs::default();
        let training = find_pairs(&job.input, &job.target, &mut inputs, warn)?;
        let has_depth = training.iter().any(|files| files.input.depth.is_some());
        let has_validation = job.validation.is_some();
        let count = training.len();
        let mut pairs = Vec::new();
        for (index, files) in training.into_iter().enumerate() {
            let role = if has_validation { Role::Train } else { role_among(count, index) };
            pairs.push(ListedPair { files, role });
        }
        if let Some([input, target]) = &job.validation {
            for files in find_pairs(input, target, &mut inputs, warn)? {
                pairs.push(ListedPair { files, role: Role::Score });
            }
        }

        let depth = if has_depth { job.settings.depth } else { None };
        if depth.is_some() {
            check_depth_is_not_mixed(&pairs)?;
        }
        Ok(Self { pairs, depth, has_validation, inputs })
    }

    pub(super) fn trained_pairs(&self) -> usize {
        self.pairs.iter().filter(|pair| pair.role != Role::Score).count()
    }

    pub(super) fn is_for_validation(&self, pair: &ListedPair) -> bool {
        self.has_validation && pair.role == Role::Score
    }

    /// Drops the pairs in which nothing is visible, and chooses again which are held back. It fails if that leaves
    /// none to train on, or none of those given for validation.
    pub(super) fn leave_out_blank(
        &mut self,
        is_blank: &[bool],
        warn: &mut dyn FnMut(String),
    ) -> Result<(), TrainError> {
        let mut blank = Vec::new();
        for (pair, &is_blank) in std::mem::take(&mut self.pairs).into_iter().zip(is_blank) {
            if is_blank { blank.push(pair) } else { self.pairs.push(pair) }
        }
        for pair in blank {
            let is_replaceable =
                self.pairs.iter().any(|other| self.is_for_validation(other) == self.is_for_validation(&pair));
            let input = pair.files.input.path;
            let target = pair.files.target;
            if !is_replaceable {
                return Err(TrainError::NothingVisible { input, target });
            }
            warn(format!(
                "no pixel is visible both in {} and in {}, so they are left out",
                input.display(),
                target.display()
            ));
        }
        if !self.has_validation {
            let count = self.pairs.len();
            for (index, pair) in self.pairs.iter_mut().enumerate() {
                pair.role = role_among(count, index);
            }
        }
        Ok(())
    }

    /// How the pairs are read, in the words of the command line. Checkpoints store this text and compare it, so it must
    /// never change.
    pub fn reading(&self) -> String {
        let flag = |name, value: Option<f32>| value.map_or(String::new(), |value| format!(" --{name} {value}"));
        let depth = match self.depth {
            None => "no depth (--no-depth)".into(),
            Some(DepthEncoding::Reversed) => "--depth-kind reversed".into(),
            Some(DepthEncoding::Linear { near, far }) => {
                format!("--depth-kind linear{}{}", flag("near", near), flag("far", far))
            }
            Some(DepthEncoding::Standard { near_over_far }) => {
                format!("--depth-kind standard (near/far {near_over_far})")
            }
            Some(other) => format!("{other:?}"),
        };
        let validation = if self.has_validation { "--val-input" } else { "no --val-input" };
        format!("{depth} and {validation}")
    }
}

fn find_pairs(
    input: &Path,
    target: &Path,
    inputs: &mut Inputs,
    warn: &mut dyn FnMut(String),
) -> Result<Vec<PairFiles>, PictureError> {
    let pairing = codecs::pair(input, target)?;
    for files in &pairing.pairs {
        inputs.extend([&files.input.path, &files.target]);
        inputs.extend(&files.input.depth);
    }
    inputs.extend(&pairing.alone);
    for path in &pairing.alone {
        warn(format!("{} has no partner, so it is left out", path.display()));
    }
    Ok(pairing.pairs)
}

/// The role of one of so many pairs, when none were given for validation. Those that are scored are evenly spaced.
fn role_among(count: usize, index: usize) -> Role {
    if count < ENOUGH_PAIRS {
        return Role::Split;
    }
    let spacing = count / count.div_ceil(HELD_SHARE);
    if index % spacing == spacing / 2 { Role::Score } else { Role::Train }
}

fn check_depth_is_not_mixed(pairs: &[ListedPair]) -> Result<(), TrainError> {
    let inputs = || pairs.iter().map(|pair| &pair.files.input);
    let with = inputs().find(|input| input.depth.is_some());
    let without = inputs().find(|input| input.depth.is_none());
    match (with, without) {
        (Some(with), Some(without)) => Err(TrainError::MixedDepth(with.path.clone(), without.path.clone())),
        _ => Ok(()),
    }
}
