//! What a loss on pixels holds a look to where a picture has no partner.
//!
//! A guess at the right colour is good only for telling neon and white from anything sensible. So each guess has a
//! slack, within which the look is free: as wide as the look strays from its own colours in the pairs, and widest at
//! edges and for the colours that the pairs show. A run [narrows it](crate::patches::Trust) for a look that scores badly.

use fastrand::Rng;
use rayon::prelude::*;
use scumble_pictures::Sample;

use super::colours::{self, Colour, ColourMap, squared_distance};
use crate::data::{Pool, Window};

/// The slack that every guess has, since it is a guess.
const LEAST_SLACK: f32 = 0.1;

/// See [`colours::fit`]. A filter's trend mostly does go on.
const CAUTION: f64 = 0.02;

/// Within the first of these distances from a colour of the pairs, the slack is widest. From the second on, colour adds none.
const NEAR: f32 = 0.08;
const FAR: f32 = 0.16;

/// The kinds of surroundings, from flat to busy, that have a slack of their own. The last has the widest.
const KINDS: usize = 4;

/// The share of the pairs' pixels that lie within the slack.
const WITHIN: f32 = 0.99;

/// The windows as one pool, with a guess and its slack in each target.
pub(crate) fn with_guesses(mut windows: Vec<Pool>, pairs: &Pool) -> Pool {
    let guesses = colours::fit(&colours::sample_changes(pairs, 5, 2048), CAUTION);
    let seen = colours::sample_changes(pairs, 1, 4096);
    let freedom = ColourMap::from_fn(|colour| {
        let nearest = seen.iter().map(|change| squared_distance(colour, change.before)).fold(f32::MAX, f32::min);
        [((FAR - nearest.sqrt()) / (FAR - NEAR)).clamp(0.0, 1.0); 3]
    });
    let slacks = slacks(pairs, &guesses);

    windows.par_iter_mut().enumerate().for_each(|(index, pool)| {
        let window = pool.windows[0];
        let side = window.size[0] as isize;
        // A look that reads depth must see some that it knows.
        let (paired_window, [x, y]) = pairs.visible_place(&mut Rng::with_seed(index as u64));
        let known_depth =
            pool.texels.iter().all(|texel| texel.depth == 0.0).then(|| pairs.mirrored(paired_window, x, y).depth);
        // The same goes for a guide.
        let known_guide = paired_window.start as isize + y * paired_window.size[0] as isize + x;
        pool.guides =
            pairs.guides.get(known_guide as usize).map_or(Vec::new(), |&guide| vec![guide; pool.texels.len()]);
        for at in 0..side * side {
            let slack = slacks[kind_at(pool, &window, at % side, at / side)];
            let texel = &mut pool.texels[at as usize];
            let [red, green, blue] = guesses.at(texel.before());
            texel.target = [red, green, blue, slack + freedom.at(texel.before())[0]].map(u16::from_unit);
            texel.depth = known_depth.unwrap_or(texel.depth);
        }
    });
    Pool::join(windows, false)
}

fn largest_gap(a: Colour, b: Colour) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

/// How busy a pixel's surroundings are. Each kind has twice the contrast of the one before.
fn kind_at(pool: &Pool, window: &Window, x: isize, y: isize) -> usize {
    const OFFSETS: [[isize; 2]; 8] = [[-1, 0], [1, 0], [0, -1], [0, 1], [-3, -3], [3, -3], [-3, 3], [3, 3]];
    let own = pool.mirrored(window, x, y).before();
    let gaps = OFFSETS.map(|[dx, dy]| largest_gap(own, pool.mirrored(window, x + dx, y + dy).before()));
    let contrast = gaps.into_iter().fold(0.0, f32::max);
    ((contrast * 128.0).log2() as usize).min(KINDS - 1)
}

/// For each kind of surroundings, how far the pairs' targets stray from the guess. One that they lack takes the slack of
/// the next busier kind.
fn slacks(pairs: &Pool, guesses: &ColourMap) -> [f32; KINDS] {
    let mut rng = Rng::with_seed(1);
    let mut gaps: [Vec<f32>; KINDS] = Default::default();
    for _ in 0..1 << 15 {
        let (window, [x, y]) = pairs.visible_place(&mut rng);
        let texel = pairs.mirrored(window, x, y);
        gaps[kind_at(pairs, window, x, y)].push(largest_gap(texel.after(), guesses.at(texel.before())));
    }
    let mut slacks = [1.0; KINDS];
    let mut slack = 1.0;
    for (kind, gaps) in gaps.iter_mut().enumerate().rev().skip(1) {
        if gaps.len() >= 100 {
            let rank = (WITHIN * gaps.len() as f32) as usize;
            slack = LEAST_SLACK + *gaps.select_nth_unstable_by(rank, f32::total_cmp).1;
        }
        slacks[kind] = slack;
    }
    slacks
}
