//! Pairing two lists of pictures by name.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{
    Concern, PictureError, PictureFile, ReadOptions, Warning, error::check_same_size, list_with, listing::comparable,
    read_with,
};
use crate::align::{self, Alignment};
use crate::{Frame, depth::DepthEncoding};

/// How many of a folder's pictures an error names.
const NAMES_SHOWN: usize = 4;

/// A target shows what its input hides if their details there correlate by this much, with either sign.
const LEAST_CORRELATION: f64 = 0.3;

/// And by so many standard errors, which a few pixels don't reach by chance.
const LEAST_STANDARD_ERRORS: f64 = 4.0;

/// The share of a target that must be clear for its alpha to be paint, and not junk that is 0 here and there.
const LEAST_HOLES: f64 = 0.01;

/// A before and an after picture on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairFiles {
    /// Before.
    pub input: PictureFile,
    /// After.
    pub target: PathBuf,
}

/// A pair in memory. Its pictures are of one size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// With its depth.
    pub input: Frame,
    /// After.
    pub target: Frame,
    /// The input's.
    pub guide: Option<Frame>,
    /// The input's, before aligning cut any part of it off.
    pub height: usize,
}

impl Pair {
    /// Two pictures of one size, with no guide.
    pub fn new(input: Frame, target: Frame) -> Self {
        Self { height: input.height, input, target, guide: None }
    }
}

impl PairFiles {
    /// Reads the input, as [`PictureFile::read`] does, and the target, which must be of the same size.
    pub fn read(&self, depth: Option<DepthEncoding>) -> Result<[Frame; 2], PictureError> {
        let pair = self.read_with(&ReadOptions::default().with_depth(depth), &mut Vec::new())?;
        Ok([pair.input, pair.target])
    }

    /// Reads both as [`PairFiles::read`] does, with options, and adds to `warnings`.
    ///
    /// A target that shows what the input's alpha hides was made from all of the input. That alpha is then not
    /// transparency, and the input is read as opaque.
    pub fn read_with(&self, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Result<Pair, PictureError> {
        let input = self.input.read_with(options, warnings)?;
        let guide = self.input.read_guide(&input, options, warnings)?;
        let ignore_alpha = options.ignore_alpha && !self.has_target_its_own_alpha(options)?;
        let target = read_with(&self.target, &ReadOptions { ignore_alpha, ..options.clone() }, warnings)?;
        let mut pair = Pair { guide, ..Pair::new(input, target) };
        if options.align {
            self.align(&mut pair, warnings)?;
        }
        let Pair { input, target, .. } = &mut pair;
        check_same_size([&self.input.path, &self.target], [input.size(), target.size()])?;

        let is_revealed = |index| input.pixels.is_hidden(index) && !target.pixels.is_hidden(index);
        if (0..input.area()).any(is_revealed) {
            let options = ReadOptions { ignore_alpha: true, ..options.clone() };
            let whole = read_with(&self.input.path, &options, &mut Vec::new())?;
            let is_pair_revealed =
                |&index: &usize| index % input.width > 0 && is_revealed(index - 1) && is_revealed(index);
            if whole.size() == input.size() && share_detail(&whole, target, (0..input.area()).filter(is_pair_revealed))
            {
                input.pixels = whole.pixels;
                warnings.push(Warning::new(&self.input.path, Concern::JunkAlpha));
            } else {
                warnings.push(Warning::new(&self.input.path, Concern::HiddenUnderTarget));
            }
        }
        Ok(pair)
    }

    fn align(&self, pair: &mut Pair, warnings: &mut Vec<Warning>) -> Result<(), PictureError> {
        let Pair { input, target, guide, .. } = pair;
        let alignment = align::find(input, target).map_err(|cause| PictureError::Unaligned {
            paths: [self.input.path.clone(), self.target.clone()],
            cause: cause.to_string(),
        })?;
        let change = if alignment != Alignment::IDENTITY {
            alignment.to_string()
        } else if input.size() != target.size() {
            "cut or padded at the right or the bottom".into()
        } else {
            return Ok(());
        };
        warnings.push(Warning::new(&self.target, Concern::Aligned(change)));
        *guide = guide.take().map(|guide| guide.crop(alignment.shared_part(input.size(), target.size())));
        [*input, *target] = alignment.undo(input, target);
        Ok(())
    }

    /// Whether the input has an alpha to ignore, and the target has holes of its own, as one that is painted in part has.
    fn has_target_its_own_alpha(&self, options: &ReadOptions) -> Result<bool, PictureError> {
        let as_stated = ReadOptions { ignore_alpha: false, ..options.clone() };
        let mut warnings = Vec::new();
        let input = read_with(&self.input.path, &as_stated, &mut warnings)?;
        let was_all_hidden = warnings.iter().any(|warning| matches!(warning.concern, Concern::AllHidden));
        if input.is_opaque() && !was_all_hidden {
            return Ok(false);
        }
        let target = read_with(&self.target, &as_stated, &mut Vec::new())?;
        if input.size() != target.size() {
            return Ok(false);
        }
        let is_hole = |&index: &usize| target.pixels.is_hidden(index) && !input.pixels.is_hidden(index);
        Ok((0..input.area()).filter(is_hole).count() as f64 >= LEAST_HOLES * input.area() as f64)
    }
}

/// Whether two pictures grow brighter and darker together, from the pixel to the left of each of these to that one, by
/// Pearson's coefficient. Two unrelated gradients would agree in brightness itself.
fn share_detail(a: &Frame, b: &Frame, indices: impl Iterator<Item = usize> + Clone) -> bool {
    let brightness = |frame: &Frame, index| frame.pixels.eight(index)[..3].iter().copied().map(f64::from).sum::<f64>();
    let step = |frame: &Frame, index| brightness(frame, index) - brightness(frame, index - 1);
    let count = indices.clone().count() as f64;
    let mean = |value: &dyn Fn(usize) -> f64| indices.clone().map(value).sum::<f64>() / count;
    let mean_a = mean(&|index| step(a, index));
    let mean_b = mean(&|index| step(b, index));
    let deviation_a = |index| step(a, index) - mean_a;
    let deviation_b = |index| step(b, index) - mean_b;
    let covariance = mean(&|index| deviation_a(index) * deviation_b(index));
    let spread = (mean(&|index| deviation_a(index).powi(2)) * mean(&|index| deviation_b(index).powi(2))).sqrt();
    covariance.abs() > spread * LEAST_CORRELATION.max(LEAST_STANDARD_ERRORS / count.sqrt())
}

/// What [`pair`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pairing {
    /// At least one pair, in order of name.
    pub pairs: Vec<PairFiles>,
    /// Pictures in a folder that have no partner.
    pub alone: Vec<PathBuf>,
    /// The other pictures in the folders that were left out, each with the reason.
    pub left_out: Vec<Warning>,
}

/// Pairs the pictures at two paths by name, ignoring case and extension. Two files are a pair whatever their names.
pub fn pair(input: &Path, target: &Path) -> Result<Pairing, PictureError> {
    let mut left_out = Vec::new();
    let mut inputs = list_with(input, &mut left_out)?;
    let targets = list_with(target, &mut left_out)?;
    if !input.is_dir() && !target.is_dir() {
        let only_pair = PairFiles { input: inputs.remove(0), target: target.into() };
        return Ok(Pairing { pairs: vec![only_pair], alone: Vec::new(), left_out });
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
    Ok(Pairing { pairs, alone, left_out })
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
