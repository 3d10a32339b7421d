//! The colours that a painted look is to give pictures that have no partner.

use fastrand::Rng;
use ndarray::Array2;

use super::transport;
use crate::data::{
    Pool,
    colours::{self, Colour, ColourMap, from_opponent, squared_distance, to_opponent, weighted_mean},
};

/// The colours that stand for a painting, and for the scenes.
const SAMPLES: usize = 1024;

/// How far the colours that pairs suggest are moved towards their painting's own.
const PULL_TO_PAINTING: f32 = 0.4;

/// How much farther from a painting's mean its guide lies than its own colours do. Marks blend light with dark, and a
/// look would otherwise be duller than the painting.
const STRETCH: f32 = 0.18;

/// What hue counts for beside brightness, in which the scene's shapes lie.
const HUE_WEIGHT: f32 = 0.8;

pub(super) struct Palette {
    /// What a colour is to become.
    pub guide: ColourMap,
    /// The painting's colour that stands for that. The critic sees a result moved by the difference, so that it asks for
    /// the painting's marks and doesn't fight over a hue that the painting lacks.
    pub painted: ColourMap,
}

impl Palette {
    /// The change that pairs make, as far as they show it.
    pub fn of_pairs(pairs: &Pool) -> Self {
        /// How near one of the painting's colours must be to stand for another.
        const SPREAD: f32 = 0.05;
        /// See [`colours::fit`].
        const CAUTION: f64 = 0.1;
        let guide = colours::fit(&colours::sample_changes(pairs, 8, 4 * SAMPLES), CAUTION);
        let painting = colours::sample_changes(pairs, 4, SAMPLES);
        let painted = ColourMap::from_fn(|colour| {
            let wanted = guide.at(colour);
            let weight = |after| f64::from(-squared_distance(wanted, after) / (2.0 * SPREAD * SPREAD)).exp();
            weighted_mean(painting.iter().map(|change| (weight(change.after), change.after)), 0.0)
        });
        let guide = ColourMap::from_fn(|colour| {
            let [found, own] = [guide.at(colour), painted.at(colour)];
            std::array::from_fn(|c| found[c] + PULL_TO_PAINTING * (own[c] - found[c]))
        });
        Self { guide, painted }
    }

    /// The scenes' colours shared out over the painting's: dark to dark, light to light, warm to warm. `keep_colour` is
    /// how much of a scene's own hue stays.
    pub fn of_painting(painting: &Pool, scenes: &[Pool], keep_colour: f32) -> Self {
        /// The squared distance, in standard deviations, over which colours are blended.
        const BLUR: f32 = 0.04;
        let colours_of = |pool, side, count| colours::sample_changes(pool, side, count).into_iter().map(|it| it.before);
        let of_scenes = scenes.iter().flat_map(|scene| colours_of(scene, 4, 256));
        let scenes = Swarm::new(&Vec::from_iter(of_scenes), 0.6);
        let painting = Swarm::new(&Vec::from_iter(colours_of(painting, 2, 16 * SAMPLES)), 1.0);

        let affinity = |from: [f32; 3], to: [f32; 3]| f64::from(-squared_distance(from, to) / BLUR).max(-400.0).exp();
        let affinities = Array2::from_shape_fn((SAMPLES, SAMPLES), |(row, column)| {
            affinity(scenes.places[row], painting.places[column])
        });
        let factors = transport::balance(&affinities);
        let painted = ColourMap::from_fn(|colour| {
            let from = scenes.place_of(colour);
            let odds = painting.places.iter().zip(&factors).map(|(&to, factor)| factor * affinity(from, to));
            weighted_mean(odds.zip(painting.colours.iter().copied()), f64::MIN_POSITIVE)
        });
        let guide = ColourMap::from_fn(|colour| {
            let own = to_opponent(colour);
            let found = to_opponent(painted.at(colour));
            let [brightness, warmth, greenness] =
                std::array::from_fn(|c| found[c] + STRETCH * (found[c] - painting.mean[c]));
            let kept =
                [brightness, warmth + keep_colour * (own[1] - warmth), greenness + keep_colour * (own[2] - greenness)];
            from_opponent(kept).map(|value| value.clamp(0.0, 1.0))
        });
        Self { guide, painted }
    }
}

/// Colours, each with its place among the others: its opponent channels, in standard deviations from their mean.
struct Swarm {
    colours: Vec<Colour>,
    places: Vec<[f32; 3]>,
    mean: [f32; 3],
    /// For each channel.
    units: [f32; 3],
}

impl Swarm {
    /// Rare tones are drawn more often than they occur, fully so if `evenness` is 1. A painting's darkest and lightest
    /// marks are few, but its contrast lies in them.
    fn new(all: &[Colour], evenness: f32) -> Self {
        let colours = draw_by_tone(all, evenness);
        let opponents = Vec::from_iter(colours.iter().map(|&colour| to_opponent(colour)));
        let mean = weighted_mean(opponents.iter().map(|&opponent| (1.0, opponent)), 0.0);
        let squares = opponents.iter().map(|opponent| (1.0, std::array::from_fn(|c| (opponent[c] - mean[c]).powi(2))));
        let [brightness, warmth, greenness] = weighted_mean(squares, 0.0);
        // The floors are for a flat or grey picture.
        let hue_unit = (warmth + greenness).sqrt().max(0.02) / HUE_WEIGHT;
        let units = [brightness.sqrt().max(0.01), hue_unit, hue_unit];
        let mut swarm = Self { colours, places: Vec::new(), mean, units };
        swarm.places = swarm.colours.iter().map(|&colour| swarm.place_of(colour)).collect();
        swarm
    }

    fn place_of(&self, colour: Colour) -> [f32; 3] {
        let opponent = to_opponent(colour);
        std::array::from_fn(|c| (opponent[c] - self.mean[c]) / self.units[c])
    }
}

fn draw_by_tone(all: &[Colour], evenness: f32) -> Vec<Colour> {
    const TONES: usize = 12;
    let brightness = |colour: &Colour| to_opponent(*colour)[0];
    let mut sorted = Vec::from_iter(all.iter().map(brightness));
    sorted.sort_by(f32::total_cmp);
    // Specks of dust are no part of the range.
    let [darkest, lightest] = [sorted[sorted.len() / 100], sorted[sorted.len() * 99 / 100]];
    let mut tones: [Vec<Colour>; TONES] = Default::default();
    for colour in all {
        let tone = TONES as f32 * (brightness(colour) - darkest) / (lightest - darkest).max(1e-6);
        tones[(tone as usize).min(TONES - 1)].push(*colour);
    }
    let tones = Vec::from_iter(tones.iter().filter(|colours| !colours.is_empty()));
    let odds = Vec::from_iter(tones.iter().map(|colours| (colours.len() as f64).powf(f64::from(1.0 - evenness))));
    let mut rng = Rng::with_seed(0);
    let draw = |_| {
        let colours = tones[super::draw_by_odds(&odds, &mut rng)];
        colours[rng.usize(..colours.len())]
    };
    (0..SAMPLES).map(draw).collect()
}
