//! Following rough alignments from the thumbnail to finer levels, and dropping the worse ones on the way.

use super::{Alignment, edges::Edges, level::Level, newton};

/// The most cells in the finest level, which bounds the time. 1080p is matched at half its size.
const MOST_CELLS: f64 = 520_000.0;
/// Above this many cells, only the best alignment is followed.
const MOST_CELLS_WITH_RIVALS: usize = 60_000;
/// The most steps of Newton's method at one level.
const MOST_STEPS: usize = 6;
/// A step shorter than this many cells is the last.
const SHORTEST_STEP: f64 = 0.02;
/// How many cells away the agreement is taken to be that of chance.
const CHANCE_DISTANCE: isize = 3;
/// A finer level is believed if it keeps this share of the highest prominence so far.
const LEAST_LEVEL_SHARE: f64 = 0.7;
/// An alignment is followed further if it has this share of the best one's prominence.
const LEAST_RIVAL_SHARE: f64 = 0.5;

#[derive(Clone, Copy)]
struct Peak {
    alignment: Alignment,
    prominence: f64,
}

/// The best alignment of a pair.
pub(super) struct Match<'a> {
    pub alignment: Alignment,
    /// The finest level at which it matches well.
    pub level: Level<'a>,
    /// The highest that it had at any level: see [`prominence`].
    pub prominence: f64,
}

/// The best match that one or more candidates lead to.
pub(super) fn coarse_to_fine(thumbnail: Level, candidates: Vec<Alignment>) -> Match {
    let Level { before, after, mut spacing, .. } = thumbnail;
    let mut peaks = best_peaks(&thumbnail, candidates);
    let mut best = Match { alignment: peaks[0].alignment, level: thumbnail, prominence: peaks[0].prominence };

    while let Some(finer) = finer_spacing(spacing, before.size, peaks[0].alignment) {
        spacing = finer;
        let level = Level::new(before, after, spacing);
        if level.before_edges.vectors.len() > MOST_CELLS_WITH_RIVALS {
            peaks.truncate(1);
        }
        peaks = best_peaks(&level, peaks.iter().map(|peak| peak.alignment).collect());
        // Brush strokes and blur leave nothing to match at the finest levels.
        if peaks[0].prominence >= LEAST_LEVEL_SHARE * best.prominence {
            best = Match { alignment: peaks[0].alignment, level, prominence: best.prominence.max(peaks[0].prominence) };
        }
    }
    best
}

/// The spacing of the next level: at least half of this one. No cell is smaller than a pixel of either picture.
fn finer_spacing(spacing: f64, [width, height]: [usize; 2], alignment: Alignment) -> Option<f64> {
    let after_pixel = 1.0 / alignment.scale[0].min(alignment.scale[1]);
    let finest = ((width * height) as f64 / MOST_CELLS).sqrt().max(after_pixel).max(1.0);
    let ratio = spacing / finest;
    // A level that is hardly finer is not worth its time.
    (ratio > 1.2).then(|| spacing / ratio.powf(1.0 / ratio.log2().ceil()))
}

/// The distinct peaks near some alignments, from the best down to the last that rivals it: at least one.
fn best_peaks(level: &Level, starts: Vec<Alignment>) -> Vec<Peak> {
    let mut peaks: Vec<Peak> = starts.into_iter().map(|start| climb(level, start)).collect();
    peaks.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
    let mut kept = vec![peaks[0]];
    for peak in &peaks[1..] {
        let is_new = kept.iter().all(|other| level.distance(other.alignment, peak.alignment) > 1.0);
        if is_new && peak.prominence >= LEAST_RIVAL_SHARE * peaks[0].prominence {
            kept.push(*peak);
        }
    }
    kept
}

fn climb(level: &Level, mut alignment: Alignment) -> Peak {
    let mut after = level.after_edges(alignment);
    for _ in 0..MOST_STEPS {
        let previous = alignment;
        alignment = newton::step(level, previous, &after);
        if level.distance(previous, alignment) < SHORTEST_STEP {
            break;
        }
        after = level.after_edges(alignment);
    }
    Peak { alignment, prominence: prominence(&level.before_edges, &after) }
}

/// How far the agreement stands above the best a few cells away, in standard deviations.
///
/// Unrelated pictures agree too if both have a horizon or upright lines, but they still do when one is slid along.
fn prominence(before: &Edges, after: &Edges) -> f64 {
    let directions = [[1, 0], [1, 1], [0, 1], [-1, 1]];
    let slid = |direction: [isize; 2], distance| before.agreement(after, direction.map(|part| part * distance)).sum;
    let both_ways = |direction| (slid(direction, CHANCE_DISTANCE) + slid(direction, -CHANCE_DISTANCE)) / 2.0;
    let chance = directions.into_iter().map(both_ways).fold(0.0, f64::max);
    let agreement = before.agreement(after, [0, 0]);
    (agreement.sum - chance) / agreement.deviation()
}
