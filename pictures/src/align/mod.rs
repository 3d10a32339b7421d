//! Finding and undoing the shift, crop and change of size between a before and its after.
//!
//! A look may change every colour, so the pictures are compared by the directions of their edges (`edges.rs`).
//! `search.rs` tries every plausible alignment on thumbnails, `refine.rs` follows the best ones to finer levels, and
//! `snap.rs` prefers a simple alignment, such as the identity, to one that is not clearly better.

mod alignment;
mod edges;
mod error;
mod level;
mod newton;
mod pyramid;
mod refine;
mod resample;
mod search;
mod snap;
#[cfg(test)]
mod tests;
mod undo;

pub use self::{alignment::Alignment, error::AlignError, undo::resized};
use self::{level::Level, pyramid::Pyramid};
use crate::Frame;

/// The most that a side may grow or shrink by: a resize by 4 of a crop to half, or of as much padding.
const MOST_SIZE_RATIO: usize = 8;
/// In standard deviations. The best of all the alignments of two unrelated pictures reaches about 9.
const LEAST_PROMINENCE: f64 = 12.0;
/// A pure resize needs less, since chance seldom picks that one alignment.
const LEAST_PROMINENCE_OF_RESIZE: f64 = 7.0;

/// Finds where the before lies in the after. Pixels with alpha 0 do not count.
///
/// Beside a resize, it looks for a crop or padding of up to a quarter on each side, and a shift of up to a tenth.
///
/// Pictures of one size never fail. If they are flat or unrelated, nothing shows that they have moved, so they get the
/// identity.
pub fn find(before: &Frame, after: &Frame) -> Result<Alignment, AlignError> {
    match match_edges(before, after) {
        Err(_) if before.size() == after.size() => Ok(Alignment::IDENTITY),
        result => result,
    }
}

fn match_edges(before: &Frame, after: &Frame) -> Result<Alignment, AlignError> {
    check_sizes(before.size(), after.size())?;
    let before = Pyramid::new(before);
    let after = Pyramid::new(after);
    if search::is_featureless(&before) {
        return Err(AlignError::FeaturelessBefore);
    }
    if search::is_featureless(&after) {
        return Err(AlignError::FeaturelessAfter);
    }

    let thumbnail = Level::new(&before, &after, search::thumbnail_spacing(before.size));
    let candidates = search::candidates(&thumbnail);
    let found = refine::coarse_to_fine(thumbnail, candidates);
    let alignment = snap::simplest(&found.level, found.alignment);
    let is_resize = alignment == Alignment::resize(before.size, after.size);
    let least_prominence = if is_resize { LEAST_PROMINENCE_OF_RESIZE } else { LEAST_PROMINENCE };
    if found.prominence < least_prominence {
        return Err(AlignError::Unrelated);
    }
    Ok(alignment)
}

fn check_sizes(before: [usize; 2], after: [usize; 2]) -> Result<(), AlignError> {
    for size in [before, after] {
        if !search::has_thumbnail(size) {
            return Err(AlignError::TooSmall { size });
        }
    }
    let is_far_apart = |axis: usize| before[axis].max(after[axis]) > MOST_SIZE_RATIO * before[axis].min(after[axis]);
    if is_far_apart(0) || is_far_apart(1) {
        return Err(AlignError::SizesFarApart { before, after });
    }
    Ok(())
}
