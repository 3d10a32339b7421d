//! All that the paint loss trains on: windows of pictures with their guides, and the swatches that they are held to.

use std::{fmt, sync::Arc};

use fastrand::Rng;
use ndarray::Array2;
use rayon::prelude::*;
use scumble_features::Weights;
use scumble_pictures::Rect;

use super::{
    palette::Palette,
    swatches::{Square, Swatches},
    transport,
};
use crate::{
    data::{
        Dataset, Pool, Texel,
        colours::{Colour, squared_distance, to_opponent, weighted_mean},
    },
    fused::paint::{Balance, Critic, LARGEST_BLOCK},
    recipe::Recipe,
};

/// How many swatches are trained on, and how many more come from pairs that are held back.
const SWATCHES: usize = 64;
const HELD_SWATCHES: usize = 8;

/// How far a crop may lie from its spot, each way.
pub(super) const JITTER: usize = 16;

/// The least that a window has round a crop besides, for the network's context.
const MARGIN: usize = 32;

/// The spots in each window that has no partner.
const SPOTS: usize = 12;

/// How much less alike a swatch may be and still be drawn, as a share of the mean squared distance between tones.
const MATCH_BLUR: f64 = 0.07;

pub(crate) struct Easel {
    /// Its targets are the guides.
    pub pool: Arc<Pool>,
    /// For each texel, what is added to the result before the critic sees it, in 32,767ths.
    pub shifts: Vec<[i16; 4]>,
    /// That of a crop.
    pub side: usize,
    pub swatches: Swatches,
    pub balance: Balance,
    pub critic: Critic,
    pub(super) trained: Spots,
    pub(super) held: Spots,
}

impl fmt::Debug for Easel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Easel").field("side", &self.side).finish_non_exhaustive()
    }
}

/// Where crops are taken.
#[derive(Default)]
pub(super) struct Spots {
    /// Empty for a painting alone.
    pub partnered: Vec<Spot>,
    pub unpartnered: Vec<Spot>,
}

pub(super) struct Spot {
    pub window: usize,
    /// The top left of a crop that is not jittered.
    pub corner: [usize; 2],
    /// For each swatch, how likely a crop is to be held to it.
    pub odds: Vec<f64>,
}

/// The side of the windows that the pictures without a partner are cut into.
pub(crate) fn window_side(recipe: &Recipe) -> usize {
    (2 * recipe.patch).max(recipe.patch + 2 * border(recipe))
}

/// What a window has round the crop at its spot.
fn border(recipe: &Recipe) -> usize {
    JITTER + recipe.network.plan().near_radius() + MARGIN
}

impl Easel {
    pub fn new(data: &Dataset, recipe: &Recipe, features: Weights) -> Self {
        let palette = if data.is_painting {
            Palette::of_painting(&data.pool, &data.unpainted.trained, recipe.marks.keep_colour)
        } else {
            Palette::of_pairs(&data.pool)
        };
        let (side, mut squares) = choose_squares(&data.pool, recipe.patch);
        // A strip that is narrower than a crop says little of how the look does.
        let probes = data.probes.iter().filter(|probe| probe.target.width.min(probe.target.height) >= side);
        let held_pairs = Vec::from_iter(probes.map(|probe| Pool::whole(&probe.before(), &probe.target)));
        let mut rng = Rng::with_seed(1);
        squares.extend(held_pairs.iter().cycle().take(HELD_SWATCHES).map(|pool| Square::random(pool, side, &mut rng)));

        let border = border(recipe);
        let mut windows = Vec::from_iter(squares.iter().map(|square| partnered_window(square, side, border, &palette)));
        let crop = Rect { x: border, y: border, width: side, height: side };
        let pictures = Vec::from_iter(windows.iter().map(|window| colours_in(window, crop, Texel::after)));
        let critic = Critic::new(features);
        let swatches = Swatches::new(&pictures, SWATCHES, &critic.vgg);
        if data.is_painting {
            windows.clear();
        }

        let own_swatch = |window: usize| {
            let odds = (0..=window).map(|swatch| f64::from(swatch == window)).collect();
            Spot { window, corner: [border; 2], odds }
        };
        let mut trained = Spots { partnered: (0..windows.len()).map(own_swatch).collect(), ..Spots::default() };
        let mut held =
            Spots { partnered: trained.partnered.split_off(SWATCHES.min(windows.len())), ..Spots::default() };
        let mut shifts = vec![[0; 4]; windows.iter().map(|window| window.texels.len()).sum()];

        let scenes = Vec::from_iter(data.unpainted.trained.iter().chain(&data.unpainted.held));
        trained.unpartnered = match_spots(&scenes, windows.len(), &pictures[..SWATCHES], &palette);
        held.unpartnered = trained.unpartnered.split_off(SPOTS * data.unpainted.trained.len());
        let guided: Vec<_> = scenes.par_iter().map(|scene| guided_window(scene, &palette)).collect();
        for (window, own_shifts) in guided {
            windows.push(window);
            shifts.extend(own_shifts);
        }
        let pool = Arc::new(Pool::join(windows, false));
        Self { pool, shifts, side, swatches, balance: Balance::new(recipe.marks.strength), critic, trained, held }
    }

    pub fn shift(&self, texel: usize) -> Colour {
        std::array::from_fn(|channel| f32::from(self.shifts[texel][channel]) / f32::from(i16::MAX))
    }
}

