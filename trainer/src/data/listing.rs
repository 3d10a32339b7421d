//! Finding the pairs on disk, and deciding which are trained on and which are held back.

use std::path::{Path, PathBuf};

use scumble_pictures::{
    codecs::{self, Concern, DepthEncoding, PairFiles, PictureError, PictureFile, ReadOptions, Warning},
    files::Inputs,
};

use super::unpainted;
use crate::{Event, Job, Settings, TrainError};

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

#[derive(Clone)]
pub(super) struct ListedPair {
    pub files: PairFiles,
    pub role: Role,
}

/// Pairs on disk, each with its role.
#[derive(Clone)]
pub(crate) struct Listing {
    pub(super) pairs: Vec<ListedPair>,
    /// Set if the pairs have depth, and it is to be used.
    pub depth: Option<DepthEncoding>,
    /// They read that depth, or none, and say whether guides are read.
    pub(super) options: ReadOptions,
    pub(super) has_validation: bool,
    /// Whether the one pair is a painting, as its own before and after.
    pub(super) is_painting: bool,
    is_painted: bool,
    /// The user's pictures that have no partner.
    pub(super) unpainted: Vec<PictureFile>,
    /// Every picture that was found, whether or not it is used.
    pub inputs: Inputs,
}

impl Listing {
    /// A look that `is_painted` reads no depth or guide, and nor do cells.
    pub fn new(job: &Job, is_painted: bool, observer: &mut dyn FnMut(Event)) -> Result<Self, TrainError> {
        let mut inputs = Inputs::default();
        let is_painting = job.painting.is_some();
        let training = match &job.painting {
            Some(folder) if folder.is_dir() => return Err(TrainError::PaintingIsFolder(folder.clone())),
            Some(painting) => find_pairs(painting, painting, &mut inputs, observer)?,
            None => find_pairs(&job.input, &job.target, &mut inputs, observer)?,
        };
        let unpainted = unpainted::list(&job.also, &mut inputs, observer)?;
        inputs.extend(&job.settings.features);
        let has_cells = job.settings.network.as_ref().is_some_and(|network| network.plan().has_cells());
        let reads_colour_alone = is_painted || has_cells;
        let offers_guide = job.settings.guide && training.iter().any(|files| files.input.guide.is_some());
        if offers_guide && reads_colour_alone {
            observer(Event::Notice("a painted look reads colour alone, so the guides are not used".into()));
        }
        let depth = if reads_colour_alone { None } else { choose_depth(&training, &job.settings, observer) };
        let has_validation = job.validation.is_some() && !is_painting;
        let count = training.len();
        let mut pairs = Vec::new();
        for (index, files) in training.into_iter().enumerate() {
            let role = if has_validation || is_painting { Role::Train } else { role_among(count, index) };
            pairs.push(ListedPair { files, role });
        }
        if let Some([input, target]) = job.validation.as_ref().filter(|_| has_validation) {
            for files in find_pairs(input, target, &mut inputs, observer)? {
                pairs.push(ListedPair { files, role: Role::Score });
            }
        }

        if depth.is_some()
            && let Some([with, without]) = one_with_and_one_without(&pairs, |input| has_depth(input, &job.settings))
        {
            return Err(TrainError::MixedDepth(with, without));
        }
        let mut options = job.settings.reading.with_depth(depth);
        options.guide = offers_guide && !reads_colour_alone;
        if options.guide
            && let Some([with, without]) = one_with_and_one_without(&pairs, |input| input.guide.is_some())
        {
            return Err(TrainError::MixedGuides(with, without));
        }
        Ok(Self { pairs, depth, options, has_validation, is_painting, is_painted, unpainted, inputs })
    }

    /// Whether the pairs have guides, and they are to be used.
    pub fn has_guide(&self) -> bool {
        self.options.guide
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
        if !self.has_validation && !self.is_painting {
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
        let options = &self.options;
        let other_flags = [
            options.ignore_alpha.then(|| " --ignore-alpha".to_owned()),
            options.layer.as_ref().map(|name| format!(" --exr-layer {name}")),
            options.depth_layer.as_ref().map(|name| format!(" --depth-layer {name}")),
            options.depth_packing.map(|order| format!(" --depth-packing {order:?}").to_lowercase()),
            options.guide.then(|| ", guides (no --no-guide)".to_owned()),
            options.guide_layer.as_ref().map(|name| format!(" --guide-layer {name}")),
            options.align.then(|| " --align".to_owned()),
            self.is_painted.then(|| if self.is_painting { " --painting" } else { " --loss paint" }.to_owned()),
        ];
        format!("{depth}{} and {validation}", other_flags.into_iter().flatten().collect::<String>())
    }
}

fn find_pairs(
    input: &Path,
    target: &Path,
    inputs: &mut Inputs,
    observer: &mut dyn FnMut(Event),
) -> Result<Vec<PairFiles>, PictureError> {
    let pairing = codecs::pair(input, target)?;
    for files in &pairing.pairs {
        inputs.extend(files.input.paths().chain([&files.target]));
    }
    inputs.extend(&pairing.alone);
    for path in &pairing.alone {
        observer(Event::Warning(format!("{} has no partner, so it is left out", path.display())));
    }
    for warning in pairing.left_out {
        inputs.add(&warning.path);
        observer(Event::PictureWarning(warning));
    }
    Ok(pairing.pairs)
}

/// What depth holds, if the pairs have any and it is to be used.
fn choose_depth(pairs: &[PairFiles], settings: &Settings, observer: &mut dyn FnMut(Event)) -> Option<DepthEncoding> {
    let encoding = settings.depth?;
    let inputs = || pairs.iter().map(|files| &files.input);
    if inputs().any(|input| has_depth(input, settings)) {
        return Some(encoding);
    }
    if let Some(input) = inputs().find(|input| input.depth_file(&settings.reading).is_some()) {
        observer(Event::PictureWarning(Warning::new(&input.path, Concern::UnusedDepthPass)));
    } else if let Some(name) = &settings.reading.depth_layer {
        observer(Event::Warning(format!("no input has a layer called {name}, so the look is learned without depth")));
    }
    None
}

/// A style that learns from depth always needs it, and renderers add a depth pass to an EXR unasked. So that pass
/// counts only if the settings say something about depth.
fn has_depth(input: &PictureFile, settings: &Settings) -> bool {
    let is_pass_wanted = settings.depth != Some(DepthEncoding::Reversed) || settings.reading.depth_layer.is_some();
    input.depth.is_some() || (is_pass_wanted && input.depth_file(&settings.reading).is_some())
}

/// The role of one of so many pairs, when none were given for validation. Those that are scored are evenly spaced.
fn role_among(count: usize, index: usize) -> Role {
    if count < ENOUGH_PAIRS {
        return Role::Split;
    }
    let spacing = count / count.div_ceil(HELD_SHARE);
    if index % spacing == spacing / 2 { Role::Score } else { Role::Train }
}

/// An input that has something and one that doesn't, if there are both.
fn one_with_and_one_without(pairs: &[ListedPair], has: impl Fn(&PictureFile) -> bool) -> Option<[PathBuf; 2]> {
    let find = |wanted| pairs.iter().map(|pair| &pair.files.input).find(|input| has(input) == wanted);
    Some([find(true)?.path.clone(), find(false)?.path.clone()])
}
