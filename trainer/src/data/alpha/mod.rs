//! Whether the targets' transparency is a part of the look, or only marks what was left unpainted.
//!
//! A look can make a hole only from what it sees. So holes that a simple rule of colour, depth and edges predicts, even
//! right beside their borders, belong to the look. A painter's borders cut across the picture, and no such rule finds
//! them.

mod evidence;
mod regression;

pub(super) use self::evidence::Evidence;
use self::{evidence::Sample, regression::Logistic};
use super::{
    Pair,
    visible::{alpha, hide},
};
use crate::Alpha;

/// Coverage below this is a hole.
const HOLE: f32 = 1.0 / 32.0;
/// Paint is lines if less than this share of it lies well inside its borders.
const LEAST_INTERIOR: f32 = 0.25;
/// Paint is one ink if none of its channels varies by more than this.
const INK_SPREAD: f32 = 0.05;
/// The rule must be right this often over the whole picture, and this often beside the borders. Chance is a half.
const LEAST_ACCURACY: f32 = 0.9;
const LEAST_BORDER_ACCURACY: f32 = 0.8;
/// Where a target is painted in part, a pixel with less than this share of the usual coverage is the brush's soft edge.
const SOLID: f32 = 0.9;

/// What the targets' alpha is taken to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It differs from the inputs', but makes no holes.
    Translucent,
    /// Thin marks, or marks of one colour, on a clear sheet.
    Drawing,
    /// Holes that follow from the inputs.
    Keyed,
    PartlyPainted,
}

impl Verdict {
    /// `evidence` has an entry for each pair whose target's alpha differs from its input's.
    pub(super) fn new(evidence: &[&Evidence]) -> Self {
        let holed: Vec<&Evidence> = evidence.iter().copied().filter(|pair| pair.has_holes).collect();
        if holed.is_empty() {
            return Self::Translucent;
        }
        let painted: usize = holed.iter().map(|pair| pair.painted).sum();
        let interior: usize = holed.iter().map(|pair| pair.interior).sum();
        let samples: Vec<&Sample> = holed.iter().flat_map(|pair| &pair.samples).collect();
        if interior as f32 <= LEAST_INTERIOR * painted as f32 || is_one_ink(&samples) {
            Self::Drawing
        } else if are_explained(&samples) {
            Self::Keyed
        } else {
            Self::PartlyPainted
        }
    }

    pub fn alpha(self) -> Alpha {
        match self {
            Self::Translucent | Self::Drawing | Self::Keyed => Alpha::Learn,
            Self::PartlyPainted => Alpha::Keep,
        }
    }

    pub fn notice(self) -> &'static str {
        match self {
            Self::Translucent => "the targets' alpha differs from the inputs', so alpha is learned",
            Self::Drawing => "the targets are drawings on a transparent sheet, so alpha is learned",
            Self::Keyed => "the targets' transparency follows from the inputs, so alpha is learned",
            Self::PartlyPainted => {
                "the targets seem painted only in part, so the look is learned from the paint and makes nothing \
                 transparent"
            }
        }
    }
}

fn is_one_ink(samples: &[&Sample]) -> bool {
    (0..3).all(|channel| {
        let values = samples.iter().filter(|sample| sample.is_painted).map(|sample| sample.paint[channel]);
        values.clone().fold(0.0, f32::max) - values.fold(1.0, f32::min) < INK_SPREAD
    })
}

fn are_explained(samples: &[&Sample]) -> bool {
    let features: Vec<&[f32]> = samples.iter().map(|sample| &sample.features[..]).collect();
    let labels: Vec<bool> = samples.iter().map(|sample| sample.is_painted).collect();
    let predictions = Logistic::new(&features).fit(&labels);
    // The mean of the accuracies on paint and on holes, so that always guessing the commoner one scores a half.
    let accuracy = |is_near_border: bool| {
        let mut right = [0_usize; 2];
        let mut all = [0_usize; 2];
        for (sample, &prediction) in samples.iter().zip(&predictions) {
            if sample.is_near_border == is_near_border {
                all[usize::from(sample.is_painted)] += 1;
                right[usize::from(sample.is_painted)] += usize::from(prediction == sample.is_painted);
            }
        }
        let share = |class: usize| if all[class] == 0 { 0.5 } else { right[class] as f32 / all[class] as f32 };
        (share(0) + share(1)) / 2.0
    };
    accuracy(false) >= LEAST_ACCURACY && accuracy(true) >= LEAST_BORDER_ACCURACY
}

/// Whether the target's alpha differs from the input's by more than rounding.
pub(super) fn changes_alpha(pair: &Pair) -> bool {
    (0..pair.input.area()).any(|index| alpha(&pair.input, index).abs_diff(alpha(&pair.target, index)) > 128)
}

/// The target's alpha as a share of the input's, up to 1. `None` where the input is hidden.
fn coverage(pair: &Pair, index: usize) -> Option<f32> {
    let before = alpha(&pair.input, index);
    (before > 0).then(|| (f32::from(alpha(&pair.target, index)) / f32::from(before)).min(1.0))
}

/// If the target is painted only in part, hides the soft edges of its paint. Their colour is coarsely rounded, and in
/// some programs mixed with the empty layer's.
pub(super) fn hide_soft_edges(pair: &mut Pair) {
    if pair.target.is_opaque() {
        return;
    }
    let coverages = || (0..pair.input.area()).filter_map(|index| coverage(pair, index));
    let is_partly_painted = 100 * coverages().filter(|&coverage| coverage < HOLE).count() >= coverages().count();
    if !is_partly_painted {
        return;
    }
    let least = SOLID * usual_coverage(coverages());
    for index in 0..pair.input.area() {
        if coverage(pair, index).is_some_and(|coverage| coverage < least) {
            hide(&mut pair.target, index);
        }
    }
}

/// Half of all the paint lies in pixels that are covered at least this much.
fn usual_coverage(coverages: impl Iterator<Item = f32>) -> f32 {
    let mut paint_by_level = [0.0; 256];
    for coverage in coverages {
        paint_by_level[(255.0 * coverage) as usize] += f64::from(coverage);
    }
    let mut left = paint_by_level.iter().sum::<f64>() / 2.0;
    for (level, paint) in paint_by_level.iter().enumerate().rev() {
        left -= paint;
        if left <= 0.0 {
            return level as f32 / 255.0;
        }
    }
    0.0
}
