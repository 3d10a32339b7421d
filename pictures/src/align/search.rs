//! Trying every plausible scale and shift on thumbnails.

use std::ops::RangeInclusive;

use super::{
    Alignment,
    edges::Edges,
    level::{Level, grid},
    pyramid::Pyramid,
};

/// The cells in a thumbnail. The time of the search grows with its square.
const THUMBNAIL_CELLS: f64 = 3000.0;
const SHORTEST_THUMBNAIL_SIDE: f64 = 12.0;
/// How much of the before's width or height the after may span: below 1 is a crop, and above it padding.
const SPANS: RangeInclusive<f64> = 0.48..=1.56;
/// The largest shift beyond what a crop or padding explains, as a share of the side.
const MOST_SHIFT: f64 = 0.12;
/// The ratio between neighbouring scales. Half of it moves a thumbnail's border by less than a cell.
const SCALE_STEP: f64 = 1.05;
/// How many steps apart the scales across and down may be, unless the whole picture was stretched to a new shape.
const MOST_STRETCH_STEPS: f64 = 2.5;
/// How many of the best alignments are kept.
const CANDIDATES: usize = 8;
/// Alignments closer than this many cells would be refined to the same one.
const LEAST_DISTANCE: f64 = 2.5;

/// The side of a thumbnail's cells, in the pixels of a picture of this size.
pub(super) fn thumbnail_spacing([width, height]: [usize; 2]) -> f64 {
    ((width * height) as f64 / THUMBNAIL_CELLS).sqrt().max(1.0)
}

/// Whether a picture of this size has a thumbnail with enough rows and columns to match.
pub(super) fn has_thumbnail(size: [usize; 2]) -> bool {
    size[0].min(size[1]) as f64 / thumbnail_spacing(size) >= SHORTEST_THUMBNAIL_SIDE
}

/// Whether a picture's thumbnail has less than one clear edge in all.
pub(super) fn is_featureless(picture: &Pyramid) -> bool {
    let edges = Edges::new(picture, grid(picture.size, [thumbnail_spacing(picture.size); 2]));
    edges.agreement(&edges, [0, 0]).sum < 1.0
}

struct Candidate {
    alignment: Alignment,
    significance: f64,
}

/// Alignments that are worth refining, each good to about a cell of the thumbnail.
pub(super) fn candidates(thumbnail: &Level) -> Vec<Alignment> {
    let resize = Alignment::resize(thumbnail.before.size, thumbnail.after.size);
    let mut ranked: Vec<Candidate> =
        scales(resize.scale).into_iter().map(|scale| best_shift(thumbnail, scale)).collect();
    ranked.sort_by(|a, b| b.significance.total_cmp(&a.significance));

    let mut kept: Vec<Alignment> = Vec::new();
    for Candidate { alignment, .. } in ranked {
        let is_new = kept.iter().all(|&other| thumbnail.distance(other, alignment) > LEAST_DISTANCE);
        if is_new && kept.len() < CANDIDATES {
            kept.push(alignment);
        }
    }
    // A pure resize is the likeliest of all, and some looks match only at finer levels.
    kept.push(resize);
    kept
}

/// The scales to try, given that of a pure resize.
fn scales(resize: [f64; 2]) -> Vec<[f64; 2]> {
    let steps_to = |ratio: f64| ratio.log(SCALE_STEP);
    let steps = steps_to(1.0 / SPANS.end()).round() as i32..=steps_to(1.0 / SPANS.start()).round() as i32;
    let mut scales = Vec::new();
    for across in steps.clone() {
        for down in steps.clone() {
            let scale = [resize[0] * SCALE_STEP.powi(across), resize[1] * SCALE_STEP.powi(down)];
            let keeps_shape = steps_to(scale[0] / scale[1]).abs() <= MOST_STRETCH_STEPS;
            if keeps_shape || across == down {
                scales.push(scale);
            }
        }
    }
    scales
}

/// The best shift by whole cells at one scale.
fn best_shift(thumbnail: &Level, scale: [f64; 2]) -> Candidate {
    let spacing = scale.map(|scale| scale * thumbnail.spacing);
    let before = &thumbnail.before_edges;
    let after = Edges::new(thumbnail.after, grid(thumbnail.after.size, spacing));
    let [offsets_across, offsets_down] = [0, 1].map(|axis| {
        let spare = after.size[axis] as isize - before.size[axis] as isize;
        let reach = (MOST_SHIFT * before.size[axis] as f64).ceil() as isize;
        spare.min(0) - reach..=spare.max(0) + reach
    });

    let mut best = Candidate { alignment: Alignment { scale, shift: [0.0; 2] }, significance: 0.0 };
    for down in offsets_down {
        for across in offsets_across.clone() {
            let significance = before.agreement(&after, [across, down]).significance();
            if significance > best.significance {
                let shift = [across as f64 * spacing[0], down as f64 * spacing[1]];
                best = Candidate { alignment: Alignment { scale, shift }, significance };
            }
        }
    }
    best
}