/// The swatches' squares, with the largest side up to `most` at which they are nearly all painted.
fn choose_squares(pool: &Pool, most: usize) -> (usize, Vec<Square<'_>>) {
    let mut side = most;
    loop {
        let mut rng = Rng::with_seed(0);
        let squares = Vec::from_iter((0..SWATCHES).map(|_| Square::random(pool, side, &mut rng)));
        if side <= 2 * LARGEST_BLOCK || squares.iter().map(|square| square.shown).sum::<f32>() >= 0.9 * SWATCHES as f32
        {
            return (side, squares);
        }
        side -= LARGEST_BLOCK;
    }
}

/// A square with a border. What is hidden gets the square's mean colour before, and the guide's after.
fn partnered_window(square: &Square, side: usize, border: usize, palette: &Palette) -> Pool {
    let Square { pool, window, corner: [left, top], .. } = *square;
    let texel = |x: usize, y: usize| {
        pool.mirrored(window, left + x as isize - border as isize, top + y as isize - border as isize)
    };
    let all = (0..side * side).map(|index| texel(border + index % side, border + index / side));
    let mean = weighted_mean(all.map(|texel| (f64::from(texel.is_visible()), texel.before())), 1e-9);
    Pool::square(side + 2 * border, |x, y| {
        let texel = texel(x, y);
        if texel.is_visible() {
            Texel::opaque(texel.before(), texel.after())
        } else if texel.input[3] > 0 {
            Texel::opaque(texel.before(), palette.guide.at(texel.before()))
        } else {
            Texel::opaque(mean, mean)
        }
    })
}

/// A window with its guide, and its shifts.
fn guided_window(scene: &Pool, palette: &Palette) -> (Pool, Vec<[i16; 4]>) {
    let side = scene.windows[0].size[0] as usize;
    let window = Pool::square(side, |x, y| {
        let before = scene.texels[y * side + x].before();
        Texel::opaque(before, palette.guide.at(before))
    });
    let shift = |texel: &Texel| {
        let [painted, guide] = [palette.painted.at(texel.before()), texel.after()];
        let [red, green, blue] = std::array::from_fn(|c| ((painted[c] - guide[c]) * f32::from(i16::MAX)) as i16);
        [red, green, blue, 0]
    };
    let shifts = window.texels.iter().map(shift).collect();
    (window, shifts)
}

fn colours_in(window: &Pool, part: Rect, colour: impl Fn(&Texel) -> Colour) -> Vec<Colour> {
    part.rows(window.windows[0].size[0] as usize).flatten().map(|index| colour(&window.texels[index])).collect()
}

/// Random spots in each scene, each with the swatches whose tones are like those that it is to get. The scenes' windows
/// are to follow so many others.
fn match_spots(scenes: &[&Pool], windows_before: usize, swatches: &[Vec<Colour>], palette: &Palette) -> Vec<Spot> {
    let side = swatches[0].len().isqrt();
    let mut rng = Rng::with_seed(2);
    let mut spots = Vec::new();
    for (index, scene) in scenes.iter().enumerate() {
        let room = scene.windows[0].size[0] as usize - side;
        let spot =
            |_| Spot { window: windows_before + index, corner: [(); 2].map(|()| rng.usize(..=room)), odds: Vec::new() };
        spots.extend((0..SPOTS).map(spot));
    }
    let tones_of = |Spot { window, corner: [x, y], .. }: &Spot| {
        let part = Rect { x: *x, y: *y, width: side, height: side };
        tones(&colours_in(scenes[window - windows_before], part, Texel::before), |colour| palette.painted.at(colour))
    };
    let of_spots: Vec<_> = spots.par_iter().map(tones_of).collect();
    let of_swatches = Vec::from_iter(swatches.iter().map(|swatch| tones(swatch, |colour| colour)));

    let distance = |(spot, swatch): (usize, usize)| f64::from(squared_distance(of_spots[spot], of_swatches[swatch]));
    let distances = Array2::from_shape_fn((spots.len(), swatches.len()), distance);
    let blur = MATCH_BLUR * distances.mean().unwrap_or(0.0) + 1e-9;
    let affinities = distances.mapv(|distance| (-distance / blur).max(-400.0).exp());
    let odds = &affinities * &transport::balance(&affinities);
    for (spot, odds) in spots.iter_mut().zip(odds.rows()) {
        spot.odds = odds.to_vec();
    }
    spots
}

/// The mean and the spread of each opponent channel, over the blocks of 8×8 pixels of a square picture, once mapped.
fn tones(picture: &[Colour], map: impl Fn(Colour) -> Colour) -> [f32; 6] {
    let side = picture.len().isqrt();
    let block = |index: usize| {
        let part = Rect { x: index % (side / 8) * 8, y: index / (side / 8) * 8, width: 8, height: 8 };
        to_opponent(map(weighted_mean(part.rows(side).flatten().map(|index| (1.0, picture[index])), 0.0)))
    };
    let blocks = Vec::from_iter((0..picture.len() / 64).map(block));
    let mean = weighted_mean(blocks.iter().map(|&block| (1.0, block)), 0.0);
    let variance =
        weighted_mean(blocks.iter().map(|block| (1.0, std::array::from_fn(|c| (block[c] - mean[c]).powi(2)))), 0.0);
    std::array::from_fn(|index| if index < 3 { mean[index] } else { 0.7 * variance[index - 3].sqrt() })
}
