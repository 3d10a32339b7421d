//! Noticing that a target doesn't match its input: it is shifted, flipped, or of another picture.

mod alignment;
mod thumbnail;

use scumble_pictures::{Frame, codecs::PairFiles};

use self::thumbnail::{Flip, Likeness, Thumbnail};
use super::{Pair, Visibility};
use crate::Event;

/// Another reading of a target is believed if its mean likeness is above the first, and beats the pair's by the second.
const LEAST_LIKENESS: f32 = 0.3;
const LEAST_LEAD: f32 = 0.1;
/// Pictures of different things seldom pass this in any respect.
const UNRELATED: f32 = 0.2;
/// A look keeps brightness if it passes the first in most pairs. A pair below the second is then not of that look.
const KEPT_BRIGHTNESS: f32 = 0.8;
const LOST_BRIGHTNESS: f32 = 0.3;
/// So many of the least alike targets are compared with every input, so that the work grows only with the pairs.
const MOST_SEARCHES: usize = 32;

/// What is kept of a pair, to compare it with itself and with the others.
pub(super) struct Survey {
    input: Option<Thumbnail>,
    target: Option<Thumbnail>,
    /// How far right and down the target seems to have moved.
    shift: Option<[i32; 2]>,
}

/// What is wrong with a target.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Mismatch {
    Flipped(Flip),
    /// It is more like the input of the pair with this index.
    BelongsTo(usize),
    Shifted([i32; 2]),
    Unrelated,
}

impl Survey {
    pub fn new(pair: &Pair, visibility: &Visibility) -> Self {
        Self {
            input: Thumbnail::new(&pair.input),
            target: Thumbnail::new(&pair.target),
            shift: alignment::shift(pair, visibility),
        }
    }

    /// Of this pair's input and any target.
    fn likeness(&self, target: Option<&Thumbnail>) -> Option<Likeness> {
        self.input.as_ref()?.likeness(target?)
    }

    /// The flip, or the one of these other pairs, that clearly suits the target best.
    fn better_match(&self, own: Option<Likeness>, others: &[Survey]) -> Option<Mismatch> {
        let target = self.target.as_ref()?;
        let flips = Flip::ALL.map(|flip| (Mismatch::Flipped(flip), self.likeness(Some(&target.flipped(flip)))));
        let partners = others.iter().map(|other| other.likeness(Some(target)));
        let partners = partners.enumerate().map(|(index, likeness)| (Mismatch::BelongsTo(index), likeness));

        let mut best = None;
        let mut highest = LEAST_LIKENESS.max(own?.mean() + LEAST_LEAD);
        for (mismatch, likeness) in flips.into_iter().chain(partners) {
            if let Some(mean) = likeness.map(Likeness::mean).filter(|&mean| mean > highest) {
                best = Some(mismatch);
                highest = mean;
            }
        }
        best
    }

    fn is_unrelated(&self, own: Option<Likeness>, look_keeps_brightness: bool) -> bool {
        let (Some(input), Some(target), Some(own)) = (&self.input, &self.target, own) else { return false };
        let is_unlike = own.highest() < UNRELATED || (look_keeps_brightness && own.brightness < LOST_BRIGHTNESS);
        is_unlike && input.has_features_under(target)
    }
}

/// A warning for each pair that doesn't match. There is a survey for each pair of files.
pub(super) fn events(files: &[&PairFiles], surveys: &[Survey], learns_alpha: bool, is_aligned: bool) -> Vec<Event> {
    // A drawing may lie wholly in alpha, with no trace of the input in its colour.
    let is_believed = |mismatch: &Mismatch| !(learns_alpha && *mismatch == Mismatch::Unrelated);
    let mut events = Vec::new();
    let mut is_shifted = false;
    for (mismatch, pair) in mismatches(surveys).into_iter().zip(files) {
        let Some(mismatch) = mismatch.filter(is_believed) else { continue };
        events.push(Event::Warning(describe(mismatch, pair, files)));
        is_shifted |= matches!(mismatch, Mismatch::Shifted(_));
    }
    events.extend((is_shifted && !is_aligned).then_some(Event::NeedsAlignment));
    events
}

fn mismatches(surveys: &[Survey]) -> Vec<Option<Mismatch>> {
    let own: Vec<Option<Likeness>> = surveys.iter().map(|survey| survey.likeness(survey.target.as_ref())).collect();
    let keeping_brightness = own.iter().flatten().filter(|likeness| likeness.brightness > KEPT_BRIGHTNESS).count();
    let look_keeps_brightness = 2 * keeping_brightness >= surveys.len();

    let mean = |index: usize| own[index].map_or(f32::INFINITY, Likeness::mean);
    let mut least_alike: Vec<usize> = (0..surveys.len()).collect();
    least_alike.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)));
    least_alike.truncate(MOST_SEARCHES);

    let mismatch = |(index, survey): (usize, &Survey)| {
        let others = if least_alike.contains(&index) { surveys } else { &[] };
        let unrelated = survey.is_unrelated(own[index], look_keeps_brightness).then_some(Mismatch::Unrelated);
        survey.better_match(own[index], others).or(survey.shift.map(Mismatch::Shifted)).or(unrelated)
    };
    surveys.iter().enumerate().map(mismatch).collect()
}

fn describe(mismatch: Mismatch, pair: &PairFiles, all: &[&PairFiles]) -> String {
    let target = pair.target.display();
    let input = pair.input.path.display();
    match mismatch {
        Mismatch::Flipped(flip) => {
            let how = match flip {
                Flip::UpsideDown => "upside down",
                Flip::Mirrored => "mirrored",
                Flip::HalfTurn => "turned by 180 degrees",
            };
            format!("{target} seems {how} beside {input}; turn it back, or the look will be muddy")
        }
        Mismatch::BelongsTo(index) => {
            let partner = all[index].input.path.display();
            format!("{target} seems made from {partner}, not from {input}; rename it, or the look will be muddy")
        }
        Mismatch::Shifted([right, down]) => format!(
            "{target} seems shifted by ({right}, {down}) pixels from {input}; align them, or the look will be blurry"
        ),
        Mismatch::Unrelated => {
            format!("{target} doesn't seem made from {input}; replace it or leave it out, or the look will be muddy")
        }
    }
}

/// How much colour changes around a pixel. Unlike colour, that survives most looks. `None` beside a hidden pixel.
fn edge_strength(frame: &Frame, x: usize, y: usize) -> Option<f32> {
    let at = |x: usize, y: usize| {
        let pixel = frame.pixels.unit(y.min(frame.height - 1) * frame.width + x.min(frame.width - 1));
        (pixel[3] > 0.0).then_some(pixel)
    };
    at(x, y)?;
    let across = colour_gap(at(x + 1, y)?, at(x.saturating_sub(1), y)?);
    let down = colour_gap(at(x, y + 1)?, at(x, y.saturating_sub(1))?);
    Some((across + down).sqrt())
}

fn colour_gap(a: [f32; 4], b: [f32; 4]) -> f32 {
    (0..3).map(|channel| (a[channel] - b[channel]).abs()).sum()
}
