//! Preferring a simple alignment to the one that was found, unless that one is clearly better.
//!
//! A look moves outlines a little, some one way and some the other, so the best match is seldom exactly right. A real
//! shift differs from that in being better all over the picture. The two are therefore compared tile by tile.

use std::cell::LazyCell;

use super::{Alignment, level::Level};

/// The tiles across and down.
const TILES: usize = 12;
/// A gain is clear if it is this many standard errors of the tiles' gains. Noise alone gives about 1.
const CLEAR_GAIN: f64 = 3.0;
/// A gain below this share of the agreement is never clear. Borders and rounding can cause as much.
const SLIGHT_GAIN: f64 = 0.002;
/// A gain of this share of the agreement is clear even if a few tiles hold all of it.
const LARGE_GAIN: f64 = 0.15;
/// Alignments closer than this many cells can't be told apart.
const RESOLUTION: f64 = 0.1;

/// The simplest alignment that matches about as well as the one that was found.
pub(super) fn simplest(level: &Level, found: Alignment) -> Alignment {
    let simple = simple_alignments(level, found);
    let Some(index) = first_as_good(level, &simple, found) else {
        return found;
    };
    // What was found may owe its lead to a scale that has now been given up, so the simpler ones get a second chance.
    simple[first_as_good(level, &simple[..index], simple[index]).unwrap_or(index)]
}

/// The index of the first alignment that the rival does not clearly beat.
fn first_as_good(level: &Level, alignments: &[Alignment], rival: Alignment) -> Option<usize> {
    let rival_tiles = LazyCell::new(|| tile_agreements(level, rival));
    alignments.iter().position(|&alignment| {
        level.distance(rival, alignment) < RESOLUTION
            || !is_clearly_better(&rival_tiles, &tile_agreements(level, alignment))
    })
}

/// From the simplest on: a pure resize, which is the identity between equal sizes, then crops and shifts.
fn simple_alignments(level: &Level, found: Alignment) -> Vec<Alignment> {
    let resize = Alignment::resize(level.before.size, level.after.size);
    let shared = found.shared_part(level.before.size, level.after.size);
    let centre = [shared.x as f64 + shared.width as f64 / 2.0, shared.y as f64 + shared.height as f64 / 2.0];
    let with_scale = |scale: [f64; 2]| {
        let shift = [0, 1].map(|axis| found.to_after(axis, centre[axis]) - scale[axis] * centre[axis]);
        Alignment { scale, shift }
    };
    let shifted = with_scale([1.0; 2]);
    // Adding 0 turns -0 into 0, which reads better in a notice.
    let whole_pixels = Alignment { shift: shifted.shift.map(|shift| shift.round() + 0.0), ..shifted };
    let even_zoom = with_scale([(found.scale[0] * found.scale[1]).sqrt(); 2]);

    let mut alignments = Vec::new();
    for alignment in [resize, whole_pixels, shifted, with_scale(resize.scale), even_zoom] {
        if !alignments.contains(&alignment) {
            alignments.push(alignment);
        }
    }
    alignments
}

fn tile_agreements(level: &Level, alignment: Alignment) -> Vec<f64> {
    let after = level.after_edges(alignment);
    let span = |axis: usize, tile: usize| tile * after.size[axis] / TILES..(tile + 1) * after.size[axis] / TILES;
    let tiles = (0..TILES * TILES).map(|tile| [span(0, tile % TILES), span(1, tile / TILES)]);
    tiles.map(|tile| level.before_edges.agreement_within(&after, [0, 0], tile).sum).collect()
}

fn is_clearly_better(rival: &[f64], simple: &[f64]) -> bool {
    let gains: Vec<f64> = rival.iter().zip(simple).map(|(rival, simple)| rival - simple).collect();
    let gain: f64 = gains.iter().sum();
    let mean = gain / gains.len() as f64;
    let standard_error = gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>().sqrt();
    let total: f64 = rival.iter().sum();
    let is_consistent = gain > CLEAR_GAIN * standard_error && gain > SLIGHT_GAIN * total;
    is_consistent || gain > LARGE_GAIN * total
}
